//! The exact result of every arithmetic operation that is not one IEEE or integer instruction.
//!
//! Each is a short branch-free sequence, so that vector code can repeat it bit for bit.
//! `docs/numerics.md` states the rules and the accuracy.

/// `2^f ≈ 1 + f·P(f)` on [0, 1): the coefficients of `P`, highest power first.
pub const EX2_POLYNOMIAL: [f32; 5] =
    [0.001_867_145_9, 0.009_016_997, 0.055_799_94, 0.240_164_44, 0.693_151_3];

/// `log2(1 + t) ≈ t·P(t)` on [√½ − 1, √2 − 1): the coefficients of `P`, highest power first.
pub const LG2_POLYNOMIAL: [f32; 8] = [
    -0.145_812_81,
    0.234_044_46,
    -0.248_877_35,
    0.287_098_5,
    -0.360_239_6,
    0.480_923_24,
    -0.721_352_8,
    1.442_694_9,
];

/// `sin(2πg) ≈ g·P(g²)` on [−¼, ¼]: the coefficients of `P`, highest power first. The peak is
/// exactly 1.
pub const SIN_POLYNOMIAL: [f32; 5] =
    [39.710_854, -76.574_98, 81.602_234, -41.341_682, std::f32::consts::TAU];

/// 1/2π as the sum of two floats.
pub const TURNS_PER_RADIAN: [f32; 2] = [0.159_154_94, 6.420_638_2e-9];

/// The bits of √½, where [`lg2`] splits a number into exponent and mantissa.
pub const SQRT_HALF_BITS: u32 = 0x3f35_04f3;

/// Adding this to a whole number leaves its biased exponent in the low bits of the sum.
pub const EXPONENT_BIAS_MAGIC: f32 = 8_388_608.0 + 127.0;

/// The greatest result of [`frc`].
pub const BELOW_ONE: f32 = 1f32.next_down();

/// The exponents for which [`pow`] takes no logarithm.
pub const DIRECT_EXPONENTS: [f32; 6] = [0.0, 0.5, 1.0, 2.0, 3.0, 4.0];

/// The NaN that every float operation gives, whatever went in.
pub const NAN_BITS: u32 = 0x7fc0_0000;

/// The binary16 that [`pack_half`] makes of any NaN.
pub const HALF_NAN_BITS: u32 = 0x7e00;

const SIGN: u32 = 1 << 31;

#[inline(always)]
fn horner<const N: usize>(coefficients: [f32; N], x: f32) -> f32 {
    let mut sum = coefficients[0];
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// `a < b ? a : b`, so `b` if either is NaN.
#[inline(always)]
pub fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// `a > b ? a : b`, so `b` if either is NaN.
#[inline(always)]
pub fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The lesser, or the one that is a number. Two zeros give `b`.
#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if b.is_nan() { a } else { lesser(a, b) }
}

/// The greater, or the one that is a number. Two zeros give `b`.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if b.is_nan() { a } else { greater(a, b) }
}

/// Clamps to [0, 1]; NaN and −0 give +0.
#[inline(always)]
pub fn saturate(a: f32) -> f32 {
    lesser(greater(a, 0.0), 1.0)
}

/// `a·b + (1 − a)·c` as two fused steps, exact at both ends.
#[inline(always)]
pub fn lrp(a: f32, b: f32, c: f32) -> f32 {
    a.mul_add(b, (-a).mul_add(c, c))
}

/// A product, then one fused step for each further component, in ascending order.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).skip(1).fold(a[0] * b[0], |sum, (a, b)| a.mul_add(*b, sum))
}

/// `a − floor(a)`, kept below the 1 that this rounds to for a tiny negative `a`.
#[inline(always)]
pub fn frc(a: f32) -> f32 {
    lesser(BELOW_ONE, a - a.floor())
}

/// −1, +0 or 1; NaN gives +0.
#[inline(always)]
pub fn ssg(a: f32) -> f32 {
    f32::from(a > 0.0) - f32::from(a < 0.0)
}

/// `1 / a`.
#[inline(always)]
pub fn rcp(a: f32) -> f32 {
    1.0 / a
}

/// One over the IEEE square root.
#[inline(always)]
pub fn rsq(a: f32) -> f32 {
    1.0 / a.sqrt()
}

/// `2^a`: exact for whole numbers, and zero below 2^−126.
#[inline(always)]
pub fn ex2(a: f32) -> f32 {
    // This order of operands lets NaN through.
    let clamped = lesser(128.0, greater(-127.0, a));
    let whole = clamped.floor();
    let fraction = clamped - whole;
    let scale = f32::from_bits((whole + EXPONENT_BIAS_MAGIC).to_bits() << 23);
    horner(EX2_POLYNOMIAL, fraction).mul_add(fraction, 1.0) * scale
}

/// `log2(a)`: exact for powers of two. A positive denormal counts as zero.
#[inline(always)]
pub fn lg2(a: f32) -> f32 {
    let exponent = a.to_bits().wrapping_sub(SQRT_HALF_BITS).cast_signed() >> 23;
    let t = f32::from_bits(a.to_bits().wrapping_sub((exponent << 23).cast_unsigned())) - 1.0;
    let result = horner(LG2_POLYNOMIAL, t).mul_add(t, exponent as f32);
    let result = if a < f32::INFINITY { result } else { a };
    let result = if a < f32::MIN_POSITIVE { f32::NEG_INFINITY } else { result };
    if a < 0.0 { f32::NAN } else { result }
}

/// `ex2(b · lg2(a))`, but 1 for a base of 1, and a product or a root for [`DIRECT_EXPONENTS`].
///
/// Compilers multiply such powers out, so shaders give them negative bases. As part of the
/// definition, they give the same whether the exponent is known to the compiler or not.
#[inline(always)]
pub fn pow(a: f32, b: f32) -> f32 {
    let square = a * a;
    let direct = [1.0, a.sqrt(), a, square, square * a, square * square];
    let mut result = if a == 1.0 { 1.0 } else { ex2(b * lg2(a)) };
    for (exponent, power) in DIRECT_EXPONENTS.into_iter().zip(direct) {
        result = if b == exponent { power } else { result };
    }
    result
}

/// Radians as turns in [−½, ½].
#[inline(always)]
fn turns(a: f32) -> f32 {
    let [high, low] = TURNS_PER_RADIAN;
    let rest = a.mul_add(low, a.mul_add(high, -(a * high).round_ties_even()));
    // Large arguments leave whole turns in the rounding error of the first product.
    rest - rest.round_ties_even()
}

#[inline(always)]
fn quarter_sine(g: f32) -> f32 {
    horner(SIN_POLYNOMIAL, g * g) * g
}

/// The sine, within [−1, 1] for every finite argument.
#[inline(always)]
pub fn sin(a: f32) -> f32 {
    let turns = turns(a);
    let folded = lesser(turns.abs(), 0.5 - turns.abs());
    quarter_sine(f32::from_bits(folded.to_bits() ^ (turns.to_bits() & SIGN)))
}

/// The cosine, within [−1, 1] for every finite argument.
#[inline(always)]
pub fn cos(a: f32) -> f32 {
    quarter_sine(0.25 - turns(a).abs())
}

/// Truncates; NaN and values out of range give `i32::MIN`.
#[inline(always)]
pub fn f2i(a: f32) -> i32 {
    if a.abs() < 2_147_483_648.0 { a as i32 } else { i32::MIN }
}

/// Truncates and saturates; NaN gives 0.
#[inline(always)]
pub fn f2u(a: f32) -> u32 {
    a as u32
}

/// Rounds towards zero and wraps; division by zero gives 0.
#[inline(always)]
pub fn idiv(a: i32, b: i32) -> i32 {
    if b == 0 { 0 } else { a.wrapping_div(b) }
}

/// `a − idiv(a, b)·b`, so `a` when `b` is zero.
#[inline(always)]
pub fn imod(a: i32, b: i32) -> i32 {
    a.wrapping_sub(idiv(a, b).wrapping_mul(b))
}

/// Division by zero gives 0.
#[inline(always)]
pub fn udiv(a: u32, b: u32) -> u32 {
    a.checked_div(b).unwrap_or(0)
}

/// `a − udiv(a, b)·b`, so `a` when `b` is zero.
#[inline(always)]
pub fn umod(a: u32, b: u32) -> u32 {
    a - udiv(a, b) * b
}

/// The bits of the nearest binary16, with ties to even.
#[inline]
pub fn pack_half(a: f32) -> u32 {
    if a.is_nan() { HALF_NAN_BITS } else { half::f16::from_f32(a).to_bits().into() }
}

/// The binary16 in the low half of a word.
#[inline]
pub fn unpack_half(a: u32) -> f32 {
    half::f16::from_bits(a as u16).to_f32()
}

/// The same bits, but [`NAN_BITS`] for any NaN.
#[inline(always)]
pub fn pin_nan(bits: u32) -> u32 {
    if f32::from_bits(bits).is_nan() { NAN_BITS } else { bits }
}

/// Whether two results count as equal: the same bits, or both NaN.
#[inline(always)]
pub fn same_bits(a: u32, b: u32) -> bool {
    a == b || (f32::from_bits(a).is_nan() && f32::from_bits(b).is_nan())
}
