//! Between the bits of one channel and the number that a shader sees.

use std::sync::LazyLock;

use half::f16;

use super::number::{clamp, max, min, round, to_unorm};
use crate::{ChannelType, Field};

/// The light that each sRGB byte stands for, and the light half a byte above it.
static SRGB: LazyLock<[[f32; 2]; 256]> = LazyLock::new(|| {
    let light = |encoded: f64| match encoded / 255.0 {
        dark @ ..=0.04045 => (dark / 12.92) as f32,
        bright => ((bright + 0.055) / 1.055).powf(2.4) as f32,
    };
    std::array::from_fn(|byte| [light(byte as f64), light(byte as f64 + 0.5)])
});

#[inline(always)]
fn sign_extended(stored: u32, field: Field) -> i32 {
    (stored << (32 - field.bits)) as i32 >> (32 - field.bits)
}

/// An integer comes as the float with its bits.
#[inline(always)]
pub fn decode(channel_type: ChannelType, field: Field, stored: u32) -> f32 {
    match (channel_type, field.bits) {
        (ChannelType::Unorm, _) => stored as f32 / field.largest() as f32,
        (ChannelType::Snorm, _) => {
            max(sign_extended(stored, field) as f32 / (field.largest() / 2) as f32, -1.0)
        }
        (ChannelType::Srgb, _) => SRGB[stored as usize & 255][0],
        (ChannelType::Float, 32) | (ChannelType::Unsigned, _) => f32::from_bits(stored),
        (ChannelType::Float, 16) => f16::from_bits(stored as u16).to_f32(),
        (ChannelType::Float, bits) => f16::from_bits((stored << (15 - bits)) as u16).to_f32(),
        (ChannelType::Signed, _) => f32::from_bits(sign_extended(stored, field) as u32),
    }
}

/// A value out of range is clamped, but overflows a float with a sign. Every NaN is stored as the
/// same NaN, or as the least value where there is none.
#[inline(always)]
pub fn encode(channel_type: ChannelType, field: Field, value: f32) -> u32 {
    let (largest, half_range) = (field.largest(), (field.largest() / 2) as i32);
    let float = if value.is_nan() { f32::NAN } else { value };
    match (channel_type, field.bits) {
        (ChannelType::Unorm, _) => to_unorm(value, largest),
        (ChannelType::Snorm, _) => {
            round(clamp(value, -1.0, 1.0) * half_range as f32) as u32 & largest
        }
        (ChannelType::Srgb, _) => {
            SRGB[..255].partition_point(|&[_, border]| border <= value) as u32
        }
        (ChannelType::Float, 32) => float.to_bits(),
        (ChannelType::Float, 16) => f16::from_f32(float).to_bits().into(),
        (ChannelType::Float, bits) => {
            let kept = if float.is_nan() || float == f32::INFINITY {
                float
            } else {
                min(max(float, 0.0), f16::MAX.to_f32())
            };
            u32::from(f16::from_f32(kept).to_bits() & 0x7fff) >> (15 - bits)
        }
        (ChannelType::Signed, _) => {
            (value.to_bits() as i32).clamp(-half_range - 1, half_range) as u32 & largest
        }
        (ChannelType::Unsigned, _) => value.to_bits().min(largest),
    }
}

/// A channel of at most eight bits as a byte; 255 if it has none.
#[inline(always)]
pub fn widen(field: Field, stored: u32) -> u8 {
    let largest = field.largest();
    (stored * 255 + largest / 2).checked_div(largest).unwrap_or(255) as u8
}

/// The inverse of [`widen`].
#[inline(always)]
pub fn narrow(field: Field, byte: u8) -> u32 {
    (u32::from(byte) * field.largest() + 127) / 255
}
