//! Copies that scale and mirror.

use std::ops::Range;

use super::filter::{self, Neighbors, WEIGHT_BITS};
use super::texel::copy_pixel;
use crate::{Aspect, Blit, Filter, Format, Rect, TextureDesc, Wrap};

impl Blit {
    /// Where the centre of a column or row of `dst` lies in `src`, in 256ths of a texel.
    pub fn source(&self, axis: usize, pixel: u32) -> i128 {
        let [from, to] = [self.from, self.to].map(|ends| ends.map(|end| i128::from(end[axis])));
        let (span, sign) = ((to[1] - to[0]).abs().max(1), (to[1] - to[0]).signum());
        let halves = 2 * (i128::from(pixel) - to[0]) + 1;
        let travelled = (sign * halves * (from[1] - from[0])) << (WEIGHT_BITS - 1);
        (from[0] << WEIGHT_BITS) + travelled.div_euclid(span)
    }

    /// The pixels that it writes: those of `to` and `bounds` whose centres come from inside `src`,
    /// which is an image of a texture of this shape.
    pub fn written(&self, src: &TextureDesc) -> Rect {
        let size = src.level_size(self.src.level);
        let along = |axis: usize, bounds: Range<u32>| {
            let [a, b] = self.to.map(|corner| corner[axis].max(0) as u32);
            let is_inside = |&pixel: &u32| {
                self.from[0][axis] != self.from[1][axis]
                    && (0..size[axis].into()).contains(&(self.source(axis, pixel) >> WEIGHT_BITS))
            };
            let pixels = a.min(b).max(bounds.start)..a.max(b).min(bounds.end);
            let ends = pixels.clone().find(is_inside).zip(pixels.rev().find(is_inside));
            ends.map_or((0, 0), |(first, last)| (first, last - first + 1))
        };
        let Rect { x, y, width, height } = self.bounds;
        let ((x, width), (y, height)) = (along(0, x..x + width), along(1, y..y + height));
        if width == 0 || height == 0 { Rect::default() } else { Rect { x, y, width, height } }
    }
}

/// Updates the texel, of the format `to`, at one of the pixels that a blit has
/// [written](Blit::written). `fetch([x, y])` returns exactly the samples of a pixel of `src`.
pub fn blit_pixel<Bytes: AsRef<[u8]>>(
    blit: &Blit,
    src: &TextureDesc,
    at: [u32; 2],
    mut fetch: impl FnMut([u32; 2]) -> Bytes,
    to: Format,
    texel: &mut [u8],
) {
    let (from, size) = (src.format, src.level_size(blit.src.level));
    let position = [0, 1].map(|axis| blit.source(axis, at[axis]) as i32);
    let can_mix = blit.aspect == Aspect::Color && src.samples == 1 && from.info().is_filterable;
    if can_mix && blit.filter == Filter::Linear {
        let [x, y] =
            [0, 1].map(|axis| Neighbors::at(position[axis], size[axis], Wrap::ClampToEdge));
        let neighbors = [x, y, Neighbors::single(0)];
        return filter::mix_into(from, neighbors, |[x, y, _]| fetch([x, y]), to, texel);
    }
    let pixel = fetch(position.map(|along| (along >> WEIGHT_BITS) as u32));
    let pixel = pixel.as_ref();
    let copy_depth = |texel: &mut [u8]| {
        let depth = if from.largest_depth() == to.largest_depth() {
            from.load_depth(pixel)
        } else {
            to.quantize_depth(from.unpack(pixel)[0])
        };
        to.store_depth(depth, texel);
    };
    match blit.aspect {
        Aspect::Color => copy_pixel(from, pixel, to, texel),
        Aspect::Depth => copy_depth(texel),
        Aspect::Stencil => texel[0] = pixel[0],
        Aspect::DepthStencil => {
            copy_depth(texel);
            texel[0] = pixel[0];
        }
    }
}
