//! Gives the two sides of a copy one component, wherever their groups still fit a register.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::groups::Groups;
use crate::code::{Code, Instruction, Var};

/// How many neighbouring moves are looked at together.
const REACH: usize = 16;

/// `weights` says how often each instruction runs. Moves to variables from `first_piece` on stay.
pub fn run(code: &Code, weights: &[u32], first_piece: usize, groups: &mut Groups) {
    let instructions = &code.instructions;
    let is_free =
        |copy: &&Instruction| copy.is_move() && copy.writes().all(|var| var.index() < first_piece);
    let mut moves: Vec<_> =
        (0..instructions.len()).filter(|&at| is_free(&&instructions[at])).collect();
    moves.sort_by_key(|&at| Reverse(weights[at]));
    let run_from = |at: usize| instructions[at..].iter().take(REACH).take_while(is_free);
    for &at in &moves {
        coalesce(run_from(at), groups);
    }
    // Moves that stay can still become one, if each side is in one register.
    for &at in &moves {
        let mut run = run_from(at);
        if let Some(first) = run.next().filter(|first| stays(first, groups)) {
            run.for_each(|other| align(first, other, groups));
        }
    }
}

/// Coalesces the first of some moves, along with the others between the same two groups: one at a
/// time, the lanes of a vector would crowd each other out.
fn coalesce<'a>(mut run: impl Iterator<Item = &'a Instruction>, groups: &mut Groups) {
    let webs = |(to, from)| [to, from].map(|var| groups.find(var));
    let first = run.next().and_then(Instruction::as_copy).map(webs);
    let Some(first @ [to, from]) = first.filter(|[to, from]| to != from) else { return };
    let sides = |pair: [Var; 2]| pair.map(|var| groups.group(var));
    let mut pairs = SmallVec::<[[Var; 2]; 4]>::from_slice(&[first]);
    for pair in run.filter_map(Instruction::as_copy).map(webs) {
        let is_new = pair.iter().all(|web| !pairs.as_flattened().contains(web));
        if is_new && pair[0] != pair[1] && sides(pair) == sides(first) {
            pairs.push(pair);
        }
    }
    if !groups.merge(to, from, &pairs) && pairs.len() > 1 {
        groups.merge(to, from, &[first]);
    }
}

fn stays(instruction: &Instruction, groups: &Groups) -> bool {
    instruction.as_copy().is_none_or(|(to, from)| groups.find(to) != groups.find(from))
}

fn align(first: &Instruction, other: &Instruction, groups: &mut Groups) {
    let [ours, theirs] = [first, other].map(|copy| copy.sources[0][0]);
    let beside = |left, right| groups.group(left) == groups.group(right);
    if let (Some(left), Some(right)) = (first.writes().next(), other.writes().next())
        && stays(other, groups)
        && ours.modifiers() == theirs.modifiers()
        && ours.place.is_beside(theirs.place, beside)
    {
        groups.merge(left, right, &[]);
    }
}
