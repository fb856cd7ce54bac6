//! What each scene draws, as an ordinary OpenGL ES program that knows nothing of the driver.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Mat4, Vec3, vec3};
use glow::Program;
use tilepipe_client::Version::{self, Es2, Es3};
use tilepipe_client::{Gl, Image, Result};

use super::deferred;
use super::mesh::{ATTRIBUTES, Mesh};

/// One frame that shows one thing about a tile-based deferred GPU.
pub struct Scene {
    /// A word, fit for a file name.
    pub name: &'static str,
    /// The context that it needs.
    pub version: Version,
    /// What it shows.
    pub description: &'static str,
    draw: fn(&Gl) -> Result,
}

impl Scene {
    const fn new(
        name: &'static str,
        version: Version,
        description: &'static str,
        draw: fn(&Gl) -> Result,
    ) -> Self {
        Self { name, version, description, draw }
    }

    /// Draws the frame, but does not swap.
    pub fn draw(&self, gl: &Gl) -> Result {
        (self.draw)(gl)?;
        gl.check_error()
    }
}

/// Every scene.
pub const SCENES: &[Scene] = &[
    Scene::new("lights", Es2, "A mesh lit per pixel by three lights", lights),
    Scene::new("mipmaps", Es2, "A mipmapped floor out to the horizon", mipmaps),
    Scene::new("texture", Es2, "A scene rendered to a texture", texture),
    Scene::new("blending", Es2, "Translucent bubbles, in order", blending),
    Scene::new("discard", Es2, "Nested cages, cut out with discard", discard),
    Scene::new("overdraw", Es2, "Eight opaque layers, back to front", overdraw),
    Scene::new("fractal", Es2, "A Julia set, bound by arithmetic", fractal),
    Scene::new("deferred", Es3, "Instances lit from three stored targets", deferred::stored),
    Scene::new("local", Es3, "The same from pixel local storage", deferred::on_chip),
];

const NIGHT: [f32; 3] = [0.05, 0.06, 0.10];
const HAZE: [f32; 3] = [0.72, 0.80, 0.90];
const MODEL: &str = include_str!("shaders/model.vert");

/// Clears colour and depth, for opaque drawing with the depth test.
fn clear(gl: &Gl, [red, green, blue]: [f32; 3]) {
    gl.disable(glow::BLEND);
    gl.enable(glow::DEPTH_TEST);
    gl.depth_mask(true);
    gl.clear_color(red, green, blue, 1.0);
    gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
}

/// Gives the bound texture mipmaps, and trilinear filtering.
fn make_mipmaps(gl: &Gl) {
    let trilinear = glow::LINEAR_MIPMAP_LINEAR as i32;
    gl.generate_mipmap(glow::TEXTURE_2D);
    gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, trilinear);
}

/// A program for meshes in eye space.
fn model_program(gl: &Gl, fragment: &str, [width, height]: [i32; 2]) -> Result<Program> {
    let program = gl.program(MODEL, fragment, &ATTRIBUTES)?;
    let projection = Mat4::perspective_rh_gl(0.7, width as f32 / height as f32, 0.5, 200.0);
    gl.set_floats(gl.uniform(program, "projection"), [4, 4], projection.as_ref());
    Ok(program)
}

fn place(gl: &Gl, program: Program, at: Vec3, scale: f32, [pitch, yaw]: [f32; 2]) {
    let turn = Mat4::from_rotation_x(pitch) * Mat4::from_rotation_y(yaw);
    let matrix = Mat4::from_translation(at) * turn * Mat4::from_scale(Vec3::splat(scale));
    gl.set_floats(gl.uniform(program, "modelView"), [4, 4], matrix.as_ref());
}

/// A colour from around the hue circle.
fn tint(gl: &Gl, program: Program, hue: f32) {
    let channel = |phase: f32| 0.6 + 0.4 * (TAU * (hue + phase)).cos();
    gl.set_vec4(gl.uniform(program, "tint"), &[[channel(0.0), channel(0.67), channel(0.33), 1.0]]);
}

fn lit_knot(gl: &Gl, size: [i32; 2]) -> Result {
    let program = model_program(gl, include_str!("shaders/lights.frag"), size)?;
    let positions = [[-5.0, 4.0, -1.0, 1.0], [6.0, 1.0, -3.0, 1.0], [0.0, -6.0, -4.0, 1.0]];
    let colors = [[1.0, 0.62, 0.3, 1.0], [0.2, 0.5, 1.0, 1.0], [0.65, 0.15, 0.5, 1.0]];
    gl.set_vec4(gl.uniform(program, "lightPosition"), &positions);
    gl.set_vec4(gl.uniform(program, "lightColor"), &colors);
    place(gl, program, vec3(0.0, 0.0, -5.4), 1.0, [-0.45, 0.25]);
    Mesh::knot().upload(gl)?();
    Ok(())
}

fn lights(gl: &Gl) -> Result {
    clear(gl, NIGHT);
    lit_knot(gl, gl.size())
}

/// A program that shows the bound texture, repeated so many times and fading into the haze.
fn textured(gl: &Gl, repeats: f32) -> Result<Program> {
    let program = model_program(gl, include_str!("shaders/textured.frag"), gl.size())?;
    gl.set_vec4(gl.uniform(program, "haze"), &[[HAZE[0], HAZE[1], HAZE[2], repeats]]);
    Ok(program)
}

fn mipmaps(gl: &Gl) -> Result {
    gl.square_texture(256, |x, y| match (x % 128 < 4 || y % 128 < 4, (x / 128 + y / 128) % 2) {
        (true, _) => [40, 36, 44, 255],
        (_, 0) => [236, 226, 204, 255],
        _ => [196, 72 + ((x + y) / 8 % 2 * 24) as u8, 52, 255],
    })?;
    make_mipmaps(gl);
    clear(gl, HAZE);
    place(gl, textured(gl, 80.0)?, vec3(0.7, -1.0, 0.0), 90.0, [0.16 - FRAC_PI_2, 0.0]);
    Mesh::square().upload(gl)?();
    place(gl, textured(gl, 6.0)?, vec3(-0.9, 0.85, -6.0), 0.9, [0.4, 0.3]);
    Mesh::sphere().upload(gl)?();
    Ok(())
}

fn texture(gl: &Gl) -> Result {
    const SIDE: i32 = 256;
    gl.draw_into(
        gl.new_texture(&Image::square(SIDE, None))?,
        Some(gl.depth_buffer(SIDE)?),
        || {
            gl.viewport(0, 0, SIDE, SIDE);
            clear(gl, NIGHT);
            lit_knot(gl, [SIDE; 2])
        },
    )??;
    let [width, height] = gl.size();
    gl.viewport(0, 0, width, height);
    make_mipmaps(gl);
    clear(gl, HAZE);
    let (program, draw) = (textured(gl, 1.0)?, Mesh::square().upload(gl)?);
    for step in [0.0, 1.0, 2.0, 3.0, 4.0] {
        place(gl, program, vec3(1.35 * step - 1.0, 0.0, -4.4 - 2.4 * step), 1.0, [0.1, 0.5]);
        draw();
    }
    Ok(())
}

fn blending(gl: &Gl) -> Result {
    lights(gl)?;
    gl.depth_mask(false);
    gl.enable(glow::BLEND);
    gl.blend_func(glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA);
    let program = model_program(gl, include_str!("shaders/bubble.frag"), gl.size())?;
    let draw = Mesh::square().upload(gl)?;
    for step in (0..40u8).map(f32::from) {
        // The golden angle spreads them evenly.
        let ((sin, cos), reach) = ((step * 2.4).sin_cos(), 0.5 * (40.0 - step).sqrt());
        let at = vec3(cos * reach, 0.7 * sin * reach, 0.1 * step - 7.6);
        place(gl, program, at, 0.45 + 0.15 * (step * 1.7).sin(), [0.0; 2]);
        tint(gl, program, step * 0.13);
        draw();
    }
    Ok(())
}

fn discard(gl: &Gl) -> Result {
    clear(gl, NIGHT);
    let program = model_program(gl, include_str!("shaders/cage.frag"), gl.size())?;
    let draw = Mesh::sphere().upload(gl)?;
    for (radius, hue) in [(1.6, 0.08), (1.1, 0.55), (0.6, 0.9)] {
        place(gl, program, vec3(0.0, 0.0, -5.0), radius, [radius - 1.1, hue]);
        tint(gl, program, hue);
        draw();
    }
    Ok(())
}

fn overdraw(gl: &Gl) -> Result {
    clear(gl, NIGHT);
    let program = gl.program(
        include_str!("shaders/layer.vert"),
        include_str!("shaders/layer.frag"),
        &ATTRIBUTES,
    )?;
    let draw = Mesh::square().upload(gl)?;
    for layer in (0..8u8).map(f32::from) {
        gl.set_vec4(gl.uniform(program, "offset"), &[[0.0, 0.0, 0.8 - 0.2 * layer, 0.0]]);
        tint(gl, program, layer / 13.0);
        draw();
    }
    Ok(())
}

fn fractal(gl: &Gl) -> Result {
    clear(gl, NIGHT);
    let program = gl.program(
        include_str!("shaders/fractal.vert"),
        include_str!("shaders/fractal.frag"),
        &ATTRIBUTES,
    )?;
    let aspect = gl.size()[0] as f32 / gl.size()[1] as f32;
    gl.set_vec4(gl.uniform(program, "view"), &[[0.05, 0.02, 1.15 * aspect, 1.15]]);
    gl.set_vec4(gl.uniform(program, "seed"), &[[-0.79, 0.2, 0.0, 0.0]]);
    Mesh::square().upload(gl)?();
    Ok(())
}
