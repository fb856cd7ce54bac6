//! `glPixelStorei`.

use crate::{
    Context,
    error::{BAD_PARAMETER, Result, invalid_value, unsigned},
    gl,
    query::Value,
};

/// How rows of pixels lie in the application's memory.
#[derive(Clone, Copy)]
pub(crate) struct PixelStore {
    pub alignment: usize,
    pub row_length: usize,
    pub skip_rows: usize,
    pub skip_pixels: usize,
}

impl PixelStore {
    /// The offset of the first pixel, and the distance between rows.
    pub fn offset_and_stride(self, width: u32, pixel_bytes: usize) -> (usize, usize) {
        let length = if self.row_length > 0 { self.row_length } else { width as usize };
        let stride = (length * pixel_bytes).next_multiple_of(self.alignment);
        (self.skip_rows.wrapping_mul(stride).wrapping_add(self.skip_pixels * pixel_bytes), stride)
    }
}

pub(crate) struct PixelStores {
    pub pack: PixelStore,
    pub unpack: PixelStore,
}

impl Default for PixelStores {
    fn default() -> Self {
        let store = PixelStore { alignment: 4, row_length: 0, skip_rows: 0, skip_pixels: 0 };
        Self { pack: store, unpack: store }
    }
}

impl Context {
    pub(crate) fn query_pixel_store(&self, name: u32) -> Option<Value> {
        Some(match name {
            gl::PACK_ALIGNMENT => self.pixels.pack.alignment.into(),
            gl::UNPACK_ALIGNMENT => self.pixels.unpack.alignment.into(),
            gl::UNPACK_ROW_LENGTH_EXT => self.pixels.unpack.row_length.into(),
            gl::UNPACK_SKIP_ROWS_EXT => self.pixels.unpack.skip_rows.into(),
            gl::UNPACK_SKIP_PIXELS_EXT => self.pixels.unpack.skip_pixels.into(),
            _ => return None,
        })
    }

    pub(crate) fn pixel_storei(&mut self, name: u32, value: i32) -> Result {
        let alignment = || match value {
            1 | 2 | 4 | 8 => Ok(value as usize),
            _ => Err(invalid_value("the alignment is not 1, 2, 4 or 8")),
        };
        match name {
            gl::PACK_ALIGNMENT => self.pixels.pack.alignment = alignment()?,
            gl::UNPACK_ALIGNMENT => self.pixels.unpack.alignment = alignment()?,
            gl::UNPACK_ROW_LENGTH_EXT => self.pixels.unpack.row_length = unsigned(value)?,
            gl::UNPACK_SKIP_ROWS_EXT => self.pixels.unpack.skip_rows = unsigned(value)?,
            gl::UNPACK_SKIP_PIXELS_EXT => self.pixels.unpack.skip_pixels = unsigned(value)?,
            _ => return Err(BAD_PARAMETER),
        }
        Ok(())
    }
}
