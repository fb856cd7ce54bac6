//! Finds the values that may differ between the lanes that run together.

use crate::ssa::{Block, If, Jump, Loop, Node, Op, Program, Value};

/// Which jumps of a loop some lanes may take while others go on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parting {
    /// Some may break.
    pub breaks: bool,
    /// Some may continue.
    pub continues: bool,
}

impl Parting {
    /// Whether lanes may leave the loop at different times.
    pub fn any(self) -> bool {
        self.breaks || self.continues
    }
}

/// The values of a program that may differ between active lanes.
pub struct Divergence {
    divergent: Vec<bool>,
    changed: bool,
}

impl Divergence {
    /// Analyses the body of `program`.
    pub fn new(program: &Program) -> Self {
        let per_lane = |value| matches!(program[value].op, Op::Input(..) | Op::SystemValue(_));
        let divergent = program.values().map(per_lane).collect();
        let mut analysis = Self { divergent, changed: true };
        while std::mem::take(&mut analysis.changed) {
            analysis.block(program, &program.body);
        }
        analysis
    }

    /// Whether `value` may differ. One that was made after the analysis may.
    pub fn of(&self, value: Value) -> bool {
        self.divergent.get(value.index()).is_none_or(|&divergent| divergent)
    }

    /// How lanes may part in a loop.
    pub fn parting(&self, repeat: &Loop) -> Parting {
        let mut parting = Parting::default();
        self.find_parting(&repeat.body, false, &mut parting);
        parting
    }

    /// Whether some lanes may jump out of a branch while others go on after it.
    pub(crate) fn loses_lanes(&self, branch: &If) -> bool {
        let (mut parting, parted) = (Parting::default(), self.of(branch.condition));
        branch.arms.iter().for_each(|arm| self.find_parting(arm, parted, &mut parting));
        parting.any()
    }

    fn find_parting(&self, block: &Block, parted: bool, parting: &mut Parting) {
        for node in &block.nodes {
            if let Node::If(branch) = node {
                let parted = parted || self.of(branch.condition);
                branch.arms.iter().for_each(|arm| self.find_parting(arm, parted, parting));
            }
        }
        parting.breaks |= parted && block.exit.jump == Jump::Break;
        parting.continues |= parted && block.exit.jump == Jump::Continue;
    }

    fn block(&mut self, program: &Program, block: &Block) {
        for node in &block.nodes {
            match node {
                Node::Value(value) => {
                    let def = &program[*value];
                    let pure = def.op.is_arithmetic() || matches!(def.op, Op::LoadUniform(_));
                    let divergent = !pure || def.args.iter().any(|&arg| self.of(arg));
                    self.divergent[value.index()] = divergent;
                }
                Node::If(branch) => {
                    let mixed = self.of(branch.condition) && branch.arms.iter().all(Block::yields);
                    for arm in &branch.arms {
                        self.block(program, arm);
                        if arm.yields() {
                            self.flow(&arm.exit.values, &branch.results, mixed);
                        }
                    }
                }
                Node::Loop(repeat) => self.repeat(program, repeat),
            }
        }
    }

    fn repeat(&mut self, program: &Program, repeat: &Loop) {
        self.flow(&repeat.initial, &repeat.params, false);
        self.block(program, &repeat.body);
        let parting = self.parting(repeat);
        repeat.body.for_each_exit(&mut |exit| match exit.jump {
            Jump::Yield => {}
            Jump::Break => self.flow(&exit.values, &repeat.results, parting.any()),
            Jump::Continue => self.flow(&exit.values, &repeat.params, parting.continues),
        });
    }

    /// `values` go to `phis`, where lanes may be `mixed` with those that came another way.
    fn flow(&mut self, values: &[Value], phis: &[Value], mixed: bool) {
        for (&value, &phi) in values.iter().zip(phis) {
            if (mixed || self.of(value)) && !self.of(phi) {
                self.divergent[phi.index()] = true;
                self.changed = true;
            }
        }
    }
}
