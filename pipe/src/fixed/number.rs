//! Small arithmetic with one result for every input, each a single vector instruction.

pub use tilepipe_ir::math::{greater as max, lesser as min};

/// Clamps; NaN becomes `low`.
#[inline(always)]
pub fn clamp(value: f32, low: f32, high: f32) -> f32 {
    min(max(value, low), high)
}

/// Rounds a value within the range of `i32` to nearest, ties to even.
#[inline(always)]
pub fn round(value: f32) -> i32 {
    // The sum has no fraction bits left. Baseline x86-64 would call a library for the plain way.
    const SHIFTER: f64 = (3u64 << 51) as f64;
    (f64::from(value) + SHIFTER).to_bits() as i32
}

/// The nearest of the `steps + 1` values from 0 to 1.
#[inline(always)]
pub fn to_unorm(value: f32, steps: u32) -> u32 {
    round(clamp(value, 0.0, 1.0) * steps as f32) as u32
}

/// A channel as a byte; NaN becomes 0.
#[inline(always)]
pub fn to_unorm8(value: f32) -> u8 {
    to_unorm(value, 255) as u8
}

/// A byte as a channel.
#[inline(always)]
pub fn from_unorm8(value: u8) -> f32 {
    f32::from(value) * (1.0 / 255.0)
}

/// The first `N` bytes.
#[inline(always)]
pub fn head<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes.first_chunk().expect("the caller passes a whole element")
}
