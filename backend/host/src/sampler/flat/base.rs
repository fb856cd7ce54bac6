//! Samples of the first level. Taps that share a coordinate share the work on it.

use std::sync::atomic::AtomicU32;

use bytemuck::Zeroable;
use tilepipe_clif::{MOST_BATCHES, Row, Taps};
use tilepipe_pipe::{Filter, Wrap};
use tilepipe_simd::kernels::filter::{Bytes, Texels};
use tilepipe_simd::kernels::place;
use tilepipe_simd::{Gather, Lanes, each};

use super::axis::{self, Ends, bilinear};
use crate::grid::{block_size, lane_pixels};
use crate::row::load;
use crate::sampler::outlet::{Outlet, put_each};
use crate::sampler::unit::Unit;
use crate::span::Strip;

#[derive(Zeroable)]
pub struct Memory {
    indices: Strip,
    /// The distinct coordinates along each axis.
    axes: [[Axis; 2]; Taps::MOST],
}

/// One coordinate of a span.
#[derive(Zeroable)]
struct Axis {
    positions: Strip,
    /// False for a nearest filter, and for a picture that is drawn texel for pixel.
    has_weight: bool,
    /// Along x: each group's texels lie within as many as a block is wide. Along y: in each group,
    /// all pixels of a row have one texel.
    is_upright: bool,
    /// The words from the level's first to each lane's column or row.
    offsets: Strip,
    /// Along an upright x: each lane's place in two runs of texels, one for each row of its block.
    picks: Strip,
}

/// Returns the groups that stray.
#[inline(always)]
pub fn sample<V: Lanes>(
    unit: &Unit,
    filter: Filter,
    request: &mut Taps,
    memory: &mut Memory,
) -> u32 {
    V::enter_with(
        unit,
        request,
        memory,
        #[inline(always)]
        move |unit, request, Memory { indices, axes }| {
            let (mut strays, mut is_level) = (0, false);
            for (index, [_, y]) in axes[..request.distinct(1)].iter_mut().enumerate() {
                strays |= y.place::<V>(unit, filter, request, [1, index], true);
                is_level |= y.is_upright;
            }
            for (index, [x, _]) in axes[..request.distinct(0)].iter_mut().enumerate() {
                strays |= x.place::<V>(unit, filter, request, [0, index], is_level);
            }
            let ([.., stride, offset], groups) =
                (unit.base_level(), request.active.len() * V::GROUPS);
            let (words, stride) = (&unit.texture.words[offset as usize..], stride as usize);
            for (tap, own) in request.taps.iter().enumerate() {
                let (x, y) = (&axes[own.coords[0]][0], &axes[own.coords[1]][1]);
                let image =
                    Image { words, stride, groups, outlet: unit.outlet.only(own.components) };
                if x.is_upright && y.is_upright {
                    image.upright::<V>([x, y], request.texels(tap));
                } else {
                    image.scattered::<V>([x, y], indices, request.texels(tap));
                }
                image.outlet.finish::<V>(request, tap);
            }
            strays
        },
    )
}

impl Axis {
    /// Takes one of the distinct coordinates along an axis. Returns the groups that stray.
    #[inline(always)]
    fn place<V: Lanes>(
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
                let texel = axis::texel(position);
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
        self.has_weight = filter == Filter::Linear && !axis::weight(weights).is_zero();
        let allowed = if axis == 0 { width - 1 } else { 0 };
        self.is_upright = may_be_upright && slants.without(V::splat(allowed)).is_zero();
        strays
    }
}

/// The first level, and what one tap wants of it.
#[derive(Clone, Copy)]
struct Image<'a> {
    words: &'a [AtomicU32],
    stride: usize,
    groups: usize,
    outlet: Outlet,
}

impl Image<'_> {
    /// Each lane loads for itself.
    #[inline(always)]
    fn scattered<'a, V: Lanes>(
        self,
        [x, y]: [&Axis; 2],
        indices: &mut Strip,
        texels: impl Iterator<Item = &'a mut [Row; 4]>,
    ) {
        let Self { words, stride, groups, outlet } = self;
        let mut gather = Gather::<V>::new(words, stride, &mut indices.0);
        for group in 0..groups {
            gather.push(x.offsets.get::<V>(group) + y.offsets.get(group));
        }
        if x.has_weight || y.has_weight {
            put_each!(outlet, texels, |group| {
                bilinear(gather.squares(group), each!(i < 2, [x, y][i].positions.get(group)))
            });
        } else {
            put_each!(outlet, texels, |group| Bytes::new(gather.words(group)));
        }
    }

    /// The picture is neither turned nor made smaller, so each row of a group needs one load.
    #[inline(always)]
    fn upright<'a, V: Lanes>(
        self,
        [x, y]: [&Axis; 2],
        texels: impl Iterator<Item = &'a mut [Row; 4]>,
    ) {
        let Self { words, stride, outlet, .. } = self;
        /// The texels that lie each of some offsets after each lane's first. The greatest is last.
        macro_rules! after {
            ($group:expr, [$($offset:expr),*] $last:expr) => {{
                let runs = each!(row < 2, {
                    let [column, line] = each!(i < 2, [x, y][i].offsets.lane::<V>($group, 2 * row * i));
                    let start = column as usize + line as usize;
                    &words[start..start + $last + V::COUNT / 2]
                });
                let picks = x.picks.get($group);
                [$(V::load_halves(each!(row < 2, &runs[row][$offset..])).permute(picks),)*
                    V::load_halves(each!(row < 2, &runs[row][$last..])).permute(picks)]
            }};
        }
        match (x.has_weight, y.has_weight) {
            (false, false) => put_each!(outlet, texels, |group| Bytes::new(after!(group, [] 0)[0])),
            (true, true) => put_each!(outlet, texels, |group| {
                let [a, b, c, d] = after!(group, [0, 1, stride] stride + 1);
                bilinear([[a, b], [c, d]], each!(i < 2, [x, y][i].positions.get(group)))
            }),
            (along_x, _) => {
                let (step, along) = if along_x { (1, x) } else { (stride, y) };
                put_each!(outlet, texels, |group| {
                    let [from, to] = after!(group, [0] step);
                    Bytes::new(from).mix(Bytes::new(to), axis::weight(along.positions.get(group)))
                });
            }
        }
    }
}
