//! Sparse conditional constant propagation.
//!
//! ```text
//! %0 = add 1.0, 2.0 / %1 = fslt %0, 4.0 / %2 = if %1 { yield a } else { yield b }   →   a
//! ```
//!
//! A value counts as constant until some path that can be taken shows otherwise, so a variable that
//! a loop changes only in a dead arm is found too.

use tilepipe_ir::{AddressSpace, Opcode};

use crate::analysis::{Constants, Known};
use crate::edit::{self, Editor};
use crate::ssa::{Block, Node, Op, Program, Value};

pub fn run(program: &mut Program) -> bool {
    let mut constants = Constants::new(program, Known::Unreached);
    constants.pass(program, &program.body, &[], &[]);
    let literal = |editor: &mut Editor<'_>, value| match constants.get(editor.program, value) {
        Known::Bits(bits) => Some(editor.program.constant(bits)),
        _ => None,
    };
    // Phis stay until `dce` finds them unused.
    let mut changed = replace_phis(program, &constants);
    changed |= edit::nodes(program, |editor, node, block| match node {
        Node::Value(value) => {
            let other = literal(editor, value).or_else(|| simplified(editor, value));
            other.inspect(|&other| editor.replace(value, other)).is_none().then_some(node)
        }
        Node::If(mut branch) => {
            let Some(bits) = editor.program.bits(branch.condition) else {
                return Some(Node::If(branch));
            };
            let Block { nodes, exit } = std::mem::take(&mut branch.arms[usize::from(bits == 0)]);
            block.nodes.extend(nodes);
            block.exit.jump = exit.jump;
            if block.yields() {
                editor.replace_all(&branch.results, &exit.values);
            } else {
                (block.exit, editor.changed) = (exit, true);
            }
            None
        }
        Node::Loop(_) => Some(node),
    });
    changed
}

fn replace_phis(program: &mut Program, constants: &Constants) -> bool {
    let is_constant_phi = |value| {
        matches!((constants.get(program, value), program[value].op), (Known::Bits(_), Op::Phi))
    };
    if program.is_straight() || !program.values().any(is_constant_phi) {
        return false;
    }
    let replacement = |program: &mut Program, value| match constants.get(program, value) {
        Known::Bits(bits) if program[value].op == Op::Phi => program.constant(bits),
        _ => value,
    };
    let others: Vec<Value> = program.values().map(|value| replacement(program, value)).collect();
    let mut changed = false;
    program.for_each_use(&program.body, &mut |value| changed |= others[value.index()] != value);
    if changed {
        let mut body = std::mem::take(&mut program.body);
        program.map_uses(&mut body, &|value| others[value.index()]);
        program.body = body;
    }
    changed
}

/// What stands for a value whose first argument, a condition or an index, is a literal.
#[inline]
fn simplified(editor: &mut Editor<'_>, value: Value) -> Option<Value> {
    let program = &mut *editor.program;
    let first = *program[value].args.first()?;
    let (bits, op) = (program.bits(first)?, program[value].op);
    match op {
        Op::Alu(Opcode::Ucmp) => Some(program[value].args[if bits == 0 { 2 } else { 1 }]),
        // Nothing uses a discard, so this just removes it.
        Op::Kill if bits == 0 => Some(first),
        Op::LoadUniform(element) if element.space == AddressSpace::Constants => {
            let register = element.register(program.array(element), bits);
            Some(program.leaf(Op::Uniform(register, element.component)))
        }
        _ if bits != 0 => {
            let element = op.element()?;
            let array = program.array(element);
            let offset = (element.register(array, bits) - array.first) as i32;
            program[value].op = op.with_offset(offset);
            program[value].args[0] = program.constant(0);
            editor.changed = true;
            None
        }
        _ => None,
    }
}
