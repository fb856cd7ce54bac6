//! Moves saturation onto the instruction that makes the value.
//!
//! ```text
//! MUL t, a, b / MOV.SAT r, t   →   MUL.SAT r, a, b
//! ```

use crate::code::{Code, Instruction, Opcode, Shape, Type, Var};

pub fn run(code: &mut Code) {
    let reads = code.read_counts();
    // For each variable, the saturating move that is its only reader.
    let mut clamps = vec![None; code.var_count()];
    for (position, instruction) in code.instructions.iter().enumerate() {
        if let Some(var) = clamped(instruction).filter(|var| reads[var.index()] == 1) {
            clamps[var.index()] = Some(position);
        }
    }
    for position in (0..code.instructions.len()).rev() {
        let producer = &code.instructions[position];
        // A plain move may be one of several that write a phi.
        if producer.result_type() != Type::Float || producer.is_move() {
            continue;
        }
        if producer.data_type != Type::Float {
            // The language gives a conversion from integers no clamp.
            continue;
        }
        let clamp_of = |var: Var| clamps[var.index()];
        if producer.shape() == Shape::Flow || !producer.writes().all(|var| clamp_of(var).is_some())
        {
            continue;
        }
        let moves: Vec<_> = producer.writes().filter_map(clamp_of).collect();
        for (lane, at) in moves.into_iter().enumerate() {
            let [producer, clamp] =
                code.instructions.get_disjoint_mut([position, at]).expect("they differ");
            producer.results[lane].place = clamp.results.remove(0).place;
            producer.saturate = true;
            producer.add_lines(&clamp.lines);
        }
    }
    code.sweep();
}

fn clamped(instruction: &Instruction) -> Option<Var> {
    let is_clamp = instruction.opcode == Opcode::Mov && instruction.saturate;
    instruction.terms().next().filter(|term| is_clamp && term.is_plain())?.place.var()
}
