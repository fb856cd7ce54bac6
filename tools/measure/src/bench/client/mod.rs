//! Workloads that glmark2 lacks, as OpenGL ES programs that run on any driver.

mod scenes;

use std::time::{Duration, Instant};

use anyhow::{Error, ensure};
use clap::ValueEnum;
use tilepipe_client::{Gl, Platform};

use crate::measure::Timing;
use crate::options::{Options, Size};
use crate::usage::cpu_time;

/// A program of our own.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Workload {
    /// Full-screen fractal noise, warped by itself.
    Noise,
    /// A ray-marched scene with shadows: loops that end at different times.
    Raymarch,
    /// The Mandelbrot set: one short loop, run up to 128 times.
    Fractal,
    /// 10,000 small draws, with uniform changes between them.
    Draws,
    /// A lit mesh of a million triangles.
    Triangles,
    /// 200,000 triangles in a corner of the screen, with a long vertex shader.
    Vertices,
    /// 5,000 textured and blended sprites, streamed every frame.
    Sprites,
    /// Compiles the sprites' program and draws with it once.
    CompileSprite,
    /// Compiles the mesh's program and draws with it once.
    CompileLit,
    /// Compiles the noise program and draws with it once.
    CompileNoise,
    /// Compiles the ray marcher and draws with it once.
    CompileRaymarch,
}

/// Draws one frame that does not count, then as many as fit the duration.
pub fn run(workload: Workload, options: &Options) -> anyhow::Result<Timing> {
    let Size(width, height) = options.sizes[0];
    let gl = Gl::system(Platform::Default, [width.into(), height.into()]).map_err(Error::msg)?;
    let mut scene = scenes::build(workload, &gl, options.percent).map_err(Error::msg)?;
    let mut frame = |number| {
        gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        scene(&gl, number).map_err(Error::msg)?;
        gl.finish();
        gl.check_error().map_err(Error::msg)
    };
    frame(0)?;
    let (start, cpu_start) = (Instant::now(), cpu_time());
    let mut frames = 0;
    while frames == 0 || start.elapsed().as_secs_f64() < options.duration {
        frames += 1;
        frame(frames)?;
    }
    let per_frame = |time: Duration| time.as_secs_f64() * 1e3 / f64::from(frames);
    let (wall_ms, cpu_ms) = (per_frame(start.elapsed()), per_frame(cpu_time() - cpu_start));
    ensure!(gl.read_colors().iter().any(|&pixel| pixel != [0; 4]), "the driver drew nothing");
    Ok(Timing { renderer: gl.renderer(), wall_ms, cpu_ms })
}
