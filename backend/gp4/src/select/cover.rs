//! Chooses the cheapest rule for each form of each value.
//!
//! Costs count instructions. A value that several others use shares its cost among them, and so do
//! the lanes of what was one vector instruction.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tilepipe_ir::Opcode as Tgsi;
use tilepipe_opt::pattern::{Match, Pattern, Subject};
use tilepipe_opt::ssa::{Block, Node, Op, Program, Value};

use super::rules::{Form, RULES, Recipe, Rule, Template};
use super::types::Types;
use crate::code::{Opcode, Shape, Type};

/// What a further issue slot costs, beside an instruction.
const PASS_COST: f32 = 0.02;
/// The chance that results of two instructions cannot share a register.
const SCATTER_COST: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Choice {
    pub cost: f32,
    /// `None` for the bits of a value that is not arithmetic.
    rule: Option<&'static Rule>,
    /// Which of the ways in which the rule's pattern fits.
    fit: u16,
}

impl Choice {
    pub fn template(self) -> Option<&'static Template> {
        self.rule.map(|rule| &rule.result.template)
    }
}

const IMPOSSIBLE: Choice = Choice { cost: f32::INFINITY, rule: None, fit: 0 };

pub struct Cover<'a> {
    pub program: &'a Program,
    pub types: Types<'a>,
    choices: Vec<[Choice; Form::COUNT]>,
    uses: Vec<u32>,
    booleans: Vec<bool>,
    /// Whether anything may ask if the value is true.
    conditions: Vec<bool>,
    /// The block that holds each value, counted from 1.
    blocks: Vec<u32>,
    block_count: u32,
    /// How many values each TGSI instruction has left.
    lane_counts: FxHashMap<(u32, Op), u8>,
}

/// A value under the source modifiers that an instruction of some type can apply.
#[derive(Clone, Copy)]
pub struct Stripped {
    pub value: Value,
    pub absolute: bool,
    pub negate: bool,
}

pub fn strip(program: &Program, value: Value, data_type: Type) -> Stripped {
    let mut stripped = Stripped { value, absolute: false, negate: false };
    loop {
        let def = &program[stripped.value];
        match (def.op, data_type) {
            (Op::Neg, Type::Float) | (Op::Alu(Tgsi::Ineg), Type::Signed) => {
                stripped.negate ^= !stripped.absolute;
            }
            (Op::Abs, Type::Float) | (Op::Alu(Tgsi::Iabs), Type::Signed) => {
                stripped.absolute = true;
            }
            _ => return stripped,
        }
        stripped.value = def.args[0];
    }
}

/// What a vector operand's lane is read from, as far as can be told before allocation.
#[derive(PartialEq)]
enum Home {
    Literal,
    Bank(Op),
    Result { group: u32 },
}

impl<'a> Cover<'a> {
    pub fn new(program: &'a Program, types: Types<'a>) -> Self {
        let count = program.value_count();
        let mut cover = Self {
            program,
            types,
            choices: vec![[IMPOSSIBLE; Form::COUNT]; count],
            uses: program.use_counts(),
            booleans: vec![false; count],
            conditions: vec![false; count],
            blocks: vec![0; count],
            block_count: 0,
            lane_counts: FxHashMap::default(),
        };
        let bodies = program.subroutines.iter().map(|routine| &routine.body).chain([&program.body]);
        bodies.clone().for_each(|body| cover.survey(body));
        for value in program.values() {
            if program[value].op.is_leaf() || program[value].op == Op::Phi {
                cover.choose(value);
            }
        }
        bodies.for_each(|body| body.for_each_value(&mut |value| cover.choose(value)));
        cover
    }

    pub fn choice(&self, value: Value, form: Form) -> Choice {
        self.choices[value.index()][form as usize]
    }

    pub fn uses(&self, value: Value) -> u32 {
        self.uses[value.index()]
    }

    fn survey(&mut self, block: &Block) {
        use Tgsi::*;
        self.block_count += 1;
        let number = self.block_count;
        for node in &block.nodes {
            node.blocks().iter().for_each(|inner| self.survey(inner));
            if let Node::If(branch) = node {
                self.conditions[branch.condition.index()] = true;
            }
            let Some(value) = node.value() else { continue };
            let def = &self.program[value];
            self.blocks[value.index()] = number;
            if def.origin.group != 0 {
                let lanes = self.lane_counts.entry((def.origin.group, def.op)).or_default();
                *lanes = (*lanes + 1).min(4);
            }
            let all = |values: &[Value]| values.iter().all(|&value| self.is_boolean(value));
            let (is_boolean, tested) = match def.op {
                Op::Alu(Fslt | Fsge | Fseq | Fsne | Islt | Isge | Uslt | Usge) => (true, 0),
                Op::Alu(Useq | Usne) => (true, 2),
                Op::Alu(Not | And | Or | Xor) => (all(&def.args), def.args.len()),
                Op::Alu(Ucmp) => (all(&def.args[1..]), 1),
                Op::Kill => (false, 1),
                _ => (false, 0),
            };
            self.booleans[value.index()] = is_boolean;
            self.conditions[value.index()] |= is_boolean;
            def.args[..tested].iter().for_each(|arg| self.conditions[arg.index()] = true);
        }
    }

    fn choose(&mut self, value: Value) {
        let op = self.program[value].op;
        if RULES.has_root(op) {
            RULES.candidates(self.program, value).for_each(|rule| self.consider(value, rule));
        } else {
            self.choices[value.index()][Form::Bits as usize].cost = 0.0;
        }
        if self.conditions[value.index()] {
            // The longest useful chain of conversions doubles back through the list once.
            for rule in RULES.rootless().iter().chain(RULES.rootless()) {
                self.consider(value, rule);
            }
        }
    }

    fn consider(&mut self, value: Value, rule: &'static Rule) {
        let Recipe { goal, template } = &rule.result;
        if let Template::Instruction(select, _) = template
            && select.opcode == Opcode::Cmp
            && select.data_type != self.types.carried(value)
        {
            return;
        }
        let (mut best, mut fit) = (self.choice(value, *goal), 0);
        rule.pattern.find(self, value, |found| {
            let cost = self.cost(template, value, found, Type::Unsigned);
            if cost < best.cost {
                best = Choice { cost, rule: Some(rule), fit };
            }
            fit += 1;
            false
        });
        self.choices[value.index()][*goal as usize] = best;
    }

    /// What the rule that was chosen for a form of a value matched.
    pub fn matched(&self, value: Value, form: Form) -> Match {
        let Choice { rule, fit, .. } = self.choice(value, form);
        let (pattern, mut fits) = (&rule.expect("the form has a rule").pattern, 0..);
        pattern.find(self, value, |_| fits.next() == Some(fit)).expect("the rule matched before")
    }

    fn cost(&self, template: &Template, root: Value, found: &Match, wanted: Type) -> f32 {
        match template {
            &Template::Read(letter, form) => {
                let value = found[letter];
                if value == root {
                    return self.choice(value, form).cost;
                }
                let is_bits = form == Form::Bits;
                let value = if is_bits { strip(self.program, value, wanted).value } else { value };
                // A leaf is converted again at each use.
                let is_leaf = self.program[value].op.is_leaf();
                let shares = if is_leaf { 1 } else { self.uses[value.index()].max(1) };
                // Keeps a long chain from swamping the differences between rules.
                let cheapest = self.choices[value.index()].iter().map(|choice| choice.cost);
                let excess = (cheapest.fold(f32::INFINITY, f32::min) - 64.0).max(0.0);
                (self.choice(value, form).cost - excess) / shares as f32
            }
            Template::Literal(_) => 0.0,
            Template::Negate(inner) | Template::Magnitude(inner) => {
                self.cost(inner, root, found, wanted)
            }
            Template::Instruction(mnemonic, operands) => {
                let row = mnemonic.opcode.row();
                let wanted = mnemonic.opcode.source_type(mnemonic.data_type);
                let gathers = operands.iter().map(|lanes| self.gather_cost(lanes, found));
                let own = 1.0 + PASS_COST * f32::from(row.passes) + gathers.sum::<f32>();
                let lanes = if row.shape == Shape::Replicated { 1 } else { self.lane_count(root) };
                let reads = operands.iter().flatten();
                own / f32::from(lanes)
                    + reads.map(|inner| self.cost(inner, root, found, wanted)).sum::<f32>()
            }
        }
    }

    fn lane_count(&self, value: Value) -> u8 {
        let def = &self.program[value];
        self.lane_counts.get(&(def.origin.group, def.op)).copied().unwrap_or(1)
    }

    /// About how many moves it takes to bring the lanes of an operand into one register.
    fn gather_cost(&self, lanes: &[Template], found: &Match) -> f32 {
        if lanes.len() == 1 {
            return 0.0;
        }
        let mut homes = SmallVec::<[(Home, bool, bool); 4]>::new();
        for lane in lanes {
            let home = match *lane {
                Template::Read(letter, Form::Bits) => {
                    let read = strip(self.program, found[letter], Type::Float);
                    (self.home(read.value), read.absolute, read.negate)
                }
                Template::Read(letter, _) => {
                    let group = self.program[found[letter]].origin.group;
                    (Home::Result { group }, false, false)
                }
                _ => (Home::Literal, false, false),
            };
            if !homes.contains(&home) {
                homes.push(home);
            }
        }
        let cost = |(home, absolute, negate): &(Home, bool, bool)| match home {
            Home::Result { .. } if (*absolute, *negate) == (homes[0].1, homes[0].2) => SCATTER_COST,
            _ => 1.0,
        };
        if homes.len() == 1 { 0.0 } else { homes.iter().map(cost).sum() }
    }

    fn home(&self, value: Value) -> Home {
        let def = &self.program[value];
        match def.op {
            Op::Const(_) => Home::Literal,
            Op::Input(register, _) => Home::Bank(Op::Input(register, 0)),
            Op::Uniform(register, _) => Home::Bank(Op::Uniform(register, 0)),
            Op::LoadUniform(mut element) => {
                element.component = 0;
                Home::Bank(Op::LoadUniform(element))
            }
            _ => Home::Result { group: def.origin.group },
        }
    }
}

impl Subject for Cover<'_> {
    fn program(&self) -> &Program {
        self.program
    }

    /// Taking in a value from another block could move its work into a loop.
    fn may_cover(&self, root: Value, value: Value) -> bool {
        self.blocks[value.index()] == self.blocks[root.index()]
    }

    fn has_one_reader(&self, value: Value) -> bool {
        self.uses(value) == 1
    }

    fn is_boolean(&self, value: Value) -> bool {
        self.booleans[value.index()] || matches!(self.program.bits(value), Some(0 | u32::MAX))
    }

    /// Every order is costed, so only sums, products and logic are turned round, and only to find
    /// an operation or a literal. The table spells out the other orders that pay.
    fn tries_both_orders(&self, op: Op, args: &[Pattern]) -> bool {
        use Tgsi::{Add, And, Mad, Mul, Or, Uadd};
        matches!(op, Op::Alu(Add | Mul | Mad | Uadd | And | Or))
            && !args[..2].iter().all(|arg| matches!(arg, Pattern::Variable(..)))
    }
}
