//! Fills the rows of the varyings that have perspective.
//!
//! Where a group has one primitive, its values are broadcast. In a mixed group each quad or each lane
//! fetches its own, so that small triangles waste no lanes.

use bit_iter::BitIter;
use tilepipe_clif::Row;
use tilepipe_simd::kernels::interpolate::perspective;
use tilepipe_simd::{Array, Lanes, each};

use super::interpolants::{Interpolants, Triple};
use super::visibility::Owners;
use crate::grid::block_places;
use crate::merge::Group;
use crate::row::store;
use crate::span::Strip;

/// The varyings of one draw.
#[derive(Clone, Copy)]
pub struct Varyings<'a> {
    pub tables: &'a Interpolants,
    /// The row of each in a batch.
    pub places: &'a [usize],
    /// The rows from batch to batch.
    pub stride: usize,
}

/// The weights of the second and third vertex in a block, given the three vectors of four words
/// of [`Interpolants::planes`].
#[inline(always)]
fn weights<V: Lanes>(planes: [[V; 4]; 3], group: &Group) -> [V; 2] {
    let [[x, y, q0, q1], [q2, u0, u1, u2], [v0, v1, v2, _]] = planes;
    let [column, row] = block_places::<V>(group.block as usize);
    perspective([q0, q1, q2], [[u0, u1, u2], [v0, v1, v2]], [x.fadd(column), y.fadd(row)])
}

#[inline(always)]
fn varying<V: Lanes>([first, to_second, to_third]: [V; 3], [second, third]: [V; 2]) -> V {
    third.fma(to_third, second.fma(to_second, first))
}

impl Varyings<'_> {
    /// For whole batches of groups that have one primitive each.
    #[inline(always)]
    pub fn by_group<V: Lanes>(self, groups: &[Group], strips: &mut [Strip; 2], rows: &mut [Row]) {
        let (batches, mut single) = (V::PerGroup::<Group>::chunks(groups), 0u32);
        for (index, batch) in batches.iter().enumerate() {
            let mut differences = 0;
            each!(i < V::GROUPS, differences |= batch[i].entry ^ batch[0].entry);
            single |= u32::from(differences == 0) << index;
        }
        // Two passes in place of a branch, which would often be mispredicted.
        self.batches::<V, true>(batches, single, strips, rows);
        self.batches::<V, false>(batches, !single & ((1 << batches.len()) - 1), strips, rows);
    }

    /// For the `chosen` batches. If each has a `SINGLE` primitive, its groups share their loads.
    #[inline(always)]
    fn batches<V: Lanes, const SINGLE: bool>(
        self,
        batches: &[V::PerGroup<Group>],
        chosen: u32,
        strips: &mut [Strip; 2],
        rows: &mut [Row],
    ) {
        #[inline(always)]
        fn own<'a, V: Lanes, const SINGLE: bool>(
            table: &'a [Triple],
            groups: &V::PerGroup<Group>,
        ) -> V::PerGroup<&'a Triple> {
            each!(i < V::GROUPS, &table[groups[if SINGLE { 0 } else { i }].entry as usize])
        }
        if chosen == 0 {
            return;
        }
        let planes = self.tables.planes();
        for batch in BitIter::from(chosen) {
            let groups = &batches[batch];
            let own = own::<V, SINGLE>(planes, groups);
            let weights = each!(index < V::GROUPS, {
                weights(each!(i < 3, each!(j < 4, V::splat(own[index][i][j]))), &groups[index])
            });
            each!(i < V::GROUPS, {
                each!(corner < 2, strips[corner].set(batch * V::GROUPS + i, weights[i][corner]));
            });
        }
        for batch in BitIter::from(chosen) {
            let rows = &mut rows[batch * self.stride..];
            let weights: V::PerGroup<[V; 2]> =
                each!(i < V::GROUPS, each!(corner < 2, strips[corner].get(batch * V::GROUPS + i)));
            for (table, places) in self.places.chunks(4).enumerate() {
                let own = own::<V, SINGLE>(self.tables.varyings(table), &batches[batch]);
                for (component, &place) in (0..4).zip(places) {
                    let values = each!(i < V::GROUPS, {
                        varying(each!(part < 3, V::splat(own[i][part][component])), weights[i])
                    });
                    each!(i < V::GROUPS, store(&mut rows[place], i, values[i]));
                }
            }
        }
    }

    /// For groups in which each quad has one primitive.
    #[inline(always)]
    pub fn by_quad<V: Lanes>(self, groups: &[Group], owners: Owners<'_>, rows: &mut [Row]) {
        #[inline(always)]
        fn spread<V: Lanes>(table: &[Triple], entries: V::PerQuad<usize>) -> [[V; 4]; 3] {
            each!(part < 3, {
                let quads = V::from_quads(each!(quad < V::QUADS, &table[entries[quad]][part]));
                each!(lane < 4, quads.spread_in_quads(lane))
            })
        }
        let planes = self.tables.planes();
        for (index, group) in groups.iter().enumerate() {
            let entries = each!(quad < V::QUADS, {
                // A quad without lanes follows another, and a group without any takes what it finds.
                let lanes = (group.coverage | group.coverage << V::COUNT) >> (4 * quad);
                let lane = lanes.trailing_zeros() + 4 * quad as u32;
                (owners.of_lane::<V>(group.block as usize, lane) as usize).min(planes.len() - 1)
            });
            let weights = weights::<V>(spread::<V>(planes, entries), group);
            let rows = &mut rows[index / V::GROUPS * self.stride..];
            for (table, places) in self.places.chunks(4).enumerate() {
                let parts = spread::<V>(self.tables.varyings(table), entries);
                each!(component < 4, {
                    if let Some(&place) = places.get(component) {
                        let value = varying(each!(part < 3, parts[part][component]), weights);
                        store(&mut rows[place], index % V::GROUPS, value);
                    }
                });
            }
        }
    }

    /// For any groups. It interpolates four varyings of one lane in each quad, and then transposes.
    #[inline(always)]
    pub fn by_lane<V: Lanes>(
        self,
        groups: &[Group],
        owners: Owners<'_>,
        [seconds, thirds, all_entries]: &mut [Strip; 3],
        rows: &mut [Row],
    ) {
        for (index, group) in groups.iter().enumerate() {
            all_entries.set(index, lane_entries::<V>(group, Some(owners)));
        }
        let planes = self.tables.planes();
        for (index, group) in groups.iter().enumerate() {
            let own = each!(lane < V::COUNT, &planes[all_entries.lane::<V>(index, lane) as usize]);
            let columns = each!(part < 3, V::columns(each!(lane < V::COUNT, &own[lane][part])));
            let [second, third] = weights(columns, group);
            seconds.set(index, second);
            thirds.set(index, third);
        }
        for (table, places) in self.places.chunks(4).enumerate() {
            let table = self.tables.varyings(table);
            for index in 0..groups.len() {
                let weights: [V; 2] = [seconds.get(index), thirds.get(index)];
                let values = V::transpose_quads(each!(lane < 4, {
                    let own = each!(quad < V::QUADS, {
                        &table[all_entries.lane::<V>(index, 4 * quad + lane) as usize]
                    });
                    let parts =
                        each!(part < 3, V::from_quads(each!(quad < V::QUADS, &own[quad][part])));
                    varying(parts, each!(corner < 2, weights[corner].spread_in_quads(lane)))
                }));
                let rows = &mut rows[index / V::GROUPS * self.stride..];
                each!(component < 4, {
                    if let Some(&place) = places.get(component) {
                        store(&mut rows[place], index % V::GROUPS, values[component]);
                    }
                });
            }
        }
    }
}

/// The entry of each lane of a group, which can be mixed only if there are `owners`.
#[inline(always)]
pub fn lane_entries<V: Lanes>(group: &Group, owners: Option<Owners<'_>>) -> V {
    let own = V::splat(group.entry);
    match owners {
        Some(owners) => group.covered::<V>(0).select(owners.of_block(group.block as usize), own),
        None => own,
    }
}
