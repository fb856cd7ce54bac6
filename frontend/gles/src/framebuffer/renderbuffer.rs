//! Renderbuffer objects.

use tilepipe_pipe::{Format, TextureDesc};

use super::{Attachment, SAMPLES};
use crate::{
    Context,
    abi::{In, Out},
    draw::Dirty,
    error::{BAD_PARAMETER, BAD_TARGET, Result, invalid_enum, invalid_operation, invalid_value},
    gl,
    names::Shared,
    resource::Surface,
};

pub(crate) struct Renderbuffer {
    internal_format: u32,
    size: [i32; 2],
    /// `None` while it is empty.
    pub(super) surface: Option<Surface>,
    /// Colour is then kept resolved, as a texture's is. Depth and stencil keep their samples.
    pub(super) is_multisampled: bool,
}

impl Default for Renderbuffer {
    fn default() -> Self {
        Self { internal_format: gl::RGBA4, size: [0; 2], surface: None, is_multisampled: false }
    }
}

fn stored_format(internal_format: u32) -> Result<Format> {
    Ok(match internal_format {
        gl::RGBA8_OES | gl::BGRA_EXT | gl::BGRA8_EXT => Format::Rgba8,
        gl::RGB8_OES => Format::Rgbx8,
        gl::RGB565 => Format::Rgb565,
        gl::RGBA4 => Format::Rgba4444,
        gl::RGB5_A1 => Format::Rgba5551,
        gl::RG8_EXT => Format::Rg8,
        gl::R8_EXT => Format::R8,
        gl::DEPTH_COMPONENT16 => Format::Z16,
        gl::DEPTH_COMPONENT24_OES => Format::Z24x8,
        gl::DEPTH24_STENCIL8_OES => Format::Z24S8,
        gl::STENCIL_INDEX8 => Format::S8,
        _ => return Err(invalid_enum("the format cannot be drawn to")),
    })
}

impl Context {
    fn bound_renderbuffer(&self, target: u32) -> Result<&Shared<Renderbuffer>> {
        BAD_TARGET.unless(target == gl::RENDERBUFFER)?;
        self.framebuffers.renderbuffer.as_ref().ok_or(invalid_operation("no renderbuffer is bound"))
    }

    pub(crate) fn gen_renderbuffers(&mut self, count: i32, names: Out<u32>) -> Result {
        self.shared.renderbuffers.lock().generate(count, names)
    }

    pub(crate) fn delete_renderbuffers(&mut self, count: i32, names: In<u32>) -> Result {
        let deleted = self.shared.renderbuffers.lock().delete(count, names)?;
        for renderbuffer in deleted {
            renderbuffer.unbind_from(&mut self.framebuffers.renderbuffer);
            self.detach(
                |attachment| matches!(attachment, Attachment::Renderbuffer(other) if *other == renderbuffer),
            );
        }
        self.dirty |= Dirty::FRAMEBUFFER;
        Ok(())
    }

    pub(crate) fn is_renderbuffer(&mut self, name: u32) -> bool {
        self.shared.renderbuffers.lock().get(name).is_some()
    }

    pub(crate) fn bind_renderbuffer(&mut self, target: u32, name: u32) -> Result {
        BAD_TARGET.unless(target == gl::RENDERBUFFER)?;
        self.framebuffers.renderbuffer = self.shared.renderbuffers.lock().bind(name);
        Ok(())
    }

    pub(crate) fn renderbuffer_storage(
        &mut self,
        target: u32,
        internal_format: u32,
        width: i32,
        height: i32,
    ) -> Result {
        self.define_renderbuffer(target, false, internal_format, [width, height])
    }

    pub(crate) fn renderbuffer_storage_multisample_ext(
        &mut self,
        target: u32,
        samples: i32,
        internal_format: u32,
        width: i32,
        height: i32,
    ) -> Result {
        self.define_renderbuffer(
            target,
            self.wants_samples(samples)?,
            internal_format,
            [width, height],
        )
    }

    fn define_renderbuffer(
        &self,
        target: u32,
        is_multisampled: bool,
        internal_format: u32,
        size @ [width, height]: [i32; 2],
    ) -> Result {
        let format = stored_format(internal_format)?;
        let sides = 0..=self.device.caps.max_texture_size as i32;
        invalid_value("a side is negative or above GL_MAX_RENDERBUFFER_SIZE")
            .unless(sides.contains(&width) && sides.contains(&height))?;
        let mut driver = self.device.lock()?;
        let mut renderbuffer = self.bound_renderbuffer(target)?.lock();
        *renderbuffer = Renderbuffer::default();
        driver.distrust_bindings();
        let samples = if is_multisampled && !format.is_color() { SAMPLES } else { 1 };
        let desc =
            TextureDesc { samples, ..TextureDesc::flat(format, width as u32, height as u32) };
        let surface =
            (width > 0 && height > 0).then(|| driver.create_render_target(desc)).transpose()?;
        *renderbuffer = Renderbuffer { internal_format, size, surface, is_multisampled };
        Ok(())
    }

    pub(crate) fn get_renderbuffer_parameteriv(
        &mut self,
        target: u32,
        name: u32,
        out: Out<i32>,
    ) -> Result {
        let renderbuffer = self.bound_renderbuffer(target)?.lock();
        let format = renderbuffer.surface.as_ref().map(Surface::format);
        out.set(match name {
            gl::RENDERBUFFER_WIDTH => renderbuffer.size[0],
            gl::RENDERBUFFER_HEIGHT => renderbuffer.size[1],
            gl::RENDERBUFFER_INTERNAL_FORMAT => renderbuffer.internal_format as i32,
            gl::RENDERBUFFER_RED_SIZE..=gl::RENDERBUFFER_ALPHA_SIZE => {
                let channel = (name - gl::RENDERBUFFER_RED_SIZE) as usize;
                format.map_or(0, |format| format.color_bits()[channel] as i32)
            }
            gl::RENDERBUFFER_DEPTH_SIZE => format.map_or(0, Format::depth_bits) as i32,
            gl::RENDERBUFFER_STENCIL_SIZE => 8 * i32::from(format.is_some_and(Format::has_stencil)),
            gl::RENDERBUFFER_SAMPLES_EXT if self.can_draw_samples() => {
                i32::from(SAMPLES) * i32::from(renderbuffer.is_multisampled)
            }
            _ => return Err(BAD_PARAMETER),
        });
        Ok(())
    }
}
