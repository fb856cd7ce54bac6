//! Gives each test a condition code.
//!
//! ```text
//! SLT t, a, b / IF t   →   SLT.CC t, a, b / IF NE.t
//! ```
//!
//! The instruction that makes the value sets the code if it is in the same basic block and one of
//! the two registers is free until the test. Otherwise a move does.

use crate::code::{Code, Instruction, Opcode, Operand, Phase, Place, Shape, Type};

pub fn run(code: &mut Code) {
    let mut writer = vec![usize::MAX; code.var_count()];
    let mut done = Vec::<Instruction>::with_capacity(code.instructions.len());
    let mut block_start = 0;
    // For each register, the last instruction that set it and the last that tested it.
    let mut spans = [(usize::MAX, 0); 2];
    for mut instruction in std::mem::take(&mut code.instructions) {
        if let Some(data_type) = instruction.test.as_ref().map(|test| test.data_type) {
            let tested = instruction.sources.pop().expect("a test has values");

            let producer = producer(&tested, &writer).filter(|&at| {
                let is_float = done[at].result_type() == Type::Float;
                at >= block_start
                    && done[at].test.is_none()
                    && done[at].opcode.may_set_codes()
                    && is_float == (data_type == Type::Float)
            });
            let free = producer.and_then(|at| {
                let holds = (0..2).find(|&register| spans[register].0 == at);
                let is_free =
                    |&register: &usize| spans[register].1 <= at && done[at].sets.is_none();
                Some((at, holds.or((0..2).find(is_free))?))
            });
            let (setter, register, lanes) = match free {
                Some((at, register)) => {
                    (at, register, tested.iter().filter_map(|term| term.place.var()).collect())
                }
                None => {
                    let copy = copy(code, tested, data_type).with_lines(&instruction.lines);
                    let lanes = copy.writes().collect();
                    done.push(copy);
                    (done.len() - 1, 0, lanes)
                }
            };
            done[setter].sets = Some(register as u8);
            spans[register] = (setter, done.len());
            if let Some(test) = &mut instruction.test {
                (test.register, test.lanes) = (register as u8, lanes);
            }
        }
        instruction.writes().for_each(|var| writer[var.index()] = done.len());
        if instruction.shape() == Shape::Flow {
            block_start = done.len() + 1;
        }
        done.push(instruction);
    }
    (code.instructions, code.phase) = (done, Phase::Conditioned);
}

/// The one instruction whose results are all the lanes of `tested`.
fn producer(tested: &Operand, writer: &[usize]) -> Option<usize> {
    let mut writers = tested.iter().map(|term| {
        let var = term.place.var().filter(|_| term.is_plain())?;
        Some(writer[var.index()]).filter(|&at| at != usize::MAX)
    });
    let first = writers.next()?;
    writers.all(|other| other == first).then_some(first)?
}

fn copy(code: &mut Code, tested: Operand, data_type: Type) -> Instruction {
    let results = tested.iter().map(|_| Place::Var(code.new_var()).into()).collect();
    Instruction { results, sources: vec![tested], ..Instruction::new(Opcode::Mov, data_type) }
}
