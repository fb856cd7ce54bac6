//! A run in a few lines.

use std::fmt;

use serde::{Deserialize, Serialize};
use tilepipe_gpu::Description;
use tilepipe_gpu::stats::{Counter, Counters, Frame};

use crate::units::{counted, scaled};

/// What the terminal shows after a run. `Display` prints it, without a final newline.
#[derive(Clone, Debug)]
pub struct Summary {
    pub(crate) gpu: Description,
    pub(crate) tally: Tally,
}

/// The sums of a run's frames.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub frames: u64,
    pub time_us: f64,
    pub total: Counters,
    pub slowest_frame: u64,
    pub slowest_cycles: u64,
}

impl Tally {
    pub fn add(&mut self, frame: &Frame) {
        let cycles = frame.counters[Counter::Cycles];
        if self.frames == 0 || cycles > self.slowest_cycles {
            (self.slowest_frame, self.slowest_cycles) = (frame.index, cycles);
        }
        self.frames += 1;
        self.time_us += frame.time_us;
        self.total += &frame.counters;
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Counter::*;
        let Self { gpu, tally } = self;
        let (frames, cores) = (counted(tally.frames, "frame"), counted(gpu.cores.into(), "core"));
        let Description { name, architecture, clock_mhz, .. } = gpu;
        write!(out, "tilepipe: {frames} on {name} ({architecture:?}, {cores}, {clock_mhz} MHz)")?;
        if tally.frames == 0 {
            return Ok(());
        }
        let mean = |sum: f64, unit| scaled(sum / tally.frames as f64, unit);
        let count = |counter: Counter, unit| mean(tally.total[counter] as f64, unit);
        writeln!(out, "; a frame has, on average:")?;
        write!(out, "  cycles     {}, or {}", count(Cycles, ""), mean(tally.time_us * 1e-6, "s"))?;
        if tally.frames > 1 {
            let cycles = scaled(tally.slowest_cycles as f64, "");
            write!(out, "; frame {} has the most, {cycles}", tally.slowest_frame)?;
        }
        let (rasterized, shaded) = (count(FragmentsRasterized, ""), count(FragmentsShaded, ""));
        writeln!(out, "\n  fragments  {rasterized} rasterised, {shaded} shaded")?;
        let (read, written) = (count(DramReadBytes, "B"), count(DramWriteBytes, "B"));
        writeln!(out, "  DRAM       {read} read, {written} written")?;
        writeln!(out, "  energy     {}", mean(tally.total[Energy] as f64 * 1e-12, "J"))?;
        if tally.total[PartialRenders] > 0 {
            let renders = counted(tally.total[PartialRenders], "partial render");
            writeln!(out, "  The parameter buffer overflowed: {renders} in all.")?;
        }
        if tally.total[DrawsAbandoned] > 0 {
            let draws = counted(tally.total[DrawsAbandoned], "draw");
            writeln!(out, "  These figures are not sound: a shader never ended in {draws}.")?;
        }
        write!(out, "  {}", tally.total.bottleneck(gpu))
    }
}
