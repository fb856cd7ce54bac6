//! The nodes that are not control flow: arithmetic, textures, arrays and discards.

use smallvec::SmallVec;
use tilepipe_ir::{AddressSpace, Lod, Opcode, Stage, Vec4};
use tilepipe_opt::ssa::{Element, Node, Op, Value};

use super::builder::{Cell, Operand, Place};
use super::primitives::FALSE;
use super::{Reserved, Translator};
use crate::dialect::{Base, ROW_BYTES};
use crate::service::{Service, Task};
use crate::{Input, LANES, Tap};

impl Translator<'_, '_> {
    /// Translates `first`, together with those of the `following` nodes that can share its call.
    pub(super) fn value_and_its_like(&mut self, first: Value, following: &[Node]) {
        match self.program[first].op {
            Op::Sample(Opcode::Tex, sampler, [0, 0, 0]) => {
                self.sample_or_taps(first, sampler, following)
            }
            Op::LoadUniform(Element { space: AddressSpace::UniformBuffer(slot), .. }) => {
                self.read_buffer(first, slot, following)
            }
            _ => self.value(first),
        }
    }

    pub(super) fn value(&mut self, value: Value) {
        let def = &self.program[value];
        let args: SmallVec<[Operand; 8]> = def.args.iter().map(|&arg| self.operand(arg)).collect();
        self.translated[value.index()] = true;
        self.builder.set_line(def.origin.line);
        self.operands[value.index()] = match def.op {
            Op::Alu(Opcode::Ucmp) => {
                let truth = self.truth(def.args[0]);
                self.builder.select(truth, args[1], args[2])
            }
            Op::Alu(opcode) => self.alu(opcode, &args),
            Op::Half(Opcode::Mov) => self.builder.round_to_half(args[0]),
            Op::Neg => self.builder.fneg(args[0]),
            Op::Abs => self.builder.fabs(args[0]),
            Op::Saturate => self.builder.saturate(args[0]),
            Op::Sample(opcode, sampler, offset) => {
                self.sample(value, opcode, sampler, offset, &args)
            }
            Op::Extract(component) => self.extract(def.args[0], component),
            Op::LoadUniform(element) => self.load_uniform(element, args[0]),
            Op::Load(element) => self.load(element, args[0]),
            Op::Store(element) => return self.store(element, args[0], args[1]),
            Op::Kill => return self.kill(def.args[0]),
            Op::FramebufferFetch(_) => return,
            op => unreachable!("{op:?} has no node in a prepared program"),
        };
    }

    /// All ones where `value` is not zero.
    pub(super) fn truth(&mut self, value: Value) -> Operand {
        let operand = self.operand(value);
        if self.program.is_boolean(value) {
            return operand;
        }
        let zero = self.builder.equal(operand, FALSE);
        self.builder.bnot(zero)
    }

    fn alu(&mut self, opcode: Opcode, args: &[Operand]) -> Operand {
        if let Opcode::Ddx | Opcode::Ddy = opcode {
            self.layout.derivatives = true;
            let step = if opcode == Opcode::Ddx { 1 } else { 2 };
            return self.call(Task::Derivative { step }, args, true);
        }
        let faulty = self.builder.faulty_arithmetic(opcode, args);
        faulty.or_else(|| self.builder.arithmetic(opcode, args)).unwrap_or_else(|| {
            let wide = args.iter().any(|arg| arg.is_wide());
            self.call(Task::Evaluate { opcode, lanes: if wide { LANES } else { 1 } }, args, wide)
        })
    }

    fn sample(
        &mut self,
        value: Value,
        opcode: Opcode,
        sampler: u32,
        offset: [i8; 3],
        args: &[Operand],
    ) -> Operand {
        let target = self.program.interface.samplers[sampler as usize].target;
        let (dimensions, reference) = match opcode {
            Opcode::Txq => (1, None),
            _ => (target.coordinates(), target.reference_axis()),
        };
        let mut args = args.to_vec();
        if opcode == Opcode::Txp {
            let scale = self.builder.rcp(args.remove(dimensions));
            args.iter_mut().for_each(|coord| *coord = self.builder.fmul(*coord, scale));
        }
        let is_plain = matches!(opcode, Opcode::Tex | Opcode::Txp) && offset == [0; 3];
        if let Some(axes) = self.tap_axes(sampler).filter(|_| is_plain) {
            let tap = Tap { coords: [0; 3], components: self.components[value.index()] };
            return self.call_for_taps(
                sampler,
                vec![tap],
                [&args[..1], &args[1..2], &args[2..axes]],
            );
        }
        // A vector with fewer components repeats its last.
        let argument =
            |vector: usize, axis: usize| (vector * dimensions + axis.min(dimensions - 1)) as u8;
        let gradient = |vector| [0, 1, 2].map(|axis| argument(vector, axis));
        let lod = match opcode {
            Opcode::Txl => Lod::Explicit(argument(1, 0)),
            Opcode::Txf => Lod::Texel(argument(1, 0)),
            Opcode::Txq => Lod::Size(argument(0, 0)),
            Opcode::Txd => Lod::Gradients(gradient(1), gradient(2)),
            _ if self.program.interface.stage == Stage::Vertex => Lod::Zero,
            Opcode::Txb | Opcode::Txb2 => Lod::Bias(argument(1, 0)),
            _ => Lod::Implicit,
        };
        let task = Task::Sample {
            sampler,
            coords: [0, 1, 2, 3].map(|axis| argument(0, axis)),
            reference: reference.map(|axis| argument(0, axis)),
            lod: self.note_lod(sampler, lod),
            offset,
            components: self.components[value.index()],
        };
        self.call(task, &args, true)
    }

    pub(super) fn note_lod(&mut self, sampler: u32, lod: Lod<u8>) -> Lod<u8> {
        let implicit = &mut self.layout.implicit_lod_samplers;
        if lod.needs_quads() && !implicit.contains(&sampler) {
            implicit.push(sampler);
        }
        lod
    }

    fn extract(&mut self, tuple: Value, component: u8) -> Operand {
        match self.program[tuple].op {
            Op::FramebufferFetch(register) => {
                self.input(Input::Framebuffer { register, component })
            }
            _ => self.operand(tuple).row(component),
        }
    }

    fn kill(&mut self, condition: Value) {
        let (discarded, truth) = (self.reserved(Reserved::Discarded), self.truth(condition));
        let lanes = self.mask.map_or(truth, |mask| self.builder.band(mask, truth));
        let all = self.builder.bor(discarded.into(), lanes);
        self.builder.store(discarded, all);
    }

    fn load_uniform(&mut self, element: Element, index: Operand) -> Operand {
        let array = self.program.array(element);
        assert!(array.first + array.len <= self.first_derived, "a preamble makes no array");
        let index = self.clamped_index(element, index, array.len);
        if index.is_wide() {
            let task =
                Task::GatherConstants { first: array.first as usize, component: element.component };
            return self.call(task, &[index], true);
        }
        let bytes = self.scaled(index, size_of::<Vec4>() as u32);
        self.builder.load_element(self.constant(array.first, element.component), bytes)
    }

    fn load(&mut self, element: Element, index: Operand) -> Operand {
        let (first, index) = self.temporary(element, index);
        if index.is_wide() {
            return self.call(Task::Gather { first }, &[index], true);
        }
        let bytes = self.scaled(index, ROW_BYTES as u32);
        self.builder.load_element(Cell { place: Place::row(Base::Frame, first), wide: true }, bytes)
    }

    fn store(&mut self, element: Element, index: Operand, mut value: Operand) {
        let (first, index) = self.temporary(element, index);
        if index.is_wide() {
            self.call(Task::Scatter { first }, &[index, value], true);
            return;
        }
        let (place, bytes) = (Place::row(Base::Frame, first), self.scaled(index, ROW_BYTES as u32));
        if let Some(mask) = self.mask {
            let old = self.builder.load_element(Cell { place, wide: true }, bytes);
            value = self.builder.select(mask, value, old);
        }
        self.builder.store_element(place, bytes, value);
    }

    /// The first row of one component of a `TEMP` array, and the row to add.
    fn temporary(&mut self, element: Element, index: Operand) -> (usize, Operand) {
        let len = self.program.array(element).len;
        let rows = self.arrays.entry((element.array, element.component));
        let first = *rows.or_insert_with(|| self.builder.frame.reserve(len as usize));
        (first, self.clamped_index(element, index, len))
    }

    pub(super) fn clamped_index(&mut self, element: Element, index: Operand, len: u32) -> Operand {
        let last = len as i32 - 1;
        let sum = match index {
            Operand::Literal(index) => {
                return Operand::Literal(
                    element.offset.wrapping_add_unsigned(index).clamp(0, last) as u32,
                );
            }
            _ if element.offset == 0 => index,
            _ => self.builder.iadd(index, Operand::Literal(element.offset.cast_unsigned())),
        };
        self.builder.clamp(sum, 0, last)
    }

    /// `index` times a power of two.
    fn scaled(&mut self, index: Operand, size: u32) -> Operand {
        match index {
            Operand::Literal(index) => Operand::Literal(index * size),
            _ => self.builder.ishl(index, size.ilog2()),
        }
    }

    /// Has the runtime do `task`, and returns the first row of its result.
    pub(super) fn call(&mut self, task: Task, args: &[Operand], wide: bool) -> Operand {
        let mask = self.mask.filter(|_| task.needs_mask());
        let mut places: Vec<_> =
            args.iter().chain(&mask).map(|&arg| self.builder.in_row(arg)).collect();
        self.builder.ask(&places);
        let mask = mask.and_then(|_| places.pop());
        let frame = &mut self.builder.frame;
        let result = Place::Variable(frame.variable(task.result_rows(), frame.segment()), 0);
        self.services.push(Service { task, args: places, mask, result });
        Cell { place: result, wide }.into()
    }
}
