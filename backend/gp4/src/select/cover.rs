//! Chooses the cheapest rule for each form of each value.
//!
//! Costs count instructions. A value that several others use shares its cost among them, and so do
//! the lanes of what was one vector instruction.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tilepipe_ir::Opcode as Tgsi;
use tilepipe_opt::ssa::{Block, Node, Op, Program, Value};

use super::rules::{FIRST_BOOLEAN, Form, LETTERS, Pattern, RULES, Rule, Template};
use super::types::Types;
use crate::code::{Opcode, Shape, Type};

/// The value that each letter of a pattern matched.
pub type Bindings = [Option<Value>; LETTERS.len()];

/// What a further issue slot costs, beside an instruction.
const PASS_COST: f32 = 0.02;
/// The chance that results of two instructions cannot share a register.
const SCATTER_COST: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Choice {
    pub cost: f32,
    /// `None` for the bits of a value that is not arithmetic.
    pub rule: Option<&'static Rule>,
}

const IMPOSSIBLE: Choice = Choice { cost: f32::INFINITY, rule: None };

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
    widths: FxHashMap<(u32, Op), u8>,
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
            widths: FxHashMap::default(),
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

    pub fn is_boolean(&self, value: Value) -> bool {
        self.booleans[value.index()] || matches!(self.program.bits(value), Some(0 | u32::MAX))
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
                let width = self.widths.entry((def.origin.group, def.op)).or_default();
                *width = (*width + 1).min(4);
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
        match RULES.by_root.get(&op) {
            Some(rules) => rules.iter().for_each(|rule| self.consider(value, rule)),
            None => self.choices[value.index()][Form::Bits as usize].cost = 0.0,
        }
        if self.conditions[value.index()] {
            // The longest useful chain of conversions doubles back through the list once.
            for rule in RULES.conversions.iter().chain(&RULES.conversions) {
                self.consider(value, rule);
            }
        }
    }

    fn consider(&mut self, value: Value, rule: &'static Rule) {
        if let Template::Instruction(select, _) = &rule.template
            && select.opcode == Opcode::Cmp
            && select.data_type != self.types.carried(value)
        {
            return;
        }
        let Some(bindings) = self.bind(rule, value, &mut |_| {}) else { return };
        let cost = self.cost(&rule.template, value, &bindings, Type::Unsigned);
        let best = &mut self.choices[value.index()][rule.goal as usize];
        if cost < best.cost {
            *best = Choice { cost, rule: Some(rule) };
        }
    }

    /// Matches a rule at `root`, and shows `covered` each value that the pattern takes in.
    pub fn bind(
        &self,
        rule: &Rule,
        root: Value,
        covered: &mut impl FnMut(Value),
    ) -> Option<Bindings> {
        let mut bindings = Bindings::default();
        let block = self.blocks[root.index()];
        self.matches(&rule.pattern, root, block, &mut bindings, covered).then_some(bindings)
    }

    fn matches(
        &self,
        pattern: &Pattern,
        value: Value,
        block: u32,
        bindings: &mut Bindings,
        covered: &mut impl FnMut(Value),
    ) -> bool {
        let def = &self.program[value];
        match pattern {
            &Pattern::Letter(letter) => {
                *bindings[letter].get_or_insert(value) == value
                    && (letter < FIRST_BOOLEAN || self.is_boolean(value))
            }
            &Pattern::Literal(bits) => def.op == Op::Const(bits),
            // Taking in a value from another block could move its work into a loop.
            Pattern::Operation(op, _) if *op != def.op || self.blocks[value.index()] != block => {
                false
            }
            Pattern::Operation(_, arguments) => {
                covered(value);
                let mut pairs = arguments.iter().zip(&def.args);
                pairs.all(|(inner, &arg)| self.matches(inner, arg, block, bindings, covered))
            }
        }
    }

    fn cost(&self, template: &Template, root: Value, bindings: &Bindings, wanted: Type) -> f32 {
        match template {
            &Template::Read(letter, form) => {
                let value = bound(bindings, letter);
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
                self.cost(inner, root, bindings, wanted)
            }
            Template::Instruction(mnemonic, operands) => {
                let row = mnemonic.opcode.row();
                let wanted = mnemonic.opcode.source_type(mnemonic.data_type);
                let gathers = operands.iter().map(|lanes| self.gather_cost(lanes, bindings));
                let own = 1.0 + PASS_COST * f32::from(row.passes) + gathers.sum::<f32>();
                let lanes = if row.shape == Shape::Replicated { 1 } else { self.width(root) };
                let reads = operands.iter().flatten();
                own / f32::from(lanes)
                    + reads.map(|inner| self.cost(inner, root, bindings, wanted)).sum::<f32>()
            }
        }
    }

    fn width(&self, value: Value) -> u8 {
        let def = &self.program[value];
        self.widths.get(&(def.origin.group, def.op)).copied().unwrap_or(1)
    }

    /// About how many moves it takes to bring the lanes of an operand into one register.
    fn gather_cost(&self, lanes: &[Template], bindings: &Bindings) -> f32 {
        if lanes.len() == 1 {
            return 0.0;
        }
        let mut homes = SmallVec::<[(Home, bool, bool); 4]>::new();
        for lane in lanes {
            let home = match *lane {
                Template::Read(letter, Form::Bits) => {
                    let read = strip(self.program, bound(bindings, letter), Type::Float);
                    (self.home(read.value), read.absolute, read.negate)
                }
                Template::Read(letter, _) => {
                    let group = self.program[bound(bindings, letter)].origin.group;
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

pub fn bound(bindings: &Bindings, letter: usize) -> Value {
    bindings[letter].expect("a template reads only the letters of its pattern")
}
