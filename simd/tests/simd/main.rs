//! The layer and its kernels, with every kind of lanes that this processor runs.

mod kernels;
mod lanes;
mod sampling;
mod wide;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use tilepipe_simd::Lanes;

/// Declares tests that run a function of lanes and random numbers with each kind of lanes.
macro_rules! at_every_width {
    ($(fn $name:ident<$lanes:ident>($random:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            use tilepipe_simd::{InstructionSet, Job};
            struct Test;
            impl Job for Test {
                type Output = ();
                fn run<$lanes: Lanes>(self) {
                    for mut random in crate::seeded() {
                        let $random = &mut random;
                        $body
                    }
                }
            }
            Test.run::<tilepipe_simd::Portable8>();
            InstructionSet::available().iter().for_each(|set| set.run(Test));
        }
    )*};
}
use at_every_width;

/// `TILEPIPE_SIMD_SEEDS` asks for a longer or a shorter run.
fn seeded() -> impl Iterator<Item = StdRng> {
    let count = std::env::var("TILEPIPE_SIMD_SEEDS").map_or(2000, |count| count.parse().unwrap());
    (0..count).map(StdRng::seed_from_u64)
}

fn pick<T: Copy>(random: &mut StdRng, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())]
}

/// A float near the unit range, or one that is easy to get wrong.
fn float(random: &mut StdRng) -> f32 {
    const SPECIAL: [f32; 12] = [
        0.0,
        -0.0,
        1.0,
        -1.0,
        0.5,
        2.5,
        -1e-9,
        1e-42,
        3e30,
        2147483648.0,
        -f32::INFINITY,
        f32::NAN,
    ];
    if random.random_ratio(1, 4) { pick(random, &SPECIAL) } else { random.random_range(-2.0..2.0) }
}

fn floats<V: Lanes>(random: &mut StdRng) -> V {
    V::from_fn(|_| float(random).to_bits())
}

fn words<V: Lanes>(random: &mut StdRng) -> V {
    const SPECIAL: [u32; 7] = [0, 1, 31, 32, !0, 1 << 31, 0x8000_8000];
    V::from_fn(|_| if random.random_ratio(1, 4) { pick(random, &SPECIAL) } else { random.random() })
}

fn all<V: Lanes>(vector: V) -> Vec<u32> {
    vector.lanes().into_iter().collect()
}

/// A float's bits, with all NaNs alike.
fn canonical(bits: u32) -> u32 {
    if f32::from_bits(bits).is_nan() { f32::NAN.to_bits() } else { bits }
}
