//! A thread's own copy of one tile of the targets.
//!
//! Each slab has a *sheet*, which is loaded when it is first needed and stored if it has changed.
//! A clear of the whole tile writes nothing until then. A sheet holds all of its image's tile, even
//! what lies beyond a smaller framebuffer.

use std::slice::ChunksExact;
use std::sync::atomic::AtomicU32;

use tilepipe_pipe::Rect;
use tilepipe_simd::{Lanes, each, kernel};

use crate::grid::{Blocks, TILE, block_pixels, block_size, columns, lane_pixel};
use crate::targets::{ASPECTS, Fill, Targets};
use crate::texture::Slab;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    /// The slab holds them.
    Stored,
    /// They are all this word, which neither the slab nor the sheet need hold yet.
    Filled(u32),
    /// Both hold them.
    Loaded,
    /// The sheet holds them.
    Changed,
}

pub struct Sheet {
    pub blocks: Box<Blocks>,
    contents: Contents,
}

/// Each aspect's sheets, in the order of its slabs.
pub type Sheets = [Vec<Sheet>; ASPECTS];

/// The tile that a thread is working on.
pub struct Tile<'a> {
    /// Only those that have been [opened](Tile::open) mean anything.
    pub sheets: &'a mut Sheets,
    pub targets: &'a Targets,
    /// Each slab, with its aspect and its index there.
    slabs: Vec<(usize, usize, Slab<'a>)>,
    /// Its first pixel.
    pub origin: [u32; 2],
}

impl<'a> Tile<'a> {
    pub fn new(sheets: &'a mut Sheets, targets: &'a Targets) -> Self {
        let mut slabs = Vec::new();
        for (aspect, attachment) in targets.aspects.iter().enumerate() {
            let Some(attachment) = attachment else { continue };
            for index in 0..attachment.words * usize::from(targets.samples) {
                if sheets[aspect].len() <= index {
                    sheets[aspect]
                        .push(Sheet { blocks: Blocks::zeroed(), contents: Contents::Stored });
                }
                slabs.push((aspect, index, attachment.slab(index)));
            }
        }
        Self { sheets, targets, slabs, origin: [0; 2] }
    }

    pub fn move_to(&mut self, place: [u16; 2]) {
        self.origin = place.map(|along| u32::from(along) * TILE);
        for &(aspect, index, _) in &self.slabs {
            self.sheets[aspect][index].contents = Contents::Stored;
        }
    }

    /// Makes an aspect's sheets hold its contents.
    #[inline]
    pub fn open<V: Lanes>(&mut self, aspect: usize, for_writing: bool) {
        if self.sheets[aspect].first().is_some_and(|first| first.contents == Contents::Changed)
            && self.sheets[aspect].len() == 1
        {
            return;
        }
        for &(_, index, slab) in self.slabs.iter().filter(|slab| slab.0 == aspect) {
            self.sheets[aspect][index].open::<V>(slab, slab.tile(self.origin), for_writing);
        }
    }

    pub fn fill<V: Lanes>(&mut self, fill: &Fill) {
        for &(aspect, index, slab) in &self.slabs {
            let rect = slab.tile(self.origin);
            let part = fill.rect.intersect(rect);
            let words =
                self.targets.aspects[aspect].as_ref().map_or(1, |attachment| attachment.words);
            // The count of words is a power of two.
            let [value, mask] =
                [&fill.values, &fill.masks].map(|all| all[aspect][index & (words - 1)]);
            let sheet = &mut self.sheets[aspect][index];
            if part == rect && mask == !0 {
                sheet.contents = Contents::Filled(value);
            } else if mask != 0 {
                sheet.open::<V>(slab, rect, true);
                kernel!(V, fill_part::<V>(&mut sheet.blocks, self.origin, part, value, mask));
            }
        }
    }

    /// Writes back what has changed.
    pub fn store<V: Lanes>(&mut self) {
        let place = self.origin.map(|along| along / TILE);
        for &(aspect, index, slab) in &self.slabs {
            let (sheet, rect) = (&self.sheets[aspect][index], slab.tile(self.origin));
            match sheet.contents {
                Contents::Filled(word) if slab.fill(place) != Some(word) => {
                    kernel!(V, store_word::<V>(word, slab, rect));
                    slab.set_fill(place, Some(word));
                }
                Contents::Changed => {
                    kernel!(V, store::<V>(&sheet.blocks, slab, rect));
                    slab.set_fill(place, None);
                }
                _ => {}
            }
        }
    }
}

impl Sheet {
    fn open<V: Lanes>(&mut self, slab: Slab<'_>, rect: Rect, for_writing: bool) {
        let word = match self.contents {
            Contents::Stored => slab.fill([rect.x / TILE, rect.y / TILE]),
            Contents::Filled(word) => Some(word),
            Contents::Loaded if !for_writing => return,
            Contents::Loaded | Contents::Changed => return self.contents = Contents::Changed,
        };
        match word {
            Some(word) => kernel!(V, self.blocks.0.fill(word)),
            None => kernel!(V, load::<V>(&mut self.blocks, slab, rect)),
        }
        let differs = for_writing || self.contents != Contents::Stored;
        self.contents = if differs { Contents::Changed } else { Contents::Loaded };
    }
}

#[inline(always)]
fn fill_part<V: Lanes>(blocks: &mut Blocks, origin: [u32; 2], rect: Rect, value: u32, mask: u32) {
    let (start, end) = ([rect.x, rect.y], [rect.x + rect.width, rect.y + rect.height]);
    let size = block_size::<V>();
    let [across, rows] = each!(axis < 2, {
        let first = (start[axis] - origin[axis]) / size[axis];
        first as usize..(end[axis] - origin[axis]).div_ceil(size[axis]) as usize
    });
    for row in rows {
        for column in across.clone() {
            let block = row * columns::<V>() + column;
            let pixels = block_pixels::<V>(origin, block);
            let [x, y] = each!(
                axis < 2,
                V::splat(end[axis])
                    .above(pixels[axis])
                    .without(V::splat(start[axis]).above(pixels[axis]))
            );
            let written = x & y & V::splat(mask);
            blocks.set(block, blocks.get::<V>(block).without(written) | V::splat(value) & written);
        }
    }
}

/// The words in a row of blocks.
const ROW: usize = 2 * TILE as usize;

/// The two rows of pixels in a row of blocks, as whole vectors; these reach into the padding.
#[inline(always)]
fn row_pair<V: Lanes>(slab: Slab<'_>, rect: Rect, row: usize) -> [ChunksExact<'_, AtomicU32>; 2] {
    let width = rect.width.next_multiple_of(V::COUNT as u32);
    each!(i < 2, slab.run([rect.x, rect.y + (2 * row + i) as u32], width).chunks_exact(V::COUNT))
}

#[inline(always)]
fn load<V: Lanes>(blocks: &mut Blocks, slab: Slab<'_>, rect: Rect) {
    let width = V::COUNT / 2;
    let from_rows = V::from_fn(|lane| lane_pixel(lane)[1] * width as u32 + lane_pixel(lane)[0]);
    let rows = blocks.0.as_chunks_mut::<ROW>().0;
    for (row, words) in rows[..rect.height.div_ceil(2) as usize].iter_mut().enumerate() {
        let [lower, upper] = row_pair::<V>(slab, rect, row);
        for ((pair, lower), upper) in words.chunks_exact_mut(2 * V::COUNT).zip(lower).zip(upper) {
            each!(i < 2, {
                let rows = V::load_halves([&lower[i * width..], &upper[i * width..]]);
                rows.permute(from_rows).store(pair, i);
            });
        }
    }
}

#[inline(always)]
fn store<V: Lanes>(blocks: &Blocks, slab: Slab<'_>, rect: Rect) {
    let to_rows = V::from_fn(|at| {
        let [x, y] = [at % (V::COUNT / 2), at / (V::COUNT / 2)];
        (x / 2 * 4 + y * 2 + x % 2) as u32
    });
    let rows = blocks.0.as_chunks::<ROW>().0;
    for (row, words) in rows[..rect.height.div_ceil(2) as usize].iter().enumerate() {
        let [lower, upper] = row_pair::<V>(slab, rect, row);
        for ((pair, lower), upper) in words.chunks_exact(2 * V::COUNT).zip(lower).zip(upper) {
            let [left, right] = each!(i < 2, V::load(pair, i).permute(to_rows));
            let rows = left.pair_halves(right);
            rows[0].store_shared(lower);
            rows[1].store_shared(upper);
        }
    }
}

#[inline(always)]
fn store_word<V: Lanes>(word: u32, slab: Slab<'_>, rect: Rect) {
    for row in 0..rect.height.div_ceil(2) as usize {
        for vectors in row_pair::<V>(slab, rect, row) {
            for vector in vectors {
                V::splat(word).store_shared(vector);
            }
        }
    }
}
