//! Parts of variables: fields, swizzles and subscripts, and loads and stores through them.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};
use tilepipe_ir::{Array, Dst, File, Indirect, Opcode, Src, Swizzle};

use super::Lowerer;
use crate::diagnostic::Result;
use crate::emit::{Operand, Source, Value};
use crate::tree::{Constant, Effect, ExpressionId, ExpressionKind};
use crate::types::{Extent, Field, Order, Scalar, Type};

#[derive(Clone)]
pub enum Root {
    Registers(File, Array),
    /// The uniform buffer in this slot, where matrices lie in this order.
    Buffer(u8, Order),
    Constant(Constant),
    /// A computed value that no variable holds.
    Value(Arc<[Operand]>),
}

#[derive(Clone)]
pub struct Place {
    pub root: Root,
    /// Registers from the start of the root, or bytes in a buffer.
    pub offset: u32,
    /// More registers, known only at run time, and the `ADDR` register that holds the same.
    pub run_time_offset: Option<(Operand, Indirect)>,
    pub lanes: Swizzle,
    /// An index into so many of `lanes`, known only at run time.
    pub run_time_lane: Option<(Operand, u8)>,
    /// Each `SAMP` register at which the place may start, with the boolean that says so.
    pub samplers: SmallVec<[(Operand, u32); 1]>,
}

impl Place {
    fn new(root: Root) -> Self {
        Self {
            root,
            offset: 0,
            run_time_offset: None,
            lanes: Swizzle::XYZW,
            run_time_lane: None,
            samplers: SmallVec::new(),
        }
    }

    pub fn registers(file: File, registers: Array) -> Self {
        Self::new(Root::Registers(file, registers))
    }

    pub fn in_buffer(slot: u8, order: Order) -> Self {
        Self::new(Root::Buffer(slot, order))
    }

    pub fn with_sampler(self, first: u32) -> Self {
        self.with_samplers(smallvec![(Operand::bool(true), first)])
    }

    pub fn with_samplers(self, samplers: SmallVec<[(Operand, u32); 1]>) -> Self {
        Self { samplers, ..self }
    }

    /// Whether no assignment can change what it holds.
    pub fn is_immutable(&self) -> bool {
        match &self.root {
            Root::Registers(file, _) => *file == File::Const,
            Root::Buffer(..) | Root::Constant(_) => true,
            Root::Value(_) => false,
        }
    }

    fn enter(&mut self, field: &Field) {
        let Root::Buffer(_, order) = &mut self.root else { return self.advance(field.offset) };
        let (offset, own_order) = field.in_block(*order);
        (self.offset, *order) = (self.offset + offset, own_order);
    }

    pub fn advance(&mut self, by: Extent) {
        self.offset += by.registers;
        self.samplers.iter_mut().for_each(|(_, sampler)| *sampler += by.samplers);
    }

    fn indirect(&self) -> Option<Indirect> {
        self.run_time_offset.map(|(_, indirect)| indirect)
    }

    /// The whole of its `register`th register.
    fn register(&self, register: u32, scalar: Scalar) -> Operand {
        let offset = self.offset + register;
        match self.root {
            Root::Constant(ref value) | Root::Value(ref value) => value[offset as usize],
            Root::Buffer(..) => unreachable!("a buffer is read by its layout"),
            Root::Registers(file, Array { first, .. }) => {
                let src = Src { indirect: self.indirect(), ..Src::new(file, first + offset) };
                Operand::register(src, scalar, 4)
            }
        }
    }
}

impl Lowerer<'_, '_> {
    /// Evaluates the indices in an expression, but does not yet read the variable.
    pub(super) fn place(&mut self, id: ExpressionId) -> Result<Place> {
        let module = self.module();
        self.descend(|this| match module[id].kind {
            ExpressionKind::Variable(variable) => this.variable(variable),
            ExpressionKind::Constant(ref value) => Ok(Place::new(Root::Constant(value.clone()))),
            ExpressionKind::Field(base, position) => {
                let mut place = this.place(base)?;
                place.enter(&module[base].ty.fields()[position]);
                Ok(place)
            }
            ExpressionKind::Swizzle(base, lanes) => {
                let place = this.place(base)?;
                let place = this.out_of_buffer(place, &module[base].ty);
                Ok(Place { lanes: place.lanes.then(lanes), ..place })
            }
            ExpressionKind::Subscript(base, index) => {
                let mut place = this.place(base)?;
                if let (Root::Value(value), Effect::Writes) = (&place.root, module[index].effect) {
                    place.root = Root::Value(this.snapshot(value)[..].into());
                }
                let index = this.operand(index)?;
                this.at_line_of(id);
                Ok(this.subscript(place, &module[base].ty, index))
            }
            ExpressionKind::Sequence(first, second) if module[id].ty.contains_sampler() => {
                this.value(first)?;
                this.place(second)
            }
            _ => Ok(Place::new(Root::Value(this.value(id)?[..].into()))),
        })
    }

    /// The registers of `place` themselves, so a later store changes the result.
    pub(super) fn load(&mut self, place: &Place, ty: &Type) -> Value {
        let mut value = Value::new();
        if let Root::Buffer(slot, order) = place.root {
            let start =
                Src { buffer: slot, indirect: place.indirect(), ..Src::new(File::Const, 0) };
            self.read_buffer(start, place.offset, ty, order, &mut value);
            self.work += value.len();
            return value;
        }
        ty.for_each_register(&mut |scalar, width| {
            let width = place.run_time_lane.map_or(width, |(_, len)| len);
            value.push(place.register(value.len() as u32, scalar).swizzled(place.lanes, width));
        });
        self.work += value.len();
        if let Some((index, len)) = place.run_time_lane {
            let (vector, chosen) = (value[0], self.lane_mask(index, len));
            value[0] = (1..len).fold(vector.component(0), |other, lane| {
                self.emitter.select(chosen.component(lane), vector.component(lane), other)
            });
        }
        value
    }

    /// The value of a place in a buffer. Any other place stays as it is.
    pub(super) fn out_of_buffer(&mut self, place: Place, ty: &Type) -> Place {
        let Root::Buffer(..) = place.root else { return place };
        Place::new(Root::Value(self.load(&place, ty)[..].into()))
    }

    /// A vector of `len` booleans, of which the `index`th is true.
    fn lane_mask(&mut self, index: Operand, len: u8) -> Operand {
        let lanes = Operand::new(Source::Constant([0, 1, 2, 3]), Scalar::Int, len);
        self.emitter.op(Opcode::Useq, &[index, lanes])
    }

    pub(super) fn store(&mut self, place: &Place, value: &[Operand]) {
        let Root::Registers(file, array) = place.root else {
            unreachable!("the checker lets only variables be assigned to")
        };
        let mut value = Value::from_slice(value);
        if let Some((index, len)) = place.run_time_lane {
            let old = place.register(0, value[0].scalar).swizzled(place.lanes, len);
            let chosen = self.lane_mask(index, len);
            value[0] = self.emitter.select(chosen, value[0], old);
        }
        // In `m = mat2(m[1], m[0])`, the first move would overwrite the second's source.
        for operand in value.iter_mut().skip(1) {
            if let Source::Register(src) = operand.source
                && (array.first..array.first + array.len).contains(&src.index)
            {
                *operand = self.emitter.snapshot(*operand);
            }
        }
        for (index, operand) in (array.first + place.offset..).zip(value) {
            let dst = Dst { indirect: place.indirect(), ..Dst::new(file, index) };
            self.emitter.store_lanes(dst, place.lanes, operand);
        }
    }
}
