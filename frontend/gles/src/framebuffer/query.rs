//! `glGet*` for framebuffers' limits, bindings and formats.

use tilepipe_pipe::MAX_COLOR_TARGETS;

use super::{SAMPLES, pixel_local, spare::visible_bits};
use crate::{
    Context, Drawable,
    error::{BAD_PARAMETER, Result, invalid_operation},
    gl,
    names::Shared,
    query::Value,
};

impl Context {
    fn query_framebuffer_limit(&self, name: u32) -> Option<Value> {
        Some(match name {
            gl::MAX_RENDERBUFFER_SIZE => self.device.caps.max_texture_size.into(),
            gl::MAX_DRAW_BUFFERS_EXT | gl::MAX_COLOR_ATTACHMENTS_EXT => MAX_COLOR_TARGETS.into(),
            gl::MAX_SAMPLES => u32::from(SAMPLES).into(),
            gl::MAX_SHADER_PIXEL_LOCAL_STORAGE_SIZE_EXT
            | gl::MAX_SHADER_PIXEL_LOCAL_STORAGE_FAST_SIZE_EXT
                if self.offers("GL_EXT_shader_pixel_local_storage") =>
            {
                pixel_local::FORMAT.bytes().into()
            }
            _ => return None,
        })
    }

    fn query_framebuffer_binding(&self, name: u32) -> Option<Value> {
        Some(Value::from(match name {
            gl::FRAMEBUFFER_BINDING => self.framebuffers.bound,
            gl::READ_FRAMEBUFFER_BINDING_ANGLE => self.framebuffers.bound_for_reading,
            gl::RENDERBUFFER_BINDING => Shared::name_or_zero(&self.framebuffers.renderbuffer),
            gl::DRAW_BUFFER0_EXT..=gl::DRAW_BUFFER15_EXT => {
                let index = (name - gl::DRAW_BUFFER0_EXT) as usize;
                *self.framebuffers.saved_draw_buffers().get(index)?
            }
            gl::READ_BUFFER if self.has_es3() => self.framebuffers.read_buffer_name(),
            _ if !self.is_desktop() => return None,
            gl::DRAW_BUFFER => self.framebuffers.saved_draw_buffers()[0],
            gl::DOUBLEBUFFER => {
                self.framebuffers.drawable().is_some_and(Drawable::is_double_buffered).into()
            }
            gl::ACCUM_RED_BITS..=gl::ACCUM_ALPHA_BITS => {
                16 * u32::from(self.framebuffers.drawable().is_some_and(Drawable::has_accumulation))
            }
            gl::RGBA_MODE => 1,
            gl::INDEX_MODE | gl::INDEX_BITS | gl::STEREO | gl::AUX_BUFFERS => 0,
            _ => return None,
        }))
    }

    fn query_target(&self, name: u32) -> Option<Value> {
        let target = self.draw_target().unwrap_or_default();
        Some(Value::from(match name {
            gl::RED_BITS..=gl::STENCIL_BITS => {
                let part = (name - gl::RED_BITS) as usize;
                let surface = match name {
                    gl::DEPTH_BITS => &target.depth,
                    gl::STENCIL_BITS => &target.stencil,
                    _ => &target.colors[0],
                };
                let first = self.framebuffers.object(false).attachments[0].as_ref();
                let format = first.and_then(|color| Some(color.image()?.0));
                surface.as_ref().map_or(0, |surface| visible_bits(surface, format, part))
            }
            gl::SAMPLE_BUFFERS => target.sampling.count().min(1),
            gl::SAMPLES => target.sampling.count(),
            _ => return None,
        }))
    }

    /// The last to be asked, so it refuses a name that it does not know.
    pub(crate) fn query_framebuffer(&self, name: u32) -> Result<Value> {
        let chosen_for_reading = || {
            let color =
                self.read_target().ok().and_then(|target| self.read_color(&target).cloned());
            let color = color.ok_or(invalid_operation(
                "the framebuffer is incomplete, or has no colour to read",
            ))?;
            Result::<_>::Ok(self.chosen_pixels(color.format()))
        };
        match name {
            gl::IMPLEMENTATION_COLOR_READ_FORMAT => Ok(chosen_for_reading()?[0].into()),
            gl::IMPLEMENTATION_COLOR_READ_TYPE => Ok(chosen_for_reading()?[1].into()),
            _ => (self.query_framebuffer_limit(name))
                .or_else(|| self.query_framebuffer_binding(name))
                .or_else(|| self.query_target(name))
                .ok_or(BAD_PARAMETER),
        }
    }
}
