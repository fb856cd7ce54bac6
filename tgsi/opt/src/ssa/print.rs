//! The text that `TILEPIPE_DEBUG=passes` and the file tests show.
//!
//! Values are numbered in order of appearance, so the text does not depend on the arena.

use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashMap;
use tilepipe_ir::AddressSpace;

use super::{Block, Element, Jump, Node, Op, Program, Value};

const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { program: self, out, numbers: FxHashMap::default(), depth: 0 };
        printer.nodes(&self.body.nodes)?;
        for (index, port) in self.interface.outputs.iter().enumerate() {
            let values: Vec<_> = port.mask.components().map(|c| self.output(index)[c]).collect();
            let mask: String = port.mask.components().map(|c| COMPONENTS[c]).collect();
            let values = printer.list(&values);
            printer.line(&format!("out{index}.{mask} = {values}"))?;
        }
        for (index, routine) in self.subroutines.iter().enumerate() {
            let params = printer.list(&routine.params);
            printer.line(&format!("sub{index}({params}) {{"))?;
            printer.block(&routine.body)?;
            printer.line("}")?;
        }
        Ok(())
    }
}

impl Display for Element {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let component = COMPONENTS[usize::from(self.component)];
        match self.space {
            AddressSpace::Constants => write!(out, "const array{}", self.array),
            AddressSpace::UniformBuffer(slot) => write!(out, "const buffer{slot}"),
            AddressSpace::Private => write!(out, "array{}", self.array),
        }?;
        write!(out, "[{:+}].{component}", self.offset)
    }
}

impl Display for Op {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let component = |c: u8| COMPONENTS[usize::from(c)];
        match *self {
            // Integers near zero are denormals or NaNs as floats, which literals rarely are.
            Self::Const(bits) if (bits as i32).unsigned_abs() < 1 << 23 => {
                write!(out, "{}", bits as i32)
            }
            Self::Const(bits) if f32::from_bits(bits).is_nan() => write!(out, "{bits:#x}"),
            Self::Const(bits) => write!(out, "{:?}", f32::from_bits(bits)),
            Self::Input(index, c) => write!(out, "in{index}.{}", component(c)),
            Self::Uniform(index, c) => write!(out, "const{index}.{}", component(c)),
            Self::SystemValue(index) => write!(out, "sv{index}"),
            Self::Phi => write!(out, "phi"),
            Self::Alu(opcode) => write!(out, "{}", opcode.info().name.to_lowercase()),
            Self::Half(opcode) => write!(out, "{}.f16", Self::Alu(opcode)),
            Self::Neg => write!(out, "neg"),
            Self::Abs => write!(out, "abs"),
            Self::Saturate => write!(out, "sat"),
            Self::Sample(opcode, sampler, [0, 0, 0]) => {
                write!(out, "{} samp{sampler}", Self::Alu(opcode))
            }
            Self::Sample(opcode, sampler, [x, y, z]) => {
                write!(out, "{} ({x}, {y}, {z})", Self::Sample(opcode, sampler, [0; 3]))
            }
            Self::FramebufferFetch(index) => write!(out, "fbfetch out{index}"),
            Self::Call(index) => write!(out, "call sub{index}"),
            Self::Extract(index) => write!(out, "extract {index}"),
            Self::Load(element) | Self::LoadUniform(element) => write!(out, "load {element}"),
            Self::Store(element) => write!(out, "store {element}"),
            Self::Kill => write!(out, "kill"),
        }
    }
}

struct Printer<'a, 'b> {
    program: &'a Program,
    out: &'a mut Formatter<'b>,
    numbers: FxHashMap<Value, usize>,
    depth: usize,
}

impl Printer<'_, '_> {
    fn line(&mut self, text: &str) -> fmt::Result {
        writeln!(self.out, "{:indent$}{}", "", text.trim_end(), indent = 2 * self.depth)
    }

    fn name(&mut self, value: Value) -> String {
        let op = self.program[value].op;
        if op.is_leaf() {
            return op.to_string();
        }
        let next = self.numbers.len();
        format!("%{}", self.numbers.entry(value).or_insert(next))
    }

    fn list(&mut self, values: &[Value]) -> String {
        values.iter().map(|&value| self.name(value)).collect::<Vec<_>>().join(", ")
    }

    fn assignment(&mut self, results: &[Value]) -> String {
        if results.is_empty() { String::new() } else { self.list(results) + " = " }
    }

    fn nodes(&mut self, nodes: &[Node]) -> fmt::Result {
        for node in nodes {
            match node {
                Node::Value(value) => self.value(*value)?,
                Node::If(branch) => {
                    let results = self.assignment(&branch.results);
                    let condition = self.name(branch.condition);
                    self.line(&format!("{results}if {condition} {{"))?;
                    self.block(&branch.arms[0])?;
                    if branch.arms[1] != Block::default() {
                        self.line("} else {")?;
                        self.block(&branch.arms[1])?;
                    }
                    self.line("}")?;
                }
                Node::Loop(repeat) => {
                    let results = self.assignment(&repeat.results);
                    let (params, initial) = (self.list(&repeat.params), self.list(&repeat.initial));
                    self.line(&format!("{results}loop ({params}) from ({initial}) {{"))?;
                    self.block(&repeat.body)?;
                    self.line("}")?;
                }
            }
        }
        Ok(())
    }

    fn value(&mut self, value: Value) -> fmt::Result {
        let def = &self.program[value];
        let result = if def.op.has_effect() { String::new() } else { self.assignment(&[value]) };
        let precise = if def.origin.precise { "precise " } else { "" };
        let args = self.list(&def.args);
        self.line(&format!("{result}{precise}{} {args}", def.op))
    }

    fn block(&mut self, block: &Block) -> fmt::Result {
        self.depth += 1;
        self.nodes(&block.nodes)?;
        let values = self.list(&block.exit.values);
        match block.exit.jump {
            Jump::Yield if values.is_empty() => {}
            Jump::Yield => self.line(&format!("yield {values}"))?,
            Jump::Break => self.line(&format!("break {values}"))?,
            Jump::Continue => self.line(&format!("continue {values}"))?,
        }
        self.depth -= 1;
        Ok(())
    }
}
