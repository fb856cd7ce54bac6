//! What the device gets for common states.

use tilepipe_capture::Call;
use tilepipe_pipe::Program;

use super::*;
use crate::journal::Journal;

/// The programs that are made while `draw` runs in a new context.
fn programs(draw: impl FnOnce()) -> Vec<Program> {
    let journal = Journal::default();
    let _client = Client::desktop_on(&journal);
    draw();
    glFinish();
    let program = |call| match call {
        Call::CreateProgram { program, .. } => Some(program),
        _ => None,
    };
    journal.take().into_iter().filter_map(program).collect()
}

fn enable(capabilities: &[u32]) {
    capabilities.iter().for_each(|&capability| glEnable(capability));
}

fn texture_unit(unit: u32, mode: u32) {
    glActiveTexture(unit);
    new_texture(1, RED);
    glEnable(gl::TEXTURE_2D);
    glTexEnvi(gl::TEXTURE_ENV, gl::TEXTURE_ENV_MODE, mode as i32);
}

fn shiny_spotlight() {
    enable(&[gl::LIGHTING, gl::LIGHT0, gl::NORMALIZE]);
    give([0.0, 0.0, 1.0, 1.0], |position| glLightfv(gl::LIGHT0, gl::POSITION, position));
    give([1.0; 4], |color| glMaterialfv(gl::FRONT, gl::SPECULAR, color));
    glLightf(gl::LIGHT0, gl::SPOT_CUTOFF, 45.0);
    glLightf(gl::LIGHT0, gl::LINEAR_ATTENUATION, 1.0);
}

fn sphere_map_in_fog() {
    texture_unit(gl::TEXTURE0, gl::MODULATE);
    enable(&[gl::TEXTURE_GEN_S, gl::TEXTURE_GEN_T, gl::FOG]);
    glTexGeni(gl::S, gl::TEXTURE_GEN_MODE, gl::SPHERE_MAP as i32);
    glTexGeni(gl::T, gl::TEXTURE_GEN_MODE, gl::SPHERE_MAP as i32);
}

#[test]
fn common_states_give_short_shaders() {
    /// A state, and its most vertex and fragment instructions in TGSI, varyings and constants.
    type Case = (&'static str, fn(), [usize; 4]);
    let cases: [Case; 7] = [
        ("colour", || {}, [8, 2, 1, 4]),
        ("replace", || texture_unit(gl::TEXTURE0, gl::REPLACE), [7, 3, 1, 4]),
        (
            "light map",
            || {
                [gl::TEXTURE0, gl::TEXTURE1]
                    .into_iter()
                    .for_each(|it| texture_unit(it, gl::MODULATE))
            },
            [10, 6, 2, 4],
        ),
        ("one light", || enable(&[gl::LIGHTING, gl::LIGHT0]), [16, 2, 1, 10]),
        (
            "colour material",
            || enable(&[gl::LIGHTING, gl::LIGHT0, gl::LIGHT1, gl::COLOR_MATERIAL]),
            [20, 2, 1, 13],
        ),
        ("spotlight", shiny_spotlight, [46, 2, 1, 19]),
        ("sphere map", sphere_map_in_fog, [28, 8, 2, 13]),
    ];
    for (name, set_state, limits) in cases {
        let made = programs(|| {
            set_state();
            fill_viewport();
        });
        let [Program { vertex, fragment, .. }] = &made[..] else {
            panic!("{name}: not one program")
        };
        let (varyings, constants) = (fragment.inputs.len(), vertex.constants as usize);
        let found = [vertex.instructions.len(), fragment.instructions.len(), varyings, constants];
        assert!(found.iter().zip(limits).all(|(&it, limit)| it <= limit), "{name}: {found:?}");
    }
}

#[test]
fn state_without_effect_makes_no_second_program() {
    let made = programs(|| {
        texture_unit(gl::TEXTURE0, gl::REPLACE);
        let changes: [fn(); 7] = [
            || {},
            shiny_spotlight,
            || glShadeModel(gl::FLAT),
            || glFogi(gl::FOG_MODE, gl::LINEAR as i32),
            || glPointParameterfv(gl::POINT_DISTANCE_ATTENUATION, input(&[0.0f32, 1.0, 0.0])),
            || {
                glTexEnvi(gl::TEXTURE_ENV, gl::TEXTURE_ENV_MODE, gl::COMBINE as i32);
                glTexEnvi(gl::TEXTURE_ENV, gl::COMBINE_RGB, gl::REPLACE as i32);
                glTexEnvi(gl::TEXTURE_ENV, gl::COMBINE_ALPHA, gl::REPLACE as i32);
            },
            || {
                texture_unit(gl::TEXTURE1, gl::COMBINE);
                glTexEnvi(gl::TEXTURE_ENV, gl::SRC0_RGB, gl::PREVIOUS as i32);
                glTexEnvi(gl::TEXTURE_ENV, gl::SRC0_ALPHA, gl::PREVIOUS as i32);
                glTexEnvi(gl::TEXTURE_ENV, gl::COMBINE_RGB, gl::REPLACE as i32);
                glTexEnvi(gl::TEXTURE_ENV, gl::COMBINE_ALPHA, gl::REPLACE as i32);
            },
        ];
        for change in changes {
            change();
            fill_viewport();
        }
    });
    assert_eq!(made.len(), 1);
}
