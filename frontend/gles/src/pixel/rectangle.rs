//! `glDrawPixels` and `glCopyPixels`.

use std::borrow::Cow;

use tilepipe_pipe::{Format, Rect};

use super::{
    PixelRole,
    format::{Contents, PixelFormat},
    placement::{Piece, Placement},
    read::depth_or_stencil,
    row::without_curve,
    transfer::PixelTransfer,
    unpack::ClientImage,
};
use crate::{
    Context,
    abi::In,
    device::Driver,
    error::{Result, invalid_enum, unsigned},
    framebuffer::{Target, readable_part},
    gl,
    resource::Surface,
};

const RGBA: &[usize] = &[0, 1, 2, 3];

/// Bounds the memory that converting the application's pixels takes, at up to 16 bytes each.
const MAX_CLIENT_PIECE: u32 = 2048;

/// Where a rectangle's pixels come from.
enum Source<'a> {
    Client(ClientImage<'a>),
    /// With where the rectangle starts in the image, which may be outside it.
    Framebuffer(Surface, [i32; 2]),
}

fn moved(rect: Rect, [x, y]: [i32; 2]) -> Rect {
    Rect { x: rect.x.wrapping_add_signed(x), y: rect.y.wrapping_add_signed(y), ..rect }
}

impl Source<'_> {
    /// A part of it after the pixel transfer, on the host.
    fn texels(
        &self,
        driver: &mut Driver,
        transfer: &PixelTransfer,
        part: Rect,
        format: Format,
    ) -> Result<Cow<'_, [u8]>> {
        Ok(match self {
            Self::Client(image) => {
                let (origin, size) = ([part.x, part.y, 0], [part.width, part.height]);
                image.part_as_texels(transfer, origin, size, format, RGBA)
            }
            Self::Framebuffer(surface, start) => {
                let texels = driver.read_as(surface, moved(part, *start), surface.format())?;
                transfer.convert_texels(surface.format(), &texels, format, RGBA).into()
            }
        })
    }

    /// The same as a texture, in `format` unless the device can make it by itself.
    fn texture(
        &self,
        driver: &mut Driver,
        transfer: &PixelTransfer,
        part: Rect,
        format: Format,
    ) -> Result<Surface> {
        if let Self::Framebuffer(surface, start) = self
            && transfer.keeps(surface.format())
            && without_curve(surface.format()) == surface.format()
        {
            return driver.converted(surface, moved(part, *start), surface.format());
        }
        let texels = self.texels(driver, transfer, part, format)?;
        driver.texture_of(format, part, &texels)
    }

    /// The smallest format that loses nothing of its colours. Only float targets take them
    /// unclamped.
    fn color_format(&self, transfer: &PixelTransfer, target: &Target) -> Format {
        let is_bytes =
            matches!(self, Self::Client(image) if image.format.byte_channels().is_some());
        if is_bytes && transfer.modes.keeps_colors() {
            Format::Rgba8
        } else if target.colors.iter().flatten().any(|color| color.format().is_float()) {
            Format::Rgba32f
        } else {
            Format::Rgba16
        }
    }
}

impl Context {
    /// The framebuffer that is drawn to, if it can take such pixels.
    fn target_for(&self, contents: Contents) -> Result<Target> {
        let target = self.draw_target()?;
        if !contents.has_color() {
            depth_or_stencil(&target, contents)?;
        }
        Ok(target)
    }

    /// Draws `part` of a rectangle whose first pixel goes to the raster position.
    fn draw_rectangle(
        &mut self,
        target: &Target,
        contents: Contents,
        source: &Source<'_>,
        part: Rect,
    ) -> Result {
        let raster = self.raster_position();
        if !raster.is_valid {
            return Ok(());
        }
        let origin = [raster.window[0], raster.window[1]];
        let placement = Placement { origin, zoom: self.pixel_path.transfer.modes.zoom };
        let max_side = match source {
            Source::Client(_) => self.device.caps.max_texture_size.min(MAX_CLIENT_PIECE),
            // No framebuffer is larger, so a copy is one piece and may overlap itself.
            Source::Framebuffer(..) => self.device.caps.max_texture_size,
        };
        placement
            .pieces(part, self.drawn_bounds(target), max_side)
            .try_for_each(|piece| self.draw_part(target, contents, source, piece))
    }

    fn draw_part(
        &mut self,
        target: &Target,
        contents: Contents,
        source: &Source<'_>,
        piece: Piece,
    ) -> Result {
        let (transfer, mut driver) = (&self.pixel_path.transfer, self.device.lock()?);
        if let Source::Framebuffer(surface, _) = source {
            self.resolve_for_use(&mut driver, [surface]);
            self.zero_spare_channels(&mut driver, surface);
        }
        let format = match contents.has_color() {
            true => source.color_format(transfer, target),
            false => Format::Z32f,
        };
        let texture = (contents != Contents::Stencil)
            .then(|| source.texture(&mut driver, transfer, piece.source, format))
            .transpose()?;
        let stencils = (contents.has_stencil())
            .then(|| source.texels(&mut driver, transfer, piece.source, Format::S8))
            .transpose()?;
        drop(driver);
        if let Some(texture) = &texture {
            match contents {
                Contents::DepthStencil => self.write_depths(texture, piece)?,
                Contents::Depth => {
                    self.draw_piece(PixelRole::Depth, texture, piece, target.rect())?
                }
                _ => self.draw_piece(PixelRole::Color, texture, piece, target.rect())?,
            }
        }
        stencils.map_or(Ok(()), |stencils| self.write_stencils(&stencils, piece))
    }

    pub(crate) fn draw_pixels(
        &mut self,
        width: i32,
        height: i32,
        format: u32,
        data_type: u32,
        pixels: In<u8>,
    ) -> Result {
        let size = [unsigned(width)?, unsigned(height)?, 1];
        let format = PixelFormat::new(format, data_type)?;
        let (target, store) = (self.target_for(format.contents)?, self.pixels.unpack.flat());
        let image = self.client_image(&mut *self.device.lock()?, format, size, store, pixels)?;
        let is_reported = self.feed_back_pixels(gl::DRAW_PIXEL_TOKEN);
        let Some(image) = image.filter(|_| !is_reported) else { return Ok(()) };
        let whole = image.rect();
        self.draw_rectangle(&target, format.contents, &Source::Client(image), whole)
    }

    pub(crate) fn copy_pixels(
        &mut self,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
        buffer: u32,
    ) -> Result {
        unsigned::<u32, _>(width.min(height))?;
        let contents = match buffer {
            gl::COLOR => Contents::Color,
            gl::DEPTH => Contents::Depth,
            gl::STENCIL => Contents::Stencil,
            gl::DEPTH_STENCIL => Contents::DepthStencil,
            _ => return Err(invalid_enum("unknown buffer to copy")),
        };
        let target = self.target_for(contents)?;
        let surface = self.source_of(contents)?;
        let is_reported = self.feed_back_pixels(gl::COPY_PIXEL_TOKEN);
        let readable = readable_part(&surface, [x, y, width, height]).filter(|_| !is_reported);
        let Some((rect, skipped)) = readable else { return Ok(()) };
        let part = Rect { x: skipped[0], y: skipped[1], ..rect };
        self.draw_rectangle(&target, contents, &Source::Framebuffer(surface, [x, y]), part)
    }
}
