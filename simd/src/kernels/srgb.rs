//! Between sRGB bytes and light, through tables that the definition fills.

use std::array::from_fn;
use std::sync::LazyLock;

use bytemuck::cast_slice;
use tilepipe_pipe::Format;

use crate::Lanes;

/// All light below this is black.
const DARKEST: f32 = 1.0 / 8192.0;
/// Floats that differ only in so many low bits form a *bucket*, which spans at most two bytes.
const BUCKET_BITS: u32 = 16;
const BUCKETS: usize = ((1f32.to_bits() - DARKEST.to_bits()) >> BUCKET_BITS) as usize + 1;

struct Tables {
    /// What each byte stands for.
    light: [f32; 256],
    /// The most light that is stored as each byte.
    brightest: [f32; 256],
    /// The byte at the start of each bucket.
    first_bytes: [u8; BUCKETS],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let byte_of = |bits: u32| {
        let mut texel = [0; 4];
        Format::Rgba8Srgb.pack([f32::from_bits(bits); 4], &mut texel);
        texel[0]
    };
    let brightest = |byte: usize| {
        let set_if_dark_enough = |bits: u32, bit: u32| {
            let tried = bits | 1 << bit;
            if usize::from(byte_of(tried)) <= byte { tried } else { bits }
        };
        f32::from_bits((0..30).rev().fold(0, set_if_dark_enough))
    };
    Tables {
        light: from_fn(|byte| Format::Rgba8Srgb.unpack(&[byte as u8; 4])[0]),
        brightest: from_fn(brightest),
        first_bytes: from_fn(|bucket| {
            byte_of(DARKEST.to_bits() + ((bucket as u32) << BUCKET_BITS))
        }),
    }
});

/// The light that each byte stands for.
#[inline(always)]
pub fn to_light<V: Lanes>(bytes: V) -> V {
    V::gather_bytes(cast_slice(&TABLES.light), bytes.shl(2))
}

/// The nearest byte; NaN becomes 0.
#[inline(always)]
pub fn from_light<V: Lanes>(light: V) -> V {
    let (tables, light) = (&*TABLES, light.fclamp(DARKEST, 1.0));
    let bucket = (light - V::float(DARKEST)).shr(BUCKET_BITS);
    let byte = V::gather_bytes(&tables.first_bytes, bucket) & V::splat(0xff);
    byte - light.above(V::gather_bytes(cast_slice(&tables.brightest), byte.shl(2)))
}
