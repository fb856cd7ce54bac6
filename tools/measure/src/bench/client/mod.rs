//! Workloads that glmark2 lacks, as OpenGL ES programs that run on any driver.

mod es3;
mod scenes;

use std::time::{Duration, Instant};

use anyhow::{Error, ensure};
use clap::ValueEnum;
use tilepipe_client::{Gl, Platform, Version};

use crate::launch::Launch;
use crate::measure::{Identity, Timing};
use crate::options::{Options, Size, name_of};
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
    /// 20,000 spinning tiles in one instanced draw.
    Instances,
    /// A mesh drawn into three float targets, and then lit by eight lamps.
    Deferred,
    /// A mesh drawn into a shadow map, and then with nine comparisons a pixel.
    Shadows,
    /// Compiles the sprites' program and draws with it once.
    CompileSprite,
    /// Compiles the mesh's program and draws with it once.
    CompileLit,
    /// Compiles the noise program and draws with it once.
    CompileNoise,
    /// Compiles the ray marcher and draws with it once.
    CompileRaymarch,
}

/// Runs `workload` in a process of its own. Gives its timing, and its peak memory in KiB.
pub fn start(
    workload: Workload,
    percent: u32,
    duration: f64,
    launch: &Launch<'_>,
) -> anyhow::Result<(Timing, u64)> {
    let mut command = launch.command(std::env::current_exe()?);
    command.args([
        format!("--client={}", name_of(&workload)),
        format!("--percent={percent}"),
        format!("--sizes={}", launch.renderer.size),
        format!("--duration={duration}"),
    ]);
    command.args(launch.renderer.variant.is_desktop().then_some("--desktop"));
    command.env("MESA_SHADER_CACHE_DISABLE", "true");
    let (timing, peak_kib) = launch.run(command)?;
    Ok((serde_json::from_slice(&timing)?, peak_kib))
}

/// Draws one frame that does not count, then as many as fit the duration.
pub fn run(workload: Workload, options: &Options) -> anyhow::Result<Timing> {
    let Size(width, height) = options.sizes[0];
    let version = match workload {
        _ if options.desktop => Version::Gl21,
        Workload::Instances | Workload::Deferred | Workload::Shadows => Version::Es3,
        _ => Version::Es2,
    };
    let gl = Gl::system_of(version, Platform::Default, [width.into(), height.into()])
        .map_err(Error::msg)?;
    let mut scene = scenes::build(workload, &gl, options.percent).map_err(Error::msg)?;
    let mut frame = |number| {
        gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        scene(&gl, number).map_err(Error::msg)?;
        gl.finish();
        gl.check_error().map_err(Error::msg)
    };
    frame(0)?;
    let cpu_time = || cpu_time(std::process::id());
    let (start, cpu_start) = (Instant::now(), cpu_time());
    let mut frames = 0;
    while frames == 0 || start.elapsed().as_secs_f64() < options.duration {
        frames += 1;
        frame(frames)?;
    }
    let per_frame = |time: Duration| time.as_secs_f64() * 1e3 / f64::from(frames);
    let (wall_ms, cpu_ms) = (per_frame(start.elapsed()), per_frame(cpu_time() - cpu_start));
    ensure!(gl.read_colors().iter().any(|&pixel| pixel != [0; 4]), "the driver drew nothing");
    let identity = Identity { renderer: gl.renderer(), version: gl.version() };
    Ok(Timing { identity, wall_ms, cpu_ms })
}
