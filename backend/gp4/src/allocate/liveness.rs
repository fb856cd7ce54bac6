//! When each variable is live.
//!
//! Instruction `i` reads at time `2i` and writes at time `2i + 1`.

use smallvec::SmallVec;

use super::ranges::{Range, Ranges};
use crate::code::{Code, Instruction, Opcode, Shape};

struct Block {
    /// Its instructions.
    span: std::ops::Range<u32>,
    predecessors: SmallVec<[u32; 2]>,
}

/// The live ranges of each variable.
pub fn analyse(code: &Code) -> Vec<Ranges> {
    let blocks = blocks(&code.instructions);
    let count = code.var_count();
    // Each variable's accesses, as (time, block).
    let mut accesses = vec![SmallVec::<[(u32, u32); 4]>::new(); count];
    for (block, number) in blocks.iter().zip(0..) {
        for position in block.span.clone() {
            let instruction = &code.instructions[position as usize];
            instruction.reads().for_each(|var| accesses[var.index()].push((2 * position, number)));
            instruction
                .writes()
                .for_each(|var| accesses[var.index()].push((2 * position + 1, number)));
        }
    }
    let (values, calls) = (values(code), calls(&code.instructions));
    let mut live_out_for = vec![usize::MAX; blocks.len()];
    let (mut work, mut spans) = (Vec::new(), Vec::new());
    let ranges = |var: usize| {
        let writes: SmallVec<[u32; 4]> =
            accesses[var].iter().map(|&(time, _)| time).filter(|time| time % 2 == 1).collect();
        work.extend(accesses[var].iter().map(|&(time, block)| (time + 1, block)));
        while let Some((end, number)) = work.pop() {
            let block = &blocks[number as usize];
            let write = writes[..writes.partition_point(|&time| time < end)].last();
            let write = write.filter(|&&time| time >= 2 * block.span.start);
            spans.push((write.map_or(2 * block.span.start, |&time| time), end));
            for &before in block.predecessors.iter().filter(|_| write.is_none()) {
                if std::mem::replace(&mut live_out_for[before as usize], var) != var {
                    work.push((2 * blocks[before as usize].span.end, before));
                }
            }
        }
        // What lives across a call lives through the whole subroutine.
        for position in 0..spans.len() {
            let (start, end) = spans[position];
            let within = &calls[calls.partition_point(|&(time, _)| time < start)..];
            spans.extend(
                within.iter().take_while(|(time, _)| time + 1 < end).map(|&(_, body)| body),
            );
        }
        spans.sort_unstable();
        let mut ranges = Ranges::default();
        for (start, end) in spans.drain(..).filter(|(start, end)| start < end) {
            ranges.insert(Range { start, end, value: values[var] });
        }
        ranges
    };
    (0..count).map(ranges).collect()
}

/// Numbers the variables so that a copy has the number of its original.
fn values(code: &Code) -> Vec<u32> {
    let mut writes = vec![0; code.var_count()];
    code.instructions.iter().flat_map(Instruction::writes).for_each(|var| writes[var.index()] += 1);
    let mut values: Vec<u32> = (0..code.var_count() as u32).collect();
    for (to, from) in code.instructions.iter().filter_map(Instruction::as_copy) {
        if writes[to.index()] == 1 && !code.mutable[to.index()] && !code.mutable[from.index()] {
            values[to.index()] = values[from.index()];
        }
    }
    values
}

/// The time of each call, with the times that its subroutine starts and ends.
fn calls(instructions: &[Instruction]) -> Vec<(u32, (u32, u32))> {
    let with = |opcode| instructions.iter().zip(0..).filter(move |(line, _)| line.opcode == opcode);
    let mut starts: Vec<u32> = with(Opcode::Label).map(|(_, position)| 2 * position).collect();
    starts.push(2 * instructions.len() as u32);
    let body = |number: usize| (starts[number], starts[number + 1]);
    with(Opcode::Cal).map(|(call, position)| (2 * position, body(call.target as usize))).collect()
}

/// A branch or loop that has not been closed.
struct Open {
    /// The block that ends in its `IF` or `REP`.
    opener: u32,
    /// The blocks that lead to its end, if it is a loop, or else the one that does.
    leaving: SmallVec<[u32; 2]>,
    is_loop: bool,
    is_counted: bool,
}

fn blocks(instructions: &[Instruction]) -> Vec<Block> {
    let mut blocks = vec![Block { span: 0..0, predecessors: SmallVec::new() }];
    let mut open = Vec::<Open>::new();
    for (instruction, position) in instructions.iter().zip(0..) {
        let here = blocks.len() as u32 - 1;
        blocks[here as usize].span.end = position + 1;
        if instruction.shape() != Shape::Flow {
            continue;
        }
        let mut next = SmallVec::from_slice(&[here]);
        match instruction.opcode {
            Opcode::If | Opcode::Rep => {
                let is_loop = instruction.opcode == Opcode::Rep;
                let is_counted = is_loop && !instruction.sources.is_empty();
                let leaving = if is_loop && !is_counted { SmallVec::new() } else { next.clone() };
                open.push(Open { opener: here, leaving, is_loop, is_counted });
            }
            Opcode::Else => {
                std::mem::swap(&mut open.last_mut().expect("`IF` is open").leaving, &mut next)
            }
            Opcode::EndIf => next.extend(open.pop().expect("`IF` is open").leaving),
            Opcode::Brk | Opcode::Cont | Opcode::EndRep => {
                let repeat = open.iter_mut().rfind(|open| open.is_loop).expect("`REP` is open");
                if instruction.opcode != Opcode::Brk {
                    blocks[repeat.opener as usize + 1].predecessors.push(here);
                }
                if instruction.opcode == Opcode::Brk || repeat.is_counted {
                    repeat.leaving.push(here);
                }
                if instruction.opcode == Opcode::EndRep {
                    next = open.pop().expect("`REP` is open").leaving;
                } else if instruction.test.is_none() {
                    next.clear();
                }
            }
            Opcode::Ret => next.clear(),
            _ => {}
        }
        blocks.push(Block { span: position + 1..position + 1, predecessors: next });
    }
    blocks
}
