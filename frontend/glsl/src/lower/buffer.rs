//! Reads values from uniform buffers, where they lie as `std140` says.

use tilepipe_ir::{Opcode, Src};

use super::Lowerer;
use crate::emit::{Operand, Value};
use crate::limits::recurse;
use crate::types::{Numeric, Order, Scalar, Type};

impl Lowerer<'_, '_> {
    /// Appends to `value` the `ty` that lies `offset` bytes after the register `start`.
    pub(super) fn read_buffer(
        &mut self,
        start: Src,
        offset: u32,
        ty: &Type,
        order: Order,
        value: &mut Value,
    ) {
        match *ty {
            Type::Numeric(Numeric { scalar, columns, rows })
                if columns > 1 && order == Order::RowMajor =>
            {
                let rows = (0..rows.into()).map(|row: u32| offset + 16 * row);
                let rows: Value =
                    rows.map(|at| self.read_vector(start, at, scalar, columns)).collect();
                for column in 0..columns {
                    let entries: Value = rows.iter().map(|row| row.component(column)).collect();
                    value.push(self.emitter.gather(&entries));
                }
            }
            Type::Numeric(Numeric { scalar, columns, rows }) => {
                for column in 0..u32::from(columns) {
                    value.push(self.read_vector(start, offset + 16 * column, scalar, rows));
                }
            }
            Type::Array(ref element, len) => {
                for index in 0..len.unwrap_or(0) {
                    let at = offset + index * element.stride(order);
                    self.read_buffer(start, at, element, order, value);
                }
            }
            Type::Struct(ref structure) => {
                for field in &structure.fields {
                    let (at, order) = field.in_block(order);
                    recurse(|| self.read_buffer(start, offset + at, &field.ty, order, value));
                }
            }
            Type::Void | Type::Sampler(_) => {}
        }
    }

    fn read_vector(&mut self, start: Src, offset: u32, scalar: Scalar, width: u8) -> Operand {
        let (sizes, slot) =
            (&mut self.emitter.builder.shader.uniform_buffers, usize::from(start.buffer));
        sizes.resize(sizes.len().max(slot), 0);
        sizes[slot - 1] = self.uniforms.blocks.registers(start.buffer);
        let register = Operand::register(Src { index: offset / 16, ..start }, scalar, 4);
        let vector = register.slice((offset % 16 / 4) as u8, width);
        match scalar {
            // Any word but zero is true.
            Scalar::Bool => self.emitter.op(Opcode::Usne, &[vector, Operand::uint(0)]),
            Scalar::Float | Scalar::Int | Scalar::Uint => vector,
        }
    }
}
