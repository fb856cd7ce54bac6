//! Culling and set-up, a vector of triangles at a time. Points, lines and triangles that need
//! clipping go through the definition, [`Setup::primitive`].

use bit_iter::BitIter;
use tilepipe_pipe::fixed::{SUBPIXEL_BITS, Setup};
use tilepipe_simd::{Lanes, each};

use super::vertex::{OUT_OF_DEPTH, Vertices};
use crate::primitive::Primitive;
use crate::shader::Draw;

const PIXEL: i32 = 1 << SUBPIXEL_BITS;
/// How many primitives ahead their room is prefetched.
const AHEAD: usize = 16;

/// Where a segment's primitives go.
struct Sink<'a> {
    primitives: &'a mut Vec<Primitive>,
    segment: u16,
    first_block: u32,
    /// Blocks of varyings in a vertex.
    blocks: u32,
}

impl Vertices {
    #[inline(always)]
    pub fn set_up<V: Lanes>(
        &self,
        draw: &Draw<'_>,
        first_block: usize,
        segment: u16,
        primitives: &mut Vec<Primitive>,
    ) {
        let blocks = draw.program.varying_sources.len() as u32;
        let mut sink = Sink { primitives, segment, first_block: first_block as u32, blocks };
        if draw.call.topology.corners() < 3 || !self.fast_paths {
            for &slots in &self.assembly.corners()[..self.assembly.primitives] {
                self.set_up_one(draw, slots, &mut sink);
            }
            return;
        }
        let (setup, window) = (&draw.state.setup, &self.positions.window[..]);
        for (group, slots) in self.assembly.corner_groups::<V>().iter().enumerate() {
            let corners = each!(i < 3, {
                V::columns(each!(lane < V::COUNT, &window[slots[lane][i] as usize]))
            });
            let triangles = Triangles::new(setup, corners);
            let [a, b, c] = each!(i < 3, corners[i][3]);
            let in_depth = (a & b & c & V::splat(OUT_OF_DEPTH)).equals(V::zero());
            let hidden = (a & b & c).without(in_depth);
            let live = !(u32::MAX << (self.assembly.primitives - V::COUNT * group).min(V::COUNT));
            let unprojected = (a | b | c).bits();
            let clipped = unprojected & !hidden.bits() & live;
            let kept = triangles.kept.bits() & !unprojected & live;
            if kept | clipped == 0 {
                continue;
            }
            // Another thread may have read this room last.
            let room =
                sink.primitives.spare_capacity_mut().get(AHEAD..AHEAD + kept.count_ones() as usize);
            V::prefetch_to_write(room.unwrap_or_default());
            let records = triangles.records(setup, slots, &sink);
            for lane in BitIter::from(kept | clipped).map(|lane| lane % V::COUNT) {
                if clipped >> lane & 1 == 0 {
                    // Written in place: a copy would load at once what was just stored in parts.
                    let record: &mut [[u32; 4]; 6] =
                        bytemuck::cast_mut(sink.primitives.push_mut(Primitive::default()));
                    each!(i < 6, record[i] = records[i][lane % 4].as_ref().as_chunks().0[lane / 4]);
                } else {
                    self.set_up_one(draw, slots[lane], &mut sink);
                }
            }
        }
    }

    #[inline(never)]
    fn set_up_one(&self, draw: &Draw<'_>, slots: [u32; 3], sink: &mut Sink<'_>) {
        let [(a, point_size), (b, _), (c, _)] = slots.map(|slot| self.positions.clip(slot));
        let vertices = slots.map(|slot| (sink.first_block + slot * sink.blocks) as u16);
        draw.state.setup.primitive(draw.call.topology, [a, b, c], point_size, |triangle| {
            sink.primitives.push(Primitive::new(&triangle, vertices, sink.segment));
        });
    }
}

/// A triangle for each lane, in the window.
struct Triangles<V> {
    /// Each corner's x, y, depth and `1 / w`.
    corners: [[V; 4]; 3],
    doubled_area: V,
    /// Masks.
    front: V,
    small: V,
    kept: V,
    /// The first and last pixel of the bounds, along each axis.
    bounds: [[V; 2]; 2],
}

impl<V: Lanes> Triangles<V> {
    #[inline(always)]
    fn new(setup: &Setup, corners: [[V; 4]; 3]) -> Self {
        let [a, b, c] = corners;
        let doubled_area = (b[0] - a[0]).cross(c[1] - a[1], c[0] - a[0], b[1] - a[1]);
        let flag = |set: bool| -i32::from(set);
        let rasterizer = &setup.rasterizer;
        let front = doubled_area.signed_shr(31) ^ V::int(flag(rasterizer.front_ccw));
        let culled =
            front.select(V::int(flag(rasterizer.cull_front)), V::int(flag(rasterizer.cull_back)));
        let mut dropped = culled | doubled_area.fabs().equals(V::zero());
        let mut small = V::int(flag(setup.samples == 1));

        let [first_sample, last_sample] =
            if setup.samples > 1 { [32, 224] } else { [PIXEL / 2; 2] };
        let limits = [[setup.bounds.x, setup.bounds.width], [setup.bounds.y, setup.bounds.height]];
        let bounds = each!(axis < 2, {
            let [least, most] =
                [a[axis].min(b[axis]).min(c[axis]), a[axis].max(b[axis]).max(c[axis])];
            let low = (least + V::int(PIXEL - 1 - last_sample)).signed_shr(SUBPIXEL_BITS);
            let high = (most - V::int(first_sample)).signed_shr(SUBPIXEL_BITS);
            let [start, size] = limits[axis];
            let [first, last] =
                [low.max(V::splat(start)), high.min(V::splat((start + size).wrapping_sub(1)))];
            dropped = dropped | first.above(last);
            let fits = V::int(Primitive::SMALL_SIZE).above(high - low);
            small = small & fits & first.equals(low) & last.equals(high);
            [first, last]
        });
        Self { corners, doubled_area, front, small, kept: dropped.not(), bounds }
    }

    /// Each lane's [`Primitive`], four words at a time. Those of lane `4 * q + n` are in quad `q`
    /// of vector `n`.
    #[inline(always)]
    fn records(
        &self,
        setup: &Setup,
        slots: &V::PerLane<[u32; 3]>,
        sink: &Sink<'_>,
    ) -> [[V::PerLane<u32>; 4]; 6] {
        let [a, b, c] = self.corners;
        let scale = V::float(PIXEL as f32).fdiv(self.doubled_area);
        let slopes = [[c[1] - a[1], a[1] - b[1]], [a[0] - c[0], b[0] - a[0]]];
        let slopes = each!(axis < 2, each!(i < 2, slopes[axis][i].to_float().fmul(scale)));
        let zero = V::zero();
        let mut depth = plane([a[2], b[2], c[2]], slopes);
        let steepest = depth[1].fabs().fmax(depth[2].fabs());
        let factor = V::float(setup.rasterizer.offset_factor);
        depth[0] = depth[0].fadd(steepest.fma(factor, V::float(setup.depth_bias)));
        let q = plane([a[3], b[3], c[3]], slopes);
        let [u, v] = [plane([zero, b[3], zero], slopes), plane([zero, zero, c[3]], slopes)];
        let origin = each!(axis < 2, a[axis].to_float().fmul(V::float(1.0 / PIXEL as f32)));

        let [first, second, third] = each!(i < 3, {
            V::from_fn(|lane| slots[lane][i]).dot16(V::splat(sink.blocks))
                + V::splat(sink.first_block)
        });
        let tag = V::splat(sink.segment.into())
            | self.front & V::splat(Primitive::FRONT.into())
            | self.small & V::splat(Primitive::SMALL.into());
        let [start, last] = each!(end < 2, pair(self.bounds[0][end], self.bounds[1][end]));
        let o = self.outline(start);
        let [vertices, rest] = [pair(first, second), pair(third, tag)];
        let words = [
            [o[0], o[1], o[2], o[3]],
            [o[4], o[5], start, last],
            [origin[0], origin[1], q[0], q[1]],
            [q[2], u[0], u[1], u[2]],
            [v[0], v[1], v[2], depth[0]],
            [depth[1], depth[2], vertices, rest],
        ];
        each!(i < 6, {
            let vectors = V::transpose_quads(words[i]);
            each!(lane < 4, vectors[lane].lanes())
        })
    }

    /// [`Primitive::outline`], given the first pixel of the bounds.
    #[inline(always)]
    fn outline(&self, start: V) -> [V; 6] {
        let [a, b, c] = self.corners;
        let clockwise = self.doubled_area;
        let points = [
            [a[0], a[1]],
            each!(axis < 2, clockwise.select(c[axis], b[axis])),
            each!(axis < 2, clockwise.select(b[axis], c[axis])),
        ];
        let center = each!(axis < 2, self.bounds[axis][0].shl(SUBPIXEL_BITS) + V::int(PIXEL / 2));
        let [first, second, third] = each!(i < 3, {
            let [from, to] = [points[i], points[(i + 1) % 3]];
            let slope = [from[1] - to[1], to[0] - from[0]];
            let slopes = pair(slope[0], slope[1]);
            let loses_ties = V::int(1).above(slope[0].shl(16) + slope[1]);
            let at_start =
                slopes.dot16(pair(center[0] - from[0], center[1] - from[1])) + loses_ties;
            [slopes, at_start.signed_shr(SUBPIXEL_BITS) - slopes.dot16(start)]
        });
        let small = self.small;
        [
            small.select(first[0], points[0][0]),
            small.select(second[0], points[0][1]),
            small.select(third[0], points[1][0]),
            small.select(first[1], points[1][1]),
            small.select(second[1], points[2][0]),
            small.select(third[1], points[2][1]),
        ]
    }
}

/// Two 16-bit halves as one lane.
#[inline(always)]
fn pair<V: Lanes>(low: V, high: V) -> V {
    low & V::splat(0xffff) | high.shl(16)
}

/// The base and slopes of a value at the corners, from the slopes of the last two corners' weights.
#[inline(always)]
fn plane<V: Lanes>([a, b, c]: [V; 3], slopes: [[V; 2]; 2]) -> [V; 3] {
    let [dx, dy] = each!(axis < 2, c.fsub(a).fma(slopes[axis][1], b.fsub(a).fmul(slopes[axis][0])));
    [a, dx, dy]
}
