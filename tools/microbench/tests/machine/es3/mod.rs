//! What OpenGL ES 3.0's calls cost, against figures worked out on paper.

mod counts;
mod feedback;
mod random;
pub mod scenes;
mod stalls;
mod targets;
mod textures;
mod uniforms;

use tilepipe_client::Gl;
use tilepipe_gpu::stats::{Counters, Frame};
use tilepipe_microbench::{job, run_es3};

use crate::accounting::assert_sums;
use crate::{gpu, options};

/// Every load and store of a tile then reaches DRAM.
const UNCACHED: &str = "tiles_through_l2=false";
const SIDE: u32 = 128;
const PIXELS: u64 = 128 * 128;

/// Each frame that a program swaps.
fn film(settings: &str, program: impl FnOnce(&Gl)) -> Vec<Frame> {
    let frames = run_es3(options(settings), [SIDE; 2], program).frames;
    frames.iter().for_each(|frame| assert_sums(frame, &gpu(settings)));
    frames
}

/// One frame, which starts with a clear.
fn counters(settings: &str, scene: impl FnOnce(&Gl)) -> Counters {
    let mut frames = film(settings, |gl| {
        job::clear(gl);
        scene(gl);
        gl.swap();
    });
    frames.remove(0).counters
}
