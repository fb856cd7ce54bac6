//! The level of detail, in 256ths of a level.

use tilepipe_ir::{Lod, Sample};

use super::number::{clamp, max, min, round};

/// The largest bias or explicit level that is told apart, in levels.
pub const MAX_LOD: f32 = 64.0;
/// The largest squared footprint that is told apart, in texels; NaN counts as this.
pub const MAX_FOOTPRINT: f32 = 1e30;
/// `log2(1 + f)` is close to `f + f * (1 - f) * LOG2_BOW / 256`.
pub const LOG2_BOW: i32 = 89;

/// One lane's level of detail. `to_texels` turns a gradient into texels of level 0.
///
/// All four lanes of a quad have the same implicit gradients: those from its first lane.
#[inline(always)]
pub(super) fn of_lane<const N: usize>(
    request: &Sample<'_, N>,
    lane: usize,
    to_texels: impl Fn([f32; 3]) -> [f32; 3],
) -> i32 {
    let fixed = |levels: f32| round(clamp(levels, -MAX_LOD, MAX_LOD) * 256.0);
    let of_gradients = |across, up| {
        let squared = |[u, v, w]: [f32; 3]| u * u + v * v + w * w;
        half_log2(min(max(squared(to_texels(across)), squared(to_texels(up))), MAX_FOOTPRINT))
    };
    let of_quad = || {
        let first = lane & !3;
        let change = |step: usize| {
            [0, 1, 2].map(|axis| request.coords[axis][first + step] - request.coords[axis][first])
        };
        of_gradients(change(1), change(2))
    };
    match request.lod_of(lane) {
        Lod::Zero => 0,
        Lod::Implicit => of_quad(),
        Lod::Bias(bias) => of_quad() + fixed(bias),
        Lod::Explicit(level) => fixed(level),
        Lod::Gradients(across, up) => of_gradients(across, up),
    }
}

/// `log2(value) / 2` in 256ths, from the exponent and a parabola; exact at powers of two.
#[inline(always)]
pub(super) fn half_log2(value: f32) -> i32 {
    let linear = (value.to_bits() >> 15) as i32 - (127 << 8);
    let fraction = linear & 255;
    (linear + ((fraction * (256 - fraction) * LOG2_BOW) >> 16) + 1) >> 1
}
