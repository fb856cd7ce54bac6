//! Moves an operation that both sides of a select end with to after the select.
//!
//! ```text
//! ucmp c, (mul a, 2.0), (mul a, 3.0)   →   mul a, (ucmp c, 2.0, 3.0)
//! ```
//!
//! If-conversion leaves these where the two arms were alike.

use smallvec::SmallVec;
use tilepipe_ir::Opcode;

use crate::analysis::Instructions;
use crate::edit;
use crate::ssa::{Op, Program, Value};

const SELECT: Op = Op::Alu(Opcode::Ucmp);

pub fn run(program: &mut Program) -> bool {
    if !program.body.any_value(&mut |value| difference(program, value).is_some()) {
        return false;
    }
    let instructions = Instructions::new(program);
    let mut factored = vec![false; program.value_count()];
    for lanes in instructions.all() {
        let first = difference(program, lanes[0]);
        let fits = |&lane: &Value| {
            difference(program, lane) == first
                && program[lane].args[1..].iter().all(|&side| instructions.has_one_reader(side))
        };
        if first.is_some() && lanes.iter().all(fits) {
            lanes.iter().for_each(|lane| factored[lane.index()] = true);
        }
    }
    edit::values(program, |editor, value, nodes| {
        let program = &*editor.program;
        let (op, position) = difference(program, value).filter(|_| factored[value.index()])?;
        let [condition, a, b] = [0, 1, 2].map(|at| program[value].args[at]);
        let mut args = SmallVec::<[Value; 8]>::from_slice(&program[a].args);
        let choice = [condition, args[position], program[b].args[position]];
        let precise = program[a].origin.precise || program[b].origin.precise;
        let relaxed = program[a].origin.relaxed && program[b].origin.relaxed;
        editor.program[value].origin.precise |= precise;
        editor.program[value].origin.relaxed = relaxed;
        let origin = editor.step_of(value, 0);
        args[position] = editor.build(nodes, SELECT, &choice, origin);
        editor.redefine(value, op, &args);
        None
    })
}

/// For a select whose sides differ in one argument alone: their operation, and that argument.
#[inline]
fn difference(program: &Program, value: Value) -> Option<(Op, usize)> {
    let select = Some(&program[value]).filter(|def| def.op.is(&SELECT))?;
    let (a, b) = (&program[select.args[1]], &program[select.args[2]]);
    if a.op != b.op || !a.op.is_arithmetic() || a.op.is_modifier() {
        return None;
    }
    let mut differing = (0..a.args.len()).filter(|&at| a.args[at] != b.args[at]);
    Some((a.op, differing.next()?)).filter(|_| differing.next().is_none())
}
