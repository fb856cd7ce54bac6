//! Coverage and the depth test of whole stamps, for one sample and no stencil test.

use tilepipe_pipe::Rect;
use tilepipe_pipe::fixed::{Triangle, sample_positions};
use tilepipe_simd::kernels::coverage::{TileEdge, outside};
use tilepipe_simd::kernels::depth::DepthTest;
use tilepipe_simd::kernels::interpolate::{broadcast, centers, plane_at};
use tilepipe_simd::{FEWEST_LANES, Lanes, each};

use crate::datapath::draw::{DrawState, Order};
use crate::datapath::rasterizer::Stamp;
use crate::datapath::render::DEPTH;
use crate::datapath::tile_buffer::{STAMP, TileBuffer, TileBuffers, within_stamp};

/// A stamp is one vector or more, each of which is a *band* of whole rows.
const MOST_BANDS: usize = STAMP / FEWEST_LANES;

/// The depth test of one triangle, on a tile's depths.
struct Depths<'a> {
    test: DepthTest,
    writes: bool,
    /// Where the depth is in a word.
    shift: u32,
    stamps: &'a mut [[u32; STAMP]],
}

impl<'a> Depths<'a> {
    /// `None` unless a texel is one word, with a depth in equal steps as its top bits.
    #[inline(always)]
    fn new(draw: &DrawState, buffer: &'a mut TileBuffer) -> Option<Self> {
        let (format, field) = (buffer.format, buffer.format.depth_field());
        let test = DepthTest::new(draw.depth_stencil.depth_func, format);
        let is_on_top = (field.shift + field.bits) as usize == 8 * format.bytes();
        (test.is_unorm() && is_on_top && format.bytes() <= 4).then(|| Self {
            test,
            writes: draw.depth_stencil.depth_write && !matches!(draw.order, Order::LateTest { .. }),
            shift: field.shift,
            stamps: buffer.words.as_chunks_mut().0,
        })
    }

    /// The covered lanes that pass.
    #[inline(always)]
    fn apply<V: Lanes>(&mut self, (stamp, band): (usize, usize), depth: V, covered: V) -> V {
        let words = &mut self.stamps[stamp];
        let old = V::load(words, band);
        let (incoming, passes) = self.test.apply_unorm(depth, old.shr(self.shift));
        let passed = passes & covered;
        if self.writes {
            let new = incoming.shl(self.shift) | old & V::splat((1 << self.shift) - 1);
            passed.select(new, old).store(words, band);
        }
        passed
    }
}

/// `rect` is at most 64 pixels a side, which is as far as a [`TileEdge`] reaches.
#[inline(always)]
pub fn run<V: Lanes>(
    triangle: &Triangle,
    rect: Rect,
    draw: &DrawState,
    tile: &mut TileBuffers,
    stamps: &mut Vec<Stamp>,
) -> bool {
    let layout = tile.layout;
    if layout.samples != 1 || draw.depth_stencil.stencil.is_some() && tile.stencil.is_some() {
        return false;
    }
    let is_tested = draw.depth_use().0 && draw.order != Order::LateTest { rejects: false };
    let mut depths = None;
    if let Some(buffer) = tile.get_mut(DEPTH).filter(|_| is_tested) {
        depths = Depths::new(draw, buffer);
        if depths.is_none() {
            return false;
        }
    }

    let (bands, band_rows) = (STAMP / V::COUNT, V::COUNT as i32 / 4);
    let (left, bottom) = (rect.x & !3, rect.y & !3);
    let (right, top) = (rect.x + rect.width, rect.y + rect.height);
    let bounds = [[rect.x as i32, right as i32 - 1], [rect.y as i32, top as i32 - 1]];
    let pixels = each!(axis < 2, V::from_fn(|lane| within_stamp(lane)[axis]));
    let edges = triangle.edges();
    let edges = each!(i < 3, TileEdge::new(edges[i], [left, bottom], sample_positions(1)[0]));
    let mut row_values = each!(i < 3, edges[i].at(pixels));
    let (plane, origin) = (broadcast::<V>(triangle.planes.depth), triangle.planes.origin);

    for y in (bottom..top).step_by(4) {
        let ys = each!(band < 2, pixels[1] + V::int(y as i32 + band as i32 * band_rows));
        let mut values = row_values;
        row_values = each!(i < 3, row_values[i] + V::int(4 * edges[i].b));
        let first = layout.index(left, y) / STAMP;
        for (number, x) in (first..).zip((left..right).step_by(4)) {
            let xs = pixels[0] + V::splat(x);
            let (mut masks, mut covered) = ([V::zero(); MOST_BANDS], 0);
            for band in 0..bands {
                let up = band as i32 * band_rows;
                let [a, b, c] = each!(i < 3, values[i] + V::int(up * edges[i].b));
                masks[band] =
                    (a | b | c | outside(xs, bounds[0]) | outside(ys[band], bounds[1])).not();
                covered |= u64::from(masks[band].bits()) << (band * V::COUNT);
            }
            values = each!(i < 3, values[i] + V::int(4 * edges[i].a));
            if covered == 0 {
                continue;
            }
            let mut passed = covered;
            if let Some(depths) = &mut depths {
                passed = 0;
                for band in 0..bands {
                    let offset = each!(axis < 2, {
                        centers([xs, ys[band]][axis]).fsub(V::float(origin[axis]))
                    });
                    let mask = depths.apply((number, band), plane_at(plane, offset), masks[band]);
                    passed |= u64::from(mask.bits()) << (band * V::COUNT);
                }
            }
            let (index, corner) = ((number * STAMP) as u32, [x as u16, y as u16]);
            stamps.push(Stamp { index, corner, covered, passed });
        }
    }
    true
}
