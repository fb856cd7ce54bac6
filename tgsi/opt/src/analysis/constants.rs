//! Runs a program on what is known at compile time, following only the arms that can be taken.

use smallvec::SmallVec;
use tilepipe_ir::Opcode;

use crate::ssa::{Block, If, Jump, Loop, Node, Op, Program, Value};

/// After this many rounds a loop's parameters are given up on, which keeps the time linear.
const MAX_ROUNDS: usize = 4;

/// What is known of a value's bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    /// Control does not get there.
    Unreached,
    Bits(u32),
    Varies,
}

impl Known {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unreached, known) | (known, Self::Unreached) => known,
            _ if self == other => self,
            _ => Self::Varies,
        }
    }
}

/// The values that reach the phis of a loop; `None` while no such jump has been reached.
#[derive(Default)]
pub struct Jumps {
    pub breaks: Option<Vec<Known>>,
    pub continues: Option<Vec<Known>>,
}

pub struct Constants {
    known: Vec<Known>,
    /// The [`Op::cost`] of all that was reached and is not constant, unless it is `None`.
    pub work: Option<usize>,
    /// How many more iterations of inner loops may be run one by one. That finds their results, but
    /// leaves the values within them as the last iteration had them.
    pub steps: usize,
}

impl Constants {
    /// Starts with every value `assumed`, but for the literals.
    pub fn new(program: &Program, assumed: Known) -> Self {
        let start = |value| match program[value].op {
            Op::Const(bits) => Known::Bits(bits),
            op if op.is_leaf() => Known::Varies,
            _ => assumed,
        };
        Self { known: program.values().map(start).collect(), work: None, steps: 0 }
    }

    /// What is known of a value, which may be newer than this table.
    pub fn get(&self, program: &Program, value: Value) -> Known {
        let newer = || program.bits(value).map_or(Known::Varies, Known::Bits);
        self.known.get(value.index()).copied().unwrap_or_else(newer)
    }

    /// Runs `body` once, with these values of its `params`.
    pub fn pass(
        &mut self,
        program: &Program,
        body: &Block,
        params: &[Value],
        at: &[Known],
    ) -> Jumps {
        for value in program.values().skip(self.known.len()) {
            self.known.push(self.get(program, value));
        }
        self.set(params, at);
        let mut jumps = Jumps::default();
        self.block(program, body, &mut None, &mut jumps);
        jumps
    }

    fn set(&mut self, phis: &[Value], states: &[Known]) {
        phis.iter().zip(states).for_each(|(phi, &known)| self.known[phi.index()] = known);
    }

    fn block(
        &mut self,
        program: &Program,
        block: &Block,
        yields: &mut Option<Vec<Known>>,
        jumps: &mut Jumps,
    ) {
        for node in &block.nodes {
            let results = match node {
                Node::Value(value) => {
                    self.value(program, *value);
                    continue;
                }
                Node::If(branch) => self.branch(program, branch, jumps),
                Node::Loop(repeat) => self.repeat(program, repeat),
            };
            let Some(results) = results else { return };
            self.set(node.results(), &results);
        }
        let target = match block.exit.jump {
            Jump::Yield => yields,
            Jump::Break => &mut jumps.breaks,
            Jump::Continue => &mut jumps.continues,
        };
        let values = &block.exit.values;
        let states = target.get_or_insert_with(|| vec![Known::Unreached; values.len()]);
        for (known, value) in states.iter_mut().zip(values) {
            *known = known.join(self.known[value.index()]);
        }
    }

    fn branch(&mut self, program: &Program, branch: &If, jumps: &mut Jumps) -> Option<Vec<Known>> {
        let arms = match self.known[branch.condition.index()] {
            Known::Bits(0) => &branch.arms[1..],
            Known::Bits(_) => &branch.arms[..1],
            _ => &branch.arms,
        };
        let mut yields = None;
        arms.iter().for_each(|arm| self.block(program, arm, &mut yields, jumps));
        yields
    }

    /// The results of a loop, if it is known in which iteration it ends.
    fn step_through(&mut self, program: &Program, repeat: &Loop) -> Option<Vec<Known>> {
        let mut params: Vec<_> =
            repeat.initial.iter().map(|first| self.known[first.index()]).collect();
        loop {
            self.steps = self.steps.checked_sub(1)?;
            match self.pass(program, &repeat.body, &repeat.params, &params) {
                Jumps { breaks: None, continues } => params = continues?,
                Jumps { breaks, continues } => return breaks.filter(|_| continues.is_none()),
            }
        }
    }

    /// The parameters keep what earlier visits found, so that nested loops cost little more.
    fn repeat(&mut self, program: &Program, repeat: &Loop) -> Option<Vec<Known>> {
        let work = self.work;
        if let Some(results) = self.step_through(program, repeat) {
            return Some(results);
        }
        self.work = work;
        let state = |value: &Value| self.known[value.index()];
        let entering = repeat.params.iter().zip(&repeat.initial);
        let mut params: Vec<_> =
            entering.map(|(phi, first)| state(phi).join(state(first))).collect();
        for round in 1.. {
            let jumps = self.pass(program, &repeat.body, &repeat.params, &params);
            let again = jumps.continues.iter().flatten();
            let next: Vec<_> = params.iter().zip(again).map(|(a, &b)| a.join(b)).collect();
            if jumps.continues.is_none() || next == params {
                return jumps.breaks;
            }
            params = if round < MAX_ROUNDS { next } else { vec![Known::Varies; params.len()] };
        }
        None
    }

    fn value(&mut self, program: &Program, value: Value) {
        let def = &program[value];
        let arg = |position: usize| self.known[def.args[position].index()];
        let either_is = |bits| arg(0) == Known::Bits(bits) || arg(1) == Known::Bits(bits);
        let known = match def.op {
            Op::Alu(Opcode::Ucmp) => match arg(0) {
                Known::Bits(condition) => arg(if condition == 0 { 2 } else { 1 }),
                _ => Known::Varies,
            },
            Op::Alu(Opcode::And) if either_is(0) => Known::Bits(0),
            Op::Alu(Opcode::Or) if either_is(!0) => Known::Bits(!0),
            op => self.evaluate(op, &def.args).map_or(Known::Varies, Known::Bits),
        };
        if let (Some(work), Known::Varies) = (&mut self.work, known) {
            *work += def.op.cost();
        }
        self.known[value.index()] = known;
    }

    fn evaluate(&self, op: Op, args: &[Value]) -> Option<u32> {
        let mut bits = SmallVec::<[u32; 8]>::new();
        for arg in args {
            let Known::Bits(known) = self.known[arg.index()] else { return None };
            bits.push(known);
        }
        op.evaluate(&bits)
    }
}
