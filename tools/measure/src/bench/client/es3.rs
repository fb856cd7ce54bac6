//! The workloads that need OpenGL ES 3.0.

use glow::{FRAMEBUFFER, TEXTURE_2D, UNSIGNED_SHORT};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use tilepipe_client::{Buffer, Gl, Result};

use super::scenes::{Scene, clock, grid};

const TILES_VERT: &str = include_str!("shaders/tiles.vert");
const TILES_FRAG: &str = include_str!("shaders/tiles.frag");
const DUNES_VERT: &str = include_str!("shaders/dunes.vert");
const SURFACE_FRAG: &str = include_str!("shaders/surface.frag");
const SCREEN_VERT: &str = include_str!("shaders/screen.vert");
const LAMPS_FRAG: &str = include_str!("shaders/lamps.frag");
const SHADOWED_FRAG: &str = include_str!("shaders/shadowed.frag");

const SHADOW_MAP_SIDE: i32 = 1024;
/// 32,768 triangles.
const DUNE_CELLS: u16 = 128;

fn program(gl: &Gl, vertex: &str, fragment: &str) -> Result<glow::Program> {
    let [vertex, fragment] = [vertex, fragment]
        .map(|source| format!("#version 300 es\nprecision highp float;\n{source}"));
    gl.program(&vertex, &fragment, &["vertex", "instance"])
}

/// A texture on `unit`, attached to the bound framebuffer.
fn target(gl: &Gl, unit: u32, point: u32, format: u32, size: [i32; 2], filter: u32) -> Result {
    gl.active_texture(glow::TEXTURE0 + unit);
    let texture = gl.new_storage(TEXTURE_2D, 1, format, [size[0], size[1], 1])?;
    for name in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
        gl.tex_parameter_i32(TEXTURE_2D, name, filter.cast_signed());
    }
    gl.framebuffer_texture_2d(FRAMEBUFFER, point, TEXTURE_2D, Some(texture), 0);
    Ok(())
}

pub fn instances(gl: &Gl, tiles: usize) -> Result<Scene> {
    let time = gl.uniform(program(gl, TILES_VERT, TILES_FRAG)?, "time");
    let count = grid(gl, 2);
    let mut random = StdRng::seed_from_u64(3);
    let places: Vec<[f32; 4]> = (0..tiles).map(|_| random.random()).collect();
    gl.new_buffer(Buffer::Vertices)?;
    gl.fill_buffer(Buffer::Vertices, &places, glow::STATIC_DRAW);
    gl.float_array(1, 4, 0, 0);
    gl.vertex_attrib_divisor(1, 1);
    gl.enable(glow::DEPTH_TEST);
    Ok(Box::new(move |gl, frame| {
        gl.set_vec4(time, &[clock(frame)]);
        gl.draw_indexed_instanced(glow::TRIANGLES, count, UNSIGNED_SHORT, tiles as i32);
        Ok(())
    }))
}

pub fn deferred(gl: &Gl) -> Result<Scene> {
    let surface = program(gl, DUNES_VERT, SURFACE_FRAG)?;
    let lamps = program(gl, SCREEN_VERT, LAMPS_FRAG)?;
    let surfaces = gl.new_framebuffer(FRAMEBUFFER)?;
    let points = [0, 1, 2].map(|unit| glow::COLOR_ATTACHMENT0 + unit);
    for ((unit, point), name) in (0..).zip(points).zip(["positions", "normals", "colors"]) {
        target(gl, unit, point, glow::RGBA16F, gl.size(), glow::NEAREST)?;
        gl.set_ints(gl.uniform(lamps, name), 1, &[unit.cast_signed()]);
    }
    target(gl, 3, glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24, gl.size(), glow::NEAREST)?;
    gl.draw_buffers(&points);
    gl.check_framebuffer(FRAMEBUFFER)?;
    gl.bind_framebuffer(FRAMEBUFFER, None);
    let (time, count) = (gl.uniform(surface, "time"), grid(gl, DUNE_CELLS));
    gl.enable(glow::DEPTH_TEST);
    Ok(Box::new(move |gl, frame| {
        gl.bind_framebuffer(FRAMEBUFFER, Some(surfaces));
        gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        gl.use_program(surface);
        gl.set_vec4(time, &[clock(frame)]);
        gl.draw_indexed(count, UNSIGNED_SHORT);
        gl.bind_framebuffer(FRAMEBUFFER, None);
        gl.use_program(lamps);
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        Ok(())
    }))
}

pub fn shadows(gl: &Gl) -> Result<Scene> {
    let caster = program(gl, &format!("#define FROM_THE_SUN\n{DUNES_VERT}"), "void main() {}\n")?;
    let receiver = program(gl, DUNES_VERT, SHADOWED_FRAG)?;
    let (map, side) = (gl.new_framebuffer(FRAMEBUFFER)?, [SHADOW_MAP_SIDE; 2]);
    target(gl, 0, glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24, side, glow::LINEAR)?;
    let compare = glow::COMPARE_REF_TO_TEXTURE.cast_signed();
    gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_COMPARE_MODE, compare);
    gl.draw_buffers(&[glow::NONE]);
    gl.read_from(glow::NONE);
    gl.check_framebuffer(FRAMEBUFFER)?;
    gl.bind_framebuffer(FRAMEBUFFER, None);
    let passes = [(Some(map), side, caster), (None, gl.size(), receiver)]
        .map(|(into, size, program)| (into, size, program, gl.uniform(program, "time")));
    let count = grid(gl, DUNE_CELLS);
    gl.enable(glow::DEPTH_TEST);
    Ok(Box::new(move |gl, frame| {
        for (into, [width, height], program, time) in passes {
            gl.bind_framebuffer(FRAMEBUFFER, into);
            gl.viewport(0, 0, width, height);
            if into.is_some() {
                gl.clear(glow::DEPTH_BUFFER_BIT);
            }
            gl.use_program(program);
            gl.set_vec4(time, &[clock(frame)]);
            gl.draw_indexed(count, UNSIGNED_SHORT);
        }
        Ok(())
    }))
}
