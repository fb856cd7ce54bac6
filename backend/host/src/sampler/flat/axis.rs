//! One coordinate as a *position*: 256 times the first texel that a filter reads, plus the weight of
//! the next.

use bytemuck::Zeroable;
use tilepipe_clif::{MOST_BATCHES, Taps};
use tilepipe_pipe::fixed::WEIGHT_BITS;
use tilepipe_pipe::{Filter, Wrap};
use tilepipe_simd::kernels::filter::{Bytes, Texels};
use tilepipe_simd::kernels::place;
use tilepipe_simd::{Lanes, each};

use crate::grid::{block_size, lane_pixels};
use crate::row::load;
use crate::sampler::unit::Unit;
use crate::span::Strip;

const TEXEL: i32 = 1 << WEIGHT_BITS;

/// What happens at the two ends of an axis.
#[derive(Clone, Copy)]
pub struct Ends {
    /// They meet. Otherwise a sample beyond an outer centre is the outer texel.
    meet: bool,
    /// Such a sample needs a texel that is not at hand, or mixes an infinity with itself.
    pub stray: bool,
}

impl Ends {
    #[inline(always)]
    pub fn new(unit: &Unit, axis: usize, filter: Filter) -> Self {
        let (wrap, is_linear) = (unit.view.sampler.wrap[axis], filter == Filter::Linear);
        let meet = wrap == Wrap::Repeat && (unit.has_aprons || !is_linear);
        let needs_other = wrap == Wrap::Repeat || wrap.has_border() || unit.filters_any_float();
        Self { meet, stray: is_linear && !meet && needs_other }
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

/// One coordinate of a span.
#[derive(Zeroable)]
pub struct Axis {
    pub positions: Strip,
    /// False for a nearest filter, and for a picture that is drawn texel for pixel.
    pub has_weight: bool,
    /// Along x: each group's texels lie within as many as a block is wide. Along y: in each group,
    /// all pixels of a row have one texel.
    pub is_upright: bool,
    /// The words from the level's first to each lane's column or row.
    pub offsets: Strip,
    /// Along an upright x: each lane's place in two runs of texels, one for each row of its block.
    pub picks: Strip,
}

impl Axis {
    /// Takes one of the distinct coordinates along an axis. Returns the groups that stray.
    #[inline(always)]
    pub fn place<V: Lanes>(
        &mut self,
        unit: &Unit,
        filter: Filter,
        request: &Taps<'_>,
        [axis, index]: [usize; 2],
        may_be_upright: bool,
    ) -> u32 {
        let (coords, ends) = (request.coords(axis, index), Ends::new(unit, axis, filter));
        let (wrap, extent) = (unit.view.sampler.wrap[axis], V::splat(unit.base_level()[axis]));
        let (stride, width) = (V::splat(unit.base_level()[2]), block_size::<V>()[0]);
        let (row_starts, second_run) =
            (V::from_fn(|lane| lane as u32 & 2), lane_pixels::<V>()[1].shl(width.ilog2()));
        let (mut weights, mut slants, mut strays) = (V::zero(), V::zero(), 0);
        for batch in 0..request.active.len() {
            let row = coords(batch);
            macro_rules! wrapped {
                ($wrap:expr) => {
                    each!(i < V::GROUPS, place::wrapped(load::<V>(row, i), $wrap))
                };
            }
            let wrapped = match wrap {
                Wrap::Repeat => wrapped!(Wrap::Repeat),
                Wrap::ClampToEdge | Wrap::Clamp => wrapped!(Wrap::ClampToEdge),
                Wrap::MirroredRepeat | Wrap::ClampToBorder => wrapped!(wrap),
            };
            let placed = each!(i < V::GROUPS, ends.position(filter, wrapped[i], extent));
            each!(i < V::GROUPS, {
                let (group, position) = (batch % MOST_BATCHES * V::GROUPS + i, placed[i].0);
                let texel = texel(position);
                self.positions.set(group, position);
                self.offsets.set(group, if axis == 0 { texel } else { texel.dot16(stride) });
                weights = weights | position;
                if axis == 1 {
                    slants = slants | texel ^ texel.permute(row_starts);
                } else if may_be_upright {
                    let steps = texel - texel.permute(V::zero());
                    self.picks.set(group, steps + second_run);
                    slants = slants | steps;
                }
            });
            if ends.stray {
                each!(i < V::GROUPS, {
                    strays |= u32::from(!placed[i].1.is_zero()) << (batch * V::GROUPS + i);
                });
            }
        }
        self.has_weight = filter == Filter::Linear && !weight(weights).is_zero();
        let allowed = if axis == 0 { width - 1 } else { 0 };
        self.is_upright = may_be_upright && slants.without(V::splat(allowed)).is_zero();
        strays
    }
}
