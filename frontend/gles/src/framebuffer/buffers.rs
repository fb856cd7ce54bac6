//! Which colour images are drawn to and read.

use tilepipe_pipe::MAX_COLOR_TARGETS;

use super::{COLOR_ATTACHMENTS, Framebuffers};
use crate::{
    Context,
    abi::In,
    draw::Dirty,
    drawable::{BACK_IMAGE, FRONT_IMAGE},
    error::{Error, Result, invalid_enum, invalid_operation, invalid_value, unsigned},
    gl,
};

const NO_SUCH_BUFFER: Error = invalid_operation("this framebuffer has no such buffer");

/// For each of a fragment shader's colours, the framebuffer's image that takes it.
pub(crate) type DrawBuffers = [Option<usize>; MAX_COLOR_TARGETS];

/// A framebuffer's draw buffers, as the application has named them.
pub(crate) type BufferNames = [u32; MAX_COLOR_TARGETS];

pub(super) fn only(name: u32) -> BufferNames {
    std::array::from_fn(|index| if index == 0 { name } else { gl::NONE })
}

impl Framebuffers {
    pub(super) fn is_double_buffered(&self, read: bool) -> bool {
        self.drawables.as_ref().is_none_or(|both| both[usize::from(read)].is_double_buffered())
    }

    /// The images that a name stands for: none if the framebuffer lacks it, and two for both sides
    /// of a window.
    fn images_named(&self, read: bool, name: u32) -> [Option<usize>; 2] {
        let attachment = name.wrapping_sub(gl::COLOR_ATTACHMENT0) as usize;
        if self.binding(read) != 0 {
            return [(attachment < MAX_COLOR_TARGETS).then_some(attachment), None];
        }
        // A surface's only image answers to every name, as it must in OpenGL ES.
        let is_double = self.is_double_buffered(read);
        let front = if is_double { FRONT_IMAGE } else { BACK_IMAGE };
        match name {
            gl::BACK | gl::BACK_LEFT => [Some(BACK_IMAGE), None],
            gl::FRONT | gl::FRONT_LEFT => [Some(front), None],
            gl::FRONT_AND_BACK | gl::LEFT => [Some(front), is_double.then_some(BACK_IMAGE)],
            _ => [None; 2],
        }
    }

    pub fn draw_buffers(&self) -> DrawBuffers {
        let names = self.object(false).draw_buffers;
        let mut drawn = names.map(|name| self.images_named(false, name)[0]);
        drawn[1] = drawn[1].or(self.images_named(false, names[0])[1]);
        drawn
    }

    pub(super) fn read_buffer(&self) -> Option<usize> {
        self.images_named(true, self.read_buffer_name())[0]
    }

    pub fn read_buffer_name(&self) -> u32 {
        self.object(true).read_buffer
    }

    pub fn saved_draw_buffers(&self) -> BufferNames {
        self.object(false).draw_buffers
    }

    /// Has each drawable keep a front image for as long as framebuffer 0 names it.
    pub fn claim_front(&mut self) -> Result {
        let names_front = |name: &u32| {
            matches!(*name, gl::FRONT | gl::FRONT_LEFT | gl::FRONT_AND_BACK | gl::LEFT)
        };
        let wanted =
            [self.zero.draw_buffers.iter().any(names_front), names_front(&self.zero.read_buffer)];
        let drawables = self.drawables.iter().flatten().zip(wanted);
        let claims = drawables.filter(|(_, wanted)| *wanted).map(|(it, _)| it.claim_front());
        self.front_claims = claims.collect::<Result<_>>()?;
        Ok(())
    }
}

impl Context {
    fn check_buffer_name(&self, name: u32) -> Result {
        let is_known = match name {
            gl::NONE | gl::BACK => true,
            gl::FRONT_LEFT..=gl::AUX3 => self.is_desktop(),
            _ if self.has_es3() => COLOR_ATTACHMENTS.contains(&name),
            _ => (gl::COLOR_ATTACHMENT0..=gl::COLOR_ATTACHMENT15).contains(&name),
        };
        invalid_enum("unknown colour buffer").unless(is_known)
    }

    fn check_has_buffer(&self, read: bool, name: u32) -> Result {
        let lacks_back = self.is_desktop() && !self.framebuffers.is_double_buffered(read);
        let is_there = self.framebuffers.images_named(read, name)[0].is_some()
            && !(lacks_back && matches!(name, gl::BACK | gl::BACK_LEFT));
        NO_SUCH_BUFFER.unless(is_there || name == gl::NONE)
    }

    /// How many colour targets a shader's one colour must reach.
    pub(crate) fn draw_buffer_count(&self) -> usize {
        self.framebuffers
            .draw_buffers()
            .iter()
            .rposition(Option::is_some)
            .map_or(1, |last| last + 1)
    }

    /// Names that the framebuffer lacks count as `GL_NONE`.
    pub(crate) fn restore_draw_buffers(&mut self, names: BufferNames) -> Result {
        self.framebuffers.pixel_local.check_disabled()?;
        self.framebuffers.object_mut(false).draw_buffers = names;
        self.dirty |= Dirty::FRAMEBUFFER | Dirty::SHADER_KEY;
        self.framebuffers.claim_front()
    }

    pub(crate) fn draw_buffer(&mut self, name: u32) -> Result {
        self.check_buffer_name(name)?;
        self.check_has_buffer(false, name)?;
        self.restore_draw_buffers(only(name))
    }

    pub(crate) fn draw_buffers(&mut self, count: i32, buffers: In<u32>) -> Result {
        let count = unsigned(count)?;
        invalid_value("the count is above GL_MAX_DRAW_BUFFERS")
            .unless(count <= MAX_COLOR_TARGETS)?;
        invalid_operation("framebuffer 0 has one draw buffer")
            .unless(count == 1 || self.framebuffers.bound != 0 || self.is_desktop())?;
        buffers.take(count).try_for_each(|buffer| self.check_buffer_name(buffer))?;
        let mut names = only(gl::NONE);
        for (index, name) in buffers.take(count).enumerate().filter(|&(_, it)| it != gl::NONE) {
            if self.is_desktop() {
                invalid_enum("the name stands for several buffers")
                    .unless(!(gl::FRONT..=gl::FRONT_AND_BACK).contains(&name))?;
                invalid_operation("a buffer is named twice").unless(!names.contains(&name))?;
            } else {
                let place = gl::COLOR_ATTACHMENT0 + index as u32;
                invalid_operation("a draw buffer is out of its place")
                    .unless(name == gl::BACK || name == place)?;
            }
            self.check_has_buffer(false, name)?;
            names[index] = name;
        }
        self.restore_draw_buffers(names)
    }

    pub(crate) fn read_buffer(&mut self, name: u32) -> Result {
        self.check_buffer_name(name)?;
        self.check_has_buffer(true, name)?;
        self.framebuffers.object_mut(true).read_buffer = name;
        self.framebuffers.claim_front()
    }
}
