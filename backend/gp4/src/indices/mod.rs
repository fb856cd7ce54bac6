//! Clamps the array indices that may be out of range.
//!
//! ```text
//! load a[i + 1]   →   load a[min(max(i + 1, 0), 3)]
//! ```
//!
//! TGSI clamps every index. In NV_gpu_program4 such an access is undefined, and a write could hit
//! another variable.

mod bounds;

use rustc_hash::FxHashMap;
use tilepipe_ir::Opcode as Tgsi;
use tilepipe_opt::ssa::{Block, Node, Origin, Program, Value};

use self::bounds::Bounds;

pub fn run(program: &mut Program) {
    if program.values().all(|value| program[value].op.element().is_none()) {
        return;
    }
    let (mut body, bounds) = (std::mem::take(&mut program.body), Bounds::new(program));
    Walk { program, bounds, made: FxHashMap::default() }.block(&mut body);
    program.body = body;
}

/// An operation on an index and a literal.
type Step = (Tgsi, Value, i32);

struct Walk<'a> {
    program: &'a mut Program,
    bounds: Bounds,
    /// The steps whose results are in scope.
    made: FxHashMap<Step, Value>,
}

impl Walk<'_> {
    fn block(&mut self, block: &mut Block) {
        let (outer_facts, mut steps) = (self.bounds.facts(), Vec::new());
        for mut node in std::mem::take(&mut block.nodes) {
            match &mut node {
                Node::Value(value) => {
                    self.bounds.define(self.program, *value);
                    self.clamp(*value, &mut block.nodes, &mut steps);
                }
                Node::If(branch) => {
                    for (arm, holds) in branch.arms.iter_mut().zip([true, false]) {
                        let facts = self.bounds.facts();
                        self.bounds.assume(self.program, branch.condition, holds);
                        self.block(arm);
                        self.bounds.forget(facts);
                    }
                    if let Some(leaving) = branch.arms.iter().position(|arm| !arm.yields()) {
                        self.bounds.assume(self.program, branch.condition, leaving == 1);
                    }
                }
                Node::Loop(repeat) => {
                    self.bounds.define_counters(self.program, repeat);
                    self.block(&mut repeat.body);
                }
            }
            block.nodes.push(node);
        }
        self.bounds.forget(outer_facts);
        steps.iter().for_each(|step| _ = self.made.remove(step));
    }

    fn clamp(&mut self, access: Value, nodes: &mut Vec<Node>, steps: &mut Vec<Step>) {
        let def = &self.program[access];
        let Some(element) = def.op.element() else { return };
        let (mut index, last) = (def.args[0], self.program.array(element).len as i32 - 1);
        let [least, most] = self.bounds.of(index).plus(element.offset).ends();
        if self.program.bits(index).is_some() || least >= 0 && most <= last {
            return;
        }
        let origin = Origin { line: def.origin.line, ..Origin::default() };
        for (is_needed, opcode, literal) in [
            (element.offset != 0, Tgsi::Uadd, element.offset),
            (least < 0, Tgsi::Imax, 0),
            (most > last, Tgsi::Imin, last),
        ] {
            if is_needed {
                let step = (opcode, index, literal);
                index = *self.made.entry(step).or_insert_with(|| {
                    steps.push(step);
                    let args = [index, self.program.constant(literal.cast_unsigned())];
                    self.program.append(nodes, opcode, &args, origin)
                });
            }
        }
        let def = &mut self.program[access];
        (def.op, def.args[0]) = (def.op.with_offset(0), index);
    }
}
