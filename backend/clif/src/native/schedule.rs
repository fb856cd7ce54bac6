//! Orders the nodes of a trace, and spells them out part by part.
//!
//! A node with one user runs just before it, so that the value never leaves its registers. A
//! [`Timeline`] then adjusts each stretch between exits, and says how many parts run side by side.

use iced_x86::Mnemonic;

use super::op::{Node, NodeId, Op};
use super::stalls::Timeline;
use super::target::{MOST_PARTS, Target};

/// A virtual register: one part of one node.
pub type Vector = u32;

/// The virtual register that holds `part` of `node`. The parts of a scalar are all one.
pub fn vector(nodes: &[Node], node: NodeId, part: usize) -> Vector {
    node * MOST_PARTS as Vector + if nodes[node as usize].wide { part as Vector } else { 0 }
}

/// One machine instruction on virtual registers.
pub struct Step {
    pub op: Op,
    /// Also says which node and part this is.
    pub result: Vector,
    args: [Vector; 3],
    count: u8,
}

impl Step {
    fn new(op: Op, result: Vector, given: impl Iterator<Item = Vector>) -> Self {
        let mut step = Self { op, result, args: [0; 3], count: 0 };
        for arg in given {
            step.args[usize::from(step.count)] = arg;
            step.count += 1;
        }
        step
    }

    pub fn args(&self) -> &[Vector] {
        &self.args[..self.count.into()]
    }

    pub fn node(&self) -> usize {
        self.result as usize / MOST_PARTS
    }

    pub fn part(&self) -> usize {
        self.result as usize % MOST_PARTS
    }
}

/// The steps that the pinned nodes need, in the order in which they are to run.
pub fn schedule(target: Target, nodes: &[Node]) -> Vec<Step> {
    let mut order = tree_order(nodes, &count_uses(nodes));
    let mut steps = Vec::with_capacity(order.len() * target.parts());
    let mut timeline = Timeline::new(target, nodes);
    let is_exit = |&id: &NodeId| matches!(nodes[id as usize].op, Op::Exit { .. });
    for stretch in order.split_inclusive_mut(is_exit) {
        let group = timeline.arrange(stretch);
        let exit = stretch.last().copied().filter(is_exit);
        for first in (0..target.parts()).step_by(group) {
            for &id in &stretch[..stretch.len() - usize::from(exit.is_some())] {
                let node = &nodes[id as usize];
                for part in first..if node.wide { first + group } else { 1 } {
                    let args = node.args.iter().map(|&arg| vector(nodes, arg, part));
                    steps.push(Step::new(node.op, vector(nodes, id, part), args));
                }
            }
        }
        exit.inspect(|&id| leave(target, nodes, id, &mut steps));
    }
    steps
}

/// Tests the parts of a condition. One instruction tests two masks; vectors are merged first, with
/// the exit's own parts as temporaries.
fn leave(target: Target, nodes: &[Node], id: NodeId, steps: &mut Vec<Step>) {
    let node = &nodes[id as usize];
    let condition = |part| vector(nodes, node.args[0], part);
    let mut tested = [condition(0), condition(1)];
    if node.wide && !target.has_masks() {
        for part in 1..target.parts() {
            let (result, args) = (vector(nodes, id, part), [tested[0], condition(part)]);
            steps.push(Step::new(Op::Commutative(Mnemonic::Vorps), result, args.into_iter()));
            tested = [result; 2];
        }
    }
    steps.push(Step::new(node.op, vector(nodes, id, 0), tested.into_iter()));
}

/// How often each node is an argument of one that has to run.
fn count_uses(nodes: &[Node]) -> Vec<u32> {
    let mut uses = vec![0u32; nodes.len()];
    for (id, node) in nodes.iter().enumerate().rev() {
        if node.op.is_pinned() || uses[id] > 0 {
            node.args.iter().for_each(|&arg| uses[arg as usize] += 1);
        }
    }
    uses
}

fn tree_order(nodes: &[Node], uses: &[u32]) -> Vec<NodeId> {
    let mut trees = Trees { nodes, size: vec![0; nodes.len()], order: Vec::new() };
    for (id, node) in nodes.iter().enumerate() {
        if node.op.is_leaf() {
            continue;
        }
        if node.op.is_pinned() || uses[id] > 1 {
            trees.emit(id as NodeId);
        } else {
            trees.size[id] = 1 + node.args.iter().map(|&arg| trees.size[arg as usize]).sum::<u32>();
        }
    }
    trees.order
}

/// Trees of nodes that wait for their only user.
struct Trees<'a> {
    nodes: &'a [Node],
    /// How many nodes wait at or under each node.
    size: Vec<u32>,
    order: Vec<NodeId>,
}

impl Trees<'_> {
    /// The largest argument goes first, so that the fewest results wait in registers.
    fn emit(&mut self, id: NodeId) {
        let args = &self.nodes[id as usize].args;
        while let Some(&arg) = args.iter().rev().max_by_key(|&&arg| self.size[arg as usize])
            && self.size[arg as usize] > 0
        {
            self.emit(arg);
        }
        self.size[id as usize] = 0;
        self.order.push(id);
    }
}
