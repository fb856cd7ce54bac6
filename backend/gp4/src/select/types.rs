//! Whether each value is a float or an integer.
//!
//! TGSI moves and selects bits of any type. In NV_gpu_program4, reading a variable as another type
//! than it was written with is undefined, so each move and select has the type of what it carries.

use rustc_hash::FxHashMap;
use tilepipe_ir::{Interpolation, Opcode as Tgsi, ReturnType, Shader, Stage, ValueType};
use tilepipe_opt::ssa::{Block, Jump, Node, Op, Program, Value};

use crate::code::Type;

/// Sets of values that flow into each other. A literal is in none: it has the type of each use.
pub struct Types<'a> {
    program: &'a Program,
    outputs: &'a [Type],
    parents: Vec<usize>,
    /// The type of each set, at its root.
    known: Vec<Option<Type>>,
    /// What the literals that flow into each set look like.
    guessed: Vec<Option<Type>>,
}

/// The phis that each kind of exit sets.
#[derive(Clone, Copy, Default)]
struct Phis<'a> {
    yielded: &'a [Value],
    broken: &'a [Value],
    continued: &'a [Value],
}

impl<'a> Types<'a> {
    /// `outputs` has the type that each component of each output is read as, where that is known.
    pub fn new(program: &'a Program, outputs: &'a [Type]) -> Self {
        let count = program.value_count();
        let known = program.values().map(|value| made_as(program[value].op, &program.interface));
        let known = known.collect();
        let mut types = Self {
            program,
            outputs,
            parents: (0..count).collect(),
            known,
            guessed: vec![None; count],
        };
        for routine in &program.subroutines {
            types.block(&routine.body, Phis::default());
        }
        types.block(&program.body, Phis::default());
        for (position, &value) in program.body.exit.values.iter().enumerate() {
            types.read_as(value, types.of_output(position));
        }
        types.through_arrays();
        (0..count).for_each(|index| types.parents[index] = types.root(index));
        types
    }

    /// The type of `value`, or `None` for a literal.
    pub fn of(&self, value: Value) -> Option<Type> {
        let root = self.parents[value.index()];
        let data_type = self.known[root].or(self.guessed[root]).unwrap_or(Type::Float);
        self.program.bits(value).is_none().then_some(data_type)
    }

    /// The type of what a store writes, or of any other value that is no literal.
    pub fn carried(&self, value: Value) -> Type {
        self.of(value).unwrap_or(Type::Float)
    }

    /// The type that an output is read as, by its place among the components of all.
    pub fn of_output(&self, position: usize) -> Type {
        let is_raw = self.program.interface.outputs[position / 4].raw;
        let usual = if is_raw { Type::Signed } else { Type::Float };
        self.outputs.get(position).copied().unwrap_or(usual)
    }

    /// The type that each component of `CONST[first]` and of those after it is read as.
    pub fn of_uniforms(&self, first: u32) -> Vec<Type> {
        let count = self.program.interface.constants.saturating_sub(first);
        let mut found = vec![Type::Float; 4 * count as usize];
        for value in self.program.values() {
            if let Op::Uniform(register, component) = self.program[value].op
                && let Some(position) = register.checked_sub(first)
            {
                found[4 * position as usize + usize::from(component)] = self.carried(value);
            }
        }
        found
    }

    fn block(&mut self, block: &Block, phis: Phis) {
        for node in &block.nodes {
            match node {
                Node::Value(value) => self.value(*value),
                Node::If(branch) => {
                    self.read_as(branch.condition, Type::Signed);
                    let phis = Phis { yielded: &branch.results, ..phis };
                    branch.arms.iter().for_each(|arm| self.block(arm, phis));
                }
                Node::Loop(repeat) => {
                    self.flow(&repeat.initial, &repeat.params);
                    let (broken, continued) = (&repeat.results, &repeat.params);
                    self.block(&repeat.body, Phis { yielded: &[], broken, continued });
                }
            }
        }
        let to = match block.exit.jump {
            Jump::Yield => phis.yielded,
            Jump::Break => phis.broken,
            Jump::Continue => phis.continued,
        };
        self.flow(&block.exit.values, to);
    }

    fn value(&mut self, value: Value) {
        let program = self.program;
        let (op, args) = (program[value].op, &program[value].args[..]);
        match op {
            Op::Call(number) => self.flow(args, &program.subroutines[number as usize].params),
            Op::Extract(at) => match program[args[0]].op {
                Op::Call(number) => {
                    let results = &program.subroutines[number as usize].body.exit.values;
                    self.join(results[usize::from(at)], value);
                }
                Op::FramebufferFetch(output) if program.interface.outputs[output as usize].raw => {}
                Op::Sample(opcode, unit, _)
                    if opcode == Tgsi::Txq
                        || program.interface.samplers[unit as usize].returns
                            != ReturnType::Float =>
                {
                    self.read_as(value, Type::Signed);
                }
                _ => self.read_as(value, Type::Float),
            },
            _ => {
                for (position, &arg) in args.iter().enumerate() {
                    match wanted_by(op, position) {
                        Some(data_type) => self.read_as(arg, data_type),
                        None => self.join(arg, value),
                    }
                }
            }
        }
    }

    /// An array of structs may hold both types in one component, so this comes last, and decides
    /// only what nothing else has.
    fn through_arrays(&mut self) {
        let (program, mut columns) = (self.program, FxHashMap::default());
        program.body.for_each_value(&mut |value| {
            if let Op::Load(element) | Op::Store(element) = program[value].op {
                self.join(
                    value,
                    *columns.entry((element.array, element.component)).or_insert(value),
                );
            }
        });
    }

    fn flow(&mut self, values: &[Value], phis: &[Value]) {
        values.iter().zip(phis).for_each(|(&value, &phi)| self.join(value, phi));
    }

    fn read_as(&mut self, value: Value, data_type: Type) {
        let root = self.root(value.index());
        self.known[root].get_or_insert(data_type);
    }

    /// `from` flows into `to`. Sets of different types stay apart: hand-written TGSI may mix them.
    fn join(&mut self, from: Value, to: Value) {
        let [absorbed, kept] = [from, to].map(|value| self.root(value.index()));
        if let Some(bits) = self.program.bits(from) {
            self.guessed[kept] = self.guessed[kept].or((bits != 0).then(|| Type::guess(bits)));
        } else if self.known[absorbed].zip(self.known[kept]).is_none_or(|(a, b)| a == b) {
            self.parents[absorbed] = kept;
            self.known[kept] = self.known[kept].or(self.known[absorbed]);
            self.guessed[kept] = self.guessed[kept].or(self.guessed[absorbed]);
        }
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }
}

fn made_as(op: Op, interface: &Shader) -> Option<Type> {
    match op {
        Op::Alu(opcode) => opcode.info().result.and_then(machine_type),
        // An attribute or a flat varying is what its readers take it for.
        Op::Input(register, _) => {
            let is_flat =
                interface.inputs[register as usize].interpolation == Interpolation::Constant;
            (interface.stage == Stage::Fragment && !is_flat).then_some(Type::Float)
        }
        Op::Half(_) | Op::Neg | Op::Abs | Op::Saturate => Some(Type::Float),
        Op::SystemValue(_) => Some(Type::Signed),
        _ => None,
    }
}

/// The type that an argument must have, or `None` if it is only passed on.
fn wanted_by(op: Op, position: usize) -> Option<Type> {
    match (op, position) {
        // A dot product has more arguments than sources.
        (Op::Alu(opcode), _) => {
            let sources = opcode.info().sources;
            machine_type(sources[position.min(sources.len() - 1)])
        }
        (Op::Store(_), 1) => None,
        (Op::Sample(Tgsi::Txf | Tgsi::Txq, ..), _) => Some(Type::Signed),
        (Op::Load(_) | Op::LoadUniform(_) | Op::Store(_) | Op::Kill, _) => Some(Type::Signed),
        _ => Some(Type::Float),
    }
}

fn machine_type(value_type: ValueType) -> Option<Type> {
    match value_type {
        ValueType::Float => Some(Type::Float),
        ValueType::Int => Some(Type::Signed),
        _ => None,
    }
}
