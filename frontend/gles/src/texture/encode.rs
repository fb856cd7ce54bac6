//! Compressing an application's pixels, which of all the compressed formats only S3TC allows.

use std::borrow::Cow;

use tilepipe_pipe::{Codec, Format, Layout, fixed::convert_pixels};

use super::TexelFormat;

/// What compresses an image's pixels.
#[derive(Clone, Copy)]
pub(super) struct Encoder {
    format: TexelFormat,
    blocks: Format,
    method: texpresso::Format,
    is_opaque: bool,
}

impl Encoder {
    /// `None` unless the format is compressed, and may be filled with plain pixels.
    pub fn of(format: TexelFormat) -> Option<Self> {
        let blocks = format.blocks()?;
        let Layout::Compressed(codec) = blocks.info().layout else { return None };
        let method = match codec {
            Codec::Dxt1 | Codec::Dxt1Cutout => texpresso::Format::Bc1,
            Codec::Dxt3 => texpresso::Format::Bc2,
            Codec::Dxt5 => texpresso::Format::Bc3,
            Codec::Etc1 | Codec::Etc2 | Codec::Etc2Cutout | Codec::Etc2Eac => return None,
            Codec::Eac | Codec::EacPair | Codec::Astc | Codec::SharedExponent => return None,
        };
        Some(Self { format, blocks, method, is_opaque: codec == Codec::Dxt1 })
    }

    /// What the driver stores for a rectangle of texels of the format `from`.
    pub fn encode(self, from: Format, texels: &[u8], size: [usize; 2]) -> Vec<u8> {
        self.encode_bytes(convert_pixels(from, texels, Format::Rgba8), size)
    }

    fn encode_bytes(self, mut rgba: Vec<u8>, [width, height]: [usize; 2]) -> Vec<u8> {
        if self.is_opaque {
            rgba.chunks_exact_mut(4).for_each(|texel| texel[3] = 255);
        }
        let algorithm = texpresso::Algorithm::RangeFit;
        let mut blocks = vec![0; self.method.compressed_size(width, height)];
        let quickly = texpresso::Params { algorithm, ..Default::default() };
        self.method.compress(&rgba, width, height, quickly, &mut blocks);
        if self.format.stored == self.blocks {
            return blocks;
        }
        self.blocks.decode_image(&blocks, width as u32, height as u32)
    }
}

impl TexelFormat {
    /// What the driver stores for a rectangle of texels of the decoded format. Those of S3TC are
    /// four bytes, which stay on the sRGB curve if they are.
    pub(super) fn encoded(self, texels: Cow<'_, [u8]>, size: [usize; 2]) -> Cow<'_, [u8]> {
        match Encoder::of(self) {
            Some(encoder) => encoder.encode_bytes(texels.into_owned(), size).into(),
            None => texels,
        }
    }
}
