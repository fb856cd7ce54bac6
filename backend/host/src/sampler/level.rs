//! Addressing within the level that each of eight samples reads.

use tilepipe_pipe::fixed::WEIGHT_BITS;
use tilepipe_pipe::{Filter, Wrap};

use crate::simd::{Lanes, each};
use crate::texture::{PerLevel, Texture};

const WHOLE: i32 = 1 << WEIGHT_BITS;

/// Each lane's level. Distances are in words.
pub struct Level<V> {
    pub size: [V; 3],
    pub offset: V,
    pub stride: V,
    pub plane_size: V,
}

impl<V: Lanes> Level<V> {
    #[inline(always)]
    pub fn base(texture: &Texture) -> Self {
        let Texture { desc, strides, plane_sizes, .. } = texture;
        Self {
            size: [V::splat(desc.width), V::splat(desc.height), V::splat(desc.layers)],
            offset: V::zero(),
            stride: V::splat(strides[0]),
            plane_size: V::splat(plane_sizes[0]),
        }
    }

    #[inline(always)]
    pub fn numbered(texture: &Texture, level: V) -> Self {
        let base = Self::base(texture);
        Self {
            size: each!(axis < 3, base.size[axis].shr_each(level).max(V::splat(1))),
            offset: look_up(&texture.offsets, level),
            stride: look_up(&texture.strides, level),
            plane_size: look_up(&texture.plane_sizes, level),
        }
    }
}

#[inline(always)]
fn look_up<V: Lanes>(table: &PerLevel, level: V) -> V {
    let [low, high] = each!(half < 2, V::new(table.as_chunks().0[half]).permute(level));
    level.shl(28).select(high, low)
}

/// The two texels along one axis that each sample lies between.
#[derive(Clone, Copy)]
pub struct Span<V> {
    pub low: V,
    pub high: V,
    /// In 256ths.
    pub weight: V,
}

impl<V: Lanes> Span<V> {
    #[inline(always)]
    pub fn nearest(coordinate: V, size: V, wrap: Wrap) -> Self {
        let texel = coordinate.fmul(size.shl(WEIGHT_BITS).to_float()).round().shr(WEIGHT_BITS);
        let texel = match wrap {
            Wrap::Repeat => texel.without(texel.equals(size)),
            _ => texel.min(size - V::int(1)),
        };
        Self { low: texel, high: texel, weight: V::zero() }
    }

    #[inline(always)]
    pub fn linear(coordinate: V, size: V, wrap: Wrap) -> Self {
        let position = coordinate.fmul(size.shl(WEIGHT_BITS).to_float()).round();
        let from_center = position - V::int(WHOLE / 2);
        let (low, last) = (from_center.signed_shr(WEIGHT_BITS), size - V::int(1));
        let (high, weight) = (low + V::int(1), from_center & V::int(WHOLE - 1));
        if wrap == Wrap::Repeat {
            Self { low: low.unsigned_min(last), high: high.without(high.equals(size)), weight }
        } else {
            Self { low: low.max(V::zero()), high: high.min(last), weight }
        }
    }

    /// The two levels that a level of detail lies between.
    #[inline(always)]
    pub fn of_levels(lod: V, levels: u8, mip: Option<Filter>) -> Self {
        let last = V::splat(u32::from(levels) - 1);
        let lod = lod.max(V::zero()).min(last.shl(WEIGHT_BITS));
        let (low, weight) = match mip {
            None => (V::zero(), V::zero()),
            Some(Filter::Nearest) => ((lod + V::int(WHOLE / 2 - 1)).shr(WEIGHT_BITS), V::zero()),
            Some(Filter::Linear) => (lod.shr(WEIGHT_BITS), lod & V::int(WHOLE - 1)),
        };
        Self { low, high: (low + V::int(1)).min(last), weight }
    }

    /// This span in the lanes of `mask`, and elsewhere one with the effect of `nearest`.
    #[inline(always)]
    pub fn or_nearest(self, mask: V, nearest: Self) -> Self {
        Self {
            low: mask.select(self.low, nearest.low),
            high: mask.select(self.high, nearest.low),
            weight: self.weight & mask,
        }
    }
}
