//! Copies the lanes of each vector operand into fresh variables, unless they are sure to share a
//! register. The coalescer then removes the copies that it can.
//!
//! ```text
//! DP2 r, [s 1.0], v   →   MOV a, s / MOV b, 1.0 / DP2 r, [a b], v
//! ```

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::code::{
    Code, Instruction, Opcode, Operand, Phase, Place, Shape, Term, Type, Var, is_extended_swizzle,
    is_one_source,
};

pub fn run(code: &mut Code) {
    let mut writer = vec![0; code.var_count()];
    for (position, instruction) in code.instructions.iter().enumerate() {
        instruction.writes().for_each(|var| writer[var.index()] = position);
    }

    let together = |left: Var, right: Var| writer[left.index()] == writer[right.index()];
    let mut gathered = FxHashMap::<(Operand, Type), Operand>::default();
    let mut done = Vec::with_capacity(code.instructions.len());
    for mut instruction in std::mem::take(&mut code.instructions) {
        let data_type = instruction.source_type();
        // A conditional write reads its results, which then change.
        let is_conditional = instruction.test.is_some();
        let swizzles = instruction.opcode == Opcode::Mov && data_type == Type::Float;
        for source in &mut instruction.sources {
            if is_one_source(source, together) || swizzles && is_extended_swizzle(source, together)
            {
                continue;
            }
            let key = (source.clone(), data_type);
            let mut copy =
                || gather(code, source, data_type, swizzles, &instruction.lines, &mut done);
            let in_memory = source.iter().any(|term| term.is_in_memory());
            *source = match swizzles || is_conditional || in_memory {
                true => copy(),
                false => gathered.entry(key).or_insert_with(copy).clone(),
            };
        }
        if instruction.shape() == Shape::Flow {
            gathered.clear();
        }
        done.push(instruction);
    }
    (code.instructions, code.phase) = (done, Phase::Gathered);
}

/// Emits the copies, and returns the operand that reads them.
fn gather(
    code: &mut Code,
    source: &Operand,
    data_type: Type,
    swizzles: bool,
    lines: &[u32],
    done: &mut Vec<Instruction>,
) -> Operand {
    let swizzles = swizzles && is_extended_swizzle(source, |_, _| true);
    // Modifiers that all lanes share stay on the operand, which leaves the copies plain.
    let mut read = source.iter().filter(|term| !term.is_literal());
    let absolute = source.iter().all(|term| term.absolute);
    let negate = read.all(|term| term.negate);
    let mut copies = SmallVec::<[(Term, Place); 4]>::new();
    let lane = |&term: &Term| {
        if swizzles && term.is_selector() {
            return term;
        }
        let negate = if swizzles { term.negate } else { negate };
        let keeps_absolute = absolute && source.iter().all(|other| other.negate == negate);
        let mut from = if negate { term.negated(data_type) } else { term };
        from.absolute &= !keeps_absolute;
        let known = copies.iter().find(|(earlier, _)| *earlier == from).map(|&(_, place)| place);
        let place = known.unwrap_or_else(|| {
            let place = Place::Var(code.new_var());
            done.push(Instruction::mov(data_type, place, from).with_lines(lines));
            copies.push((from, place));
            place
        });
        Term { place, absolute: keeps_absolute, negate }
    };
    source.iter().map(lane).collect()
}
