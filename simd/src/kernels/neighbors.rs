//! The levels and texels that samples read.

use tilepipe_pipe::fixed::WEIGHT_BITS;
use tilepipe_pipe::{Filter, Sampler, Wrap};

use super::lod;
use crate::Lanes;

const WHOLE: i32 = 1 << WEIGHT_BITS;

/// The two texels along one axis, or the two levels, that each sample lies between.
#[derive(Clone, Copy)]
pub struct Neighbors<V> {
    /// The first.
    pub low: V,
    /// The second, which is the lesser across the seam of a repeating texture.
    pub high: V,
    /// The second's, in 256ths.
    pub weight: V,
}

impl<V: Lanes> Neighbors<V> {
    /// One alone.
    #[inline(always)]
    pub fn only(index: V) -> Self {
        Self { low: index, high: index, weight: V::zero() }
    }

    /// The texel that a wrapped coordinate falls in.
    #[inline(always)]
    pub fn nearest(coordinate: V, size: V, wrap: Wrap) -> Self {
        let texel = Self::position(coordinate, size).signed_shr(WEIGHT_BITS);
        let texel = match wrap {
            Wrap::Repeat => texel.without(texel.equals(size)),
            Wrap::ClampToEdge | Wrap::MirroredRepeat | Wrap::Clamp => texel.min(size - V::int(1)),
            Wrap::ClampToBorder => texel,
        };
        Self::only(texel)
    }

    #[inline(always)]
    fn linear(coordinate: V, size: V, wrap: Wrap) -> Self {
        let position = Self::position(coordinate, size);
        if wrap.has_border() { Self::unbounded(position) } else { Self::at(position, size, wrap) }
    }

    #[inline(always)]
    fn position(coordinate: V, size: V) -> V {
        coordinate.fmul(size.shl(WEIGHT_BITS).to_float()).round()
    }

    /// Those beyond the edges are -1 and the size.
    #[inline(always)]
    fn unbounded(position: V) -> Self {
        let from_center = position - V::int(WHOLE / 2);
        let low = from_center.signed_shr(WEIGHT_BITS);
        Self { low, high: low + V::int(1), weight: from_center & V::int(WHOLE - 1) }
    }

    /// The texels around a position within the image, in 256ths of a texel.
    #[inline(always)]
    pub fn at(position: V, size: V, wrap: Wrap) -> Self {
        let (Self { low, high, weight }, last) = (Self::unbounded(position), size - V::int(1));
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

    /// These in the lanes of `mask`, and elsewhere two with the effect of `nearest`.
    #[inline(always)]
    fn or_nearest(self, mask: V, nearest: Self) -> Self {
        Self {
            low: mask.select(self.low, nearest.low),
            high: mask.select(self.high, nearest.low),
            weight: self.weight & mask,
        }
    }
}

/// Each lane's filter within a level.
#[derive(Clone, Copy)]
pub enum Filters<V> {
    /// The same in all lanes that run.
    All(Filter),
    /// Linear in the lanes of this mask, and nearest in the rest.
    Mixed(V),
}

impl<V: Lanes> Filters<V> {
    /// The filters and levels for the lanes `active`, in a view with so many `levels`. This
    /// applies the sampler's range of levels of detail.
    #[inline(always)]
    pub fn choose(sampler: &Sampler, levels: u8, lod: V, active: u32) -> (Self, Neighbors<V>) {
        let lod = lod::clamped(sampler, lod);
        let minified = lod.above(V::int(sampler.last_magnified()));
        let filters = match minified.bits() & active {
            0 => Self::All(sampler.mag),
            lanes if lanes == active || sampler.min == sampler.mag => Self::All(sampler.min),
            _ if sampler.min == Filter::Linear => Self::Mixed(minified),
            _ => Self::Mixed(minified.not()),
        };
        (filters, Neighbors::of_levels(lod & minified, levels, sampler.mip))
    }

    /// The texels around a wrapped coordinate, along an axis of this size. Those of a
    /// [border](super::border) lie outside it.
    #[inline(always)]
    pub fn neighbors(self, coordinate: V, size: V, wrap: Wrap) -> Neighbors<V> {
        match self {
            Self::All(Filter::Nearest) => Neighbors::nearest(coordinate, size, wrap),
            Self::All(Filter::Linear) => Neighbors::linear(coordinate, size, wrap),
            Self::Mixed(linear) => Neighbors::linear(coordinate, size, wrap)
                .or_nearest(linear, Neighbors::nearest(coordinate, size, wrap)),
        }
    }

    /// The same on a face of a seamless cube, where the texels beyond the edges are -1 and `size`.
    #[inline(always)]
    pub fn unbounded_neighbors(self, coordinate: V, size: V) -> Neighbors<V> {
        let linear = Neighbors::unbounded(Neighbors::position(coordinate, size));
        let nearest = Neighbors::nearest(coordinate, size, Wrap::ClampToEdge);
        match self {
            Self::All(Filter::Nearest) => nearest,
            Self::All(Filter::Linear) => linear,
            Self::Mixed(mask) => linear.or_nearest(mask, nearest),
        }
    }
}
