//! The simulator as an instrument, through OpenGL ES programs. Cycles are deterministic, so these
//! are tests and not benchmarks.

mod accounting;
mod behaviour;
mod descriptions;
mod recovery;
mod scenes;

use tilepipe_client::Gl;
use tilepipe_gpu::Description;
use tilepipe_gpu::stats::{Counters, Detail};
use tilepipe_microbench::{Outcome, job, run};
use tilepipe_sim::Options;

/// The default GPU with these `KEY=VALUE` words.
fn gpu(settings: &str) -> Description {
    let settings: Vec<_> = settings.split_whitespace().map(String::from).collect();
    Description::load("default", &settings).unwrap()
}

fn options(settings: &str) -> Options {
    let mut options = Options::default();
    options.gpu = gpu(settings);
    options.threads = 1;
    options.detail = Detail::ALL;
    options
}

/// One frame of a scene.
fn frame(settings: &str, side: u32, scene: impl Fn(&Gl)) -> Outcome {
    run(options(settings), [side; 2], |gl| {
        job::clear(gl);
        scene(gl);
        gl.swap();
    })
}

fn counters(settings: &str, side: u32, scene: impl Fn(&Gl)) -> Counters {
    frame(settings, side, scene).frames.remove(0).counters
}
