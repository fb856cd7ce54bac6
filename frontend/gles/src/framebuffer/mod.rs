//! Framebuffer objects. Each context has its own.

mod attach;
mod blit;
mod buffers;
mod clear;
mod describe;
mod hidden;
mod invalidate;
mod pixel_local;
mod query;
mod read;
mod renderbuffer;
mod sample_blit;
mod samples;
mod spare;
mod target;
mod transfer;

use std::{
    cell::{Cell, RefCell},
    ops::{Range, RangeInclusive},
    sync::Arc,
};

pub(crate) use buffers::{BufferNames, DrawBuffers};
use hidden::HiddenImage;
use pixel_local::PixelLocal;
pub(crate) use read::readable_part;
pub(crate) use renderbuffer::Renderbuffer;
pub(crate) use samples::{SAMPLES, Unresolved};
use target::Incomplete;
pub(crate) use target::{Sampling, Target};
use tilepipe_pipe::{self as pipe, Clear, Format, MAX_COLOR_TARGETS, TextureDesc};

use crate::{
    Context, Drawable,
    abi::{In, Out},
    device::Driver,
    draw::Dirty,
    drawable::FrontClaim,
    error::{BAD_TARGET, Error, Result, invalid_enum, invalid_operation, unsigned},
    gl,
    names::{Names, Shared},
    resource::Surface,
    texture::{ImageKey, Texture},
};

/// Attachment points are numbered: the colours, then these two.
const DEPTH: usize = MAX_COLOR_TARGETS;
const STENCIL: usize = DEPTH + 1;

const BAD_ATTACHMENT: Error = invalid_enum("unknown attachment point");

/// The colour attachments that have a name, whether or not they exist.
const COLOR_ATTACHMENTS: RangeInclusive<u32> = gl::COLOR_ATTACHMENT0..=gl::COLOR_ATTACHMENT31;

/// The attachment points that a name stands for.
fn attachment_points(name: u32, is_es3: bool) -> Result<Range<usize>> {
    match (name, name.wrapping_sub(gl::COLOR_ATTACHMENT0) as usize) {
        (gl::DEPTH_ATTACHMENT, _) => Ok(DEPTH..STENCIL),
        (gl::STENCIL_ATTACHMENT, _) => Ok(STENCIL..STENCIL + 1),
        (gl::DEPTH_STENCIL_ATTACHMENT, _) if is_es3 => Ok(DEPTH..STENCIL + 1),
        (_, color @ ..MAX_COLOR_TARGETS) => Ok(color..color + 1),
        _ if is_es3 && COLOR_ATTACHMENTS.contains(&name) => {
            Err(invalid_operation("the attachment point is beyond GL_MAX_COLOR_ATTACHMENTS"))
        }
        _ => Err(BAD_ATTACHMENT),
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum Attachment {
    Renderbuffer(Shared<Renderbuffer>),
    Texture { texture: Shared<Texture>, key: ImageKey, slice: u32, sampling: Sampling },
}

impl Attachment {
    pub fn is_texture(&self, other: &Shared<Texture>) -> bool {
        matches!(self, Self::Texture { texture, .. } if texture == other)
    }

    fn is_renderbuffer(&self, other: &Shared<Renderbuffer>) -> bool {
        matches!(self, Self::Renderbuffer(renderbuffer) if renderbuffer == other)
    }
}

pub(crate) struct FramebufferObject {
    attachments: [Option<Attachment>; STENCIL + 1],
    draw_buffers: BufferNames,
    read_buffer: u32,
    /// The multisampled images that have last stood in for the attached ones.
    samples: RefCell<Vec<Surface>>,
}

impl FramebufferObject {
    /// One without images, which draws to and reads `buffer`.
    fn new(buffer: u32) -> Self {
        Self {
            attachments: Default::default(),
            draw_buffers: buffers::only(buffer),
            read_buffer: buffer,
            samples: RefCell::default(),
        }
    }
}

impl Default for FramebufferObject {
    fn default() -> Self {
        Self::new(gl::BACK)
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
    pub pixel_local: PixelLocal,
    /// Drawn to when no attached image is, so that a query still has samples to count.
    stand_in: HiddenImage,
    /// The colour targets that hold integers, as of the last validation; bit 0 is target 0.
    pub integer_targets: Cell<u8>,
    /// Framebuffer 0, for its draw and read buffers.
    zero: FramebufferObject,
    front_claims: Vec<FrontClaim>,
}

/// Whether a command's target means the framebuffer that is read, not the one that is drawn to.
fn is_for_reading(target: u32) -> Result<bool> {
    match target {
        gl::FRAMEBUFFER | gl::DRAW_FRAMEBUFFER => Ok(false),
        gl::READ_FRAMEBUFFER => Ok(true),
        _ => Err(BAD_TARGET),
    }
}

impl Framebuffers {
    pub fn binding(&self, read: bool) -> u32 {
        if read { self.bound_for_reading } else { self.bound }
    }

    fn object(&self, read: bool) -> &FramebufferObject {
        self.objects.get(self.binding(read)).unwrap_or(&self.zero)
    }

    fn object_mut(&mut self, read: bool) -> &mut FramebufferObject {
        self.objects.get_mut(self.binding(read)).unwrap_or(&mut self.zero)
    }

    /// The drawable that draws go to, if framebuffer 0 is bound.
    pub fn drawable(&self) -> Option<&Drawable> {
        self.drawables.as_ref().filter(|_| self.bound == 0).map(|[draw, _]| &**draw)
    }

    /// Has framebuffer 0 start with the front buffer, as it does on a surface with no other.
    pub fn start_in_front(&mut self) {
        self.zero = FramebufferObject::new(gl::FRONT);
    }

    /// Gives a framebuffer that has no image one that nobody sees.
    pub fn with_stand_in(
        &self,
        driver: &mut Driver,
        mut empty: pipe::Framebuffer,
        sampling: Sampling,
    ) -> Result<pipe::Framebuffer> {
        let flat = TextureDesc::flat(Format::R8, empty.width, empty.height);
        let shape = TextureDesc { samples: sampling.count().max(1) as u8, ..flat };
        empty.colors[0] = Some(self.stand_in.with_shape(driver, shape)?);
        Ok(empty)
    }
}

impl Context {
    fn target(&self, read: bool) -> std::result::Result<Target, Incomplete> {
        let framebuffers = &self.framebuffers;
        match (framebuffers.objects.get(framebuffers.binding(read)), &framebuffers.drawables) {
            (Some(object), _) => self.attached_target(object),
            (None, Some(drawables)) => Ok(drawables[usize::from(read)].target()),
            (None, None) => Err(Incomplete::UNDEFINED),
        }
    }

    pub(crate) fn draw_target(&self) -> Result<Target> {
        Ok(self.target(false)?)
    }

    pub(crate) fn read_target(&self) -> Result<Target> {
        Ok(self.target(true)?)
    }

    /// Readies the images that clears and draws go to. `clear` comes first, within the scissor.
    pub(crate) fn begin_drawing(
        &self,
        driver: &mut Driver,
        clear: Option<&Clear>,
    ) -> Result<pipe::Framebuffer> {
        let (framebuffers, scissor) = (&self.framebuffers, self.state.pipe_scissor());
        let target = self.draw_target()?;
        target.surfaces().for_each(Surface::note_write);
        let buffers = framebuffers.draw_buffers();
        let attached = target.to_pipe(buffers);
        framebuffers
            .integer_targets
            .set(target.integer_colors(buffers) | framebuffers.pixel_local.targets());
        let whole = pipe::Rect { x: 0, y: 0, width: attached.width, height: attached.height };
        let clear =
            clear.filter(|_| scissor.is_none_or(|scissor| scissor.intersect(whole) == whole));
        if self.has_es3()
            && attached.images().next().is_none()
            && !framebuffers.pixel_local.is_enabled
        {
            driver.resolve_samples();
            return framebuffers.with_stand_in(driver, attached, target.sampling);
        }
        match framebuffers.objects.get(framebuffers.bound) {
            Some(object) if target.sampling == Sampling::Resolved => {
                let spare = &mut object.samples.borrow_mut();
                return driver.begin_samples(self.id, (&target, attached), spare, clear);
            }
            Some(object) => drop(object.samples.take()),
            None => {}
        }
        driver.resolve_samples();
        if let Some(drawable) = framebuffers.drawable() {
            drawable.begin_drawing(buffers);
        }
        framebuffers.pixel_local.attach(driver, &target, attached)
    }

    pub(crate) fn gen_framebuffers(&mut self, count: i32, names: Out<u32>) -> Result {
        self.framebuffers.objects.generate(count, names)
    }

    pub(crate) fn delete_framebuffers(&mut self, count: i32, names: In<u32>) -> Result {
        let bound = self.framebuffers.bound;
        if bound != 0 && names.take(unsigned(count)?).any(|name| name == bound) {
            self.framebuffers.pixel_local.check_disabled()?;
        }
        self.framebuffers.objects.delete(count, names)?;
        for target in [gl::DRAW_FRAMEBUFFER, gl::READ_FRAMEBUFFER] {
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
        let changes_drawing = !only_reads && name != self.framebuffers.bound;
        if changes_drawing {
            self.framebuffers.pixel_local.check_disabled()?;
        }
        if name != 0 {
            self.framebuffers
                .objects
                .get_or_create(name, || FramebufferObject::new(gl::COLOR_ATTACHMENT0));
        }
        if changes_drawing {
            self.leave_framebuffer();
            self.framebuffers.bound = name;
        }
        if target != gl::DRAW_FRAMEBUFFER {
            self.framebuffers.bound_for_reading = name;
        }
        self.dirty |= Dirty::FRAMEBUFFER | Dirty::SHADER_KEY;
        Ok(())
    }

    pub(crate) fn check_framebuffer_status(&mut self, target: u32) -> Result<u32> {
        let incomplete = self.target(is_for_reading(target)?).err();
        Ok(incomplete.map_or(gl::FRAMEBUFFER_COMPLETE, |incomplete| incomplete.status))
    }
}
