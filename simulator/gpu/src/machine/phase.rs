//! Pairs submitted raster work with the geometry phase that runs beside it.

use tilepipe_pipe::Rect;

use super::pass::OpenPass;
use super::{Gpu, Use, compressed};
use crate::compression::Snapshot;
use crate::datapath::transfer::{Route, Transfer};
use crate::datapath::{Render, Schedule};
use crate::memory::Memory;
use crate::stats::{Counter, TransferKind};
use crate::timing::Geometry;
use crate::trace::{Account, Binning, Packet, Piece, Section};
use crate::{Block, Surface, addresses};

/// Past this many, jobs run without waiting for geometry to run beside.
const MOST_PENDING: usize = 64;

pub enum Work {
    Render(Box<Render>),
    Transfer(Transfer),
    /// A discard outside a pass.
    Zero(Surface),
    Timestamp(Block),
}

impl Render {
    pub(super) fn use_of(&self, block: Block) -> Use {
        match () {
            () if self.draws_into(block) => Use::Target,
            () if self.sampled.contains(&block) => Use::Sampled,
            () => Use::Idle,
        }
    }
}

impl Work {
    /// The blocks that it reads and writes.
    pub fn uses(&self) -> Vec<(Block, Use)> {
        match self {
            Self::Render(render) => {
                let targets = render.surfaces().map(|target| (target.texture.block, Use::Target));
                let counted = render.counted.iter().map(|&block| (block, Use::Target));
                targets
                    .chain(counted)
                    .chain(render.sampled.iter().map(|&block| (block, Use::Sampled)))
                    .collect()
            }
            Self::Transfer(transfer) => {
                transfer.blocks().into_iter().zip([Use::Sampled, Use::Target]).collect()
            }
            Self::Zero(_) => Vec::new(),
            Self::Timestamp(block) => vec![(*block, Use::Target)],
        }
    }

    pub fn use_of(&self, block: Block) -> Use {
        match self {
            Self::Render(render) => render.use_of(block),
            Self::Transfer(transfer) if transfer.blocks()[1] == block => Use::Target,
            Self::Transfer(transfer) if transfer.blocks()[0] == block => Use::Sampled,
            Self::Zero(surface) if surface.texture.block == block => Use::Target,
            Self::Timestamp(written) if *written == block => Use::Target,
            Self::Transfer(_) | Self::Zero(_) | Self::Timestamp(_) => Use::Idle,
        }
    }
}

/// Raster work that has yet to be timed.
pub struct Job {
    pub work: Work,
    /// Whom it is charged to, if it costs anything.
    account: Option<Account>,
    /// Whether its pixels have been made.
    is_drawn: bool,
    /// As much of its trace as has been made.
    pieces: Vec<Piece>,
    /// What a timed transfer's trace is made from.
    route: Option<Route>,
    /// The compressed textures that it sampled when it was drawn.
    sampled: Vec<Snapshot>,
}

impl Job {
    pub fn free(work: Work) -> Self {
        let (pieces, sampled) = Default::default();
        Self { work, account: None, is_drawn: false, pieces, route: None, sampled }
    }

    /// Called just before its pixels are made.
    fn note_sampled(&mut self, memory: &Memory) {
        if let (Work::Render(render), false) = (&self.work, self.is_drawn) {
            self.sampled = compressed::sampled_by(render, memory);
        }
    }
}

impl Gpu {
    pub(super) fn pending_writes(&self, block: Block) -> bool {
        self.pending.iter().any(|job| job.work.use_of(block) == Use::Target)
    }

    /// Times a closed render's geometry, and runs its raster phase or leaves that pending.
    pub(super) fn run_geometry(&mut self, open: OpenPass) {
        let OpenPass { mut render, mut packets, captured, .. } = open;
        self.unawaited.extend(captured.iter().chain(&render.counted));
        let (pass, design) = (render.account, render.mode.design);
        let (buffer, has_work) = (addresses::parameter_buffer(self.renders), !render.is_empty());
        self.renders += 1;
        render.parameters.first_line = buffer;
        render.plan_outputs(&mut self.memory);
        if let Some(first) = packets.first_mut().filter(|_| has_work && design.tiling.is_some()) {
            first.binning.bytes[Section::Lists as usize] += render.parameters.head_bytes();
        }
        if let Some(ledger) = self.timing.as_mut().map(|timing| timing.ledger()) {
            let packet = |work| Packet { account: pass, work, binning: Binning::default() };
            packets
                .splice(..0, self.techniques.render(&mut render, ledger).into_iter().map(packet));
            ledger.list(pass);
        }
        packets.splice(..0, self.uploads.take(pass));
        let account = (has_work && self.is_timed).then_some(pass);
        let job = Job { account, ..Job::free(Work::Render(Box::new(render))) };
        let geometry = Geometry { pass, packets, buffer };
        if design.schedule == Schedule::Streamed {
            self.finish_pending();
            self.pending.push(job);
            self.run_beside(Some(geometry));
        } else {
            self.run_before(geometry, job);
        }
    }

    /// Times geometry work beside what is pending if the GPU can, and leaves `job` pending.
    fn run_before(&mut self, geometry: Geometry, job: Job) {
        if !self.description.overlap_passes {
            self.finish_pending();
        }
        self.run_beside(Some(geometry));
        self.pending.push(job);
    }

    pub(super) fn transfer(&mut self, transfer: Transfer) {
        self.end_pass();
        self.start_timing();
        let mut job = Job::free(Work::Transfer(transfer));
        let mode = self.mode();
        if let Some(timing) = &mut self.timing {
            let Rect { width, height, .. } = transfer.rect();
            let kind = match transfer {
                Transfer::Copy { .. } => TransferKind::Copy,
                Transfer::Downsample(..) | Transfer::Mipmap(_) => TransferKind::Mipmap,
                Transfer::Blit(_) => TransferKind::Blit,
                Transfer::Bytes(_) => TransferKind::BufferCopy,
            };
            let account = timing.ledger().open_transfer([width, height], Some(kind));
            timing.ledger().add(account, Counter::Blits, matches!(transfer, Transfer::Blit(_)));
            job.account = Some(account);
            job.route = Some(transfer.route(&mut self.memory, self.description.tile_size, &mode));
        }
        match job.account.filter(|_| self.uploads.are_waiting()) {
            Some(pass) => {
                let packets = self.uploads.take(pass).collect();
                self.run_before(Geometry { pass, packets, buffer: 0 }, job);
            }
            None => self.queue(job),
        }
    }

    pub(super) fn queue(&mut self, job: Job) {
        if self.pending.len() >= MOST_PENDING {
            self.finish_pending();
        }
        self.pending.push(job);
    }

    pub(super) fn wait(&mut self) {
        self.end_pass();
        self.finish_pending();
        self.still_used.clear();
        self.unawaited.clear();
        self.free_retired();
        if let Some(timing) = &mut self.timing {
            timing.hold_program();
            // The traces of open passes name shaders by number.
            if self.aside.is_empty() {
                timing.release_shaders(&self.description);
            }
        }
    }

    /// Called between passes alone: within one, a draw may be under way that no render holds yet.
    pub(super) fn free_retired(&mut self) {
        self.retired_bytes = 0;
        std::mem::take(&mut self.retired).into_iter().for_each(|block| self.free(block));
    }

    pub(super) fn finish_pending(&mut self) {
        if !self.pending.is_empty() {
            self.run_beside(None);
        }
    }

    /// Runs all that is pending.
    fn run_beside(&mut self, geometry: Option<Geometry>) {
        if geometry.is_some() {
            self.still_used.clear();
        }
        if let Some(timing) = &mut self.timing {
            timing.begin(geometry);
        }
        for mut job in std::mem::take(&mut self.pending) {
            let mut timing = self.timing.take_if(|_| job.account.is_some());
            if let Some((timing, account)) = timing.as_mut().zip(job.account) {
                timing.begin_raster(account);
                job.note_sampled(&self.memory);
                timing.set_sampled(std::mem::take(&mut job.sampled));
            }
            let mut techniques = std::mem::take(&mut self.techniques);
            let mut feed = |work: &Work, mut piece: Option<Piece>| {
                let Some(timing) = &mut timing else { return };
                if let (Work::Render(render), Some(piece)) = (work, &mut piece) {
                    // A technique's hooks and policies may share their state, so a tile's hook comes
                    // at the same point of time however the host made the tiles.
                    timing.feed(None);
                    techniques.tile(render, piece, timing.ledger());
                }
                timing.feed(piece);
            };
            self.draw_job(&mut job, &mut feed);
            for piece in std::mem::take(&mut job.pieces) {
                feed(&job.work, Some(piece));
            }
            feed(&job.work, None);
            self.techniques = techniques;
            if let Some(mut timing) = timing {
                let render = if let Work::Render(render) = &job.work { Some(render) } else { None };
                timing.end_raster(render.iter().flat_map(|render| render.discarded_lines()));
                timing.set_sampled(Vec::new());
                self.timing = Some(timing);
            }
            self.report_runaways(&job);
            if let Work::Timestamp(block) = job.work {
                self.write_time(block);
            }
        }
        if let Some(timing) = &mut self.timing {
            timing.end();
        }
    }

    /// Makes a job's pixels, unless that has been done. `sink` takes a render's trace.
    fn draw_job(&mut self, job: &mut Job, sink: &mut dyn FnMut(&Work, Option<Piece>)) {
        let Self { memory, workers, kernels, .. } = self;
        match &job.work {
            _ if job.is_drawn => {}
            Work::Render(render) => {
                let mut sink = |piece| sink(&job.work, piece);
                for (block, _, count) in render.run(memory, workers, &mut sink) {
                    memory.add_to_query(block, count);
                }
            }
            Work::Transfer(transfer) => {
                let run = |memory: &mut _| transfer.run(memory, *kernels);
                match job.route.take() {
                    Some(route) => job.pieces.push(route.follow(memory, run)),
                    None => run(memory),
                }
            }
            Work::Zero(surface) => memory.zero(*surface),
            Work::Timestamp(_) => {}
        }
        job.is_drawn = true;
    }

    fn report_runaways(&mut self, job: &Job) {
        if let Work::Render(render) = &job.work {
            self.report(render.draws().filter_map(|draw| draw.take_runaway()));
        }
    }

    /// Makes the pixels of all that is pending, and keeps its trace for when its time comes.
    pub(super) fn draw_ahead(&mut self) {
        let mut pending = std::mem::take(&mut self.pending);
        for job in pending.iter_mut().filter(|job| !job.is_drawn) {
            if let Work::Render(render) = &mut job.work {
                render.is_trace_kept = true;
            }
            job.note_sampled(&self.memory);
            let mut pieces = Vec::new();
            self.draw_job(job, &mut |_, more| pieces.extend(more));
            job.pieces.extend(pieces);
            self.report_runaways(job);
        }
        self.pending = pending;
    }
}
