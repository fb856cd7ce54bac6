//! Clears and discards, and the stores that they make needless.

use tilepipe_gpu::{Command, Parts, Use};
use tilepipe_pipe::{Clear, Image};

use crate::batches::Batch;
use crate::context::Context;

impl Context {
    pub fn submit_clear(&mut self, clear: &Clear) {
        let (framebuffer, bounds) = (self.state.framebuffer, self.state.bounds());
        for image in framebuffer.images() {
            let left = self.contents.get(image).defined - self.wiped_parts(clear, image);
            // Another framebuffer that shares the image need not store it, if that batch ends now.
            let shares = |batch: &Batch| {
                batch.has_target(image)
                    && batch.framebuffer != framebuffer
                    && !self.goes_on(batch, &framebuffer)
            };
            let is_whole = bounds == self.surface(image).rect();
            if is_whole && left.is_empty() && self.batches.iter().any(shares) {
                self.discard(image);
            }
        }
        let skipped = self.enter_batch(framebuffer).skipped_targets(&framebuffer);
        let skipped_targets = clear.skipped_targets | skipped;
        self.gpu.submit(Command::Clear(Clear { skipped_targets, ..*clear }, bounds));
        let stays_zero = |&image: &Image| {
            let left = self.contents.get(image).defined - self.wiped_parts(clear, image);
            clear.stencil & clear.stencil_mask == 0 && !left.contains(Parts::STENCIL)
        };
        let blank_stencil = framebuffer.stencil.filter(stays_zero);
        let depth_and_stencil = [clear.depth.is_some(), clear.stencil_mask != 0];
        self.note_writes(|target| clear.mask_of(target) != 0, depth_and_stencil);
        if let Some(image) = blank_stencil {
            self.contents.get_mut(image).defined -= Parts::STENCIL;
        }
    }

    /// The parts of a bound image of which a clear leaves nothing.
    fn wiped_parts(&self, clear: &Clear, image: Image) -> Parts {
        let (framebuffer, surface) = (self.state.framebuffer, self.surface(image));
        let mut targets = framebuffer.colors.into_iter().enumerate();
        let wipes_color = targets.any(|(at, color)| color == Some(image) && clear.mask_of(at) != 0)
            && clear.covers_channels(surface.format());
        let wipes_depth = framebuffer.depth == Some(image) && clear.depth.is_some();
        let mut parts = Parts::empty();
        if self.state.bounds() == surface.rect() {
            parts.set(Parts::VALUES, wipes_color || wipes_depth);
            parts.set(
                Parts::STENCIL,
                framebuffer.stencil == Some(image) && clear.stencil_mask == 0xff,
            );
        }
        parts
    }

    /// Makes an image zero. A batch that draws into it need not store it.
    pub fn discard(&mut self, image: Image) {
        let (surface, old) = (self.surface(image), std::mem::take(self.contents.get_mut(image)));
        if let Some(index) = self.batches.iter().position(|batch| batch.has_target(image)) {
            self.select(index);
            self.gpu.submit(Command::Discard(surface));
            self.gpu.submit(Command::Store(surface, !self.switches().skip_stores));
            self.batches[index].changed.insert(image);
        } else if !old.defined.is_empty() {
            if self.gpu.use_of(surface.texture.block) == Use::Sampled {
                self.rename(image, surface.rect());
            }
            self.flush_if(|batch| batch.needs(image));
            self.submit_alone(Command::Discard(self.surface(image)));
        }
    }
}
