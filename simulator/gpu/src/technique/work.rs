//! What a technique costs: counts, energy, and the work of its timed units.

use std::ops::Range;

use crate::addresses;
use crate::stats::{Counter, Counters};
use crate::timing::FRACTION;
use crate::trace::{Account, Span, UnitWork};

/// A timed unit of a technique. It does one piece of [`Work`] at a time, in the order in which the
/// pipeline brings them, and all raster pipelines share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit(pub(super) Counter);

impl Unit {
    /// What counts its busy cycles.
    pub fn counter(self) -> Counter {
        self.0
    }

    /// Work that takes it for so many cycles, which need not be whole.
    ///
    /// # Panics
    ///
    /// Unless they are from 0 to 10⁹.
    #[track_caller]
    pub fn busy(self, cycles: f64) -> Work {
        Work {
            unit: self,
            duration: fixed_point(cycles, "cycles"),
            latency: 0,
            reads: 0..0,
            writes: 0..0,
        }
    }
}

/// One job of a [`Unit`]: it reads, is busy once the bytes are there, and then writes.
///
/// Reads and writes are of the technique's own memory, which has 2²⁰ lines: a range starts modulo
/// that, and stops at its end. They go through the L2 cache, and compete with all other traffic. That memory holds no data: keep those in fields.
#[derive(Clone, Debug)]
#[must_use]
pub struct Work {
    unit: Unit,
    duration: u64,
    latency: u32,
    reads: Range<u64>,
    writes: Range<u64>,
}

impl Work {
    /// It first reads this one range of bytes.
    pub fn reading(self, bytes: Range<u64>) -> Self {
        Self { reads: bytes, ..self }
    }

    /// It ends by writing this one range.
    pub fn writing(self, bytes: Range<u64>) -> Self {
        Self { writes: bytes, ..self }
    }

    /// Its result comes so many cycles after the unit is free for the next job.
    pub fn with_latency(self, cycles: u32) -> Self {
        Self { latency: cycles, ..self }
    }
}

/// What waits for a piece of [`Work`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// The binning of the draw or the render, or the rasterising of the tile.
    Start,
    /// Of a draw or a render, only the raster phase: the work runs beside the geometry phase. Of a
    /// tile, its stores: the work starts when its last fragment has been written.
    End,
}

/// Charges the draw or the pass that a hook is about.
pub struct Meter<'a> {
    pub(crate) counters: &'a mut Counters,
    pub(crate) account: Account,
    /// Which technique's memory it reads and writes.
    pub(crate) technique: usize,
    pub(crate) line_shift: u32,
    pub(crate) work: &'a mut Vec<(Holds, UnitWork)>,
}

impl Meter<'_> {
    /// Adds to one of the technique's counters.
    pub fn count(&mut self, counter: Counter, count: u64) {
        self::count(self.counters, counter, count);
    }

    /// Adds to `energy.techniques_pj`. The energy of [`Work`]'s reads and writes is counted already.
    ///
    /// # Panics
    ///
    /// Unless the figure is from 0 to 10⁹.
    #[track_caller]
    pub fn spend(&mut self, picojoules: f64) {
        spend(self.counters, picojoules);
    }

    /// Gives a unit work.
    pub fn work(&mut self, holds: Holds, work: Work) {
        let lines = |bytes: Range<u64>| {
            let lines = bytes.start >> self.line_shift..bytes.end.div_ceil(1 << self.line_shift);
            let Range { start, end } = addresses::of_technique(self.technique, lines);
            if bytes.is_empty() { Span::default() } else { Span { start, end } }
        };
        let work = UnitWork {
            busy: work.unit.0,
            account: self.account,
            duration: work.duration,
            latency: work.latency,
            reads: lines(work.reads),
            writes: lines(work.writes),
        };
        self.work.push((holds, work));
    }
}

pub(super) fn count(counters: &mut Counters, counter: Counter, count: u64) {
    counters[counter] = counters[counter].saturating_add(count);
}

#[track_caller]
pub(super) fn spend(counters: &mut Counters, picojoules: f64) {
    count(counters, Counter::TechniqueEnergy, fixed_point(picojoules, "picojoules"));
}

/// A division by 0 in a technique must not make it free, so a figure that is none ends the run.
#[track_caller]
fn fixed_point(figure: f64, unit: &str) -> u64 {
    assert!((0.0..=1e9).contains(&figure), "a technique cannot charge {figure} {unit}");
    (figure * f64::from(1 << FRACTION)).round() as u64
}
