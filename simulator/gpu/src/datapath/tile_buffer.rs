//! Tile memory. Pixels are kept in *stamps* of 4×4, row by row; a stamp is four quads, row by row,
//! and a quad four lanes, row by row.

use tilepipe_pipe::{Format, Rect};
use tilepipe_simd::kernels::blend::Merge;

use super::canvas::Canvas;
use super::render::{ATTACHMENTS, Render};
use crate::Surface;

/// The pixels in a stamp.
pub const STAMP: usize = 16;

/// The column and row of each pixel in a stamp.
pub const fn within_stamp(pixel: usize) -> [u32; 2] {
    [(pixel & 1 | pixel >> 1 & 2) as u32, (pixel >> 1 & 1 | pixel >> 2 & 2) as u32]
}

/// Where a tile's pixels are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    pub rect: Rect,
    /// Stamps in a row.
    pub columns: u32,
    /// Pixels in all stamps, which is also how far apart a pixel's samples are.
    pub pixels: usize,
    pub samples: usize,
}

impl Layout {
    pub fn new(rect: Rect, samples: u8) -> Self {
        let [columns, rows] = [rect.width, rect.height].map(|size| size.div_ceil(4));
        Self { rect, columns, pixels: (columns * rows) as usize * STAMP, samples: samples.into() }
    }

    /// The place of a pixel of the target.
    #[inline]
    pub fn index(&self, x: u32, y: u32) -> usize {
        let (x, y) = (x - self.rect.x, y - self.rect.y);
        let within = x & 1 | (y & 1) << 1 | (x & 2) << 1 | (y & 2) << 2;
        (y / 4 * self.columns + x / 4) as usize * STAMP + within as usize
    }
}

/// One attachment's texels, each padded to whole words; all of sample 0 first.
pub struct TileBuffer {
    pub format: Format,
    pub words: Vec<u32>,
    /// How the draw that last wrote it blends, and the serial number of that draw's shader.
    pub merge: Option<(u64, Merge)>,
}

impl Default for TileBuffer {
    fn default() -> Self {
        Self { format: Format::Rgba8, words: Vec::new(), merge: None }
    }
}

impl TileBuffer {
    #[inline]
    pub fn texel_words(&self) -> usize {
        self.format.bytes().div_ceil(4)
    }

    #[inline]
    pub fn texel(&self, index: usize) -> &[u8] {
        bytemuck::cast_slice(&self.words[index * self.texel_words()..][..self.texel_words()])
    }

    #[inline]
    pub fn texel_mut(&mut self, index: usize) -> &mut [u8] {
        let words = self.texel_words();
        bytemuck::cast_slice_mut(&mut self.words[index * words..][..words])
    }

    /// Changes every sample in a rectangle.
    pub fn change(&mut self, layout: &Layout, rect: Rect, change: impl Fn(&mut [u8])) {
        for first in (0..layout.samples).map(|sample| sample * layout.pixels) {
            for y in rect.y..rect.y + rect.height {
                for x in rect.x..rect.x + rect.width {
                    change(self.texel_mut(first + layout.index(x, y)));
                }
            }
        }
    }

    /// [`Self::change`] for a change that gives each bit a fixed value or leaves it alone.
    pub fn overwrite(&mut self, layout: &Layout, rect: Rect, change: impl Fn(&mut [u8])) {
        if rect != layout.rect || self.texel_words() != 1 {
            return self.change(layout, rect, change);
        }
        let [set, set_or_kept] = [0, !0].map(|mut word: u32| {
            change(bytemuck::bytes_of_mut(&mut word));
            word
        });
        self.words.iter_mut().for_each(|word| *word = *word & set_or_kept | set);
    }

    fn load(&mut self, layout: &Layout, surface: Surface, bytes: &[u8]) {
        let size = self.format.bytes();
        for (y, row) in (layout.rect.y..).zip(surface.rows(layout.rect)) {
            let (row, first) = (&bytes[row], layout.index(layout.rect.x, y));
            let (fours, rest) = if surface.pixel_bytes() == 4 && size == 4 {
                row.as_chunks::<16>()
            } else {
                (&[][..], row)
            };
            for (four, to) in fours.iter().zip(self.words[first..].chunks_mut(STAMP)) {
                let [a, b, c, d]: [u32; 4] = bytemuck::cast(*four);
                (to[0], to[1], to[4], to[5]) = (a, b, c, d);
            }
            let columns = layout.rect.x + 4 * fours.len() as u32..;
            for (x, pixel) in columns.zip(rest.chunks_exact(surface.pixel_bytes())) {
                for (sample, texel) in pixel.chunks_exact(size).enumerate() {
                    let index = sample * layout.pixels + layout.index(x, y);
                    self.texel_mut(index)[..size].copy_from_slice(texel);
                }
            }
        }
    }

    /// Its tightly packed rows.
    pub fn rows(&self, layout: &Layout) -> Vec<u8> {
        let size = self.format.bytes();
        let mut bytes = vec![0; layout.rect.area() * size * layout.samples];
        let rows = bytes.chunks_exact_mut(layout.rect.width as usize * size * layout.samples);
        for (y, row) in (layout.rect.y..).zip(rows) {
            let first = layout.index(layout.rect.x, y);
            let (fours, rest) = if layout.samples == 1 && size == 4 {
                row.as_chunks_mut::<16>()
            } else {
                (&mut [][..], row)
            };
            for (four, from) in
                fours.iter_mut().zip(&self.words.as_chunks::<STAMP>().0[first / STAMP..])
            {
                let (pairs, at) = (from.as_chunks::<2>().0, (first / 2) & 0b101);
                *four = bytemuck::cast([pairs[at], pairs[at + 2]]);
            }
            if rest.is_empty() {
                continue;
            }
            let columns = layout.rect.x + 4 * fours.len() as u32..;
            for (x, pixel) in columns.zip(rest.chunks_exact_mut(size * layout.samples)) {
                for (sample, texel) in pixel.chunks_exact_mut(size).enumerate() {
                    let index = sample * layout.pixels + layout.index(x, y);
                    texel.copy_from_slice(&self.texel(index)[..size]);
                }
            }
        }
        bytes
    }
}

/// A tile of every attachment. One that the render does not use has no words.
#[derive(Default)]
pub struct TileBuffers {
    pub layout: Layout,
    pub by_place: [TileBuffer; ATTACHMENTS],
    /// Which of them holds stencil values.
    pub stencil: Option<usize>,
}

impl TileBuffers {
    pub fn open(&mut self, render: &Render, rect: Rect, canvas: &Canvas) {
        self.layout = Layout::new(rect, render.samples());
        self.stencil = render.stencil_place();
        for (buffer, attachment) in self.by_place.iter_mut().zip(&render.attachments) {
            buffer.words.clear();
            buffer.merge = None;
            let Some(attachment) = attachment.filter(|attachment| attachment.is_used()) else {
                continue;
            };
            buffer.format = attachment.surface.format();
            buffer.words.resize(self.layout.pixels * self.layout.samples * buffer.texel_words(), 0);
            if attachment.needs_contents() {
                let surface = attachment.surface;
                canvas.read(surface, |bytes| buffer.load(&self.layout, surface, bytes));
            }
        }
    }

    /// An attachment's buffer, if it is in use.
    #[inline]
    pub fn get_mut(&mut self, place: usize) -> Option<&mut TileBuffer> {
        Some(&mut self.by_place[place]).filter(|buffer| !buffer.words.is_empty())
    }
}
