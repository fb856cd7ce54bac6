//! The storage of textures and render targets.
//!
//! An image has a *slab* for each word of each sample. Slabs are padded to whole pairs of
//! blocks, and all lie in one allocation, so that one gather can read from several levels. The
//! padding has room for an *apron*: a copy of the first column and row after the last, through which
//! a filter crosses the seam of a repeating texture.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

use tilepipe_pipe::fixed::WEIGHT_BITS;
use tilepipe_pipe::{Image, Rect, TextureDesc};
use tilepipe_simd::MOST_LANES;

use crate::grid::TILE;
use crate::memory::zeroed_words;
use crate::texel::{self, Bytes, Words};

/// A value for each level.
type PerLevel = [u32; 16];

/// Rows start on cache lines, which hold so many words.
const LINE_WORDS: u32 = 16;

/// Stands for a tile whose pixels may differ.
const VARIED: u64 = u64::MAX;

pub struct Texture {
    pub desc: TextureDesc,
    pub words: Box<[AtomicU32]>,
    /// Where each level starts, in words.
    pub offsets: PerLevel,
    /// Words from row to row.
    pub strides: PerLevel,
    /// Words from slab to slab.
    pub slab_sizes: PerLevel,
    /// What a filter needs of each level, side by side: its width and height in 256ths of a texel,
    /// its stride and its offset. The last level repeats.
    pub levels: [[u32; 4]; 16],
    /// For each tile of each slab, the word that fills it, or [`VARIED`]. Memory always holds
    /// the pixels too; this only spares a clear that would change nothing.
    fills: Box<[AtomicU64]>,
    first_fills: [usize; 16],
    /// Whether the aprons match the pixels. Only the application's thread uses it.
    has_aprons: AtomicBool,
}

impl Texture {
    /// A texture of zeros, unless there is no room.
    pub fn new(desc: TextureDesc) -> Option<Self> {
        let [mut offsets, mut strides, mut slab_sizes] = [PerLevel::default(); 3];
        let (mut first_fills, mut words, mut fills) = ([0; 16], 0u32, 0);
        for level in 0..desc.levels {
            let [width, height, layers] = desc.level_size(level);
            let slabs = layers.checked_mul(slabs_per_image(&desc) as u32)?;
            let at = usize::from(level);
            (offsets[at], first_fills[at]) = (words, fills);
            // Rows a multiple of 1 KiB apart would crowd into a few sets of the cache.
            let padded = (width + 1).next_multiple_of(MOST_LANES as u32);
            strides[at] = if padded % 256 == 0 { padded + 16 } else { padded };
            slab_sizes[at] = strides[at].checked_mul((height + 1).next_multiple_of(2))?;
            words = words.checked_add(slab_sizes[at].checked_mul(slabs)?)?;
            fills += (width.div_ceil(TILE) * height.div_ceil(TILE)) as usize * slabs as usize;
        }
        // A filter reads each texel together with the next columns and row, even past the last.
        let words = words.checked_add(strides[0] + MOST_LANES as u32 + LINE_WORDS)?;
        let words = zeroed_words(usize::try_from(i32::try_from(words).ok()?).ok()?)?;
        let to_line = (words.as_ptr().addr() as u32 / 4).wrapping_neg() % LINE_WORDS;
        let offsets = offsets.map(|offset| offset + to_line);
        let levels = std::array::from_fn(|level| {
            let at = level.min(usize::from(desc.levels) - 1);
            let [width, height, _] = desc.level_size(at as u8);
            [width << WEIGHT_BITS, height << WEIGHT_BITS, strides[at], offsets[at]]
        });
        let (fills, has_aprons) = ((0..fills).map(|_| AtomicU64::new(0)).collect(), false.into());
        Some(Self {
            desc,
            words,
            offsets,
            strides,
            slab_sizes,
            levels,
            fills,
            first_fills,
            has_aprons,
        })
    }

    /// A copy of it, unless there is no room.
    pub fn duplicate(&self) -> Option<Self> {
        let copy = Self::new(self.desc)?;
        let [to, from] = [&copy, self].map(|own| &own.words[own.offsets[0] as usize..]);
        to.iter().zip(from).for_each(|(to, from)| to.store(from.load(Relaxed), Relaxed));
        copy.fills.iter().for_each(|fill| fill.store(VARIED, Relaxed));
        Some(copy)
    }

    pub fn has_aprons(&self) -> bool {
        self.has_aprons.load(Relaxed)
    }

    /// Says that pixels are about to change.
    pub fn outdate_aprons(&self) {
        self.has_aprons.store(false, Relaxed);
    }

    /// For a 2D texture of one word a texel, that no pass has yet to draw into.
    pub fn make_aprons(&self) {
        for level in 0..self.desc.levels {
            let Slab { words, stride, size, .. } = self.layer(level, 0).slab(0, 0);
            let [width, height] = size.map(|along| along as usize);
            let copy = |to: usize, from: usize| words[to].store(words[from].load(Relaxed), Relaxed);
            (0..height).for_each(|y| copy(y * stride + width, y * stride));
            (0..=width).for_each(|x| copy(height * stride + x, x));
        }
        self.has_aprons.store(true, Relaxed);
    }

    pub fn surface(&self, image: Image) -> Surface<'_> {
        self.layer(image.level, image.layer)
    }

    #[inline]
    pub fn layer(&self, level: u8, layer: u32) -> Surface<'_> {
        let first_slab = layer as usize * slabs_per_image(&self.desc);
        Surface { texture: self, level, first_slab }
    }
}

#[inline]
fn slabs_per_image(desc: &TextureDesc) -> usize {
    usize::from(desc.samples) * texel::word_count(desc.format)
}

/// Each word of some pixels of a row.
pub type Runs<'a> = [&'a [AtomicU32]; 4];

/// One image of a texture.
#[derive(Clone, Copy)]
pub struct Surface<'a> {
    pub texture: &'a Texture,
    level: u8,
    first_slab: usize,
}

impl<'a> Surface<'a> {
    /// The slab that holds one word of one sample.
    #[inline]
    pub fn slab(self, sample: usize, word: usize) -> Slab<'a> {
        let Self { texture, level, first_slab } = self;
        let index = first_slab + sample * texel::word_count(texture.desc.format) + word;
        let [width, height, _] = texture.desc.level_size(level);
        let level = usize::from(level);
        let size = texture.slab_sizes[level] as usize;
        let columns = width.div_ceil(TILE) as usize;
        let tiles = columns * height.div_ceil(TILE) as usize;
        Slab {
            words: &texture.words[texture.offsets[level] as usize + index * size..][..size],
            stride: texture.strides[level] as usize,
            fills: &texture.fills[texture.first_fills[level] + index * tiles..][..tiles],
            columns,
            size: [width, height],
        }
    }

    /// [`Slab::run`] for each word of one sample. Those past the format's count are empty.
    #[inline]
    pub fn runs(self, start: [u32; 2], len: u32, sample: usize) -> Runs<'a> {
        let count = texel::word_count(self.texture.desc.format);
        std::array::from_fn(|word| {
            if word < count { self.slab(sample, word).run(start, len) } else { &[] }
        })
    }

    /// Its width and height.
    pub fn size(self) -> [u32; 2] {
        let [width, height, _] = self.texture.desc.level_size(self.level);
        [width, height]
    }

    /// The words of one sample of a pixel.
    #[inline]
    fn words(self, [x, y]: [u32; 2], sample: usize) -> impl Iterator<Item = &'a AtomicU32> {
        let (texture, level) = (self.texture, usize::from(self.level));
        let count = texel::word_count(texture.desc.format);
        let first = (texture.offsets[level] + y * texture.strides[level] + x) as usize;
        let slabs = (0..count).map(move |word| self.first_slab + sample * count + word);
        slabs.map(move |slab| &texture.words[first + slab * texture.slab_sizes[level] as usize])
    }

    #[inline]
    pub fn texel(self, pixel: [u32; 2], sample: usize) -> Bytes {
        let mut words = Words::default();
        words
            .iter_mut()
            .zip(self.words(pixel, sample))
            .for_each(|(to, from)| *to = from.load(Relaxed));
        texel::to_bytes(self.texture.desc.format, words)
    }

    /// Writes a texel within a rectangle that has been passed to [`Surface::touch`].
    #[inline]
    pub fn set_texel(self, pixel: [u32; 2], sample: usize, texel: &[u8]) {
        let words = texel::to_words(self.texture.desc.format, texel);
        self.words(pixel, sample).zip(words).for_each(|(to, from)| to.store(from, Relaxed));
    }

    /// Zeroes the tiles that are not known to be zero.
    pub fn zero(self) {
        self.texture.outdate_aprons();
        let whole = self.texture.desc.level_rect(self.level);
        for slab in (0..slabs_per_image(&self.texture.desc)).map(|word| self.slab(0, word)) {
            for tile in tiles_of(whole).filter(|&tile| slab.fill(tile) != Some(0)) {
                let [x, y] = tile.map(|along| along * TILE);
                let rect = whole.intersect(Rect { x, y, width: TILE, height: TILE });
                for y in y..y + rect.height {
                    slab.run([x, y], rect.width).iter().for_each(|word| word.store(0, Relaxed));
                }
                slab.set_fill(tile, Some(0));
            }
        }
    }

    /// Says that a rectangle is about to be written.
    pub fn touch(self, rect: Rect) {
        self.texture.outdate_aprons();
        for slab in (0..slabs_per_image(&self.texture.desc)).map(|word| self.slab(0, word)) {
            tiles_of(rect).for_each(|tile| slab.set_fill(tile, None));
        }
    }
}

/// The column and row of each tile that a rectangle reaches.
fn tiles_of(rect: Rect) -> impl Iterator<Item = [u32; 2]> {
    let columns = rect.x / TILE..(rect.x + rect.width).div_ceil(TILE);
    let rows = rect.y / TILE..(rect.y + rect.height).div_ceil(TILE);
    rows.flat_map(move |row| columns.clone().map(move |column| [column, row]))
}

/// One word of each pixel of an image.
#[derive(Clone, Copy)]
pub struct Slab<'a> {
    pub words: &'a [AtomicU32],
    pub stride: usize,
    fills: &'a [AtomicU64],
    columns: usize,
    /// The image's width and height.
    pub size: [u32; 2],
}

impl<'a> Slab<'a> {
    /// `len` words from a pixel on, which may reach into the row's padding.
    #[inline(always)]
    pub fn run(self, [x, y]: [u32; 2], len: u32) -> &'a [AtomicU32] {
        &self.words[y as usize * self.stride + x as usize..][..len as usize]
    }

    /// Its pixels within the tile that starts here.
    #[inline]
    pub fn tile(self, [x, y]: [u32; 2]) -> Rect {
        Rect { x, y, width: TILE.min(self.size[0] - x), height: TILE.min(self.size[1] - y) }
    }

    /// The word that fills a tile, if one is known to.
    #[inline]
    pub fn fill(self, [column, row]: [u32; 2]) -> Option<u32> {
        u32::try_from(self.fills[row as usize * self.columns + column as usize].load(Relaxed)).ok()
    }

    #[inline]
    pub fn set_fill(self, tile: [u32; 2], fill: Option<u32>) {
        if self.fill(tile) != fill {
            let at = tile[1] as usize * self.columns + tile[0] as usize;
            self.fills[at].store(fill.map_or(VARIED, u64::from), Relaxed);
        }
    }
}
