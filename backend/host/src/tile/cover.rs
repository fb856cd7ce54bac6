//! Which blocks of a tile a triangle may cover.

use std::ops::Range;

use bytemuck::Zeroable;
use tilepipe_simd::kernels::coverage::TileEdge;
use tilepipe_simd::{Lanes, MOST_LANES, each};

use crate::grid::{MOST_BLOCKS, TILE, block_size, columns, lane_pixels};
use crate::primitive::Primitive;

/// The first and last column and row of some blocks of a tile.
#[derive(Clone, Copy)]
pub struct Area {
    pub first: [u32; 2],
    pub last: [u32; 2],
}

impl Area {
    pub const EMPTY: Self = Self { first: [TILE; 2], last: [0; 2] };

    /// The blocks of a primitive's bounds, which reach the tile.
    #[inline(always)]
    pub fn of<V: Lanes>(primitive: &Primitive, origin: [u32; 2]) -> Self {
        let (start, last, size) = (primitive.start, primitive.last, block_size::<V>());
        Self {
            first: each!(
                axis < 2,
                u32::from(start[axis]).saturating_sub(origin[axis]) / size[axis]
            ),
            last: each!(
                axis < 2,
                (u32::from(last[axis]) - origin[axis]).min(TILE - 1) / size[axis]
            ),
        }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self {
            first: each!(axis < 2, self.first[axis].min(other.first[axis])),
            last: each!(axis < 2, self.last[axis].max(other.last[axis])),
        }
    }

    /// Its columns and rows, if it has any.
    #[inline(always)]
    pub fn size(self) -> [u32; 2] {
        each!(axis < 2, self.last[axis] - self.first[axis] + 1)
    }

    #[inline(always)]
    pub fn rows(self) -> Range<u32> {
        self.first[1]..self.last[1] + 1
    }

    /// The blocks of one of its rows.
    #[inline(always)]
    pub fn blocks<V: Lanes>(self, row: u32) -> Range<usize> {
        let start = row as usize * columns::<V>();
        start + self.first[0] as usize..start + self.last[0] as usize + 1
    }
}

/// Whole vectors are written from any block on.
const ROOM: usize = MOST_BLOCKS + MOST_LANES;

/// The blocks that lie outside none of a triangle's edges. To list them first leaves one loop over
/// the triangle, and so one exit to mispredict.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct Touched {
    list: [u32; ROOM],
    /// Each edge's greatest value in each block.
    greatest: [[u32; ROOM]; 3],
}

/// The listed blocks of one triangle.
pub struct Cover<'a, V> {
    pub blocks: &'a [u32],
    greatest: &'a [[u32; ROOM]; 3],
    /// From an edge's greatest value in a block to its value at each lane.
    to_lanes: [V; 3],
}

impl Touched {
    /// Tests a vector of neighbouring blocks at a time.
    #[inline(always)]
    pub fn find<V: Lanes>(&mut self, edges: [TileEdge; 3], area: Area) -> Cover<'_, V> {
        let [width, height] = block_size::<V>();
        let across = V::from_fn(|lane| lane as u32);
        let reach = each!(i < 3, edges[i].greatest([width as i32 - 1, height as i32 - 1]));
        let steps = each!(i < 3, V::int(edges[i].b * height as i32));
        let (mut column, mut len) = (area.first[0], 0);
        while column <= area.last[0] {
            let within = V::ALL & ((2 << (area.last[0] - column)) - 1);
            let xs = (across + V::splat(column)).shl(width.ilog2());
            let mut values = each!(i < 3, {
                let TileEdge { a, b, .. } = edges[i];
                V::int(a).times(xs) + V::int(reach[i] + b * (area.first[1] * height) as i32)
            });
            for row in area.rows() {
                let block = (row as usize * columns::<V>() + column as usize) % MOST_BLOCKS;
                each!(i < 3, values[i].store(&mut self.greatest[i][block..], 0));
                // A triangle is convex, so these are neighbours.
                let touched = !(values[0] | values[1] | values[2]).bits() & within;
                let first = V::splat(block as u32 + touched.trailing_zeros());
                (first + across).store(&mut self.list[len..], 0);
                len += touched.count_ones() as usize;
                values = each!(i < 3, values[i] + steps[i]);
            }
            column += V::COUNT as u32;
        }
        Cover {
            blocks: &self.list[..len],
            greatest: &self.greatest,
            to_lanes: each!(i < 3, {
                let TileEdge { a, b, .. } = edges[i];
                let ([x, y], [far_x, far_y]) = (lane_pixels::<V>(), [width - 1, height - 1]);
                from_best(V::int(a), x, far_x) + from_best(V::int(b), y, far_y)
            }),
        }
    }
}

/// The change along one axis from the pixel of a block where an edge is greatest to each lane.
#[inline(always)]
fn from_best<V: Lanes>(slope: V, lanes: V, last: u32) -> V {
    slope.times(lanes - V::splat(last).without(slope.signed_shr(31)))
}

impl<V: Lanes> Cover<'_, V> {
    /// The mask of a listed block's lanes that lie outside an edge.
    #[inline(always)]
    pub fn missed(&self, block: usize) -> V {
        let [a, b, c] =
            each!(i < 3, V::splat(self.greatest[i][block % MOST_BLOCKS]) + self.to_lanes[i]);
        a | b | c
    }
}
