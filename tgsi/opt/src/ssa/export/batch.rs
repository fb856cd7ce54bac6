//! SSA to TGSI: finds the values of a straight line that can be one instruction again.
//!
//! A value waits for the rest of its group, unless something needs it first. A batch waits only on
//! batches that began before it, so the waiting ones can always be put in order.

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Exporter;
use crate::ssa::{Element, Node, Op, Program, Value};

/// What the members of a batch have in common: group, operation and array index.
type Key = (u32, Op, Option<Value>);

/// Values that become one instruction.
#[derive(Default)]
struct Batch {
    members: SmallVec<[Value; 4]>,
    /// How many more values of the line belong here.
    expected: usize,
}

impl Exporter<'_> {
    pub(super) fn straight_line(&mut self, nodes: &[Node]) {
        let program = self.program;
        let values = nodes.iter().filter_map(Node::value);
        let values = values.filter(|&value| !matches!(program[value].op, Op::Neg | Op::Abs));
        let mut batches: Vec<Batch> = Vec::with_capacity(nodes.len());
        let mut numbers = FxHashMap::with_capacity_and_hasher(nodes.len(), FxBuildHasher);
        for value in values.clone() {
            let number = match key(program, value) {
                Some(key) => *numbers.entry(key).or_insert(batches.len()),
                None => batches.len(),
            };
            batches.resize_with(batches.len().max(number + 1), Batch::default);
            batches[number].expected += 1;
            self.batch_of[value.index()] = number as u32;
        }
        // Loads and stores keep their order, so only one batch of them waits at a time.
        let mut memory = None;
        for value in values {
            let number = self.batch_of[value.index()] as usize;
            for &arg in &program[value].args {
                if let Some(other) = self.waiting(arg).filter(|&other| other >= number) {
                    self.flush(&mut batches, other);
                }
            }
            if matches!(program[value].op, Op::Load(_) | Op::Store(_))
                && let Some(other) = memory.replace(number).filter(|&other| other != number)
            {
                self.flush(&mut batches, other);
            }
            let batch = &mut batches[number];
            batch.members.push(value);
            batch.expected -= 1;
            if batch.expected == 0 || batch.members.len() == 4 {
                self.flush(&mut batches, number);
            }
        }
    }

    /// The batch in which `value` waits to be written.
    fn waiting(&self, value: Value) -> Option<usize> {
        let value = self.program.unsigned(value);
        let written = self.program[value].op.is_leaf() || self.homes[value.index()].is_some();
        (!written).then(|| self.batch_of[value.index()] as usize)
    }

    /// Writes what a batch has so far, after the batches that it waits on.
    fn flush(&mut self, batches: &mut [Batch], number: usize) {
        let mut stack = SmallVec::<[usize; 8]>::from_slice(&[number]);
        while let Some(&number) = stack.last() {
            let members = &mut batches[number].members;
            let mut args = members.iter().flat_map(|&member| &self.program[member].args);
            if let Some(earlier) = args.find_map(|&arg| self.waiting(arg)) {
                stack.push(earlier);
                continue;
            }
            stack.pop();
            if !members.is_empty() {
                self.instruction(&std::mem::take(members));
            }
        }
    }
}

/// `None` for a value that is an instruction by itself.
fn key(program: &Program, value: Value) -> Option<Key> {
    let def = &program[value];
    let whole = |element| Element { component: 0, ..element };
    let (op, index) = match def.op {
        Op::Load(element) => (Op::Load(whole(element)), Some(def.args[0])),
        Op::Store(element) => (Op::Store(whole(element)), Some(def.args[0])),
        Op::LoadUniform(element) => (Op::LoadUniform(whole(element)), Some(def.args[0])),
        op if op.is_reduction() => return None,
        Op::Alu(_) | Op::Half(_) | Op::Saturate => (def.op, None),
        _ => return None,
    };
    (def.origin.group != 0).then_some((def.origin.group, op, index))
}
