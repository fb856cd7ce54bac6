//! Lays out control flow, last instruction first, and turns phis into copies.

use smallvec::smallvec;
use tilepipe_opt::ssa::{Block, Exit, If, Jump, Loop, Node, Subroutine, Value};

use super::Selector;
use super::counted::Counted;
use super::expand::Target;
use super::rules::Form;
use super::test::testing;
use crate::code::{Bank, Instruction, Opcode, Place, Rule, Term, Type, Var};

/// The target of a value that need not be passed.
const NOWHERE: Place = Place::Fixed(Bank::Discard, 0);

/// Where each kind of exit puts its values.
#[derive(Clone, Copy, Default)]
struct Targets<'a> {
    yielded: &'a [Target],
    broken: &'a [Target],
    continued: &'a [Target],
    line: u32,
}

impl Selector<'_> {
    pub(super) fn bodies(&mut self) {
        let program = self.program;
        for routine in &program.subroutines {
            let counts = [routine.params.len(), routine.body.exit.values.len()];
            let signature = counts.map(|count| self.mutable_vars(count));
            self.signatures.push(signature);
        }
        for (number, routine) in program.subroutines.iter().enumerate().rev() {
            self.subroutine(number, routine);
        }
        if !program.subroutines.is_empty() {
            self.mark(Opcode::Ret, 0);
        }
        for (port, output) in program.interface.outputs.iter().zip(0..) {
            for component in port.mask.components() {
                let value = program.output(output as usize)[component];
                let to = Place::Fixed(Bank::Output(output), component as u8);
                let data_type = self.cover.types.of_output(4 * output as usize + component);
                self.copy((to, data_type), value, &[program[value].origin.line]);
            }
        }
        self.flush();
        self.nodes(&program.body.nodes, Targets::default());
        self.prologue();
    }

    fn mutable_vars(&mut self, count: usize) -> Vec<Var> {
        (0..count).map(|_| self.code.new_mutable_var()).collect()
    }

    fn subroutine(&mut self, number: usize, routine: &Subroutine) {
        let [parameters, results] = self.signatures[number].clone();
        let sources = results.iter().map(|&var| smallvec![var.into()]).collect();
        self.pending.push(Instruction { sources, ..Instruction::new(Opcode::Ret, Type::Float) });
        self.flush();
        let yielded = self.targets(&results, &routine.body.exit.values);
        self.block(&routine.body, Targets { yielded: &yielded, ..Targets::default() });
        self.receive(&routine.params, &parameters, 0);
        self.prologue();
        self.code.instructions.push(Instruction {
            results: parameters.into_iter().map(|var| Place::Var(var).into()).collect(),
            target: number as u32,
            ..Instruction::new(Opcode::Label, Type::Float)
        });
    }

    /// Converts the leaves that the body has asked for in other forms.
    fn prologue(&mut self) {
        while let Some(leaf) = self.leaves.pop() {
            self.define_all(&[leaf]);
            self.wanted[leaf.index()] = [None; Form::COUNT];
        }
    }

    fn define_all(&mut self, values: &[Value]) {
        for &value in values {
            self.define(value);
            self.flush();
        }
    }

    /// Copies each phi that is needed from where it was passed.
    fn receive(&mut self, phis: &[Value], passed: &[Var], line: u32) {
        self.define_all(phis);
        for (&phi, &from) in phis.iter().zip(passed) {
            let to = self.wanted[phi.index()][Form::Bits as usize].map(Place::Var);
            let copy =
                to.map(|to| Instruction::mov(self.cover.types.carried(phi), to, from.into()));
            self.pending.extend(copy.map(|copy| copy.with_lines(&[line])));
        }
        self.flush();
    }

    /// The variables of the phis that follow a branch or a loop.
    fn merge(&mut self, phis: &[Value]) -> Vec<Target> {
        self.define_all(phis);
        phis.iter()
            .map(|&phi| (self.place(phi, Form::Bits), self.cover.types.carried(phi)))
            .collect()
    }

    fn targets(&self, vars: &[Var], phis: &[Value]) -> Vec<Target> {
        vars.iter().zip(phis).map(|(&var, &phi)| self.target(Place::Var(var), phi)).collect()
    }

    fn mark(&mut self, opcode: Opcode, line: u32) {
        self.code.instructions.push(Instruction::new(opcode, Type::Float).with_lines(&[line]));
    }

    fn pass(&mut self, values: &[Value], to: &[Target], line: u32) {
        let passed = to.iter().zip(values).filter(|((to, _), _)| *to != NOWHERE);
        passed.for_each(|(&to, &value)| self.copy(to, value, &[line]));
        self.flush();
    }

    fn block(&mut self, block: &Block, targets: Targets) {
        self.exit(&block.exit, targets);
        self.nodes(&block.nodes, targets);
    }

    fn exit(&mut self, exit: &Exit, targets: Targets) {
        let (jump, to) = match exit.jump {
            Jump::Yield => (None, targets.yielded),
            Jump::Break => (Some(Opcode::Brk), targets.broken),
            Jump::Continue => (Some(Opcode::Cont), targets.continued),
        };
        if let Some(jump) = jump {
            self.mark(jump, targets.line);
        }
        self.pass(&exit.values, to, targets.line);
    }

    fn nodes(&mut self, nodes: &[Node], targets: Targets) {
        for node in nodes.iter().rev() {
            match node {
                Node::Value(value) => self.define_all(&[*value]),
                Node::If(branch) => self.branch(branch, targets),
                Node::Loop(repeat) => self.repeat(repeat),
            }
        }
    }

    fn branch(&mut self, branch: &If, outer: Targets) {
        let yielded = self.merge(&branch.results);
        let targets = Targets { yielded: &yielded, line: branch.line, ..outer };
        // An arm that jumps goes first, so that the other needs no `ELSE`.
        let rank = |arm: &Block| (!arm.yields(), !arm.nodes.is_empty());
        let swaps = match rank(&branch.arms[0]).cmp(&rank(&branch.arms[1])) {
            std::cmp::Ordering::Equal => self.prefers_false(branch.condition),
            order => order.is_lt(),
        };
        let (first, second) = (&branch.arms[usize::from(swaps)], &branch.arms[usize::from(!swaps)]);
        if first.yields() {
            self.mark(Opcode::EndIf, branch.line);
        }
        self.block(second, targets);
        self.mark(if first.yields() { Opcode::Else } else { Opcode::EndIf }, branch.line);
        self.block(first, targets);
        self.open_branch(branch, !swaps);
    }

    fn open_branch(&mut self, branch: &If, expected: bool) {
        let test = self.test(Opcode::If, branch.condition, expected);
        self.pending.push(test.with_lines(&[branch.line]));
        self.flush();
    }

    fn repeat(&mut self, repeat: &Loop) {
        let (line, counted) = (repeat.line, self.counted(repeat));
        // Parameters may be passed to each other, so they travel in variables of their own.
        let carried = self.mutable_vars(repeat.params.len());
        let mut continued = self.targets(&carried, &repeat.params);
        let broken = match &counted {
            Some(counted) => {
                let passed: Vec<_> = counted.results.iter().map(|&at| carried[at]).collect();
                self.receive(&repeat.results, &passed, line);
                self.mark(Opcode::EndRep, line);
                counted.idle_counter.inspect(|&at| continued[at].0 = NOWHERE);
                self.targets(&passed, &repeat.results)
            }
            None => {
                let broken = self.merge(&repeat.results);
                self.close_loop(repeat);
                broken
            }
        };
        let targets = Targets { yielded: &[], broken: &broken, continued: &continued, line };
        self.exit(&repeat.body.exit, targets);
        let nodes = &repeat.body.nodes;
        let test = counted.as_ref().map_or(nodes.len(), |counted| counted.test);
        self.nodes(nodes.get(test + 1..).unwrap_or_default(), targets);
        self.nodes(&nodes[..test], targets);
        self.receive(&repeat.params, &carried, line);
        self.open_loop(counted.as_ref(), line);
        self.pass(&repeat.initial, &continued, line);
    }

    fn open_loop(&mut self, counted: Option<&Counted>, line: u32) {
        let sources = counted.iter().map(|counted| smallvec![self.count(counted)]).collect();
        let open = Instruction { sources, ..Instruction::new(Opcode::Rep, Type::Signed) };
        self.code.instructions.push(open.with_lines(&[line]));
    }

    fn close_loop(&mut self, repeat: &Loop) {
        self.mark(Opcode::EndRep, repeat.line);
        let mut ends = false;
        repeat.body.for_each_exit(&mut |exit| ends |= exit.jump == Jump::Break);
        if !ends {
            // The language has no loop without a `BRK`, so this one is never taken.
            let never = testing(Opcode::Brk, Type::Signed, Rule::Ne, smallvec![Term::literal(0)]);
            self.code.instructions.push(never.with_lines(&[repeat.line]));
        }
    }
}
