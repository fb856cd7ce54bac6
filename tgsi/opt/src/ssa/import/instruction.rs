//! TGSI to SSA: one vec4 instruction becomes a value for each component that it writes.

use smallvec::SmallVec;
use tilepipe_ir::{AddressSpace, Array, Dst, File, Instruction, Opcode, Shape, Src, Width};

use super::Importer;
use super::layout::array_holding;
use crate::ssa::{Element, Node, Op, Origin, Value};

type Values = SmallVec<[Value; 12]>;

/// The instruction's operation: at its width if there is such an operation, and else at 32 bits.
fn own_op(instruction: &Instruction) -> Op {
    Op::at(instruction.opcode, instruction.width).unwrap_or(Op::Alu(instruction.opcode))
}

impl Importer<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction, nodes: &mut Vec<Node>) {
        let Some(dst) = instruction.dst else {
            if instruction.opcode.info().shape == Shape::Discard {
                self.discard(instruction.src.first(), nodes);
            }
            return;
        };
        let mut results = self.results(instruction, dst, nodes);
        if own_op(instruction).width() != instruction.width {
            self.apply(Op::Half(Opcode::Mov), &mut results, dst, nodes);
        }
        if instruction.saturate {
            self.apply(Op::Saturate, &mut results, dst, nodes);
        }
        for (result, lane) in results.into_iter().zip(dst.mask.components()) {
            match self.element(&dst.as_src(), lane as u8) {
                Some((element, index)) => {
                    self.emit(Op::Store(element), &[index, result], lane, nodes);
                }
                None => self.current[self.layout.variable(dst.file, dst.index, lane)] = result,
            }
        }
    }

    /// Passes each result through `op`; one that several components share, only once.
    fn apply(&mut self, op: Op, results: &mut Values, dst: Dst, nodes: &mut Vec<Node>) {
        let mut last = None;
        for (result, lane) in results.iter_mut().zip(dst.mask.components()) {
            let after = match last {
                Some((before, after)) if before == *result => after,
                _ => self.emit(op, &[*result], lane, nodes),
            };
            last = Some((std::mem::replace(result, after), after));
        }
    }

    /// The condition of an `IF` or a `UIF`.
    pub(super) fn condition(&mut self, instruction: &Instruction, nodes: &mut Vec<Node>) -> Value {
        let value = self.read(&instruction.src[0], 0, nodes);
        if instruction.opcode == Opcode::Uif {
            return value;
        }
        let zero = self.program.constant(0);
        self.emit(Opcode::Fsne, &[value, zero], 0, nodes)
    }

    /// One value for each component of the write mask.
    fn results(&mut self, instruction: &Instruction, dst: Dst, nodes: &mut Vec<Node>) -> Values {
        let lanes = dst.mask.components();
        let whole = match instruction.opcode.info().shape {
            Shape::Scalar => self.reduction(instruction, 1, dst, nodes),
            Shape::Dot(count) => self.reduction(instruction, count.into(), dst, nodes),
            Shape::Pack => self.reduction(instruction, 2, dst, nodes),
            Shape::Unpack => return self.unpack(instruction, dst, nodes),
            Shape::Texture => self.sample(instruction, nodes),
            Shape::FramebufferFetch => {
                self.emit(Op::FramebufferFetch(instruction.src[0].index), &[], 0, nodes)
            }
            _ => return lanes.map(|lane| self.component(instruction, lane, nodes)).collect(),
        };
        if !self.program[whole].op.is_tuple() {
            return lanes.map(|_| whole).collect();
        }
        let (source, swizzle) = (instruction.src[0], instruction.opcode == Opcode::Fbfetch);
        let component = |lane: usize| if swizzle { source.swizzle.0[lane] } else { lane as u8 };
        lanes.map(|lane| self.emit(Op::Extract(component(lane)), &[whole], lane, nodes)).collect()
    }

    /// One result from the first `count` components of each source.
    fn reduction(
        &mut self,
        instruction: &Instruction,
        count: usize,
        dst: Dst,
        nodes: &mut Vec<Node>,
    ) -> Value {
        let mut args = Values::new();
        for src in &instruction.src {
            args.extend((0..count).map(|lane| self.read(src, lane, nodes)));
        }
        self.emit(own_op(instruction), &args, dst.mask.components().next().unwrap_or(0), nodes)
    }

    fn unpack(&mut self, instruction: &Instruction, dst: Dst, nodes: &mut Vec<Node>) -> Values {
        let word = self.read(&instruction.src[0], 0, nodes);
        let mut halves = [None; 2];
        let half = |lane: usize| {
            *halves[lane % 2].get_or_insert_with(|| {
                let mut low = word;
                if lane % 2 == 1 {
                    let args = [word, self.program.constant(16)];
                    low = self.emit(Opcode::Ushr, &args, lane, nodes);
                }
                self.emit(Opcode::Up2h, &[low], lane, nodes)
            })
        };
        dst.mask.components().map(half).collect()
    }

    fn component(
        &mut self,
        instruction: &Instruction,
        lane: usize,
        nodes: &mut Vec<Node>,
    ) -> Value {
        let mut args = Values::new();
        for src in &instruction.src {
            args.push(self.read(src, lane, nodes));
        }
        let comparison = match instruction.opcode {
            Opcode::Mov | Opcode::Uarl if instruction.width == Width::Full => return args[0],
            Opcode::Arl => {
                let floor = self.emit(Opcode::Flr, &args, lane, nodes);
                return self.emit(Opcode::F2i, &[floor], lane, nodes);
            }
            Opcode::Cmp => {
                let zero = self.program.constant(0);
                args[0] = self.emit(Opcode::Fslt, &[args[0], zero], lane, nodes);
                return self.emit(Opcode::Ucmp, &args, lane, nodes);
            }
            Opcode::Slt | Opcode::Sgt => Opcode::Fslt,
            Opcode::Sge | Opcode::Sle => Opcode::Fsge,
            Opcode::Seq => Opcode::Fseq,
            Opcode::Sne => Opcode::Fsne,
            _ => return self.emit(own_op(instruction), &args, lane, nodes),
        };
        if matches!(instruction.opcode, Opcode::Sgt | Opcode::Sle) {
            args.reverse();
        }
        let holds = self.emit(comparison, &args, lane, nodes);
        let args = [holds, self.program.float(1.0), self.program.float(0.0)];
        self.emit(Opcode::Ucmp, &args, lane, nodes)
    }

    fn sample(&mut self, instruction: &Instruction, nodes: &mut Vec<Node>) -> Value {
        let (sampler, vectors) = instruction.src.split_last().expect("a sample has a sampler");
        let opcode = instruction.opcode;
        let count = if opcode == Opcode::Txq { 1 } else { self.program.coordinates(sampler.index) };
        let vectors = if opcode == Opcode::Txb2 { &vectors[..1] } else { vectors };
        let mut args = Values::new();
        for (position, src) in vectors.iter().enumerate() {
            // A layer and a shadow reference have no gradient.
            let needed = self.shader.components_needed(instruction, position);
            for lane in 0..count {
                let value = needed.contains(lane).then(|| self.read(src, lane, nodes));
                args.push(value.unwrap_or_else(|| self.program.constant(0)));
            }
        }
        match opcode {
            Opcode::Txp | Opcode::Txb | Opcode::Txl | Opcode::Txf => {
                args.push(self.read(&vectors[0], 3, nodes));
            }
            Opcode::Txb2 => args.push(self.read(&instruction.src[1], 0, nodes)),
            _ => {}
        }
        self.emit(Op::Sample(opcode, sampler.index, instruction.offset), &args, 0, nodes)
    }

    fn discard(&mut self, tested: Option<&Src>, nodes: &mut Vec<Node>) {
        let mut condition = None;
        for (src, lane) in tested.into_iter().flat_map(|src| (0..4).map(move |lane| (src, lane))) {
            if !src.swizzle.0[..lane].contains(&src.swizzle.0[lane]) {
                let args = [self.read(src, lane, nodes), self.program.constant(0)];
                let below = self.emit(Opcode::Fslt, &args, lane, nodes);
                let either = condition.map(|any| self.emit(Opcode::Or, &[any, below], 0, nodes));
                condition = either.or(Some(below));
            }
        }
        let condition = condition.unwrap_or_else(|| self.program.constant(!0));
        self.emit(Op::Kill, &[condition], 0, nodes);
    }

    fn read(&mut self, src: &Src, lane: usize, nodes: &mut Vec<Node>) -> Value {
        let component = src.swizzle.0[lane];
        let mut value = match (src.file, self.element(src, component)) {
            (File::Temp, Some((element, at))) => self.emit(Op::Load(element), &[at], lane, nodes),
            (_, Some((element, at))) => self.emit(Op::LoadUniform(element), &[at], lane, nodes),
            (File::Input, _) => self.program.leaf(Op::Input(src.index, component)),
            (File::Const, _) => self.program.leaf(Op::Uniform(src.index, component)),
            (File::SystemValue, _) => self.program.leaf(Op::SystemValue(src.index)),
            (File::Imm, _) => {
                let literal = self.shader.immediates[src.index as usize];
                self.program.constant(literal[usize::from(component)])
            }
            _ => self.current[self.layout.variable(src.file, src.index, component.into())],
        };
        if src.absolute {
            value = self.emit(Op::Abs, &[value], lane, nodes);
        }
        if src.negate {
            value = self.emit(Op::Neg, &[value], lane, nodes);
        }
        value
    }

    /// The array element and the index that `operand` names, if it is in memory.
    #[inline]
    fn element(&mut self, operand: &Src, component: u8) -> Option<(Element, Value)> {
        let space = operand.space()?;
        let holding = |arrays: &[Array]| {
            array_holding(arrays, operand.index).map(|array| (array, arrays[array].first))
        };
        let (array, first) = match space {
            AddressSpace::Private => holding(&self.layout.memory)?,
            AddressSpace::Constants if operand.indirect.is_none() => return None,
            AddressSpace::Constants => holding(&self.program.interface.constant_arrays)?,
            AddressSpace::UniformBuffer(_) => (0, 0),
        };
        let offset = (operand.index - first) as i32;
        let index = match operand.indirect {
            Some(indirect) => self.current[self.layout.address(indirect)],
            None => self.program.constant(0),
        };
        Some((Element { space, array: array as u16, component, offset }, index))
    }

    #[inline]
    fn emit(
        &mut self,
        op: impl Into<Op>,
        args: &[Value],
        lane: usize,
        nodes: &mut Vec<Node>,
    ) -> Value {
        self.program.append(nodes, op, args, Origin { lane: lane as u8, ..self.origin })
    }
}
