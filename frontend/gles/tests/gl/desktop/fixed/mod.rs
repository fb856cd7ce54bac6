//! The fixed vertex and fragment functions, and evaluators.

mod built_ins;
mod evaluators;
mod lighting;
mod shaders;
mod state;
mod texturing;
mod vertices;

use glam::{Vec3, Vec4};
use rand::{Rng, rngs::StdRng};
use tilepipe_gles::abi::{In, Out};

use crate::client::*;

fn floats<const N: usize>(name: u32) -> [f32; N] {
    written(|out| glGetFloatv(name, out))
}

fn written<const N: usize>(query: impl FnOnce(Out<f32>)) -> [f32; N] {
    let mut values = [f32::NAN; N];
    query(output(&mut values));
    values
}

/// Passes a vector to a command.
fn give(values: impl Into<[f32; 4]>, command: impl FnOnce(In<f32>)) {
    command(input(&values.into()));
}

fn set_enabled(capability: u32, on: bool) {
    if on { glEnable(capability) } else { glDisable(capability) }
}

fn random_color(dice: &mut StdRng) -> Vec4 {
    Vec4::from_array(dice.random())
}

/// Between -1 and 1 in each direction.
fn random_vector(dice: &mut StdRng) -> Vec3 {
    Vec3::from_array(dice.random()) * 2.0 - 1.0
}

fn one_of<T: Copy>(dice: &mut StdRng, choices: &[T]) -> T {
    choices[dice.random_range(..choices.len())]
}

fn fill_viewport() {
    glRectf(-1.0, -1.0, 1.0, 1.0);
}

/// Checks the middle of the surface, to within the rounding to bytes.
#[track_caller]
fn assert_color(expected: impl Into<Vec4>, case: impl std::fmt::Debug) {
    let expected = expected.into().clamp(Vec4::ZERO, Vec4::ONE) * 255.0;
    let found = Vec4::from(pixel(SIDE / 2, SIDE / 2).map(f32::from));
    assert!(found.abs_diff_eq(expected, 0.6), "{case:?}: {found} is not {expected}");
}

#[track_caller]
fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N]) {
    let is_near =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-5);
    assert!(is_near, "{found:?} is not {expected:?}");
}

/// Uses a program of one stage, in GLSL 1.20.
fn use_stage(stage: u32, body: &str) {
    let (program, shader) = (glCreateProgram(), glCreateShader(stage));
    set_source(shader, &format!("#version 120\nvoid main() {{ {body} }}"));
    glCompileShader(shader);
    glAttachShader(program, shader);
    glLinkProgram(program);
    assert!(is_linked(program), "{body}");
    glUseProgram(program);
}

/// Shows a value of the fragment stage as the colour.
fn show(expression: &str) {
    use_stage(gl::FRAGMENT_SHADER, &format!("gl_FragColor = vec4({expression});"));
}

/// Draws one vertex all over the surface, wherever the model-view matrix puts it.
fn splash(vertex: Vec3) {
    glMatrixMode(gl::PROJECTION);
    glLoadIdentity();
    glScalef(0.0, 0.0, 0.0);
    glMatrixMode(gl::MODELVIEW);
    glPointSize(SIDE as f32);
    glBegin(gl::POINTS);
    glVertex3f(vertex.x, vertex.y, vertex.z);
    glEnd();
}
