//! The images that a framebuffer comes down to, if it is complete.

use tilepipe_pipe::{self as pipe, Image, MAX_COLOR_TARGETS, Rect};

use super::{Attachment, DEPTH, DrawBuffers, FramebufferObject, SAMPLES, STENCIL};
use crate::{
    Context, Version,
    error::Error,
    gl,
    resource::Surface,
    stencil_use::BlankStencils,
    texture::{TexelFormat, is_integer},
};

/// Why a framebuffer cannot be used.
#[derive(Clone, Copy)]
pub(crate) struct Incomplete {
    pub status: u32,
    why: &'static str,
}

impl Incomplete {
    pub const UNDEFINED: Self =
        Self { status: gl::FRAMEBUFFER_UNDEFINED_OES, why: "the context has no surface" };
    const ATTACHMENT: Self = Self {
        status: gl::FRAMEBUFFER_INCOMPLETE_ATTACHMENT,
        why: "an attached image is empty, or its format cannot be drawn to there",
    };
    const LEVEL: Self = Self {
        status: gl::FRAMEBUFFER_INCOMPLETE_ATTACHMENT,
        why: "an attached level is neither its texture's base nor part of a complete mipmap",
    };
    const MISSING: Self = Self {
        status: gl::FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT,
        why: "the framebuffer has no attachment",
    };
    const DIMENSIONS: Self = Self {
        status: gl::FRAMEBUFFER_INCOMPLETE_DIMENSIONS,
        why: "the attachments differ in size",
    };
    const SAMPLES: Self = Self {
        status: gl::FRAMEBUFFER_INCOMPLETE_MULTISAMPLE_EXT,
        why: "the attachments differ in how they are multisampled",
    };
    const SEPARATE: Self =
        Self { status: gl::FRAMEBUFFER_UNSUPPORTED, why: "depth and stencil are different images" };
    const FORMAT: Self = Self {
        status: gl::FRAMEBUFFER_UNSUPPORTED,
        why: "an attached image has a format that this driver cannot draw to",
    };
    const ALIASED: Self =
        Self { status: gl::FRAMEBUFFER_UNSUPPORTED, why: "one image is two colour attachments" };
}

impl From<Incomplete> for Error {
    fn from(incomplete: Incomplete) -> Self {
        Self::new(gl::INVALID_FRAMEBUFFER_OPERATION, incomplete.why)
    }
}

/// How many samples the draws to an image have, and where those are kept.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Sampling {
    #[default]
    Single,
    /// Four, of which a colour image keeps only the mean; see `samples.rs`.
    Resolved,
    /// Four, which the image keeps.
    Kept,
}

impl Sampling {
    /// `GL_SAMPLES`.
    pub fn count(self) -> u32 {
        match self {
            Self::Single => 0,
            Self::Resolved | Self::Kept => SAMPLES.into(),
        }
    }
}

/// The images of a complete framebuffer.
#[derive(Default)]
pub(crate) struct Target {
    pub colors: [Option<Surface>; MAX_COLOR_TARGETS],
    pub depth: Option<Surface>,
    pub stencil: Option<Surface>,
    pub sampling: Sampling,
}

impl Target {
    pub(super) fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        self.colors.iter().chain([&self.depth, &self.stencil]).flatten()
    }

    pub fn surface(&self, image: Image) -> Option<&Surface> {
        self.surfaces().find(|surface| surface.image() == image)
    }

    /// The pixels that every image has.
    pub fn rect(&self) -> Rect {
        self.surfaces().map(Surface::rect).reduce(Rect::intersect).unwrap_or_default()
    }

    /// The image that takes each of a shader's colours.
    pub fn drawn(&self, buffers: DrawBuffers) -> [Option<&Surface>; MAX_COLOR_TARGETS] {
        buffers.map(|index| self.colors[index?].as_ref())
    }

    /// The colours that go to images of integers; bit 0 is the first.
    pub fn integer_colors(&self, buffers: DrawBuffers) -> u8 {
        let holds_integers =
            |image: Option<&Surface>| image.is_some_and(|it| is_integer(it.format()));
        let colors = self.drawn(buffers).into_iter().enumerate();
        colors.map(|(index, image)| u8::from(holds_integers(image)) << index).sum()
    }

    /// The driver's framebuffer, with those colour images that are drawn to.
    pub fn to_pipe(&self, buffers: DrawBuffers) -> pipe::Framebuffer {
        let image = |surface: &Option<Surface>| surface.as_ref().map(Surface::image);
        let rect = self.rect();
        pipe::Framebuffer {
            colors: self.drawn(buffers).map(|surface| surface.map(Surface::image)),
            depth: image(&self.depth),
            stencil: image(&self.stencil),
            width: rect.width,
            height: rect.height,
        }
    }

    /// The images that may go when depth, stencil or both are not needed. One that holds both is
    /// kept unless both are named, or its stencil is blank.
    pub fn discardable(
        &self,
        depth: bool,
        stencil: bool,
        blank: &BlankStencils,
    ) -> [Option<&Surface>; 2] {
        let packed =
            self.depth.as_ref().map(Surface::image) == self.stencil.as_ref().map(Surface::image);
        [
            self.depth
                .as_ref()
                .filter(|it| depth && (blank.is_depth_alone(it) || packed && stencil)),
            self.stencil.as_ref().filter(|it| stencil && !it.has_depth_and_stencil()),
        ]
    }
}

impl Attachment {
    pub(super) fn sampling(&self) -> Sampling {
        match self {
            Self::Renderbuffer(renderbuffer) => renderbuffer.lock().sampling,
            Self::Texture { sampling, .. } => *sampling,
        }
    }

    /// Its format if it has been given one, and its image if it has one.
    pub(super) fn image(&self) -> Option<(TexelFormat, Option<Surface>)> {
        match self {
            Self::Renderbuffer(renderbuffer) => {
                let renderbuffer = renderbuffer.lock();
                Some((renderbuffer.format?, renderbuffer.surface.clone()))
            }
            Self::Texture { texture, key, slice, .. } => {
                let texture = texture.lock();
                let image = texture.image(*key)?;
                let first = image.surface.as_ref().filter(|_| *slice < image.size[2]);
                Some((image.format, first.map(|first| first.slice(*slice))))
            }
        }
    }

    fn is_level_attachable(&self) -> bool {
        match self {
            Self::Renderbuffer(_) => true,
            Self::Texture { texture, key, .. } => texture.lock().is_level_attachable(key.level),
        }
    }
}

impl Context {
    pub(super) fn attached_target(&self, object: &FramebufferObject) -> Result<Target, Incomplete> {
        let (mut target, is_es3) = (Target::default(), self.version == Version::Es3);
        for (point, attachment) in object.attachments.iter().enumerate() {
            let Some(attachment) = attachment else { continue };
            let (format, surface) = attachment.image().ok_or(Incomplete::ATTACHMENT)?;
            let (slot, suits) = match point {
                DEPTH => (&mut target.depth, format.is_depth()),
                STENCIL => (&mut target.stencil, format.stored.has_stencil()),
                color => (&mut target.colors[color], format.stored.is_color()),
            };
            let suits = suits && !format.stored.is_compressed();
            *slot = Some(surface.filter(|_| suits).ok_or(Incomplete::ATTACHMENT)?);
            if !self.can_draw_to(format) {
                return Err(if self.is_desktop() {
                    Incomplete::FORMAT
                } else {
                    Incomplete::ATTACHMENT
                });
            }
            if is_es3 && !attachment.is_level_attachable() {
                return Err(Incomplete::LEVEL);
            }
        }
        let rect = target.surfaces().next().ok_or(Incomplete::MISSING)?.rect();
        if !self.has_es3() && target.surfaces().any(|surface| surface.rect() != rect) {
            return Err(Incomplete::DIMENSIONS);
        }
        let mut wishes = object.attachments.iter().flatten().map(Attachment::sampling);
        target.sampling = wishes.next().unwrap_or_default();
        if wishes.any(|wish| wish != target.sampling) {
            return Err(Incomplete::SAMPLES);
        }
        if let (true, Some(depth), Some(stencil)) = (is_es3, &target.depth, &target.stencil)
            && depth.image() != stencil.image()
        {
            return Err(Incomplete::SEPARATE);
        }
        let colors = || target.colors.iter().flatten().map(Surface::image);
        if colors().enumerate().any(|(i, image)| colors().take(i).any(|other| other == image)) {
            return Err(Incomplete::ALIASED);
        }
        Ok(target)
    }
}
