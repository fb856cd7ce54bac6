//! Copies and resolves.

use std::sync::atomic::AtomicU32;

use tilepipe_pipe::{Arithmetic, Rect, fixed};
use tilepipe_simd::kernels::average::mean;
use tilepipe_simd::kernels::packing::Packing;
use tilepipe_simd::{Lanes, each, kernel};

use super::packed::{read, rows, write};
use super::vector::{Encoder, load, load_words};
use crate::texel;
use crate::texture::Surface;

/// Goes through a buffer, as the two rectangles may overlap.
pub fn copy<V: Lanes>(
    to: Surface<'_>,
    [x, y]: [u32; 2],
    from: Surface<'_>,
    rect: Rect,
    fast_paths: bool,
) {
    let (source, target) = (from.texture.desc, to.texture.desc.format);
    let written = Rect { x, y, ..rect };
    if fast_paths && source.samples > 1 && resolve_wide::<V>(to, written, from, rect).is_some() {
        return;
    }
    let mut data = vec![0; rect.area() * target.bytes()];
    let plain = source.format.is_four_bytes() && target.is_four_bytes();
    if (plain || source.format == target) && source.samples == 1 {
        read::<V>(from, rect, &mut data);
    } else if plain {
        let implied = texel::implied_bits(source.format);
        for (start, row) in rows(rect).zip(data.chunks_exact_mut(rect.width as usize * 4)) {
            let runs = each!(sample < 4, from.slab(sample, 0).run(start, rect.width));
            kernel!(V, resolve_row::<V>(runs, implied, row));
        }
    } else {
        let pixel_bytes = usize::from(source.samples) * source.format.bytes();
        let mut row = vec![0; rect.width as usize * pixel_bytes];
        for ([x, y], texels) in
            rows(rect).zip(data.chunks_exact_mut(rect.width as usize * target.bytes()))
        {
            read::<V>(from, Rect { x, y, height: 1, ..rect }, &mut row);
            for (pixel, texel) in
                row.chunks_exact(pixel_bytes).zip(texels.chunks_exact_mut(target.bytes()))
            {
                fixed::copy_pixel(source.format, pixel, target, texel);
            }
        }
    }
    write::<V>(to, written, &data);
}

/// Both images are whole and of one format, so words move as they are, with the rows' padding.
#[inline(always)]
pub fn copy_to_samples<V: Lanes>(to: Surface<'_>, from: Surface<'_>, rect: Rect) {
    to.touch(rect);
    let (desc, len) = (to.texture.desc, rect.width.next_multiple_of(V::COUNT as u32));
    for word in 0..texel::word_count(desc.format) {
        for sample in 0..desc.samples.into() {
            let (to, from) = (to.slab(sample, word), from.slab(0, word));
            for start in rows(rect) {
                let vectors = from.run(start, len).chunks_exact(V::COUNT);
                for (to, from) in to.run(start, len).chunks_exact(V::COUNT).zip(vectors) {
                    V::load_shared(from).store_shared(to);
                }
            }
        }
    }
}

#[inline(always)]
fn resolve_row<V: Lanes>(samples: [&[AtomicU32]; 4], implied: u32, row: &mut [u8]) {
    for (group, to) in row.chunks_mut(4 * V::COUNT).enumerate() {
        (mean::<V>(each!(sample < 4, load(samples[sample], group))) | V::splat(implied))
            .store_bytes(to);
    }
}

/// Resolves colours that are averaged as floats. `None` if either format has no kernel.
fn resolve_wide<V: Lanes>(
    to: Surface<'_>,
    target: Rect,
    from: Surface<'_>,
    rect: Rect,
) -> Option<()> {
    let format = from.texture.desc.format;
    let packing = Packing::of(format).filter(|_| format.info().arithmetic == Arithmetic::Floats)?;
    let encoder = Encoder::of(to.texture.desc.format)?;
    to.touch(target);
    for (start, source) in rows(target).zip(rows(rect)) {
        let samples = each!(sample < 4, from.runs(source, rect.width, sample));
        let runs = to.runs(start, rect.width, 0);
        kernel!(V, {
            for group in 0..(rect.width as usize).div_ceil(V::COUNT) {
                let mut colors = [[V::zero(); 4]; 4];
                for (color, runs) in colors.iter_mut().zip(&samples) {
                    *color = packing.unpack(&load_words::<V>(runs, group));
                }
                let [a, b, c, d] = colors;
                let mean = each!(i < 4, a[i].fadd(b[i]).fadd(c[i].fadd(d[i])).fmul(V::float(0.25)));
                encoder.store(&mean, &runs, group);
            }
        });
    }
    Some(())
}
