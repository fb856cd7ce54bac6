//! The arithmetic unit: plain loops over lanes, written so that the compiler vectorises them.

use std::hint::black_box;

use tilepipe_ir::math;
use tilepipe_simd as simd;

use crate::instruction::flag;
use crate::micro::{Kind, Micro};
use crate::{LANES, Lanes, Mask};

/// The lanes that are running.
pub struct Activity {
    pub mask: Mask,
    /// Whether some lane that began the run is idle, so that its registers must be kept.
    pub diverged: bool,
}

/// A type that a lane's 32 bits can be read as.
trait Bits: Copy {
    fn from_lane(lane: f32) -> Self;
    fn to_lane(self) -> f32;
}

macro_rules! bits {
    ($($type:ty: $lane:ident => $from:expr, $to:expr;)*) => {$(
        impl Bits for $type {
            #[inline(always)]
            fn from_lane($lane: f32) -> Self {
                $from
            }

            #[inline(always)]
            fn to_lane(self) -> f32 {
                let $lane = self;
                $to
            }
        }
    )*};
}

bits! {
    f32: lane => lane, lane;
    u32: lane => lane.to_bits(), f32::from_bits(lane);
    i32: lane => lane.to_bits() as i32, f32::from_bits(lane as u32);
    bool: lane => lane.to_bits() != 0, f32::from_bits(if lane { !0 } else { 0 });
}

#[inline(always)]
fn flags(sign: bool, zero: bool, overflow: bool, carry: bool) -> u32 {
    let bit = |is_set, flag| if is_set { flag } else { 0 };
    bit(sign, flag::SIGN)
        | bit(zero, flag::ZERO)
        | bit(overflow, flag::OVERFLOW)
        | bit(carry, flag::CARRY)
}

/// The flags of an integer result; the top bit of `overflow` says whether it overflowed.
#[inline(always)]
fn integer_flags(result: u32, overflow: u32, carry: bool) -> u32 {
    flags(result >> 31 != 0, result == 0, overflow >> 31 != 0, carry)
}

#[inline(always)]
fn add_flags(a: u32, b: u32) -> u32 {
    let sum = a.wrapping_add(b);
    integer_flags(sum, (a ^ sum) & (b ^ sum), sum < a)
}

#[inline(always)]
fn subtract_flags(a: u32, b: u32) -> u32 {
    let difference = a.wrapping_sub(b);
    integer_flags(difference, (a ^ b) & (a ^ difference), a >= b)
}

/// The difference across each quad: `step` is 1 along x and 2 along y.
#[inline(always)]
fn derivative<const N: usize>(values: &Lanes, step: usize, mask: Mask) -> [f32; N] {
    let mut result = [0.0; N];
    for (lane, result) in result.iter_mut().enumerate() {
        if mask >> (lane & !3) & 0xf == 0xf {
            *result = values[lane | step] - values[lane & !step];
        }
    }
    result
}

#[inline(always)]
fn halved<V: simd::Lanes, const N: usize>(mut values: [f32; N]) -> [f32; N] {
    for vector in 0..N / V::COUNT {
        V::load(&values, vector).round_to_half().store(&mut values, vector);
    }
    values
}

/// Gives the lanes that are not in `mask` their `old` values back.
#[inline(always)]
fn restore<V: simd::Lanes, const N: usize>(slot: &mut Lanes, old: &Lanes, mask: Mask) {
    for vector in 0..N.div_ceil(V::COUNT) {
        let lanes = V::from_bits((mask >> (vector * V::COUNT)) as u32 & V::ALL);
        lanes.select(V::load(slot, vector), V::load(old, vector)).store(slot, vector);
    }
}

/// Runs `micros` on the first `N` lanes, up to the first external one. Returns how many ran.
#[inline(always)]
pub fn run<V: simd::Lanes, const N: usize>(
    micros: &[Micro],
    slots: &mut [Lanes],
    activity: &Activity,
) -> usize {
    const { assert!(N <= LANES && N.is_multiple_of(8)) };
    for (done, micro) in micros.iter().enumerate() {
        let [first, second, third] = micro.operands;
        let ([first, second, third], result) =
            ([first as usize, second as usize, third as usize], micro.result as usize);
        let is_masked = micro.commits && activity.diverged && micro.kind != Kind::External;
        let old;
        let old = match is_masked {
            true => {
                old = slots[result];
                Some(&old)
            }
            false => None,
        };
        // Macros rather than closures, which might be compiled without the caller's features. Each
        // arm stores its own result, which so stays in registers.
        macro_rules! set {
            ($values:expr) => {{
                let values: [f32; N] = $values;
                slots[result][..N].copy_from_slice(&values);
            }};
        }
        macro_rules! values {
            ($type:ty: $($name:ident),* => $result:expr) => {{
                let operands = [&slots[first], &slots[second], &slots[third]];
                let mut values = [0.0; N];
                for (lane, value) in values.iter_mut().enumerate() {
                    let [$($name,)* ..] = operands;
                    $(let $name = <$type>::from_lane($name[lane]);)*
                    *value = Bits::to_lane($result);
                }
                values
            }};
        }
        macro_rules! map {
            ($($definition:tt)*) => { set!(values!($($definition)*)) };
        }
        // The compiler would make a branch for each lane of these.
        macro_rules! choose {
            ($test:ident => $mask:expr) => {
                for vector in 0..N.div_ceil(V::COUNT) {
                    let $test = V::load(&slots[first], vector);
                    let (chosen, other) =
                        (V::load(&slots[second], vector), V::load(&slots[third], vector));
                    $mask.select(chosen, other).store(&mut slots[result], vector);
                }
            };
        }
        match micro.kind {
            Kind::External => return done,
            Kind::Mov => map!(f32: a => a),
            Kind::Select => map!(u32: a, b, c => a & b | !a & c),
            Kind::And => map!(u32: a, b => a & b),
            Kind::Or => map!(u32: a, b => a | b),
            Kind::Xor => map!(u32: a, b => a ^ b),
            Kind::Not => map!(u32: a => !a),
            Kind::Add => map!(f32: a, b => a + b),
            Kind::Sub => map!(f32: a, b => a - b),
            Kind::Mul => map!(f32: a, b => a * b),
            Kind::Mad => map!(f32: a, b, c => a.mul_add(b, c)),
            Kind::Div => map!(f32: a, b => a / b),
            Kind::Lrp => map!(f32: a, b, c => math::lrp(a, b, c)),
            Kind::Min => map!(f32: a, b => math::min(a, b)),
            Kind::Max => map!(f32: a, b => math::max(a, b)),
            Kind::Saturate => map!(f32: a => math::saturate(a)),
            Kind::Ssg => map!(f32: a => math::ssg(a)),
            Kind::Floor => map!(f32: a => a.floor()),
            Kind::Ceil => map!(f32: a => a.ceil()),
            Kind::Trunc => map!(f32: a => a.trunc()),
            Kind::Round => map!(f32: a => a.round_ties_even()),
            Kind::Frc => map!(f32: a => math::frc(a)),
            Kind::Rcp => map!(f32: a => math::rcp(a)),
            Kind::Rsq => map!(f32: a => math::rsq(a)),
            Kind::Sqrt => map!(f32: a => a.sqrt()),
            Kind::Pow => map!(f32: a, b => math::pow(a, b)),
            Kind::Ex2 => map!(f32: a => math::ex2(a)),
            Kind::Lg2 => map!(f32: a => math::lg2(a)),
            Kind::Sin => map!(f32: a => math::sin(a)),
            Kind::Cos => map!(f32: a => math::cos(a)),
            Kind::Ddx => set!(derivative(&slots[first], 1, black_box(activity.mask))),
            Kind::Ddy => set!(derivative(&slots[first], 2, black_box(activity.mask))),
            Kind::Slt => map!(f32: a, b => f32::from(a < b)),
            Kind::Sle => map!(f32: a, b => f32::from(a <= b)),
            Kind::Seq => map!(f32: a, b => f32::from(a == b)),
            Kind::Sne => map!(f32: a, b => f32::from(a != b)),
            Kind::Cmp => choose!(a => a.fless(V::zero())),
            Kind::F2i => map!(f32: a => math::f2i(a)),
            Kind::F2u => map!(f32: a => math::f2u(a)),
            Kind::I2f => map!(i32: a => a as f32),
            Kind::U2f => map!(u32: a => a as f32),
            Kind::ToHalf => map!(f32: a => math::pack_half(a)),
            Kind::FromHalf => map!(u32: a => math::unpack_half(a)),
            Kind::HalfMov => set!(halved::<V, N>(values!(f32: a => a))),
            Kind::HalfAdd => set!(halved::<V, N>(values!(f32: a, b => a + b))),
            Kind::HalfSub => set!(halved::<V, N>(values!(f32: a, b => a - b))),
            Kind::HalfMul => set!(halved::<V, N>(values!(f32: a, b => a * b))),
            Kind::HalfMad => set!(halved::<V, N>(values!(f32: a, b, c => a.mul_add(b, c)))),
            Kind::IAdd => map!(u32: a, b => a.wrapping_add(b)),
            Kind::ISub => map!(u32: a, b => a.wrapping_sub(b)),
            Kind::IMul => map!(u32: a, b => a.wrapping_mul(b)),
            Kind::IMulHigh => map!(i32: a, b => ((i64::from(a) * i64::from(b)) >> 32) as i32),
            Kind::UMulHigh => map!(u32: a, b => ((u64::from(a) * u64::from(b)) >> 32) as u32),
            Kind::IDiv => map!(i32: a, b => math::idiv(a, b)),
            Kind::UDiv => map!(u32: a, b => math::udiv(a, b)),
            Kind::IMod => map!(i32: a, b => math::imod(a, b)),
            Kind::UMod => map!(u32: a, b => math::umod(a, b)),
            Kind::IAbs => map!(i32: a => a.wrapping_abs()),
            Kind::IMin => map!(i32: a, b => a.min(b)),
            Kind::IMax => map!(i32: a, b => a.max(b)),
            Kind::UMin => map!(u32: a, b => a.min(b)),
            Kind::UMax => map!(u32: a, b => a.max(b)),
            Kind::Shl => map!(u32: a, b => a.wrapping_shl(b)),
            Kind::IShr => map!(i32: a, b => a.wrapping_shr(b as u32)),
            Kind::UShr => map!(u32: a, b => a.wrapping_shr(b)),
            Kind::ISlt => map!(i32: a, b => a < b),
            Kind::ISle => map!(i32: a, b => a <= b),
            Kind::USlt => map!(u32: a, b => a < b),
            Kind::USle => map!(u32: a, b => a <= b),
            Kind::ISeq => map!(u32: a, b => a == b),
            Kind::ISne => map!(u32: a, b => a != b),
            Kind::ICmp => choose!(a => a.signed_shr(31)),
            Kind::FloatFlags => {
                map!(f32: a => flags((a < 0.0) | a.is_nan(), (a == 0.0) | a.is_nan(), false, false))
            }
            Kind::IntFlags => map!(u32: a => integer_flags(a, 0, false)),
            Kind::AddFlags => map!(u32: a, b => add_flags(a, b)),
            Kind::SubFlags => map!(u32: a, b => subtract_flags(a, b)),
            Kind::Test => map!(u32: a, b => b.wrapping_shr(a) & 1 != 0),
        }
        if let Some(old) = old {
            // Hidden, or the mask would be spread over the lanes before the loop, on every call.
            restore::<V, N>(&mut slots[result], old, black_box(activity.mask));
        }
    }
    micros.len()
}
