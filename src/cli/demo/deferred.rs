//! Deferred shading in OpenGL ES 3.0: one picture, with its surfaces in memory or on the chip.

use std::f32::consts::TAU;

use glam::{Mat4, Vec3, vec3};
use glow::Program;
use tilepipe_client::{Buffer, Gl, Result};

use super::mesh::Mesh;

const SHADER_PIXEL_LOCAL_STORAGE_EXT: u32 = 0x8f64;
const STORED: &str = "#version 300 es\n";
const ON_CHIP: &str =
    "#version 300 es\n#extension GL_EXT_shader_pixel_local_storage : require\n#define ON_CHIP\n";

/// Balls along each side of the field.
const SIDE: u8 = 12;

/// The surfaces go to three textures, which a second pass reads.
pub fn stored(gl: &Gl) -> Result {
    let [width, height] = gl.size();
    gl.new_framebuffer(glow::FRAMEBUFFER)?;
    let attachments = [0, 1, 2].map(|target| glow::COLOR_ATTACHMENT0 + target);
    for (format, unit) in [glow::RGBA8, glow::RGB10_A2, glow::R32F].into_iter().zip(0..) {
        gl.active_texture(glow::TEXTURE0 + unit);
        let texture = gl.new_storage(glow::TEXTURE_2D, 1, format, [width, height, 1])?;
        let attachment = attachments[unit as usize];
        gl.framebuffer_texture_2d(
            glow::FRAMEBUFFER,
            attachment,
            glow::TEXTURE_2D,
            Some(texture),
            0,
        );
    }
    let depth = Some(gl.renderbuffer(glow::DEPTH_COMPONENT24, gl.size(), 0)?);
    gl.framebuffer_renderbuffer(
        glow::FRAMEBUFFER,
        glow::DEPTH_ATTACHMENT,
        glow::RENDERBUFFER,
        depth,
    );
    gl.draw_buffers(&attachments);
    gl.check_framebuffer(glow::FRAMEBUFFER)?;
    gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
    surfaces(gl, STORED)?;
    gl.invalidate(&[glow::DEPTH_ATTACHMENT]);

    gl.bind_framebuffer(glow::FRAMEBUFFER, None);
    gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
    lighting(gl, STORED)
}

/// The surfaces stay in the tile, in pixel local storage.
pub fn on_chip(gl: &Gl) -> Result {
    gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
    gl.enable(SHADER_PIXEL_LOCAL_STORAGE_EXT);
    surfaces(gl, ON_CHIP)?;
    lighting(gl, ON_CHIP)?;
    gl.disable(SHADER_PIXEL_LOCAL_STORAGE_EXT);
    Ok(())
}

fn view() -> Mat4 {
    Mat4::look_at_rh(vec3(0.0, 5.5, 6.5), vec3(0.0, -0.6, 0.0), Vec3::Y)
}

fn program(gl: &Gl, vertex: &str, fragment: [&str; 2]) -> Result<Program> {
    let program = gl.program(vertex, &fragment.concat(), &[])?;
    let [width, height] = gl.size().map(|side| side as f32);
    let projection = Mat4::perspective_rh_gl(0.7, width / height, 0.5, 50.0);
    gl.set_floats(gl.uniform(program, "projection"), [4, 4], projection.as_ref());
    Ok(program)
}

/// A field of balls, in one instanced draw.
fn surfaces(gl: &Gl, header: &str) -> Result {
    const BALL: u32 = 3;
    let fragment = [header, include_str!("shaders/gbuffer.frag")];
    let program = program(gl, include_str!("shaders/instances.vert"), fragment)?;
    gl.set_floats(gl.uniform(program, "modelView"), [4, 4], view().as_ref());
    let ball = |index: u8| {
        let [x, z] = [index % SIDE, index / SIDE].map(|step| 0.8 * f32::from(step) - 4.4);
        [x, 0.35 * (1.3 * x.hypot(z)).cos(), z, 0.42]
    };
    let balls: Vec<_> = (0..SIDE * SIDE).map(ball).collect();
    gl.new_buffer(Buffer::Vertices)?;
    gl.fill_buffer(Buffer::Vertices, &balls, glow::STATIC_DRAW);
    gl.float_array(BALL, 4, size_of::<[f32; 4]>(), 0);
    gl.vertex_attrib_divisor(BALL, 1);
    gl.enable(glow::DEPTH_TEST);
    gl.enable(glow::CULL_FACE);
    Mesh::sphere_of(12).draw_instances(gl, balls.len() as i32)
}

/// One triangle over the whole picture, with a ring of lights in a uniform block.
fn lighting(gl: &Gl, header: &str) -> Result {
    let fragment = [header, include_str!("shaders/lighting.frag")];
    let program = program(gl, include_str!("shaders/rays.vert"), fragment)?;
    gl.set_ints(gl.uniform(program, "targets"), 1, &[0, 1, 2]);
    let light = |step: u8| {
        let turn = f32::from(step) / 8.0;
        let (sin, cos) = (TAU * turn).sin_cos();
        let position = view().transform_point3(vec3(2.6 * cos, 1.5, 2.6 * sin));
        let color = [0.0, 0.67, 0.33, 0.0].map(|phase| 1.3 + 1.2 * (TAU * (turn + phase)).cos());
        [position.extend(1.0).to_array(), color]
    };
    let buffer = gl.new_buffer(Buffer::Uniforms)?;
    gl.fill_buffer(Buffer::Uniforms, &(0..8).map(light).collect::<Vec<_>>(), glow::STATIC_DRAW);
    gl.bind_buffer_at(Buffer::Uniforms, 0, buffer);
    gl.disable(glow::DEPTH_TEST);
    gl.draw_arrays(glow::TRIANGLES, 0, 3);
    Ok(())
}
