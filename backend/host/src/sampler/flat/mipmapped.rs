//! Samples at an implicit level of detail, which each quad has for itself, as it has its number of
//! anisotropic taps. Each step visits only the groups that need it.

use bit_iter::BitIter;
use bytemuck::Zeroable;
use smallvec::SmallVec;
use tilepipe_clif::{MOST_BATCHES, Taps};
use tilepipe_pipe::{Filter, Wrap};
use tilepipe_simd::kernels::anisotropy::Footprint;
use tilepipe_simd::kernels::filter::{Bytes, Texels};
use tilepipe_simd::kernels::lod::{self, Quads};
use tilepipe_simd::kernels::neighbors::Neighbors;
use tilepipe_simd::kernels::place;
use tilepipe_simd::{Gather, Lanes, each, kernel};

use super::axis::{self, Ends, bilinear};
use crate::row::load;
use crate::sampler::outlet::put_each;
use crate::sampler::unit::Unit;
use crate::span::{SPAN_LANES, Strip};

#[derive(Zeroable)]
pub struct Memory {
    places: Places,
    addresses: Addresses,
    colors: Colors,
    /// Those of the anisotropic taps after the first, and the weights that they have in the mean.
    further: Colors,
    shares: Strip,
}

/// A colour for each lane of a span.
#[derive(Zeroable)]
struct Colors([Strip; 2]);

impl Colors {
    #[inline(always)]
    fn get<V: Lanes>(&self, group: usize) -> Bytes<V> {
        Bytes(each!(i < 2, self.0[i].get(group)))
    }

    #[inline(always)]
    fn set<V: Lanes>(&mut self, group: usize, color: Bytes<V>) {
        each!(i < 2, self.0[i].set(group, color.0[i]));
    }
}

#[derive(Zeroable)]
struct Places {
    /// Wrapped.
    coords: [Strip; 2],
    /// The finer level of each of the [`Quads`] of each batch.
    levels: Strip,
    /// That of the coarser level.
    weights: Strip,
}

/// Where one level is read.
#[derive(Zeroable)]
struct Addresses {
    positions: [Strip; 2],
    /// For each group that reads it, where the lower row of texels starts, and then the upper.
    rows: [u32; 2 * SPAN_LANES],
}

/// What the levels of detail ask of each group.
#[derive(Clone, Copy, Default)]
struct Needs {
    minified: u32,
    magnified: u32,
    second_level: u32,
}

type Footprints<V> = SmallVec<[Footprint<V>; MOST_BATCHES]>;

/// Returns the groups that stray.
#[inline(always)]
pub fn sample<V: Lanes>(unit: &Unit, request: &mut Taps<'_>, memory: &mut Memory) -> u32 {
    let (sampler, mut strays) = (&unit.view.sampler, 0);
    let Memory { places, addresses, colors, further, shares } = memory;
    for tap in 0..request.taps.len() {
        let mut footprints = Footprints::<V>::new();
        let mut needs = kernel!(V, places.choose_levels::<V>(unit, request, tap, &mut footprints));
        if sampler.min == sampler.mag {
            needs = Needs { minified: needs.minified | needs.magnified, magnified: 0, ..needs };
        }
        strays |= needs.minified & needs.magnified;
        let mut groups = !0;
        for index in 0..sampler.max_taps() {
            if footprints.is_empty() {
                kernel!(V, places.center::<V>(unit, request, tap));
            } else {
                let along = (&footprints[..], index);
                groups = kernel!(V, places.spread::<V>(unit, (request, tap), along, shares));
            }
            groups &= needs.minified | needs.magnified;
            let own = if index == 0 { &mut *colors } else { &mut *further };
            for (filter, is_coarse, needed) in [
                (sampler.mag, false, needs.magnified),
                (sampler.min, false, needs.minified),
                (sampler.min, true, needs.second_level),
            ] {
                if groups & needed != 0 {
                    let step = Step { filter, is_coarse, groups: groups & needed };
                    strays |= step.run::<V>(unit, places, addresses, own);
                }
            }
            if groups == 0 || footprints.is_empty() {
                break;
            }
            if index > 0 {
                kernel!(V, {
                    for group in BitIter::from(groups) {
                        let mean =
                            colors.get::<V>(group).mix(further.get(group), shares.get(group));
                        colors.set(group, mean);
                    }
                });
            }
        }
        kernel!(V, {
            let (outlet, colors) = (unit.outlet.only(request.taps[tap].components), &*colors);
            put_each!(outlet, request.texels(tap), |group| colors.get(group));
            outlet.finish::<V>(request, tap);
        });
    }
    strays
}

impl Places {
    /// Lists the footprints only if one of them has several taps.
    #[inline(always)]
    fn choose_levels<V: Lanes>(
        &mut self,
        unit: &Unit,
        request: &Taps<'_>,
        tap: usize,
        footprints: &mut Footprints<V>,
    ) -> Needs {
        let (desc, sampler) = (unit.desc, unit.view.sampler);
        let coords = each!(axis < 2, request.coords(axis, request.taps[tap].coords[axis]));
        let (mut needs, mut is_spread) = (Needs::default(), false);
        for (batch, &active) in request.active.iter().enumerate() {
            let quads = Quads::<V>::new(each!(axis < 2, coords[axis](batch).floats()), active);
            let lod = if sampler.max_taps() > 1 {
                let footprint = Footprint::of_quads(&desc, &quads, sampler.max_taps());
                is_spread |= footprint.taps.above(V::int(1)).bits() != 0;
                footprints.push(footprint);
                footprint.lod
            } else {
                lod::of_quads(&desc, &quads)
            };
            let lod = lod::clamped(&sampler, lod);
            let minified = lod.above(V::int(sampler.last_magnified()));
            let levels = Neighbors::of_levels(lod & minified, desc.levels, sampler.mip);
            let (first, weights) = (batch * V::GROUPS, lod::by_group(levels.weight));
            self.levels.set(batch, levels.low);
            each!(i < V::GROUPS, self.weights.set(first + i, weights[i]));
            needs.minified |= lod::groups_of(quads.running & minified) << first;
            needs.magnified |= lod::groups_of(quads.running.without(minified)) << first;
            let has_weight = quads.running & levels.weight.above(V::zero());
            needs.second_level |= lod::groups_of(has_weight) << first;
        }
        if !is_spread {
            footprints.clear();
        }
        needs
    }

    /// Takes the coordinates as they are.
    #[inline(always)]
    fn center<V: Lanes>(&mut self, unit: &Unit, request: &Taps<'_>, tap: usize) {
        for axis in 0..2 {
            let coords = request.coords(axis, request.taps[tap].coords[axis]);
            for batch in 0..request.active.len() {
                let row = coords(batch);
                self.wrap::<V>(unit, axis, batch, each!(i < V::GROUPS, load::<V>(row, i)));
            }
        }
    }

    /// Takes the coordinates of the anisotropic tap with this `index`, and returns the groups that
    /// have it.
    #[inline(always)]
    fn spread<V: Lanes>(
        &mut self,
        unit: &Unit,
        (request, tap): (&Taps<'_>, usize),
        (footprints, index): (&[Footprint<V>], u8),
        shares: &mut Strip,
    ) -> u32 {
        let coords = each!(axis < 2, request.coords(axis, request.taps[tap].coords[axis]));
        let mut groups = 0;
        for (batch, footprint) in footprints.iter().enumerate() {
            let own = lod::groups_of(footprint.taps.above(V::int(index.into())));
            if own == 0 {
                continue;
            }
            groups |= own << (batch * V::GROUPS);
            let (steps, is_spread) =
                (footprint.step(&unit.desc, index), footprint.taps.above(V::int(1)));
            each!(axis < 2, {
                let (row, steps) = (coords[axis](batch), lod::by_group(steps[axis] & is_spread));
                let moved = each!(i < V::GROUPS, load::<V>(row, i).fadd(steps[i]));
                self.wrap::<V>(unit, axis, batch, moved);
            });
            let weights = lod::by_group(footprint.weight(index));
            each!(i < V::GROUPS, shares.set(batch * V::GROUPS + i, weights[i]));
        }
        groups
    }

    #[inline(always)]
    fn wrap<V: Lanes>(&mut self, unit: &Unit, axis: usize, batch: usize, coords: V::PerGroup<V>) {
        macro_rules! set {
            ($wrap:expr) => {
                each!(i < V::GROUPS, {
                    self.coords[axis].set(batch * V::GROUPS + i, place::wrapped(coords[i], $wrap));
                })
            };
        }
        match unit.view.sampler.wrap[axis] {
            Wrap::Repeat => set!(Wrap::Repeat),
            Wrap::ClampToEdge | Wrap::Clamp => set!(Wrap::ClampToEdge),
            wrap @ (Wrap::MirroredRepeat | Wrap::ClampToBorder) => set!(wrap),
        };
    }
}

/// Filters one level in some groups. The coarser level is mixed into what the finer one gave.
#[derive(Clone, Copy)]
struct Step {
    filter: Filter,
    is_coarse: bool,
    groups: u32,
}

impl Step {
    /// Returns the groups that stray.
    #[inline(always)]
    fn run<V: Lanes>(
        self,
        unit: &Unit,
        places: &Places,
        addresses: &mut Addresses,
        colors: &mut Colors,
    ) -> u32 {
        macro_rules! compiled_for {
            ($filter:expr) => {
                V::enter_with(
                    places,
                    addresses,
                    colors,
                    #[inline(always)]
                    move |places, addresses, colors| {
                        Self { filter: $filter, ..self }
                            .filter::<V>(unit, places, addresses, colors)
                    },
                )
            };
        }
        match self.filter {
            Filter::Nearest => compiled_for!(Filter::Nearest),
            Filter::Linear => compiled_for!(Filter::Linear),
        }
    }

    #[inline(always)]
    fn filter<V: Lanes>(
        self,
        unit: &Unit,
        places: &Places,
        Addresses { positions, rows }: &mut Addresses,
        colors: &mut Colors,
    ) -> u32 {
        let mut gather = Gather::<V>::new(&unit.texture.words, 0, rows);
        let strays = self.address::<V>(unit, places, positions, &mut gather);
        gather.prefetch();
        for (index, group) in BitIter::from(self.groups).enumerate() {
            let mut color = match self.filter {
                Filter::Nearest => Bytes::new(gather.words(index)),
                Filter::Linear => bilinear(
                    each!(row < 2, gather.pairs(2 * index + row)),
                    each!(axis < 2, positions[axis].get(group)),
                ),
            };
            if self.is_coarse {
                color = colors.get::<V>(group).mix(color, places.weights.get(group));
            }
            colors.set(group, color);
        }
        strays
    }

    #[inline(always)]
    fn address<V: Lanes>(
        self,
        unit: &Unit,
        places: &Places,
        positions: &mut [Strip; 2],
        gather: &mut Gather<'_, V>,
    ) -> u32 {
        let (filter, table) = (self.filter, &unit.texture.levels);
        let first_level = usize::from(unit.first_level) + usize::from(self.is_coarse);
        let (ends, mut strays) = (each!(axis < 2, Ends::new(unit, axis, filter)), 0);
        for group in BitIter::from(self.groups) {
            let levels = V::from_quads(each!(quad < V::QUADS, {
                let finer =
                    places.levels.lane::<V>(group / V::GROUPS, 4 * quad + group % V::GROUPS);
                &table[(first_level + finer as usize) % table.len()]
            }));
            let [width, height, stride, offset] = each!(i < 4, levels.spread_in_quads(i));
            let [(x, off_x), (y, off_y)] = each!(axis < 2, {
                ends[axis].position(filter, places.coords[axis].get(group), [width, height][axis])
            });
            if ends[0].stray | ends[1].stray {
                let [x, y] = each!(axis < 2, ends[axis].stray & ![off_x, off_y][axis].is_zero());
                strays |= u32::from(x | y) << group;
            }
            let first = offset + axis::texel(x) + axis::texel(y).dot16(stride);
            gather.push(first);
            if filter == Filter::Linear {
                gather.push(first + stride);
                each!(i < 2, positions[i].set(group, [x, y][i]));
            }
        }
        strays
    }
}
