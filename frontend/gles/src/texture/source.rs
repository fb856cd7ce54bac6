//! The pixels of an upload, and the internal formats that they may fill.

use std::borrow::Cow;

use super::{ClientFormat, TexTarget, TexelFormat, define::Region, encode::Encoder};
use crate::{
    Context,
    abi::In,
    device::Driver,
    error::{Error, Result, invalid_operation, invalid_value},
    gl,
    pixel::{ClientImage, Contents, PixelFormat, Unpacked},
};

const MISMATCH: Error =
    invalid_operation("the internal format does not go with the pixels' format and type");
const UNKNOWN: Error = invalid_value("unknown internal format");

/// A command's format and type.
#[derive(Clone, Copy)]
pub(super) enum GivenFormat {
    /// OpenGL ES takes only pixels that are close to the texels.
    Matching(ClientFormat),
    /// OpenGL converts any. Those that OpenGL ES has too may not need it.
    Any(PixelFormat, Option<ClientFormat>),
}

/// At least one pixel.
pub(super) enum GivenPixels<'a> {
    Matching(ClientFormat, Unpacked<'a>),
    Any(ClientImage<'a>),
}

impl GivenPixels<'_> {
    pub fn recycle(self, driver: &mut Driver) {
        match self {
            Self::Matching(_, pixels) => pixels.recycle(driver),
            Self::Any(image) => image.recycle(driver),
        }
    }
}

impl Context {
    pub(super) fn given_format(&self, [format, data_type]: [u32; 2]) -> Result<GivenFormat> {
        if !self.is_desktop() {
            return self.client_format(format, data_type).map(GivenFormat::Matching);
        }
        let pixels = PixelFormat::new(format, data_type)?;
        invalid_operation("a texture cannot hold stencil alone")
            .unless(pixels.contents != Contents::Stencil)?;
        Ok(GivenFormat::Any(pixels, ClientFormat::new(format, data_type).ok()))
    }

    /// If these pixels can be compressed into the format: their own format, and what does it.
    fn compression(&self, to: TexelFormat, pixels: ClientFormat) -> Option<(TexelFormat, Encoder)> {
        let encoder = Encoder::of(to).filter(|_| matches!(pixels.base, gl::RGB | gl::RGBA))?;
        Some((self.unsized_format(pixels)?, encoder))
    }

    /// What an image holds that `glTexImage*` defines.
    pub(super) fn image_format(
        &self,
        target: TexTarget,
        name: u32,
        given: GivenFormat,
    ) -> Result<TexelFormat> {
        let GivenFormat::Matching(pixels) = given else {
            let format = self.desktop_format(target, name).ok_or(UNKNOWN)?;
            return MISMATCH.unless(self.can_fill(format, given)).map(|()| format);
        };
        let compressed = self.compressed_format(name).filter(|&to| Encoder::of(to).is_some());
        let format = match self.sized_format(name) {
            None if compressed.is_some() => {
                compressed.filter(|&to| self.compression(to, pixels).is_some())
            }
            Some(sized) if self.has_es3() => Some(sized).filter(|sized| sized.takes(pixels)),
            // OpenGL ES 2.0 keeps all the bits that it is given.
            Some(sized) => self.unsized_format(pixels).filter(|_| sized.takes(pixels)),
            None => {
                UNKNOWN.unless(self.is_pixel_format(name))?;
                self.unsized_format(pixels).filter(|_| name == pixels.base)
            }
        };
        format.ok_or(MISMATCH)
    }

    /// Whether such pixels may replace a part of an image.
    pub(super) fn can_fill(&self, format: TexelFormat, given: GivenFormat) -> bool {
        match given {
            GivenFormat::Matching(pixels) => {
                let is_any_type = !format.is_sized && self.unsized_format(pixels).is_some();
                format.takes(pixels)
                    || is_any_type && pixels.base == format.base()
                    || self.compression(format, pixels).is_some()
            }
            GivenFormat::Any(pixels, _) => pixels.contents.has_depth() == format.is_depth(),
        }
    }

    /// The pixels of a region, which have `border` more on each side that are skipped.
    pub(super) fn given_pixels<'a>(
        &self,
        driver: &mut Driver,
        (target, given, to): (TexTarget, GivenFormat, TexelFormat),
        (Region { size, .. }, border): (Region, [u32; 3]),
        pointer: In<u8>,
    ) -> Result<Option<GivenPixels<'a>>> {
        let store = self.pixels.unpack;
        let store = if target.dimensions() < 3 { store.flat() } else { store };
        let whole = [0, 1, 2].map(|axis| size[axis] + 2 * border[axis]);
        let store = store.inside_border(whole, border);
        let are_texels = |client: ClientFormat| {
            (client.base, client.native, client.pixel_bytes)
                == (to.base(), to.stored, to.stored.bytes())
                && to.stored.is_color()
                && !store.swaps_bytes
                && self.pixel_path.transfer.keeps(to.stored)
        };
        let given = match given {
            GivenFormat::Any(_, Some(client)) if are_texels(client) => {
                GivenFormat::Matching(client)
            }
            _ => given,
        };
        Ok(match given {
            GivenFormat::Matching(client) => {
                let layout = store.layout(size, client)?;
                let pixels = self.unpacked(driver, pointer, layout, client.element_bytes)?;
                let pixels = pixels.filter(|pixels| !pixels.bytes.is_empty());
                pixels.map(|pixels| GivenPixels::Matching(client, pixels))
            }
            GivenFormat::Any(format, _) => {
                self.client_image(driver, format, size, store, pointer)?.map(GivenPixels::Any)
            }
        })
    }

    /// One slice of a region, as the driver stores it.
    pub(super) fn texels_of<'a>(
        &self,
        pixels: &'a GivenPixels<'_>,
        (region, slice): (Region, u32),
        format: TexelFormat,
    ) -> Cow<'a, [u8]> {
        let size = [region.size[0] as usize, region.size[1] as usize];
        match pixels {
            GivenPixels::Matching(client, Unpacked { bytes, layout }) => {
                let rows = &bytes[slice as usize * layout.image_stride..];
                let texels = |format| client.texels(rows, size, layout.row_stride, format);
                match self.compression(format, *client) {
                    Some((plain, encoder)) => {
                        encoder.encode(plain.stored, &texels(plain), size).into()
                    }
                    None => texels(format),
                }
            }
            GivenPixels::Any(image) => {
                let (transfer, plain) = (&self.pixel_path.transfer, format.stored.decoded());
                format.encoded(image.texels(transfer, slice, plain, format.channels()), size)
            }
        }
    }
}
