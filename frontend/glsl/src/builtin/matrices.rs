//! The built-in functions of matrices.

use smallvec::smallvec;
use tilepipe_ir::Opcode;

use crate::emit::{Emitter, Operand, Value};

pub fn component_product(e: &mut Emitter, x: &[Value]) -> Value {
    x[0].iter().zip(&x[1]).map(|(&a, &b)| e.mul(a, b)).collect()
}

pub fn outer(e: &mut Emitter, x: &[Value]) -> Value {
    x[1][0].components().map(|weight| e.mul(x[0][0], weight)).collect()
}

pub fn transpose(e: &mut Emitter, x: &[Value]) -> Value {
    let row = |row| x[0].iter().map(|column| column.component(row)).collect::<Value>();
    (0..x[0][0].width).map(|index| e.gather(&row(index))).collect()
}

pub fn determinant(e: &mut Emitter, x: &[Value]) -> Value {
    smallvec![Minors::new(&x[0]).whole(e)]
}

/// The cofactors, transposed and divided by the determinant.
pub fn inverse(e: &mut Emitter, x: &[Value]) -> Value {
    let (mut minors, size) = (Minors::new(&x[0]), x[0][0].width);
    let (all, determinant) = (minors.all(), minors.whole(e));
    let scale = e.op(Opcode::Rcp, &[determinant]);
    let column = |column: u8| {
        let cofactor = |row: u8| {
            let minor = minors.of(e, all & !(1 << row), all & !(1 << column));
            if (row + column).is_multiple_of(2) { minor } else { -minor }
        };
        let cofactors: Value = (0..size).map(cofactor).collect();
        let cofactors = e.gather(&cofactors);
        e.mul(cofactors, scale)
    };
    (0..size).map(column).collect()
}

/// The determinants of a square matrix's parts, each computed once.
struct Minors<'m> {
    matrix: &'m [Operand],
    known: Vec<([u8; 2], Operand)>,
}

impl<'m> Minors<'m> {
    fn new(matrix: &'m [Operand]) -> Self {
        Self { matrix, known: Vec::new() }
    }

    /// A bit for each column, or for each row.
    fn all(&self) -> u8 {
        (1 << self.matrix.len()) - 1
    }

    fn whole(&mut self, e: &mut Emitter) -> Operand {
        self.of(e, self.all(), self.all())
    }

    /// That of these sets of columns and rows, expanded along the first of the columns.
    fn of(&mut self, e: &mut Emitter, columns: u8, rows: u8) -> Operand {
        let (first, others) =
            (self.matrix[columns.trailing_zeros() as usize], columns & (columns - 1));
        if others == 0 {
            return first.component(rows.trailing_zeros() as u8);
        } else if let Some(&(_, minor)) = self.known.iter().find(|(of, _)| *of == [columns, rows]) {
            return minor;
        }
        let mut sum = None;
        for (position, row) in (0..4).filter(|row| rows >> row & 1 != 0).enumerate() {
            let entry =
                if position % 2 == 0 { first.component(row) } else { -first.component(row) };
            let rest = self.of(e, others, rows & !(1 << row));
            sum = Some(match sum {
                Some(sum) => e.mad(entry, rest, sum),
                None => e.mul(entry, rest),
            });
        }
        let minor = sum.expect("there are as many rows as columns");
        self.known.push(([columns, rows], minor));
        minor
    }
}
