//! One coordinate of a whole batch, as texels of one level.

use tilepipe_clif::LANES;
use tilepipe_pipe::fixed::WEIGHT_BITS;
use tilepipe_pipe::{Filter, Wrap};
use tilepipe_simd::kernels::neighbors::Neighbors;
use tilepipe_simd::kernels::{border, place};
use tilepipe_simd::{Lanes, each};

use crate::grid::{block_size, lane_pixels};

const TEXEL: f32 = (1 << WEIGHT_BITS) as f32;
/// A sum with this has a whole number in its low bits.
const SHIFTER: f32 = (1 << 23) as f32;

#[derive(Clone, Copy)]
pub struct Axis<V: Lanes> {
    /// The first texel that each lane reads. Where it has a weight, it also reads the next.
    pub texels: V::PerGroup<V>,
    /// In 256ths.
    pub weights: V::PerGroup<V>,
    /// False for a picture that is drawn texel for pixel.
    pub has_weight: bool,
}

impl<V: Lanes> Axis<V> {
    /// `None` if a sample crosses the seam of a repeating texture, or reaches a border.
    #[inline(always)]
    pub fn new(coords: &[f32; LANES], size: u32, wrap: Wrap, filter: Filter) -> Option<Self> {
        let given = each!(group < V::GROUPS, V::load(coords, group));
        let folded = match wrap {
            Wrap::ClampToEdge | Wrap::Clamp | Wrap::ClampToBorder => given,
            Wrap::Repeat => each!(group < V::GROUPS, place::fraction(given[group])),
            Wrap::MirroredRepeat => each!(group < V::GROUPS, place::mirrored(given[group])),
        };
        let size = V::splat(size);
        match filter {
            Filter::Nearest if wrap == Wrap::ClampToBorder && Self::is_outside(given, size) => None,
            Filter::Nearest => Some(Self::nearest(folded, size, wrap)),
            Filter::Linear => Self::linear(folded, size.to_float(), wrap),
        }
    }

    /// Whether a nearest filter takes the border in any lane.
    #[inline(always)]
    fn is_outside(coords: V::PerGroup<V>, size: V) -> bool {
        const WRAP: Wrap = Wrap::ClampToBorder;
        !all_zero::<V>(each!(i < V::GROUPS, {
            border::outside(
                size,
                Neighbors::nearest(place::wrapped(coords[i], WRAP), size, WRAP).low,
            )
        }))
    }

    #[inline(always)]
    fn nearest(coords: V::PerGroup<V>, size: V, wrap: Wrap) -> Self {
        let texels =
            each!(i < V::GROUPS, Neighbors::nearest(coords[i].fclamp(0.0, 1.0), size, wrap).low);
        Self { texels, weights: each!(_i < V::GROUPS, V::zero()), has_weight: false }
    }

    /// Beyond the outer centres, a sample that stops at the edge is the outer texel with no weight.
    #[inline(always)]
    fn linear(coords: V::PerGroup<V>, size: V, wrap: Wrap) -> Option<Self> {
        let (extent, first) = (size.fmul(V::float(TEXEL)), V::float(TEXEL / 2.0));
        let positions = each!(i < V::GROUPS, coords[i].fmul(extent));
        let inside = each!(i < V::GROUPS, positions[i].fmax(first).fmin(extent.fsub(first)));
        let goes_on = wrap == Wrap::Repeat || wrap.has_border();
        if goes_on && !all_zero::<V>(each!(i < V::GROUPS, positions[i] ^ inside[i])) {
            return None;
        }
        let from_center = each!(i < V::GROUPS, inside[i].fadd(V::float(SHIFTER - TEXEL / 2.0)));
        let weights = each!(i < V::GROUPS, from_center[i] & V::splat((1 << WEIGHT_BITS) - 1));
        let texels = each!(i < V::GROUPS, from_center[i].shr(WEIGHT_BITS) & V::splat(0xffff));
        Some(Self { texels, weights, has_weight: !all_zero::<V>(weights) })
    }

    /// Whether, in each group, all pixels of a row have one texel.
    #[inline(always)]
    pub fn is_level(&self) -> bool {
        let row_starts = V::from_fn(|lane| lane as u32 & 2);
        all_zero::<V>(each!(i < V::GROUPS, self.texels[i] ^ self.texels[i].permute(row_starts)))
    }

    /// Where each lane's texel lies in two runs, one for each row of a block, that start at
    /// the texel of its group's first lane. `None` if some lie outside.
    #[inline(always)]
    pub fn picks(&self) -> Option<V::PerGroup<V>> {
        let steps = each!(i < V::GROUPS, self.texels[i] - self.texels[i].permute(V::zero()));
        let (width, rows) = (block_size::<V>()[0], lane_pixels::<V>()[1]);
        let fits = all_zero::<V>(each!(i < V::GROUPS, steps[i].without(V::splat(width - 1))));
        fits.then_some(each!(i < V::GROUPS, steps[i] + rows.shl(width.ilog2())))
    }
}

#[inline(always)]
fn all_zero<V: Lanes>(groups: V::PerGroup<V>) -> bool {
    let mut union = V::zero();
    each!(i < V::GROUPS, union = union | groups[i]);
    union.is_zero()
}
