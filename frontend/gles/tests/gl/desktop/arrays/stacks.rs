//! The attribute stacks.

use std::sync::Arc;

use tilepipe_gles::{Context, Version};

use super::*;

/// A group, the name of a piece of its state, and what changes that.
type Piece = (u32, u32, fn());

const PIECES: &[Piece] = &[
    (gl::ACCUM_BUFFER_BIT, gl::ACCUM_CLEAR_VALUE, || glClearAccum(0.5, 0.5, 0.5, 0.5)),
    (gl::COLOR_BUFFER_BIT, gl::ALPHA_TEST_FUNC, || glAlphaFunc(gl::LESS, 0.5)),
    (gl::COLOR_BUFFER_BIT, gl::BLEND_DST, || glBlendFunc(gl::ONE, gl::ONE)),
    (gl::COLOR_BUFFER_BIT, gl::COLOR_WRITEMASK, || glColorMask(1, 0, 1, 0)),
    (gl::COLOR_BUFFER_BIT, gl::DRAW_BUFFER, || glDrawBuffer(gl::NONE)),
    (gl::COLOR_BUFFER_BIT, gl::INDEX_WRITEMASK, || glIndexMask(5)),
    (gl::CURRENT_BIT, gl::CURRENT_COLOR, || glColor3f(0.0, 0.5, 0.0)),
    (gl::CURRENT_BIT, gl::CURRENT_RASTER_POSITION, || glWindowPos2i(1, 2)),
    (gl::DEPTH_BUFFER_BIT, gl::DEPTH_CLEAR_VALUE, || glClearDepth(0.5)),
    (gl::DEPTH_BUFFER_BIT, gl::DEPTH_WRITEMASK, || glDepthMask(0)),
    (gl::EVAL_BIT, gl::MAP1_GRID_SEGMENTS, || glMapGrid1f(3, 0.0, 1.0)),
    (gl::FOG_BIT, gl::FOG_END, || glFogf(gl::FOG_END, 3.0)),
    (gl::HINT_BIT, gl::FOG_HINT, || glHint(gl::FOG_HINT, gl::NICEST)),
    (gl::LIGHTING_BIT, gl::SHADE_MODEL, || glShadeModel(gl::FLAT)),
    (gl::LINE_BIT, gl::LINE_STIPPLE_REPEAT, || glLineStipple(3, 1)),
    (gl::LINE_BIT, gl::LINE_WIDTH, || glLineWidth(2.0)),
    (gl::LIST_BIT, gl::LIST_BASE, || glListBase(4)),
    (gl::MULTISAMPLE_BIT, gl::SAMPLE_COVERAGE_VALUE, || glSampleCoverage(0.5, 0)),
    (gl::PIXEL_MODE_BIT, gl::READ_BUFFER, || glReadBuffer(gl::NONE)),
    (gl::PIXEL_MODE_BIT, gl::RED_SCALE, || glPixelTransferf(gl::RED_SCALE, 2.0)),
    (gl::POINT_BIT, gl::POINT_SIZE, || glPointSize(2.0)),
    (gl::POLYGON_BIT, gl::FRONT_FACE, || glFrontFace(gl::CW)),
    (gl::POLYGON_BIT, gl::POLYGON_MODE, || glPolygonMode(gl::BACK, gl::LINE)),
    (gl::SCISSOR_BIT, gl::SCISSOR_BOX, || glScissor(1, 1, 1, 1)),
    (gl::STENCIL_BUFFER_BIT, gl::STENCIL_BACK_REF, || glStencilFunc(gl::LESS, 1, 1)),
    (gl::TEXTURE_BIT, gl::TEXTURE_BINDING_2D, || glBindTexture(gl::TEXTURE_2D, 3)),
    (gl::TRANSFORM_BIT, gl::MATRIX_MODE, || glMatrixMode(gl::PROJECTION)),
    (gl::VIEWPORT_BIT, gl::DEPTH_RANGE, || glDepthRange(0.5, 0.75)),
];

/// Capabilities, each with the group that has it besides `GL_ENABLE_BIT`.
const SWITCHES: &[(u32, &[u32])] = &[
    (gl::COLOR_BUFFER_BIT, &[gl::ALPHA_TEST, gl::BLEND, gl::COLOR_LOGIC_OP, gl::DITHER]),
    (gl::DEPTH_BUFFER_BIT, &[gl::DEPTH_TEST]),
    (gl::EVAL_BIT, &[gl::AUTO_NORMAL, gl::MAP2_VERTEX_3]),
    (gl::FOG_BIT, &[gl::FOG, gl::COLOR_SUM]),
    (gl::LIGHTING_BIT, &[gl::LIGHTING, gl::LIGHT7, gl::COLOR_MATERIAL]),
    (gl::LINE_BIT, &[gl::LINE_SMOOTH, gl::LINE_STIPPLE]),
    (gl::MULTISAMPLE_BIT, &[gl::MULTISAMPLE, gl::SAMPLE_ALPHA_TO_ONE, gl::SAMPLE_COVERAGE]),
    (gl::POINT_BIT, &[gl::POINT_SMOOTH, gl::POINT_SPRITE]),
    (gl::POLYGON_BIT, &[gl::CULL_FACE, gl::POLYGON_OFFSET_FILL, gl::POLYGON_OFFSET_LINE]),
    (gl::POLYGON_BIT, &[gl::POLYGON_OFFSET_POINT, gl::POLYGON_SMOOTH, gl::POLYGON_STIPPLE]),
    (gl::SCISSOR_BIT, &[gl::SCISSOR_TEST]),
    (gl::STENCIL_BUFFER_BIT, &[gl::STENCIL_TEST]),
    (gl::TEXTURE_BIT, &[gl::TEXTURE_2D, gl::TEXTURE_GEN_Q]),
    (gl::TRANSFORM_BIT, &[gl::NORMALIZE, gl::CLIP_PLANE5]),
    (gl::ENABLE_BIT, &[gl::VERTEX_PROGRAM_POINT_SIZE, gl::VERTEX_PROGRAM_TWO_SIDE]),
];

fn floats(name: u32) -> [f32; 4] {
    let mut values = [0.0; 4];
    glGetFloatv(name, output(&mut values));
    values
}

#[test]
fn each_bit_restores_its_own_state_and_no_other() {
    for bit in (0..32).map(|shift| 1 << shift) {
        let _client = Client::desktop();
        let read = || PIECES.iter().map(|&(_, name, _)| floats(name)).collect::<Vec<_>>();
        let before = read();
        glPushAttrib(bit);
        PIECES.iter().for_each(|(.., change)| change());
        glPopAttrib();
        for ((group, name, _), (before, after)) in PIECES.iter().zip(before.into_iter().zip(read()))
        {
            assert_eq!(before == after, *group == bit, "{name:#x} with bit {bit:#x}");
        }
    }
}

#[test]
fn a_capability_belongs_to_its_group_and_to_the_enables() {
    let _client = Client::desktop();
    for bit in (0..32).map(|shift| 1 << shift) {
        for &(group, capabilities) in SWITCHES {
            for &capability in capabilities {
                let was = glIsEnabled(capability);
                glPushAttrib(bit);
                if was {
                    glDisable(capability)
                } else {
                    glEnable(capability)
                }
                glPopAttrib();
                let is_saved = bit == group || bit == gl::ENABLE_BIT;
                assert_eq!(glIsEnabled(capability) == was, is_saved, "{capability:#x} {bit:#x}");
            }
        }
    }
}

#[test]
fn draws_see_what_was_popped() {
    let _client = Client::desktop();
    use_positions(&CORNERS);
    glColor3f(0.0, 1.0, 0.0);
    glPushAttrib(gl::ALL_ATTRIB_BITS);
    glColor3f(1.0, 0.0, 0.0);
    new_texture(1, BLACK);
    glEnable(gl::TEXTURE_2D);
    glEnable(gl::CULL_FACE);
    glCullFace(gl::FRONT);
    glColorMask(0, 0, 0, 0);
    glViewport(0, 0, 1, 1);
    glDrawArrays(gl::QUADS, 0, 4);
    glPopAttrib();
    glDrawArrays(gl::QUADS, 0, 4);
    assert_eq!(take_color(), Some(GREEN));
}

#[test]
fn both_stacks_are_bounded() {
    let _client = Client::desktop();
    type Stack = (extern "C" fn(u32), extern "C" fn(), u32, u32);
    let stacks: [Stack; 2] = [
        (glPushAttrib, glPopAttrib, gl::ATTRIB_STACK_DEPTH, gl::MAX_ATTRIB_STACK_DEPTH),
        (
            glPushClientAttrib,
            glPopClientAttrib,
            gl::CLIENT_ATTRIB_STACK_DEPTH,
            gl::MAX_CLIENT_ATTRIB_STACK_DEPTH,
        ),
    ];
    for (push, pop, depth, limit) in stacks {
        fails(|| pop(), gl::STACK_UNDERFLOW);
        (0..integer(limit)).for_each(|_| push(!0));
        fails(|| push(0), gl::STACK_OVERFLOW);
        assert_eq!(integer(depth), 16);
    }
}

#[test]
fn the_client_stack_restores_arrays_and_pixel_storage() {
    let _client = Client::desktop();
    use_positions(&CORNERS);
    let buffer = new_buffer(gl::ARRAY_BUFFER, &[0u8; 64]);
    for (bit, alignment) in [(gl::CLIENT_ALL_ATTRIB_BITS, 4), (gl::CLIENT_VERTEX_ARRAY_BIT, 1)] {
        glPushClientAttrib(bit);
        glPixelStorei(gl::UNPACK_ALIGNMENT, 1);
        glInterleavedArrays(gl::C4UB_V2F, 0, offset(0));
        glDrawArrays(gl::QUADS, 0, 4);
        glClientActiveTexture(gl::TEXTURE1);
        glBindBuffer(gl::ARRAY_BUFFER, 0);
        glPopClientAttrib();
        glDrawArrays(gl::QUADS, 0, 4);
        assert_eq!(take_color(), Some(WHITE));
        let names = [gl::UNPACK_ALIGNMENT, gl::ARRAY_BUFFER_BINDING, gl::CLIENT_ACTIVE_TEXTURE];
        assert_eq!(names.map(|name| integer(name) as u32), [alignment, buffer, gl::TEXTURE0]);
    }
}

#[test]
fn a_pop_does_not_bring_deleted_objects_back() {
    let _client = Client::desktop();
    let array = generate(glGenVertexArrays);
    glBindVertexArray(array);
    let buffer = new_buffer(gl::ARRAY_BUFFER, &CORNERS);
    glPushClientAttrib(gl::CLIENT_VERTEX_ARRAY_BIT);
    glDeleteBuffers(1, input(&[buffer]));
    glDeleteVertexArrays(1, input(&[array]));
    glPopClientAttrib();
    assert_eq!([gl::ARRAY_BUFFER_BINDING, gl::VERTEX_ARRAY_BINDING].map(integer), [0, 0]);
    assert!(!glIsBuffer(buffer) && !glIsVertexArray(array));
}

#[test]
fn groups_are_copied_between_contexts_but_textures_only_if_shared() {
    let client = Client::desktop();
    let group = Arc::default();
    let new = |group| Context::with_version(&client.device, group, false, Version::Gl21).unwrap();
    let own = replace_current(Some(new(&group)));
    glBindTexture(gl::TEXTURE_2D, 5);
    glEnable(gl::TEXTURE_2D);
    glLineWidth(3.0);
    glDepthFunc(gl::NEVER);
    let mut source = replace_current(None).unwrap();
    let other_group = Arc::default();
    for (group, texture) in [(&group, 5), (&other_group, 0)] {
        let mut copy = new(group);
        copy.copy_attributes_from(&mut source, gl::TEXTURE_BIT | gl::LINE_BIT).unwrap();
        replace_current(Some(copy));
        let names = [gl::TEXTURE_BINDING_2D, gl::TEXTURE_2D, gl::LINE_WIDTH, gl::DEPTH_FUNC];
        assert_eq!(names.map(integer), [texture, 1, 3, gl::LESS as i32]);
    }
    replace_current(own);
}
