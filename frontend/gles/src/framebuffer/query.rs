//! `glGet*` for framebuffers' limits, bindings and formats.

use tilepipe_pipe::MAX_COLOR_TARGETS;

use super::SAMPLES;
use crate::{
    Context,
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
            gl::MAX_SAMPLES_EXT if self.can_draw_samples() => u32::from(SAMPLES).into(),
            gl::IMPLEMENTATION_COLOR_READ_FORMAT => gl::RGBA.into(),
            gl::IMPLEMENTATION_COLOR_READ_TYPE => gl::UNSIGNED_BYTE.into(),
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
                let drawn = *self.framebuffers.draw_buffers().get(index)?;
                if drawn { self.framebuffers.draw_buffer_name(index) } else { gl::NONE }
            }
            _ => return None,
        }))
    }

    fn query_target(&self, name: u32) -> Option<Value> {
        let target = self.framebuffers.draw_target().unwrap_or_default();
        let color = target.colors[0].as_ref();
        let multisampled = u32::from(target.is_multisampled);
        Some(Value::from(match name {
            gl::RED_BITS..=gl::ALPHA_BITS => {
                color.map_or(0, |color| color.format().color_bits()[(name - gl::RED_BITS) as usize])
            }
            gl::DEPTH_BITS => target.depth.map_or(0, |depth| depth.format().depth_bits()),
            gl::STENCIL_BITS => target.stencil.map_or(0, |_| 8),
            gl::SAMPLE_BUFFERS => multisampled,
            gl::SAMPLES => u32::from(SAMPLES) * multisampled,
            _ => return None,
        }))
    }

    /// The last to be asked, so it refuses a name that it does not know.
    pub(crate) fn query_framebuffer(&self, name: u32) -> Result<Value> {
        if matches!(name, gl::IMPLEMENTATION_COLOR_READ_FORMAT | gl::IMPLEMENTATION_COLOR_READ_TYPE)
        {
            invalid_operation("the framebuffer is incomplete, or has no colour to read")
                .unless(self.framebuffers.read_surface().is_ok())?;
        }
        (self.query_framebuffer_limit(name))
            .or_else(|| self.query_framebuffer_binding(name))
            .or_else(|| self.query_target(name))
            .ok_or(BAD_PARAMETER)
    }
}
