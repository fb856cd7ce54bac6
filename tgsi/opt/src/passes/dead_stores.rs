//! Removes the stores to an array that no load can see.
//!
//! ```text
//! store array0[+1].x 0, a / store array0[+1].x 0, b   →   store array0[+1].x 0, b
//! ```
//!
//! A store with a constant index goes if nothing ever loads its element, or if the same straight
//! line stores there again before anything might.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ssa::{Block, Element, Node, Op, Program, Value};

/// One component of all registers of an array.
type Column = (u16, u8);

pub fn run(program: &mut Program) -> bool {
    if program.interface.temp_arrays.is_empty() {
        return false;
    }
    let mut loaded = FxHashSet::default();
    program.body.for_each_value(&mut |value| {
        if let Op::Load(element) = program[value].op {
            loaded.insert(locate(program, value, element));
        }
    });
    let mut body = std::mem::take(&mut program.body);
    let changed = sweep(program, &mut body, &loaded);
    program.body = body;
    changed
}

/// The column of an access, and its register if that is known.
fn locate(program: &Program, access: Value, element: Element) -> (Column, Option<u32>) {
    let array = program.array(element);
    let register = program.bits(program[access].args[0]).map(|at| element.register(array, at));
    ((element.array, element.component), register)
}

fn sweep(program: &Program, block: &mut Block, loaded: &FxHashSet<(Column, Option<u32>)>) -> bool {
    // The registers that are stored to later, before any load that might read them.
    let mut overwritten = FxHashMap::<Column, FxHashSet<u32>>::default();
    let (before, mut changed) = (block.nodes.len(), false);
    block.nodes.reverse();
    block.nodes.retain_mut(|node| {
        let Node::Value(value) = *node else {
            overwritten = FxHashMap::default();
            node.blocks_mut().iter_mut().for_each(|inner| changed |= sweep(program, inner, loaded));
            return true;
        };
        let op @ (Op::Load(element) | Op::Store(element)) = program[value].op else { return true };
        match (op, locate(program, value, element)) {
            (Op::Store(_), (column, Some(register))) => {
                let is_loaded =
                    [None, Some(register)].iter().any(|&at| loaded.contains(&(column, at)));
                return is_loaded && overwritten.entry(column).or_default().insert(register);
            }
            (Op::Store(_), (_, None)) => {}
            (_, (column, Some(register))) => {
                _ = overwritten.entry(column).or_default().remove(&register)
            }
            (_, (column, None)) => _ = overwritten.remove(&column),
        }
        true
    });
    block.nodes.reverse();
    changed || block.nodes.len() != before
}
