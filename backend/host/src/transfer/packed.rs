//! Between images and tightly packed rows.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use tilepipe_pipe::Rect;
use tilepipe_simd::{Lanes, kernel};

use crate::texel;
use crate::texture::Surface;

pub fn rows(rect: Rect) -> impl DoubleEndedIterator<Item = [u32; 2]> {
    (rect.y..rect.y + rect.height).map(move |y| [rect.x, y])
}

pub fn pixels(rect: Rect) -> impl Iterator<Item = [u32; 2]> {
    rows(rect).flat_map(move |[x, y]| (x..x + rect.width).map(move |x| [x, y]))
}

/// Whether rows can be moved as they are.
pub fn is_plain(surface: Surface<'_>) -> bool {
    surface.texture.desc.format.is_four_bytes() && surface.texture.desc.samples == 1
}

pub fn write<V: Lanes>(surface: Surface<'_>, rect: Rect, data: &[u8]) {
    surface.touch(rect);
    if is_plain(surface) {
        for (start, row) in rows(rect).zip(data.chunks_exact(rect.width as usize * 4)) {
            kernel!(V, write_row::<V>(surface.slab(0, 0).run(start, rect.width), row));
        }
        return;
    }
    let desc = surface.texture.desc;
    let (size, samples) = (desc.format.bytes(), usize::from(desc.samples));
    for (start, row) in rows(rect).zip(data.chunks_exact(rect.width as usize * samples * size)) {
        for sample in 0..samples {
            let runs = &surface.runs(start, rect.width, sample)[..texel::word_count(desc.format)];
            for (x, pixel) in row.chunks_exact(samples * size).enumerate() {
                let words = texel::to_words(desc.format, &pixel[sample * size..]);
                runs.iter().zip(words).for_each(|(run, word)| run[x].store(word, Relaxed));
            }
        }
    }
}

pub fn read<V: Lanes>(surface: Surface<'_>, rect: Rect, data: &mut [u8]) {
    let format = surface.texture.desc.format;
    if is_plain(surface) {
        for (start, row) in rows(rect).zip(data.chunks_exact_mut(rect.width as usize * 4)) {
            let words = surface.slab(0, 0).run(start, rect.width);
            kernel!(V, read_row::<V, false>(words, texel::implied_bits(format), row));
        }
        return;
    }
    let (size, samples) = (format.bytes(), usize::from(surface.texture.desc.samples));
    for (start, row) in rows(rect).zip(data.chunks_exact_mut(rect.width as usize * samples * size))
    {
        for sample in 0..samples {
            let runs = surface.runs(start, rect.width, sample);
            for (x, pixel) in row.chunks_exact_mut(samples * size).enumerate() {
                let words = runs.map(|run| run.get(x).map_or(0, |word| word.load(Relaxed)));
                pixel[sample * size..][..size]
                    .copy_from_slice(&texel::to_bytes(format, words)[..size]);
            }
        }
    }
    format.normalize(data);
}

#[inline(always)]
fn write_row<V: Lanes>(words: &[AtomicU32], row: &[u8]) {
    let (vectors, from) = (words.chunks_exact(V::COUNT), row.chunks_exact(4 * V::COUNT));
    for (to, &from) in vectors.remainder().iter().zip(from.remainder().as_chunks().0) {
        to.store(u32::from_le_bytes(from), Relaxed);
    }
    for (to, from) in vectors.zip(from) {
        V::load_bytes(from).store_shared(to);
    }
}

#[inline(always)]
pub fn read_row<V: Lanes, const BLUE_FIRST: bool>(
    words: &[AtomicU32],
    implied: u32,
    row: &mut [u8],
) {
    let vectors = words.chunks_exact(V::COUNT);
    let rest = vectors.remainder();
    let (to, to_rest) = row.split_at_mut(4 * (words.len() - rest.len()));
    for (to, from) in to.chunks_exact_mut(4 * V::COUNT).zip(vectors) {
        let mut colors = V::load_shared(from) | V::splat(implied);
        if BLUE_FIRST {
            let red_blue = colors & V::splat(0x00ff_00ff);
            colors = colors ^ red_blue | red_blue.shl(16) | red_blue.shr(16);
        }
        colors.store_bytes(to);
    }
    for (to, from) in to_rest.as_chunks_mut().0.iter_mut().zip(rest) {
        let [r, g, b, a] = (from.load(Relaxed) | implied).to_le_bytes();
        *to = if BLUE_FIRST { [b, g, r, a] } else { [r, g, b, a] };
    }
}
