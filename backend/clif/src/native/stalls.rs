//! Keeps the processor busy: chooses how many parts run side by side, and moves independent work
//! into the shadow of long chains.
//!
//! The processor reorders too, but sees only some dozens of waiting instructions; two `sin`s in a
//! row are already too far apart.

use super::op::{Node, NodeId};
use super::target::Target;

/// Times are in thirds of a cycle, which is what one instruction takes in dense code.
const CYCLE: u32 = 3;
/// A wait of this length is one that the processor hides by itself.
const SLACK: u32 = 20 * CYCLE;
/// The fewest parts that run side by side.
const PAIR: usize = 2;
/// How many nodes ahead work is looked for.
const REACH: usize = 48;
/// The time of a result that has not been scheduled.
const UNSCHEDULED: u32 = u32::MAX;

/// A rough model of when each node of a trace runs.
pub struct Timeline<'a> {
    target: Target,
    nodes: &'a [Node],
    /// When each node's result is there.
    ready: Vec<u32>,
    now: u32,
}

impl<'a> Timeline<'a> {
    pub fn new(target: Target, nodes: &'a [Node]) -> Self {
        Self { target, nodes, ready: vec![0; nodes.len()], now: 0 }
    }

    /// Reorders `stretch`, and returns how many parts are to run side by side. Two of four leave
    /// twice the room in the registers, but need twice the independent work.
    pub fn arrange(&mut self, stretch: &mut [NodeId]) -> usize {
        let (original, start) = (stretch.to_vec(), self.now);
        let waited = self.reorder(stretch, PAIR);
        if self.target.parts() == PAIR || waited <= (self.now - start) / 4 {
            return PAIR;
        }
        self.now = start;
        stretch.copy_from_slice(&original);
        self.reorder(stretch, self.target.parts());
        self.target.parts()
    }

    /// Pinned nodes never move up. Returns the time spent waiting.
    fn reorder(&mut self, stretch: &mut [NodeId], parts: usize) -> u32 {
        stretch.iter().for_each(|&id| self.ready[id as usize] = UNSCHEDULED);
        let mut waited = 0;
        for position in 0..stretch.len() {
            let rest = &mut stretch[position..];
            let can_start = |(index, &id): (usize, &NodeId)| {
                (index == 0 || !self.nodes[id as usize].op.is_pinned())
                    && self.start(id) <= self.now + SLACK
            };
            let chosen = rest.iter().take(REACH).enumerate().position(can_start).unwrap_or(0);
            rest[..=chosen].rotate_right(1);
            let (start, node) = (self.start(rest[0]), &self.nodes[rest[0] as usize]);
            let wait = start.saturating_sub(self.now + SLACK);
            self.ready[rest[0] as usize] =
                start.max(self.now) + node.op.latency(self.target) * CYCLE;
            self.now += wait + if node.wide { parts as u32 } else { 1 };
            waited += wait;
        }
        waited
    }

    /// When all arguments of a node are there.
    fn start(&self, id: NodeId) -> u32 {
        self.nodes[id as usize].args.iter().map(|&arg| self.ready[arg as usize]).max().unwrap_or(0)
    }
}
