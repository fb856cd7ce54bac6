//! OpenGL 2.1: vertex arrays, draws, buffers, queries and the attribute stacks.

mod draws;
mod objects;
mod pointers;
mod stacks;

use crate::client::*;

const WHITE: [u8; 4] = [255; 4];

/// The corners of the viewport, counter-clockwise from the bottom left.
static CORNERS: [f32; 8] = [-1.0, -1.0, 1.0, -1.0, 1.0, 1.0, -1.0, 1.0];

/// The array must outlive the draws.
fn use_positions(positions: &[f32]) {
    glVertexPointer(2, gl::FLOAT, 0, input(positions));
    glEnableClientState(gl::VERTEX_ARRAY);
}

fn use_colors(colors: &[[u8; 4]]) {
    glColorPointer(4, gl::UNSIGNED_BYTE, 0, input(colors));
    glEnableClientState(gl::COLOR_ARRAY);
}

/// The surface's one colour, if it has only one. It is cleared afterwards.
fn take_color() -> Option<[u8; 4]> {
    let mut pixels = [[0u8; 4]; (SIDE * SIDE) as usize];
    glReadPixels(0, 0, SIDE, SIDE, gl::RGBA, gl::UNSIGNED_BYTE, output(&mut pixels));
    clear_to(CLEAR);
    pixels.iter().all(|&pixel| pixel == pixels[0]).then_some(pixels[0])
}
