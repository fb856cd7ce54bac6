//! The standard layout of uniform blocks, by section 2.12.6.4 of OpenGL ES 3.0.

use super::{Numeric, Type};

/// The bytes of a register. Arrays, matrices and structs start on one and fill their last.
const REGISTER: u32 = 16;

/// Which of a matrix's vectors lie together in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    ColumnMajor,
    RowMajor,
}

impl Order {
    pub const ALL: [Self; 2] = [Self::ColumnMajor, Self::RowMajor];
}

/// The bytes that the fields of a struct have taken so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor(u32);

impl Cursor {
    /// The offset of a new field.
    pub fn place(&mut self, ty: &Type, order: Order) -> u32 {
        let alignment = match *ty {
            Type::Numeric(Numeric { columns: 1, rows, .. }) => {
                4 * u32::from(rows).next_power_of_two()
            }
            _ => REGISTER,
        };
        let offset = round_up(self.0, alignment);
        self.0 = offset.saturating_add(ty.bytes(order));
        offset
    }
}

impl Type {
    /// Its size in a uniform block.
    pub fn bytes(&self, order: Order) -> u32 {
        match self {
            Self::Void | Self::Sampler(_) => 0,
            Self::Numeric(Numeric { columns: 1, rows, .. }) => 4 * u32::from(*rows),
            Self::Numeric(matrix) => match order {
                Order::ColumnMajor => REGISTER * u32::from(matrix.columns),
                Order::RowMajor => REGISTER * u32::from(matrix.rows),
            },
            Self::Struct(structure) => round_up(structure.ends[order as usize].0, REGISTER),
            Self::Array(element, len) => element.stride(order).saturating_mul(len.unwrap_or(0)),
        }
    }

    /// The bytes from one to the next, in an array or as the columns of a matrix.
    pub fn stride(&self, order: Order) -> u32 {
        round_up(self.bytes(order), REGISTER)
    }
}

/// A type that overflows this is refused for its registers.
fn round_up(bytes: u32, alignment: u32) -> u32 {
    bytes.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}
