//! Renderbuffer objects.

use tilepipe_pipe::TextureDesc;

use super::{SAMPLES, Sampling, spare::visible_bits};
use crate::{
    Context, ImageError, Version,
    abi::{In, Out},
    draw::Dirty,
    error::{
        BAD_PARAMETER, BAD_TARGET, Error, Result, invalid_enum, invalid_operation, invalid_value,
        unsigned,
    },
    gl,
    names::Shared,
    resource::Surface,
    texture::{Siblings, TexelFormat, is_integer},
};

const NOT_A_TARGET: Error = invalid_enum("the format cannot be drawn to");

pub(crate) struct Renderbuffer {
    internal_format: u32,
    size: [u32; 2],
    /// `None` until it is given one.
    pub(super) format: Option<TexelFormat>,
    /// `None` while it is empty. Depth and stencil keep their samples, whatever the sampling.
    pub(super) surface: Option<Surface>,
    pub(super) sampling: Sampling,
    siblings: Option<Siblings>,
}

impl Default for Renderbuffer {
    fn default() -> Self {
        Self {
            internal_format: gl::RGBA4,
            size: [0; 2],
            format: None,
            surface: None,
            sampling: Sampling::Single,
            siblings: None,
        }
    }
}

impl Renderbuffer {
    pub fn share(&mut self) -> std::result::Result<Siblings, ImageError> {
        match (self.format, &self.surface) {
            _ if self.sampling != Sampling::Single => Err(ImageError::Multisampled),
            _ if self.siblings.as_ref().is_some_and(Siblings::has_others) => {
                Err(ImageError::AlreadyShared)
            }
            (Some(format), Some(surface)) => {
                Ok(self.siblings.insert(Siblings::new(format, surface.clone())).clone())
            }
            _ => Err(ImageError::Incomplete),
        }
    }
}

/// The counts of samples that a format may have, besides none.
fn sample_counts(format: TexelFormat) -> &'static [u8] {
    if is_integer(format.stored) { &[] } else { &[SAMPLES] }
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
            self.detach(|attachment| attachment.is_renderbuffer(&renderbuffer));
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
        self.define_renderbuffer(target, Sampling::Single, internal_format, [width, height])
    }

    pub(crate) fn renderbuffer_storage_multisample_ext(
        &mut self,
        target: u32,
        samples: i32,
        internal_format: u32,
        width: i32,
        height: i32,
    ) -> Result {
        if self.is_desktop() {
            return self.renderbuffer_storage_multisample(
                target,
                samples,
                internal_format,
                width,
                height,
            );
        }
        self.define_renderbuffer(
            target,
            self.resolved_sampling(samples)?,
            internal_format,
            [width, height],
        )
    }

    pub(crate) fn renderbuffer_storage_multisample(
        &mut self,
        target: u32,
        samples: i32,
        internal_format: u32,
        width: i32,
        height: i32,
    ) -> Result {
        let (samples, why): (u32, _) = (unsigned(samples)?, "the samples are above GL_MAX_SAMPLES");
        let too_many =
            if self.version == Version::Es3 { invalid_operation(why) } else { invalid_value(why) };
        too_many.unless(samples <= SAMPLES.into())?;
        let sampling = if samples > 0 { Sampling::Kept } else { Sampling::Single };
        self.define_renderbuffer(target, sampling, internal_format, [width, height])
    }

    /// The bound renderbuffer, if its storage may be replaced.
    fn renderbuffer_to_define(&self, target: u32) -> Result<&Shared<Renderbuffer>> {
        let renderbuffer = self.bound_renderbuffer(target)?;
        self.framebuffers
            .check_storage_change(|attached| attached.is_renderbuffer(renderbuffer))?;
        Ok(renderbuffer)
    }

    fn define_renderbuffer(
        &self,
        target: u32,
        sampling: Sampling,
        internal_format: u32,
        [width, height]: [i32; 2],
    ) -> Result {
        let format = self.target_format(internal_format).ok_or(NOT_A_TARGET)?;
        let sides = 0..=self.device.caps.max_texture_size as i32;
        invalid_value("a side is negative or above GL_MAX_RENDERBUFFER_SIZE")
            .unless(sides.contains(&width) && sides.contains(&height))?;
        invalid_operation("integers cannot be multisampled")
            .unless(sampling == Sampling::Single || !sample_counts(format).is_empty())?;
        let mut driver = self.device.lock()?;
        let mut renderbuffer = self.renderbuffer_to_define(target)?.lock();
        *renderbuffer = Renderbuffer::default();
        driver.distrust_bindings();
        let samples = match sampling {
            Sampling::Single => 1,
            Sampling::Resolved if format.stored.is_color() => 1,
            Sampling::Resolved | Sampling::Kept => SAMPLES,
        };
        let size @ [width, height] = [width as u32, height as u32];
        let desc = TextureDesc { samples, ..TextureDesc::flat(format.stored, width, height) };
        let surface =
            (!size.contains(&0)).then(|| driver.create_render_target(desc)).transpose()?;
        let format = Some(format);
        *renderbuffer =
            Renderbuffer { internal_format, size, format, surface, sampling, siblings: None };
        Ok(())
    }

    pub(crate) fn eglimage_target_renderbuffer_storage(
        &mut self,
        target: u32,
        handle: usize,
    ) -> Result {
        BAD_TARGET.unless(target == gl::RENDERBUFFER)?;
        let siblings = self.shared_image(handle)?;
        let (format, rect) = (siblings.format(), siblings.surface().rect());
        invalid_operation("the image's format cannot be drawn to")
            .unless(self.can_draw_to(format))?;
        let mut driver = self.device.lock()?;
        *self.renderbuffer_to_define(target)?.lock() = Renderbuffer {
            internal_format: format.name(),
            size: [rect.width, rect.height],
            format: Some(format),
            surface: Some(siblings.surface().clone()),
            sampling: Sampling::Single,
            siblings: Some(siblings),
        };
        driver.distrust_bindings();
        Ok(())
    }

    pub(crate) fn get_renderbuffer_parameteriv(
        &mut self,
        target: u32,
        name: u32,
        out: Out<i32>,
    ) -> Result {
        let renderbuffer = self.bound_renderbuffer(target)?.lock();
        let value = match name {
            gl::RENDERBUFFER_WIDTH => renderbuffer.size[0],
            gl::RENDERBUFFER_HEIGHT => renderbuffer.size[1],
            gl::RENDERBUFFER_INTERNAL_FORMAT
                if self.is_desktop() && renderbuffer.format.is_none() =>
            {
                gl::RGBA
            }
            gl::RENDERBUFFER_INTERNAL_FORMAT => renderbuffer.internal_format,
            gl::RENDERBUFFER_RED_SIZE..=gl::RENDERBUFFER_STENCIL_SIZE => {
                let part = (name - gl::RENDERBUFFER_RED_SIZE) as usize;
                let surface = renderbuffer.surface.as_ref();
                surface.map_or(0, |surface| visible_bits(surface, renderbuffer.format, part))
            }
            gl::RENDERBUFFER_SAMPLES => renderbuffer.sampling.count(),
            _ => return Err(BAD_PARAMETER),
        };
        out.set(value as i32);
        Ok(())
    }

    pub(crate) fn get_internalformativ(
        &mut self,
        target: u32,
        internal_format: u32,
        name: u32,
        capacity: i32,
        out: Out<i32>,
    ) -> Result {
        BAD_TARGET.unless(target == gl::RENDERBUFFER)?;
        let sized = match internal_format {
            gl::RGB => gl::RGB8,
            gl::RGBA => gl::RGBA8,
            sized => sized,
        };
        let counts = sample_counts(self.target_format(sized).ok_or(NOT_A_TARGET)?);
        let values = match name {
            gl::NUM_SAMPLE_COUNTS => &[counts.len() as u8],
            gl::SAMPLES => counts,
            _ => return Err(BAD_PARAMETER),
        };
        out.fill(values.iter().take(unsigned(capacity)?).map(|&value| value.into()));
        Ok(())
    }
}
