//! Where the bytes of images lie within a block.

use std::ops::Range;

use tilepipe_pipe::{Format, Rect, TextureDesc};

use crate::Block;

/// A block that holds images in tightly packed rows: each level's layers, one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    /// Of [`Texture::bytes`] bytes.
    pub block: Block,
    /// Its shape.
    pub desc: TextureDesc,
}

impl Texture {
    /// The size of a texture of this shape.
    pub fn bytes(desc: &TextureDesc) -> usize {
        level_offset(desc, desc.levels)
    }

    /// One of its images.
    pub fn surface(self, level: u8, layer: u32) -> Surface {
        Surface { texture: self, level, layer }
    }
}

pub(crate) fn level_offset(desc: &TextureDesc, level: u8) -> usize {
    (0..level).map(|level| desc.image_bytes(level) * desc.level_size(level)[2] as usize).sum()
}

/// One 2D image of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Surface {
    /// The texture.
    pub texture: Texture,
    /// The mipmap level.
    pub level: u8,
    /// The face or slice.
    pub layer: u32,
}

impl Surface {
    /// What a texel holds.
    pub fn format(&self) -> Format {
        self.texture.desc.format
    }

    /// All its pixels.
    pub fn rect(&self) -> Rect {
        self.texture.desc.level_rect(self.level)
    }

    /// The bytes of a pixel, with all its samples.
    pub(crate) fn pixel_bytes(&self) -> usize {
        self.format().bytes() * usize::from(self.texture.desc.samples)
    }

    /// Where it lies in its block.
    pub fn range(&self) -> Range<usize> {
        let bytes = self.texture.desc.image_bytes(self.level);
        let start = level_offset(&self.texture.desc, self.level) + bytes * self.layer as usize;
        start..start + bytes
    }

    /// Where each row of `rect` lies in its block. A compressed image has rows of blocks.
    pub fn rows(&self, rect: Rect) -> impl Iterator<Item = Range<usize>> + use<> {
        let (block, size) = (self.format().info().block, self.pixel_bytes());
        let bytes = |texels: u32| texels.div_ceil(block.width) as usize * size;
        let (pitch, len) = (bytes(self.rect().width), bytes(rect.width));
        let first = self.range().start + (rect.y / block.height) as usize * pitch + bytes(rect.x);
        (0..rect.height.div_ceil(block.height) as usize)
            .map(move |row| first + row * pitch..first + row * pitch + len)
    }

    /// Replaces a rectangle with tightly packed rows, in the bytes of its block.
    pub(crate) fn write_rect(&self, block: &mut [u8], rect: Rect, mut rows: &[u8]) {
        for row in self.rows(rect) {
            let (head, rest) = rows.split_at(row.len());
            block[row].copy_from_slice(head);
            rows = rest;
        }
    }
}
