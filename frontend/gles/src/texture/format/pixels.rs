//! Pixels as the application gives and takes them, and their conversion to texels.

use std::borrow::Cow;

use tilepipe_pipe::{Format, fixed};

use super::{
    TexelFormat,
    table::{Row, SIZED, UNSIZED_FLOATS},
};
use crate::{
    Context,
    error::{Result, invalid_enum, invalid_operation},
    gl,
};

/// A format and a type that go together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ClientFormat {
    pub base: u32,
    /// Both names of half floats are `GL_HALF_FLOAT` here.
    pub data_type: u32,
    /// The size of one number in memory, which is a pixel if it is packed.
    pub element_bytes: usize,
    pub pixel_bytes: usize,
    /// The format whose texels start with such a pixel.
    pub native: Format,
}

/// How many components a pixel of this format has.
pub(super) fn components(format: u32) -> Option<usize> {
    match format {
        gl::ALPHA | gl::LUMINANCE | gl::RED | gl::RED_INTEGER | gl::DEPTH_COMPONENT => Some(1),
        gl::LUMINANCE_ALPHA | gl::RG | gl::RG_INTEGER | gl::DEPTH_STENCIL => Some(2),
        gl::RGB | gl::RGB_INTEGER => Some(3),
        gl::RGBA | gl::RGBA_INTEGER | gl::BGRA_EXT => Some(4),
        _ => None,
    }
}

/// The sizes of an element and of a pixel.
fn sizes(data_type: u32, components: usize) -> Option<[usize; 2]> {
    Some(match data_type {
        gl::UNSIGNED_BYTE | gl::BYTE => [1, components],
        gl::UNSIGNED_SHORT | gl::SHORT | gl::HALF_FLOAT => [2, 2 * components],
        gl::UNSIGNED_INT | gl::INT | gl::FLOAT => [4, 4 * components],
        gl::UNSIGNED_SHORT_5_6_5 | gl::UNSIGNED_SHORT_4_4_4_4 | gl::UNSIGNED_SHORT_5_5_5_1 => {
            [2, 2]
        }
        gl::UNSIGNED_INT_2_10_10_10_REV
        | gl::UNSIGNED_INT_10F_11F_11F_REV
        | gl::UNSIGNED_INT_5_9_9_9_REV
        | gl::UNSIGNED_INT_24_8 => [4, 4],
        gl::FLOAT_32_UNSIGNED_INT_24_8_REV => [4, 8],
        _ => return None,
    })
}

fn is_new_in_es3(format_or_type: u32) -> bool {
    matches!(
        format_or_type,
        gl::RED_INTEGER
            | gl::RG_INTEGER
            | gl::RGB_INTEGER
            | gl::RGBA_INTEGER
            | gl::BYTE
            | gl::SHORT
            | gl::INT
            | gl::HALF_FLOAT
            | gl::UNSIGNED_INT_2_10_10_10_REV
            | gl::UNSIGNED_INT_10F_11F_11F_REV
            | gl::UNSIGNED_INT_5_9_9_9_REV
            | gl::FLOAT_32_UNSIGNED_INT_24_8_REV
    )
}

impl Context {
    /// Whether it is a format of pixels, and so may stand for an internal format too.
    pub(crate) fn is_pixel_format(&self, format: u32) -> bool {
        components(format).is_some() && (self.has_es3() || !is_new_in_es3(format))
    }

    pub(crate) fn client_format(&self, base: u32, data_type: u32) -> Result<ClientFormat> {
        invalid_enum("unknown pixel format").unless(self.is_pixel_format(base))?;
        invalid_enum("unknown pixel type").unless(self.has_es3() || !is_new_in_es3(data_type))?;
        let data_type = if data_type == gl::HALF_FLOAT_OES { gl::HALF_FLOAT } else { data_type };
        ClientFormat::new(base, data_type)
    }
}

impl ClientFormat {
    pub fn new(base: u32, data_type: u32) -> Result<Self> {
        let sizes = components(base).and_then(|count| sizes(data_type, count));
        let [element_bytes, pixel_bytes] = sizes.ok_or(invalid_enum("unknown pixel type"))?;
        let pixels = Self { base, data_type, element_bytes, pixel_bytes, native: Format::Rgba8 };
        let row = SIZED.iter().chain(UNSIZED_FLOATS).find(|row| pixels.is_native_to(row));
        let row = row.ok_or(invalid_operation("the pixel type does not go with the format"))?;
        Ok(Self { native: row.stored, ..pixels })
    }

    /// The pixels that are the texels of a colour target, bit for bit.
    pub fn exactly(stored: Format) -> Option<Self> {
        let rows = SIZED.iter().filter(|row| row.stored == stored);
        rows.filter_map(|row| Self::new(row.base, *row.types.first()?).ok())
            .find(|pixels| pixels.pixel_bytes == stored.bytes())
    }

    pub(super) fn is_native_to(self, row: &Row) -> bool {
        (row.base, row.types.first()) == (self.base, Some(&self.data_type))
    }

    /// Turns rows that start `stride` bytes apart into tightly packed texels.
    pub fn texels(
        self,
        pixels: &[u8],
        [width, height]: [usize; 2],
        stride: usize,
        format: TexelFormat,
    ) -> Cow<'_, [u8]> {
        let given = if self.is_native_to(format.row) { format.row.stored } else { self.native };
        let (row_bytes, given_row_bytes) = (width * self.pixel_bytes, width * given.bytes());
        let texels = if self.is_texel_of(given) && stride == row_bytes {
            Cow::Borrowed(&pixels[..row_bytes * height])
        } else {
            let mut texels = vec![0; given_row_bytes * height];
            for (y, row) in texels.chunks_exact_mut(given_row_bytes).enumerate() {
                self.convert_row(&pixels[y * stride..][..row_bytes], given, row);
            }
            Cow::Owned(texels)
        };
        let texels = match format.row.stored {
            same if same == given => texels,
            other if format.is_depth() => convert_depths(&texels, given, other).into(),
            other => fixed::convert_pixels(given, &texels, other).into(),
        };
        match format.row.stored {
            same if same == format.stored => texels,
            lacking => lacking.decode_image(&texels, width as u32, height as u32).into(),
        }
    }

    fn is_texel_of(self, given: Format) -> bool {
        self.pixel_bytes == given.bytes() && self.base != gl::BGRA_EXT && !given.has_float_depth()
    }

    fn convert_row(self, from: &[u8], given: Format, to: &mut [u8]) {
        let pairs = from.chunks_exact(self.pixel_bytes);
        if self.is_texel_of(given) {
            to.copy_from_slice(from);
        } else if self.base == gl::BGRA_EXT {
            map_pixels(from, to, swap_red_and_blue);
        } else if given.is_four_bytes() && self.pixel_bytes == 3 {
            map_pixels(from, to, |[red, green, blue]| [red, green, blue, 255]);
        } else if given.has_float_depth() {
            for (from, to) in pairs.zip(to.chunks_exact_mut(given.bytes())) {
                let (depth, stencil) = from.split_at(4);
                to[0] = stencil.first().copied().unwrap_or(0);
                given.store_depth(given.quantize_depth(bytemuck::pod_read_unaligned(depth)), to);
            }
        } else {
            // The pixels are the first components of a texel, whose others are 0, 0 and 1.
            let mut missing = [0; 16];
            let one = f32::from_bits(given.info().arithmetic.one());
            given.pack([0.0, 0.0, 0.0, one], &mut missing);
            for (from, to) in pairs.zip(to.chunks_exact_mut(given.bytes())) {
                to.copy_from_slice(&missing[..to.len()]);
                to[..from.len()].copy_from_slice(from);
            }
        }
    }
}

/// Given depths in another format. A driver's copy converts only colour.
fn convert_depths(depths: &[u8], from: Format, to: Format) -> Vec<u8> {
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
