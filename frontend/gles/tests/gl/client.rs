//! What every test does as a GL client.

use std::{ffi::CStr, sync::Arc};

use parking_lot::RwLockReadGuard;
pub use tilepipe_gles::abi::entry::*;
use tilepipe_gles::{Device, DeviceOptions, Offscreen, SurfaceFormat, Version, abi::Out};
use tilepipe_pipe::Screen;
use tilepipe_reference::Reference;

use crate::heap;
pub use crate::pointers::*;

#[allow(dead_code, non_upper_case_globals, reason = "generated")]
pub mod gl {
    include!(concat!(env!("OUT_DIR"), "/enums.rs"));
}

/// The side of the surface.
pub const SIDE: i32 = 8;

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const CLEAR: [u8; 4] = [0; 4];

/// A strip that covers the viewport.
pub static QUAD: [f32; 8] = [-1.0, -1.0, 1.0, -1.0, -1.0, 1.0, 1.0, 1.0];

pub const VERTEX: &str = "attribute vec4 position; varying vec2 uv;
    void main() { gl_Position = position; uv = position.xy * 0.5 + 0.5; }";
pub const FLAT: &str = "uniform mediump vec4 color; void main() { gl_FragColor = color; }";
pub const TEXTURED: &str = "uniform sampler2D image; varying mediump vec2 uv;
    void main() { gl_FragColor = texture2D(image, uv); }";

/// A current context. It checks at its end that no error is waiting.
pub struct Client {
    pub surface: Offscreen,
    pub device: Arc<Device>,
    _heap: RwLockReadGuard<'static, ()>,
}

impl Client {
    pub fn new() -> Self {
        Self::on(&Reference, DeviceOptions::default(), SurfaceFormat::default())
    }

    pub fn on(screen: &dyn Screen, options: DeviceOptions, format: SurfaceFormat) -> Self {
        Self::with_version(screen, options, format, Version::Es2)
    }

    pub fn es3() -> Self {
        Self::es3_on(&Reference)
    }

    pub fn es3_on(screen: &dyn Screen) -> Self {
        Self::with_version(screen, DeviceOptions::default(), SurfaceFormat::default(), Version::Es3)
    }

    pub fn desktop() -> Self {
        Self::desktop_on(&Reference)
    }

    pub fn desktop_on(screen: &dyn Screen) -> Self {
        Self::with_version(
            screen,
            DeviceOptions::default(),
            SurfaceFormat::default(),
            Version::Gl21,
        )
    }

    pub fn with_version(
        screen: &dyn Screen,
        options: DeviceOptions,
        format: SurfaceFormat,
        version: Version,
    ) -> Self {
        let _heap = heap::share();
        let device = Device::new(screen, options).unwrap();
        let surface =
            Offscreen::with_version(&device, SIDE as u32, SIDE as u32, format, version).unwrap();
        Self { surface, device, _heap }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!((glGetError(), self.device.take_error()), (gl::NO_ERROR, None));
        }
    }
}

/// A new name from one of the `glGen*` functions.
pub fn generate(function: extern "C" fn(i32, Out<u32>)) -> u32 {
    let mut name = [0];
    function(1, output(&mut name));
    name[0]
}

/// The one integer that `query` writes.
pub fn answer(query: impl FnOnce(Out<i32>)) -> i32 {
    let mut value = [0];
    query(output(&mut value));
    value[0]
}

pub fn integer(name: u32) -> i32 {
    answer(|out| glGetIntegerv(name, out))
}

pub fn set_source(shader: u32, source: &str) {
    glShaderSource(shader, 1, input(&[source.as_ptr()]), input(&[source.len() as i32]));
}

pub fn is_linked(program: u32) -> bool {
    answer(|out| glGetProgramiv(program, gl::LINK_STATUS, out)) != 0
}

/// Links a program whose `position` is attribute 0.
pub fn link(vertex: &str, fragment: &str) -> u32 {
    let program = glCreateProgram();
    for (stage, source) in [(gl::VERTEX_SHADER, vertex), (gl::FRAGMENT_SHADER, fragment)] {
        let shader = glCreateShader(stage);
        set_source(shader, source);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glBindAttribLocation(program, 0, input(b"position\0"));
    glLinkProgram(program);
    program
}

/// Uses a new program that draws [`QUAD`] with this fragment shader.
pub fn use_fragment(fragment: &str) -> u32 {
    let program = link(VERTEX, fragment);
    assert!(is_linked(program), "{fragment}");
    glUseProgram(program);
    glVertexAttribPointer(0, 2, gl::FLOAT, 0, 0, input(&QUAD));
    glEnableVertexAttribArray(0);
    program
}

pub fn location(name: &CStr) -> i32 {
    glGetUniformLocation(integer(gl::CURRENT_PROGRAM) as u32, input(name.to_bytes_with_nul()))
}

pub fn set_color(color: [u8; 4]) {
    glUniform4fv(location(c"color"), 1, input(&color.map(|channel| f32::from(channel) / 255.0)));
}

pub fn draw_quad() {
    glDrawArrays(gl::TRIANGLE_STRIP, 0, 4);
}

pub fn clear_to(color: [u8; 4]) {
    let [red, green, blue, alpha] = color.map(|channel| f32::from(channel) / 255.0);
    glClearColor(red, green, blue, alpha);
    glClear(gl::COLOR_BUFFER_BIT);
}

pub fn pixel(x: i32, y: i32) -> [u8; 4] {
    let mut pixel = [0; 4];
    glReadPixels(x, y, 1, 1, gl::RGBA, gl::UNSIGNED_BYTE, output(&mut pixel));
    pixel
}

/// Binds a new buffer that holds `values`.
pub fn new_buffer<T>(target: u32, values: &[T]) -> u32 {
    let buffer = generate(glGenBuffers);
    glBindBuffer(target, buffer);
    glBufferData(target, size_of_val(values) as isize, input(values), gl::STATIC_DRAW);
    buffer
}

/// All that the bound buffer holds.
pub fn contents<T: bytemuck::Pod>(target: u32) -> Vec<T> {
    let size = answer(|out| glGetBufferParameteriv(target, gl::BUFFER_SIZE, out));
    let address = glMapBufferRange(target, 0, size as isize, gl::MAP_READ_BIT);
    assert_ne!(address, 0);
    let bytes = read_mapped(address, size as usize);
    glUnmapBuffer(target);
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

/// Links a program again so that it captures these varyings, and uses it.
pub fn capture_varyings(program: u32, names: &[&CStr], mode: u32) {
    let names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
    glTransformFeedbackVaryings(program, names.len() as i32, input(&names), mode);
    glLinkProgram(program);
    glUseProgram(program);
}

/// Links a program of GLSL ES 3.00 whose shaders lack their first lines, and uses it.
pub fn use_es3_program(vertex: &str, fragment: &str) -> u32 {
    let whole = |body| format!("#version 300 es\nprecision highp float;\n{body}");
    let program = link(&whole(vertex), &whole(fragment));
    assert!(is_linked(program), "{vertex}\n{fragment}");
    glUseProgram(program);
    program
}

/// Checks that a call fails, and how.
#[track_caller]
pub fn fails<T>(call: impl FnOnce() -> T, error: u32) {
    assert_eq!(glGetError(), gl::NO_ERROR);
    call();
    assert_eq!(glGetError(), error);
}

/// Defines a square level of the bound 2D texture, in one colour.
pub fn fill_level(level: i32, side: i32, color: [u8; 4]) {
    let texels = vec![color; (side * side) as usize];
    let (rgba, bytes) = (gl::RGBA, gl::UNSIGNED_BYTE);
    glTexImage2D(gl::TEXTURE_2D, level, rgba as i32, side, side, 0, rgba, bytes, input(&texels));
}

/// Binds a new 2D texture of one level.
pub fn new_texture(side: i32, color: [u8; 4]) -> u32 {
    let texture = generate(glGenTextures);
    glBindTexture(gl::TEXTURE_2D, texture);
    glTexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MIN_FILTER, gl::NEAREST as i32);
    glTexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MAG_FILTER, gl::NEAREST as i32);
    fill_level(0, side, color);
    texture
}

/// Binds a new framebuffer that draws into a texture.
pub fn draw_into(texture: u32) {
    glBindFramebuffer(gl::FRAMEBUFFER, generate(glGenFramebuffers));
    glFramebufferTexture2D(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT0, gl::TEXTURE_2D, texture, 0);
}

/// Binds a new framebuffer of the surface's size, with one renderbuffer at each of `points`.
pub fn draw_into_renderbuffer(format: u32, points: &[u32]) {
    draw_into(0);
    let renderbuffer = generate(glGenRenderbuffers);
    glBindRenderbuffer(gl::RENDERBUFFER, renderbuffer);
    glRenderbufferStorage(gl::RENDERBUFFER, format, SIDE, SIDE);
    for &point in points {
        glFramebufferRenderbuffer(gl::FRAMEBUFFER, point, gl::RENDERBUFFER, renderbuffer);
    }
}
