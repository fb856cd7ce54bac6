//! Fuses a product with the sum that uses it.
//!
//! ```text
//! %0 = mul a, b / %1 = add %0, c   →   %1 = mad a, b, c
//! ```
//!
//! A product that two instructions read stays: they are to see one value, as in the splitting of
//! extended-precision arithmetic. So does one that the preamble can make.

use tilepipe_ir::Opcode;

use crate::analysis::{Instructions, Uniformity, is_normalising};
use crate::edit;
use crate::ssa::{Op, Program, Value};

pub fn run(program: &mut Program) -> bool {
    let (instructions, uniformity) = (Instructions::new(program), Uniformity::new(program));
    let fusable = |program: &Program, sum: Value, position: usize| {
        let args = &program[sum].args;
        let product = without_negation(program, args[position]);
        is_product(program, product)
            && !program[product].origin.precise
            && instructions.has_one_reader(product)
            && !is_normalising(program, product)
            && uniformity.holds(program, product) == uniformity.holds(program, sum)
            && !may_cancel(program, args[0], args[1])
    };
    let mut positions = vec![None; program.value_count()];
    for lanes in instructions.all().filter(|lanes| lanes.iter().all(|&sum| is_sum(program, sum))) {
        let suits_all =
            |&position: &usize| lanes.iter().all(|&sum| fusable(program, sum, position));
        let position = [1, 0].into_iter().find(suits_all);
        lanes.iter().for_each(|sum| positions[sum.index()] = position);
    }
    edit::values(program, |editor, sum, nodes| {
        let position = positions[sum.index()]?;
        let program = &*editor.program;
        let (term, addend) = (program[sum].args[position], program[sum].args[1 - position]);
        let product = without_negation(program, term);
        let mut args = [program[product].args[0], program[product].args[1], addend];
        if product != term {
            let origin = program[sum].origin;
            args[0] = editor.build(nodes, Op::Neg, &args[..1], origin);
        }
        editor.redefine(sum, Opcode::Mad, &args);
        None
    })
}

fn is_sum(program: &Program, value: Value) -> bool {
    program[value].op == Op::Alu(Opcode::Add) && !program[value].origin.precise
}

fn without_negation(program: &Program, value: Value) -> Value {
    if program[value].op == Op::Neg { program[value].args[0] } else { value }
}

fn is_product(program: &Program, value: Value) -> bool {
    program[value].op == Op::Alu(Opcode::Mul)
}

/// Whether the terms are `p - p` or `a * b - c * d`. With one product rounded and the other not,
/// equal ones would not give zero.
fn may_cancel(program: &Program, a: Value, b: Value) -> bool {
    let [first, second] = [a, b].map(|term| program.unsigned(term));
    let is_difference = program.signs(a)[0] != program.signs(b)[0];
    first == second || is_difference && is_product(program, first) && is_product(program, second)
}
