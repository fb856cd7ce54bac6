//! Copies that may scale and mirror.

use smallvec::SmallVec;
use tilepipe_pipe::fixed::{self, WEIGHT_BITS};
use tilepipe_pipe::{Aspect, Blit, Filter, Rect};
use tilepipe_simd::Lanes;

use super::copy::copy;
use super::packed::pixels;
use super::scale::Scaling;
use crate::texel::{self, Bytes};
use crate::texture::Surface;

const TEXEL: u32 = 1 << WEIGHT_BITS;

pub fn run<V: Lanes>(blit: &Blit, to: Surface<'_>, from: Surface<'_>, fast_paths: bool) {
    let rect = blit.written(&from.texture.desc);
    if rect.area() == 0 {
        return;
    }
    to.touch(rect);
    let done = match blit.aspect {
        _ if !fast_paths => None,
        Aspect::Color => colors::<V>(blit, rect, to, from),
        Aspect::Depth | Aspect::Stencil | Aspect::DepthStencil => {
            depth_and_stencil::<V>(blit, rect, to, from)
        }
    };
    if done.is_none() {
        plainly(blit, rect, to, from);
    }
}

fn position(blit: &Blit, axis: usize, pixel: u32) -> u32 {
    blit.source(axis, pixel) as u32
}

fn colors<V: Lanes>(blit: &Blit, rect: Rect, to: Surface<'_>, from: Surface<'_>) -> Option<()> {
    let (source, target) = (from.texture.desc.format, to.texture.desc.format);
    if from.texture.desc.samples > 1 {
        let span = |[a, b]: [[i32; 2]; 2]| [0, 1].map(|i| i64::from(b[i]) - i64::from(a[i]));
        let [x, y] = [position(blit, 0, rect.x) / TEXEL, position(blit, 1, rect.y) / TEXEL];
        let resolve = || copy::<V>(to, [rect.x, rect.y], from, Rect { x, y, ..rect }, true);
        return (span(blit.from) == span(blit.to)).then(resolve);
    }
    if blit.filter == Filter::Linear && source.info().is_filterable {
        return Scaling::new(rect, |axis, at| position(blit, axis, at)).filter::<V>(to, from);
    }
    // At a texel's centre, the linear filter only converts.
    let centers =
        Scaling::new(rect, |axis, at| position(blit, axis, at) / TEXEL * TEXEL + TEXEL / 2);
    if source.is_four_bytes() && target.is_four_bytes() {
        centers.pick::<V>(to.slab(0, 0), from.slab(0, 0), texel::implied_bits(source));
    } else if source == target {
        for word in 0..texel::word_count(source) {
            centers.pick::<V>(to.slab(0, word), from.slab(0, word), 0);
        }
    } else {
        centers.filter::<V>(to, from)?;
    }
    Some(())
}

fn depth_and_stencil<V: Lanes>(
    blit: &Blit,
    rect: Rect,
    to: Surface<'_>,
    from: Surface<'_>,
) -> Option<()> {
    let [source, target] = [from, to].map(|surface| surface.texture.desc.format);
    let scaling = Scaling::new(rect, |axis, at| position(blit, axis, at));
    if blit.aspect != Aspect::Stencil {
        if source.largest_depth() != target.largest_depth() {
            return None;
        }
        scaling.pick::<V>(to.slab(0, 0), from.slab(0, 0), 0);
    }
    if blit.aspect != Aspect::Depth {
        let [from_word, to_word] = [source, target].map(|format| texel::word_count(format) - 1);
        scaling.pick::<V>(to.slab(0, to_word), from.slab(0, from_word), 0);
    }
    Some(())
}

fn plainly(blit: &Blit, rect: Rect, to: Surface<'_>, from: Surface<'_>) {
    let source = &from.texture.desc;
    let fetch = |pixel| {
        let mut bytes = SmallVec::<[u8; 4 * size_of::<Bytes>()]>::new();
        for sample in 0..source.samples.into() {
            bytes.extend_from_slice(&from.texel(pixel, sample)[..source.format.bytes()]);
        }
        bytes
    };
    for pixel in pixels(rect) {
        let mut texel = to.texel(pixel, 0);
        fixed::blit_pixel(blit, source, pixel, fetch, to.texture.desc.format, &mut texel);
        to.set_texel(pixel, 0, &texel);
    }
}
