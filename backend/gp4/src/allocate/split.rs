//! Live-range splitting, for values that found no register.
//!
//! ```text
//! ADD a, v, w / MUL b, v, a   →   MOV p, v / ADD a, p, w / MUL b, p, a
//! ```
//!
//! The long range may then live in memory, while a short piece that is read often has a register.

use rustc_hash::FxHashMap;

use super::Graph;
use crate::code::{Code, Instruction, Opcode, Place, Shape, Type, Var};

/// How far apart the reads of one piece may be, and how many make it worth a move.
const GAP: usize = 6;
const LEAST_READS: usize = 3;

/// Gives a piece to each cluster of reads of the groups in `cold`. Says whether there was any.
pub fn clusters(code: &mut Code, graph: &Graph, cold: &[usize]) -> bool {
    let groups = &graph.groups;
    let mut is_cold = vec![false; groups.members.len()];
    cold.iter().for_each(|&group| is_cold[group] = true);
    let mut finished = Vec::<(usize, Vec<usize>)>::new();
    let mut open = FxHashMap::<usize, Vec<usize>>::default();
    for (position, instruction) in code.instructions.iter().enumerate() {
        if instruction.shape() == Shape::Flow {
            finished.extend(open.drain());
            continue;
        }
        let read = instruction.terms().filter_map(|term| term.place.var());
        for group in read.map(|var| groups.group(var)).filter(|&group| is_cold[group]) {
            let cluster = open.entry(group).or_default();
            match cluster.last() {
                _ if instruction.as_copy().is_some() => {}
                Some(&last) if last == position => {}
                Some(&last) if position - last > GAP => {
                    finished.push((group, std::mem::replace(cluster, vec![position])));
                }
                _ => cluster.push(position),
            }
        }
        finished
            .extend(instruction.writes().filter_map(|var| open.remove_entry(&groups.group(var))));
    }
    finished.extend(open);
    finished.retain(|(_, readers)| readers.len() >= LEAST_READS);
    finished.sort_unstable();
    let loads = finished.iter().flat_map(|(group, readers)| {
        let is_member = |var: Var| var.index() < is_cold.len() && groups.group(var) == *group;
        load(code, readers, &graph.ties, is_member).into_iter().map(|load| (readers[0], load))
    });
    let loads: Vec<_> = loads.collect();
    let any = !loads.is_empty();
    insert(code, loads);
    any
}

/// Points `readers` at new variables in place of the `chosen` ones, and returns the moves to those.
fn load(
    code: &mut Code,
    readers: &[usize],
    ties: &[usize],
    chosen: impl Fn(Var) -> bool,
) -> Vec<Instruction> {
    // One move has one type; variables of the other are read where they are.
    let data_type = code.instructions[readers[0]].source_type();
    let mut readers = readers.to_vec();
    readers.retain(|&at| code.instructions[at].source_type() == data_type);
    let terms = readers.iter().flat_map(|&at| code.instructions[at].terms());
    let mut vars: Vec<_> =
        terms.filter_map(|term| term.place.var()).filter(|&var| chosen(var)).collect();
    vars.sort_unstable_by_key(|&var| (ties[var.index()], var));
    vars.dedup();
    if vars.len() > 4 {
        return Vec::new();
    }
    let pieces: Vec<_> = vars.iter().map(|_| Place::Var(code.new_mutable_var())).collect();
    for &at in &readers {
        for term in code.instructions[at].sources.iter_mut().flatten() {
            let lane = vars.iter().position(|&var| term.place == Place::Var(var));
            term.place = lane.map_or(term.place, |lane| pieces[lane]);
        }
    }
    // An operand must be one register, and coalescing may not bring these together again.
    let lanes: Vec<_> = vars.into_iter().zip(pieces).collect();
    let load = |lanes: &[(Var, Place)]| Instruction {
        results: lanes.iter().map(|&(_, piece)| piece.into()).collect(),
        sources: vec![lanes.iter().map(|&(var, _)| var.into()).collect()],
        ..Instruction::new(Opcode::Mov, data_type).with_lines(&code.instructions[readers[0]].lines)
    };
    lanes.chunk_by(|(a, _), (b, _)| ties[a.index()] == ties[b.index()]).map(load).collect()
}

/// Inserts each instruction before the position that it comes with.
fn insert(code: &mut Code, mut additions: Vec<(usize, Instruction)>) {
    additions.sort_by_key(|&(position, _)| position);
    let mut additions = additions.into_iter().peekable();
    for (position, instruction) in std::mem::take(&mut code.instructions).into_iter().enumerate() {
        while let Some((_, addition)) = additions.next_if(|&(before, _)| before == position) {
            code.instructions.push(addition);
        }
        code.instructions.push(instruction);
    }
}

/// Gives each use of an array index a piece of its own, since an index cannot be in memory.
pub fn indices(code: &mut Code) {
    let mut loads = Vec::new();
    for position in 0..code.instructions.len() {
        let mut instruction = code.instructions[position].clone();
        let mut pieces = Vec::<(Var, Var)>::new();
        for index in instruction.places_mut().filter_map(Place::index_mut) {
            let known = pieces.iter().find(|(var, _)| var == index).map(|&(_, piece)| piece);
            let piece = known.unwrap_or_else(|| code.new_mutable_var());
            pieces.extend(known.is_none().then_some((*index, piece)));
            *index = piece;
        }
        for (var, piece) in pieces {
            let load = Instruction::mov(Type::Signed, Place::Var(piece), var.into());
            loads.push((position, load.with_lines(&instruction.lines)));
        }
        code.instructions[position] = instruction;
    }
    insert(code, loads);
}
