//! The parts that units are built from: ports with a rate, and windows of requests.

use std::ops::Range;

/// A time, on a clock that runs on from frame to frame.
pub type Cycle = u64;
/// When a blocked unit wakes.
pub const NEVER: Cycle = Cycle::MAX;

/// A duration with [`FRACTION`] fraction bits, since a rate need not be whole.
pub type Ticks = u64;
pub const FRACTION: u32 = 16;

/// What one item takes, at so many items a cycle.
pub fn ticks_each(per_cycle: f64) -> Ticks {
    (f64::from(1 << FRACTION) / per_cycle).round().max(1.0) as Ticks
}

pub fn ticks(cycles: u32) -> Ticks {
    Ticks::from(cycles) << FRACTION
}

#[inline(always)]
pub fn round_up(time: Ticks) -> Cycle {
    (time + ((1 << FRACTION) - 1)) >> FRACTION
}

/// Does one thing at a time, in the order of asking.
#[derive(Clone, Copy, Debug, Default)]
pub struct Port {
    free: Ticks,
    /// For how long it has been taken, in all.
    pub occupied: Ticks,
}

impl Port {
    /// The first cycle with room.
    #[inline]
    pub fn free_at(self) -> Cycle {
        self.free >> FRACTION
    }

    /// Occupies it from `now` or as soon after as it is free, and returns the cycles touched.
    #[inline]
    pub fn take(&mut self, now: Cycle, duration: Ticks) -> Range<Cycle> {
        let start = self.free.max(now << FRACTION);
        self.free = start + duration;
        self.occupied += duration;
        start >> FRACTION..round_up(self.free)
    }

    /// When extra work is done. Where there is none, nothing waits for the port.
    #[inline]
    pub fn append(&mut self, now: Cycle, duration: Ticks) -> Cycle {
        if duration == 0 { now } else { self.take(now, duration).end }
    }

    /// Blocks it, as back-pressure does.
    #[inline]
    pub fn hold(&mut self, until: Cycle) {
        self.free = self.free.max(until << FRACTION);
    }
}

/// Limits how many requests are under way: each waits for the one so many before it.
#[derive(Debug)]
pub struct Window {
    done: Box<[Cycle]>,
    next: usize,
}

impl Window {
    pub fn new(size: u32) -> Self {
        Self { done: vec![0; size as usize].into(), next: 0 }
    }

    #[inline]
    pub fn free_at(&self) -> Cycle {
        self.done[self.next]
    }

    #[inline]
    pub fn occupy(&mut self, until: Cycle) {
        self.done[self.next] = until;
        self.next = if self.next + 1 == self.done.len() { 0 } else { self.next + 1 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_keeps_fractions() {
        let mut port = Port::default();
        let ends = [(); 4].map(|()| port.take(10, ticks_each(2.0)).end);
        assert_eq!(ends, [11, 11, 12, 12]);
    }
}
