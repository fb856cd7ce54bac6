//! From the blocks of a compressed format to the texels of its [decoded](Format::decoded) one.

mod astc;
mod eac;
mod etc1;
mod etc2;
pub(super) mod shared_exponent;

use super::number::head;
use crate::{ChannelType, Codec, Format, FormatInfo, Layout};

/// The rows of a block of S3TC, which is decoded whole; `None` for another codec.
fn s3tc(codec: Codec, block: &[u8]) -> Option<[[[u8; 4]; 4]; 4]> {
    let decode = match codec {
        Codec::Dxt1 | Codec::Dxt1Cutout => bcdec_rs::bc1,
        Codec::Dxt3 => bcdec_rs::bc2,
        Codec::Dxt5 => bcdec_rs::bc3,
        Codec::Etc1 | Codec::Etc2 | Codec::Etc2Cutout | Codec::Etc2Eac => return None,
        Codec::Eac | Codec::EacPair | Codec::Astc | Codec::SharedExponent => return None,
    };
    let mut rows = [[[0; 4]; 4]; 4];
    decode(block, rows.as_flattened_mut().as_flattened_mut(), 16);
    if codec == Codec::Dxt1 {
        rows.as_flattened_mut().iter_mut().for_each(|texel| texel[3] = 255);
    }
    Some(rows)
}

/// The texel at this column and row of a block, and then zeros.
#[inline(never)]
fn decode(codec: Codec, info: &FormatInfo, block: &[u8], x: usize, y: usize) -> [u8; 8] {
    let bytes = |[red, green, blue, alpha]: [u8; 4]| [red, green, blue, alpha, 0, 0, 0, 0];
    let words = |words: [u16; 4]| std::array::from_fn(|at| words[at / 2].to_le_bytes()[at % 2]);
    let with_alpha = |[red, green, blue, _]: [u8; 4], alpha: u8| bytes([red, green, blue, alpha]);
    let eac = |block| eac::wide(head(block), x, y, info.channel_type == ChannelType::Snorm);
    match codec {
        Codec::Etc1 => bytes(etc1::texel(head(block), x, y)),
        Codec::Etc2 => bytes(etc2::texel(head(block), x, y, false)),
        Codec::Etc2Cutout => bytes(etc2::texel(head(block), x, y, true)),
        Codec::Etc2Eac => {
            with_alpha(etc2::texel(head(&block[8..]), x, y, false), eac::alpha(head(block), x, y))
        }
        Codec::Eac => words([eac(block), 0, 0, 0]),
        Codec::EacPair => words([eac(block), eac(&block[8..]), 0, 0]),
        Codec::Dxt1 | Codec::Dxt1Cutout | Codec::Dxt3 | Codec::Dxt5 => {
            bytes(s3tc(codec, block).expect("it is S3TC")[y][x])
        }
        Codec::Astc => {
            let word = u128::from_le_bytes(head(block));
            let is_srgb = info.channel_type == ChannelType::Srgb;
            bytes(astc::Source { word, block: info.block, is_srgb }.texel(x, y))
        }
        Codec::SharedExponent => words(shared_exponent::decode(u32::from_le_bytes(head(block)))),
    }
}

impl Format {
    /// The decoded texel at this column and row of an image, if the format is compressed.
    #[inline(always)]
    fn decode_at(self, block: &[u8], x: u32, y: u32) -> Option<[u8; 8]> {
        let info = self.info();
        match info.layout {
            Layout::Compressed(codec) => {
                let [x, y] = [x % info.block.width, y % info.block.height];
                Some(decode(codec, info, block, x as usize, y as usize))
            }
            Layout::Color(_) | Layout::DepthStencil { .. } => None,
        }
    }

    /// [`Format::unpack8`] of the texel at this column and row of an image, from its block.
    #[inline(always)]
    pub fn unpack8_at(self, block: &[u8], x: u32, y: u32) -> [u8; 4] {
        let decoded = self.decode_at(block, x, y);
        self.decoded().unpack8(decoded.as_ref().map_or(block, |texel| texel))
    }

    /// [`Format::unpack`] of the texel at this column and row of an image, from its block.
    #[inline(always)]
    pub fn unpack_at(self, block: &[u8], x: u32, y: u32) -> [f32; 4] {
        let decoded = self.decode_at(block, x, y);
        self.decoded().unpack(decoded.as_ref().map_or(block, |texel| texel))
    }

    /// A tightly packed image as one of the [decoded](Format::decoded) format, for a driver that
    /// lacks this one.
    pub fn decode_image(self, image: &[u8], width: u32, height: u32) -> Vec<u8> {
        let (block, size) = (self.info().block, self.decoded().bytes());
        let mut texels = vec![0; self.decoded().rect_bytes(width, height)];
        let columns = width.div_ceil(block.width);
        let blocks = image[..self.rect_bytes(width, height)].chunks_exact(block.bytes);
        for (bytes, index) in blocks.zip(0..) {
            let [left, bottom] = [index % columns * block.width, index / columns * block.height];
            let rows = match self.info().layout {
                Layout::Compressed(codec) => s3tc(codec, bytes),
                Layout::Color(_) | Layout::DepthStencil { .. } => None,
            };
            for y in bottom..height.min(bottom + block.height) {
                if let Some(rows) = &rows {
                    let row = rows[(y - bottom) as usize][..(width - left).min(4) as usize]
                        .as_flattened();
                    let start = (y as usize * width as usize + left as usize) * size;
                    texels[start..][..row.len()].copy_from_slice(row);
                    continue;
                }
                for x in left..width.min(left + block.width) {
                    let decoded = self.decode_at(bytes, x, y);
                    let start = (y as usize * width as usize + x as usize) * size;
                    texels[start..][..size]
                        .copy_from_slice(decoded.as_ref().map_or(bytes, |texel| &texel[..size]));
                }
            }
        }
        texels
    }
}
