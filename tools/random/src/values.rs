//! Operands at which implementations tend to differ.

use std::array;
use std::f32::consts::{FRAC_1_SQRT_2, PI};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use tilepipe_ir::{Semantic, Vec4};

use crate::Flavour;

/// Awkward floats.
#[rustfmt::skip]
pub const FLOATS: [f32; 32] = {
    let (tiny, inf) = (f32::MIN_POSITIVE, f32::INFINITY);
    let (two_31, two_32) = (2_147_483_648.0, 4_294_967_296.0);
    [
        0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, FRAC_1_SQRT_2, PI, -1e-9, 127.5, 128.0,
        -126.5, -150.0, 1e6, 8_388_609.0, two_31, -two_31, two_32, 1e30, f32::MAX, f32::MIN, tiny, 1e-40,
        -1e-40, inf, -inf, f32::NAN, -f32::NAN,
    ]
};

/// Awkward integers.
#[rustfmt::skip]
pub const INTEGERS: [i32; 16] = [
    0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 0x0100_0001, 0x7fff_ffbf, i32::MAX, i32::MIN, i32::MIN + 1,
];

/// A seeded source of what a random shader reads.
pub struct Operands {
    random: StdRng,
    flavour: Flavour,
}

impl Operands {
    /// The source for shaders of this flavour.
    pub fn new(seed: u64, flavour: Flavour) -> Self {
        Self { random: StdRng::seed_from_u64(!seed), flavour }
    }

    /// The value of an input in one lane.
    pub fn input(&mut self, semantic: Semantic) -> Vec4 {
        self.vector(semantic == Semantic::Generic(2))
    }

    /// What [`with_uniform_buffer`](crate::with_uniform_buffer) has a shader read.
    pub fn uniform_buffer(&mut self) -> Vec<Vec4> {
        self.constants().split_off(1)
    }

    /// All the constants.
    pub fn constants(&mut self) -> Vec<Vec4> {
        (0..5).map(|register| self.vector(register == 0)).collect()
    }

    fn vector(&mut self, is_integer: bool) -> Vec4 {
        array::from_fn(|_| if is_integer { self.integer() } else { self.float() })
    }

    /// Mostly ordinary, so that NaN does not swamp a long computation.
    fn float(&mut self) -> u32 {
        let number = match self.flavour {
            Flavour::WholeNumbers => f32::from(self.random.random_range(-3i8..=3)),
            _ if self.random.random_ratio(1, 10) => *FLOATS.choose(&mut self.random).unwrap(),
            _ => self.random.random_range(-2.0..2.0),
        };
        number.to_bits()
    }

    fn integer(&mut self) -> u32 {
        let awkward = *INTEGERS.choose(&mut self.random).unwrap();
        let small = self.random.random_range(-1..5);
        if self.random.random_ratio(1, 8) { awkward } else { small }.cast_unsigned()
    }
}
