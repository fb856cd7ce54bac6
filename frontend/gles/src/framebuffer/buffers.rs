//! Which colour attachments are drawn to and read.

use tilepipe_pipe::MAX_COLOR_TARGETS;

use super::COLOR_ATTACHMENTS;
use crate::{
    Context,
    abi::In,
    draw::Dirty,
    error::{Result, invalid_enum, invalid_operation, invalid_value, unsigned},
    gl,
};

impl Context {
    fn check_buffer_name(&self, name: u32) -> Result {
        let is_known =
            COLOR_ATTACHMENTS.contains(&name) && (self.has_es3() || name <= gl::COLOR_ATTACHMENT15);
        invalid_enum("unknown colour buffer")
            .unless(is_known || matches!(name, gl::NONE | gl::BACK))
    }

    pub(crate) fn draw_buffers(&mut self, count: i32, buffers: In<u32>) -> Result {
        let count = unsigned(count)?;
        invalid_value("the count is above GL_MAX_DRAW_BUFFERS")
            .unless(count <= MAX_COLOR_TARGETS)?;
        invalid_operation("framebuffer 0 has one draw buffer")
            .unless(count == 1 || self.framebuffers.bound != 0)?;
        buffers.take(count).try_for_each(|buffer| self.check_buffer_name(buffer))?;
        let mut drawn = [false; MAX_COLOR_TARGETS];
        for (index, buffer) in buffers.take(count).enumerate() {
            drawn[index] = buffer == self.framebuffers.buffer_name(false, index);
            invalid_operation("a draw buffer is out of its place")
                .unless(drawn[index] || buffer == gl::NONE)?;
        }
        self.framebuffers.pixel_local.check_disabled()?;
        self.framebuffers.object_mut(false).draw_buffers = drawn;
        self.dirty |= Dirty::FRAMEBUFFER;
        Ok(())
    }

    pub(crate) fn read_buffer(&mut self, name: u32) -> Result {
        self.check_buffer_name(name)?;
        let index = (0..MAX_COLOR_TARGETS)
            .find(|&index| self.framebuffers.buffer_name(true, index) == name);
        invalid_operation("this framebuffer has no such buffer")
            .unless(index.is_some() || name == gl::NONE)?;
        self.framebuffers.object_mut(true).read_buffer = index;
        Ok(())
    }
}
