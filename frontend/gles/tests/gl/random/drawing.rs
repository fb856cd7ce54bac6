//! Clears and draws.

use tilepipe_gles::abi::In;

use super::{Action, Dice, es3, framebuffers::needs_framebuffer};
use crate::client::*;

const MODES: &[u32] = &[
    gl::POINTS,
    gl::LINES,
    gl::LINE_STRIP,
    gl::LINE_LOOP,
    gl::TRIANGLES,
    gl::TRIANGLE_STRIP,
    gl::TRIANGLE_FAN,
];

/// Indices with restarts among them, whatever their size.
static RESTARTING: [u32; 16] = [0x0301_0200, !0, !0, 1, !0, 5, 2, 7, 0, 3, !0, 1, 2, 6, 4, 0];

pub const ACTIONS: &[Action] = &[
    (4, "clear", clear),
    (14, "draw arrays", draw_arrays),
    (14, "draw elements", draw_elements),
    (1, "flush", |_| glFlush()),
    (1, "finish", |_| glFinish()),
];

fn clear(dice: &mut Dice) {
    needs_framebuffer(dice);
    let bits = [gl::COLOR_BUFFER_BIT, gl::DEPTH_BUFFER_BIT, gl::STENCIL_BUFFER_BIT];
    let mask = dice.pick(&bits) | dice.pick(&bits) | dice.pick(&bits);
    glClear(dice.mostly(mask, &[1, u32::MAX], gl::INVALID_VALUE));
}

/// Whether a draw reads our own memory, whose end the driver cannot know.
fn has_client_array() -> bool {
    let ask = |index, name| answer(|out| glGetVertexAttribiv(index, name, out)) != 0;
    (0..3).any(|index| {
        ask(index, gl::VERTEX_ATTRIB_ARRAY_ENABLED)
            && !ask(index, gl::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING)
    })
}

fn mode_and_count(dice: &mut Dice, instances: i32) -> (u32, i32) {
    needs_framebuffer(dice);
    let count = dice.size(16);
    if count > 0 && instances > 0 && super::programs::samplers_clash() {
        dice.fails_if(true, gl::INVALID_OPERATION);
    }
    (dice.enumerant(MODES), count)
}

/// The mode, first vertex and count of a draw without indices.
pub fn arrays(dice: &mut Dice, instances: i32) -> (u32, i32, i32) {
    let (mode, count) = mode_and_count(dice, instances);
    if es3::is_capturing(dice) {
        // The mode that it began with, and the room that is left, cannot be queried.
        dice.may_fail(gl::INVALID_OPERATION);
    }
    let is_far = !has_client_array() && dice.one_in(5);
    (mode, if is_far { i32::MAX - dice.below(20) } else { dice.size(30) }, count)
}

/// The mode, count, type and indices of a draw that has them.
pub fn elements(dice: &mut Dice, instances: i32) -> (u32, i32, u32, In<u8>) {
    let (mode, count) = mode_and_count(dice, instances);
    dice.fails_if(es3::is_capturing(dice), gl::INVALID_OPERATION);
    let types = [gl::UNSIGNED_BYTE, gl::UNSIGNED_SHORT, gl::UNSIGNED_INT];
    let index_type = dice.enumerant(if has_client_array() { &types[..1] } else { &types });
    let indices = match integer(gl::ELEMENT_ARRAY_BUFFER_BINDING) {
        0 if dice.one_in(3) => input(&RESTARTING),
        0 => input(dice.data()),
        _ => offset(dice.pick(&[0, 0, 0, 1, 30, 500, 1 << 32, usize::MAX])),
    };
    (mode, count, index_type, indices)
}

fn draw_arrays(dice: &mut Dice) {
    let (mode, first, count) = arrays(dice, 1);
    glDrawArrays(mode, first, count);
}

fn draw_elements(dice: &mut Dice) {
    let (mode, count, index_type, indices) = elements(dice, 1);
    glDrawElements(mode, count, index_type, indices);
}
