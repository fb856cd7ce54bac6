//! Where a multisampled fragment's centroid lies.

use tilepipe_pipe::fixed::{SUBPIXEL_BITS, sample_positions};
use tilepipe_simd::kernels::coverage::outside;
use tilepipe_simd::{Lanes, each};

use crate::grid::block_pixels;
use crate::primitive::Primitive;

/// For each pixel of a block of the tile that starts at `origin`: the first covered sample, or the
/// centre if the primitive covers all samples or none.
#[inline(always)]
pub fn places<V: Lanes>(primitive: &Primitive, origin: [u32; 2], block: usize) -> [V; 2] {
    let (pixels, in_tile) = (block_pixels::<V>(origin, block), block_pixels::<V>([0; 2], block));
    let [off_columns, off_rows] = each!(axis < 2, {
        outside(pixels[axis], [primitive.start[axis].into(), primitive.last[axis].into()])
    });
    let center = V::float(0.5);
    let (mut first, mut any_missed) = ([center; 2], V::zero());
    for &sample in sample_positions(4).iter().rev() {
        let edges = primitive.edges(origin, sample);
        let [a, b, c] = each!(i < 3, edges[i].at(in_tile));
        let missed = a | b | c | off_columns | off_rows;
        first = each!(axis < 2, {
            missed.select(first[axis], V::float(sample[axis] as f32 / (1 << SUBPIXEL_BITS) as f32))
        });
        any_missed = any_missed | missed;
    }
    each!(axis < 2, pixels[axis].to_float().fadd(any_missed.select(first[axis], center)))
}
