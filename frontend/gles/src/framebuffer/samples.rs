//! `EXT_multisampled_render_to_texture`: samples that last only while they are drawn into.
//!
//! ```text
//! copy samples ← image    unless a clear comes first
//! clears and draws        into the samples
//! copy image ← samples    before the image is used, or another framebuffer is bound
//! invalidate samples
//! ```
//!
//! Every driver gets these calls, and so makes the same pixels. A tiler folds them into one pass,
//! and its samples never leave the chip.
//!
//! Depth and stencil are discarded rather than resolved, but only by those commands of the drawing
//! context that the extension names.

use tilepipe_pipe::{self as pipe, Clear, Features, Image, TextureDesc};

use super::{Sampling, Target};
use crate::{
    Context,
    device::Driver,
    error::{Result, invalid_operation, invalid_value, unsigned},
    resource::Surface,
};

/// `GL_MAX_SAMPLES_EXT`, and what any request for samples gets.
pub(crate) const SAMPLES: u8 = 4;

/// A framebuffer whose attached images lag behind its samples. A device has one at most.
pub(crate) struct Unresolved {
    context: u64,
    /// What the application has attached.
    attached: pipe::Framebuffer,
    /// What the driver draws into in its place.
    drawn: pipe::Framebuffer,
    images: Vec<Sampled>,
}

struct Sampled {
    attached: Surface,
    /// `None` for a depth or stencil renderbuffer, which is itself multisampled.
    samples: Option<Surface>,
    /// [`Driver::drawings`] when the application last discarded it.
    discarded_at: Option<u64>,
}

/// Whether a clear of all of a framebuffer's pixels leaves nothing of one of its images.
fn replaces(clear: &Clear, framebuffer: &pipe::Framebuffer, surface: &Surface) -> bool {
    let (format, rect) = (surface.format(), surface.rect());
    let index = framebuffer.colors.iter().position(|&color| color == Some(surface.image()));
    (rect.width, rect.height) == (framebuffer.width, framebuffer.height)
        && index.is_none_or(|index| clear.skipped_targets >> index & 1 == 0)
        && clear.covers_channels(format)
        && (format.depth_bits() == 0 || clear.depth.is_some())
        && (!format.has_stencil() || clear.stencil_mask == u8::MAX)
}

impl Driver {
    /// The framebuffer that stands in for `attached`, which is made of `target`'s images. `spare`
    /// keeps the samples' storage for the next time. `clear` follows, and covers all pixels.
    pub(super) fn begin_samples(
        &mut self,
        context: u64,
        (target, attached): (&Target, pipe::Framebuffer),
        spare: &mut Vec<Surface>,
        clear: Option<&Clear>,
    ) -> Result<pipe::Framebuffer> {
        if let Some(open) = &self.unresolved
            && (open.context, open.attached) == (context, attached)
        {
            return Ok(open.drawn);
        }
        self.resolve_samples();
        let mut unused = std::mem::take(spare);
        let mut images = Vec::new();
        for surface in attached.images().filter_map(|image| target.surface(image)) {
            let lacks_samples = !surface.is_multisampled();
            let samples =
                lacks_samples.then(|| self.samples_for(surface, &mut unused)).transpose()?;
            spare.extend(samples.clone());
            images.push(Sampled { attached: surface.clone(), samples, discarded_at: None });
        }
        for Sampled { attached: image, samples, .. } in &images {
            if let Some(samples) = samples
                && !clear.is_some_and(|clear| replaces(clear, &attached, image))
            {
                self.copy_whole(samples, image);
            }
        }
        let stand_in = |image: Option<Image>| {
            let found = images.iter().find(|sampled| Some(sampled.attached.image()) == image)?;
            Some(found.samples.as_ref().unwrap_or(&found.attached).image())
        };
        let drawn = pipe::Framebuffer {
            colors: attached.colors.map(stand_in),
            depth: stand_in(attached.depth),
            stencil: stand_in(attached.stencil),
            ..attached
        };
        self.unresolved = Some(Unresolved { context, attached, drawn, images });
        Ok(drawn)
    }

    fn samples_for(&mut self, surface: &Surface, unused: &mut Vec<Surface>) -> Result<Surface> {
        let flat = TextureDesc::flat(surface.format(), surface.rect().width, surface.rect().height);
        let desc = TextureDesc { samples: SAMPLES, ..flat };
        match unused.iter().position(|samples| samples.storage.desc == desc) {
            Some(found) => Ok(unused.remove(found)),
            None => self.create_texture(desc),
        }
    }

    /// Brings the attached images up to date, and keeps depth and stencil.
    #[inline]
    pub fn resolve_samples(&mut self) {
        if self.unresolved.is_some() {
            self.end_samples(None);
        }
    }

    /// The same, but depth and stencil are lost if it is `context` that has drawn them.
    fn end_samples(&mut self, context: Option<u64>) {
        let Some(open) = self.unresolved.take() else { return };
        let (keeps_depth, drawings) = (context != Some(open.context), self.drawings);
        let is_kept = |sampled: &&Sampled| {
            (keeps_depth || sampled.attached.format().is_color())
                && sampled.discarded_at != Some(drawings)
        };
        let (kept, lost): (Vec<_>, Vec<_>) = open.images.iter().partition(is_kept);
        // Before a copy ends the pass, so that a tiler does not write them out at all.
        for Sampled { attached, samples, .. } in lost {
            samples.iter().chain([attached]).for_each(|lost| self.pipe.invalidate(lost.image()));
        }
        for Sampled { attached, samples, .. } in kept {
            if let Some(samples) = samples {
                self.copy_whole(attached, samples);
                self.pipe.invalidate(samples.image());
            }
        }
        self.distrust_bindings();
    }

    /// Says that an attached image's contents are not needed.
    pub(super) fn discard(&mut self, surface: &Surface) {
        surface.note_write();
        let mut images = self.unresolved.iter_mut().flat_map(|open| &mut open.images);
        match images.find(|sampled| sampled.attached.image() == surface.image()) {
            Some(Sampled { samples: Some(samples), discarded_at, .. }) => {
                *discarded_at = Some(self.drawings);
                self.pipe.invalidate(samples.image());
            }
            _ => self.pipe.invalidate(surface.image()),
        }
    }
}

impl Context {
    pub(crate) fn can_draw_samples(&self) -> bool {
        self.device.caps.features.contains(Features::COPY_TO_SAMPLES)
    }

    /// Checks a count of samples that are to resolve by themselves.
    pub(super) fn resolved_sampling(&self, samples: i32) -> Result<Sampling> {
        invalid_operation("the driver cannot render multisampled into a texture")
            .unless(self.can_draw_samples())?;
        let samples: u32 = unsigned(samples)?;
        invalid_value("the samples are above GL_MAX_SAMPLES_EXT")
            .unless(samples <= SAMPLES.into())?;
        Ok(if samples > 0 { Sampling::Resolved } else { Sampling::Single })
    }

    /// Resolves what this context has drawn, as it flushes or leaves its framebuffer.
    pub(crate) fn end_samples(&self, driver: &mut Driver) {
        if driver.unresolved.as_ref().is_some_and(|open| open.context == self.id) {
            driver.end_samples(Some(self.id));
        }
    }

    /// [`Context::end_samples`], for a command that has no other use for the driver.
    pub(super) fn leave_framebuffer(&self) {
        if let Ok(mut driver) = self.device.lock() {
            self.end_samples(&mut driver);
        }
    }

    /// Brings images up to date, before a command reads or writes them other than by drawing.
    #[inline]
    pub(crate) fn resolve_for_use<'a>(
        &self,
        driver: &mut Driver,
        used: impl IntoIterator<Item = &'a Surface>,
    ) {
        let Some(open) = &driver.unresolved else { return };
        let is_behind = |used: &Surface| open.attached.images().any(|image| image == used.image());
        if used.into_iter().any(is_behind) {
            driver.end_samples(Some(self.id));
        }
    }
}
