//! The steps that the benchmarks' jobs are made of. Each panics if the driver refuses it.

use glow::{Program, Texture};
use tilepipe_client::{Buffer, Gl, Image};

/// Passes a position on, and makes `at` run from 0 to 1 across the viewport.
pub const VERTEX: &str = "attribute vec4 position; varying vec4 at;
    void main() { gl_Position = position; gl_PointSize = 1.0; at = position * 0.5 + 0.5; }";

/// Binds a program of high precision. Its vertex shader has the attribute `position`.
pub fn program(gl: &Gl, vertex: &str, fragment: &str) -> Program {
    let directive = fragment.lines().next().filter(|line| line.starts_with('#'));
    let (directive, code) = fragment.split_at(directive.map_or(0, str::len));
    let fragment = format!("{directive}\nprecision highp float;\n{code}");
    gl.program(vertex, &fragment, &["position"]).unwrap_or_else(|log| panic!("{log}"))
}

/// [`VERTEX`], for [`program_es3`].
pub const VERTEX_ES3: &str = "in vec4 position; out vec4 at;
    void main() { gl_Position = position; gl_PointSize = 1.0; at = position * 0.5 + 0.5; }";

/// [`program`] in GLSL ES 3.00. Its block `Table` reads binding point 0.
pub fn program_es3(gl: &Gl, vertex: &str, fragment: &str) -> Program {
    let [vertex, fragment] = [vertex, fragment].map(|source| {
        let directive = source.lines().next().filter(|line| line.starts_with('#'));
        let (directive, code) = source.split_at(directive.map_or(0, str::len));
        format!("#version 300 es\n{directive}\nprecision highp float; precision highp int;\n{code}")
    });
    let program =
        gl.program(&vertex, &fragment, &["position"]).unwrap_or_else(|log| panic!("{log}"));
    gl.bind_block(program, "Table", 0);
    program
}

/// Binds a new buffer of uniforms or for feedback, at binding point 0.
pub fn table(gl: &Gl, kind: Buffer, contents: &[[f32; 4]]) -> glow::Buffer {
    let buffer = gl.new_buffer(kind).expect("a name is free");
    gl.fill_buffer(kind, contents, glow::DYNAMIC_DRAW);
    gl.bind_buffer_at(kind, 0, buffer);
    buffer
}

/// Uploads positions, of which a draw reads every `step`th.
pub fn vertices(gl: &Gl, positions: &[[f32; 4]], step: usize) {
    gl.new_buffer(Buffer::Vertices).expect("a name is free");
    gl.fill_buffer(Buffer::Vertices, positions, glow::STATIC_DRAW);
    gl.float_array(0, 4, 16 * step, 0);
}

/// Uploads indices, and draws their triangles.
pub fn triangles(gl: &Gl, indices: &[u8]) {
    gl.new_buffer(Buffer::Indices).expect("a name is free");
    gl.fill_buffer(Buffer::Indices, indices, glow::STATIC_DRAW);
    gl.draw_indexed(indices.len(), glow::UNSIGNED_BYTE);
}

/// Covers the viewport with one triangle, at this depth in clip space.
pub fn cover(gl: &Gl, depth: f32) {
    vertices(gl, &[[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|[x, y]| [x, y, depth, 1.0]), 1);
    gl.draw_arrays(glow::TRIANGLES, 0, 3);
}

/// Binds a new square texture with this minification filter, and mipmaps if that takes them.
pub fn texture(gl: &Gl, side: u32, filter: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Texture {
    let texture = gl.square_texture(side, texel).expect("a name is free");
    let within_level = if filter == glow::NEAREST { glow::NEAREST } else { glow::LINEAR };
    gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, filter as i32);
    gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MAG_FILTER, within_level as i32);
    if filter != within_level {
        gl.generate_mipmap(glow::TEXTURE_2D);
    }
    texture
}

/// Binds a new square texture that holds nothing yet, to be drawn into.
pub fn target(gl: &Gl, side: u32) -> Texture {
    let texture = gl.new_texture(&Image::square(side as i32, None)).expect("a name is free");
    for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
        gl.tex_parameter_i32(glow::TEXTURE_2D, filter, glow::NEAREST as i32);
    }
    texture
}

/// Runs `draw` with a texture as the only target.
pub fn into_texture(gl: &Gl, texture: Texture, draw: impl FnOnce()) {
    gl.draw_into(texture, None, draw).expect("a name is free");
}

/// Clears colour, depth and stencil.
pub fn clear(gl: &Gl) {
    gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT);
}
