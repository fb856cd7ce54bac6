//! The formats and types in which an OpenGL 2.1 program gives and takes pixels.

use super::number::Number;
use crate::{
    error::{Result, invalid_enum, invalid_operation},
    gl,
};

/// What a pixel stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contents {
    Color,
    /// Becomes a colour through the index maps.
    ColorIndex,
    Depth,
    Stencil,
    DepthStencil,
}

impl Contents {
    pub fn has_color(self) -> bool {
        matches!(self, Self::Color | Self::ColorIndex)
    }

    pub fn has_depth(self) -> bool {
        matches!(self, Self::Depth | Self::DepthStencil)
    }

    pub fn has_stencil(self) -> bool {
        matches!(self, Self::Stencil | Self::DepthStencil)
    }
}

/// How a pixel lies in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Bit,
    /// A number for each component.
    Numbers(Number),
    /// One unsigned number, with the shift and the width of each component.
    Packed(Number, [(u8, u8); 4]),
    /// A float, then a word that has stencil in its low byte.
    FloatAndStencil,
}

/// Follows red, green, blue and alpha in [`PixelFormat::components`].
pub(super) const LUMINANCE: usize = 4;

/// A format and a type that go together.
#[derive(Clone, Copy)]
pub(crate) struct PixelFormat {
    pub contents: Contents,
    /// The channel of each component of a colour, in the order of memory.
    pub(super) components: &'static [usize],
    pub(super) encoding: Encoding,
}

fn components(format: u32) -> Option<(Contents, &'static [usize])> {
    use Contents::{Color, ColorIndex, Depth, DepthStencil, Stencil};
    Some(match format {
        gl::RED => (Color, &[0]),
        gl::GREEN => (Color, &[1]),
        gl::BLUE => (Color, &[2]),
        gl::ALPHA => (Color, &[3]),
        gl::RG => (Color, &[0, 1]),
        gl::RGB => (Color, &[0, 1, 2]),
        gl::BGR => (Color, &[2, 1, 0]),
        gl::RGBA => (Color, &[0, 1, 2, 3]),
        gl::BGRA => (Color, &[2, 1, 0, 3]),
        gl::ABGR_EXT => (Color, &[3, 2, 1, 0]),
        gl::LUMINANCE => (Color, &[LUMINANCE]),
        gl::LUMINANCE_ALPHA => (Color, &[LUMINANCE, 3]),
        gl::COLOR_INDEX => (ColorIndex, &[0]),
        gl::DEPTH_COMPONENT => (Depth, &[0]),
        gl::STENCIL_INDEX => (Stencil, &[0]),
        gl::DEPTH_STENCIL => (DepthStencil, &[0, 1]),
        _ => return None,
    })
}

/// Components of these widths, with the first in the top bits unless they are reversed.
fn packed(widths: [u8; 4], is_reversed: bool) -> Encoding {
    let (total, mut before) = (widths.iter().sum::<u8>(), 0);
    let fields = widths.map(|width| {
        before += width;
        (if is_reversed { before - width } else { total - before }, width)
    });
    let word = match total {
        8 => Number::U8,
        16 => Number::U16,
        _ => Number::U32,
    };
    Encoding::Packed(word, fields)
}

fn encoding(data_type: u32) -> Option<Encoding> {
    Some(match data_type {
        gl::BITMAP => Encoding::Bit,
        gl::UNSIGNED_BYTE => Encoding::Numbers(Number::U8),
        gl::BYTE => Encoding::Numbers(Number::I8),
        gl::UNSIGNED_SHORT => Encoding::Numbers(Number::U16),
        gl::SHORT => Encoding::Numbers(Number::I16),
        gl::UNSIGNED_INT => Encoding::Numbers(Number::U32),
        gl::INT => Encoding::Numbers(Number::I32),
        gl::HALF_FLOAT => Encoding::Numbers(Number::F16),
        gl::FLOAT => Encoding::Numbers(Number::F32),
        gl::UNSIGNED_BYTE_3_3_2 => packed([3, 3, 2, 0], false),
        gl::UNSIGNED_BYTE_2_3_3_REV => packed([3, 3, 2, 0], true),
        gl::UNSIGNED_SHORT_5_6_5 => packed([5, 6, 5, 0], false),
        gl::UNSIGNED_SHORT_5_6_5_REV => packed([5, 6, 5, 0], true),
        gl::UNSIGNED_SHORT_4_4_4_4 => packed([4; 4], false),
        gl::UNSIGNED_SHORT_4_4_4_4_REV => packed([4; 4], true),
        gl::UNSIGNED_SHORT_5_5_5_1 => packed([5, 5, 5, 1], false),
        gl::UNSIGNED_SHORT_1_5_5_5_REV => packed([5, 5, 5, 1], true),
        gl::UNSIGNED_INT_8_8_8_8 => packed([8; 4], false),
        gl::UNSIGNED_INT_8_8_8_8_REV => packed([8; 4], true),
        gl::UNSIGNED_INT_10_10_10_2 => packed([10, 10, 10, 2], false),
        gl::UNSIGNED_INT_2_10_10_10_REV => packed([10, 10, 10, 2], true),
        gl::UNSIGNED_INT_24_8 => packed([24, 8, 0, 0], false),
        gl::FLOAT_32_UNSIGNED_INT_24_8_REV => Encoding::FloatAndStencil,
        _ => return None,
    })
}

impl PixelFormat {
    /// What `glBitmap` and the polygon stipple take.
    pub const BITMAP: Self =
        Self { contents: Contents::ColorIndex, components: &[0], encoding: Encoding::Bit };

    pub fn new(format: u32, data_type: u32) -> Result<Self> {
        let (contents, components) =
            components(format).ok_or(invalid_enum("unknown pixel format"))?;
        let encoding = encoding(data_type).ok_or(invalid_enum("unknown pixel type"))?;
        let is_index = matches!(contents, Contents::ColorIndex | Contents::Stencil);
        invalid_enum("only indices can be of type GL_BITMAP")
            .unless(is_index || encoding != Encoding::Bit)?;
        let has_both =
            matches!(data_type, gl::UNSIGNED_INT_24_8 | gl::FLOAT_32_UNSIGNED_INT_24_8_REV);
        invalid_enum("the pixel type does not hold both depth and stencil")
            .unless(contents != Contents::DepthStencil || has_both)?;
        let fits = match encoding {
            _ if has_both => format == gl::DEPTH_STENCIL,
            Encoding::Bit | Encoding::Numbers(_) | Encoding::FloatAndStencil => true,
            Encoding::Packed(_, [.., (_, 0)]) => format == gl::RGB,
            Encoding::Packed(..) => components.len() == 4,
        };
        invalid_operation("the pixel type does not go with the format").unless(fits)?;
        Ok(Self { contents, components, encoding })
    }

    /// The size of one number in memory, which is a pixel if it is packed.
    pub fn element_bytes(self) -> usize {
        match self.encoding {
            Encoding::Bit => 1,
            Encoding::Numbers(number) | Encoding::Packed(number, _) => number.bytes(),
            Encoding::FloatAndStencil => 4,
        }
    }

    pub fn pixel_bits(self) -> usize {
        match self.encoding {
            Encoding::Bit => 1,
            Encoding::Numbers(number) => 8 * number.bytes() * self.components.len(),
            Encoding::Packed(word, _) => 8 * word.bytes(),
            Encoding::FloatAndStencil => 64,
        }
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self.encoding, Encoding::Numbers(Number::F16 | Number::F32))
    }

    /// If each byte of a pixel is one channel of a colour: those channels.
    pub(super) fn byte_channels(self) -> Option<impl Iterator<Item = usize>> {
        let is_reversed = match self.encoding {
            _ if self.contents != Contents::Color => return None,
            Encoding::Numbers(Number::U8) => false,
            Encoding::Packed(_, [(shift, 8), ..]) => (shift != 0) ^ cfg!(target_endian = "big"),
            _ => return None,
        };
        let count = self.components.len();
        let place = move |byte| if is_reversed { count - 1 - byte } else { byte };
        Some((0..count).map(move |byte| self.components[place(byte)]))
    }
}
