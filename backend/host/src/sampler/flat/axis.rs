//! One coordinate as a *position*: 256 times the first texel that a filter reads, plus the weight of
//! the next.

use tilepipe_pipe::fixed::WEIGHT_BITS;
use tilepipe_pipe::{Filter, Wrap};
use tilepipe_simd::kernels::filter::{Bytes, Texels};
use tilepipe_simd::{Lanes, each};

use crate::sampler::unit::Unit;

const TEXEL: i32 = 1 << WEIGHT_BITS;

/// What happens at the two ends of an axis.
#[derive(Clone, Copy)]
pub struct Ends {
    /// They meet. Otherwise a sample beyond an outer centre is the outer texel.
    meet: bool,
    /// Such a sample needs a texel that is not at hand.
    pub stray: bool,
}

impl Ends {
    #[inline(always)]
    pub fn new(unit: &Unit, axis: usize, filter: Filter) -> Self {
        let (wrap, is_linear) = (unit.view.sampler.wrap[axis], filter == Filter::Linear);
        let meet = wrap == Wrap::Repeat && (unit.has_aprons || !is_linear);
        Self { meet, stray: is_linear && !meet && (wrap == Wrap::Repeat || wrap.has_border()) }
    }

    /// The position of a wrapped coordinate, in a level whose `extent` is its size in 256ths of a
    /// texel. The second vector has bits where the sample lay beyond an outer centre.
    #[inline(always)]
    pub fn position<V: Lanes>(self, filter: Filter, coordinate: V, extent: V) -> (V, V) {
        let scaled = coordinate.fmul(extent.to_float()).round();
        let centered = scaled - V::int(TEXEL / 2);
        let position = match (filter, self.meet) {
            (Filter::Nearest, true) => scaled.unsigned_min(scaled - extent),
            (Filter::Nearest, false) => scaled.min(extent - V::int(1)),
            (Filter::Linear, true) => centered.unsigned_min(centered + extent),
            (Filter::Linear, false) => centered.max(V::zero()).min(extent - V::int(TEXEL)),
        };
        (position, position ^ centered)
    }
}

#[inline(always)]
pub fn texel<V: Lanes>(position: V) -> V {
    position.shr(WEIGHT_BITS)
}

/// It means nothing to a nearest filter.
#[inline(always)]
pub fn weight<V: Lanes>(position: V) -> V {
    position & V::int(TEXEL - 1)
}

/// Filters a square of bytes at two positions.
#[inline(always)]
pub fn bilinear<V: Lanes>(square: [[V; 2]; 2], positions: [V; 2]) -> Bytes<V> {
    let texels = each!(row < 2, each!(i < 2, Bytes::new(square[row][i])));
    Bytes::bilinear(texels, each!(i < 2, weight(positions[i])))
}
