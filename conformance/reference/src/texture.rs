//! Textures as tightly packed rows.

use std::collections::HashMap;
use std::ops::Range;

use tilepipe_pipe::{Image, Rect, TextureDesc, TextureId, fixed};

#[derive(Clone, Debug)]
pub struct Texture {
    pub desc: TextureDesc,
    /// Each level's layers, one after another.
    levels: Vec<Vec<u8>>,
}

impl Texture {
    pub fn new(desc: TextureDesc) -> Self {
        let zeros = |level| vec![0; desc.image_bytes(level) * desc.level_size(level)[2] as usize];
        Self { desc, levels: (0..desc.levels).map(zeros).collect() }
    }

    fn range(&self, level: u8, [x, y, layer]: [u32; 3], pixels: u32) -> Range<usize> {
        let block = self.desc.format.info().block;
        let [width, height, _] = self.desc.level_size(level);
        let [columns, rows] = [width.div_ceil(block.width), height.div_ceil(block.height)];
        let row = layer as usize * rows as usize + (y / block.height) as usize;
        let first = row * columns as usize + (x / block.width) as usize;
        let bytes = block.bytes * usize::from(self.desc.samples);
        first * bytes..(first + pixels.div_ceil(block.width) as usize) * bytes
    }

    /// A row of pixels from each row of blocks.
    fn rows(&self, rect: Rect) -> impl Iterator<Item = u32> + use<> {
        (rect.y..rect.y + rect.height).step_by(self.desc.format.info().block.height as usize)
    }

    /// All samples of so many pixels of a row, or the blocks that hold them.
    pub fn pixels(&self, level: u8, at: [u32; 3], count: u32) -> &[u8] {
        &self.levels[usize::from(level)][self.range(level, at, count)]
    }

    pub fn pixels_mut(&mut self, level: u8, at: [u32; 3], count: u32) -> &mut [u8] {
        let range = self.range(level, at, count);
        &mut self.levels[usize::from(level)][range]
    }

    pub fn read(&self, image: Image, rect: Rect) -> Vec<u8> {
        let row = |y| self.pixels(image.level, [rect.x, y, image.layer], rect.width);
        let mut data = self.rows(rect).map(row).collect::<Vec<_>>().concat();
        self.desc.format.normalize(&mut data);
        data
    }

    pub fn write(&mut self, image: Image, rect: Rect, mut data: &[u8]) {
        for y in self.rows(rect) {
            let row = self.pixels_mut(image.level, [rect.x, y, image.layer], rect.width);
            let (from, rest) = data.split_at(row.len());
            row.copy_from_slice(from);
            data = rest;
        }
    }

    pub fn generate_mipmap(&mut self) {
        for level in 1..self.desc.levels {
            let [width, height, layers] = self.desc.level_size(level);
            let mut texel = vec![0; self.desc.format.bytes()];
            for layer in 0..layers {
                for (x, y) in pixels_of(Rect { x: 0, y: 0, width, height }) {
                    let finer = |at| self.pixels(level - 1, at, 1);
                    fixed::downsample(&self.desc, level, [x, y, layer], finer, &mut texel);
                    self.pixels_mut(level, [x, y, layer], 1).copy_from_slice(&texel);
                }
            }
        }
    }
}

pub fn pixels_of(rect: Rect) -> impl Iterator<Item = (u32, u32)> {
    let row = move |y| (rect.x..rect.x + rect.width).map(move |x| (x, y));
    (rect.y..rect.y + rect.height).flat_map(row)
}

/// Every live texture.
#[derive(Clone, Debug, Default)]
pub struct Textures(pub HashMap<TextureId, Texture>);

impl Textures {
    pub fn get(&self, id: TextureId) -> &Texture {
        &self.0[&id]
    }

    pub fn get_mut(&mut self, id: TextureId) -> &mut Texture {
        self.0.get_mut(&id).expect("the caller names live textures")
    }

    /// One sample of a render target.
    pub fn sample_mut(&mut self, image: Image, x: u32, y: u32, sample: usize) -> &mut [u8] {
        let texture = self.get_mut(image.texture);
        let bytes = texture.desc.format.bytes();
        &mut texture.pixels_mut(image.level, [x, y, image.layer], 1)[sample * bytes..][..bytes]
    }
}
