//! Recorded commands, in arenas that make a draw cost no allocation.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{IndexType, Topology, VertexFormat};

use crate::primitive::Primitive;
use crate::sampler::Unit;
use crate::state::DrawState;
use crate::targets::Fill;
use crate::uniforms::Snapshot;

/// The most that one thread's share of geometry may [weigh](Batch::weight).
pub const PIECE_WEIGHT: usize = 192 << 10;

/// A buffer's bytes. Recorded draws share them, and a write never changes shared bytes.
pub type Buffer = Arc<Vec<u8>>;

/// What both phases of a run of commands need.
#[derive(Default)]
pub struct Batch {
    pub commands: Vec<Command>,
    pub states: Vec<DrawState>,
    pub units: Vec<Option<Unit>>,
    pub constants: Vec<Vec4>,
    pub uniform_buffers: Vec<Snapshot>,
    pub fills: Vec<Fill>,
    /// The last pass that has to be finished before its geometry may run.
    pub after_pass: u64,
}

pub enum Command {
    /// An index into [`Batch::fills`].
    Fill(usize),
    Draw(DrawCall),
}

pub struct DrawCall {
    /// An index into [`Batch::states`].
    pub state: usize,
    /// Its range of [`Batch::constants`].
    pub constants: Range<usize>,
    /// Its range of [`Batch::uniform_buffers`], by slot.
    pub uniform_buffers: Range<usize>,
    pub topology: Topology,
    pub count: u32,
    /// Its range of [`Sources::runs`]; empty if it does not restart.
    pub runs: Range<usize>,
    /// Of one instance.
    pub primitives: u32,
    pub instances: u32,
    pub indices: IndexSource,
    /// Where its program's attributes start in [`Sources::attributes`].
    pub attributes: usize,
    pub user_vertices: Range<usize>,
    pub first_user_vertex: u32,
    /// Set once a shader has run away.
    pub abandoned: AtomicBool,
}

impl DrawCall {
    pub fn is_abandoned(&self) -> bool {
        self.abandoned.load(Relaxed)
    }
}

/// The vertices between two restarts.
pub struct Run {
    pub positions: Range<u32>,
    /// Those that they form, among an instance's.
    pub primitives: Range<u32>,
}

pub enum IndexSource {
    From(u32),
    /// An index into [`Sources::buffers`], and a byte offset.
    Buffer(IndexType, usize, u32),
    /// A range of [`Sources::bytes`].
    User(IndexType, Range<usize>),
}

#[derive(Clone, Copy)]
pub enum AttributeSource {
    Constant(Vec4),
    /// `buffer` indexes [`Sources::buffers`]; without it, the draw's own vertices are read.
    Array {
        buffer: Option<usize>,
        offset: u32,
        stride: u32,
        format: VertexFormat,
        divisor: u32,
    },
}

/// What the geometry phase alone needs. It lets go of the buffers as soon as that is over.
#[derive(Default)]
pub struct Sources {
    pub attributes: Vec<AttributeSource>,
    pub buffers: Vec<Buffer>,
    pub runs: Vec<Run>,
    /// Copies of the application's own arrays.
    pub bytes: Vec<u8>,
}

impl Sources {
    /// Empty sources that can grow as large without allocating.
    pub fn with_same_room(&self) -> Self {
        Self {
            attributes: Vec::with_capacity(self.attributes.len()),
            buffers: Vec::with_capacity(self.buffers.len()),
            runs: Vec::new(),
            bytes: Vec::with_capacity(self.bytes.len().min(PIECE_WEIGHT)),
        }
    }

    /// Copies bytes of the application's, and returns their range.
    pub fn keep(&mut self, bytes: &[u8]) -> Range<usize> {
        self.bytes.extend_from_slice(bytes);
        self.bytes.len() - bytes.len()..self.bytes.len()
    }
}

impl Batch {
    /// An empty batch that can grow as large without allocating.
    pub fn with_same_room(&self) -> Self {
        Self {
            commands: Vec::with_capacity(self.commands.len()),
            states: Vec::with_capacity(self.states.len()),
            units: Vec::with_capacity(self.units.len()),
            constants: Vec::with_capacity(self.constants.len()),
            uniform_buffers: Vec::with_capacity(self.uniform_buffers.len()),
            fills: Vec::with_capacity(self.fills.len()),
            after_pass: 0,
        }
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.commands) + size_of_val(&*self.states) + size_of_val(&*self.constants)
    }

    /// A command's primitives in all instances, and the bytes that the geometry phase usually makes of each.
    pub fn weight(&self, command: &Command) -> (u64, usize) {
        const RECORD: usize = size_of::<Primitive>();
        match command {
            Command::Fill(_) => (1, size_of::<Fill>()),
            Command::Draw(draw) => {
                let vertex =
                    size_of::<Vec4>() * self.states[draw.state].program.varying_sources.len();
                (u64::from(draw.primitives) * u64::from(draw.instances), RECORD + 3 * vertex)
            }
        }
    }

    /// Cuts the commands into pieces of about [`PIECE_WEIGHT`] at most, and gives each one's weight.
    pub fn pieces(&self) -> impl Iterator<Item = (Range<Cursor>, usize)> {
        let mut next = Cursor::default();
        std::iter::from_fn(move || {
            let (start, mut weight) = (next, 0);
            while let Some(command) =
                self.commands.get(next.command).filter(|_| weight < PIECE_WEIGHT)
            {
                let (count, each) = self.weight(command);
                let room = (PIECE_WEIGHT - weight).div_ceil(each).next_multiple_of(32) as u64;
                let taken = room.min(count - next.primitive);
                weight += taken as usize * each;
                next.primitive += taken;
                if next.primitive == count {
                    next = Cursor { command: next.command + 1, primitive: 0 };
                }
            }
            (weight > 0).then_some((start..next, weight))
        })
    }
}

/// A place in a batch.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub command: usize,
    pub primitive: u64,
}

/// One thread's share of the geometry phase.
pub struct Piece {
    pub batch: Arc<Batch>,
    pub sources: Arc<Sources>,
    pub range: Range<Cursor>,
}

impl Piece {
    /// Each command's index, with those of its primitives that belong to this piece.
    pub fn commands(&self) -> impl Iterator<Item = (usize, Range<u64>)> {
        let Range { start, end } = self.range;
        (start.command..end.command + usize::from(end.primitive > 0)).map(move |index| {
            let first = if index == start.command { start.primitive } else { 0 };
            let (count, _) = self.batch.weight(&self.batch.commands[index]);
            (index, first..if index == end.command { end.primitive } else { count })
        })
    }
}
