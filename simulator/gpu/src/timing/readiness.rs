//! Finds the first cycle in which a core's warps can act, without looking at every one of them.

use std::collections::VecDeque;
use std::hint::select_unpredictable;

use super::port::{Cycle, NEVER};
use super::warp::Next;

pub const PIPES: usize = 4;
pub const MOST_WARPS: usize = 64;
/// A warp whose operands come more than so many cycles after its pipe is free is put to sleep.
const NEAR: Cycle = 24;

/// A core's warps, by age: bit 0 is the oldest. Each is ready, waiting or sleeping.
pub struct Readiness {
    next: [Next; MOST_WARPS],
    count: usize,
    /// The warps whose pipe's number has its low bit set, and those where it has its high bit.
    pipe_bits: [u64; 2],
    /// Those that wait for nothing but that pipe.
    ready: u64,
    /// Those whose operands come soon.
    waiting: u64,
    /// The others, each with the time of its operands, in that order.
    sleeping: VecDeque<(Cycle, u32)>,
    /// The first of those times.
    alarm: Cycle,
}

impl Default for Readiness {
    fn default() -> Self {
        let (next, sleeping) = ([Next::default(); _], VecDeque::new());
        Self { next, count: 0, pipe_bits: [0; 2], ready: 0, waiting: 0, sleeping, alarm: NEVER }
    }
}

impl Readiness {
    #[inline(always)]
    pub fn warps(&self) -> &[Next] {
        &self.next[..self.count]
    }

    #[inline(always)]
    pub fn next(&self, age: u32) -> Next {
        self.next[age as usize % MOST_WARPS]
    }

    /// Makes room for the youngest warp, and returns its age.
    #[inline(always)]
    pub fn add(&mut self) -> u32 {
        self.count += 1;
        self.count as u32 - 1
    }

    /// [`Self::first`], after noting what a warp does next that is new, or that was named there. The
    /// others are looked at before it, so that the host can do that while it still works `next` out.
    #[inline(always)]
    pub fn first_with(&mut self, age: u32, next: Next, free: [Cycle; PIPES]) -> (Cycle, u64) {
        let (bit, due) = (1 << age, next.due().cycle());
        (self.ready, self.waiting) = (self.ready & !bit, self.waiting & !bit);
        let mut first = self.first_awake(&free);
        self.next[age as usize % MOST_WARPS] = next;
        let ([low, high], pipe) = (self.pipe_bits, next.pipe() as u64);
        self.pipe_bits = [low & !bit | (pipe & 1) << age, high & !bit | (pipe >> 1) << age];
        if due > free[next.pipe()] + NEAR {
            self.put_to_sleep(age, due);
        } else {
            self.waiting |= bit;
            self.look_at(bit, next, &free, &mut first);
        }
        self.wake_sleepers(&free, first)
    }

    #[inline(always)]
    fn put_to_sleep(&mut self, age: u32, due: Cycle) {
        let mut place = self.sleeping.len();
        self.sleeping.push_back((due, age));
        while place > 0 && self.sleeping[place - 1].0 > due {
            self.sleeping[place] = self.sleeping[place - 1];
            place -= 1;
            self.sleeping[place] = (due, age);
        }
        self.alarm = self.alarm.min(due);
    }

    /// Takes out a warp that [`Self::first`] has named; the younger ones move down.
    #[inline(always)]
    pub fn remove(&mut self, age: u32) {
        let older = !(!0 << age);
        let close_gap = |warps: u64| warps & older | warps >> 1 & !older;
        self.pipe_bits = [close_gap(self.pipe_bits[0]), close_gap(self.pipe_bits[1])];
        (self.ready, self.waiting) = (close_gap(self.ready), close_gap(self.waiting));
        self.sleeping.iter_mut().for_each(|(_, other)| *other -= u32::from(*other > age));
        self.next.copy_within(age as usize + 1..self.count, age as usize);
        self.count -= 1;
    }

    /// The first cycle in which a warp can act, and the warps that can then. `free` says when each
    /// pipe is, and never falls.
    #[inline(always)]
    pub fn first(&mut self, free: [Cycle; PIPES]) -> (Cycle, u64) {
        let first = self.first_awake(&free);
        self.wake_sleepers(&free, first)
    }

    #[inline(always)]
    fn first_awake(&mut self, free: &[Cycle; PIPES]) -> (Cycle, u64) {
        let [low, high] = self.pipe_bits;
        let (even, odd) = (self.ready & !low, self.ready & low);
        let ready = [even & !high, odd & !high, even & high, odd & high];
        let time = |pipe: usize| select_unpredictable(ready[pipe] == 0, NEVER, free[pipe]);
        let times = [time(0), time(1), time(2), time(3)];
        let wake = times[0].min(times[1]).min(times[2].min(times[3]));
        let then = |pipe: usize| select_unpredictable(times[pipe] == wake, ready[pipe], 0);
        let mut first = (wake, then(0) | then(1) | then(2) | then(3));
        let mut left = self.waiting;
        while left != 0 {
            let bit = left & left.wrapping_neg();
            self.look_at(bit, self.next(left.trailing_zeros()), free, &mut first);
            left ^= bit;
        }
        first
    }

    #[inline(always)]
    fn wake_sleepers(&mut self, free: &[Cycle; PIPES], mut first: (Cycle, u64)) -> (Cycle, u64) {
        while self.alarm <= first.0
            && let Some((_, age)) = self.sleeping.pop_front()
        {
            self.alarm = self.sleeping.front().map_or(NEVER, |&(due, _)| due);
            self.waiting |= 1 << age;
            self.look_at(1 << age, self.next(age), free, &mut first);
        }
        first
    }

    /// Adds a waiting warp to those that are `first`, if it belongs there.
    #[inline(always)]
    fn look_at(&mut self, bit: u64, next: Next, free: &[Cycle; PIPES], first: &mut (Cycle, u64)) {
        let (due, free) = (next.due().cycle(), free[next.pipe()]);
        let (arrived, at) = (select_unpredictable(due <= free, bit, 0), due.max(free));
        self.ready |= arrived;
        self.waiting ^= arrived;
        let others = select_unpredictable(at < first.0, 0, first.1);
        *first = (first.0.min(at), others | select_unpredictable(at <= first.0, bit, 0));
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn agrees_with_looking_at_every_warp(
        steps in proptest::collection::vec((0..4u8, 0..80u64, 0..PIPES), 1..64),
    ) {
        use super::warp::{Cause, Due};

        let (mut readiness, mut warps, mut free) = (Readiness::default(), Vec::new(), [0; PIPES]);
        let mut first = readiness.first(free);
        for (action, delay, pipe) in steps {
            let (wake, ready) = first;
            let times = || warps.iter().map(|&(due, pipe): &(Cycle, usize)| due.max(free[pipe]));
            assert_eq!(wake, times().min().unwrap_or(NEVER));
            assert_eq!(ready, times().rev().fold(0, |all, at| all << 1 | u64::from(at == wake)));
            if action == 0 && ready != 0 {
                readiness.remove(ready.ilog2());
                warps.remove(ready.ilog2() as usize);
                first = readiness.first(free);
                continue;
            }
            let mut age = warps.len();
            if action == 1 || ready == 0 {
                warps.push((0, 0));
                assert_eq!(readiness.add() as usize, age);
            } else {
                age = ready.trailing_zeros() as usize;
                free = free.map(|at| at.max(wake + 1));
                free[warps[age].1] += delay / 3;
            }
            warps[age] = (free[0] + delay, pipe);
            let due = Due::new(warps[age].0, Cause::Launch);
            first = readiness.first_with(age as u32, Next::issuing(due, 0, pipe, false), free);
        }
    }
}
