//! Finds the pixels that triangles cover, and tests them.

use std::hint::select_unpredictable;
use std::slice::from_ref;

use tilepipe_pipe::fixed::{SUBPIXEL_BITS, sample_positions};
use tilepipe_simd::kernels::coverage::outside;
use tilepipe_simd::kernels::interpolate::plane_at;
use tilepipe_simd::{Lanes, each, kernel};

use super::cover::{Area, Touched};
use super::entry::Entry;
use crate::chunk::Chunk;
use crate::grid::{TILE, block_pixels, block_places, block_size, columns, lane_pixels};
use crate::merge::{AnyTests, NoTests, Tester, Tile};
use crate::primitive::Primitive;
use crate::shader::Draw;

const PIXEL: f32 = (1 << SUBPIXEL_BITS) as f32;
/// How many primitives are fetched before their turn: another thread may have set them up.
const LOOK_AHEAD: usize = 16;
/// Bounds of up to so many blocks are quicker to visit than to sort out.
const FEW_BLOCKS: u32 = 16;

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

    /// Whether it is to take no further primitive.
    #[inline(always)]
    fn is_full(&self) -> bool {
        false
    }
}

/// What rasterising keeps from draw to draw.
pub struct Rasterizer<'a> {
    pub entries: Vec<Entry<'a>>,
    pub touched: &'a mut Touched,
}

impl<'a> Rasterizer<'a> {
    /// Rasterises one sample of the feed's primitives, until the sink is full. Each becomes an
    /// entry. Returns the blocks within the bounds of those that have a lane that passes.
    #[inline]
    pub fn run<V: Lanes>(
        &mut self,
        tile: &mut Tile<'_>,
        (draw, sample): (&Draw<'_>, usize),
        feed: &mut Feed<'a, '_>,
        sink: impl Sink,
    ) -> Area {
        let grid = Grid::new::<V>(tile.origin, draw, sample);
        draw.state.early.open::<V>(tile);
        match draw.state.early.on(tile, sample) {
            AnyTests { depth: None, stencil: None } => {
                kernel!(V, grid.rasterize::<V>(feed, self, NoTests, sink))
            }
            AnyTests { depth: Some(test), stencil: None } if test.is_unorm() => {
                kernel!(V, grid.rasterize::<V>(feed, self, test, sink))
            }
            tests => kernel!(V, grid.rasterize::<V>(feed, self, tests, sink)),
        }
    }
}

/// One sample of each pixel of a tile.
#[derive(Clone, Copy)]
struct Grid {
    /// The tile's first pixel.
    origin: [u32; 2],
    /// The sample's place in a pixel, in sub-pixels.
    sample: [i32; 2],
    /// The first and last pixel that may be drawn along each axis, counting from the tile's first.
    limits: [[i32; 2]; 2],
    /// Whether those run through blocks of the tile.
    cuts_blocks: bool,
}

/// What happens to the covered blocks of one primitive.
struct Stamp<'a, V, T, S> {
    /// From the primitive's origin to the sample of the tile's first pixel.
    offset: [V; 2],
    depth: [V; 3],
    front: bool,
    entry: u32,
    /// The lanes that have passed in any block.
    passed: u32,
    tester: &'a mut T,
    sink: &'a mut S,
}

impl<V: Lanes, T: Tester, S: Sink> Stamp<'_, V, T, S> {
    #[inline(always)]
    fn apply(&mut self, block: usize, covered: V) {
        let places = block_places::<V>(block);
        let offset = each!(axis < 2, self.offset[axis].fadd(places[axis]));
        let passed = self.tester.test(block, covered, plane_at(self.depth, offset), self.front);
        self.passed |= passed.bits();
        self.sink.take(block, self.entry, passed);
    }
}

impl Grid {
    #[inline(always)]
    fn new<V: Lanes>(origin: [u32; 2], draw: &Draw<'_>, sample: usize) -> Self {
        let (setup, block) = (&draw.state.setup, block_size::<V>());
        let ranges = [[setup.bounds.x, setup.bounds.width], [setup.bounds.y, setup.bounds.height]];
        let limits = each!(axis < 2, {
            let [start, size] = ranges[axis].map(|value| value as i32);
            let first = start - origin[axis] as i32;
            [first.max(0), (first + size).min(TILE as i32) - 1]
        });
        let [x, y] =
            each!(axis < 2, (limits[axis][0] | (limits[axis][1] + 1)) as u32 % block[axis]);
        let sample = sample_positions(setup.samples)[sample];
        Self { origin, sample, limits, cuts_blocks: x | y != 0 }
    }

    #[inline(always)]
    fn rasterize<'a, V: Lanes>(
        self,
        feed: &mut Feed<'a, '_>,
        Rasterizer { entries, touched }: &mut Rasterizer<'a>,
        mut tester: impl Tester,
        mut sink: impl Sink,
    ) -> Area {
        let (primitives, varyings) = (&feed.chunk.primitives[..], &feed.chunk.varyings[..]);
        let pixels = each!(axis < 2, V::splat(self.origin[axis]) + lane_pixels::<V>()[axis]);
        let pixels = pixels[0] | pixels[1].shl(16);
        let first =
            each!(axis < 2, V::float(self.origin[axis] as f32 + self.sample[axis] as f32 / PIXEL));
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
            let (area, entry) = (Area::of::<V>(primitive, self.origin), entries.len());
            let mut stamp = Stamp {
                offset: each!(axis < 2, first[axis].fsub(V::float(primitive.origin[axis]))),
                depth: each!(i < 3, V::float(primitive.depth[i])),
                front: primitive.is_front(),
                entry: entry as u32,
                passed: 0,
                tester: &mut tester,
                sink: &mut sink,
            };
            let [width, height] = area.size();
            if primitive.is_small() & (width * height <= FEW_BLOCKS) {
                every_block(primitive, pixels, area, &mut stamp);
            } else {
                self.touched_blocks(primitive, area, touched, &mut stamp);
            }
            let is_seen = stamp.passed != 0;
            entries.push(Entry { primitive, varyings, is_seen });
            (all, list) = (select_unpredictable(is_seen, all.union(area), all), rest);
        }
        feed.list = list;
        all
    }

    /// Skips the blocks that lie outside an edge.
    #[inline(always)]
    fn touched_blocks<V: Lanes>(
        self,
        primitive: &Primitive,
        area: Area,
        touched: &mut Touched,
        stamp: &mut Stamp<'_, V, impl Tester, impl Sink>,
    ) {
        let edges = primitive.edges(self.origin, self.sample);
        if !primitive.is_small() {
            let whole = [TILE as i32 - 1; 2];
            let [a, b, c] = each!(i < 3, edges[i].greatest(whole));
            if a | b | c < 0 {
                return;
            }
            let [a, b, c] = each!(i < 3, edges[i].least(whole));
            if a | b | c >= 0 && self.limits == [[0, whole[0]]; 2] {
                for block in 0..(TILE * TILE) as usize / V::COUNT {
                    stamp.apply(block, V::int(-1));
                }
                return;
            }
        }
        let cover = touched.find::<V>(edges, area);
        for &block in cover.blocks {
            let mut missed = cover.missed(block as usize);
            if self.cuts_blocks {
                let [xs, ys] = block_pixels::<V>([0; 2], block as usize);
                missed = missed | outside(xs, self.limits[0]) | outside(ys, self.limits[1]);
            }
            stamp.apply(block as usize, missed.not());
        }
    }
}

/// For a small triangle. `pixels` are those of the tile's first block, as 16-bit pairs.
#[inline(always)]
fn every_block<V: Lanes>(
    primitive: &Primitive,
    pixels: V,
    area: Area,
    stamp: &mut Stamp<'_, V, impl Tester, impl Sink>,
) {
    let slopes = each!(i < 3, V::splat(primitive.outline[i]));
    let at_zero = each!(i < 3, V::splat(primitive.outline[3 + i]));
    let ([mut column, mut row], [width, height]) = (area.first, block_size::<V>());
    // One loop in place of two has one exit to mispredict.
    for _ in 0..area.size()[0] * area.size()[1] {
        let pixels = pixels + V::splat((column * width) | (row * height) << 16);
        let [a, b, c] = each!(i < 3, slopes[i].dot16(pixels) + at_zero[i]);
        stamp.apply(row as usize * columns::<V>() + column as usize, (a | b | c).not());
        let wraps = column == area.last[0];
        column = select_unpredictable(wraps, area.first[0], column + 1);
        row += u32::from(wraps);
    }
}
