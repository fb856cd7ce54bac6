//! Chooses the variables that stay in registers round a loop which is a single trace.
//!
//! A value that goes through the frame is ready about ten cycles later than one in a register, and
//! the next iteration often waits for just that. The stores remain, so that the loop's exits find
//! every variable in the frame.

use std::cmp::Reverse;

use cranelift_codegen::ir::Block;
use rustc_hash::FxHashMap;

use super::op::{Address, Node, NodeId, Op};
use super::schedule::{Vector, vector};
use super::target::Target;

/// No more variables than this are looked at, which keeps compile time linear.
const CANDIDATES: usize = 24;

/// One part of a variable that stays in a register.
pub struct Carried {
    /// Its value when an iteration starts.
    pub first: Vector,
    /// Its value when that iteration ends.
    pub last: Vector,
}

/// The variables to carry, if the trace starts `head` and its last node goes back there. Those
/// that take longest to compute from their own earlier value get half of the registers.
pub fn carried(target: Target, nodes: &[Node], head: Block) -> Vec<Carried> {
    if !matches!(nodes.last(), Some(Node { op: Op::Exit { target, .. }, .. }) if *target == head) {
        return Vec::new();
    }
    let mut variables: Vec<_> = variables(nodes)
        .take(CANDIDATES)
        .filter_map(|[first, last]| Some((latency(target, nodes, first, last)?, first, last)))
        .collect();
    variables.sort_by_key(|&(latency, ..)| Reverse(latency));
    let parts = variables.into_iter().flat_map(|(_, first, last)| {
        let count = if nodes[first as usize].wide { target.parts() } else { 1 };
        (0..count).map(move |part| Carried {
            first: vector(nodes, first, part),
            last: vector(nodes, last, part),
        })
    });
    parts.take(target.registers(false).count_ones() as usize / 2).collect()
}

/// For each address that the trace reads and later writes, the value read and the last one written.
fn variables(nodes: &[Node]) -> impl Iterator<Item = [NodeId; 2]> {
    let stored = |node: &Node| match node.op {
        Op::Store(address) => Some(address),
        _ => None,
    };
    let last_stores: FxHashMap<Address, &Node> =
        nodes.iter().filter_map(|node| Some((stored(node)?, node))).collect();
    (0..).zip(nodes).filter_map(move |(id, node)| {
        let Op::Memory(address) = node.op else { return None };
        let store = last_stores.get(&address).filter(|store| store.wide == node.wide)?;
        Some([id, store.args[0]])
    })
}

/// The cycles from `first` to `last`, if that depends on it.
fn latency(target: Target, nodes: &[Node], first: NodeId, last: NodeId) -> Option<u32> {
    let mut ready = vec![None; nodes.len()];
    ready[first as usize] = Some(0);
    for id in first as usize + 1..=last as usize {
        let start = nodes[id].args.iter().filter_map(|&arg| ready[arg as usize]).max();
        ready[id] = start.map(|start: u32| start + nodes[id].op.latency(target));
    }
    ready[last as usize].filter(|&cycles| cycles > 0)
}
