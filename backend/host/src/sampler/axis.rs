//! One coordinate of a whole batch, as texels of one level.

use tilepipe_clif::LANES;
use tilepipe_pipe::fixed::WEIGHT_BITS;
use tilepipe_pipe::{Filter, Wrap};

use super::level::Span;
use super::place;
use crate::shader::{GROUPS, load_floats};
use crate::simd::{Lanes, each};

const TEXEL: f32 = (1 << WEIGHT_BITS) as f32;
/// A sum with this has a whole number in its low bits.
const SHIFTER: f32 = (1 << 23) as f32;

#[derive(Clone, Copy)]
pub struct Axis<V> {
    /// The first texel that each lane reads. Where it has a weight, it also reads the next.
    pub texels: [V; GROUPS],
    /// In 256ths.
    pub weights: [V; GROUPS],
    /// False for a picture that is drawn texel for pixel.
    pub has_weight: bool,
}

impl<V: Lanes> Axis<V> {
    /// `None` if a sample crosses the seam of a repeating texture.
    #[inline(always)]
    pub fn new(coords: &[f32; LANES], size: u32, wrap: Wrap, filter: Filter) -> Option<Self> {
        let given = each!(group < 4, load_floats::<V>(coords, group));
        let folded = match wrap {
            Wrap::ClampToEdge => given,
            Wrap::Repeat => each!(group < 4, place::fraction(given[group])),
            Wrap::MirroredRepeat => each!(group < 4, place::mirrored(given[group])),
        };
        let size = V::splat(size);
        match filter {
            Filter::Nearest => Some(Self::nearest(folded, size, wrap)),
            Filter::Linear => Self::linear(folded, size.to_float(), wrap),
        }
    }

    #[inline(always)]
    fn nearest(coords: [V; GROUPS], size: V, wrap: Wrap) -> Self {
        let texels = each!(i < 4, Span::nearest(coords[i].fclamp(0.0, 1.0), size, wrap).low);
        Self { texels, weights: [V::zero(); GROUPS], has_weight: false }
    }

    /// Beyond the outer centres, a sample that does not repeat is the outer texel with no weight.
    #[inline(always)]
    fn linear(coords: [V; GROUPS], size: V, wrap: Wrap) -> Option<Self> {
        let (extent, first) = (size.fmul(V::float(TEXEL)), V::float(TEXEL / 2.0));
        let positions = each!(i < 4, coords[i].fmul(extent));
        let inside = each!(i < 4, positions[i].fmax(first).fmin(extent.fsub(first)));
        if wrap == Wrap::Repeat && !all_zero(each!(i < 4, positions[i] ^ inside[i])) {
            return None;
        }
        let from_center = each!(i < 4, inside[i].fadd(V::float(SHIFTER - TEXEL / 2.0)));
        let weights = each!(i < 4, from_center[i] & V::splat((1 << WEIGHT_BITS) - 1));
        let texels = each!(i < 4, from_center[i].shr(WEIGHT_BITS) & V::splat(0xffff));
        Some(Self { texels, weights, has_weight: !all_zero(weights) })
    }

    /// Whether, in each group, all pixels of a row have one texel.
    #[inline(always)]
    pub fn is_level(&self) -> bool {
        let row_starts = V::new([0, 0, 2, 2, 0, 0, 2, 2]);
        all_zero(each!(i < 4, self.texels[i] ^ self.texels[i].permute(row_starts)))
    }

    /// Where each lane's texel lies in two runs of four, one for each row of pixels, that start at
    /// the texel of its group's first lane. `None` if some lie outside.
    #[inline(always)]
    pub fn picks(&self) -> Option<[V; GROUPS]> {
        let steps = each!(i < 4, self.texels[i] - self.texels[i].permute(V::zero()));
        let fits = (steps[0] | steps[1] | steps[2] | steps[3]).without(V::splat(3)).is_zero();
        fits.then_some(each!(i < 4, steps[i] + V::new([0, 0, 4, 4, 0, 0, 4, 4])))
    }
}

#[inline(always)]
fn all_zero<V: Lanes>([a, b, c, d]: [V; GROUPS]) -> bool {
    (a | b | (c | d)).is_zero()
}
