//! Chooses arguments, and notes the errors that the specification has for them.

use rand::{Rng, SeedableRng, rngs::StdRng};

use crate::client::gl;

/// Enough for any image that is uploaded or read, and for 256 vertices at any stride.
const POOL_BYTES: usize = 1 << 16;

pub struct Dice {
    rng: StdRng,
    /// Whether the context is one of OpenGL ES 3.0.
    pub is_es3: bool,
    /// Floats near the viewport, with a few that are huge or no number.
    pub pool: Vec<f32>,
    /// The call must fail. It may name any of its faults.
    faults: Vec<u32>,
    /// Errors that depend on state which cannot be queried.
    possible: Vec<u32>,
}

impl Dice {
    pub fn new(seed: u64, is_es3: bool) -> Self {
        let rng = StdRng::seed_from_u64(seed);
        let mut dice =
            Self { rng, is_es3, pool: Vec::new(), faults: Vec::new(), possible: Vec::new() };
        dice.pool = (0..POOL_BYTES / 4).map(|_| dice.float()).collect();
        dice
    }

    pub fn fails_if(&mut self, condition: bool, error: u32) {
        self.faults.extend(condition.then_some(error));
    }

    pub fn may_fail(&mut self, error: u32) {
        self.possible.push(error);
    }

    /// Checks the last call's error, and on failure gives those that were allowed.
    pub fn judge(&mut self, error: u32) -> Result<(), Vec<u32>> {
        let success = self.faults.is_empty().then_some(gl::NO_ERROR);
        let allowed: Vec<_> =
            self.faults.drain(..).chain(self.possible.drain(..)).chain(success).collect();
        if allowed.contains(&error) { Ok(()) } else { Err(allowed) }
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.rng.random_ratio(1, chances)
    }

    pub fn pick<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.rng.random_range(0..values.len())]
    }

    pub fn below(&mut self, end: i32) -> i32 {
        self.rng.random_range(0..end)
    }

    pub fn flag(&mut self) -> u8 {
        self.pick(&[0, 1, 1, 255])
    }

    /// Mostly one of `good`; sometimes one of `bad`, which gives `error`.
    pub fn mostly<T: Copy>(&mut self, good: T, bad: &[T], error: u32) -> T {
        let is_bad = self.one_in(25);
        self.fails_if(is_bad, error);
        if is_bad { self.pick(bad) } else { good }
    }

    pub fn enumerant(&mut self, valid: &[u32]) -> u32 {
        let good = self.pick(valid);
        self.mostly(good, &[0x1234, 0xdead, u32::MAX], gl::INVALID_ENUM)
    }

    /// One of `old`, or of `new`, which OpenGL ES 2.0 does not know.
    pub fn enumerant_of_version(&mut self, old: &[u32], new: &[u32]) -> u32 {
        if !self.one_in(if self.is_es3 { 2 } else { 25 }) {
            return self.enumerant(old);
        }
        self.fails_if(!self.is_es3, gl::INVALID_ENUM);
        self.pick(new)
    }

    /// A count or size below `end`, or a negative one.
    pub fn size(&mut self, end: i32) -> i32 {
        let good = self.below(end);
        self.mostly(good, &[-1, i32::MIN], gl::INVALID_VALUE)
    }

    /// A position near the surface, or very far from it.
    pub fn coordinate(&mut self) -> i32 {
        if self.one_in(10) {
            self.pick(&[i32::MIN, -70_000, 70_000, i32::MAX])
        } else {
            self.below(8) - 2
        }
    }

    pub fn float(&mut self) -> f32 {
        let wild = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e20, 1e-42, 0.0, -0.0];
        if self.one_in(12) { self.pick(&wild) } else { self.rng.random_range(-1.5..1.5) }
    }

    /// One of a few names, so that calls meet each other's objects, live or deleted.
    pub fn name(&mut self) -> u32 {
        self.below(5) as u32
    }

    /// Part of the pool, at least half of it.
    pub fn data(&mut self) -> &[f32] {
        let start = self.below(POOL_BYTES as i32 / 8) as usize;
        &self.pool[start..]
    }
}
