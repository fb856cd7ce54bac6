//! Ends a frame: shows its picture, and closes its statistics.

use std::sync::{Arc, OnceLock};

use tilepipe_pipe::Rect;

use super::Gpu;
use super::phase::Work;
use crate::Surface;
use crate::compression::Role;
use crate::stats::{Frame, Picture};
use crate::technique::Needs;
use crate::timing::MOST_PASSES;

impl Gpu {
    /// Gives the present frame its number, which decides the image of the swap chain that it takes.
    pub fn set_frame_number(&mut self, frame: u64) {
        (self.frame, self.renders) = (frame, frame);
    }

    /// Whether the present frame has had a timed pass or transfer.
    pub fn has_timed_work(&self) -> bool {
        self.timing.as_ref().is_some_and(|timing| timing.has_work())
    }

    /// Says that an image is a window's, ahead of the passes that end its first frame.
    pub fn mark_window(&mut self, picture: Surface) {
        self.memory.note_role(picture, Role::Window);
    }

    /// Finishes all work, and returns the frame's statistics if it was timed. `picture` is what
    /// the frame shows. Unless the next command is [`Command::Wait`](crate::Command::Wait), the
    /// next frame's geometry is timed as running beside this one's last raster phase.
    pub fn end_frame(&mut self, picture: Option<Surface>) -> Option<Frame> {
        picture.inspect(|&picture| self.mark_window(picture));
        self.end_all_passes();
        self.start_timing();
        if !self.has_timed_work() {
            self.finish_uploads();
        }
        if let Some(timing) = &mut self.timing {
            let lines = |shown| match self.memory.coded_image(shown) {
                Some(image) => image.superblocks.lines(),
                None => self.memory.image(shown).lines(),
            };
            timing.prepare_to_show(picture.map_or(0..0, lines));
        }
        let overlaps = self.description.overlap_passes && self.description.swap_chain > 1;
        let last_phase = self.pending.iter().filter(|_| overlaps && self.is_timed);
        let still_used = last_phase.flat_map(|job| job.work.uses()).collect();
        let kept = picture.filter(|_| self.detail.picture && self.is_timed);
        let copy = kept.and_then(|surface| self.copy_when_drawn(surface));
        self.finish_pending();
        self.still_used = still_used;
        self.free_retired();
        self.memory.end_frame();
        self.uploads.end_frame();
        self.uniform_buffers = Default::default();
        self.unawaited.clear();
        let number = self.frame;
        (self.frame, self.renders) = (number.wrapping_add(1), number.wrapping_add(1));

        let (drawn, copies) = (std::mem::take(&mut self.drawn), std::mem::take(&mut self.copies));
        let (timing, gpu) = (self.timing.as_mut()?, &self.description);
        for (account, surface) in drawn {
            let is_shown = |picture| surface == picture || copies.contains(&[surface, picture]);
            timing.ledger().pass_mut(account).shown |= picture.is_some_and(is_shown);
        }
        self.techniques.end_frame();
        let frame = timing.end_frame(gpu, overlaps);
        timing.forget_vertex_textures();
        self.time_us += frame.time_us;
        if let Some(shown) = picture {
            let remembers = self.techniques.needs.contains(Needs::REDUNDANCY);
            self.memory.show(shown, number, gpu.swap_chain as usize, remembers);
        }
        let copy = copy.and_then(Arc::into_inner).and_then(OnceLock::into_inner);
        let picture = kept.map(|surface| self.picture(surface, copy));
        Some(Frame { index: number, picture, ..frame })
    }

    pub(super) fn note_copy(&mut self, from: Surface, to: Surface) {
        self.memory.note_role(to, Role::Target);
        if self.copies.len() < MOST_PASSES {
            self.copies.push([from, to]);
        }
    }

    /// Has the thread that renders the picture's last tile copy it, while this one is still timing.
    fn copy_when_drawn(&mut self, surface: Surface) -> Option<Arc<OnceLock<Vec<u8>>>> {
        let Work::Render(render) = &mut self.pending.last_mut()?.work else { return None };
        let is_left = render.outputs.iter().any(|to| to.surface == surface && to.is_kept);
        (is_left && !self.is_plain)
            .then(|| Arc::clone(&render.copied.insert((surface, Arc::default())).1))
    }

    /// `copy` holds the image's bytes, if they have been copied already.
    fn picture(&self, surface: Surface, copy: Option<Vec<u8>>) -> Picture {
        let Rect { width, height, .. } = surface.rect();
        let bytes = &self.memory.bytes(surface.texture.block)[surface.range()];
        let format = surface.format();
        let rgba = if format.is_four_bytes() {
            let mut rgba = copy.unwrap_or_else(|| bytes.to_vec());
            format.normalize(&mut rgba);
            rgba
        } else {
            bytes.chunks_exact(format.bytes()).flat_map(|texel| format.unpack8(texel)).collect()
        };
        Picture { width, height, rgba }
    }
}
