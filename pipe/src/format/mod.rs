//! Texel and vertex formats.
//!
//! Code asks the table about a format, and never matches on its name. So a new row is sampled,
//! drawn to, copied and captured with no other change.

mod info;
mod table;
mod vertex;

use std::fmt;

pub use info::{Arithmetic, Block, ChannelType, Codec, Field, FormatInfo, Layout};
pub use table::Format;
pub(crate) use table::RowTask;
pub use vertex::{ComponentType, VertexFormat};

impl Format {
    /// The size of a block, which is one texel unless it is compressed.
    #[inline(always)]
    pub const fn bytes(self) -> usize {
        self.info().block.bytes
    }

    /// The size of a tightly packed rectangle with one sample a pixel.
    pub const fn rect_bytes(self, width: u32, height: u32) -> usize {
        let block = self.info().block;
        width.div_ceil(block.width) as usize * height.div_ceil(block.height) as usize * block.bytes
    }

    /// The bits of red, green, blue and alpha; zeros unless it is an uncompressed colour.
    #[inline]
    pub const fn color_bits(self) -> [u32; 4] {
        match self.info().layout {
            Layout::Color([red, green, blue, alpha]) => {
                [red.bits, green.bits, blue.bits, alpha.bits]
            }
            Layout::DepthStencil { .. } | Layout::Compressed(_) => [0; 4],
        }
    }

    /// The bits of depth, or 0.
    #[inline]
    pub const fn depth_bits(self) -> u32 {
        self.depth_field().bits
    }

    /// Where its depth is.
    #[inline(always)]
    pub const fn depth_field(self) -> Field {
        match self.info().layout {
            Layout::DepthStencil { depth, .. } => depth,
            Layout::Color(_) | Layout::Compressed(_) => Field { shift: 0, bits: 0 },
        }
    }

    /// Whether it holds stencil, which is then the first byte of a texel.
    #[inline]
    pub const fn has_stencil(self) -> bool {
        match self.info().layout {
            Layout::DepthStencil { stencil, .. } => stencil,
            Layout::Color(_) | Layout::Compressed(_) => false,
        }
    }

    /// Whether it holds colour.
    #[inline]
    pub const fn is_color(self) -> bool {
        match self.info().layout {
            Layout::Color(_) | Layout::Compressed(_) => true,
            Layout::DepthStencil { .. } => false,
        }
    }

    /// Whether colours can be drawn into it.
    pub const fn is_color_target(self) -> bool {
        self.is_color() && self.info().is_renderable
    }

    /// Whether its blocks have to be decoded.
    #[inline]
    pub const fn is_compressed(self) -> bool {
        match self.info().layout {
            Layout::Compressed(_) => true,
            Layout::Color(_) | Layout::DepthStencil { .. } => false,
        }
    }

    /// The format whose texels [`Format::decode_image`] makes of a compressed one's blocks, and
    /// which samples the same. Any other format is its own.
    #[inline]
    pub const fn decoded(self) -> Self {
        let codec = match self.info().layout {
            Layout::Compressed(codec) => codec,
            Layout::Color(_) | Layout::DepthStencil { .. } => return self,
        };
        let is_signed = matches!(self.info().channel_type, ChannelType::Snorm);
        match codec {
            _ if matches!(self.info().channel_type, ChannelType::Srgb) => Self::Rgba8Srgb,
            Codec::Etc1 | Codec::Etc2 | Codec::Dxt1 => Self::Rgbx8,
            Codec::Etc2Cutout | Codec::Etc2Eac | Codec::Astc => Self::Rgba8,
            Codec::Dxt1Cutout | Codec::Dxt3 | Codec::Dxt5 => Self::Rgba8,
            Codec::Eac if is_signed => Self::R16Snorm,
            Codec::Eac => Self::R16,
            Codec::EacPair if is_signed => Self::Rg16Snorm,
            Codec::EacPair => Self::Rg16,
            Codec::SharedExponent => Self::Rgba16f,
        }
    }

    /// The format that has the same four bytes on the sRGB curve, or else this one.
    #[inline]
    pub fn with_srgb_curve(self) -> Self {
        const PAIRS: [[Format; 2]; 2] =
            [[Format::Rgba8, Format::Rgba8Srgb], [Format::Rgbx8, Format::Rgbx8Srgb]];
        PAIRS.into_iter().find(|pair| pair[0] == self).map_or(self, |pair| pair[1])
    }

    /// Whether its colour channels are floats.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.is_color() && matches!(self.info().channel_type, ChannelType::Float)
    }

    /// Whether a texel is its own four bytes of [`Format::unpack8`], but perhaps for alpha.
    #[inline(always)]
    pub const fn is_four_bytes(self) -> bool {
        const MASK: u128 = {
            let (mut mask, mut row) = (0, 0);
            while row < Format::ALL.len() {
                let info = Format::ALL[row].info();
                if let (Arithmetic::Bytes, 4, Layout::Color([red, green, blue, alpha])) =
                    (info.arithmetic, info.block.bytes, info.layout)
                    && matches!(
                        [red.mask(), green.mask(), blue.mask(), alpha.mask()],
                        [0xff, 0xff00, 0xff_0000, 0 | 0xff00_0000]
                    )
                {
                    mask |= 1 << row;
                }
                row += 1;
            }
            mask
        };
        FormatSet(MASK).contains(self)
    }
}

/// Some formats.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct FormatSet(u128);

const _: () = assert!(Format::ALL.len() <= u128::BITS as usize);

impl FormatSet {
    /// A constant, since `Caps::default` is asked for each point, line and allocation.
    pub(crate) const UNCOMPRESSED: Self = {
        let (mut set, mut row) = (0, 0);
        while row < Format::ALL.len() {
            set |= (!Format::ALL[row].is_compressed() as u128) << row;
            row += 1;
        }
        Self(set)
    };

    /// Those that pass a test.
    pub fn of(mut test: impl FnMut(Format) -> bool) -> Self {
        Format::ALL.iter().copied().filter(|&format| test(format)).collect()
    }

    /// Whether this is one of them.
    #[inline(always)]
    pub const fn contains(self, format: Format) -> bool {
        self.0 >> format as u32 & 1 != 0
    }

    /// In the table's order.
    pub fn iter(self) -> impl Iterator<Item = Format> + Clone {
        Format::ALL.iter().copied().filter(move |&format| self.contains(format))
    }
}

impl FromIterator<Format> for FormatSet {
    fn from_iter<T: IntoIterator<Item = Format>>(formats: T) -> Self {
        Self(formats.into_iter().fold(0, |set, format| set | 1 << format as u32))
    }
}

impl fmt::Debug for FormatSet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_set().entries(self.iter()).finish()
    }
}
