//! The pixel formats that an application may give, and how a driver stores each.

use std::borrow::Cow;

use tilepipe_pipe::{Channel, ChannelType, Format, FormatSet};

use crate::{
    abi::In,
    error::{Result, invalid_enum, invalid_operation},
    gl,
    texture::PixelStore,
};

/// What a texture image holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TexelFormat {
    /// GL's internal format.
    pub base: u32,
    pub stored: Format,
}

impl TexelFormat {
    /// It stays compressed if the driver can sample it so.
    pub fn etc1(formats: FormatSet) -> Self {
        let stored =
            if formats.contains(Format::Etc1) { Format::Etc1 } else { Format::Etc1.decoded() };
        Self { base: gl::ETC1_RGB8_OES, stored }
    }

    pub fn is_depth(self) -> bool {
        self.stored.depth_bits() > 0
    }

    /// Whether it is a colour that the driver can write, and that GL does not see as compressed.
    fn is_written_color(self) -> bool {
        self.stored.is_color_target() && self.base != gl::ETC1_RGB8_OES
    }

    pub fn can_make_mipmaps(self) -> bool {
        self.is_written_color() && self.stored.info().is_filterable
    }

    /// Whether it is an uncompressed colour in fixed point, which is all that OpenGL ES 2.0 draws
    /// or copies to.
    pub fn is_plain_color(self) -> bool {
        self.is_written_color()
            && match self.stored.info().channel_type {
                ChannelType::Unorm | ChannelType::Srgb => true,
                ChannelType::Snorm
                | ChannelType::Float
                | ChannelType::Signed
                | ChannelType::Unsigned => false,
            }
    }

    pub fn is_color_renderable(self) -> bool {
        self.is_plain_color() && self.swizzle() == Channel::RGBA
    }

    /// From the stored channels to the ones that a shader sees.
    pub fn swizzle(self) -> [Channel; 4] {
        use Channel::{Green, One, Red, Zero};
        match self.base {
            gl::LUMINANCE | gl::DEPTH_COMPONENT | gl::DEPTH_STENCIL_OES => [Red, Red, Red, One],
            gl::LUMINANCE_ALPHA => [Red, Red, Red, Green],
            gl::ALPHA => [Zero, Zero, Zero, Red],
            _ => Channel::RGBA,
        }
    }
}

/// Pixels in the application's memory.
#[derive(Clone, Copy)]
pub(crate) struct ClientFormat {
    pub texel: TexelFormat,
    pixel_bytes: usize,
}

/// How many components a pixel of this format has.
fn components(format: u32) -> Option<usize> {
    match format {
        gl::ALPHA | gl::LUMINANCE | gl::RED_EXT | gl::DEPTH_COMPONENT => Some(1),
        gl::LUMINANCE_ALPHA | gl::RG_EXT | gl::DEPTH_STENCIL_OES => Some(2),
        gl::RGB => Some(3),
        gl::RGBA | gl::BGRA_EXT => Some(4),
        _ => None,
    }
}

/// The pixel format that goes with an internal format, and the types if not all of them do. An
/// image is stored as its pixels are given, which is never with fewer bits than a size asks for.
pub(crate) fn unsize(internal_format: u32) -> Option<(u32, Option<&'static [u32]>)> {
    const BYTE: u32 = gl::UNSIGNED_BYTE;
    let (base, types): (_, &[u32]) = match internal_format {
        gl::ALPHA8_OES => (gl::ALPHA, &[BYTE]),
        gl::LUMINANCE8_OES => (gl::LUMINANCE, &[BYTE]),
        gl::LUMINANCE4_ALPHA4_OES | gl::LUMINANCE8_ALPHA8_OES => (gl::LUMINANCE_ALPHA, &[BYTE]),
        gl::R8_EXT => (gl::RED_EXT, &[BYTE]),
        gl::RG8_EXT => (gl::RG_EXT, &[BYTE]),
        gl::RGB8_OES => (gl::RGB, &[BYTE]),
        gl::RGB565 => (gl::RGB, &[BYTE, gl::UNSIGNED_SHORT_5_6_5]),
        gl::RGBA8_OES => (gl::RGBA, &[BYTE]),
        gl::RGBA4 => (gl::RGBA, &[BYTE, gl::UNSIGNED_SHORT_4_4_4_4]),
        gl::RGB5_A1 => (gl::RGBA, &[BYTE, gl::UNSIGNED_SHORT_5_5_5_1]),
        gl::BGRA8_EXT => (gl::BGRA_EXT, &[BYTE]),
        gl::DEPTH_COMPONENT16 => (gl::DEPTH_COMPONENT, &[gl::UNSIGNED_SHORT, gl::UNSIGNED_INT]),
        gl::DEPTH_COMPONENT24_OES => (gl::DEPTH_COMPONENT, &[gl::UNSIGNED_INT]),
        gl::DEPTH24_STENCIL8_OES => (gl::DEPTH_STENCIL_OES, &[gl::UNSIGNED_INT_24_8_OES]),
        base => return components(base).map(|_| (base, None)),
    };
    Some((base, Some(types)))
}

impl ClientFormat {
    pub fn new(base: u32, data_type: u32) -> Result<Self> {
        let count = components(base).ok_or(invalid_enum("unknown pixel format"))?;
        let color = !matches!(base, gl::DEPTH_COMPONENT | gl::DEPTH_STENCIL_OES);
        let may_be_float = color && base != gl::BGRA_EXT;
        let bytewise = [Format::R8, Format::Rg8, Format::Rgbx8, Format::Rgba8];
        let (allowed, stored, pixel_bytes) = match data_type {
            gl::UNSIGNED_BYTE => (color, bytewise[count - 1], count),
            gl::HALF_FLOAT_OES => (may_be_float, Format::Rgba16f, 2 * count),
            gl::FLOAT => (may_be_float, Format::Rgba32f, 4 * count),
            gl::UNSIGNED_SHORT_5_6_5 => (base == gl::RGB, Format::Rgb565, 2),
            gl::UNSIGNED_SHORT_4_4_4_4 => (base == gl::RGBA, Format::Rgba4444, 2),
            gl::UNSIGNED_SHORT_5_5_5_1 => (base == gl::RGBA, Format::Rgba5551, 2),
            gl::UNSIGNED_SHORT => (base == gl::DEPTH_COMPONENT, Format::Z16, 2),
            gl::UNSIGNED_INT => (base == gl::DEPTH_COMPONENT, Format::Z24x8, 4),
            gl::UNSIGNED_INT_24_8_OES => (base == gl::DEPTH_STENCIL_OES, Format::Z24S8, 4),
            _ => return Err(invalid_enum("unknown pixel type")),
        };
        invalid_operation("the pixel type does not go with the format").unless(allowed)?;
        Ok(Self { texel: TexelFormat { base, stored }, pixel_bytes })
    }

    /// One slice of an image that is not empty, as tightly packed rows in the stored format.
    pub fn unpack<'a>(
        self,
        pixels: In<u8>,
        store: PixelStore,
        [width, height]: [u32; 2],
        slice: u32,
    ) -> Option<Cow<'a, [u8]>> {
        let (offset, stride) = store.offset_and_stride(width, self.pixel_bytes);
        let (width, height) = (width as usize, height as usize);
        let first = pixels.skip(offset).skip(stride * height * slice as usize);
        let (row_bytes, stored_row_bytes) =
            (width * self.pixel_bytes, width * self.texel.stored.bytes());
        if self.is_stored_as_given() && stride == row_bytes {
            return first.bytes(row_bytes * height).map(Cow::Borrowed);
        }
        let mut stored = vec![0; stored_row_bytes * height];
        for (y, row) in stored.chunks_exact_mut(stored_row_bytes).enumerate() {
            self.convert_row(first.skip(y * stride).bytes(row_bytes)?, row);
        }
        Some(Cow::Owned(stored))
    }

    fn is_stored_as_given(self) -> bool {
        self.pixel_bytes == self.texel.stored.bytes() && self.texel.base != gl::BGRA_EXT
    }

    fn convert_row(self, from: &[u8], to: &mut [u8]) {
        let stored = self.texel.stored;
        if self.is_stored_as_given() {
            to.copy_from_slice(from);
        } else if self.texel.base == gl::BGRA_EXT {
            map_pixels(from, to, swap_red_and_blue);
        } else if stored.is_four_bytes() && self.pixel_bytes == 3 {
            map_pixels(from, to, |[red, green, blue]| [red, green, blue, 255]);
        } else {
            // The pixels are the first components of a texel, whose others are 0, 0 and 1.
            let mut missing = [0; 16];
            stored.pack([0.0, 0.0, 0.0, 1.0], &mut missing);
            for (from, to) in
                from.chunks_exact(self.pixel_bytes).zip(to.chunks_exact_mut(stored.bytes()))
            {
                to.copy_from_slice(&missing[..to.len()]);
                to[..from.len()].copy_from_slice(from);
            }
        }
    }
}

/// Given depths in another format. A driver's copy converts only colour.
pub(super) fn convert_depths(depths: &[u8], from: Format, to: Format) -> Vec<u8> {
    /// What 1 in 16 bits is in 32.
    const STEP: u64 = (u32::MAX / u16::MAX as u32) as u64;
    match [from, to].map(|format| (format.bytes(), format.depth_bits())) {
        // The application's depths have all 32 bits, of which a texel keeps 24.
        [(4, 24), (2, 16)] => {
            let narrow = |&wide| ((u64::from(u32::from_ne_bytes(wide)) + STEP / 2) / STEP) as u16;
            depths.as_chunks().0.iter().map(narrow).flat_map(u16::to_le_bytes).collect()
        }
        [(2, 16), (4, 24)] => {
            let widen = |&narrow| (u64::from(u16::from_ne_bytes(narrow)) * STEP) as u32;
            depths.as_chunks().0.iter().map(widen).flat_map(u32::to_le_bytes).collect()
        }
        [(from_bytes, _), (to_bytes, _)] => {
            let mut texels = vec![0; depths.len() / from_bytes * to_bytes];
            for (depth, texel) in
                depths.chunks_exact(from_bytes).zip(texels.chunks_exact_mut(to_bytes))
            {
                to.pack(from.unpack(depth), texel);
            }
            texels
        }
    }
}

pub(crate) fn swap_red_and_blue([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    [blue, green, red, alpha]
}

fn map_pixels<const N: usize>(from: &[u8], to: &mut [u8], map: impl Fn([u8; N]) -> [u8; 4]) {
    for (from, to) in from.as_chunks().0.iter().zip(to.as_chunks_mut().0) {
        *to = map(*from);
    }
}

#[test]
fn depths_are_converted_between_any_two_formats() {
    let float = convert_depths(&[0xff, 0xff, 0, 0], Format::Z16, Format::Z32fS8);
    assert_eq!(float, [[0; 4], 1f32.to_le_bytes(), [0; 4], [0; 4]].as_flattened());
}
