//! Copies code with new values, folding what is constant in the copy.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ssa::{Block, Exit, If, Loop, Node, Origin, Program, Value};

/// Maps the values of some code to those of one copy of it.
#[derive(Default)]
pub struct Copier {
    values: FxHashMap<Value, Value>,
    groups: FxHashMap<u32, u32>,
}

impl Copier {
    /// Has the copy use `others` where the original uses `values`.
    pub fn bind(&mut self, values: &[Value], others: &[Value]) {
        self.values.extend(values.iter().copied().zip(others.iter().copied()));
    }

    /// What stands for `values` in the copy.
    pub fn copies<T: FromIterator<Value>>(&self, values: &[Value]) -> T {
        values.iter().map(|&value| self.copy_of(value)).collect()
    }

    /// Appends a copy of `source` to `out`, and sets the exit of `out`.
    pub fn block(&mut self, program: &mut Program, source: &Block, out: &mut Block) {
        out.exit = Exit::default();
        self.values.reserve(source.nodes.len());
        self.groups.reserve(source.nodes.len());
        if source.nodes.iter().all(|node| self.node(program, node, out)) {
            out.exit = Exit::new(source.exit.jump, self.copies(&source.exit.values));
        }
    }

    fn copy_of(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// Says whether control goes on after the node.
    fn node(&mut self, program: &mut Program, node: &Node, out: &mut Block) -> bool {
        match node {
            Node::Value(value) => self.value(program, *value, &mut out.nodes),
            Node::If(branch) => return self.branch(program, branch, out),
            Node::Loop(repeat) => {
                let initial = self.copies(&repeat.initial);
                let params = self.phis(program, &repeat.params);
                let body = self.apart(program, &repeat.body);
                let results = self.phis(program, &repeat.results);
                let copy = Loop { initial, params, body, results, line: repeat.line };
                out.nodes.push(Node::Loop(Box::new(copy)));
            }
        }
        true
    }

    fn value(&mut self, program: &mut Program, value: Value, nodes: &mut Vec<Node>) {
        let (op, origin) = (program[value].op, program[value].origin);
        let mut args = SmallVec::<[Value; 8]>::new();
        program[value].args.iter().for_each(|&arg| args.push(self.copy_of(arg)));
        let copy = program.fold(op, &args).unwrap_or_else(|| {
            let group = match origin.group {
                0 => 0,
                group => *self.groups.entry(group).or_insert_with(|| program.new_group()),
            };
            program.append(nodes, op, &args, Origin { group, ..origin })
        });
        self.values.insert(value, copy);
    }

    fn branch(&mut self, program: &mut Program, branch: &If, out: &mut Block) -> bool {
        let condition = self.copy_of(branch.condition);
        if let Some(bits) = program.bits(condition) {
            self.block(program, &branch.arms[usize::from(bits == 0)], out);
            if out.yields() {
                self.bind(&branch.results, &std::mem::take(&mut out.exit.values));
            }
            return out.yields();
        }
        let arms = branch.arms.each_ref().map(|arm| self.apart(program, arm));
        let results = self.phis(program, &branch.results);
        out.push_branch(Box::new(If { condition, arms, results, line: branch.line }))
    }

    fn apart(&mut self, program: &mut Program, source: &Block) -> Block {
        let mut copy = Block::default();
        self.block(program, source, &mut copy);
        copy
    }

    fn phis(&mut self, program: &mut Program, phis: &[Value]) -> Vec<Value> {
        let copies = program.phis_like(phis);
        self.bind(phis, &copies);
        copies
    }
}
