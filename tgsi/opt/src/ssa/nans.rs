//! Gives a computed NaN its defined bits, wherever the shader can see them.
//!
//! ```text
//! %0 = add a, b / %1 = ushr %0, 31   →   %0 = add a, b / %2 = fsne %0, %0 / %3 = ucmp %2, NaN, %0 / %1 = ushr %3, 31
//! ```
//!
//! In TGSI a float operation gives one NaN. Processors give many, and so in this form it may give
//! any: passes and back ends need not care which. A shader of floats alone gets no such select.

use tilepipe_ir::{Interpolation, Opcode, ReturnType, Stage, ValueType, math};

use super::{Node, Op, Origin, Program, Value};
use crate::analysis::Dependences;
use crate::edit;

pub fn pin(program: &mut Program) {
    let seen = seen_as_bits(program);
    let is_loose = |value: Value| seen[value.index()] && may_be_any_nan(program, value);
    let loose: Vec<bool> = program.values().map(is_loose).collect();
    if !loose.contains(&true) {
        return;
    }
    let inputs: Vec<_> =
        program.values().filter(|&v| loose[v.index()] && program[v].op.is_leaf()).collect();
    let mut first_nodes = Vec::new();
    let mut pinned: Vec<_> = program.values().collect();
    // An input has no line of its own, so takes the shader's first.
    let line = program.values().map(|value| program[value].origin.line).find(|&line| line != 0);
    let origin = Origin { line: line.unwrap_or(0), ..Origin::default() };
    for input in inputs {
        pinned[input.index()] = select(program, &mut first_nodes, input, [origin; 2]);
    }
    let mut body = std::mem::take(&mut program.body);
    program.map_uses(&mut body, &|value| pinned[value.index()]);
    program.body = body;
    edit::nodes(program, |editor, node, block| {
        let Some(value) = node.value().filter(|value| loose[value.index()]) else {
            return Some(node);
        };
        block.nodes.push(node);
        let origins = [0, 1].map(|step| editor.step_of(value, step));
        let pinned = select(editor.program, &mut block.nodes, value, origins);
        editor.replace(value, pinned);
        None
    });
    program.body.nodes.splice(..0, first_nodes);
}

fn select(program: &mut Program, nodes: &mut Vec<Node>, value: Value, at: [Origin; 2]) -> Value {
    let is_nan = program.append(nodes, Opcode::Fsne, &[value, value], at[0]);
    let nan = program.constant(math::NAN_BITS);
    program.append(nodes, Opcode::Ucmp, &[is_nan, nan, value], at[1])
}

/// For each value, whether it or a copy of it is read as an integer or ends in a raw output.
fn seen_as_bits(program: &Program) -> Vec<bool> {
    let dependences = Dependences::new(program);
    let live =
        dependences.slice(program.body.exit.values.iter().chain(&dependences.kills).copied());
    let raw = program.interface.outputs.iter().enumerate().filter(|(_, port)| port.raw);
    let mut work: Vec<Value> = raw.flat_map(|(index, _)| program.output(index)).copied().collect();
    for value in program.values().filter(|value| live[value.index()]) {
        work.extend(integer_arguments(program, value));
    }
    let mut seen = vec![false; program.value_count()];
    let mut seen_columns = vec![[false; 4]; program.interface.temp_arrays.len()];
    while let Some(value) = work.pop() {
        if std::mem::replace(&mut seen[value.index()], true) {
            continue;
        }
        let args = &program[value].args;
        match program[value].op {
            Op::Phi => work.extend(dependences.incoming(value)),
            Op::Neg | Op::Abs => work.push(args[0]),
            Op::Alu(Opcode::Ucmp) if tests_for_nan(program, args[0], args[2]) => work.push(args[1]),
            Op::Alu(Opcode::Ucmp) => work.extend(&args[1..]),
            Op::Load(element) => {
                let column =
                    &mut seen_columns[usize::from(element.array)][usize::from(element.component)];
                if !std::mem::replace(column, true) {
                    work.extend(dependences.stored(element));
                }
            }
            _ => {}
        }
    }
    seen
}

/// A condition is not among them: it asks only for zero, which no NaN is.
fn integer_arguments(program: &Program, value: Value) -> &[Value] {
    let args = &program[value].args[..];
    match program[value].op {
        Op::Alu(Opcode::Ucmp) => &[],
        Op::Alu(opcode) | Op::Half(opcode) | Op::Sample(opcode, ..)
            if opcode.info().sources[0] == ValueType::Int =>
        {
            args
        }
        Op::Load(_) | Op::LoadUniform(_) | Op::Store(_) => &args[..1],
        _ => &[],
    }
}

/// Whether `condition` is `value != value`, as in a select of an earlier import.
fn tests_for_nan(program: &Program, condition: Value, value: Value) -> bool {
    let is_value = |&arg: &Value| program.unsigned(arg) == program.unsigned(value);
    program[condition].op == Op::Alu(Opcode::Fsne) && program[condition].args.iter().all(is_value)
}

fn may_be_any_nan(program: &Program, value: Value) -> bool {
    let interface = &program.interface;
    let gives_float = |opcode: Opcode| opcode.info().result == Some(ValueType::Float);
    match program[value].op {
        Op::Alu(Opcode::I2f | Opcode::U2f | Opcode::Ssg) => false,
        Op::Alu(opcode) => gives_float(opcode),
        Op::Half(_) => true,
        Op::Input(index, _) => {
            interface.stage == Stage::Fragment
                && interface.inputs[index as usize].interpolation != Interpolation::Constant
        }
        Op::Extract(_) => match program[program[value].args[0]].op {
            Op::Sample(opcode, sampler, _) => {
                gives_float(opcode)
                    && interface.samplers[sampler as usize].returns == ReturnType::Float
            }
            Op::FramebufferFetch(output) => !interface.outputs[output as usize].raw,
            _ => false,
        },
        _ => false,
    }
}
