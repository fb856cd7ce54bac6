//! `glReadPixels`.

use tilepipe_pipe::{Format, Rect, fixed};

use crate::{
    Context, FrameEnd,
    abi::Out,
    device::Driver,
    error::{Result, invalid_operation, unsigned},
    gl,
    resource::Surface,
    state::visible_part,
    texture::{ClientFormat, swap_red_and_blue},
};

/// The part of `wanted` (x, y, width, height) that `source` has, if any, and how many columns and
/// rows of `wanted` come before it.
pub(crate) fn readable_part(source: &Surface, wanted: [i32; 4]) -> Option<(Rect, [u32; 2])> {
    let rect = visible_part(wanted).intersect(source.rect());
    (rect.area() > 0).then(|| (rect, [0, 1].map(|axis| wanted[axis].min(0).unsigned_abs())))
}

impl Driver {
    /// Part of a colour image, resolved, with a byte for each channel.
    pub fn read_rgba(&mut self, source: &Surface, rect: Rect) -> Result<Vec<[u8; 4]>> {
        let mut pixels = vec![[0; 4]; rect.area()];
        if source.is_multisampled() {
            let copy = self.converted(source, rect, Format::Rgba8)?;
            self.pipe.read_texture(copy.image(), copy.rect(), pixels.as_flattened_mut());
        } else if source.format().is_four_bytes() {
            self.pipe.read_texture(source.image(), rect, pixels.as_flattened_mut());
        } else {
            let mut texels = vec![0; rect.area() * source.format().bytes()];
            self.pipe.read_texture(source.image(), rect, &mut texels);
            let converted = fixed::convert_pixels(source.format(), &texels, Format::Rgba8);
            pixels.as_flattened_mut().copy_from_slice(&converted);
        }
        self.report_errors();
        Ok(pixels)
    }
}

impl Context {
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
        let (columns, _rows): (u32, u32) = (unsigned(width)?, unsigned(height)?);
        if self.language.is_desktop() && (format, data_type) == (gl::DEPTH_COMPONENT, gl::FLOAT) {
            return self.read_depth([x, y, width, height], out);
        }
        let mut driver = self.device.lock()?;
        let source = self.framebuffers.read_surface()?;
        // `EXT_read_format_bgra` makes these known types, though no image has them.
        let is_reversed = matches!(
            data_type,
            gl::UNSIGNED_SHORT_4_4_4_4_REV_EXT | gl::UNSIGNED_SHORT_1_5_5_5_REV_EXT
        );
        invalid_operation("pixels are read as GL_RGBA or GL_BGRA_EXT, with GL_UNSIGNED_BYTE")
            .unless(
                !is_reversed && ClientFormat::new(format, data_type)?.texel.stored == Format::Rgba8,
            )?;
        let Some((rect, skipped)) = readable_part(&source, [x, y, width, height]) else {
            return Ok(());
        };
        self.resolve_for_use(&mut driver, [&source]);
        let mut pixels = driver.read_rgba(&source, rect)?;
        if format == gl::BGRA_EXT {
            pixels.iter_mut().for_each(|pixel| *pixel = swap_red_and_blue(*pixel));
        }
        let (_, stride) = self.pixels.pack.offset_and_stride(columns, 4);
        let first = out.skip(skipped[1] as usize * stride + skipped[0] as usize * 4);
        for (y, row) in pixels.chunks_exact(rect.width as usize).enumerate() {
            first.skip(y * stride).copy_from(row.as_flattened());
        }
        if driver.frames.ends_at(FrameEnd::ReadPixels) {
            driver.end_frame(Some(source));
        }
        Ok(())
    }
}
