//! `glReadPixels` of OpenGL 2.1, which takes any buffer in any format and type.

use tilepipe_pipe::Channel;

use super::{
    format::{Contents, PixelFormat},
    pack::TexelRows,
};
use crate::{
    Context, FrameEnd,
    abi::Out,
    error::{Result, invalid_operation},
    framebuffer::{Target, readable_part},
    resource::Surface,
};

/// The image of a framebuffer that holds depth, stencil or both.
pub(super) fn depth_or_stencil(target: &Target, contents: Contents) -> Result<&Surface> {
    let depth = target.depth.as_ref().ok_or(invalid_operation("the framebuffer has no depth"));
    let stencil =
        target.stencil.as_ref().ok_or(invalid_operation("the framebuffer has no stencil"));
    match contents {
        Contents::Depth => depth,
        // A complete framebuffer that has both has them in one image.
        Contents::DepthStencil => depth.and(stencil),
        _ => stencil,
    }
}

impl Context {
    /// The image from which a read or a copy takes such pixels.
    pub(crate) fn source_of(&self, contents: Contents) -> Result<Surface> {
        match contents {
            Contents::Color => self.read_surface(),
            Contents::ColorIndex => Err(invalid_operation("the framebuffer has no colour indices")),
            _ => depth_or_stencil(&self.readable_target()?, contents).cloned(),
        }
    }

    /// Reads a rectangle whose width and height are not negative.
    pub(crate) fn read_any_pixels(
        &self,
        wanted @ [_, _, width, height]: [i32; 4],
        [format, data_type]: [u32; 2],
        out: Out<u8>,
    ) -> Result {
        let format = PixelFormat::new(format, data_type)?;
        let mut driver = self.device.lock()?;
        let source = self.source_of(format.contents)?;
        let size = [width as u32, height as u32, 1];
        let sink = self.pixel_sink(format, size, self.pixels.pack.flat(), out)?;
        let Some((rect, [x, y])) = readable_part(&source, wanted) else { return Ok(()) };
        self.resolve_for_use(&mut driver, [&source]);
        self.zero_spare_channels(&mut driver, &source);
        let rows = TexelRows {
            format: source.format(),
            texels: &driver.read_as(&source, rect, source.format())?,
            width: rect.width,
            swizzle: Channel::RGBA,
            transfer: Some(&self.pixel_path.transfer),
        };
        sink.write(&mut driver, [x, y, 0], &rows)?;
        if format.contents.has_color() && driver.frames.ends_at(FrameEnd::ReadPixels) {
            driver.end_frame(Some(source));
        }
        Ok(())
    }
}
