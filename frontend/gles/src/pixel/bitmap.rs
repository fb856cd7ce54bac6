//! `glBitmap`.

use std::collections::BTreeMap;

use smallvec::SmallVec;
use tilepipe_pipe::{Format, Rect};

use super::{PixelRole, format::PixelFormat, placement::Placement, unpack::ClientImage};
use crate::{
    Context,
    abi::In,
    device::Driver,
    error::{Result, unsigned},
    gl,
    resource::Surface,
};

/// A raster position that should be whole often comes out of its transformation just below.
const ROUNDING: f32 = 1e-4;

/// The most pixels of a bitmap whose texture is kept, and the most such textures.
const MAX_GLYPH_PIXELS: usize = 64 * 64;
const MAX_GLYPHS: usize = 1024;

/// Rows of whole bytes, top bit first.
type Bits = SmallVec<[u8; 64]>;

/// The textures of small bitmaps, by width and bits, so that text is uploaded only once.
#[derive(Default)]
pub(super) struct Glyphs(BTreeMap<(u32, Bits), Surface>);

impl Glyphs {
    /// A texture for part of a bitmap, unless that is blank.
    fn texture(
        &mut self,
        driver: &mut Driver,
        bitmap: &ClientImage<'_>,
        part: Rect,
    ) -> Result<Option<Surface>> {
        let [x, y, width, height] = [part.x, part.y, part.width, part.height].map(|n| n as usize);
        let bits: Bits = (y..y + height).flat_map(|y| bitmap.row_bits([x, y, 0], width)).collect();
        if bits.iter().all(|&byte| byte == 0) {
            return Ok(None);
        }
        let key = (part.width, bits);
        if let Some(texture) = self.0.get(&key) {
            return Ok(Some(texture.clone()));
        }
        let texels: Vec<_> = (key.1.chunks_exact(width.div_ceil(8)))
            .flat_map(|row| (0..width).map(|x| (row[x / 8] >> (7 - x % 8) & 1) * u8::MAX))
            .collect();
        let texture = driver.texture_of(Format::R8, part, &texels)?;
        if part.area() <= MAX_GLYPH_PIXELS {
            if self.0.len() == MAX_GLYPHS {
                self.0.clear();
            }
            self.0.insert(key, texture.clone());
        }
        Ok(Some(texture))
    }
}

impl Context {
    #[expect(clippy::too_many_arguments, reason = "GL's signature")]
    pub(crate) fn bitmap(
        &mut self,
        width: i32,
        height: i32,
        x_origin: f32,
        y_origin: f32,
        x_move: f32,
        y_move: f32,
        bits: In<u8>,
    ) -> Result {
        let size = [unsigned(width)?, unsigned(height)?, 1];
        let target = self.draw_target()?;
        let store = self.pixels.unpack.flat();
        let bitmap =
            self.client_image(&mut *self.device.lock()?, PixelFormat::BITMAP, size, store, bits)?;
        if !self.feed_back_pixels(gl::BITMAP_TOKEN)
            && self.raster_position().is_valid
            && let Some(bitmap) = bitmap
        {
            let [x, y, ..] = self.raster_position().window;
            let origin = [x - x_origin, y - y_origin].map(|along| (along + ROUNDING).floor());
            let (placement, bounds) =
                (Placement { origin, zoom: [1.0; 2] }, self.drawn_bounds(&target));
            for piece in placement.pieces(bitmap.rect(), bounds, self.device.caps.max_texture_size)
            {
                let glyphs = &mut self.pixel_path.glyphs;
                let texture = glyphs.texture(&mut *self.device.lock()?, &bitmap, piece.source)?;
                if let Some(texture) = texture {
                    self.draw_piece(PixelRole::Bitmap, &texture, piece, target.rect())?;
                }
            }
        }
        self.advance_raster_position([x_move, y_move]);
        Ok(())
    }
}
