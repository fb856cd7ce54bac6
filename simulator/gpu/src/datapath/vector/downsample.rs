//! Makes a level from one of twice its width and height, for four bytes a texel.

use tilepipe_pipe::{TextureDesc, TextureKind};
use tilepipe_simd::kernels::average::box_filter;
use tilepipe_simd::kernels::blend::implied_alpha;
use tilepipe_simd::{Lanes, MOST_LANES, each};

#[inline(always)]
pub fn run<V: Lanes>(desc: &TextureDesc, level: u8, finer: &[u8], coarser: &mut [u8]) -> bool {
    let [width, height, _] = desc.level_size(level - 1).map(|size| size as usize);
    let keeps_layers = match desc.kind {
        TextureKind::D2 | TextureKind::Cube | TextureKind::D2Array => true,
        TextureKind::D3 => false,
    };
    if !keeps_layers || width % 2 != 0 || height % 2 != 0 || !desc.format.is_four_bytes() {
        return false;
    }
    let forced = V::splat(implied_alpha(desc.format.color_bits()));
    for (rows, out) in finer.chunks_exact(8 * width).zip(coarser.chunks_exact_mut(2 * width)) {
        let (lower, upper) = rows.split_at(4 * width);
        let pieces = lower.chunks(8 * V::COUNT).zip(upper.chunks(8 * V::COUNT));
        for ((lower, upper), out) in pieces.zip(out.chunks_mut(4 * V::COUNT)) {
            (box_filter([two_vectors::<V>(lower), two_vectors(upper)]) | forced).store_bytes(out);
        }
    }
    true
}

/// Zeros stand in for what is missing at the end of a row.
#[inline(always)]
fn two_vectors<V: Lanes>(bytes: &[u8]) -> [V; 2] {
    if bytes.len() == 8 * V::COUNT {
        return each!(i < 2, V::load_bytes(&bytes[4 * V::COUNT * i..]));
    }
    let mut padded = [0; 8 * MOST_LANES];
    padded[..bytes.len()].copy_from_slice(bytes);
    each!(i < 2, V::load_bytes(&padded[4 * V::COUNT * i..]))
}
