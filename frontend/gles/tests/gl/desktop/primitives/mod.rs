//! OpenGL 2.1: what needs vertices on the host.

mod extremes;
mod lines;
mod polygons;
mod raster_position;
mod reports;

use tilepipe_pipe::Screen;
use tilepipe_reference::Reference;

use crate::{client::*, devices};

/// A counter-clockwise square through the centres of pixels.
const SQUARE: [[f32; 2]; 4] = [[1.5, 1.5], [5.5, 1.5], [5.5, 5.5], [1.5, 5.5]];

/// A client whose coordinates are pixels, and whose depth is `z`.
fn client_on(screen: &dyn Screen) -> Client {
    let client = Client::desktop_on(screen);
    glMatrixMode(gl::PROJECTION);
    glOrtho(0.0, SIDE.into(), 0.0, SIDE.into(), 0.0, -1.0);
    glMatrixMode(gl::MODELVIEW);
    client
}

fn client() -> Client {
    client_on(&Reference)
}

/// For what makes programs that no GLSL gives.
fn on_every_device(test: impl Fn()) {
    let [host, sim] = devices::both();
    for screen in [&Reference as &dyn Screen, &*host, &*sim] {
        let _client = client_on(screen);
        test();
    }
}

fn draw(mode: u32, points: &[[f32; 2]]) {
    glBegin(mode);
    points.iter().for_each(|&[x, y]| glVertex2f(x, y));
    glEnd();
}

fn reversed<const N: usize>(mut points: [[f32; 2]; N]) -> [[f32; 2]; N] {
    points.reverse();
    points
}

/// A letter for the colour of each pixel of a row.
fn row(y: i32) -> String {
    let letter = |x| match pixel(x, y) {
        CLEAR => '.',
        RED => 'r',
        GREEN => 'g',
        BLUE => 'b',
        [255, 255, 255, 255] => '#',
        _ => '?',
    };
    (0..SIDE).map(letter).collect()
}

/// Rows 5 down to 1, which hold [`SQUARE`]. It clears the surface.
fn take_picture() -> [String; 5] {
    let rows = [5, 4, 3, 2, 1].map(row);
    clear_to(CLEAR);
    rows
}

fn floats<const N: usize>(name: u32) -> [f32; N] {
    let mut values = [0.0; N];
    glGetFloatv(name, output(&mut values));
    values
}

fn use_program(vertex: &str, fragment: &str) {
    let program = link(vertex, fragment);
    assert!(is_linked(program));
    glUseProgram(program);
}
