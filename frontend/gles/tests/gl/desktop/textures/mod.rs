//! OpenGL 2.1: textures.

mod formats;
mod images;
mod sampling;
mod targets;

use crate::client::*;

const D1: u32 = gl::TEXTURE_1D;
const D2: u32 = gl::TEXTURE_2D;
const RECTANGLE: u32 = gl::TEXTURE_RECTANGLE_ARB;
const BYTES: u32 = gl::UNSIGNED_BYTE;
const WHITE: [u8; 4] = [255; 4];

fn set(target: u32, name: u32, value: u32) {
    glTexParameteri(target, name, value as i32);
}

fn filter(target: u32, filter: u32) {
    set(target, gl::TEXTURE_MIN_FILTER, filter);
    set(target, gl::TEXTURE_MAG_FILTER, filter);
}

/// Defines a square level.
fn define(target: u32, level: i32, format: u32, texels: &[[u8; 4]]) {
    let side = texels.len().isqrt() as i32;
    glTexImage2D(target, level, format as i32, side, side, 0, gl::RGBA, BYTES, input(texels));
}

fn level_parameter(target: u32, level: i32, name: u32) -> u32 {
    answer(|out| glGetTexLevelParameteriv(target, level, name, out)) as u32
}

fn texels(target: u32, level: i32) -> Vec<[u8; 4]> {
    let sides = [gl::TEXTURE_WIDTH, gl::TEXTURE_HEIGHT, gl::TEXTURE_DEPTH];
    let count: u32 = sides.map(|side| level_parameter(target, level, side)).iter().product();
    let mut texels = vec![[7; 4]; count as usize];
    glGetTexImage(target, level, gl::RGBA, BYTES, output(&mut texels));
    texels
}

/// What fixed function draws in white at one coordinate.
fn sampled(s: f32, t: f32, r: f32) -> [u8; 4] {
    glTexCoord3f(s, t, r);
    glRectf(-1.0, -1.0, 1.0, 1.0);
    pixel(0, 0)
}
