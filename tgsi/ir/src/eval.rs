//! The result of one arithmetic instruction, for the interpreter and for constant folding.

use crate::{Opcode, Shape, ValueType, Vec4, math};

/// One component of a per-component or scalar opcode; sources that it lacks are ignored.
/// `PK2H` takes its two floats as `a` and `b`, and `UP2H` gives the low half. `None` for the other
/// shapes.
#[inline]
pub fn scalar(opcode: Opcode, [a, b, c]: [u32; 3]) -> Option<u32> {
    let [x, y, z] = [a, b, c].map(f32::from_bits);
    let (i, j) = (a.cast_signed(), b.cast_signed());
    let boolean = |value: bool| u32::from(value).wrapping_neg();
    let flag = |value: bool| f32::from(value).to_bits();
    let select = |condition: bool| if condition { b } else { c };
    let bits = match opcode {
        Opcode::Mov | Opcode::Uarl => a,
        Opcode::Add => (x + y).to_bits(),
        Opcode::Mul => (x * y).to_bits(),
        Opcode::Mad => x.mul_add(y, z).to_bits(),
        Opcode::Div => (x / y).to_bits(),
        Opcode::Lrp => math::lrp(x, y, z).to_bits(),
        Opcode::Min => math::min(x, y).to_bits(),
        Opcode::Max => math::max(x, y).to_bits(),
        Opcode::Frc => math::frc(x).to_bits(),
        Opcode::Flr => x.floor().to_bits(),
        Opcode::Ceil => x.ceil().to_bits(),
        Opcode::Trunc => x.trunc().to_bits(),
        Opcode::Round => x.round_ties_even().to_bits(),
        Opcode::Ssg => math::ssg(x).to_bits(),
        Opcode::Cmp => select(x < 0.0),
        Opcode::Slt => flag(x < y),
        Opcode::Sle => flag(x <= y),
        Opcode::Sgt => flag(x > y),
        Opcode::Sge => flag(x >= y),
        Opcode::Seq => flag(x == y),
        Opcode::Sne => flag(x != y),
        Opcode::Rcp => math::rcp(x).to_bits(),
        Opcode::Rsq => math::rsq(x).to_bits(),
        Opcode::Sqrt => x.sqrt().to_bits(),
        Opcode::Ex2 => math::ex2(x).to_bits(),
        Opcode::Lg2 => math::lg2(x).to_bits(),
        Opcode::Pow => math::pow(x, y).to_bits(),
        Opcode::Sin => math::sin(x).to_bits(),
        Opcode::Cos => math::cos(x).to_bits(),
        Opcode::Fslt => boolean(x < y),
        Opcode::Fsge => boolean(x >= y),
        Opcode::Fseq => boolean(x == y),
        Opcode::Fsne => boolean(x != y),
        Opcode::F2i => math::f2i(x).cast_unsigned(),
        Opcode::F2u => math::f2u(x),
        Opcode::I2f => (i as f32).to_bits(),
        Opcode::U2f => (a as f32).to_bits(),
        Opcode::Arl => math::f2i(x.floor()).cast_unsigned(),
        Opcode::Uadd => a.wrapping_add(b),
        Opcode::Umul => a.wrapping_mul(b),
        Opcode::Umad => a.wrapping_mul(b).wrapping_add(c),
        Opcode::Idiv => math::idiv(i, j).cast_unsigned(),
        Opcode::Udiv => math::udiv(a, b),
        Opcode::Mod => math::imod(i, j).cast_unsigned(),
        Opcode::Umod => math::umod(a, b),
        Opcode::Ineg => a.wrapping_neg(),
        Opcode::Iabs => i.unsigned_abs(),
        Opcode::Issg => i.signum().cast_unsigned(),
        Opcode::Imin => i.min(j).cast_unsigned(),
        Opcode::Imax => i.max(j).cast_unsigned(),
        Opcode::Umin => a.min(b),
        Opcode::Umax => a.max(b),
        Opcode::Not => !a,
        Opcode::And => a & b,
        Opcode::Or => a | b,
        Opcode::Xor => a ^ b,
        Opcode::Shl => a.wrapping_shl(b),
        Opcode::Ishr => i.wrapping_shr(b).cast_unsigned(),
        Opcode::Ushr => a.wrapping_shr(b),
        Opcode::Islt => boolean(i < j),
        Opcode::Isge => boolean(i >= j),
        Opcode::Uslt => boolean(a < b),
        Opcode::Usge => boolean(a >= b),
        Opcode::Useq => boolean(a == b),
        Opcode::Usne => boolean(a != b),
        Opcode::Ucmp => select(a != 0),
        Opcode::Pk2h => math::pack_half(x) | math::pack_half(y) << 16,
        Opcode::Up2h => math::unpack_half(a).to_bits(),
        _ => return None,
    };
    Some(if opcode.info().result == Some(ValueType::Float) { math::pin_nan(bits) } else { bits })
}

/// All four components of a per-component, scalar, dot or packing opcode, from sources that are already
/// swizzled and modified. `None` for the other shapes.
pub fn vector(opcode: Opcode, sources: &[Vec4; 3]) -> Option<Vec4> {
    let component = |c: usize| scalar(opcode, sources.map(|source| source[c]));
    match opcode.info().shape {
        Shape::PerComponent => Some([component(0)?, component(1)?, component(2)?, component(3)?]),
        Shape::Scalar => Some([component(0)?; 4]),
        Shape::Pack => Some([scalar(opcode, [sources[0][0], sources[0][1], 0])?; 4]),
        Shape::Unpack => {
            let half = |shift: u32| scalar(opcode, [sources[0][0] >> shift, 0, 0]);
            Some([half(0)?, half(16)?, half(0)?, half(16)?])
        }
        Shape::Dot(count) => {
            let [a, b, _] = sources.map(|source| source.map(f32::from_bits));
            Some([math::pin_nan(math::dot(&a[..count.into()], &b).to_bits()); 4])
        }
        _ => None,
    }
}

/// Applies a source's modifiers.
#[inline]
pub fn modify(bits: u32, absolute: bool, negate: bool) -> u32 {
    (bits & !(u32::from(absolute) << 31)) ^ (u32::from(negate) << 31)
}
