//! The images that a pass draws into, and clears of them.

use std::sync::Arc;

use tilepipe_pipe::{Clear, Format, Framebuffer, Image, MAX_COLOR_TARGETS, Rect, TextureId};
use tilepipe_simd::kernels::packing::Packing;

use crate::grid::TILE;
use crate::texel::{self, Bytes, Words};
use crate::texture::{Slab, Texture};

/// A framebuffer's *aspects* are its colour targets, then these two.
pub const DEPTH: usize = MAX_COLOR_TARGETS;
pub const STENCIL: usize = DEPTH + 1;
pub const ASPECTS: usize = STENCIL + 1;

/// The words of an image's texels that hold one aspect.
pub struct Attachment {
    texture: Arc<Texture>,
    image: Image,
    first_word: usize,
    pub words: usize,
}

impl Attachment {
    /// Its slabs are those of sample 0, then of sample 1, and so on.
    pub fn slab(&self, index: usize) -> Slab<'_> {
        let (sample, word) =
            if self.words == 1 { (index, 0) } else { (index / self.words, index % self.words) };
        self.texture.surface(self.image).slab(sample, self.first_word + word)
    }
}

#[derive(Default)]
pub struct Targets {
    pub aspects: [Option<Attachment>; ASPECTS],
    /// The aspect of each colour target. An image that is attached twice has the first alone.
    homes: [Option<usize>; MAX_COLOR_TARGETS],
    /// For each aspect that a framebuffer fetch can unpack a vector at a time.
    pub packings: [Option<Packing>; MAX_COLOR_TARGETS],
    pub size: [u32; 2],
    pub samples: u8,
}

impl Targets {
    pub fn new(
        framebuffer: &Framebuffer,
        fast_paths: bool,
        mut texture: impl FnMut(TextureId) -> Arc<Texture>,
    ) -> Self {
        let colors = framebuffer.colors;
        let homes =
            colors.map(|image| colors.iter().position(|&other| image.is_some() && other == image));
        let aspects: [_; ASPECTS] = std::array::from_fn(|aspect| {
            let image = match aspect {
                DEPTH => framebuffer.depth,
                STENCIL => framebuffer.stencil,
                target => colors[target].filter(|_| homes[target] == Some(target)),
            }?;
            let texture = texture(image.texture);
            let count = texel::word_count(texture.desc.format);
            let (first_word, words) = match aspect {
                DEPTH => (0, 1),
                STENCIL => (count - 1, 1),
                _ => (0, count),
            };
            Some(Attachment { texture, image, first_word, words })
        });
        let samples = aspects.iter().flatten().next().map_or(1, |first| first.texture.desc.samples);
        let packings = std::array::from_fn(|aspect| {
            Packing::of(aspects[aspect].as_ref().filter(|_| fast_paths)?.texture.desc.format)
        });
        Self { aspects, homes, packings, size: [framebuffer.width, framebuffer.height], samples }
    }

    pub fn format(&self, aspect: usize) -> Option<Format> {
        self.aspects[aspect].as_ref().map(|attachment| attachment.texture.desc.format)
    }

    /// The aspect and format of a colour target.
    pub fn color(&self, target: usize) -> Option<(usize, Format)> {
        let aspect = (*self.homes.get(target)?)?;
        Some((aspect, self.format(aspect)?))
    }

    /// Columns and rows of tiles.
    pub fn grid(&self) -> [u32; 2] {
        self.size.map(|size| size.div_ceil(TILE))
    }

    pub fn clear(&self, clear: &Clear, rect: Rect) -> Fill {
        let mut fill = Fill { rect, ..Fill::default() };
        for aspect in 0..ASPECTS {
            let Some(format) = self.format(aspect) else { continue };
            let single = |word| [word, 0, 0, 0];
            (fill.values[aspect], fill.masks[aspect]) = match (aspect, clear.depth) {
                (DEPTH, None) => continue,
                (DEPTH, Some(depth)) => (single(format.quantize_depth(depth)), single(!0)),
                (STENCIL, _) if clear.stencil_mask == 0 => continue,
                (STENCIL, _) => {
                    (single(clear.stencil.into()), single(u32::from(clear.stencil_mask) | !0xff))
                }
                _ => {
                    let own = (0..MAX_COLOR_TARGETS).filter(|&at| self.homes[at] == Some(aspect));
                    let Some(mask) = own.map(|at| clear.mask_of(at)).find(|&mask| mask != 0) else {
                        continue;
                    };
                    let mut color = Bytes::default();
                    format.pack(clear.color, &mut color);
                    (texel::to_words(format, &color), texel::channel_bits(format, mask))
                }
            };
        }
        fill
    }

    /// The fill that zeroes an image, if every word of every pixel of it is attached.
    pub fn invalidate(&self, image: Image) -> Option<Fill> {
        let [width, height] = self.size;
        let mut fill = Fill { rect: Rect { x: 0, y: 0, width, height }, ..Fill::default() };
        let mut missing = None;
        for (attachment, mask) in self.aspects.iter().zip(&mut fill.masks) {
            let Some(attachment) = attachment.as_ref().filter(|a| a.image == image) else {
                continue;
            };
            if attachment.texture.surface(image).size() != self.size {
                return None;
            }
            mask[..attachment.words].fill(!0);
            let all = texel::word_count(attachment.texture.desc.format);
            missing = Some(missing.unwrap_or(all).saturating_sub(attachment.words));
        }
        (missing == Some(0)).then_some(fill)
    }
}

/// A clear: the bits of `masks` take those of `values`, in each aspect's words.
#[derive(Default)]
pub struct Fill {
    pub rect: Rect,
    pub values: [Words; ASPECTS],
    pub masks: [Words; ASPECTS],
}
