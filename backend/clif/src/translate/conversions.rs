//! Conversions that vector units lack: unsigned integers and binary16, to and from floats.

use cranelift_codegen::ir::condcodes::FloatCC;
use tilepipe_ir::math;

use super::arithmetic::{MANTISSA_BITS, SIGN};
use super::builder::Builder;
use super::builder::Operand::{self, Literal};

/// How many bits of a float's mantissa a binary16 lacks.
const DROPPED_BITS: u32 = 13;
const HALF_INFINITY: u32 = 0x7c00;

/// The ratio of a binary16 to the float with the same exponent field and mantissa.
pub const REBIAS: f32 = f32::from_bits(power_of_two(112).cast_unsigned());

/// The least and the greatest power of two that is a normal binary16, as a float's bits.
pub const HALF_EXPONENTS: [i32; 2] = [power_of_two(-14), power_of_two(15)];

/// Added to a float's bits, it gives a number whose last place is that of the binary16.
pub const HALF_STEP: u32 = DROPPED_BITS << MANTISSA_BITS;

const fn power_of_two(exponent: i32) -> i32 {
    (exponent + 127) << MANTISSA_BITS
}

impl Builder<'_, '_> {
    /// Each half converts exactly, so the sum is the only rounding.
    pub fn unsigned_to_float(&mut self, a: Operand) -> Operand {
        let halves = [self.ushr(a, 16), self.band(a, Literal(0xffff))];
        let [high, low] = halves.map(|half| self.int_to_float(half));
        self.fma(high, 65536.0.into(), low)
    }

    /// From 2³¹ on, the signed conversion gives just the top bit, and a second one gives the rest.
    pub fn float_to_unsigned(&mut self, a: Operand) -> Operand {
        let positive = self.max(a, 0.0.into());
        let excess = self.fsub(positive, 2_147_483_648.0.into());
        let [signed, rest] = [positive, excess].map(|number| self.float_to_int(number));
        let is_large = self.sshr(signed, 31);
        let rest = self.band(is_large, rest);
        let overflows = self.fcmp(FloatCC::GreaterThanOrEqual, a, 4_294_967_296.0.into());
        let sum = self.bor(signed, rest);
        self.bor(sum, overflows)
    }

    /// What [`tilepipe_ir::Width::round`] gives for 16 bits. Adding 2¹³ times a number's power of two
    /// pushes the 13 bits that a binary16 lacks out of the sum, which rounds them. The native
    /// generator looks for exactly these steps.
    pub fn round_to_half(&mut self, a: Operand) -> Operand {
        let (sign, size) = (self.band(a, SIGN), self.fabs(a));
        let power = self.band(a, f32::INFINITY.into());
        let power = self.clamp(power, HALF_EXPONENTS[0], HALF_EXPONENTS[1]);
        let addend = self.iadd(power, Literal(HALF_STEP));
        let sum = self.fadd(size, addend);
        let rounded = self.fsub(sum, addend);
        // From 2¹⁶ on, this overflows.
        let raised = self.fmul(rounded, REBIAS.into());
        let size = self.fmul(raised, REBIAS.recip().into());
        self.bor(size, sign)
    }

    pub fn pack_halves(&mut self, low: Operand, high: Operand) -> Operand {
        let [low, high] = [low, high].map(|number| self.pack_half(number));
        let high = self.ishl(high, 16);
        self.bor(low, high)
    }

    fn pack_half(&mut self, a: Operand) -> Operand {
        let size = self.fabs(a);
        let rounded = self.round_to_half(size);
        let rebiased = self.fmul(rounded, REBIAS.recip().into());
        let fields = self.ushr(rebiased, DROPPED_BITS);
        let fields = self.umin(fields, Literal(HALF_INFINITY));
        let sign = self.band(a, SIGN);
        let sign = self.ushr(sign, 16);
        let (number, is_nan) = (self.bor(fields, sign), self.fcmp(FloatCC::NotEqual, a, a));
        self.select(is_nan, Literal(math::HALF_NAN_BITS), number)
    }

    pub fn unpack_half(&mut self, a: Operand) -> Operand {
        let fields = self.band(a, Literal(0x7fff));
        let shifted = self.ishl(fields, DROPPED_BITS);
        let finite = self.fmul(shifted, REBIAS.into());
        let is_special = self.greater(fields, Literal(HALF_INFINITY - 1));
        let top_exponent = self.band(is_special, f32::INFINITY.into());
        let size = self.bor(finite, top_exponent);
        let raised = self.ishl(a, 16);
        let sign = self.band(raised, SIGN);
        self.bor(size, sign)
    }
}
