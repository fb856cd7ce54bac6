//! What each workload draws. All geometry is one stream of `vec4 vertex`, with 16-bit indices.

use std::array;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use tilepipe_client::{Buffer, Gl, Image, Result};

use super::{Workload, es3};

const QUAD_VERT: &str = include_str!("shaders/quad.vert");
const SPRITE_VERT: &str = include_str!("shaders/sprite.vert");
const HILLS_VERT: &str = include_str!("shaders/hills.vert");
const NOISE_FRAG: &str = include_str!("shaders/noise.frag");
const RAYMARCH_FRAG: &str = include_str!("shaders/raymarch.frag");
const FRACTAL_FRAG: &str = include_str!("shaders/fractal.frag");
const TINT_FRAG: &str = include_str!("shaders/tint.frag");
const SPRITE_FRAG: &str = include_str!("shaders/sprite.frag");
const LIT_FRAG: &str = include_str!("shaders/lit.frag");

/// Leaves positions as they are: no offset, and a scale of one.
const IN_PLACE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

/// Draws the frame with this number.
pub type Scene = Box<dyn FnMut(&Gl, u32) -> Result>;

pub fn build(workload: Workload, gl: &Gl, percent: u32) -> Result<Scene> {
    gl.new_buffer(Buffer::Vertices)?;
    gl.new_buffer(Buffer::Indices)?;
    gl.float_array(0, 4, 0, 0);
    let share = |count: usize| (count * percent as usize).div_ceil(100);
    match workload {
        Workload::Noise => full_screen(gl, NOISE_FRAG),
        Workload::Raymarch => full_screen(gl, RAYMARCH_FRAG),
        Workload::Fractal => full_screen(gl, FRACTAL_FRAG),
        Workload::Draws => small_draws(gl, share(10_000)),
        Workload::Triangles => hills(gl, share(1_000_000), 1),
        Workload::Vertices => {
            corner(gl, 128);
            hills(gl, share(200_000), 24)
        }
        Workload::Sprites => sprites(gl, share(5_000)),
        Workload::Instances => es3::instances(gl, share(20_000)),
        Workload::Deferred => es3::deferred(gl),
        Workload::Shadows => es3::shadows(gl),
        Workload::CompileSprite => compile(gl, SPRITE_VERT.into(), SPRITE_FRAG),
        Workload::CompileLit => compile(gl, with_waves(4), LIT_FRAG),
        Workload::CompileNoise => compile(gl, QUAD_VERT.into(), NOISE_FRAG),
        Workload::CompileRaymarch => compile(gl, QUAD_VERT.into(), RAYMARCH_FRAG),
    }
}

/// With its version stated, desktop GL takes GLSL ES too.
fn es2_program(gl: &Gl, vertex: &str, fragment: &str) -> Result<glow::Program> {
    let [vertex, fragment] = [vertex, fragment].map(|source| format!("#version 100\n{source}"));
    gl.program(&vertex, &fragment, &["vertex"])
}

/// Goes to and fro, so that a fast driver, which reaches later frames, gets the same work.
pub fn clock(frame: u32) -> [f32; 4] {
    [(frame % 4) as f32 * 0.01; 4]
}

/// Limits clears and draws to a square in the corner.
fn corner(gl: &Gl, side: i32) {
    gl.viewport(0, 0, side, side);
    gl.scissor(0, 0, side, side);
    gl.enable(glow::SCISSOR_TEST);
}

fn with_waves(count: u32) -> String {
    format!("#define WAVES {count}\n{HILLS_VERT}")
}

/// Uploads a grid of cells over [-1, 1]², and gives its number of indices.
pub fn grid(gl: &Gl, cells: u16) -> usize {
    let along = |step: u16| f32::from(step) / f32::from(cells) * 2.0 - 1.0;
    let rows = (0..=cells).flat_map(|y| (0..=cells).map(move |x| [along(x), along(y), 0.5, 0.5]));
    gl.fill_buffer(Buffer::Vertices, &rows.collect::<Vec<_>>(), glow::DYNAMIC_DRAW);
    let corners = (0..cells).flat_map(|y| (0..cells).map(move |x| y * (cells + 1) + x));
    let indices: Vec<_> = corners.flat_map(|first| quad(first, cells + 1)).collect();
    gl.fill_buffer(Buffer::Indices, &indices, glow::DYNAMIC_DRAW);
    indices.len()
}

fn quad(corner: u16, row: u16) -> [u16; 6] {
    [0, 1, row, row, 1, row + 1].map(|offset| corner + offset)
}

fn full_screen(gl: &Gl, fragment: &str) -> Result<Scene> {
    let program = es2_program(gl, QUAD_VERT, fragment)?;
    gl.set_vec4(gl.uniform(program, "place"), &[IN_PLACE]);
    let (time, count) = (gl.uniform(program, "time"), grid(gl, 1));
    Ok(Box::new(move |gl, frame| {
        gl.set_vec4(time, &[clock(frame)]);
        gl.draw_indexed(count, glow::UNSIGNED_SHORT);
        Ok(())
    }))
}

fn small_draws(gl: &Gl, draws: usize) -> Result<Scene> {
    let program = es2_program(gl, QUAD_VERT, TINT_FRAG)?;
    let (place, tint, count) =
        (gl.uniform(program, "place"), gl.uniform(program, "tint"), grid(gl, 1));
    let mut random = StdRng::seed_from_u64(1);
    let objects: Vec<[f32; 4]> = (0..draws).map(|_| random.random()).collect();
    Ok(Box::new(move |gl, frame| {
        for &color @ [x, y, ..] in &objects {
            gl.set_vec4(place, &[[x * 2.0 - 1.0 + clock(frame)[0], y * 2.0 - 1.0, 0.012, 0.016]]);
            gl.set_vec4(tint, &[color]);
            gl.draw_indexed(count, glow::UNSIGNED_SHORT);
        }
        Ok(())
    }))
}

/// A landscape of 4×4 patches, since one patch is all that 16-bit indices reach.
fn hills(gl: &Gl, triangles: usize, waves: u32) -> Result<Scene> {
    let program = es2_program(gl, &with_waves(waves), LIT_FRAG)?;
    let (place, time) = (gl.uniform(program, "place"), gl.uniform(program, "time"));
    let count = grid(gl, (triangles as f32 / 32.0).sqrt().round().clamp(1.0, 254.0) as u16);
    gl.enable(glow::DEPTH_TEST);
    Ok(Box::new(move |gl, frame| {
        gl.set_vec4(time, &[clock(frame)]);
        for patch in 0..16u8 {
            let [x, y] = [patch % 4, patch / 4].map(|step| f32::from(step) * 0.5 - 0.75);
            gl.set_vec4(place, &[[x, y, 0.25, 0.25]]);
            gl.draw_indexed(count, glow::UNSIGNED_SHORT);
        }
        Ok(())
    }))
}

/// A disc that fades towards its rim.
fn sprite_texture(gl: &Gl) -> Result {
    let texels: [_; 64 * 64] = array::from_fn(|at| {
        let [x, y] = [at % 64, at / 64].map(|step| step as f32 / 31.5 - 1.0);
        [255, (at % 64 * 4) as u8, (at / 64 * 4) as u8, ((1.0 - x.hypot(y)) * 255.0) as u8]
    });
    gl.upload(&Image::square(64, Some(texels.as_flattened())))?;
    gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
    Ok(())
}

fn sprites(gl: &Gl, count: usize) -> Result<Scene> {
    es2_program(gl, SPRITE_VERT, SPRITE_FRAG)?;
    sprite_texture(gl)?;
    gl.enable(glow::BLEND);
    gl.blend_func(glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA);
    let indices: Vec<_> =
        (0..=u16::MAX).step_by(4).take(count).flat_map(|at| quad(at, 2)).collect();
    gl.fill_buffer(Buffer::Indices, &indices, glow::DYNAMIC_DRAW);
    let mut random = StdRng::seed_from_u64(2);
    let homes: Vec<[f32; 2]> = (0..count).map(|_| random.random()).collect();
    Ok(Box::new(move |gl, frame| {
        let corners = homes.iter().flat_map(|&[x, y]| {
            let (x, y) = (x * 1.9 - 1.0, y * 1.85 - 1.0 + clock(frame)[0]);
            [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]
                .map(|[s, t]| [x + s * 0.09, y + t * 0.12, s, t])
        });
        gl.fill_buffer(Buffer::Vertices, &corners.collect::<Vec<_>>(), glow::DYNAMIC_DRAW);
        gl.draw_indexed(indices.len(), glow::UNSIGNED_SHORT);
        Ok(())
    }))
}

/// Each frame makes a program that no cache has seen, and draws a few pixels with it.
fn compile(gl: &Gl, vertex: String, fragment: &'static str) -> Result<Scene> {
    let count = grid(gl, 1);
    sprite_texture(gl)?;
    corner(gl, 16);
    Ok(Box::new(move |gl, frame| {
        let salted = |source: &str, output| {
            let main = source.replace("void main()", "void unsalted()");
            format!("{main}void main() {{ unsalted(); {output}.x *= 1.{frame:06}1; }}\n")
        };
        let program =
            es2_program(gl, &salted(&vertex, "gl_Position"), &salted(fragment, "gl_FragColor"))?;
        gl.set_vec4(gl.uniform(program, "place"), &[IN_PLACE]);
        gl.draw_indexed(count, glow::UNSIGNED_SHORT);
        gl.delete_program(program);
        Ok(())
    }))
}
