//! Finds the blocks that triangles cover, and tests them.

use std::slice::from_ref;

use bytemuck::cast;
use tilepipe_pipe::fixed::{Edge, SUBPIXEL_BITS, sample_positions};
use tilepipe_simd::kernels::coverage::{TileEdge, outside};
use tilepipe_simd::kernels::interpolate::plane_at;
use tilepipe_simd::{Lanes, each, kernel};

use super::entry::Entry;
use crate::chunk::Chunk;
use crate::grid::{TILE, block_size, columns, lane_pixels};
use crate::merge::{AnyTests, NoTests, Tester, Tile};
use crate::primitive::Primitive;
use crate::shader::Draw;

const PIXEL: i32 = 1 << SUBPIXEL_BITS;
/// How many primitives are fetched before their turn: another thread may have set them up.
const LOOK_AHEAD: usize = 16;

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
    fn of<V: Lanes>(primitive: &Primitive, origin: [u32; 2]) -> Self {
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

    pub fn is_empty(self) -> bool {
        self.first[1] > self.last[1]
    }

    /// The blocks of one of its rows.
    #[inline(always)]
    pub fn blocks<V: Lanes>(self, row: u32) -> std::ops::Range<usize> {
        let start = row as usize * columns::<V>();
        start + self.first[0] as usize..start + self.last[0] as usize + 1
    }
}

/// Primitives of one draw that are yet to be rasterised.
#[derive(Clone, Copy)]
pub struct Feed<'a, 'list> {
    pub chunk: &'a Chunk,
    pub list: &'list [u16],
}

/// Where the lanes that pass go.
pub trait Sink {
    /// Takes a mask, which may be empty.
    fn take<V: Lanes>(&mut self, block: usize, entry: u32, passed: V);

    /// Whether it lacks room for a whole tile.
    #[inline(always)]
    fn is_full(&self) -> bool {
        false
    }
}

/// Rasterises one sample of the feed's primitives, until the sink is full. Each becomes an entry.
/// Returns the blocks within their bounds.
#[inline]
pub fn rasterize<'a, V: Lanes>(
    tile: &mut Tile<'_>,
    draw: &Draw<'_>,
    sample: usize,
    feed: &mut Feed<'a, '_>,
    entries: &mut Vec<Entry<'a>>,
    sink: &mut impl Sink,
) -> Area {
    let grid =
        Grid { origin: tile.origin, sample: sample_positions(draw.state.setup.samples)[sample] };
    draw.state.early.open::<V>(tile);
    match draw.state.early.on(tile, sample) {
        AnyTests { depth: None, stencil: None } => {
            kernel!(V, grid.rasterize::<V>(feed, entries, NoTests, sink))
        }
        AnyTests { depth: Some(test), stencil: None } if test.is_unorm() => {
            kernel!(V, grid.rasterize::<V>(feed, entries, test, sink))
        }
        tests => kernel!(V, grid.rasterize::<V>(feed, entries, tests, sink)),
    }
}

/// One sample of each pixel of a tile.
#[derive(Clone, Copy)]
struct Grid {
    /// The tile's first pixel.
    origin: [u32; 2],
    /// The sample's place in a pixel, in sub-pixels.
    sample: [i32; 2],
}

/// What happens to the covered blocks of one primitive.
struct Stamp<'a, V, T, S> {
    /// From the primitive's origin to each lane's sample in the tile's first block.
    offset: [V; 2],
    depth: [V; 3],
    front: bool,
    entry: u32,
    tester: &'a mut T,
    sink: &'a mut S,
}

impl<V: Lanes, T: Tester, S: Sink> Stamp<'_, V, T, S> {
    #[inline(always)]
    fn apply(&mut self, place: [u32; 2], covered: V) {
        let block = place[1] as usize * columns::<V>() + place[0] as usize;
        let offset = each!(axis < 2, {
            let pixels = place[axis] * block_size::<V>()[axis];
            self.offset[axis].fadd(V::float(AS_FLOAT[(pixels % TILE) as usize]))
        });
        let passed = self.tester.test(block, covered, plane_at(self.depth, offset), self.front);
        self.sink.take(block, self.entry, passed);
    }
}

/// Each distance within a tile. A load is quicker than a conversion.
const AS_FLOAT: [f32; TILE as usize] = {
    let (mut floats, mut pixels) = ([0.0; _], 0);
    while pixels < floats.len() {
        floats[pixels] = pixels as f32;
        pixels += 1;
    }
    floats
};

impl Grid {
    #[inline(always)]
    fn rasterize<'a, V: Lanes>(
        self,
        feed: &mut Feed<'a, '_>,
        entries: &mut Vec<Entry<'a>>,
        mut tester: impl Tester,
        sink: &mut impl Sink,
    ) -> Area {
        let (primitives, varyings) = (&feed.chunk.primitives[..], &feed.chunk.varyings[..]);
        let pixels = each!(axis < 2, V::splat(self.origin[axis]) + lane_pixels::<V>()[axis]);
        let samples = each!(
            axis < 2,
            pixels[axis].to_float().fadd(V::float(self.sample[axis] as f32 / PIXEL as f32))
        );
        let (mut all, mut list) = (Area::EMPTY, feed.list);
        for &index in list.iter().take(LOOK_AHEAD) {
            V::prefetch(from_ref(&primitives[usize::from(index)]));
        }
        while let Some((&index, rest)) = list.split_first().filter(|_| !sink.is_full()) {
            let primitive = &primitives[usize::from(index)];
            if let Some(&later) = list.get(LOOK_AHEAD) {
                V::prefetch(from_ref(&primitives[usize::from(later)]));
            }
            for vertex in primitive.vertices {
                if let Some(first) = varyings.get(usize::from(vertex)) {
                    V::prefetch(from_ref(first));
                }
            }
            let area = Area::of::<V>(primitive, self.origin);
            let mut stamp = Stamp {
                offset: each!(axis < 2, samples[axis].fsub(V::float(primitive.origin[axis]))),
                depth: each!(i < 3, V::float(primitive.depth[i])),
                front: primitive.is_front(),
                entry: entries.len() as u32,
                tester: &mut tester,
                sink,
            };
            if primitive.tag & Primitive::SMALL != 0 {
                small(primitive, pixels[0] | pixels[1].shl(16), area, &mut stamp);
            } else {
                self.large(primitive, area, &mut stamp);
            }
            entries.push(Entry { primitive, varyings });
            (all, list) = (all.union(area), rest);
        }
        feed.list = list;
        all
    }

    /// Skips the blocks of each row that lie outside an edge.
    #[inline(always)]
    fn large<V: Lanes>(
        self,
        primitive: &Primitive,
        area: Area,
        stamp: &mut Stamp<'_, V, impl Tester, impl Sink>,
    ) {
        let corners: [[i32; 2]; 3] = cast(primitive.outline);
        let edges = each!(i < 3, {
            TileEdge::new(Edge::new(corners[i], corners[(i + 1) % 3]), self.origin, self.sample)
        });
        let [width, height] = block_size::<V>();
        let [start, last] = [primitive.start, primitive.last];
        let bounds = each!(axis < 2, {
            let origin = self.origin[axis] as i32;
            [i32::from(start[axis]) - origin, i32::from(last[axis]) - origin]
        });
        let whole = [TILE as i32 - 1; 2];
        let [a, b, c] = each!(i < 3, edges[i].greatest(whole));
        if a | b | c < 0 {
            return;
        }
        let [a, b, c] = each!(i < 3, edges[i].least(whole));
        if a | b
            | c
            | -bounds[0][0]
            | -bounds[1][0]
            | (bounds[0][1] - whole[0])
            | (bounds[1][1] - whole[1])
            >= 0
        {
            for row in 0..TILE / height {
                for column in 0..columns::<V>() as u32 {
                    stamp.apply([column, row], V::int(-1));
                }
            }
            return;
        }

        let within = (2 << area.last[0]) - (1 << area.first[0]);
        let block_starts = V::from_fn(|lane| lane as u32 * width);
        let best = each!(i < 3, {
            let in_first = edges[i].greatest([width as i32 - 1, height as i32 - 1]);
            V::int(edges[i].a).times(block_starts) + V::int(in_first)
        });
        let lanes = lane_pixels::<V>();
        for row in area.first[1]..area.last[1] + 1 {
            let y = (row * height) as i32;
            let mut missed = 0;
            for part in 0..columns::<V>().div_ceil(V::COUNT) {
                let x = (part * V::COUNT) as i32 * width as i32;
                let [a, b, c] = each!(i < 3, best[i] + V::int(edges[i].a * x + edges[i].b * y));
                missed |= (a | b | c).bits() << (part * V::COUNT);
            }
            let touched: u32 = !missed & within;
            if touched == 0 {
                continue;
            }
            let columns = touched.trailing_zeros()..32 - touched.leading_zeros();
            let (mut xs, ys) = (V::splat(columns.start * width) + lanes[0], V::int(y) + lanes[1]);
            let off_rows = outside(ys, bounds[1]);
            for column in columns {
                let [a, b, c] = each!(i < 3, edges[i].at([xs, ys]));
                stamp.apply([column, row], (a | b | c | off_rows | outside(xs, bounds[0])).not());
                xs = xs + V::splat(width);
            }
        }
    }
}

/// Visits every block of the bounds. `pixels` are those of the tile's first block, as 16-bit pairs.
#[inline(always)]
fn small<V: Lanes>(
    primitive: &Primitive,
    pixels: V,
    area: Area,
    stamp: &mut Stamp<'_, V, impl Tester, impl Sink>,
) {
    let slopes = each!(i < 3, V::splat(primitive.outline[i]));
    let at_zero = each!(i < 3, V::splat(primitive.outline[3 + i]));
    let ([mut column, mut row], [width, height]) = (area.first, block_size::<V>());
    // One loop in place of two has one exit to mispredict.
    while row <= area.last[1] {
        let pixels = pixels + V::splat((column * width) | (row * height) << 16);
        let [a, b, c] = each!(i < 3, slopes[i].dot16(pixels) + at_zero[i]);
        stamp.apply([column, row], (a | b | c).not());
        let wraps = column == area.last[0];
        column = std::hint::select_unpredictable(wraps, area.first[0], column + 1);
        row += u32::from(wraps);
    }
}
