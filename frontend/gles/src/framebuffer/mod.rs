//! Framebuffer objects. Each context has its own.

mod attach;
mod blit;
mod clear;
mod pixel_local;
mod query;
mod read;
mod renderbuffer;
mod samples;
mod target;

use std::{cell::RefCell, sync::Arc};

pub(crate) use read::readable_part;
pub(crate) use renderbuffer::Renderbuffer;
pub(crate) use samples::{SAMPLES, Unresolved};
use target::Incomplete;
pub(crate) use target::Target;
use tilepipe_pipe::{self as pipe, Clear, MAX_COLOR_TARGETS};

use crate::{
    Context, Drawable,
    abi::{In, Out},
    device::Driver,
    draw::Dirty,
    error::{BAD_TARGET, Error, Result, invalid_enum, invalid_operation, invalid_value, unsigned},
    gl,
    names::{Names, Shared},
    resource::Surface,
    texture::{ImageKey, Texture},
};

/// Attachment points are numbered: the colours, then these two.
const DEPTH: usize = MAX_COLOR_TARGETS;
const STENCIL: usize = DEPTH + 1;

const BAD_ATTACHMENT: Error = invalid_enum("unknown attachment point");

fn attachment_point(name: u32) -> Result<usize> {
    match (name, name.wrapping_sub(gl::COLOR_ATTACHMENT0) as usize) {
        (gl::DEPTH_ATTACHMENT, _) => Ok(DEPTH),
        (gl::STENCIL_ATTACHMENT, _) => Ok(STENCIL),
        (_, color @ ..MAX_COLOR_TARGETS) => Ok(color),
        _ => Err(BAD_ATTACHMENT),
    }
}

/// The names that `glDiscardFramebufferEXT` has for the images of framebuffer 0.
fn drawable_point(name: u32) -> Result<usize> {
    match name {
        gl::COLOR_EXT => Ok(0),
        gl::DEPTH_EXT => Ok(DEPTH),
        gl::STENCIL_EXT => Ok(STENCIL),
        _ => Err(BAD_ATTACHMENT),
    }
}

pub(crate) enum Attachment {
    Renderbuffer(Shared<Renderbuffer>),
    Texture { texture: Shared<Texture>, key: ImageKey, slice: u32, is_multisampled: bool },
}

impl Attachment {
    pub fn is_texture(&self, other: &Shared<Texture>) -> bool {
        matches!(self, Self::Texture { texture, .. } if texture == other)
    }
}

pub(crate) struct FramebufferObject {
    attachments: [Option<Attachment>; STENCIL + 1],
    /// Which colour attachments are drawn to.
    draw_buffers: [bool; MAX_COLOR_TARGETS],
    /// The multisampled images that have last stood in for the attached ones.
    samples: RefCell<Vec<Surface>>,
}

impl Default for FramebufferObject {
    fn default() -> Self {
        Self {
            attachments: Default::default(),
            draw_buffers: std::array::from_fn(|i| i == 0),
            samples: RefCell::default(),
        }
    }
}

/// A context's framebuffer state.
#[derive(Default)]
pub(crate) struct Framebuffers {
    pub objects: Names<FramebufferObject>,
    /// The one that is drawn to.
    pub bound: u32,
    pub bound_for_reading: u32,
    pub renderbuffer: Option<Shared<Renderbuffer>>,
    /// What framebuffer 0 draws into and reads from.
    pub drawables: Option<[Arc<Drawable>; 2]>,
    /// Whether `GL_SHADER_PIXEL_LOCAL_STORAGE_EXT` is enabled.
    pub has_pixel_local: bool,
    /// Framebuffer 0, for its draw buffers.
    zero: FramebufferObject,
}

/// Whether a command's target means the framebuffer that is read, not the one that is drawn to.
fn is_for_reading(target: u32) -> Result<bool> {
    match target {
        gl::FRAMEBUFFER | gl::DRAW_FRAMEBUFFER_ANGLE => Ok(false),
        gl::READ_FRAMEBUFFER_ANGLE => Ok(true),
        _ => Err(BAD_TARGET),
    }
}

impl Framebuffers {
    fn binding(&self, read: bool) -> u32 {
        if read { self.bound_for_reading } else { self.bound }
    }

    fn target(&self, read: bool) -> std::result::Result<Target, Incomplete> {
        match (self.objects.get(self.binding(read)), &self.drawables) {
            (Some(object), _) => object.target(),
            (None, Some(drawables)) => Ok(drawables[usize::from(read)].target()),
            (None, None) => Err(Incomplete::UNDEFINED),
        }
    }

    pub fn draw_target(&self) -> Result<Target> {
        Ok(self.target(false)?)
    }

    pub fn read_target(&self) -> Result<Target> {
        Ok(self.target(true)?)
    }

    /// The drawable that draws go to, if framebuffer 0 is bound.
    pub fn drawable(&self) -> Option<&Drawable> {
        self.drawables.as_ref().filter(|_| self.bound == 0).map(|[draw, _]| &**draw)
    }

    /// The colour image that reads and copies take.
    pub fn read_surface(&self) -> Result<Surface> {
        let [first, ..] = self.read_target()?.colors;
        first.ok_or(invalid_operation("the framebuffer has no colour to read"))
    }

    pub fn draw_buffers(&self) -> [bool; MAX_COLOR_TARGETS] {
        self.objects.get(self.bound).unwrap_or(&self.zero).draw_buffers
    }

    /// The one name that draw buffer `index` can have, besides `GL_NONE`.
    pub fn draw_buffer_name(&self, index: usize) -> u32 {
        if self.bound == 0 { gl::BACK } else { gl::COLOR_ATTACHMENT0 + index as u32 }
    }

    fn slot(&mut self, target: u32, point: u32) -> Result<&mut Option<Attachment>> {
        let (name, point) = (self.binding(is_for_reading(target)?), attachment_point(point)?);
        let object = self.objects.get_mut(name);
        Ok(&mut object.ok_or(invalid_operation("framebuffer 0 is bound"))?.attachments[point])
    }
}

impl Context {
    /// Readies the images that clears and draws go to. `clear` comes first, within the scissor.
    pub(crate) fn begin_drawing(
        &self,
        driver: &mut Driver,
        clear: Option<&Clear>,
    ) -> Result<pipe::Framebuffer> {
        let (framebuffers, scissor) = (&self.framebuffers, self.state.pipe_scissor());
        let target = framebuffers.draw_target()?;
        let attached = target.to_pipe(framebuffers.draw_buffers());
        let whole = pipe::Rect { x: 0, y: 0, width: attached.width, height: attached.height };
        let clear =
            clear.filter(|_| scissor.is_none_or(|scissor| scissor.intersect(whole) == whole));
        match framebuffers.objects.get(framebuffers.bound) {
            Some(object) if target.is_multisampled => {
                let spare = &mut object.samples.borrow_mut();
                return driver.begin_samples(self.id, (&target, attached), spare, clear);
            }
            Some(object) => drop(object.samples.take()),
            None => {}
        }
        driver.resolve_samples();
        if let Some(drawable) = framebuffers.drawable() {
            drawable.begin_drawing();
        }
        Ok(attached)
    }

    pub(crate) fn gen_framebuffers(&mut self, count: i32, names: Out<u32>) -> Result {
        self.framebuffers.objects.generate(count, names)
    }

    pub(crate) fn delete_framebuffers(&mut self, count: i32, names: In<u32>) -> Result {
        self.framebuffers.objects.delete(count, names)?;
        for target in [gl::DRAW_FRAMEBUFFER_ANGLE, gl::READ_FRAMEBUFFER_ANGLE] {
            if !self.is_framebuffer(self.framebuffers.binding(is_for_reading(target)?)) {
                self.bind_framebuffer(target, 0)?;
            }
        }
        Ok(())
    }

    pub(crate) fn is_framebuffer(&mut self, name: u32) -> bool {
        self.framebuffers.objects.get(name).is_some()
    }

    pub(crate) fn bind_framebuffer(&mut self, target: u32, name: u32) -> Result {
        let only_reads = is_for_reading(target)?;
        if name != 0 {
            self.framebuffers.objects.get_or_create(name, FramebufferObject::default);
        }
        if !only_reads && name != self.framebuffers.bound {
            self.leave_framebuffer();
            self.framebuffers.bound = name;
        }
        if target != gl::DRAW_FRAMEBUFFER_ANGLE {
            self.framebuffers.bound_for_reading = name;
        }
        self.dirty |= Dirty::FRAMEBUFFER;
        Ok(())
    }

    pub(crate) fn check_framebuffer_status(&mut self, target: u32) -> Result<u32> {
        let incomplete = self.framebuffers.target(is_for_reading(target)?).err();
        Ok(incomplete.map_or(gl::FRAMEBUFFER_COMPLETE, |incomplete| incomplete.status))
    }

    pub(crate) fn draw_buffers(&mut self, count: i32, buffers: In<u32>) -> Result {
        let (framebuffers, count) = (&mut self.framebuffers, unsigned(count)?);
        invalid_value("the count is above GL_MAX_DRAW_BUFFERS_EXT")
            .unless(count <= MAX_COLOR_TARGETS)?;
        invalid_operation("framebuffer 0 has one draw buffer")
            .unless(count == 1 || framebuffers.bound != 0)?;
        let mut drawn = [false; MAX_COLOR_TARGETS];
        for (index, buffer) in buffers.take(count).enumerate() {
            invalid_enum("unknown draw buffer").unless(matches!(
                buffer,
                gl::NONE | gl::BACK | gl::COLOR_ATTACHMENT0..=gl::COLOR_ATTACHMENT15_EXT
            ))?;
            drawn[index] = buffer == framebuffers.draw_buffer_name(index);
            invalid_operation("a draw buffer is out of its place")
                .unless(drawn[index] || buffer == gl::NONE)?;
        }
        let object = framebuffers.objects.get_mut(framebuffers.bound);
        object.unwrap_or(&mut framebuffers.zero).draw_buffers = drawn;
        self.dirty |= Dirty::FRAMEBUFFER;
        Ok(())
    }

    pub(crate) fn discard_framebuffer(
        &mut self,
        target: u32,
        count: i32,
        points: In<u32>,
    ) -> Result {
        BAD_TARGET.unless(target == gl::FRAMEBUFFER)?;
        let parse = if self.framebuffers.bound == 0 { drawable_point } else { attachment_point };
        let mut named = [false; STENCIL + 1];
        for point in points.take(unsigned(count)?) {
            named[parse(point)?] = true;
        }
        let mut driver = self.device.lock()?;
        let Ok(target) = self.framebuffers.draw_target() else { return Ok(()) };
        let colors = target.colors.iter().zip(named).filter(|(_, named)| *named);
        let colors = colors.flat_map(|(color, _)| color);
        let others = target.discardable(named[DEPTH], named[STENCIL], &driver.blank_stencils);
        colors.chain(others.into_iter().flatten()).for_each(|surface| driver.discard(surface));
        Ok(())
    }
}
