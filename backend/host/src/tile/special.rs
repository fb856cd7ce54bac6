//! Fills the input rows of fragments that are not plain varyings.

use tilepipe_clif::Row;
use tilepipe_simd::kernels::interpolate::{Barycentrics, plane_at, varying};
use tilepipe_simd::{Lanes, each};

use super::centroid;
use super::entry::Entry;
use super::interpolate::lane_entries;
use super::visibility::Owners;
use crate::grid::block_places;
use crate::merge::{self, Group, Tile};
use crate::program::Special;
use crate::row::store;
use crate::shader::Draw;

/// Each lane's primitive.
type Entries<'a, V> = <V as Lanes>::PerLane<&'a Entry<'a>>;

#[inline(always)]
fn gather<V: Lanes>(entries: &Entries<'_, V>) -> Barycentrics<V> {
    let [[x, y, q0, q1], [q2, u0, u1, u2], [v0, v1, v2, _]] = each!(i < 3, {
        V::columns(each!(lane < V::COUNT, &entries[lane].primitive.plane_words()[i]))
    });
    Barycentrics { origin: [x, y], inverse_w: [q0, q1, q2], weights: [[u0, u1, u2], [v0, v1, v2]] }
}

#[inline(always)]
fn centers<V: Lanes>(origin: [u32; 2], group: &Group) -> [V; 2] {
    let places = block_places::<V>(group.block as usize);
    each!(axis < 2, places[axis].fadd(V::float(origin[axis] as f32 + 0.5)))
}

/// The primitives of one draw's groups.
#[derive(Clone, Copy)]
pub struct Specials<'a> {
    pub draw: &'a Draw<'a>,
    pub entries: &'a [Entry<'a>],
    /// If its groups can be mixed.
    pub owners: Option<Owners<'a>>,
}

impl Specials<'_> {
    /// For a span whose batches are `stride` rows apart.
    #[inline(always)]
    pub fn fill<V: Lanes>(
        &self,
        span: &[Group],
        tile: &Tile<'_>,
        (rows, stride): (&mut [Row], usize),
    ) {
        for &(row, special) in &self.draw.program.specials {
            macro_rules! fill {
                (|$group:pat_param| $value:expr) => {
                    for (batch, groups) in span.chunks_exact(V::GROUPS).enumerate() {
                        let row = &mut rows[batch * stride + row];
                        for (index, $group) in groups.iter().enumerate() {
                            store(row, index, $value);
                        }
                    }
                };
            }
            match special {
                Special::Center(0) => fill!(|group| centers::<V>(tile.origin, group)[0]),
                Special::Center(_) => fill!(|group| centers::<V>(tile.origin, group)[1]),
                Special::Constant(value) => fill!(|_| V::float(value)),
                Special::Framebuffer { target, channel } => {
                    fill!(|group| merge::fetch::<V>(tile, target, channel, group.block as usize));
                }
                _ => fill!(|group| self.of_primitives::<V>(special, group, tile.origin)),
            }
        }
    }

    /// Each group of a multisampled draw has one primitive.
    #[inline(always)]
    pub fn move_to_centroids<V: Lanes>(&self, batch: &[Group], origin: [u32; 2], rows: &mut [Row]) {
        let program = self.draw.program;
        for (index, group) in batch.iter().enumerate() {
            let entry = &self.entries[group.entry as usize];
            let places = centroid::places::<V>(entry.primitive, origin, group.block as usize);
            let weights = gather::<V>(&each!(_lane < V::COUNT, entry)).perspective(places);
            for &at in &program.centroids {
                let corners = each!(corner < 3, V::splat(entry.corners(at / 4)[corner][at % 4]));
                store(&mut rows[program.varying_rows[at]], index, varying(corners, weights));
            }
        }
    }

    #[inline(always)]
    fn of_primitives<V: Lanes>(&self, special: Special, group: &Group, origin: [u32; 2]) -> V {
        let (indices, centers) = (lane_entries::<V>(group, self.owners), centers(origin, group));
        if let Special::Flat(at) = special
            && (indices ^ V::splat(group.entry)).is_zero()
        {
            return V::splat(self.entries[group.entry as usize].corners(at / 4)[2][at % 4]);
        }
        let indices = indices.lanes();
        let entries = each!(lane < V::COUNT, &self.entries[indices[lane] as usize]);
        match special {
            Special::Center(_) | Special::Constant(_) | Special::Framebuffer { .. } => {
                unreachable!("these need no primitive")
            }
            Special::Face => V::from_fn(|lane| {
                if entries[lane].primitive.is_front() { 1f32 } else { -1f32 }.to_bits()
            }),
            Special::Depth => {
                let plane =
                    each!(i < 3, V::from_fn(|lane| entries[lane].primitive.depth[i].to_bits()));
                plane_at(plane, gather::<V>(&entries).offset(centers))
            }
            Special::InverseW => {
                let planes = gather::<V>(&entries);
                plane_at(planes.inverse_w, planes.offset(centers))
            }
            Special::PointCoord(axis) => {
                let planes = gather::<V>(&entries);
                plane_at(planes.weights[axis], planes.offset(centers))
            }
            Special::Flat(index) => corner_values::<V>(&entries, index)[2],
            Special::Linear(index) => {
                let (planes, w) = (
                    gather::<V>(&entries),
                    corner_values::<V>(&entries, self.draw.program.vertex_w),
                );
                let offset = planes.offset(centers);
                // A point's weights are its point coordinate, and have no `w` in them.
                let is_point = self.draw.call.topology.corners() == 1;
                let weights = each!(corner < 2, {
                    plane_at(planes.weights[corner], offset).fmul(if is_point {
                        V::float(1.0)
                    } else {
                        w[corner + 1]
                    })
                });
                varying(corner_values::<V>(&entries, index), weights)
            }
        }
    }
}

/// One varying at the three vertices of each lane's primitive.
#[inline(always)]
fn corner_values<V: Lanes>(entries: &Entries<'_, V>, varying: usize) -> [V; 3] {
    let mut values = [V::zero().lanes(); 3];
    for (lane, entry) in entries.as_ref().iter().enumerate() {
        for (values, corner) in values.iter_mut().zip(entry.corners(varying / 4)) {
            values[lane] = corner[varying % 4];
        }
    }
    each!(corner < 3, V::new(values[corner]))
}
