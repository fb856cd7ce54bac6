//! Joins the samples of a convolution into one call.
//!
//! ```text
//! a = TEX s, t / u = ADD s, step / b = TEX u, t   →   u = ADD s, step / a, b = taps [s, u] × [t]
//! ```
//!
//! The renderer then works on each coordinate once, however many samples share it.

use tilepipe_ir::{Lod, ReturnType, SamplerType, Stage, TextureTarget};
use tilepipe_opt::ssa::{Node, Op, Value};

use super::Translator;
use super::builder::Operand;
use crate::service::Task;
use crate::{Tap, Taps};

/// How many nodes ahead further samples are looked for.
const REACH: usize = 256;
/// How many levels of arithmetic may move up with a sample.
const DEPTH: usize = 4;

impl Translator<'_, '_> {
    /// Translates the sample `first`, together with those of the `following` that can join it.
    pub(super) fn sample_or_taps(&mut self, first: Value, sampler: u32, following: &[Node]) {
        let op = self.program[first].op;
        let straight = following.iter().take(REACH).map_while(|node| match node {
            Node::Value(value) => Some(*value),
            _ => None,
        });
        let others = straight.filter(|&value| {
            self.program[value].op == op && !self.is_done(value) && self.can_move_up(value, DEPTH)
        });
        let samples: Vec<_> = [first].into_iter().chain(others).take(Taps::MOST).collect();
        if samples.len() > 1 && self.tap_axes(sampler).is_some() {
            self.taps(sampler, &samples);
        } else {
            self.value(first);
        }
    }

    /// How many coordinates a sampler's taps have, if it takes taps.
    pub(super) fn tap_axes(&self, sampler: u32) -> Option<usize> {
        match self.program.interface.samplers[sampler as usize] {
            SamplerType { target: TextureTarget::D2, returns: ReturnType::Float } => Some(2),
            SamplerType { target: TextureTarget::Shadow2D, .. } => Some(3),
            _ => None,
        }
    }

    /// `coords` are the distinct ones along each axis.
    pub(super) fn call_for_taps(
        &mut self,
        sampler: u32,
        taps: Vec<Tap>,
        coords: [&[Operand]; 3],
    ) -> Operand {
        let is_implicit = self.program.interface.stage != Stage::Vertex;
        self.note_lod(sampler, if is_implicit { Lod::Implicit } else { Lod::Zero });
        let task = Task::Taps { sampler, is_implicit, distinct: coords.map(<[_]>::len), taps };
        self.call(task, &coords.concat(), true)
    }

    /// Whether a value that the current node could name has been translated.
    pub(super) fn is_done(&self, value: Value) -> bool {
        let op = self.program[value].op;
        self.translated[value.index()] || op.is_leaf() || op == Op::Phi
    }

    fn can_move_up(&self, value: Value, depth: usize) -> bool {
        self.program[value].args.iter().all(|&arg| {
            self.is_done(arg)
                || depth > 0
                    && self.program[arg].op.is_arithmetic()
                    && self.can_move_up(arg, depth - 1)
        })
    }

    fn translate_arguments(&mut self, value: Value) {
        for &arg in &self.program[value].args {
            if !self.is_done(arg) {
                self.translate_arguments(arg);
                self.value(arg);
            }
        }
    }

    fn taps(&mut self, sampler: u32, samples: &[Value]) {
        samples.iter().for_each(|&sample| self.translate_arguments(sample));
        let mut distinct: [Vec<Operand>; 3] = Default::default();
        let axes = self.tap_axes(sampler).unwrap_or(0);
        let tap = |&sample: &Value| Tap {
            coords: [0, 1, 2].map(|axis| {
                if axis >= axes {
                    return 0;
                }
                let (known, operand) =
                    (&mut distinct[axis], self.operand(self.program[sample].args[axis]));
                known.iter().position(|&other| other == operand).unwrap_or_else(|| {
                    known.push(operand);
                    known.len() - 1
                })
            }),
            components: self.components[sample.index()],
        };
        let taps = samples.iter().map(tap).collect();
        self.builder.set_line(self.program[samples[0]].origin.line);
        let texels = self.call_for_taps(sampler, taps, distinct.each_ref().map(Vec::as_slice));
        for (first_row, sample) in (0..).step_by(4).zip(samples) {
            self.operands[sample.index()] = texels.row(first_row);
            self.translated[sample.index()] = true;
        }
    }
}
