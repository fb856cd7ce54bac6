//! Three mantissas of nine bits, and their exponent.

use half::f16;

use crate::fixed::number::{clamp, max};

const LARGEST: f32 = 511.0 * 128.0;

/// What the least bit of a mantissa is worth.
fn step(exponent: u32) -> f32 {
    f32::from_bits((exponent + 127 - 24) << 23)
}

/// As half floats, which hold every such value exactly.
pub fn decode(word: u32) -> [u16; 4] {
    let [red, green, blue] = [0, 9, 18].map(|at| (word >> at & 511) as f32 * step(word >> 27));
    [red, green, blue, 1.0].map(|channel| f16::from_f32(channel).to_bits())
}

/// With the least exponent that has room for the largest channel.
pub fn encode([red, green, blue, _]: [f32; 4]) -> u32 {
    let [red, green, blue] = [red, green, blue].map(|channel| clamp(channel, 0.0, LARGEST));
    let mantissa = |channel: f32, exponent| (channel / step(exponent)).round() as u32;
    let largest = max(red, max(green, blue));
    let exponent = (0..31).find(|&exponent| mantissa(largest, exponent) < 512).unwrap_or(31);
    let [red, green, blue] = [red, green, blue].map(|channel| mantissa(channel, exponent));
    exponent << 27 | blue << 18 | green << 9 | red
}
