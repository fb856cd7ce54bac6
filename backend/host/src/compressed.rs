//! Compressed textures. Draws sample a decoded copy, and only transfers see the blocks.

use std::ops::Range;

use tilepipe_pipe::{Image, Rect, TextureDesc};
use tilepipe_simd::InstructionSet;

use crate::texture::Surface;
use crate::transfer::Transfer;

/// The blocks of a compressed texture.
pub struct Blocks {
    pub desc: TextureDesc,
    /// Tightly packed: each level's layers, one after another.
    bytes: Vec<u8>,
}

impl Blocks {
    /// Blocks of zeros, unless there is no room.
    pub fn new(desc: TextureDesc) -> Option<Self> {
        Some(Self { desc, bytes: bytemuck::try_zeroed_vec(desc.bytes().try_into().ok()?).ok()? })
    }

    /// Where each row of blocks of `rect` lies.
    fn rows(&self, image: Image, rect: Rect) -> impl Iterator<Item = Range<usize>> + use<> {
        let (desc, format) = (self.desc, self.desc.format);
        let start = TextureDesc { levels: image.level, ..desc }.bytes() as usize
            + desc.image_bytes(image.level) * image.layer as usize
            + format.rect_bytes(rect.x, 1);
        let (width, len) = (desc.level_size(image.level)[0], format.rect_bytes(rect.width, 1));
        strips(desc, rect).map(move |strip| {
            let first = start + format.rect_bytes(width, strip.y);
            first..first + len
        })
    }

    pub fn read(&self, image: Image, rect: Rect) -> Vec<u8> {
        self.rows(image, rect).map(|row| &self.bytes[row]).collect::<Vec<_>>().concat()
    }

    /// Replaces blocks, and their texels in the image's decoded copy.
    pub fn write(&mut self, image: Image, rect: Rect, mut data: &[u8], copy: Decoded<'_>) {
        for (row, strip) in self.rows(image, rect).zip(strips(self.desc, rect)) {
            let blocks;
            (blocks, data) = data.split_at(row.len());
            self.bytes[row].copy_from_slice(blocks);
            copy.write(strip, &self.desc.format.decode_image(blocks, strip.width, strip.height));
        }
    }

    /// Gives an image blocks of zeros, which need not decode to zeros.
    pub fn zero(&mut self, image: Image, copy: Decoded<'_>) {
        let (format, whole) = (self.desc.format, self.desc.level_rect(image.level));
        let zeros = vec![0; format.rect_bytes(whole.width, 1)];
        let texels = format.decode_image(&zeros, whole.width, format.info().block.height);
        for (row, strip) in self.rows(image, whole).zip(strips(self.desc, whole)) {
            self.bytes[row].fill(0);
            copy.write(strip, &texels[..format.decoded().bytes() * strip.area()]);
        }
    }
}

/// The decoded copy of one image, which no pass needs.
#[derive(Clone, Copy)]
pub struct Decoded<'a>(pub Surface<'a>, pub InstructionSet);

impl Decoded<'_> {
    fn write(self, rect: Rect, texels: &[u8]) {
        self.1.run(Transfer::Write(self.0, rect, texels));
    }
}

/// The texels of `rect` that each row of blocks holds.
fn strips(desc: TextureDesc, rect: Rect) -> impl Iterator<Item = Rect> {
    let (step, top) = (desc.format.info().block.height, rect.y + rect.height);
    (rect.y..top).step_by(step as usize).map(move |y| Rect { y, height: step.min(top - y), ..rect })
}
