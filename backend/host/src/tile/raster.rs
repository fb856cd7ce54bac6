//! Finds the blocks that triangles cover, and tests them.

use std::slice::from_ref;

use bytemuck::cast;
use tilepipe_pipe::fixed::{Edge, SUBPIXEL_BITS, sample_positions};

use super::depth::{AnyTests, NoTests, Tester};
use super::sheet::Tile;
use super::{BLOCK, COLUMNS, Entry, LANE_PIXELS, TILE, plane_at};
use crate::primitive::{Chunk, Primitive};
use crate::shader::Draw;
use crate::simd::{Lanes, each, kernel};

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
    fn of(primitive: &Primitive, origin: [u32; 2]) -> Self {
        let (start, last) = (primitive.start, primitive.last);
        Self {
            first: each!(
                axis < 2,
                u32::from(start[axis]).saturating_sub(origin[axis]) / BLOCK[axis]
            ),
            last: each!(
                axis < 2,
                (u32::from(last[axis]) - origin[axis]).min(TILE - 1) / BLOCK[axis]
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
    pub fn blocks(self, row: u32) -> std::ops::Range<usize> {
        let start = row as usize * COLUMNS;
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
pub(super) fn rasterize<'a, V: Lanes>(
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
        AnyTests { depth: Some(test), stencil: None } => {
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
        let block = place[1] as usize * COLUMNS + place[0] as usize;
        let offset = each!(
            axis < 2,
            self.offset[axis].fadd(V::float(STEPS[axis][place[axis] as usize % 32]))
        );
        let passed = self.tester.test(block, covered, plane_at(self.depth, offset), self.front);
        self.sink.take(block, self.entry, passed);
    }
}

/// The pixels before each column and each row of blocks.
const STEPS: [[f32; 32]; 2] = {
    let (mut steps, mut i) = ([[0.0; 32]; 2], 0);
    while i < 32 {
        [steps[0][i], steps[1][i]] = [(i as u32 * BLOCK[0]) as f32, (i as u32 * BLOCK[1]) as f32];
        i += 1;
    }
    steps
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
        let pixels = each!(axis < 2, V::splat(self.origin[axis]) + V::new(LANE_PIXELS[axis]));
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
            let area = Area::of(primitive, self.origin);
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
        let edges = each!(i < 3, TileEdge::new(Edge::new(corners[i], corners[(i + 1) % 3]), self));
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
            for row in 0..TILE / BLOCK[1] {
                for column in 0..COLUMNS as u32 {
                    stamp.apply([column, row], V::int(-1));
                }
            }
            return;
        }

        let within = (2 << area.last[0]) - (1 << area.first[0]);
        let block_starts = V::new([0, 4, 8, 12, 16, 20, 24, 28]);
        let best = each!(i < 3, {
            V::int(edges[i].a).times(block_starts) + V::int(edges[i].greatest([3, 1]))
        });
        for row in area.first[1]..area.last[1] + 1 {
            let y = (row * BLOCK[1]) as i32;
            let [left, right] = each!(half < 2, {
                let [a, b, c] =
                    each!(i < 3, best[i] + V::int(edges[i].a * 32 * half as i32 + edges[i].b * y));
                (a | b | c).bits()
            });
            let touched: u32 = !(left | right << 8) & within;
            if touched == 0 {
                continue;
            }
            let columns = touched.trailing_zeros()..32 - touched.leading_zeros();
            let mut xs = V::splat(columns.start * BLOCK[0]) + V::new(LANE_PIXELS[0]);
            let ys = V::int(y) + V::new(LANE_PIXELS[1]);
            let off_rows = (ys - V::int(bounds[1][0])) | (V::int(bounds[1][1]) - ys);
            let at_left = each!(i < 3, V::int(edges[i].b).times(ys) + V::int(edges[i].c));
            for column in columns {
                let [a, b, c] = each!(i < 3, V::int(edges[i].a).times(xs) + at_left[i]);
                let off_columns = (xs - V::int(bounds[0][0])) | (V::int(bounds[0][1]) - xs);
                stamp.apply([column, row], (a | b | c | off_rows | off_columns).not());
                xs = xs + V::splat(BLOCK[0]);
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
    let [mut column, mut row] = area.first;
    // One loop in place of two has one exit to mispredict.
    while row <= area.last[1] {
        let pixels = pixels + V::splat((column * BLOCK[0]) | (row * BLOCK[1]) << 16);
        let [a, b, c] = each!(i < 3, slopes[i].dot16(pixels) + at_zero[i]);
        stamp.apply([column, row], (a | b | c).not());
        let wraps = column == area.last[0];
        column = std::hint::select_unpredictable(wraps, area.first[0], column + 1);
        row += u32::from(wraps);
    }
}

/// The half-plane `a * x + b * y + c >= 0`, in whole pixels from a tile's first.
#[derive(Clone, Copy)]
struct TileEdge {
    a: i32,
    b: i32,
    c: i32,
}

impl TileEdge {
    #[inline(always)]
    fn new(edge: Edge, grid: Grid) -> Self {
        // The slopes add less than this across a tile, so a larger value decides the sign alone.
        const FAR: i64 = 1 << 30;
        let first = edge.at(each!(axis < 2, grid.origin[axis] as i32 * PIXEL + grid.sample[axis]));
        Self { a: edge.a, b: edge.b, c: (first >> SUBPIXEL_BITS).clamp(-FAR, FAR) as i32 }
    }

    /// The greatest value from the first pixel to this one.
    #[inline(always)]
    fn greatest(self, [x, y]: [i32; 2]) -> i32 {
        self.c + self.a.max(0) * x + self.b.max(0) * y
    }

    /// The least value from the first pixel to this one.
    #[inline(always)]
    fn least(self, [x, y]: [i32; 2]) -> i32 {
        self.c + self.a.min(0) * x + self.b.min(0) * y
    }
}
