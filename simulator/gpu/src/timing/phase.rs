//! The sequence of phases and frames.

use std::ops::Range;
use std::sync::Arc;

use super::links::Links;
use super::pipeline::Pipeline;
use super::port::Cycle;
use super::{Ledger, Timing, Until};
use crate::Description;
use crate::stats::{Counter, Frame, Track};
use crate::trace::{Account, HostAccess, Line, Packet, Piece, Step};

/// The geometry work of a phase.
pub struct Geometry {
    pub pass: Account,
    pub packets: Vec<Packet>,
    /// The first line of the parameter buffer that it fills.
    pub buffer: Line,
}

/// A step from one phase or job to the next. These are put off until raster work is fed, so that
/// the host can time a geometry phase while it makes the pixels that come after it.
pub enum Cue {
    Begin(Option<Geometry>),
    BeginRaster(Account),
    End,
    /// The frame's last phase comes next, and the display will read these lines.
    Show(Range<Line>),
}

impl Timing {
    /// Starts a phase, whose raster work follows job by job.
    pub fn begin(&mut self, geometry: Option<Geometry>) {
        // The host keeps the packets of at most two phases.
        if geometry.is_some() && self.cues.iter().any(|cue| matches!(cue, Cue::Begin(Some(_)))) {
            self.catch_up();
        }
        self.cues.push(Cue::Begin(geometry));
    }

    /// Starts the raster work of a pass or a transfer, once that before it is done.
    pub fn begin_raster(&mut self, pass: Account) {
        self.cues.push(Cue::BeginRaster(pass));
    }

    /// Runs the phase to its end.
    pub fn end(&mut self) {
        self.cues.push(Cue::End);
    }

    /// Says that the frame's last phase comes next, and which lines the display will read.
    pub fn prepare_to_show(&mut self, picture: Range<Line>) {
        self.cues.push(Cue::Show(picture));
    }

    fn catch_up(&mut self) {
        for cue in std::mem::take(&mut self.cues) {
            match cue {
                Cue::Begin(geometry) => self.start_phase(geometry),
                Cue::BeginRaster(pass) => self.start_raster(pass),
                Cue::End => self.finish_phase(),
                Cue::Show(picture) => {
                    self.backing.levels.scanned_out = picture;
                    self.before_last_phase = self.load();
                }
            }
        }
    }

    fn start_phase(&mut self, geometry: Option<Geometry>) {
        (self.links.geometry_done, self.links.raster_done) = (self.now, self.now);
        self.geometry = geometry.as_ref().map(|work| (work.pass, self.now));
        if let Some(Geometry { packets, buffer, .. }) = geometry {
            self.links.packets = packets.into();
            self.tiler.start(buffer);
            let overlap = self.tail.take().map(|tail| self.start_beside(tail));
            if let Some(overlap) = overlap.as_ref().filter(|_| !self.is_streamed) {
                self.run_beside(overlap);
            }
            self.overlap = overlap;
        }
    }

    fn start_raster(&mut self, pass: Account) {
        self.tail = None;
        self.raster_start = self.now.max(self.links.raster_done);
        let start = self.command_processor.start_render(self.raster_start, pass, &mut self.backing);
        (self.links.pass, self.links.raster_done) = (pass, start);
        for Pipeline { parameter_fetch, write_back, .. } in &mut self.pipelines {
            (parameter_fetch.start, write_back.previous_end) = (start, self.raster_start);
        }
    }

    /// Takes more of the raster work, and runs until it needs yet more. How that is cut into calls
    /// changes nothing, since time stands still in between.
    pub fn feed(&mut self, piece: Option<Piece>) {
        self.catch_up();
        if let Some(Piece { steps, scripts, .. }) = piece.filter(|piece| !piece.steps.is_empty()) {
            let scripts = Arc::new(scripts);
            let tiles = || steps.split_inclusive(|step| matches!(step, Step::End { .. }));
            // A transfer's tiles come in one piece.
            if self.pipelines.len() > 1 && tiles().nth(1).is_some() {
                self.links.jobs.extend(tiles().map(|tile| (tile.to_vec(), Arc::clone(&scripts))));
            } else {
                self.links.jobs.push_back((steps, scripts));
            }
        }
        self.run(Until::Hungry);
    }

    /// Runs the raster work to its end. The L2 cache then drops the lines of what it discarded.
    pub fn end_raster(&mut self, discarded: impl IntoIterator<Item = Range<Line>>) {
        self.run(Until::RasterEnds);
        let cycles = self.raster_start..self.links.raster_done;
        self.backing.ledger.note_phase(self.links.pass, Track::RasterPhase, cycles);
        discarded.into_iter().for_each(|lines| self.backing.forget(lines));
        self.snoop();
    }

    fn finish_phase(&mut self) {
        self.run(Until::Idle);
        let Links { geometry_done, raster_done, .. } = self.links;
        let has_work = self.links.has_geometry_work() || self.links.has_raster_work();
        assert!(!has_work, "a valid description cannot deadlock");
        if let Some((pass, start)) = self.geometry.take() {
            self.backing.ledger.note_phase(pass, Track::GeometryPhase, start..geometry_done);
        }
        self.now = self.now.max(geometry_done).max(raster_done);
        if let Some(overlap) = self.overlap.take() {
            // So that the rest of the frame does not depend on the previous one's timing.
            self.now = self.backing.drain(self.now);
            self.now = self.now.max(self.end_of(&overlap));
        }
        self.snoop();
    }

    /// The caches that only read drop their copies of what has been written.
    fn snoop(&mut self) {
        self.links.uploaded.clear();
        let written = std::mem::take(&mut self.backing.levels.written);
        if !written.is_empty() {
            let textures = self.shader_array.texture_units.iter_mut().map(|unit| &mut unit.cache);
            let parameters = self.pipelines.iter_mut().map(|own| &mut own.parameter_fetch.cache);
            let others = parameters.chain([&mut self.vertex_fetch.cache]);
            let uniforms = self.shader_array.cores.iter_mut().map(|core| &mut core.uniform_cache);
            textures.chain(uniforms).chain(others).for_each(|cache| cache.snoop(&written));
        }
    }

    /// Nothing goes on until all that has been timed is in memory, the previous frame included.
    pub fn wait(&mut self) {
        self.catch_up();
        self.tail = None;
        self.now = self.backing.drain(self.now);
    }

    /// [`Self::wait`], where the program itself stands still.
    pub fn hold_program(&mut self) {
        self.wait();
        self.waited = self.now;
    }

    /// The frame's cycles until the program last waited.
    pub fn cycles_waited(&self) -> Cycle {
        self.backing.ledger.cycles_until(self.waited)
    }

    /// The frame's cycles until all the raster work so far is done.
    pub fn cycles_worked(&mut self) -> Cycle {
        self.catch_up();
        self.backing.ledger.cycles_until(self.now.max(self.links.raster_done))
    }

    /// Counts a stall of the program that has just ended, and its cycles since `start`.
    pub fn count_stall(&mut self, [stalls, cycles]: [Counter; 2], start: Cycle) {
        let (account, end) = (self.backing.ledger.host_account(self.now), self.cycles_waited());
        self.backing.ledger.add(account, stalls, 1u64);
        self.backing.ledger.add(account, cycles, end.saturating_sub(start));
    }

    /// The processor moves lines while the GPU waits.
    pub fn serve_host(&mut self, accesses: impl IntoIterator<Item = HostAccess>) {
        self.catch_up();
        let account = self.backing.ledger.host_account(self.now);
        let mut end = self.now;
        for access in accesses {
            self.backing.advance(self.now);
            let (free, done) =
                self.vertex_fetch.serve_host(self.now, access, account, &mut self.backing);
            (self.now, end) = (free, end.max(done));
        }
        self.now = self.now.max(end);
        self.snoop();
        self.hold_program();
    }

    /// Sends the picture to memory, and returns the frame's statistics. With `overlaps`, the next
    /// frame's geometry starts when this one's last phase did.
    pub fn end_frame(&mut self, gpu: &Description, overlaps: bool) -> Frame {
        self.catch_up();
        let picture = std::mem::take(&mut self.backing.levels.scanned_out);
        if let Some(account) = self.backing.ledger.latest() {
            self.backing.advance(self.now);
            self.now = self.backing.clean(self.now, picture, account.into());
        }
        self.wait();
        self.close_profiles(gpu, |_| true);
        self.now = self.now.max(self.backing.ledger.earliest_end(gpu));
        self.tail = overlaps.then(|| self.load().since(&self.before_last_phase));

        for core in &mut self.shader_array.cores {
            core.idle_until(self.now, &mut self.backing);
        }
        let mut shaders = std::mem::take(&mut self.closed_profiles);
        shaders.sort_by_key(|shader| (shader.program, shader.role));
        let next = Ledger::new(self.backing.ledger.detail, self.now);
        std::mem::replace(&mut self.backing.ledger, next).close(self.now, shaders, gpu)
    }
}
