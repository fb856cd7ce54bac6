//! The batch that is being recorded.

use std::ops::Range;
use std::sync::Arc;

use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{Attribute, Binding, BoundState, BufferId, BufferRange, Draw, Indices};

use crate::batch::{
    AttributeSource, Batch, Command, DrawCall, IndexSource, PIECE_WEIGHT, Piece, Run, Sources,
};
use crate::resources::Resources;
use crate::state::DrawState;
use crate::targets::Fill;
use crate::uniforms::Snapshots;

/// What the next draw can share with the last one of the batch.
#[derive(Default)]
struct Current {
    constants: Option<Range<usize>>,
    uniform_buffers: Option<Range<usize>>,
    attributes: Option<usize>,
}

#[derive(Default)]
pub struct Builder {
    pub batch: Batch,
    /// The index of the bound state, if the batch has it.
    pub state: Option<usize>,
    sources: Sources,
    /// How many batches came before.
    number: u64,
    weight: usize,
    current: Current,
    constants: Vec<Vec4>,
    snapshots: Snapshots,
    /// The bytes that were copied from uniform buffers for this batch.
    copied: usize,
}

impl Builder {
    /// Stops sharing what a binding changes.
    pub fn rebind(&mut self, binding: &Binding) {
        match binding {
            Binding::Framebuffer(_) => {}
            Binding::Program(_) => (self.state, self.current) = Default::default(),
            Binding::Attribute(..) => self.current.attributes = None,
            Binding::UniformBuffer(..) => self.current.uniform_buffers = None,
            _ => self.state = None,
        }
    }

    pub fn set_constants(&mut self, constants: &[Vec4]) {
        constants.clone_into(&mut self.constants);
        self.current.constants = None;
    }

    /// Makes later draws see a buffer's new bytes.
    pub fn buffer_was_written(&mut self, id: BufferId, range: Range<usize>) {
        self.current.attributes = None;
        if self.snapshots.outdate(id, range) {
            self.current.uniform_buffers = None;
        }
    }

    pub fn is_full(&self) -> bool {
        self.weight >= PIECE_WEIGHT
    }

    /// Returns its index.
    pub fn add_state(&mut self, state: DrawState) -> usize {
        self.batch.states.push(state);
        self.weight += size_of::<DrawState>();
        self.batch.states.len() - 1
    }

    pub fn add_fill(&mut self, fill: Fill) {
        self.batch.fills.push(fill);
        self.add(Command::Fill(self.batch.fills.len() - 1));
    }

    /// The draw has a primitive.
    pub fn add_draw(
        &mut self,
        draw: &Draw<'_>,
        state: usize,
        bound: &BoundState,
        resources: &mut Resources,
    ) {
        let constants = match &self.current.constants {
            Some(constants) => constants.clone(),
            None => self.list_constants(state),
        };
        let uniform_buffers = match &self.current.uniform_buffers {
            Some(buffers) => buffers.clone(),
            None => self.list_uniform_buffers(state, bound, resources),
        };
        let attributes = match self.current.attributes {
            Some(attributes) => attributes,
            None => self.list_attributes(state, bound, resources),
        };
        let indices = match draw.indices {
            Indices::From(first) => IndexSource::From(first),
            Indices::Buffer(kind, id, offset) => {
                IndexSource::Buffer(kind, self.list_buffer(id, resources), offset)
            }
            Indices::User(kind, all) => {
                let used = &all[..all.len().min(draw.count as usize * kind as usize)];
                IndexSource::User(kind, self.sources.keep(used))
            }
        };
        let (runs, primitives) = if draw.restart {
            self.list_runs(draw, resources.index_bytes(draw))
        } else {
            (0..0, draw.topology.primitive_count(draw.count))
        };
        self.weight += draw.user_vertices.len();
        let call = DrawCall {
            state,
            constants,
            uniform_buffers,
            topology: draw.topology,
            count: draw.count,
            runs,
            primitives,
            instances: draw.instances,
            indices,
            attributes,
            user_vertices: self.sources.keep(draw.user_vertices),
            first_user_vertex: draw.first_user_vertex,
            abandoned: false.into(),
        };
        self.add(Command::Draw(call));
    }

    fn add(&mut self, command: Command) {
        /// What a command costs a thread, apart from its primitives.
        const COMMAND_WEIGHT: usize = 1024;
        let (count, each) = self.batch.weight(&command);
        self.batch.commands.push(command);
        self.weight += COMMAND_WEIGHT + count.min(PIECE_WEIGHT as u64) as usize * each;
    }

    fn list_constants(&mut self, state: usize) -> Range<usize> {
        let (start, count) =
            (self.batch.constants.len(), self.batch.states[state].program.constants);
        self.batch.constants.extend_from_slice(&self.constants[..count.min(self.constants.len())]);
        self.batch.constants.resize(start + count, Vec4::default());
        self.weight += count * size_of::<Vec4>();
        self.current.constants.insert(start..start + count).clone()
    }

    /// Adds as much of each bound range as a state's program can read.
    fn list_uniform_buffers(
        &mut self,
        state: usize,
        bound: &BoundState,
        resources: &mut Resources,
    ) -> Range<usize> {
        let start = self.batch.uniform_buffers.len();
        let sizes = self.batch.states[state].program.uniform_buffer_sizes.iter();
        for (slot, (&size, range)) in sizes.zip(&bound.uniform_buffers).enumerate() {
            let snapshot = range.filter(|_| size > 0).and_then(|range| {
                let read = BufferRange { size: size.min(range.size), ..range };
                let (bytes, copied) = self.snapshots.take(slot, read, resources.live(read.buffer)?);
                (self.weight, self.copied) = (self.weight + copied, self.copied + copied);
                Some(bytes)
            });
            self.batch.uniform_buffers.push(snapshot);
        }
        self.current.uniform_buffers.insert(start..self.batch.uniform_buffers.len()).clone()
    }

    /// Adds the attributes that a state's program reads to the sources, and returns their start.
    fn list_attributes(
        &mut self,
        state: usize,
        bound: &BoundState,
        resources: &mut Resources,
    ) -> usize {
        let start = self.sources.attributes.len();
        for index in 0..self.batch.states[state].program.attributes.len() {
            let location = self.batch.states[state].program.attributes[index].location;
            let attribute = location.map_or(Attribute::Constant([0; 4]), |location| {
                bound.attributes.get(location).copied().unwrap_or_default()
            });
            let source = match attribute {
                Attribute::Constant(value) => AttributeSource::Constant(value),
                Attribute::Array { buffer, offset, stride, format, divisor } => {
                    let buffer = buffer.map(|id| self.list_buffer(id, resources));
                    AttributeSource::Array { buffer, offset, stride, format, divisor }
                }
            };
            self.sources.attributes.push(source);
        }
        *self.current.attributes.insert(start)
    }

    /// A buffer's index in the sources.
    fn list_buffer(&mut self, id: BufferId, resources: &mut Resources) -> usize {
        let entry = resources.buffer(id);
        match entry.listed {
            Some((batch, index)) if batch == self.number => index,
            _ => {
                self.sources.buffers.push(entry.bytes.clone());
                entry.listed.insert((self.number, self.sources.buffers.len() - 1)).1
            }
        }
    }

    /// Adds the runs that have a primitive, and counts those of one instance.
    fn list_runs(&mut self, draw: &Draw<'_>, indices: &[u8]) -> (Range<usize>, u32) {
        let (start, mut total) = (self.sources.runs.len(), 0);
        for positions in draw.runs(indices) {
            let count = draw.topology.primitive_count(positions.end - positions.start);
            self.sources
                .runs
                .extend((count > 0).then(|| Run { positions, primitives: total..total + count }));
            total += count;
        }
        (start..self.sources.runs.len(), total)
    }

    /// Starts the next batch, and gives each piece of this one with its weight.
    pub fn finish(&mut self, mut take: impl FnMut(Piece, usize)) {
        let (next_batch, next_sources) =
            (self.batch.with_same_room(), self.sources.with_same_room());
        let batch = Arc::new(std::mem::replace(&mut self.batch, next_batch));
        let sources = Arc::new(std::mem::replace(&mut self.sources, next_sources));
        self.number += 1;
        (self.weight, self.state, self.current) = Default::default();
        // The batch's own bytes count once, with its first piece.
        let mut extra = batch.bytes() + sources.bytes.len() + std::mem::take(&mut self.copied);
        for (range, weight) in batch.pieces() {
            let piece = Piece { batch: batch.clone(), sources: sources.clone(), range };
            take(piece, weight + std::mem::take(&mut extra));
        }
    }
}
