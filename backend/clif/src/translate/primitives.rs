//! The operations of the dialect, on [`Operand`]s. A truth is all ones or all zeros.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, I32};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};
use cranelift_frontend::FunctionBuilder;

use super::builder::{Builder, Operand, shaped};

pub const FALSE: Operand = Operand::Literal(0);
pub const TRUE: Operand = Operand::Literal(!0);

/// Declares methods that are each the Cranelift instruction of the same name.
macro_rules! instructions {
    ($lane:ident: $($name:ident($($arg:ident)*))*) => {$(
        pub fn $name(&mut self, $($arg: Operand),*) -> Operand {
            self.compute($lane, [$($arg),*], |function, [$($arg),*]| function.ins().$name($($arg),*))
        }
    )*};
}

/// The same for shifts by a literal.
macro_rules! shifts {
    ($($name:ident)*) => {$(
        pub fn $name(&mut self, a: Operand, count: u32) -> Operand {
            self.compute(I32, [a], |function, [a]| {
                let count = function.ins().iconst(I32, i64::from(count & 31));
                function.ins().$name(a, count)
            })
        }
    )*};
}

impl Builder<'_, '_> {
    instructions!(F32: fadd(a b) fsub(a b) fmul(a b) fdiv(a b) fma(a b c) sqrt(a) fneg(a) fabs(a));
    instructions!(F32: floor(a) ceil(a) trunc(a) nearest(a));
    instructions!(I32: iadd(a b) isub(a b) imul(a b) smin(a b) smax(a b) umin(a b) umax(a b));
    instructions!(I32: band(a b) bor(a b) bxor(a b) bnot(a));
    shifts!(ishl ushr sshr);

    /// What `a` is now, even if it is a cell that changes later.
    pub fn snapshot(&mut self, a: Operand) -> Operand {
        self.compute(F32, [a], |_, [a]| a)
    }

    /// `a & !b`.
    pub fn and_not(&mut self, a: Operand, b: Operand) -> Operand {
        let complement = self.bnot(b);
        self.band(a, complement)
    }

    pub fn fcmp(&mut self, condition: FloatCC, a: Operand, b: Operand) -> Operand {
        self.compute(F32, [a, b], |function, [a, b]| {
            let result = function.ins().fcmp(condition, a, b);
            truth(function, result)
        })
    }

    /// `a < b`, ordered.
    pub fn less(&mut self, a: Operand, b: Operand) -> Operand {
        self.fcmp(FloatCC::LessThan, a, b)
    }

    /// `a == b` on the bits.
    pub fn equal(&mut self, a: Operand, b: Operand) -> Operand {
        self.icmp(IntCC::Equal, a, b)
    }

    /// Signed `a > b`.
    pub fn greater(&mut self, a: Operand, b: Operand) -> Operand {
        self.icmp(IntCC::SignedGreaterThan, a, b)
    }

    fn icmp(&mut self, condition: IntCC, a: Operand, b: Operand) -> Operand {
        self.compute(I32, [a, b], |function, [a, b]| {
            let result = function.ins().icmp(condition, a, b);
            truth(function, result)
        })
    }

    /// `mask ? a : b`.
    pub fn select(&mut self, mask: Operand, a: Operand, b: Operand) -> Operand {
        match (a, b) {
            _ if a == b => a,
            (_, FALSE) => self.band(mask, a),
            (FALSE, _) => self.and_not(b, mask),
            (TRUE, _) => self.bor(mask, b),
            _ => self.compute(I32, [mask, a, b], |function, [mask, a, b]| {
                function.ins().bitselect(mask, a, b)
            }),
        }
    }

    /// `a < b ? a : b`.
    pub fn min(&mut self, a: Operand, b: Operand) -> Operand {
        self.compute(F32, [a, b], |function, [a, b]| pick_if_less(function, [a, b], [a, b]))
    }

    /// `a > b ? a : b`.
    pub fn max(&mut self, a: Operand, b: Operand) -> Operand {
        self.compute(F32, [a, b], |function, [a, b]| pick_if_less(function, [b, a], [a, b]))
    }

    /// Truncates; NaN and values out of range give the least integer.
    pub fn float_to_int(&mut self, a: Operand) -> Operand {
        let ty = shaped(I32, a.is_wide());
        self.compute(F32, [a], |function, [a]| function.ins().x86_cvtt2dq(ty, a))
    }

    pub fn int_to_float(&mut self, a: Operand) -> Operand {
        let ty = shaped(F32, a.is_wide());
        self.compute(I32, [a], |function, [a]| function.ins().fcvt_from_sint(ty, a))
    }
}

fn type_of(function: &FunctionBuilder<'_>, value: Value) -> Type {
    function.func.dfg.value_type(value)
}

/// A comparison of scalars gives 1 for true.
fn truth(function: &mut FunctionBuilder<'_>, comparison: Value) -> Value {
    if type_of(function, comparison).is_vector() {
        comparison
    } else {
        function.ins().bmask(I32, comparison)
    }
}

/// `left < right ? a : b`, spelled so that both generators make it one instruction.
fn pick_if_less(
    function: &mut FunctionBuilder<'_>,
    [left, right]: [Value; 2],
    [a, b]: [Value; 2],
) -> Value {
    let (less, ty) = (function.ins().fcmp(FloatCC::LessThan, left, right), type_of(function, a));
    if !ty.is_vector() {
        return function.ins().select(less, a, b);
    }
    let mask = function.ins().bitcast(ty, MemFlagsData::new(), less);
    function.ins().bitselect(mask, a, b)
}
