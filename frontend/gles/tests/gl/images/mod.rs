//! What OpenGL ES 3.0 and its extensions add to textures and framebuffers.

mod blits;
mod formats;
mod levels;
mod pixel_local;
mod sampling;
mod sharing;
mod targets;
mod transfers;

use crate::client::*;

const D2: u32 = gl::TEXTURE_2D;

/// Uses a program of GLSL ES 3.00 that draws [`QUAD`], and whose fragment shader has `uv`.
fn use_es3(fragment: &str) {
    let vertex = "#version 300 es
        in vec4 position; out vec2 uv;
        void main() { gl_Position = position; uv = position.xy * 0.5 + 0.5; }";
    let fragment = format!(
        "#version 300 es
        #extension GL_EXT_shader_pixel_local_storage : enable
        precision highp float; precision highp int; in vec2 uv; {fragment}"
    );
    let program = link(vertex, &fragment);
    assert!(is_linked(program), "{fragment}");
    glUseProgram(program);
    glVertexAttribPointer(0, 2, gl::FLOAT, 0, 0, input(&QUAD));
    glEnableVertexAttribArray(0);
}

/// Binds a new framebuffer with a renderbuffer of this format and side as its first colour.
fn new_target(format: u32, side: i32) -> u32 {
    draw_into(0);
    attach_new(gl::COLOR_ATTACHMENT0, format, side, 0);
    integer(gl::FRAMEBUFFER_BINDING) as u32
}

fn attach_new(point: u32, format: u32, side: i32, samples: i32) -> u32 {
    let name = generate(glGenRenderbuffers);
    glBindRenderbuffer(gl::RENDERBUFFER, name);
    glRenderbufferStorageMultisample(gl::RENDERBUFFER, samples, format, side, side);
    glFramebufferRenderbuffer(gl::FRAMEBUFFER, point, gl::RENDERBUFFER, name);
    name
}

fn read<T: Copy + Default>(format: u32, data_type: u32) -> [T; 4] {
    let mut pixel = [T::default(); 4];
    glReadPixels(0, 0, 1, 1, format, data_type, output(&mut pixel));
    pixel
}

/// The value of an expression in which `image` is a sampler of this type on unit 0.
fn evaluate(sampler: &str, expression: &str) -> [f32; 4] {
    use_es3(&format!(
        "uniform highp {sampler} image; out vec4 color; void main() {{ color = vec4({expression}); }}"
    ));
    let before = integer(gl::FRAMEBUFFER_BINDING) as u32;
    new_target(gl::RGBA32F, SIDE);
    draw_quad();
    let value = read(gl::RGBA, gl::FLOAT);
    glBindFramebuffer(gl::FRAMEBUFFER, before);
    value
}

/// The colour at a level of detail of the 2D texture.
fn at_lod(lod: f32) -> [u8; 4] {
    bytes(evaluate("sampler2D", &format!("textureLod(image, vec2(0.5), {lod:?})")))
}

fn bytes(color: [f32; 4]) -> [u8; 4] {
    color.map(|channel| (channel * 255.0).round() as u8)
}

/// Binds a new texture that has no image, and takes the nearest texel of the nearest level.
fn new_empty(target: u32) -> u32 {
    let texture = generate(glGenTextures);
    glBindTexture(target, texture);
    set(target, gl::TEXTURE_MIN_FILTER, gl::NEAREST_MIPMAP_NEAREST);
    set(target, gl::TEXTURE_MAG_FILTER, gl::NEAREST);
    texture
}

fn set(target: u32, name: u32, value: u32) {
    glTexParameteri(target, name, value as i32);
}

fn status() -> u32 {
    glCheckFramebufferStatus(gl::FRAMEBUFFER)
}

/// Checks the error of one command.
macro_rules! fails {
    ($error:ident: $command:expr) => {{
        assert_eq!(glGetError(), gl::NO_ERROR);
        $command;
        assert_eq!(glGetError(), gl::$error, "{}", stringify!($command));
    }};
}
use fails;
