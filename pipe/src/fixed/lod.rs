//! The level of detail, in 256ths of a level.

use tilepipe_ir::{Lod, Sample};

use super::number::{clamp, max, min, round};

/// The largest bias or explicit level that is told apart, in levels.
pub const MAX_LOD: f32 = 64.0;
/// The largest squared footprint that is told apart, in texels; NaN counts as this.
pub const MAX_FOOTPRINT: f32 = 1e30;
/// `log2(1 + f)` is close to `f + f * (1 - f) * LOG2_BOW / 256`.
pub const LOG2_BOW: i32 = 89;

/// How one lane covers a texture.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub lod: i32,
    /// How many lookups are spread along `line`.
    pub taps: u8,
    /// The longer gradient, in texels of the first level.
    pub line: [f32; 3],
}

impl Footprint {
    pub const fn round(lod: i32) -> Self {
        Self { lod, taps: 1, line: [0.0; 3] }
    }

    /// `to_texels` turns a gradient into texels of the first level.
    ///
    /// All four lanes of a quad have the same implicit gradients: those from its first lane.
    #[inline(always)]
    pub fn of_lane<const N: usize>(
        request: &Sample<'_, N>,
        lane: usize,
        max_taps: u8,
        to_texels: impl Fn([f32; 3]) -> [f32; 3],
    ) -> Self {
        let fixed = |levels: f32| round(clamp(levels, -MAX_LOD, MAX_LOD) * 256.0);
        let of_quad = || {
            let first = lane & !3;
            let change = |step: usize| {
                [0, 1, 2]
                    .map(|axis| request.coords[axis][first + step] - request.coords[axis][first])
            };
            [change(1), change(2)]
        };
        let ([across, up], bias) = match request.lod_of(lane) {
            Lod::Zero | Lod::Texel(_) | Lod::Size(_) => return Self::round(0),
            Lod::Explicit(level) => return Self::round(fixed(level)),
            Lod::Implicit => (of_quad(), 0),
            Lod::Bias(bias) => (of_quad(), fixed(bias)),
            Lod::Gradients(across, up) => ([across, up], 0),
        };
        let footprint = Self::of_gradients(to_texels(across), to_texels(up), max_taps);
        Self { lod: footprint.lod + bias, ..footprint }
    }

    #[inline(always)]
    fn of_gradients(across: [f32; 3], up: [f32; 3], max_taps: u8) -> Self {
        let squared = |[u, v, w]: [f32; 3]| u * u + v * v + w * w;
        let (along_x, along_y) = (squared(across), squared(up));
        let long = min(max(along_x, along_y), MAX_FOOTPRINT);
        if max_taps <= 1 {
            return Self::round(half_log2(long));
        }
        // Taps less than a texel apart would add nothing.
        let short = max(min(along_x, along_y), 1.0);
        let square = |taps: u8| f32::from(taps) * f32::from(taps);
        let taps = (1..max_taps).find(|&taps| square(taps) * short >= long).unwrap_or(max_taps);
        let line = if along_x >= along_y { across } else { up };
        Self { lod: half_log2(long / square(taps)), taps, line }
    }
}

/// `log2(value) / 2` in 256ths, from the exponent and a parabola; exact at powers of two.
#[inline(always)]
pub(super) fn half_log2(value: f32) -> i32 {
    let linear = (value.to_bits() >> 15) as i32 - (127 << 8);
    let fraction = linear & 255;
    (linear + ((fraction * (256 - fraction) * LOG2_BOW) >> 16) + 1) >> 1
}
