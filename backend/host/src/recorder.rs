//! Turns clears and draws into batches, and batches into passes.

use std::sync::Arc;

use tilepipe_pipe::{Binding, BoundState, Draw, Error, FenceState, SamplerView, TextureId};

use crate::builder::Builder;
use crate::geometry::Streams;
use crate::options::Options;
use crate::pool::Pool;
use crate::program::CompiledProgram;
use crate::resources::Resources;
use crate::sampler::Unit;
use crate::state::{Counter, DrawState};
use crate::targets::{Fill, Targets};

pub struct Recorder {
    pub bound: BoundState,
    pub resources: Resources,
    pub builder: Builder,
    pub pool: Pool,
    pub errors: Vec<Error>,
    pub fast_paths: bool,
    /// Where draws add the samples that pass.
    counters: Vec<Counter>,

    /// The number of the pass that is being recorded, from 1 on.
    pass: u64,
    /// Its targets, once it has a command.
    targets: Option<Arc<Targets>>,
    /// The last pass of the frame before.
    last_frame: u64,
    /// Of the resources that this frame has destroyed while passes needed them.
    retired_bytes: u64,
}

impl Recorder {
    pub fn new(options: &Options) -> Self {
        Self {
            bound: BoundState::default(),
            resources: Resources::default(),
            builder: Builder::default(),
            pool: Pool::new(options),
            errors: Vec::new(),
            fast_paths: options.fast_paths,
            counters: Vec::new(),
            pass: 1,
            targets: None,
            last_frame: 0,
            retired_bytes: 0,
        }
    }

    pub fn bind(&mut self, binding: &Binding) {
        if matches!(binding, Binding::Framebuffer(new) if *new != self.bound.framebuffer) {
            self.end_pass();
        }
        self.builder.rebind(binding);
        self.bound.apply(binding);
    }

    pub fn start_counting(&mut self, counter: Counter) {
        self.counters.push(counter);
        self.builder.state = None;
    }

    pub fn stop_counting(&mut self, counter: &Counter) {
        self.counters.retain(|other| !Arc::ptr_eq(other, counter));
        self.builder.state = None;
    }

    pub fn is_counting(&self) -> bool {
        !self.counters.is_empty()
    }

    /// Ends the pass, whose number it returns. `time` is set when that has finished.
    pub fn take_time(&mut self, time: Counter) -> u64 {
        self.end_pass();
        let pass = self.newest_pass();
        self.pool.submit(|queue| queue.take_time(pass, time));
        pass
    }

    /// The targets of the pass, if it has a command.
    pub fn open_targets(&self) -> Option<&Targets> {
        self.targets.as_deref()
    }

    /// The targets of the pass. A command has to follow.
    pub fn begin_pass(&mut self) -> &Arc<Targets> {
        self.targets.get_or_insert_with(|| {
            Arc::new(Targets::new(&self.bound.framebuffer, self.fast_paths, |id| {
                let entry = self.resources.texture(id);
                (entry.last_use, entry.last_write) = (self.pass, self.pass);
                entry.texture.outdate_aprons();
                entry.texture.clone()
            }))
        })
    }

    pub fn fill(&mut self, fill: Fill) {
        self.builder.add_fill(fill);
        if self.builder.is_full() {
            self.submit_batch();
        }
    }

    /// The draw has a primitive.
    pub fn draw(&mut self, draw: &Draw<'_>) {
        let state = match self.builder.state {
            Some(state) => state,
            None => self.digest_state(),
        };
        self.builder.add_draw(draw, state, &self.bound, &mut self.resources);
        if self.builder.is_full() {
            self.submit_batch();
        }
    }

    /// Shades the vertices of such a draw at once, on this thread.
    pub fn stream(&mut self, draw: &Draw<'_>, streams: &mut Streams) {
        self.submit_batch();
        let program = self.program();
        let mut units = vec![None; slot_count(program.samplers())];
        for (slot, unit) in units.iter_mut().enumerate() {
            let Some(view) = view(&self.bound, program.vertex.samplers, slot) else { continue };
            let entry = self.resources.texture(view.texture);
            *unit = Some(Unit::new(entry.texture.clone(), &view, self.fast_paths));
            let last_write = entry.last_write;
            self.wait_for(last_write);
        }
        let (none, fast_paths) = (Targets::default(), self.fast_paths);
        let state = DrawState::new(&self.bound, program, &none, (&units, 0), &[], fast_paths);
        self.builder.batch.units = units;
        let state = self.builder.add_state(state);
        self.builder.add_draw(draw, state, &self.bound, &mut self.resources);
        self.builder.finish(|piece, _| self.pool.stream(&piece, streams));
    }

    fn program(&self) -> Arc<CompiledProgram> {
        let id = self.bound.program.expect("a program is bound before a draw");
        self.resources.programs[&id].clone()
    }

    /// Whether a view shows an image of the framebuffer.
    fn feeds_back(&mut self, view: &SamplerView) -> bool {
        let mut images = self.bound.framebuffer.images();
        images.any(|image| {
            image.texture == view.texture && {
                let (first, seen) = view.window(&self.resources.texture(view.texture).texture.desc);
                (first..first + seen.levels).contains(&image.level)
            }
        })
    }

    /// Adds the bound state to the batch, and returns its index.
    fn digest_state(&mut self) -> usize {
        let program = self.program();
        let (used, mut feedback) = (program.samplers(), 0u32);
        for slot in 0..slot_count(used) {
            let view = view(&self.bound, used, slot);
            feedback |= u32::from(view.is_some_and(|view| self.feeds_back(&view))) << slot;
        }
        if feedback != 0 {
            self.finish();
        }
        let first_unit = self.builder.batch.units.len();
        for slot in 0..slot_count(used) {
            let unit = view(&self.bound, used, slot).and_then(|view| {
                let entry = self.resources.texture(view.texture);
                entry.last_use = self.pass;
                if feedback >> slot & 1 != 0 {
                    let copy = entry.texture.duplicate();
                    self.errors.extend(copy.is_none().then_some(Error::OutOfMemory));
                    return Some(Unit::new(Arc::new(copy?), &view, self.fast_paths));
                }
                if program.geometry_samplers() >> slot & 1 != 0 {
                    // This pass may write the texture too, but no level that is seen.
                    let (batch, written) = (&mut self.builder.batch, entry.last_write);
                    batch.after_pass = batch.after_pass.max(written.min(self.pass - 1));
                }
                let mut unit = Unit::new(entry.texture.clone(), &view, self.fast_paths);
                if unit.wants_aprons() && entry.last_write <= self.pool.finished() {
                    unit.make_aprons();
                }
                Some(unit)
            });
            self.builder.batch.units.push(unit);
        }
        let targets = self.begin_pass().clone();
        let units = (&self.builder.batch.units[..], first_unit);
        let state =
            DrawState::new(&self.bound, program, &targets, units, &self.counters, self.fast_paths);
        let state = self.builder.add_state(state);
        // A copy of a target serves one draw.
        self.builder.state = Some(state).filter(|_| feedback == 0);
        state
    }

    fn submit_batch(&mut self) {
        let has_commands = !self.builder.batch.commands.is_empty();
        let Some(targets) = self.targets.as_ref().filter(|_| has_commands) else { return };
        self.builder.finish(|piece, weight| {
            self.pool.submit(|queue| queue.push(self.pass, targets, piece, weight));
        });
    }

    pub fn end_pass(&mut self) {
        self.submit_batch();
        if self.targets.take().is_some() {
            self.pool.submit(|queue| queue.end_pass());
            self.pass += 1;
        }
    }

    /// Returns when the pass with this number has finished; it may be the one being recorded.
    pub fn wait_for(&mut self, pass: u64) {
        if pass == self.pass {
            self.end_pass();
        }
        self.pool.wait(|queue| queue.finished >= pass);
    }

    /// The number of the pass that is being recorded, or else of the last one.
    pub fn newest_pass(&self) -> u64 {
        self.pass - u64::from(self.targets.is_none())
    }

    /// How far a pass has got. If other threads can run it, they are given it.
    pub fn state_of(&mut self, pass: u64) -> FenceState {
        if self.pool.finished() >= pass.min(self.newest_pass()) {
            return FenceState::Done;
        }
        if !self.pool.is_concurrent() {
            return FenceState::Pending;
        }
        if pass >= self.pass {
            self.end_pass();
        }
        if self.pool.has_threads() { FenceState::Running } else { FenceState::Pending }
    }

    /// Returns when no pass reads or writes a texture.
    pub fn wait_for_texture(&mut self, id: TextureId) {
        let last_use = self.resources.texture(id).last_use;
        self.wait_for(last_use);
    }

    /// Returns when no recorded draw needs a buffer.
    pub fn wait_for_geometry(&mut self) {
        self.submit_batch();
        self.pool.wait(|queue| !queue.has_geometry());
    }

    /// Keeps one long pass from holding ever more destroyed resources.
    pub fn retire(&mut self, bytes: u64) {
        const MOST_RETIRED_BYTES: u64 = 64 << 20;
        self.retired_bytes += bytes;
        if self.retired_bytes > MOST_RETIRED_BYTES {
            self.retired_bytes = 0;
            self.finish();
        }
    }

    /// Ends the pass, and keeps the application from running more than a frame ahead.
    pub fn end_frame(&mut self) {
        self.end_pass();
        self.retired_bytes = 0;
        let previous = std::mem::replace(&mut self.last_frame, self.pass - 1);
        self.wait_for(if self.pool.is_concurrent() { previous } else { self.last_frame });
    }

    pub fn finish(&mut self) {
        self.end_pass();
        self.wait_for(self.pass - 1);
    }
}

/// How many `SAMP` registers it takes to hold those with these bits.
fn slot_count(used: u32) -> usize {
    (u32::BITS - used.leading_zeros()) as usize
}

/// What a slot reads, if it is one of those `used`.
fn view(bound: &BoundState, used: u32, slot: usize) -> Option<SamplerView> {
    bound.samplers[slot].filter(|_| used >> slot & 1 != 0)
}
