//! Immediate mode, current values and display lists.

mod batches;
mod commands;
mod lists;
mod meshes;
mod values;

use tilepipe_capture::Call;

use crate::{client::*, journal::Journal};

fn journaled() -> (Journal, Client) {
    let journal = Journal::default();
    let client = Client::desktop_on(&journal);
    (journal, client)
}

/// The vertices of each draw since the last look, and the bytes that came with it.
fn take_draws(journal: &Journal) -> Vec<(u32, usize)> {
    glFlush();
    let draw = |call: Call| match call {
        Call::Draw(draw) => Some((draw.count, draw.user_vertices.len())),
        _ => None,
    };
    journal.take().into_iter().filter_map(draw).collect()
}

fn floats<const N: usize>(name: u32) -> [f32; N] {
    let mut values = [f32::NAN; N];
    glGetFloatv(name, output(&mut values));
    values
}

fn color(color: [u8; 4]) {
    glColor4ubv(input(&color));
}

/// The corners of one of the surface's four columns, anticlockwise.
fn corners(column: i32) -> [[f32; 2]; 4] {
    let [left, right] = [column, column + 1].map(|edge| edge as f32 / 2.0 - 1.0);
    [[left, -1.0], [right, -1.0], [right, 1.0], [left, 1.0]]
}

fn vertices(column: i32) {
    corners(column).into_iter().for_each(|[x, y]| glVertex2f(x, y));
}

fn fill(mode: u32, column: i32) {
    glBegin(mode);
    vertices(column);
    glEnd();
}

fn columns() -> [[u8; 4]; 4] {
    [0, 1, 2, 3].map(|column| pixel(column * SIDE / 4, SIDE / 2))
}

fn picture() -> Vec<[u8; 4]> {
    let mut pixels = vec![CLEAR; (SIDE * SIDE) as usize];
    glReadPixels(0, 0, SIDE, SIDE, gl::RGBA, gl::UNSIGNED_BYTE, output(&mut pixels));
    pixels
}

fn compile(commands: impl FnOnce()) -> u32 {
    let list = glGenLists(1);
    glNewList(list, gl::COMPILE);
    commands();
    glEndList();
    list
}
