//! What the tests of OpenGL ES 3.0 draw.

use glow::{FRAMEBUFFER, Program, Texture};
use tilepipe_client::{Buffer, Gl};
use tilepipe_microbench::job::{self, VERTEX_ES3};

use crate::scenes::{noise, scatter};

pub const SHOW_POSITION: &str = "in vec4 at; out vec4 color; void main() { color = at; }";
pub const SHOW_TEXTURE: &str = "in vec4 at; out vec4 color; uniform sampler2D image;
    void main() { color = texture(image, at.xy); }";
pub const FOUR_TARGETS: &str = "in vec4 at; out vec4 colors[4];
    void main() { colors[0] = at; colors[1] = at.yzwx; colors[2] = at.zwxy; colors[3] = at.wxyz; }";
/// Each pixel reads one of 1,024 vectors.
pub const LOOK_UP: &str = "in vec4 at; out vec4 color; uniform Table { vec4 table[1024]; };
    void main() { color = table[int(at.x * 8191.0 + at.y * 777.0) & 1023]; }";
pub const ACCUMULATE: &str = "#extension GL_EXT_shader_pixel_local_storage : require
    in vec4 at; __pixel_localEXT Storage { layout(rgba8) highp vec4 sum; } storage;
    void main() { storage.sum = 0.5 * (storage.sum + at); }";
pub const SHOW_STORAGE: &str = "#extension GL_EXT_shader_pixel_local_storage : require
    out vec4 color; __pixel_local_inEXT Storage { layout(rgba8) highp vec4 sum; } storage;
    void main() { color = storage.sum; }";

/// `GL_SHADER_PIXEL_LOCAL_STORAGE_EXT`.
pub const LOCAL_STORAGE: u32 = 0x8f64;
pub const ATTACHMENTS: [u32; 4] = [
    glow::COLOR_ATTACHMENT0,
    glow::COLOR_ATTACHMENT1,
    glow::COLOR_ATTACHMENT2,
    glow::COLOR_ATTACHMENT3,
];

/// Binds a new framebuffer that draws into a new texture of each format.
pub fn targets(gl: &Gl, side: u32, formats: &[u32]) -> Vec<Texture> {
    gl.new_framebuffer(FRAMEBUFFER).unwrap();
    let attach = |(&format, point): (&u32, u32)| {
        let texture = gl.new_storage(glow::TEXTURE_2D, 1, format, [side as i32, side as i32, 1]);
        gl.framebuffer_texture_2d(FRAMEBUFFER, point, glow::TEXTURE_2D, texture.clone().ok(), 0);
        texture.unwrap()
    };
    let textures = formats.iter().zip(ATTACHMENTS).map(attach).collect();
    gl.draw_buffers(&ATTACHMENTS[..formats.len()]);
    gl.check_framebuffer(FRAMEBUFFER).unwrap();
    textures
}

/// Binds a program that captures each position, turned a little.
pub fn capturing(gl: &Gl) -> Program {
    const TURN: &str = "in vec4 position; out vec4 at; out vec4 turned;
        void main() {
            gl_Position = position; gl_PointSize = 1.0; at = position * 0.5 + 0.5;
            turned = vec4(mat2(0.8, 0.6, -0.6, 0.8) * position.xy, position.zw);
        }";
    let program = job::program_es3(gl, TURN, SHOW_POSITION);
    gl.capture_outputs(program, &["turned"], glow::INTERLEAVED_ATTRIBS).unwrap();
    gl.use_program(program);
    program
}

/// Captures so many vertices of the bound array in a new buffer, and draws nothing.
pub fn capture(gl: &Gl, count: usize) -> glow::Buffer {
    let buffer = job::table(gl, Buffer::Feedback, &vec![[0.0; 4]; count]);
    gl.enable(glow::RASTERIZER_DISCARD);
    gl.begin_transform_feedback(glow::TRIANGLES);
    gl.draw_arrays(glow::TRIANGLES, 0, count as i32);
    gl.end_transform_feedback();
    gl.disable(glow::RASTERIZER_DISCARD);
    gl.bind_buffer_at(Buffer::Feedback, 0, gl.new_buffer(Buffer::Feedback).unwrap());
    buffer
}

/// Makes a buffer the array of positions.
pub fn fetch_from(gl: &Gl, buffer: glow::Buffer) {
    gl.bind_buffer(Buffer::Vertices, buffer);
    gl.float_array(0, 4, 0, 0);
}

/// Draws under an occlusion query.
pub fn counted(gl: &Gl, draw: impl FnOnce()) -> glow::Query {
    let query = gl.new_query().unwrap();
    gl.begin_query(glow::ANY_SAMPLES_PASSED, query);
    draw();
    gl.end_query(glow::ANY_SAMPLES_PASSED);
    query
}

/// Sums some triangles in pixel local storage, and shows the result.
pub fn local_storage(gl: &Gl, seed: u32) {
    gl.enable(LOCAL_STORAGE);
    job::program_es3(gl, VERTEX_ES3, ACCUMULATE);
    scatter(gl, 20, seed);
    job::program_es3(gl, VERTEX_ES3, SHOW_STORAGE);
    job::cover(gl, -0.99);
    gl.disable(LOCAL_STORAGE);
}

/// A frame with everything that OpenGL ES 3.0 adds to the machine, on a surface of one sample.
pub fn everything(gl: &Gl) {
    targets(gl, 24, &[glow::RGBA16F, glow::RGBA32F, glow::RGBA8, glow::RGBA16F]);
    job::program_es3(gl, VERTEX_ES3, FOUR_TARGETS);
    scatter(gl, 30, 1);
    gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, None);
    job::clear(gl);
    gl.blit_framebuffer(0, 0, 24, 24, 40, 3, 2, 20, glow::COLOR_BUFFER_BIT, glow::LINEAR);
    gl.bind_framebuffer(FRAMEBUFFER, None);
    job::program_es3(gl, VERTEX_ES3, SHOW_TEXTURE);
    gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
    gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MAX_ANISOTROPY_EXT, 4);
    gl.viewport(0, 0, 40, 4);
    scatter(gl, 10, 2);
    gl.viewport(0, 0, 44, 38);
    local_storage(gl, 3);

    job::program_es3(gl, VERTEX_ES3, LOOK_UP);
    let vectors: Vec<_> =
        (0..1024).map(|at| noise(at, 0).map(|byte| f32::from(byte) / 255.0)).collect();
    job::table(gl, Buffer::Uniforms, &vectors);
    let query = counted(gl, || scatter(gl, 30, 4));
    capturing(gl);
    let captured = capture(gl, 90);
    fetch_from(gl, captured);
    gl.draw_arrays_instanced(glow::TRIANGLES, 0, 9, 2);
    assert_eq!(gl.query_result(query), 1);
    let again = capture(gl, 90);
    let copy = job::table(gl, Buffer::Uniforms, &[[0.0; 4]; 90]);
    gl.bind_buffer(Buffer::Vertices, again);
    gl.read_buffer(Buffer::Vertices, 0, 90 * 16).unwrap();
    gl.copy_buffer_sub_data(glow::ARRAY_BUFFER, glow::UNIFORM_BUFFER, 0, 0, 90 * 16);
    gl.read_buffer(Buffer::Uniforms, 0, 90 * 16).unwrap();
    fetch_from(gl, copy);
    gl.draw_arrays(glow::TRIANGLES, 0, 9);
    gl.swap();
}
