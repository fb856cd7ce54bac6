//! `glReadPixels`.

use tilepipe_pipe::{ChannelType, Format, Rect, fixed};

use super::{Sampling, Target};
use crate::{
    Context, FrameEnd,
    abi::Out,
    device::Driver,
    error::{Result, invalid_operation, unsigned},
    gl,
    resource::Surface,
    state::visible_part,
    texture::{ClientFormat, is_srgb, swap_red_and_blue},
};

/// The part of `wanted` (x, y, width, height) that `source` has, if any, and how many columns and
/// rows of `wanted` come before it.
pub(crate) fn readable_part(source: &Surface, wanted: [i32; 4]) -> Option<(Rect, [u32; 2])> {
    let rect = visible_part(wanted).intersect(source.rect());
    (rect.area() > 0).then(|| (rect, [0, 1].map(|axis| wanted[axis].min(0).unsigned_abs())))
}

/// The format and type in which any image of this kind may be read.
fn general_pixels(format: Format) -> [u32; 2] {
    match format.info().channel_type {
        ChannelType::Unorm | ChannelType::Srgb | ChannelType::Snorm => {
            [gl::RGBA, gl::UNSIGNED_BYTE]
        }
        ChannelType::Float => [gl::RGBA, gl::FLOAT],
        ChannelType::Signed => [gl::RGBA_INTEGER, gl::INT],
        ChannelType::Unsigned => [gl::RGBA_INTEGER, gl::UNSIGNED_INT],
    }
}

impl Driver {
    /// Part of a colour image, resolved and in another format.
    pub fn read_as(&mut self, source: &Surface, rect: Rect, to: Format) -> Result<Vec<u8>> {
        let resolved =
            source.is_multisampled().then(|| self.converted(source, rect, to)).transpose()?;
        let (source, rect) = resolved.as_ref().map_or((source, rect), |copy| (copy, copy.rect()));
        let from = source.format();
        let mut texels = vec![0; rect.area() * from.bytes()];
        self.pipe.read_texture(source.image(), rect, &mut texels);
        self.report_errors();
        let is_same = from == to || from.is_four_bytes() && to.is_four_bytes();
        Ok(if is_same { texels } else { fixed::convert_pixels(from, &texels, to) })
    }
}

impl Context {
    /// The image that the read buffer names.
    pub(super) fn read_color<'a>(&self, target: &'a Target) -> Option<&'a Surface> {
        target.colors[self.framebuffers.read_buffer()?].as_ref()
    }

    /// The images that reads and copies take.
    pub(crate) fn readable_target(&self) -> Result<Target> {
        let target = self.read_target()?;
        invalid_operation("a multisampled framebuffer object is read only by a blit").unless(
            target.sampling != Sampling::Kept || self.framebuffers.bound_for_reading == 0,
        )?;
        Ok(target)
    }

    /// The colour image that reads and copies take.
    pub(crate) fn read_surface(&self) -> Result<Surface> {
        let color = self.read_color(&self.readable_target()?).cloned();
        color.ok_or(invalid_operation("the framebuffer has no colour to read"))
    }

    /// `GL_IMPLEMENTATION_COLOR_READ_FORMAT` and `_TYPE`: the image's own bits, where GL can name
    /// them.
    pub(super) fn chosen_pixels(&self, format: Format) -> [u32; 2] {
        match ClientFormat::exactly(format) {
            Some(own) if self.has_es3() => [own.base, own.data_type],
            _ if format.is_float() && !self.has_es3() => [gl::RGBA, gl::HALF_FLOAT_OES],
            _ => general_pixels(format),
        }
    }

    /// Checks the format and type of a read from an image.
    fn pixels_to_read(
        &self,
        source: Format,
        asked @ [format, data_type]: [u32; 2],
    ) -> Result<ClientFormat> {
        let refusal = invalid_operation("this image cannot be read in that format and type");
        // `EXT_read_format_bgra` makes these known types, though no image has them.
        refusal.unless(!matches!(
            data_type,
            gl::UNSIGNED_SHORT_4_4_4_4_REV_EXT | gl::UNSIGNED_SHORT_1_5_5_5_REV_EXT
        ))?;
        let pixels = self.client_format(format, data_type)?;
        let general = general_pixels(source);
        let is_bgra = format == gl::BGRA_EXT && [gl::RGBA, data_type] == general;
        refusal.unless(asked == general || is_bgra || asked == self.chosen_pixels(source))?;
        Ok(pixels)
    }

    #[expect(clippy::too_many_arguments, reason = "GL's signature")]
    pub(crate) fn read_pixels(
        &mut self,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
        format: u32,
        data_type: u32,
        out: Out<u8>,
    ) -> Result {
        let size = [unsigned(width)?, unsigned(height)?, 1];
        if self.is_desktop() {
            return self.read_any_pixels([x, y, width, height], [format, data_type], out);
        }
        let mut driver = self.device.lock()?;
        let source = self.read_surface()?;
        let client = self.pixels_to_read(source.format(), [format, data_type])?;
        let layout = self.pixels.pack.layout(size, client)?;
        let buffer = self.buffers.pixel_pack.as_ref();
        let mut start = layout.start;
        if let Some(buffer) = buffer {
            start = layout.start_in_buffer(out.address(), client.element_bytes)?;
            buffer.lock().check_pixels(start, layout.len)?;
        }
        let Some((rect, skipped)) = readable_part(&source, [x, y, width, height]) else {
            return Ok(());
        };
        self.resolve_for_use(&mut driver, [&source]);
        // The bytes of sRGB are read as they are.
        let to = if is_srgb(source.format()) { source.format() } else { client.native };
        let mut pixels = driver.read_as(&source, rect, to)?;
        if format == gl::BGRA_EXT {
            pixels
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|pixel| *pixel = swap_red_and_blue(*pixel));
        }
        start += skipped[1] as usize * layout.row_stride + skipped[0] as usize * client.pixel_bytes;
        let row_bytes = rect.width as usize * client.pixel_bytes;
        let run_bytes = if row_bytes == layout.row_stride { pixels.len() } else { row_bytes };
        for (y, run) in pixels.chunks_exact(run_bytes).enumerate() {
            let offset = start + y * layout.row_stride;
            match buffer {
                Some(buffer) => buffer.lock().write_pixels(&mut driver, offset, run)?,
                None => out.skip(offset).copy_from(run),
            }
        }
        if driver.frames.ends_at(FrameEnd::ReadPixels) {
            driver.end_frame(Some(source));
        }
        Ok(())
    }
}
