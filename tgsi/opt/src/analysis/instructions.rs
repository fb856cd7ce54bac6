//! Sees the scalar values as the vec4 instructions that they are lanes of.
//!
//! A rewrite that saves a scalar operation can cost a vec4 machine an instruction, if it treats
//! the lanes of one differently. Passes use this to decide for all lanes alike. It only steers
//! their choices, so it does no harm when it is out of date.

use smallvec::SmallVec;

use crate::ssa::{Block, Element, Node, Op, Program, Value};

/// Who reads the results of an instruction.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Readers {
    #[default]
    None,
    One(u32),
    Several,
}

#[derive(Default)]
struct Instruction {
    lanes: SmallVec<[Value; 4]>,
    readers: Readers,
}

/// The instructions so far of each group, which seldom has more than one.
struct Groups {
    /// The place of each group's latest instruction, or 0.
    latest: Vec<u32>,
    /// For each place, its operation and the group's instruction before it.
    links: Vec<(Op, u32)>,
}

impl Groups {
    fn find(&self, group: u32, op: Op) -> Option<u32> {
        let mut place = self.latest[group as usize];
        while place != 0 && !self.links[place as usize].0.is(&op) {
            place = self.links[place as usize].1;
        }
        (place != 0).then_some(place)
    }
}

pub struct Instructions {
    /// Each value's place in `instructions`. Place 0 stands for all that is no instruction.
    places: Vec<u32>,
    instructions: Vec<Instruction>,
}

impl Instructions {
    pub fn new(program: &Program) -> Self {
        let room = program.body.nodes.len() + 1;
        let mut found =
            Self { places: vec![0; program.value_count()], instructions: Vec::with_capacity(room) };
        let mut groups =
            Groups { latest: vec![0; program.group_count()], links: Vec::with_capacity(room) };
        found.instructions.push(Instruction { readers: Readers::Several, ..Default::default() });
        groups.links.push((Op::Phi, 0));
        found.block(program, &program.body, &mut groups);
        found
    }

    /// A number that the lanes of one instruction share; 0 for leaves, phis and modifiers.
    pub fn id(&self, value: Value) -> u32 {
        self.places.get(value.index()).copied().unwrap_or(0)
    }

    /// The lanes of the instruction that `value` is one of.
    pub fn lanes(&self, value: Value) -> &[Value] {
        &self.instructions[self.id(value) as usize].lanes
    }

    /// The lanes of each instruction, in the order of their first lanes.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &[Value]> {
        self.instructions[1..].iter().map(|instruction| &instruction.lanes[..])
    }

    /// Whether just one instruction reads that of `value`, which so goes when that one absorbs it.
    pub fn has_one_reader(&self, value: Value) -> bool {
        matches!(self.instructions[self.id(value) as usize].readers, Readers::One(_))
    }

    /// For each value, whether it passes `test`, as do the other lanes of its instruction.
    /// `test` sees the values in program order, with the verdicts so far.
    pub fn whole(
        &self,
        program: &Program,
        block: &Block,
        test: impl Fn(Value, &[bool]) -> bool,
    ) -> Vec<bool> {
        let mut passed = vec![false; program.value_count()];
        block.for_each_value(&mut |value| passed[value.index()] = test(value, &passed));
        block.for_each_value(&mut |value| {
            passed[value.index()] =
                test(value, &passed) && self.lanes(value).iter().all(|lane| passed[lane.index()]);
        });
        passed
    }

    fn block(&mut self, program: &Program, block: &Block, known: &mut Groups) {
        for node in &block.nodes {
            match node {
                Node::Value(value) if program[*value].op.is_modifier() => {}
                Node::Value(value) => {
                    let place = self.place(program, *value, known);
                    self.read(program, &program[*value].args, Readers::One(place));
                }
                Node::If(branch) => self.read(program, &[branch.condition], Readers::Several),
                Node::Loop(repeat) => self.read(program, &repeat.initial, Readers::Several),
            }
            node.blocks().iter().for_each(|inner| self.block(program, inner, known));
        }
        self.read(program, &block.exit.values, Readers::Several);
    }

    fn place(&mut self, program: &Program, value: Value, known: &mut Groups) -> u32 {
        let next = self.instructions.len() as u32;
        let def = &program[value];
        let op = match def.op {
            _ if def.origin.group == 0 => None,
            op if op.is_reduction() => None,
            Op::LoadUniform(element) => Some(Op::LoadUniform(Element { component: 0, ..element })),
            op => Some(op),
        };
        let place = op.and_then(|op| known.find(def.origin.group, op)).unwrap_or(next);
        if place == next {
            self.instructions.push(Instruction::default());
            known.links.push(match op {
                Some(op) => {
                    (op, std::mem::replace(&mut known.latest[def.origin.group as usize], next))
                }
                None => (Op::Phi, 0),
            });
        }
        self.instructions[place as usize].lanes.push(value);
        self.places[value.index()] = place;
        place
    }

    fn read(&mut self, program: &Program, values: &[Value], reader: Readers) {
        for &value in values {
            let place = self.places[program.unsigned(value).index()];
            let readers = &mut self.instructions[place as usize].readers;
            let alone = *readers == Readers::None || *readers == reader;
            *readers = if alone { reader } else { Readers::Several };
        }
    }
}
