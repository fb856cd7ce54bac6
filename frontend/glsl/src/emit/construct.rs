//! Constructors and conversions.

use tilepipe_ir::Opcode;

use super::{Emitter, Operand, Value};
use crate::types::{Numeric, Scalar, Type};

impl Emitter {
    pub fn construct(&mut self, ty: &Type, arguments: &[Value]) -> Value {
        let Some(numeric) = ty.numeric() else {
            return arguments.iter().flatten().copied().collect();
        };
        match arguments {
            [only] if only[0].width == 1 => {
                let value = self.convert(only[0], numeric.scalar);
                if numeric.is_matrix() {
                    (0..numeric.columns).map(|c| self.diagonal(value, c, numeric.rows)).collect()
                } else {
                    Value::from_slice(&[value.first(numeric.rows)])
                }
            }
            [matrix] if matrix.len() > 1 && numeric.is_matrix() => self.resize(matrix, numeric),
            _ => self.fill(arguments, numeric),
        }
    }

    fn convert(&mut self, value: Operand, to: Scalar) -> Operand {
        use Scalar::{Bool, Float, Int, Uint};
        let zero = Operand::zero(value.scalar, 1);
        match (value.scalar, to) {
            (Float, Int) => self.op(Opcode::F2i, &[value]),
            (Float, Uint) => self.op(Opcode::F2u, &[value]),
            (Int, Float) => self.op(Opcode::I2f, &[value]),
            (Uint, Float) => self.op(Opcode::U2f, &[value]),
            (Float, Bool) => self.op(Opcode::Fsne, &[value, zero]),
            (Int | Uint, Bool) => self.op(Opcode::Usne, &[value, zero]),
            (Bool, Float | Int | Uint) => {
                self.select(value, Operand::one(to), Operand::zero(to, 1))
            }
            (Int | Uint, Int | Uint) | (Float, Float) | (Bool, Bool) => {
                Operand { scalar: to, ..value }
            }
        }
    }

    /// One column of a matrix with `value` on its diagonal.
    fn diagonal(&mut self, value: Operand, column: u8, rows: u8) -> Operand {
        let entry = |row| if row == column { value } else { Operand::float(0.0) };
        self.gather(&(0..rows).map(entry).collect::<Value>())
    }

    /// Crops `matrix`, or completes it from the identity.
    fn resize(&mut self, matrix: &[Operand], to: Numeric) -> Value {
        let column = |index: u8| {
            let identity = self.diagonal(Operand::float(1.0), index, to.rows);
            match matrix.get(usize::from(index)) {
                Some(given) if given.width >= to.rows => given.first(to.rows),
                Some(&given) => {
                    self.gather(&[given, identity.slice(given.width, to.rows - given.width)])
                }
                None => identity,
            }
        };
        (0..to.columns).map(column).collect()
    }

    /// Takes the components of `arguments` in order.
    fn fill(&mut self, arguments: &[Value], to: Numeric) -> Value {
        let (mut columns, mut parts, mut filled) = (Value::new(), Value::new(), 0);
        for argument in arguments.iter().flatten() {
            let mut taken = 0;
            while taken < argument.width && columns.len() < to.columns.into() {
                let count = (argument.width - taken).min(to.rows - filled);
                parts.push(self.convert(argument.slice(taken, count), to.scalar));
                taken += count;
                filled = (filled + count) % to.rows;
                if filled == 0 {
                    columns.push(self.gather(&parts));
                    parts.clear();
                }
            }
        }
        columns
    }
}
