//! Subscripts. Every index is clamped to its own array, matrix or vector when it is evaluated.

use tilepipe_ir::{Array, File, Indirect, Opcode, Swizzle, WriteMask};

use super::Lowerer;
use super::place::{Place, Root};
use crate::emit::Operand;
use crate::types::{Order, Type};

/// A constant array with more registers than a matrix is not copied each time that it is indexed.
const SMALLEST_TABLE: u32 = 5;

impl Lowerer<'_, '_> {
    pub(super) fn subscript(&mut self, mut place: Place, ty: &Type, index: Operand) -> Place {
        let (element, len) = ty.subscripted().expect("the checker has accepted the subscript");
        let (stride, len) = (element.extent(), len.unwrap_or(i32::MAX.cast_unsigned()));
        let constant = index.bits().map(|bits| bits[0].cast_signed().max(0).cast_unsigned());
        let constant = constant.map(|index| index.min(len - 1));
        if let Root::Buffer(slot, order) = &mut place.root {
            let bytes = element.stride(*order);
            // The parts of a vector and of a row-major matrix do not each start a register.
            let is_spread = ty.is_array() || !ty.is_vector() && *order == Order::ColumnMajor;
            match constant {
                _ if !is_spread => place = self.out_of_buffer(place, ty),
                Some(index) if ty.block().is_some() => *slot += index as u8,
                Some(index) => place.offset += index * bytes,
                None => {
                    let index = self.clamp(index, len);
                    self.move_at_run_time(&mut place, index, bytes / 16);
                }
            }
            if is_spread {
                return place;
            }
        }
        match (constant, ty.is_vector()) {
            (Some(lane), true) => place.lanes = place.lanes.then(Swizzle::splat(lane as u8)),
            (Some(index), false) => place.advance(stride.times(index)),
            (None, true) => place.run_time_lane = Some((self.clamp(index, len), len as u8)),
            (None, false) => {
                if stride.samplers > 0 {
                    self.choose_sampler(&mut place, index, len, stride.samplers);
                }
                if stride.registers > 0 {
                    self.choose_register(&mut place, index, len, stride.registers);
                }
            }
        }
        place
    }

    fn clamp(&mut self, index: Operand, len: u32) -> Operand {
        let raised = self.emitter.op(Opcode::Imax, &[index, Operand::int(0)]);
        self.emitter.op(Opcode::Imin, &[raised, Operand::int(len - 1)])
    }

    fn choose_sampler(&mut self, place: &mut Place, index: Operand, len: u32, stride: u32) {
        let index = self.clamp(index, len);
        let earlier = std::mem::take(&mut place.samplers);
        for element in 0..len {
            let chosen = self.emitter.op(Opcode::Useq, &[index, Operand::int(element)]);
            for &(condition, first) in &earlier {
                let both = self.emitter.op(Opcode::And, &[condition, chosen]);
                place.samplers.push((both, first + element * stride));
            }
        }
    }

    fn choose_register(&mut self, place: &mut Place, index: Operand, len: u32, stride: u32) {
        let (file, array) = match place.root {
            Root::Registers(file, array) => (file, array),
            Root::Buffer(..) => unreachable!("a buffer is indexed by its layout"),
            Root::Constant(ref value) | Root::Value(ref value) => {
                let (start, len) = (std::mem::take(&mut place.offset) as usize, len * stride);
                let (file, first) = self.lay_out(&value[start..][..len as usize]);
                (file, Array { first, len })
            }
        };
        place.root = Root::Registers(file, array);
        self.declare_array(file, array);
        // TGSI clamps to the whole variable, which is enough if each register is an element.
        let index = if array.len == len { index } else { self.clamp(index, len) };
        self.move_at_run_time(place, index, stride);
    }

    /// Puts `value` in consecutive registers, and returns the first.
    fn lay_out(&mut self, value: &[Operand]) -> (File, u32) {
        let len = value.len() as u32;
        self.work += value.len();
        if len >= SMALLEST_TABLE
            && let Some(bits) = value.iter().map(|operand| operand.bits()).collect()
            && let Some(first) = self.uniforms.table(bits)
        {
            return (File::Const, first);
        }
        let first = self.emitter.temps(len);
        self.emitter.store_all(first, value);
        (File::Temp, first)
    }

    /// Moves `place` on by `offset` times `stride` registers.
    fn move_at_run_time(&mut self, place: &mut Place, mut offset: Operand, stride: u32) {
        if stride > 1 {
            offset = self.emitter.op(Opcode::Umul, &[offset, Operand::int(stride)]);
        }
        if let Some((earlier, _)) = place.run_time_offset {
            offset = self.emitter.op(Opcode::Uadd, &[earlier, offset]);
        }
        let address = self.emitter.builder.address().masked(WriteMask::X);
        self.emitter.emit(Opcode::Uarl, Some(address), &[offset]);
        // The validator refuses a shader with more address registers than fit here.
        let indirect = Indirect { register: address.index as u16, component: 0 };
        place.run_time_offset = Some((offset, indirect));
    }

    fn declare_array(&mut self, file: File, array: Array) {
        if self.arrays.insert((file, array.first)) {
            let shader = &mut self.emitter.builder.shader;
            match file {
                File::Const => shader.constant_arrays.push(array),
                _ => shader.temp_arrays.push(array),
            }
        }
    }
}
