//! Branches and loops.
//!
//! Each phi is a variable. A branch on a uniform condition is a plain branch. One on a divergent
//! condition runs each arm under a mask, and skips an arm that no lane takes unless it is short.
//! Code that can loop or call never runs under an empty mask.

use cranelift_codegen::ir::Block as Label;
use tilepipe_ir::MAX_LOOP_ITERATIONS;
use tilepipe_opt::ssa::{Block, If, Jump, Loop, Node, Op, Value};

use super::builder::{Cell, Operand};
use super::primitives::{FALSE, TRUE};
use super::{Reserved, Translator};
use crate::dialect::LOOP_LIMIT_STATUS;

/// An arm that costs at most this, roughly in instructions, is cheaper to run than to skip.
const SHORT_ARM: usize = 10;

/// The loop that is being translated.
pub struct OpenLoop {
    params: Vec<Cell>,
    results: Vec<Cell>,
    /// The lanes that have not jumped in this iteration, if they can part.
    remaining: Option<Cell>,
    /// The lanes that have not broken out, if some can wait for the next iteration.
    looping: Option<Cell>,
    /// Where the next iteration is prepared.
    latch: Label,
    exit: Label,
    /// Where to go when no lane is active: the end of the innermost divergent arm, if any.
    arm_end: Option<ArmEnd>,
    /// How many jumps so far were taken by only some of the active lanes.
    partial_jumps: usize,
}

#[derive(Clone, Copy)]
enum ArmEnd {
    At(Label),
    /// The arm is short, and has no label of its own.
    Here,
}

impl Translator<'_, '_> {
    pub(super) fn nodes(&mut self, block: &Block) {
        for (index, node) in block.nodes.iter().enumerate() {
            match node {
                Node::Value(value) if self.is_done(*value) => {}
                Node::Value(value) => self.value_and_its_like(*value, &block.nodes[index + 1..]),
                Node::If(branch) => self.branch(branch),
                Node::Loop(repeat) => self.repeat(repeat),
            }
        }
    }

    fn branch(&mut self, branch: &If) {
        let partial_jumps = |this: &Self| this.loops.last().map_or(0, |open| open.partial_jumps);
        let (mask, jumps_before) = (self.mask, partial_jumps(self));
        self.builder.set_line(branch.line);
        if !self.divergence.of(branch.condition) {
            self.uniform_branch(branch);
        } else if branch.arms.iter().all(|arm| arm.yields() && self.arm_cost(arm) <= SHORT_ARM) {
            self.flat_branch(branch);
        } else {
            self.divergent_branch(branch);
        }
        self.mask = mask;
        if partial_jumps(self) != jumps_before {
            self.drop_jumped_lanes();
        }
    }

    fn uniform_branch(&mut self, branch: &If) {
        let (results, mask) = (self.phis(&branch.results), self.mask);
        let (otherwise, end) = (self.builder.label(), self.builder.label());
        self.builder.jump_unless(self.operand(branch.condition), otherwise);
        self.expect_to_stay(&branch.arms[0]);
        self.arm(&branch.arms[0], &results, None);
        self.builder.jump(end);
        self.builder.bind(otherwise);
        self.expect_to_stay(&branch.arms[1]);
        self.mask = mask;
        self.arm(&branch.arms[1], &results, None);
        self.builder.bind(end);
    }

    /// Most iterations are not the last, so an arm that breaks is cold.
    fn expect_to_stay(&mut self, arm: &Block) {
        if arm.exit.jump == Jump::Break {
            self.builder.mark_cold();
        }
    }

    /// Both arms run in all lanes, and the results are selects.
    fn flat_branch(&mut self, branch: &If) {
        let truth = self.truth(branch.condition);
        let mut discards = false;
        for arm in &branch.arms {
            arm.for_each_value(&mut |value| discards |= self.program[value].op.has_effect());
        }
        let masks = if discards { self.arm_masks(truth).map(Some) } else { [self.mask; 2] };
        for (arm, mask) in branch.arms.iter().zip(masks) {
            self.mask = mask;
            self.nodes(arm);
        }
        for (index, result) in branch.results.iter().enumerate() {
            let [a, b] = branch.arms.each_ref().map(|arm| self.operand(arm.exit.values[index]));
            self.operands[result.index()] = self.builder.select(truth, a, b);
        }
    }

    fn divergent_branch(&mut self, branch: &If) {
        let results = self.phis(&branch.results);
        let truth = self.truth(branch.condition);
        let masks = self.arm_masks(truth);
        let mut arms = [0, 1].map(|index| (self.arm_cost(&branch.arms[index]), index));
        arms.sort_unstable();
        // The first arm to yield may fill every lane of the results.
        let mut yielded = false;
        for (cost, index) in arms {
            let (arm, mask) = (&branch.arms[index], masks[index]);
            let label = (cost > SHORT_ARM).then(|| self.builder.label());
            label.inspect(|&end| self.builder.jump_unless(mask, end));
            let outer_end = self.replace_arm_end(Some(label.map_or(ArmEnd::Here, ArmEnd::At)));
            self.mask = Some(mask);
            self.arm(arm, &results, yielded.then_some(mask));
            yielded |= arm.yields();
            self.replace_arm_end(outer_end);
            label.inspect(|&end| self.builder.bind(end));
        }
    }

    fn arm_masks(&mut self, truth: Operand) -> [Operand; 2] {
        let active = self.active();
        [self.builder.band(active, truth), self.builder.and_not(active, truth)]
    }

    fn replace_arm_end(&mut self, end: Option<ArmEnd>) -> Option<ArmEnd> {
        std::mem::replace(&mut self.loops.last_mut()?.arm_end, end)
    }

    /// What running `arm` in vain costs; the greatest number if that is not allowed.
    fn arm_cost(&self, arm: &Block) -> usize {
        use tilepipe_ir::Opcode::*;
        let cost = |node: &Node| match node {
            Node::Value(value) => match self.program[*value].op {
                Op::Alu(Ex2 | Lg2 | Pow | Sin | Cos | Idiv | Udiv | Mod | Umod) => None,
                Op::Alu(Div | Rcp | Rsq | Sqrt) => Some(SHORT_ARM),
                op if op.is_arithmetic() || op == Op::Kill => Some(1),
                _ => None,
            },
            _ => None,
        };
        let blends = if arm.yields() { 0 } else { 2 * arm.exit.values.len() };
        arm.nodes.iter().map(cost).sum::<Option<usize>>().map_or(usize::MAX, |sum| sum + blends)
    }

    fn arm(&mut self, arm: &Block, results: &[Cell], mask: Option<Operand>) {
        self.nodes(arm);
        match arm.exit.jump {
            Jump::Yield => self.assign(results, &arm.exit.values, mask),
            jump => self.jump(jump, &arm.exit.values),
        }
    }

    /// Goes on with the lanes that have not jumped, if there are any.
    fn drop_jumped_lanes(&mut self) {
        let open = self.loops.last().expect("jumps are in loops");
        let remaining = open.remaining.expect("the loop's lanes part").into();
        let (mask, idle) = match open.arm_end {
            Some(ArmEnd::At(end)) => {
                (self.builder.band(self.mask.unwrap_or(remaining), remaining), end)
            }
            Some(ArmEnd::Here) => unreachable!("a short arm holds no branch"),
            None => (remaining, if open.looping.is_some() { open.latch } else { open.exit }),
        };
        self.mask = Some(mask);
        self.builder.jump_unless(mask, idle);
    }

    /// All active lanes break or continue.
    fn jump(&mut self, jump: Jump, values: &[Value]) {
        let mut open = self.loops.pop().expect("jumps are in loops");
        let breaks = jump == Jump::Break;
        // Lanes that left earlier keep their results, and lanes that wait keep their parameters.
        let (cells, others) =
            if breaks { (&open.results, open.remaining) } else { (&open.params, open.looping) };
        self.assign(cells, values, others.and(self.mask));
        let left = [open.looping.filter(|_| breaks), open.arm_end.and(open.remaining)];
        for lanes in left.into_iter().flatten() {
            let active = self.active();
            let rest = self.builder.and_not(lanes.into(), active);
            self.builder.store(lanes, rest);
        }
        open.partial_jumps += usize::from(open.arm_end.is_some());
        match open.arm_end {
            Some(ArmEnd::At(end)) => self.builder.jump(end),
            Some(ArmEnd::Here) => {}
            None if breaks && open.looping.is_none() => self.builder.jump(open.exit),
            None => self.builder.jump(open.latch),
        }
        self.loops.push(open);
    }

    fn repeat(&mut self, repeat: &Loop) {
        let (outer_mask, parting) = (self.mask, self.divergence.parting(repeat));
        self.builder.set_line(repeat.line);
        let (params, results) = (self.phis(&repeat.params), self.phis(&repeat.results));
        self.assign(&params, &repeat.initial, None);
        let remaining = parting.any().then(|| self.copy_of_mask());
        let looping = parting.continues.then(|| self.copy_of_mask());
        let mask = remaining.map(Operand::from).or(outer_mask);
        let [header, latch, exit] = [(); 3].map(|()| self.builder.label());

        self.builder.bind(header);
        self.builder.frame.open_loop();
        let (arm_end, partial_jumps) = (None, 0);
        self.loops.push(OpenLoop {
            params,
            results,
            remaining,
            looping,
            latch,
            exit,
            arm_end,
            partial_jumps,
        });
        self.mask = mask;
        self.arm(&repeat.body, &[], None);
        self.loops.pop();

        self.builder.bind(latch);
        self.builder.set_line(repeat.line);
        if let Some((remaining, looping)) = remaining.zip(looping) {
            self.builder.store(remaining, looping.into());
            self.builder.jump_unless(looping.into(), exit);
        }
        self.mask = mask;
        self.go_round(header);
        self.builder.frame.close_loop();
        self.builder.bind(exit);
        self.mask = outer_mask;
    }

    fn copy_of_mask(&mut self) -> Cell {
        let (cell, active) = (self.builder.variable(true), self.active());
        self.builder.store(cell, active);
        cell
    }

    /// Counts an iteration, and goes to `header` unless that is one too many. See
    /// [`Interface::counter_rows`](super::Interface::counter_rows).
    fn go_round(&mut self, header: Label) {
        let batch = self.reserved(Reserved::BatchIterations);
        let count = self.builder.iadd(batch.into(), Operand::Literal(1));
        self.builder.store(batch, count);
        let suspect = self.builder.greater(count, Operand::Literal(MAX_LOOP_ITERATIONS));
        self.builder.jump_unless(suspect, header);
        self.builder.mark_cold();
        let allowance = self.reserved(Reserved::Allowance);
        let left = self.builder.iadd(allowance.into(), self.mask.unwrap_or(TRUE));
        self.builder.store(allowance, left);
        let runaway = self.builder.greater(FALSE, left);
        self.builder.jump_unless(runaway, header);
        self.builder.mark_cold();
        self.builder.leave(LOOP_LIMIT_STATUS);
    }

    fn phis(&mut self, phis: &[Value]) -> Vec<Cell> {
        let declare = |&phi: &Value| {
            let cell = self.builder.variable(self.divergence.of(phi));
            self.operands[phi.index()] = cell.into();
            cell
        };
        phis.iter().map(declare).collect()
    }

    /// Sets `cells` in the lanes of `mask`, or in all, as if at once.
    fn assign(&mut self, cells: &[Cell], values: &[Value], mask: Option<Operand>) {
        let mut changes = Vec::with_capacity(cells.len());
        for (&cell, &value) in cells.iter().zip(values) {
            match self.operand(value) {
                Operand::Cell(source) if source == cell => {}
                operand @ Operand::Cell(_) => changes.push((cell, self.builder.snapshot(operand))),
                operand => changes.push((cell, operand)),
            }
        }
        for (cell, operand) in changes {
            let merged =
                mask.map_or(operand, |mask| self.builder.select(mask, operand, cell.into()));
            self.builder.store(cell, merged);
        }
    }
}
