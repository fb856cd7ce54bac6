//! What generated code returns to ask for: everything that crosses lanes, gathers or is rare.

use std::array;

use tilepipe_ir::{Lod, Opcode, WriteMask, eval};

use crate::executable::Extent;
use crate::span::Span;
use crate::{LANES, LaneMask, Row, Tap, Uniforms};

/// A row that a service reads or writes.
#[derive(Clone, Copy, Debug)]
pub enum RowAt {
    Frame(usize),
    Batch(usize),
}

/// The work of a service. Indices have been clamped.
#[derive(Debug)]
pub enum Task {
    /// Each number but the sampler's is that of an argument.
    Sample {
        sampler: u32,
        coords: [u8; 4],
        reference: Option<u8>,
        lod: Lod<u8>,
        offset: [i8; 3],
        components: WriteMask,
    },
    /// Takes the `distinct` coordinates of each axis in turn.
    Taps { sampler: u32, is_implicit: bool, distinct: [usize; 3], taps: Vec<Tap> },
    /// Differences between the lanes of a quad that are `step` apart.
    Derivative { step: usize },
    /// An opcode of one or two sources, in so many lanes.
    Evaluate { opcode: Opcode, lanes: usize },
    /// Takes an index into the constants from `first` on.
    GatherConstants { first: usize, component: u8 },
    /// Takes an index into one of [`Uniforms::buffers`], in so many lanes, and gives a register.
    ReadBuffer { position: usize, components: WriteMask, lanes: usize },
    /// Takes an index into the frame's rows from `first` on.
    Gather { first: usize },
    /// Takes such an index, and a value.
    Scatter { first: usize },
}

impl Task {
    pub fn needs_mask(&self) -> bool {
        !matches!(
            self,
            Self::Evaluate { .. }
                | Self::GatherConstants { .. }
                | Self::ReadBuffer { .. }
                | Self::Gather { .. }
        )
    }

    pub fn result_rows(&self) -> usize {
        match self {
            Self::Sample { .. } | Self::ReadBuffer { .. } => 4,
            Self::Taps { taps, .. } => 4 * taps.len(),
            _ => 1,
        }
    }
}

/// One call in a function, with its rows named by `P`.
#[derive(Debug)]
pub struct Service<P> {
    pub task: Task,
    pub args: Vec<P>,
    /// The active lanes, unless they are all that run.
    pub mask: Option<P>,
    /// In the frame, after every array, and apart from the arguments.
    pub result: P,
}

impl<P> Service<P> {
    pub fn map<Q>(self, rename: impl Fn(P) -> Q) -> Service<Q> {
        let args = self.args.into_iter().map(&rename).collect();
        Service { task: self.task, args, mask: self.mask.map(&rename), result: rename(self.result) }
    }
}

impl Service<RowAt> {
    /// Whether its rows are within `extent`, and its result is in the frame and apart from the rest.
    pub fn fits(&self, extent: Extent) -> bool {
        let RowAt::Frame(first) = self.result else { return false };
        let result = first..first + self.task.result_rows();
        let fits = |at: &RowAt| match *at {
            RowAt::Frame(row) => row < extent.frame_rows && !result.contains(&row),
            RowAt::Batch(row) => row < extent.batch_rows,
        };
        result.end <= extent.frame_rows && self.args.iter().chain(&self.mask).all(fits)
    }

    /// The row of the frame at which its result starts.
    #[inline(always)]
    pub fn result_row(&self) -> usize {
        let RowAt::Frame(result) = self.result else { unreachable!("results are in the frame") };
        result
    }

    /// Does any task but sampling, for the `active` lanes of one batch.
    #[inline(never)]
    pub fn perform(&self, span: &mut Span, batch: usize, uniforms: Uniforms, active: LaneMask) {
        let ((frame, rows), result) = (span.batch(batch), self.result_row());
        let arg = |index: usize| match self.args[index] {
            RowAt::Frame(row) => &frame[row],
            RowAt::Batch(row) => &rows[row],
        };
        frame[result] = match self.task {
            Task::Sample { .. } | Task::Taps { .. } => unreachable!("the renderer samples"),
            Task::Derivative { step } => derivative(arg(0), step, active),
            Task::Evaluate { opcode, lanes } => {
                evaluate(opcode, lanes, arg(0), arg(self.args.len() - 1))
            }
            Task::GatherConstants { first, component } => {
                let (array, component) = (&uniforms.constants[first..], usize::from(component & 3));
                Row(arg(0).0.map(|index| array[index as usize][component]))
            }
            Task::ReadBuffer { position, components, lanes } => {
                let buffer = uniforms.buffers.get(position).copied().unwrap_or_default();
                let (indices, rows) = (*arg(0), &mut frame[result..result + 4]);
                return read_buffer(buffer, &indices.0[..lanes], components, rows);
            }
            Task::Gather { first } => {
                let (array, indices) = (&frame[first..], arg(0));
                Row(array::from_fn(|lane| array[indices.0[lane] as usize].0[lane]))
            }
            Task::Scatter { first } => {
                let (indices, values) = (*arg(0), *arg(1));
                for lane in (0..LANES).filter(|lane| active >> lane & 1 != 0) {
                    frame[first + indices.0[lane] as usize].0[lane] = values.0[lane];
                }
                return;
            }
        };
    }
}

fn read_buffer(buffer: &[u8], indices: &[u32], components: WriteMask, rows: &mut [Row]) {
    let (words, _) = buffer.as_chunks();
    for component in components.components() {
        for (lane, &index) in rows[component].0.iter_mut().zip(indices) {
            let word = words.get(4 * index as usize + component);
            *lane = word.copied().map_or(0, u32::from_le_bytes);
        }
    }
}

fn derivative(values: &Row, step: usize, active: LaneMask) -> Row {
    let mut result = Row::default();
    let quads = result.floats_mut().chunks_exact_mut(4).zip(values.floats().chunks_exact(4));
    for (quad, (result, v)) in quads.enumerate() {
        if active >> (4 * quad) & 0xf == 0xf {
            let across = [v[1] - v[0], v[1] - v[0], v[3] - v[2], v[3] - v[2]];
            let down = [v[2] - v[0], v[3] - v[1], v[2] - v[0], v[3] - v[1]];
            result.copy_from_slice(if step == 1 { &across } else { &down });
        }
    }
    result
}

fn evaluate(opcode: Opcode, lanes: usize, a: &Row, b: &Row) -> Row {
    let mut result = Row::default();
    for lane in 0..lanes.min(LANES) {
        result.0[lane] =
            eval::scalar(opcode, [a.0[lane], b.0[lane], 0]).expect("an arithmetic opcode");
    }
    result
}
