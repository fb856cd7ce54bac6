//! Which programs a driver gets, and how they share the application's uniforms.

use std::sync::Arc;

use tilepipe_capture::Call;
use tilepipe_gles::{DeviceOptions, SurfaceFormat, Version};
use tilepipe_pipe::{ProgramId, ir::Stage};
use tilepipe_reference::Reference;

use super::*;
use crate::journal::Journal;

/// How many programs the driver has been told to create and to destroy since the last time.
fn turnover(journal: &Journal) -> [usize; 2] {
    glFinish();
    let calls = journal.take();
    let count = |is: fn(&&Call) -> bool| calls.iter().filter(is).count();
    [
        count(|call| matches!(call, Call::CreateProgram { .. })),
        count(|call| matches!(call, Call::DestroyProgram(_))),
    ]
}

#[test]
fn only_state_that_matters_makes_a_variant() {
    let journal = Journal::default();
    let _client = Client::desktop_on(&journal);
    use_stages(&[PASS_ON], &[UNIFORM]);
    glShadeModel(gl::FLAT);
    for capability in [gl::LIGHTING, gl::FOG, gl::POINT_SPRITE, gl::ALPHA_TEST] {
        glEnable(capability);
        cover();
    }
    assert_eq!(turnover(&journal), [1, 0]);
    for reference in [0.25, 0.5] {
        for func in [gl::LESS, gl::GREATER] {
            glAlphaFunc(func, reference);
            cover();
        }
    }
    assert_eq!(turnover(&journal), [2, 0]);
}

#[test]
fn a_repeated_draw_is_the_only_call() {
    let journal = Journal::default();
    let _client = Client::desktop_on(&journal);
    use_stages(&[], &[UNIFORM]);
    glVertexPointer(2, gl::FLOAT, 0, input(&QUAD));
    glEnableClientState(gl::VERTEX_ARRAY);
    draw_quad();
    journal.take();
    // The shaders read neither.
    glFogf(gl::FOG_DENSITY, 2.0);
    glLightf(gl::LIGHT0, gl::SPOT_EXPONENT, 2.0);
    set_color(CLEAR);
    draw_quad();
    assert!(matches!(journal.take()[..], [Call::Draw(_)]));
}

#[test]
fn variants_follow_the_uniforms_and_samplers_of_their_program() {
    let _client = Client::desktop();
    let fragment = "uniform sampler2D image; uniform vec4 color;
        void main() { gl_FragColor = color + texture2D(image, gl_TexCoord[0].st); }";
    use_stages(&[], &[fragment]);
    for (unit, color) in [(0, BLUE), (3, GREEN)] {
        glActiveTexture(gl::TEXTURE0 + unit);
        new_texture(1, color);
    }
    cover();
    assert_eq!(pixel(1, 1), BLUE);
    set_color(RED);
    glAlphaFunc(gl::GREATER, 0.5);
    glEnable(gl::ALPHA_TEST);
    cover();
    assert_eq!(pixel(1, 1), [255, 0, 255, 255]);
    glUniform1i(location(c"image"), 3);
    glDisable(gl::ALPHA_TEST);
    cover();
    assert_eq!(pixel(1, 1), [255, 255, 0, 255]);
}

#[test]
fn the_cache_is_bounded_and_keeps_what_is_in_use() {
    let journal = Journal::default();
    let _client = Client::desktop_on(&journal);
    glViewport(0, 0, 1, 1);
    glEnable(gl::ALPHA_TEST);
    let draw = |planes: u32, func| {
        glAlphaFunc(func, 0.0);
        for plane in 0..8 {
            [glDisable, glEnable][(planes >> plane & 1) as usize](gl::CLIP_PLANE0 + plane);
        }
        cover();
    };
    for number in 0..520 {
        draw(number % 256, gl::LESS + number / 256);
        draw(0, gl::LESS);
    }
    assert_eq!(turnover(&journal), [520, 8]);
}

#[test]
fn variants_go_with_their_programs() {
    let journal = Journal::default();
    let _client = Client::desktop_on(&journal);
    let program = use_stages(&[], &[UNIFORM]);
    cover();
    glDeleteProgram(program);
    glUseProgram(0);
    cover();
    assert_eq!(turnover(&journal), [3, 2]);
}

#[test]
fn a_replacement_serves_every_variant_of_its_program() {
    let mut options = DeviceOptions::default();
    options.replace_shaders = Some(Arc::new(|id, stage| match (id, stage) {
        (ProgramId(0), Stage::Fragment) => Some(UNIFORM.replace("= color", "= color.bgra")),
        (ProgramId(3), Stage::Fragment) => Some(COLORED.replace("gl_Color", "gl_Color.grba")),
        _ => None,
    }));
    let _client =
        Client::with_version(&Reference, options, SurfaceFormat::default(), Version::Gl21);
    use_stages(&[], &[UNIFORM]);
    set_color(RED);
    for planes in [glDisable, glEnable] {
        clear_to(CLEAR);
        planes(gl::CLIP_PLANE0);
        cover();
        assert_eq!(pixel(1, 1), BLUE);
    }
    glUseProgram(0);
    glColor3f(1.0, 0.0, 0.0);
    cover();
    assert_eq!(pixel(1, 1), GREEN);
}

#[test]
fn a_source_says_what_the_link_added() {
    let journal = Journal::default();
    let _client = Client::desktop_on(&journal);
    glEnable(gl::ALPHA_TEST);
    glAlphaFunc(gl::GEQUAL, 0.5);
    cover();
    glFinish();
    let source = journal.take().into_iter().find_map(|call| match call {
        Call::CreateProgram { program, .. } => Some(program.origin.fragment_source.clone()),
        _ => None,
    });
    assert!(source.unwrap().ends_with("// The link added the alpha test (GreaterEqual).\n"));
}
