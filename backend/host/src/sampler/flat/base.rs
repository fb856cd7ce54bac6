//! Samples of the first level. Taps that share a coordinate share the work on it.

use std::sync::atomic::AtomicU32;

use bytemuck::Zeroable;
use tilepipe_clif::{Row, Taps};
use tilepipe_pipe::Filter;
use tilepipe_simd::kernels::filter::{Bytes, Texels};
use tilepipe_simd::{Gather, Lanes, each};

use super::axis::{self, Axis, bilinear};
use super::wide;
use crate::sampler::outlet::{Outlet, put_each};
use crate::sampler::unit::{Path, Unit};
use crate::span::Strip;

#[derive(Zeroable)]
pub struct Memory {
    indices: Strip,
    wide: wide::Memory,
    /// The distinct coordinates along each axis.
    axes: [[Axis; 2]; Taps::MOST],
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
        move |unit, request, Memory { indices, wide, axes }| {
            let is_bytes = matches!(unit.path, Path::FlatBytes);
            let (mut strays, mut is_level) = (0, false);
            for (index, [_, y]) in axes[..request.distinct(1)].iter_mut().enumerate() {
                strays |= y.place::<V>(unit, filter, request, [1, index], is_bytes);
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
                if !is_bytes {
                    wide::sample::<V>(unit, [x, y], (request, tap), wide);
                    continue;
                }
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
