//! Fills a rectangle from an image that may be scaled or mirrored.

use tilepipe_pipe::fixed::WEIGHT_BITS;
use tilepipe_pipe::{Rect, Wrap};
use tilepipe_simd::kernels::filter::{Bytes, Floats, Texels};
use tilepipe_simd::kernels::neighbors::Neighbors;
use tilepipe_simd::kernels::packing::Packing;
use tilepipe_simd::{Lanes, MOST_LANES, each, kernel};

use super::packed::rows;
use super::vector::{Encoder, store};
use crate::texel;
use crate::texture::{Runs, Slab, Surface};

/// Where in the source the centre of each column and row of a rectangle lies, in 256ths of a texel.
pub struct Scaling {
    rect: Rect,
    /// Padded to whole vectors.
    columns: Vec<u32>,
    rows: Vec<u32>,
}

impl Scaling {
    /// `position` takes an axis, and a column or row of the rectangle.
    pub fn new(rect: Rect, position: impl Fn(usize, u32) -> u32) -> Self {
        let mut columns: Vec<_> = (rect.x..rect.x + rect.width).map(|x| position(0, x)).collect();
        columns.resize(columns.len().next_multiple_of(MOST_LANES), 0);
        Self { rect, columns, rows: rows(rect).map(|[_, y]| position(1, y)).collect() }
    }

    /// Copies the nearest words, with the bits of `implied` set.
    pub fn pick<V: Lanes>(&self, to: Slab<'_>, from: Slab<'_>, implied: u32) {
        for (start, row) in rows(self.rect).zip(&self.rows) {
            let source = from.run([0, row >> WEIGHT_BITS], from.size[0]);
            let run = to.run(start, self.rect.width);
            kernel!(V, {
                for group in 0..run.len().div_ceil(V::COUNT) {
                    let columns = V::load(&self.columns, group).shr(WEIGHT_BITS);
                    store(run, group, V::gather(source, columns) | V::splat(implied));
                }
            });
        }
    }

    /// Filters colours linearly. `None` if there is no kernel for the two formats.
    pub fn filter<V: Lanes>(&self, to: Surface<'_>, from: Surface<'_>) -> Option<()> {
        let (format, encoder) = (from.texture.desc.format, Encoder::of(to.texture.desc.format)?);
        if let Some(packing) = Packing::of(format) {
            self.filter_with(
                [to, from],
                #[inline(always)]
                |runs, columns: V| {
                    let mut words = [V::zero(); 4];
                    for (word, run) in words.iter_mut().zip(runs).filter(|(_, run)| !run.is_empty())
                    {
                        *word = V::gather(run, columns);
                    }
                    Floats(packing.unpack(&words))
                },
                #[inline(always)]
                |Floats(color), runs, group| encoder.store(&color, runs, group),
            );
        } else if let (Some(_), Encoder::Bytes(merge)) = (texel::byte_channels(format), &encoder) {
            let implied = texel::implied_bits(format);
            self.filter_with(
                [to, from],
                #[inline(always)]
                |runs, columns: V| Bytes::new(V::gather(runs[0], columns) | V::splat(implied)),
                #[inline(always)]
                |color, runs, group| store(runs[0], group, merge.apply(color.rounded(), V::zero())),
            );
        } else {
            return None;
        }
        Some(())
    }

    fn filter_with<V: Lanes, T: Texels<V>>(
        &self,
        [to, from]: [Surface<'_>; 2],
        fetch: impl Fn(&Runs<'_>, V) -> T,
        write: impl Fn(T, &Runs<'_>, usize),
    ) {
        let [width, height] = from.size();
        kernel!(V, {
            for (start, &row) in rows(self.rect).zip(&self.rows) {
                let y = Neighbors::at(V::splat(row), V::splat(height), Wrap::ClampToEdge);
                let sources = each!(i < 2, from.runs([0, [y.low, y.high][i].first()], width, 0));
                let runs = to.runs(start, self.rect.width, 0);
                for group in 0..runs[0].len().div_ceil(V::COUNT) {
                    let columns = V::load(&self.columns, group);
                    let x = Neighbors::at(columns, V::splat(width), Wrap::ClampToEdge);
                    let mut square = [[T::zero(); 2]; 2];
                    for (corner, texel) in square.as_flattened_mut().iter_mut().enumerate() {
                        *texel = fetch(&sources[corner / 2], [x.low, x.high][corner % 2]);
                    }
                    write(T::bilinear(square, [x.weight, y.weight]), &runs, group);
                }
            }
        });
    }
}
