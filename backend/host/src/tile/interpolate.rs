//! Fills the input rows of a batch of fragments.
//!
//! Where all lanes of a batch or of a group have one primitive, its values are broadcast. Otherwise
//! each lane fetches its own, so that small triangles waste no lanes.

use tilepipe_clif::Row;
use tilepipe_pipe::ir::Vec4;
use tilepipe_simd::kernels::interpolate::{self, Barycentrics, plane_at, varying};
use tilepipe_simd::{Lanes, each, kernel};

use super::centroid;
use super::entry::Entry;
use super::visibility::Visibility;
use crate::grid::block_pixels;
use crate::merge::{self, Group, Groups, Tile};
use crate::primitive::Primitive;
use crate::program::Special;
use crate::row::store;
use crate::shader::Draw;

/// What one draw's groups refer to.
pub struct Fragments<'a> {
    pub draw: &'a Draw<'a>,
    pub derived: &'a [Vec4],
    pub entries: &'a [Entry<'a>],
    pub visibility: &'a Visibility,
}

/// Each lane's primitive.
type Entries<'a, V> = <V as Lanes>::PerLane<&'a Entry<'a>>;

#[inline(always)]
fn broadcast<V: Lanes>(primitive: &Primitive) -> Barycentrics<V> {
    Barycentrics {
        origin: each!(axis < 2, V::float(primitive.origin[axis])),
        inverse_w: each!(i < 3, V::float(primitive.inverse_w[i])),
        weights: each!(corner < 2, each!(i < 3, V::float(primitive.weights[corner][i]))),
    }
}

#[inline(always)]
fn gather<V: Lanes>(entries: &Entries<'_, V>) -> Barycentrics<V> {
    let [[x, y, q0, q1], [q2, u0, u1, u2], [v0, v1, v2, _]] = each!(i < 3, {
        V::columns(each!(lane < V::COUNT, &entries[lane].primitive.plane_words()[i]))
    });
    Barycentrics { origin: [x, y], inverse_w: [q0, q1, q2], weights: [[u0, u1, u2], [v0, v1, v2]] }
}

#[inline(always)]
fn centers<V: Lanes>(origin: [u32; 2], group: &Group) -> [V; 2] {
    let pixels = block_pixels::<V>(origin, group.block as usize);
    each!(axis < 2, interpolate::centers(pixels[axis]))
}

impl<'a> Fragments<'a> {
    #[inline(always)]
    pub fn interpolate<V: Lanes>(&self, batch: &Groups<V>, tile: &Tile<'_>, rows: &mut [Row]) {
        let program = self.draw.program;
        if !program.varying_rows.is_empty() {
            let first = batch[0].entries[0];
            let mut is_one = true;
            each!(index < V::GROUPS, is_one &= batch[index].has_only::<V>(first));
            if is_one {
                let mut centers = each!(index < V::GROUPS, centers(tile.origin, &batch[index]));
                self.one_primitive::<V>(first, centers.as_mut(), 0, rows);
            } else {
                for (index, group) in batch.as_ref().iter().enumerate() {
                    let centers = centers::<V>(tile.origin, group);
                    if group.has_only::<V>(group.entries[0]) {
                        self.one_primitive::<V>(group.entries[0], &mut [centers], index, rows);
                    } else {
                        self.many_primitives(&self.lane_entries::<V>(group), centers, index, rows);
                    }
                }
            }
        }
        if !program.centroids.is_empty() && tile.targets.samples > 1 {
            kernel!(V, self.move_to_centroids::<V>(batch, tile.origin, rows));
        }
        for &(row, special) in &program.specials {
            if let Special::Center(axis) = special {
                for (index, group) in batch.as_ref().iter().enumerate() {
                    let [x, y] = centers::<V>(tile.origin, group);
                    store(&mut rows[row], index, if axis == 0 { x } else { y });
                }
            } else {
                kernel!(V, {
                    for (index, group) in batch.as_ref().iter().enumerate() {
                        store(&mut rows[row], index, self.special::<V>(special, group, tile));
                    }
                });
            }
        }
    }

    /// Each group of a multisampled draw has one primitive.
    #[inline(always)]
    fn move_to_centroids<V: Lanes>(&self, batch: &Groups<V>, origin: [u32; 2], rows: &mut [Row]) {
        let program = self.draw.program;
        for (index, group) in batch.as_ref().iter().enumerate() {
            let entry = &self.entries[group.entries[0] as usize];
            let places = centroid::places::<V>(entry.primitive, origin, group.block as usize);
            let weights = broadcast::<V>(entry.primitive).perspective(places);
            for &at in &program.centroids {
                let corners = each!(corner < 3, V::splat(entry.corners(at / 4)[corner][at % 4]));
                store(&mut rows[program.varying_rows[at]], index, varying(corners, weights));
            }
        }
    }

    /// Fills a group for each of `centers`, from `first_group` on.
    #[inline(always)]
    fn one_primitive<V: Lanes>(
        &self,
        entry: u32,
        centers: &mut [[V; 2]],
        first_group: usize,
        rows: &mut [Row],
    ) {
        let entry = &self.entries[entry as usize];
        let planes = broadcast::<V>(entry.primitive);
        for group in centers.iter_mut() {
            *group = planes.perspective(*group);
        }
        let weights = &*centers;
        let places = &self.draw.program.varying_rows[..];
        let [a, b, c] = each!(corner < 3, {
            let first = usize::from(entry.primitive.vertices[corner]);
            &entry.varyings[first..].as_flattened()[..places.len()]
        });
        for (index, &place) in places.iter().enumerate() {
            let corners = [V::splat(a[index]), V::splat(b[index]), V::splat(c[index])];
            let row = &mut rows[place];
            for (group, &weights) in weights.iter().enumerate() {
                store(row, (first_group + group) % V::GROUPS, varying(corners, weights));
            }
        }
    }

    /// Interpolates four varyings of one lane in each quad, then transposes.
    #[inline(always)]
    fn many_primitives<V: Lanes>(
        &self,
        entries: &Entries<'_, V>,
        centers: [V; 2],
        group: usize,
        rows: &mut [Row],
    ) {
        let weights = gather::<V>(entries).perspective(centers);
        let weights = each!(lane < 4, each!(corner < 2, weights[corner].spread_in_quads(lane)));
        for (index, places) in self.draw.program.varying_rows.chunks(4).enumerate() {
            let values = V::transpose_quads(each!(lane < 4, {
                let quads = each!(quad < V::QUADS, entries[4 * quad + lane].corners(index));
                let corners =
                    each!(corner < 3, V::from_quads(each!(quad < V::QUADS, quads[quad][corner])));
                varying(corners, weights[lane])
            }));
            for (&place, value) in places.iter().zip(values) {
                store(&mut rows[place], group, value);
            }
        }
    }

    #[inline(always)]
    fn lane_entries<V: Lanes>(&self, group: &Group) -> Entries<'a, V> {
        let indices = if group.entries[1] == Group::PER_PIXEL {
            let marks = self.visibility.entries(group.block as usize);
            group.covered::<V>(0).select(marks, V::splat(group.entries[0]))
        } else {
            V::from_fn(|lane| group.entries[lane / 4])
        };
        let (indices, entries) = (indices.lanes(), self.entries);
        each!(lane < V::COUNT, &entries[indices[lane] as usize])
    }

    #[inline(always)]
    fn special<V: Lanes>(&self, special: Special, group: &Group, tile: &Tile<'_>) -> V {
        if let Special::Flat(at) = special
            && group.has_only::<V>(group.entries[0])
        {
            return V::splat(self.entries[group.entries[0] as usize].corners(at / 4)[2][at % 4]);
        }
        let (entries, centers) = (self.lane_entries::<V>(group), centers::<V>(tile.origin, group));
        match special {
            Special::Center(axis) => centers[axis],
            Special::Constant(value) => V::float(value),
            Special::Framebuffer { target, channel } => {
                merge::fetch(tile, target, channel, group.block as usize)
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
