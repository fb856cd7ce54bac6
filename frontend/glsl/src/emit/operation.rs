//! The operators of the language.

use smallvec::smallvec;
use tilepipe_ir::Opcode;

use super::{Emitter, Operand, Value};
use crate::builtin::BuiltIn;
use crate::types::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Xor,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
}

impl BinaryOperator {
    const SYMBOLS: [(Self, &str); 19] = [
        (Self::Add, "+"),
        (Self::Subtract, "-"),
        (Self::Multiply, "*"),
        (Self::Divide, "/"),
        (Self::Less, "<"),
        (Self::LessEqual, "<="),
        (Self::Greater, ">"),
        (Self::GreaterEqual, ">="),
        (Self::Equal, "=="),
        (Self::NotEqual, "!="),
        (Self::And, "&&"),
        (Self::Or, "||"),
        (Self::Xor, "^^"),
        (Self::Remainder, "%"),
        (Self::BitAnd, "&"),
        (Self::BitOr, "|"),
        (Self::BitXor, "^"),
        (Self::ShiftLeft, "<<"),
        (Self::ShiftRight, ">>"),
    ];

    pub fn from_symbol(symbol: &str) -> Option<Self> {
        Self::SYMBOLS.iter().find(|(_, known)| *known == symbol).map(|(operator, _)| *operator)
    }

    pub fn symbol(self) -> &'static str {
        Self::SYMBOLS[self as usize].1
    }
}

/// A function of its operands' values alone.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Negate,
    Not,
    /// `~`
    Complement,
    Binary(BinaryOperator),
    /// A constructor or an implicit conversion.
    Construct,
    BuiltIn(&'static BuiltIn),
}

impl Emitter {
    /// Applies `operation` to operands of types that the checker accepts for it.
    pub fn apply(&mut self, operation: Operation, result: &Type, operands: &[Value]) -> Value {
        match operation {
            Operation::Negate => operands[0].iter().map(|&column| self.negate(column)).collect(),
            Operation::Not | Operation::Complement => smallvec![self.op(Opcode::Not, &operands[0])],
            Operation::Binary(operator) => self.binary(operator, &operands[0], &operands[1]),
            Operation::Construct => self.construct(result, operands),
            Operation::BuiltIn(function) => function.emit(self, operands),
        }
    }

    fn negate(&mut self, value: Operand) -> Operand {
        if value.scalar == Scalar::Float { -value } else { self.op(Opcode::Ineg, &[value]) }
    }

    pub fn binary(&mut self, operator: BinaryOperator, a: &[Operand], b: &[Operand]) -> Value {
        let vectors = a[0].width > 1 && b[0].width > 1;
        if operator == BinaryOperator::Multiply && vectors && a.len().max(b.len()) > 1 {
            return self.matrix_product(a, b);
        }
        // A scalar has one operand, which meets every column of a matrix.
        let pairs = a.iter().cycle().zip(b.iter().cycle()).take(a.len().max(b.len()));
        let value: Value = pairs.map(|(&a, &b)| self.per_component(operator, a, b)).collect();
        match operator {
            BinaryOperator::Equal => smallvec![self.reduce(Opcode::And, &value)],
            BinaryOperator::NotEqual => smallvec![self.reduce(Opcode::Or, &value)],
            _ => value,
        }
    }

    pub fn per_component(&mut self, operator: BinaryOperator, a: Operand, b: Operand) -> Operand {
        use BinaryOperator as Binary;
        use Opcode::*;
        let (float, signed, unsigned, sources) = match operator {
            Binary::Add => (Add, Uadd, Uadd, [a, b]),
            Binary::Subtract => (Add, Uadd, Uadd, [a, self.negate(b)]),
            Binary::Multiply => (Mul, Umul, Umul, [a, b]),
            Binary::Divide => (Div, Idiv, Udiv, [a, b]),
            Binary::Less => (Fslt, Islt, Uslt, [a, b]),
            Binary::LessEqual => (Fsge, Isge, Usge, [b, a]),
            Binary::Greater => (Fslt, Islt, Uslt, [b, a]),
            Binary::GreaterEqual => (Fsge, Isge, Usge, [a, b]),
            Binary::Equal => (Fseq, Useq, Useq, [a, b]),
            Binary::NotEqual => (Fsne, Usne, Usne, [a, b]),
            Binary::And | Binary::BitAnd => (And, And, And, [a, b]),
            Binary::Or | Binary::BitOr => (Or, Or, Or, [a, b]),
            Binary::Xor | Binary::BitXor => (Xor, Xor, Xor, [a, b]),
            Binary::Remainder => (Mod, Mod, Umod, [a, b]),
            Binary::ShiftLeft => (Shl, Shl, Shl, [a, b]),
            Binary::ShiftRight => (Ishr, Ishr, Ushr, [a, b]),
        };
        let opcode = match a.scalar {
            Scalar::Float => float,
            Scalar::Int => signed,
            Scalar::Uint | Scalar::Bool => unsigned,
        };
        self.op(opcode, &sources)
    }

    fn matrix_product(&mut self, a: &[Operand], b: &[Operand]) -> Value {
        if let [row] = *a {
            let dots: Value = b.iter().map(|&column| self.dot(row, column)).collect();
            return smallvec![self.gather(&dots)];
        }
        let transform = |&vector: &Operand| {
            let first = self.mul(a[0], vector.component(0));
            let terms = a.iter().zip(vector.components()).skip(1);
            terms.fold(first, |sum, (&column, weight)| self.mad(column, weight, sum))
        };
        b.iter().map(transform).collect()
    }
}
