//! Superword-level vectorisation: packs independent instructions into one.
//!
//! ```text
//! MUL r, a, 2 / MUL s, b, 3   →   MUL [r s], [a b], [2 3]
//! ```
//!
//! Swizzles are free, so a pack needs only that the lanes of each operand share a register. Two
//! instructions are packed when that can be had without a move, and only then: a move costs what
//! the packing would save.

mod classes;
mod pack;

use self::classes::Caution;
pub use self::classes::Classes;
use crate::code::{Code, Instruction, Shape};
use crate::dependence;

/// How many instructions back a partner is looked for.
const WINDOW: usize = 48;

/// Packs the lanes that were one TGSI instruction.
pub fn restore(code: &mut Code) -> Classes {
    let mut classes = Classes::new(code);
    let is_sibling =
        |left: &Instruction, right: &Instruction| left.group != 0 && left.group == right.group;
    code.rewrite_blocks(|_, block, _| sweep(block, &mut classes, Caution::TakeTurns, &is_sibling));
    classes
}

/// Packs whatever else fits together: everything if `freely`, else just the writes to one output.
pub fn combine(code: &mut Code, classes: &mut Classes, freely: bool) {
    // Copies stay apart, so that each can be coalesced on its own.
    let may_pack = |instruction: &Instruction| match instruction.writes().next() {
        Some(_) => freely && !instruction.is_move(),
        None => true,
    };
    let accepts = |left: &Instruction, right: &Instruction| may_pack(left) && may_pack(right);
    code.rewrite_blocks(|_, block, _| sweep(block, classes, Caution::AllAtOnce, &accepts));
}

/// Takes the instructions in turn, and packs each into the best earlier one that `accepts` it.
fn sweep(
    mut block: Vec<Instruction>,
    classes: &mut Classes,
    caution: Caution,
    accepts: &dyn Fn(&Instruction, &Instruction) -> bool,
) -> Vec<Instruction> {
    let mut earlier = dependence::of(&block);
    let mut packed_into: Vec<usize> = (0..block.len()).collect();
    // `needed_by[i] == j` says that instruction `j` depends on `i`, at any remove.
    let mut needed_by = vec![usize::MAX; block.len()];
    let mut order = Vec::<usize>::with_capacity(block.len());
    for next in 0..block.len() {
        note_needs(&block[next], classes);
        let window = order.len().saturating_sub(WINDOW);
        let is_candidate = |other: usize| {
            pack::are_alike(&block[other], &block[next]) && accepts(&block[other], &block[next])
        };
        let first = (window..order.len()).find(|&at| is_candidate(order[at]));
        let mut best: Option<(usize, usize, pack::Plan)> = None;
        earlier[next].iter().for_each(|&need| needed_by[packed_into[need as usize]] = next);
        for at in first.map_or(0..0, |first| first..order.len()).rev() {
            let other = order[at];
            if needed_by[other] == next {
                earlier[other]
                    .iter()
                    .for_each(|&need| needed_by[packed_into[need as usize]] = next);
            } else if is_candidate(other)
                && let Some((cost, plan)) =
                    pack::plan(&block[other], &block[next], classes, caution)
                && best.is_none_or(|(least, ..)| cost <= least)
            {
                best = Some((cost, at, plan));
            }
        }
        let Some((_, at, plan)) = best else {
            order.push(next);
            continue;
        };
        let partner = order[at];
        let [kept, absorbed] = block.get_disjoint_mut([partner, next]).expect("they differ");
        pack::apply(kept, absorbed, plan, classes, caution);
        packed_into[next] = partner;
        let needs = std::mem::take(&mut earlier[next]);
        earlier[partner].extend(needs);
        // What the newcomer depends on moves ahead of its partner.
        order[at..].sort_by_key(|&other| needed_by[other] != next);
    }
    let mut slots: Vec<_> = block.into_iter().map(Some).collect();
    order.into_iter().filter_map(|position| slots[position].take()).collect()
}

/// Unites what an instruction already reads or writes as a vector.
fn note_needs(instruction: &Instruction, classes: &mut Classes) {
    if instruction.shape() == Shape::Flow {
        return;
    }
    let mut unite_all = |vars: &mut dyn Iterator<Item = _>| {
        if let Some(first) = vars.next() {
            vars.for_each(|var| _ = classes.unite(first, var, Caution::TakeTurns));
        }
    };
    unite_all(&mut instruction.writes());
    for source in instruction.sources.iter().filter(|source| source.len() > 1) {
        unite_all(&mut source.iter().filter_map(|term| term.place.var()));
    }
    classes.commit();
}
