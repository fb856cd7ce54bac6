//! TGSI's arithmetic opcodes, step for step as [`tilepipe_ir::math`] defines them.

use cranelift_codegen::ir::condcodes::FloatCC;
use tilepipe_ir::{Opcode, math};

use super::builder::Builder;
use super::builder::Operand::{self, Literal};
use super::primitives::{FALSE, TRUE};

pub const SIGN: Operand = Literal(1 << 31);
pub const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;

impl Builder<'_, '_> {
    /// The result of `opcode`, or `None` if it has no short spelling in vectors.
    pub fn arithmetic(&mut self, opcode: Opcode, args: &[Operand]) -> Option<Operand> {
        let [a, b, c] = [0, 1, 2].map(|index| args.get(index).copied().unwrap_or(FALSE));
        Some(match opcode {
            Opcode::Add => self.fadd(a, b),
            Opcode::Mul => self.fmul(a, b),
            Opcode::Mad => self.fma(a, b, c),
            Opcode::Div => self.fdiv(a, b),
            Opcode::Lrp => self.lrp(a, b, c),
            Opcode::Min => self.extreme(Self::min, a, b),
            Opcode::Max => self.extreme(Self::max, a, b),
            Opcode::Frc => self.frc(a),
            Opcode::Flr => self.floor(a),
            Opcode::Ceil => self.ceil(a),
            Opcode::Trunc => self.trunc(a),
            Opcode::Round => self.nearest(a),
            Opcode::Ssg => self.ssg(a),
            Opcode::Dp2 | Opcode::Dp3 | Opcode::Dp4 => self.dot(args),
            Opcode::Rcp => self.rcp(a),
            Opcode::Rsq => self.rsq(a),
            Opcode::Sqrt => self.sqrt(a),
            Opcode::Ex2 => self.ex2(a),
            Opcode::Lg2 => self.lg2(a),
            Opcode::Pow => self.pow(a, b),
            Opcode::Sin => self.sin(a),
            Opcode::Cos => self.cos(a),
            Opcode::Fslt => self.less(a, b),
            Opcode::Fsge => self.fcmp(FloatCC::GreaterThanOrEqual, a, b),
            Opcode::Fseq => self.fcmp(FloatCC::Equal, a, b),
            Opcode::Fsne => self.fcmp(FloatCC::NotEqual, a, b),
            Opcode::F2i => self.float_to_int(a),
            Opcode::I2f => self.int_to_float(a),
            Opcode::F2u => self.float_to_unsigned(a),
            Opcode::U2f => self.unsigned_to_float(a),
            Opcode::Pk2h => self.pack_halves(a, b),
            Opcode::Up2h => self.unpack_half(a),
            _ => return self.integer(opcode, a, b, c),
        })
    }

    fn integer(&mut self, opcode: Opcode, a: Operand, b: Operand, c: Operand) -> Option<Operand> {
        let opposite = |builder: &mut Self, opcode| {
            builder.integer(opcode, a, b, c).map(|truth| builder.bnot(truth))
        };
        Some(match (opcode, b) {
            (Opcode::Uadd, _) => self.iadd(a, b),
            (Opcode::Umul, _) => self.imul(a, b),
            (Opcode::Umad, _) => {
                let product = self.imul(a, b);
                self.iadd(product, c)
            }
            (Opcode::Ineg, _) => self.isub(FALSE, a),
            (Opcode::Iabs, _) => {
                let negated = self.isub(FALSE, a);
                self.smax(a, negated)
            }
            (Opcode::Issg, _) => self.clamp(a, -1, 1),
            (Opcode::Imin, _) => self.smin(a, b),
            (Opcode::Imax, _) => self.smax(a, b),
            (Opcode::Umin, _) => self.umin(a, b),
            (Opcode::Umax, _) => self.umax(a, b),
            (Opcode::Not, _) => self.bnot(a),
            (Opcode::And, _) => self.band(a, b),
            (Opcode::Or, _) => self.bor(a, b),
            (Opcode::Xor, _) => self.bxor(a, b),
            (Opcode::Shl, Literal(count)) => self.ishl(a, count),
            (Opcode::Ishr, Literal(count)) => self.sshr(a, count),
            (Opcode::Ushr, Literal(count)) => self.ushr(a, count),
            (Opcode::Islt, _) => self.greater(b, a),
            (Opcode::Useq, _) => self.equal(a, b),
            (Opcode::Usge, _) => {
                let greatest = self.umax(a, b);
                self.equal(greatest, a)
            }
            (Opcode::Isge, _) => opposite(self, Opcode::Islt)?,
            (Opcode::Usne, _) => opposite(self, Opcode::Useq)?,
            (Opcode::Uslt, _) => opposite(self, Opcode::Usge)?,
            _ => return None,
        })
    }

    /// Clamps a signed integer.
    pub fn clamp(&mut self, a: Operand, least: i32, greatest: i32) -> Operand {
        let raised = self.smax(a, Literal(least.cast_unsigned()));
        self.smin(raised, Literal(greatest.cast_unsigned()))
    }

    pub fn saturate(&mut self, a: Operand) -> Operand {
        let raised = self.max(a, 0.0.into());
        self.min(raised, 1.0.into())
    }

    pub fn rcp(&mut self, a: Operand) -> Operand {
        self.fdiv(1.0.into(), a)
    }

    fn rsq(&mut self, a: Operand) -> Operand {
        let root = self.sqrt(a);
        self.rcp(root)
    }

    /// What `pick` chooses, or `a` if `b` is NaN.
    fn extreme(
        &mut self,
        pick: fn(&mut Self, Operand, Operand) -> Operand,
        a: Operand,
        b: Operand,
    ) -> Operand {
        match (literal(a), literal(b)) {
            (_, Some(number)) if !number.is_nan() => pick(self, a, b),
            // The order of the operands tells only in NaN and between two zeros.
            (Some(number), _) if number.abs() > 0.0 => pick(self, b, a),
            _ => {
                let (picked, is_number) = (pick(self, a, b), self.fcmp(FloatCC::Equal, b, b));
                self.select(is_number, picked, a)
            }
        }
    }

    fn lrp(&mut self, a: Operand, b: Operand, c: Operand) -> Operand {
        let negated = self.fneg(a);
        let rest = self.fma(negated, c, c);
        self.fma(a, b, rest)
    }

    fn dot(&mut self, args: &[Operand]) -> Operand {
        let (a, b) = args.split_at(args.len() / 2);
        let first = self.fmul(a[0], b[0]);
        a.iter().zip(b).skip(1).fold(first, |sum, (&a, &b)| self.fma(a, b, sum))
    }

    fn whole_and_rest(&mut self, a: Operand) -> (Operand, Operand) {
        let whole = self.floor(a);
        (whole, self.fsub(a, whole))
    }

    fn frc(&mut self, a: Operand) -> Operand {
        let (_, rest) = self.whole_and_rest(a);
        self.min(math::BELOW_ONE.into(), rest)
    }

    fn ssg(&mut self, a: Operand) -> Operand {
        let (positive, negative) = (self.less(0.0.into(), a), self.less(a, 0.0.into()));
        let (one, minus_one) =
            (self.band(positive, 1.0.into()), self.band(negative, (-1.0).into()));
        self.bor(one, minus_one)
    }

    fn horner(&mut self, coefficients: &[f32], x: Operand) -> Operand {
        let first = coefficients[0].into();
        coefficients[1..].iter().fold(first, |sum, &next| self.fma(sum, x, next.into()))
    }

    fn ex2(&mut self, a: Operand) -> Operand {
        let raised = self.max((-127.0).into(), a);
        let clamped = self.min(128.0.into(), raised);
        let (whole, fraction) = self.whole_and_rest(clamped);
        let biased = self.fadd(whole, math::EXPONENT_BIAS_MAGIC.into());
        let scale = self.ishl(biased, MANTISSA_BITS);
        let slope = self.horner(&math::EX2_POLYNOMIAL, fraction);
        let mantissa = self.fma(slope, fraction, 1.0.into());
        self.fmul(mantissa, scale)
    }

    fn lg2(&mut self, a: Operand) -> Operand {
        let offset = self.isub(a, Literal(math::SQRT_HALF_BITS));
        let exponent = self.sshr(offset, MANTISSA_BITS);
        let exponent_field = self.band(offset, Literal(!0 << MANTISSA_BITS));
        let mantissa = self.isub(a, exponent_field);
        let t = self.fsub(mantissa, 1.0.into());
        let slope = self.horner(&math::LG2_POLYNOMIAL, t);
        let whole = self.int_to_float(exponent);
        let result = self.fma(slope, t, whole);
        let finite = self.less(a, f32::INFINITY.into());
        let result = self.select(finite, result, a);
        let tiny = self.less(a, f32::MIN_POSITIVE.into());
        let result = self.select(tiny, f32::NEG_INFINITY.into(), result);
        let negative = self.less(a, 0.0.into());
        // All ones is a NaN, and needs no blend.
        self.select(negative, TRUE, result)
    }

    fn pow(&mut self, a: Operand, b: Operand) -> Operand {
        let logarithm = self.lg2(a);
        let product = self.fmul(b, logarithm);
        let general = self.ex2(product);
        if literal(b).is_some_and(|b| b.is_finite() && !math::DIRECT_EXPONENTS.contains(&b)) {
            return general;
        }
        let square = self.fmul(a, a);
        let (cube, fourth) = (self.fmul(square, a), self.fmul(square, square));
        let direct = [1.0.into(), self.sqrt(a), a, square, cube, fourth];
        let cases =
            math::DIRECT_EXPONENTS.into_iter().zip(direct).map(|(at, power)| (b, at, power));
        [(a, 1.0, a)].into_iter().chain(cases).fold(general, |result, (operand, at, power)| {
            let applies = self.fcmp(FloatCC::Equal, operand, at.into());
            self.select(applies, power, result)
        })
    }

    fn turns(&mut self, a: Operand) -> Operand {
        let [high, low] = math::TURNS_PER_RADIAN.map(Operand::from);
        let product = self.fmul(a, high);
        let whole = self.nearest(product);
        let minus_whole = self.fneg(whole);
        let coarse = self.fma(a, high, minus_whole);
        let rest = self.fma(a, low, coarse);
        let whole = self.nearest(rest);
        self.fsub(rest, whole)
    }

    fn quarter_sine(&mut self, g: Operand) -> Operand {
        let square = self.fmul(g, g);
        let slope = self.horner(&math::SIN_POLYNOMIAL, square);
        self.fmul(slope, g)
    }

    fn sin(&mut self, a: Operand) -> Operand {
        let turns = self.turns(a);
        let size = self.fabs(turns);
        let mirrored = self.fsub(0.5.into(), size);
        let folded = self.min(size, mirrored);
        let sign = self.band(turns, SIGN);
        let signed = self.bxor(folded, sign);
        self.quarter_sine(signed)
    }

    fn cos(&mut self, a: Operand) -> Operand {
        let turns = self.turns(a);
        let size = self.fabs(turns);
        let shifted = self.fsub(0.25.into(), size);
        self.quarter_sine(shifted)
    }
}

fn literal(operand: Operand) -> Option<f32> {
    match operand {
        Literal(bits) => Some(f32::from_bits(bits)),
        _ => None,
    }
}
