//! Turns clears and draws into batches, and batches into passes.

use std::ops::Range;
use std::sync::Arc;

use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{
    Attribute, Binding, BoundState, BufferId, Draw, Error, FenceState, Indices, TextureId,
};

use crate::batch::{
    AttributeSource, Batch, Command, DrawCall, IndexSource, PIECE_WEIGHT, Piece, Sources,
};
use crate::options::Options;
use crate::pool::Pool;
use crate::resources::Resources;
use crate::sampler::Unit;
use crate::state::DrawState;
use crate::targets::{Fill, Targets};

/// What the next draw can share with the last one of the batch.
#[derive(Default)]
struct Current {
    state: Option<usize>,
    constants: Option<Range<usize>>,
    attributes: Option<usize>,
}

pub struct Recorder {
    pub bound: BoundState,
    pub resources: Resources,
    pub pool: Pool,
    pub errors: Vec<Error>,
    constants: Vec<Vec4>,
    fast_paths: bool,

    /// The number of the pass that is being recorded, from 1 on.
    pass: u64,
    /// Its targets, once it has a command.
    targets: Option<Arc<Targets>>,
    /// The last pass of the frame before.
    last_frame: u64,

    batch: Batch,
    sources: Sources,
    batch_number: u64,
    weight: usize,
    current: Current,
}

impl Recorder {
    pub fn new(options: &Options) -> Self {
        Self {
            bound: BoundState::default(),
            resources: Resources::default(),
            pool: Pool::new(options),
            errors: Vec::new(),
            constants: Vec::new(),
            fast_paths: options.fast_paths,
            pass: 1,
            targets: None,
            last_frame: 0,
            batch: Batch::default(),
            sources: Sources::default(),
            batch_number: 0,
            weight: 0,
            current: Current::default(),
        }
    }

    pub fn bind(&mut self, binding: &Binding) {
        match binding {
            Binding::Framebuffer(framebuffer) if *framebuffer != self.bound.framebuffer => {
                self.end_pass()
            }
            Binding::Framebuffer(_) => {}
            Binding::Program(_) => self.current = Current::default(),
            Binding::Attribute(..) => self.current.attributes = None,
            _ => self.current.state = None,
        }
        self.bound.apply(binding);
    }

    pub fn set_constants(&mut self, constants: &[Vec4]) {
        constants.clone_into(&mut self.constants);
        self.current.constants = None;
    }

    /// Makes later draws see a buffer's new bytes.
    pub fn buffer_was_replaced(&mut self, id: BufferId) {
        self.resources.buffer(id).listed = None;
        self.current.attributes = None;
    }

    /// The targets of the pass, if it has a command.
    pub fn open_targets(&self) -> Option<&Targets> {
        self.targets.as_deref()
    }

    /// The targets of the pass. A command has to follow.
    pub fn begin_pass(&mut self) -> &Arc<Targets> {
        self.targets.get_or_insert_with(|| {
            Arc::new(Targets::new(&self.bound.framebuffer, |id| {
                let entry = self.resources.texture(id);
                (entry.last_use, entry.last_write) = (self.pass, self.pass);
                entry.texture.clone()
            }))
        })
    }

    pub fn fill(&mut self, fill: Fill) {
        self.batch.fills.push(fill);
        self.record(Command::Fill(self.batch.fills.len() - 1), 0);
    }

    pub fn draw(&mut self, draw: &Draw<'_>) {
        let state = match self.current.state {
            Some(state) => state,
            None => self.digest_state(),
        };
        let program = &self.batch.states[state].program;
        let mut bytes = draw.user_vertices.len();
        let constants = self.current.constants.get_or_insert_with(|| {
            let (start, count) = (self.batch.constants.len(), program.constants);
            self.batch
                .constants
                .extend_from_slice(&self.constants[..count.min(self.constants.len())]);
            self.batch.constants.resize(start + count, Vec4::default());
            bytes += count * size_of::<Vec4>();
            start..start + count
        });
        let constants = constants.clone();
        let attributes = match self.current.attributes {
            Some(attributes) => attributes,
            None => self.list_attributes(state),
        };
        let indices = match draw.indices {
            Indices::From(first) => IndexSource::From(first),
            Indices::Buffer(kind, id, offset) => {
                IndexSource::Buffer(kind, self.list_buffer(id), offset)
            }
            Indices::User(kind, all) => {
                let used = &all[..all.len().min(draw.count as usize * kind as usize)];
                IndexSource::User(kind, self.sources.keep(used))
            }
        };
        let call = DrawCall {
            state,
            constants,
            topology: draw.topology,
            count: draw.count,
            indices,
            attributes,
            user_vertices: self.sources.keep(draw.user_vertices),
            first_user_vertex: draw.first_user_vertex,
            abandoned: false.into(),
        };
        self.record(Command::Draw(call), bytes);
    }

    fn record(&mut self, command: Command, bytes: usize) {
        /// What a command costs a thread, apart from its primitives.
        const COMMAND_WEIGHT: usize = 1024;
        let (count, each) = self.batch.weight(&command);
        self.batch.commands.push(command);
        self.weight += COMMAND_WEIGHT + bytes + count as usize * each;
        if self.weight >= PIECE_WEIGHT {
            self.submit_batch();
        }
    }

    /// Adds the bound state to the batch, and returns its index.
    fn digest_state(&mut self) -> usize {
        let id = self.bound.program.expect("a program is bound before a draw");
        let program = self.resources.programs[&id].clone();
        let used = program.vertex.samplers | program.fragment.samplers;
        let slots = 0..(u32::BITS - used.leading_zeros()) as usize;
        let view = |bound: &BoundState, slot: usize| {
            bound.samplers[slot].filter(|_| used >> slot & 1 != 0)
        };
        let is_target =
            |bound: &BoundState, id| bound.framebuffer.images().any(|image| image.texture == id);

        let mut views = slots.clone().filter_map(|slot| view(&self.bound, slot));
        let has_feedback = views.any(|view| is_target(&self.bound, view.texture));
        if has_feedback {
            self.finish();
        }
        let first_unit = self.batch.units.len();
        for slot in slots {
            let unit = view(&self.bound, slot).and_then(|view| {
                let entry = self.resources.texture(view.texture);
                entry.last_use = self.pass;
                if has_feedback && is_target(&self.bound, view.texture) {
                    let copy = entry.texture.duplicate();
                    self.errors.extend(copy.is_none().then_some(Error::OutOfMemory));
                    return Some(Unit::new(Arc::new(copy?), &view, self.fast_paths));
                }
                if program.geometry_samplers() >> slot & 1 != 0 {
                    self.batch.after_pass = self.batch.after_pass.max(entry.last_write);
                }
                Some(Unit::new(entry.texture.clone(), &view, self.fast_paths))
            });
            self.batch.units.push(unit);
        }
        let targets = self.begin_pass().clone();
        let units = (&self.batch.units[..], first_unit);
        self.batch.states.push(DrawState::new(
            &self.bound,
            program,
            &targets,
            units,
            self.fast_paths,
        ));
        self.weight += size_of::<DrawState>();
        let state = self.batch.states.len() - 1;
        // A copy of a target serves one draw.
        self.current.state = Some(state).filter(|_| !has_feedback);
        state
    }

    /// Adds the attributes that a state's program reads to the sources, and returns their start.
    fn list_attributes(&mut self, state: usize) -> usize {
        let start = self.sources.attributes.len();
        for index in 0..self.batch.states[state].program.attributes.len() {
            let location = self.batch.states[state].program.attributes[index].location;
            let attribute = location.map_or(Attribute::Constant([0; 4]), |location| {
                self.bound.attributes.get(location).copied().unwrap_or_default()
            });
            let source = match attribute {
                Attribute::Constant(value) => AttributeSource::Constant(value),
                Attribute::Array { buffer, offset, stride, format } => {
                    let buffer = buffer.map(|id| self.list_buffer(id));
                    AttributeSource::Array { buffer, offset, stride, format }
                }
            };
            self.sources.attributes.push(source);
        }
        *self.current.attributes.insert(start)
    }

    /// A buffer's index in the sources.
    fn list_buffer(&mut self, id: BufferId) -> usize {
        let entry = self.resources.buffer(id);
        match entry.listed {
            Some((batch, index)) if batch == self.batch_number => index,
            _ => {
                self.sources.buffers.push(entry.bytes.clone());
                entry.listed.insert((self.batch_number, self.sources.buffers.len() - 1)).1
            }
        }
    }

    fn submit_batch(&mut self) {
        let Some(targets) = self.targets.as_ref().filter(|_| !self.batch.commands.is_empty())
        else {
            return;
        };
        let (next_batch, next_sources) =
            (self.batch.with_same_room(), self.sources.with_same_room());
        let batch = Arc::new(std::mem::replace(&mut self.batch, next_batch));
        let sources = Arc::new(std::mem::replace(&mut self.sources, next_sources));
        // The batch's own bytes count once, with its first piece.
        let mut extra = batch.bytes() + sources.bytes.len();
        for (range, weight) in batch.pieces() {
            let piece = Piece { batch: batch.clone(), sources: sources.clone(), range };
            let weight = weight + std::mem::take(&mut extra);
            self.pool.submit(|queue| queue.push(self.pass, targets, piece, weight));
        }
        self.batch_number += 1;
        (self.weight, self.current) = (0, Current::default());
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

    /// Ends the pass, and keeps the application from running more than a frame ahead.
    pub fn end_frame(&mut self) {
        self.end_pass();
        let previous = std::mem::replace(&mut self.last_frame, self.pass - 1);
        self.wait_for(if self.pool.is_concurrent() { previous } else { self.last_frame });
    }

    pub fn finish(&mut self) {
        self.end_pass();
        self.wait_for(self.pass - 1);
    }
}
