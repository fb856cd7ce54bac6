//! The geometry phase: clears and draws go into the open pass's parameter buffer.

use std::sync::Arc;

use tilepipe_pipe::{Clear, Rect};

use super::{Gpu, Use};
use crate::datapath::{DrawState, GROUP_PRIMITIVES, Group, Mode, Render, STATE_BYTES, Slice};
use crate::stats::Counter;
use crate::trace::{Account, Binning, Class, GeometryWork, Packet, Stream};
use crate::{Draw, Surface, Targets};

/// Bounds the host's memory when primitives are culled, and so never fill the parameter buffer.
const MOST_PACKETS: usize = 1 << 18;

pub struct OpenPass {
    pub render: Render,
    /// The geometry work since the render began.
    pub packets: Vec<Packet>,
}

impl Gpu {
    pub(super) fn begin_pass(&mut self, targets: &Targets) {
        self.end_pass();
        self.start_timing();
        let mode = Mode::new(&self.description, self.is_timed, self.kernels, self.is_plain);
        let mut account = 0;
        if let Some(ledger) = self.timing.as_mut().map(|timing| timing.ledger()) {
            let tile_size = mode.design.tiling.map(|tiling| tiling.tile_size);
            account = ledger.open_pass([targets.width, targets.height], tile_size);
            ledger.add(account, Counter::Passes, 1u64);
            if self.drawn.last().is_none_or(|&(last, _)| last != account) {
                self.drawn.extend(targets.colors.iter().flatten().map(|&color| (account, color)));
            }
        }
        let render = Render::new(targets, mode, account, &mut self.memory);
        self.open = Some(OpenPass { render, packets: Vec::new() });
    }

    pub(super) fn end_pass(&mut self) {
        if let Some(open) = self.open.take() {
            self.run_geometry(open);
            self.free_retired();
        }
    }

    /// Renders what has been binned, and goes on with an empty parameter buffer.
    fn restart_render(&mut self) {
        let Some(open) = self.open.take() else { return };
        let Render { targets, mode, account, .. } = open.render;
        self.run_geometry(open);
        let render = Render::new(&targets, mode, account, &mut self.memory);
        self.open = Some(OpenPass { render, packets: Vec::new() });
    }

    /// The parameter buffer is not free again until its render has ended.
    fn render_partially(&mut self) {
        let Some(&Render { mode, account, .. }) = self.open.as_ref().map(|open| &open.render)
        else {
            return;
        };
        // Without a parameter buffer it was the host that ran out of room.
        self.count(account, Counter::PartialRenders, mode.design.tiling.is_some());
        self.restart_render();
        self.finish_pending();
    }

    fn count(&mut self, account: Account, counter: Counter, happened: bool) {
        if let Some(timing) = &mut self.timing {
            timing.ledger().add(account, counter, happened);
        }
    }

    fn push(&mut self, account: Account, work: GeometryWork, binning: Binning) {
        if let Some(open) = self.open.as_mut().filter(|open| open.render.mode.timed) {
            let binning = open.render.mode.design.dataflow.tiler_work(binning);
            open.packets.push(Packet { account, work, binning });
        }
    }

    fn command(&mut self, bytes: usize) -> GeometryWork {
        let lines = self.memory.lines(bytes);
        let first = self.memory.reserve(lines);
        GeometryWork::Command(Stream { class: Class::Commands, first, lines })
    }

    /// A discard must reach memory before anything else is drawn.
    fn settle_discards(&mut self) {
        let attachments =
            self.open.iter().flat_map(|open| open.render.attachments.iter().flatten());
        if attachments.into_iter().any(|attachment| attachment.is_discarded) {
            self.restart_render();
        }
    }

    pub(super) fn discard(&mut self, surface: Surface) {
        let attachments = self.open.iter_mut().flat_map(|open| &mut open.render.attachments);
        if let Some(attachment) =
            attachments.flatten().find(|attachment| attachment.surface == surface)
        {
            attachment.is_discarded = true;
            return;
        }
        if self.use_of(surface.texture.block) != Use::Idle {
            self.wait();
        }
        self.memory.bytes_mut(surface.texture.block)[surface.range()].fill(0);
    }

    pub(super) fn clear(&mut self, clear: Clear, rect: Rect) {
        self.settle_discards();
        if self.open.as_ref().is_some_and(|open| open.render.is_full()) {
            self.render_partially();
        }
        let Some(OpenPass { render, .. }) = &mut self.open else { return };
        let account = render.account;
        let bytes = if rect.area() == 0 { 0 } else { render.bin_clear(clear, rect) };
        let work = self.command(STATE_BYTES as usize);
        self.push(account, work, Binning { bytes, ..Binning::default() });
        self.count(account, Counter::Clears, true);
    }

    pub(super) fn draw(&mut self, draw: &Draw<'_>) {
        self.settle_discards();
        self.wait_for_geometry_inputs(draw);
        let Self { open: Some(open), memory, timing, workers, .. } = self else { return };
        let (state, mut front) = workers.with(|scratch| {
            DrawState::new(draw, &open.render, memory, timing.as_deref_mut(), &mut scratch.executor)
        });
        let (account, state) = (state.account, Arc::new(state));
        self.count(account, Counter::Draws, true);
        let parameters = front.vertex.parameters.len().max(state.fragment.parameters.len());
        let command = self.command(2 * STATE_BYTES as usize + 16 * parameters);
        for work in [command].into_iter().chain(front.preambles.drain(..)) {
            self.push(account, work, Binning::default());
        }

        let count = draw.topology.primitive_count(draw.count);
        let count = if state.setup.bounds.area() == 0 { 0 } else { count };
        let mut firsts = (0..count).step_by(GROUP_PRIMITIVES as usize).peekable();
        let mut is_binned = false;
        while firsts.peek().is_some() && state.runaway.get().is_none() {
            let firsts: Vec<_> = firsts.by_ref().take(16 * self.workers.threads()).collect();
            let shade = |&first: &u32, scratch: &mut _| {
                let end = count.min(first.saturating_add(GROUP_PRIMITIVES));
                Group::new(&state, &front, first..end, &self.memory, scratch)
            };
            for (mut group, slices) in self.workers.map(&firsts, shade, || {}) {
                is_binned |= !group.triangles.is_empty();
                group.place(&mut self.memory);
                self.bin(&Arc::new(group), slices);
            }
        }
        // Otherwise the raster phase reports it.
        if !is_binned {
            self.report_runaways([&*state]);
        }
    }

    pub(super) fn report_runaways<'a>(&mut self, draws: impl IntoIterator<Item = &'a DrawState>) {
        for draw in draws {
            if let Some(runaway) = draw.take_runaway() {
                self.runaways.push(runaway);
                self.count(draw.account, Counter::DrawsAbandoned, true);
            }
        }
    }

    /// Vertex shaders and preambles cannot sample what the previous pass has yet to draw.
    fn wait_for_geometry_inputs(&mut self, draw: &Draw<'_>) {
        let program = &draw.program.0;
        let preamble = program.fragment.preamble.iter().flat_map(|shader| shader.code.textures());
        let mut units = program.vertex.units().chain(preamble.map(|&(unit, _)| unit as usize));
        let is_unfinished = |unit: usize| {
            let texture = draw.textures.get(unit).copied().flatten();
            texture.is_some_and(|(texture, _)| self.pending_writes(texture.block))
        };
        if units.any(is_unfinished) {
            self.finish_pending();
        }
    }

    fn bin(&mut self, group: &Arc<Group>, slices: Vec<Slice>) {
        let account = group.draw.account;
        let mut next = 0;
        for Slice { mut work, mut binning, triangles } in slices {
            while let Some(open) = self.open.as_mut().filter(|_| next < triangles) {
                if let Some(binned) = open.render.bin(group, next) {
                    binning.entries += binned.entries;
                    binning.bytes += binned.bytes;
                    next += 1;
                } else {
                    let work = std::mem::replace(&mut work, GeometryWork::Rest);
                    self.push(account, work, std::mem::take(&mut binning));
                    self.render_partially();
                }
            }
            self.push(account, work, binning);
            if self.open.as_ref().is_some_and(|open| open.packets.len() >= MOST_PACKETS) {
                self.render_partially();
            }
        }
    }
}
