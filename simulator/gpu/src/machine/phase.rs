//! Pairs each raster phase with the geometry phase that runs beside it.

use tilepipe_pipe::Rect;

use super::Gpu;
use super::pass::OpenPass;
use crate::datapath::{Render, Schedule, transfer};
use crate::stats::Counter;
use crate::timing::{Geometry, MOST_PASSES};
use crate::trace::{Account, Piece};
use crate::{Block, Surface, Texture};

/// A raster phase that has yet to be timed.
pub struct Pending {
    account: Account,
    /// A transfer has none.
    render: Option<Render>,
    /// What a transfer writes.
    written: Option<Block>,
    /// Its trace, if its pixels have been made already.
    pieces: Option<Vec<Piece>>,
}

impl Pending {
    pub fn render(&self) -> Option<&Render> {
        self.render.as_ref()
    }
}

impl Gpu {
    pub(super) fn pending_writes(&self, block: Block) -> bool {
        self.pending.as_ref().is_some_and(|pending| {
            pending.written == Some(block)
                || pending.render().is_some_and(|render| render.draws_into(block))
        })
    }

    /// Times a closed render's geometry, and runs its raster phase or leaves that pending.
    pub(super) fn run_geometry(&mut self, OpenPass { render, packets }: OpenPass) {
        let (account, mode) = (render.account, render.mode);
        let geometry = Some(Geometry { pass: account, packets });
        let pending = Some(Pending { account, render: Some(render), written: None, pieces: None });
        match mode.design.schedule {
            Schedule::Streamed => {
                self.finish_pending();
                self.run_beside(geometry, pending);
            }
            Schedule::Overlapped => {
                let earlier = std::mem::replace(&mut self.pending, pending);
                self.run_beside(geometry, earlier);
            }
            Schedule::Serial => {
                self.finish_pending();
                self.pending = pending;
                self.run_beside(geometry, None);
            }
        }
    }

    pub(super) fn wait(&mut self) {
        self.end_pass();
        self.finish_pending();
        self.free_retired();
        if let Some(timing) = &mut self.timing {
            timing.release_shaders(&self.description);
        }
    }

    /// Called between passes alone: within one, a draw may be under way that no render holds yet.
    pub(super) fn free_retired(&mut self) {
        std::mem::take(&mut self.retired).into_iter().for_each(|block| self.free(block));
    }

    pub(super) fn finish_pending(&mut self) {
        if let Some(pending) = self.pending.take() {
            self.run_beside(None, Some(pending));
        }
    }

    fn run_beside(&mut self, geometry: Option<Geometry>, mut raster: Option<Pending>) {
        let Self { timing, memory, workers, signatures, .. } = self;
        if let Some(timing) = timing {
            let has_work =
                |pending: &&Pending| pending.render().is_none_or(|render| !render.is_empty());
            timing.begin(geometry, raster.as_ref().filter(has_work).map(|pending| pending.account));
        }
        let mut feed = |pieces| {
            if let Some(timing) = timing {
                timing.feed(pieces);
            }
        };
        match &mut raster {
            Some(Pending { pieces: Some(pieces), .. }) => feed(std::mem::take(pieces)),
            Some(Pending { render: Some(render), .. }) => {
                render.run(memory, workers, signatures, &mut feed);
            }
            _ => {}
        }
        if let Some(timing) = timing {
            timing.end();
        }
        self.report_runaways(raster.iter().filter_map(Pending::render).flat_map(Render::draws));
    }

    /// Makes the pending render's pixels, and keeps its trace for when its time comes.
    pub(super) fn draw_ahead(&mut self) {
        let mut pending = self.pending.take();
        if let Some(Pending { render: Some(render), pieces: kept @ None, .. }) = &mut pending {
            let mut pieces = Vec::new();
            let mut keep = |more| pieces.extend(more);
            render.is_trace_kept = true;
            render.run(&mut self.memory, &self.workers, &mut self.signatures, &mut keep);
            self.report_runaways(render.draws());
            *kept = Some(pieces);
        }
        self.pending = pending;
    }

    pub(super) fn copy(&mut self, from: Surface, rect: Rect, to: Surface, origin: [u32; 2]) {
        self.wait();
        transfer::copy(&mut self.memory, from, rect, to, origin);
        if self.copies.len() < MOST_PASSES {
            self.copies.push([from, to]);
        }
        self.time_transfer(to, rect, 1, from.pixel_bytes());
    }

    pub(super) fn generate_mipmap(&mut self, texture: Texture) {
        self.end_pass();
        for level in 1..texture.desc.levels {
            self.wait();
            transfer::downsample(&mut self.memory, texture, level, self.kernels);
            let [finer, coarser] = [level - 1, level].map(|level| {
                texture.desc.image_bytes(level) * texture.desc.level_size(level)[2] as usize
            });
            let to = texture.surface(level, 0);
            let layers = texture.desc.level_size(level)[2];
            self.time_transfer(to, to.rect(), layers, finer / coarser * to.pixel_bytes());
        }
    }

    /// Leaves a transfer pending that makes `rect` in so many layers, from so many bytes a pixel.
    fn time_transfer(&mut self, to: Surface, rect: Rect, layers: u32, source_bytes: usize) {
        self.start_timing();
        let Some(ledger) = self.timing.as_mut().map(|timing| timing.ledger()) else { return };
        let account = ledger.open_pass([rect.width, rect.height], None);
        ledger.add(account, Counter::Transfers, 1u64);
        let (pixels, bytes) = (rect.area() * layers as usize, [source_bytes, to.pixel_bytes()]);
        let piece = transfer::trace(&mut self.memory, pixels, bytes, self.description.tile_size);
        let (written, pieces) = (Some(to.texture.block), Some(vec![piece]));
        self.pending = Some(Pending { account, render: None, written, pieces });
    }
}
