//! Orders each basic block to need few registers, then starts texture fetches as early as those
//! registers allow.

use std::collections::BTreeSet;

use crate::code::{Code, Instruction, Var};
use crate::dependence::{self, Earlier};

/// How many ready instructions are compared, and how far a fetch may rise.
const CANDIDATES: usize = 16;
const RISE: usize = 32;

pub fn run(code: &mut Code) {
    let mut unread = code.read_counts();
    let mut live = vec![false; code.var_count()];
    code.rewrite_blocks(|code, block, _| {
        // What has readers left once this block's are counted off is live at its end.
        block.iter().flat_map(Instruction::reads).for_each(|var| unread[var.index()] -= 1);
        for var in block.iter().flat_map(|line| line.reads().chain(line.writes())) {
            live[var.index()] = unread[var.index()] > 0;
        }
        for var in block.iter().flat_map(Instruction::writes) {
            live[var.index()] |= code.mutable[var.index()];
        }
        let earlier = dependence::of(&block);
        let mut order = bottom_up(&block, &earlier, &mut live);
        raise_fetches(&block, &earlier, &mut order);
        let mut slots: Vec<_> = block.into_iter().map(Some).collect();
        order.into_iter().filter_map(|(position, _)| slots[position].take()).collect()
    });
}

/// How many more components are live before an instruction than after it.
fn released(instruction: &Instruction, live: &[bool]) -> i32 {
    let mut seen = smallvec::SmallVec::<[Var; 12]>::new();
    for var in instruction.reads().filter(|var| !live[var.index()]) {
        if !seen.contains(&var) {
            seen.push(var);
        }
    }
    seen.len() as i32 - instruction.writes().filter(|var| live[var.index()]).count() as i32
}

/// List scheduling from the end. Gives each instruction with the components that it releases.
fn bottom_up(block: &[Instruction], earlier: &[Earlier], live: &mut [bool]) -> Vec<(usize, i32)> {
    let mut waiting = vec![0; block.len()];
    earlier.iter().flatten().for_each(|&position| waiting[position as usize] += 1);
    let mut ready: BTreeSet<_> = (0..block.len()).filter(|&at| waiting[at] == 0).collect();
    let mut order = Vec::with_capacity(block.len());
    loop {
        // The source's order stands, unless something else shortens a life at no cost.
        let candidates = ready.iter().rev().take(CANDIDATES);
        let scored = candidates.map(|&at| (at, released(&block[at], live)));
        let Some((next, change)) = scored.min_by_key(|&(_, change)| change.signum().max(-1)) else {
            break;
        };
        ready.remove(&next);
        order.push((next, change));
        block[next].writes().for_each(|var| live[var.index()] = false);
        block[next].reads().for_each(|var| live[var.index()] = true);
        for &position in &earlier[next] {
            waiting[position as usize] -= 1;
            if waiting[position as usize] == 0 {
                ready.insert(position as usize);
            }
        }
    }
    order.reverse();
    order
}

/// Moves each fetch up past other work while no more components are live than at the block's peak.
fn raise_fetches(block: &[Instruction], earlier: &[Earlier], order: &mut [(usize, i32)]) {
    let mut pressure = 0;
    let mut after = |&(_, released): &(usize, i32)| {
        pressure -= released;
        pressure
    };
    let mut pressures: Vec<i32> = order.iter().map(&mut after).collect();
    let peak = pressures.iter().copied().max().unwrap_or(0);
    for start in 0..order.len() {
        let fetch = order[start].0;
        if !block[fetch].opcode.samples() {
            continue;
        }
        let results = block[fetch].writes().count() as i32;
        for at in (start.saturating_sub(RISE)..start).rev() {
            let passed = order[at].0;
            let before = pressures[at] + order[at].1;
            let is_needed = earlier[fetch].contains(&(passed as u32));
            if is_needed
                || block[passed].opcode.samples()
                || before.max(pressures[at]) + results > peak
            {
                break;
            }
            order.swap(at, at + 1);
            pressures[at] = before + results;
        }
    }
}
