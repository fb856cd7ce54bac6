//! Eight 32-bit lanes. Kernels are written once, generic over [`Lanes`].
//!
//! The trait's own methods are the portable path and define each operation; `avx2` overrides them.
//! A kernel and everything that it calls is `#[inline(always)]`, so that it is compiled inside
//! [`Lanes::enter`] with the right target features. On x86-64, where few processors need it, the
//! portable path calls each operation; inlining them would double the time to build this crate.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

use std::ops::{Add, BitAnd, BitOr, BitXor, Sub};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::{Pod, cast};

/// Runs an expression as a function of its own, compiled for the lanes `$lanes`.
macro_rules! kernel {
    ($lanes:ty, $body:expr) => {
        <$lanes as $crate::simd::Lanes>::enter(
            #[inline(always)]
            || $body,
        )
    };
}

/// An array of `$body` for each index. Unlike `array::from_fn`, it is always inlined.
macro_rules! each {
    ($index:ident < 2, $body:expr) => { each!(@ $index, $body, 0 1) };
    ($index:ident < 3, $body:expr) => { each!(@ $index, $body, 0 1 2) };
    ($index:ident < 4, $body:expr) => { each!(@ $index, $body, 0 1 2 3) };
    ($index:ident < 8, $body:expr) => { each!(@ $index, $body, 0 1 2 3 4 5 6 7) };
    (@ $index:ident, $body:expr, $($value:literal)*) => {
        [$({ let $index: usize = $value; $body }),*]
    };
}

pub(crate) use {each, kernel};

/// Work that can be done with any kind of lanes.
pub trait Job {
    fn run<V: Lanes>(self);
}

/// Runs a job with AVX2 if that is allowed and the processor has it.
pub fn dispatch(allow_avx2: bool, job: impl Job) {
    #[cfg(target_arch = "x86_64")]
    if allow_avx2 && avx2::detected() {
        return avx2::run(job);
    }
    let _ = allow_avx2;
    job.run::<portable::Portable>();
}

/// Defines operations that treat all elements alike.
macro_rules! elementwise {
    ($($(#[$doc:meta])* $name:ident($a:ident $(, $rest:ident)*): $element:ty => $body:expr;)*) => {$(
        $(#[$doc])*
        #[cfg_attr(target_arch = "x86_64", inline(never))]
        fn $name(self $(, $rest: Self)*) -> Self {
            type Elements = [$element; 32 / size_of::<$element>()];
            let $a: Elements = self.elements();
            $(let $rest: Elements = $rest.elements();)*
            let result: Elements = std::array::from_fn(|i| {
                let $a = $a[i];
                $(let $rest = $rest[i];)*
                $body
            });
            Self::new(cast(result))
        }
    )*};
}

/// Eight lanes of any 32-bit type. The operators work on wrapping integers. A *mask* counts by
/// each lane's top bit; comparisons set all of a lane's bits.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    /// Whether operations are single instructions, so that more copies of a kernel pay.
    const NATIVE: bool = false;

    fn new(lanes: [u32; 8]) -> Self;
    fn lanes(self) -> [u32; 8];
    /// Calls `kernel` in a function that may use these lanes' instructions.
    fn enter<R>(kernel: impl FnOnce() -> R) -> R;

    /// Hints that these items will soon be read. They may be in another processor's cache.
    #[inline(always)]
    fn prefetch<T>(_items: &[T]) {}

    /// Hints that these items will soon be written.
    #[inline(always)]
    fn prefetch_to_write<T>(_items: &[T]) {}

    elementwise! {
        times(a, b): u32 => a.wrapping_mul(b);
        min(a, b): i32 => a.min(b);
        max(a, b): i32 => a.max(b);
        unsigned_min(a, b): u32 => a.min(b);
        equals(a, b): i32 => -i32::from(a == b);
        above(a, b): i32 => -i32::from(a > b);
        without(a, b): u32 => a & !b;
        shr_each(a, b): u32 => a.checked_shr(b).unwrap_or(0);
        /// `yes` in the lanes of this mask, and `no` in the rest.
        select(mask, yes, no): i32 => if mask < 0 { yes } else { no };

        fadd(a, b): f32 => a + b;
        fsub(a, b): f32 => a - b;
        fmul(a, b): f32 => a * b;
        fdiv(a, b): f32 => a / b;
        fma(a, b, c): f32 => a.mul_add(b, c);
        /// `b` if either is NaN.
        fmin(a, b): f32 => if a < b { a } else { b };
        /// `b` if either is NaN.
        fmax(a, b): f32 => if a > b { a } else { b };
        floor(a): f32 => a.floor();
        fless(a, b): f32 => f32::from_bits(u32::from(a < b).wrapping_neg());
        fat_most(a, b): f32 => f32::from_bits(u32::from(a <= b).wrapping_neg());
        /// To the nearest integer, ties to even; `i32::MIN` if there is none.
        round(a): f32 => integer_bits(a.round_ties_even());
        to_float(a): i32 => (a as f32).to_bits() as i32;
        /// `a * b - c * d` of integers below 2²⁶, rounded once to a float.
        cross(a, b, c, d): i32 => {
            let exact = i64::from(a) * i64::from(b) - i64::from(c) * i64::from(d);
            (exact as f32).to_bits() as i32
        };
        /// The dot product of two pairs of signed 16-bit halves.
        dot16(a, b): i32 => {
            let low = i32::from(a as i16) * i32::from(b as i16);
            low.wrapping_add((a >> 16) * (b >> 16))
        };

        /// The dot product of two unsigned bytes and two signed ones, saturating.
        dot8(a, b): i16 => {
            let ([a0, a1], [b0, b1]) = (a.to_le_bytes(), b.to_le_bytes());
            let product = |a: u8, b: u8| i16::from(a) * i16::from(b as i8);
            product(a0, b0).saturating_add(product(a1, b1))
        };

        add16(a, b): u16 => a.wrapping_add(b);
        sub16(a, b): u16 => a.wrapping_sub(b);
        times16(a, b): u16 => a.wrapping_mul(b);
        times16_high(a, b): u16 => ((u32::from(a) * u32::from(b)) >> 16) as u16;
        /// The product over 2¹⁵, rounded.
        scale16(a, b): i16 => ((i32::from(a) * i32::from(b) + (1 << 14)) >> 15) as i16;

        saturating_add8(a, b): u8 => a.saturating_add(b);
        saturating_sub8(a, b): u8 => a.saturating_sub(b);
        min8(a, b): u8 => a.min(b);
        max8(a, b): u8 => a.max(b);
        /// Each lane's top byte in all four of its bytes.
        spread_top_byte(a): u32 => (a >> 24) * 0x0101_0101;
    }

    #[inline(always)]
    fn elements<T: Pod>(self) -> T {
        cast(self.lanes())
    }

    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn splat(value: u32) -> Self {
        Self::new([value; 8])
    }

    #[inline(always)]
    fn int(value: i32) -> Self {
        Self::splat(value as u32)
    }

    #[inline(always)]
    fn float(value: f32) -> Self {
        Self::splat(value.to_bits())
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0)
    }

    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn first(self) -> u32 {
        self.lanes()[0]
    }

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::int(-1)
    }

    #[inline(always)]
    fn fabs(self) -> Self {
        self & Self::int(i32::MAX)
    }

    /// NaN becomes `low`.
    #[inline(always)]
    fn fclamp(self, low: f32, high: f32) -> Self {
        self.fmax(Self::float(low)).fmin(Self::float(high))
    }

    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn shl(self, bits: u32) -> Self {
        Self::new(self.lanes().map(|lane| lane << bits))
    }

    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn shr(self, bits: u32) -> Self {
        Self::new(self.lanes().map(|lane| lane >> bits))
    }

    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn signed_shr(self, bits: u32) -> Self {
        Self::new(self.lanes().map(|lane| (lane as i32 >> bits) as u32))
    }

    /// One bit for each lane of a mask.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn bits(self) -> u32 {
        self.lanes().iter().rev().fold(0, |bits, lane| bits << 1 | lane >> 31)
    }

    /// The mask with these [`Lanes::bits`].
    #[inline(always)]
    fn from_bits(bits: u32) -> Self {
        let lanes = Self::new([1, 2, 4, 8, 16, 32, 64, 128]);
        (Self::splat(bits) & lanes).equals(lanes)
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.lanes() == [0; 8]
    }

    /// The lanes that the low three bits of `indices` name.
    #[inline(always)]
    fn permute(self, indices: Self) -> Self {
        Self::new(indices.lanes().map(|index| self.lanes()[index as usize % 8]))
    }

    /// Rearranges each group of four lanes. `ORDER` has two bits for each, the first lowest.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn within_quads<const ORDER: i32>(self) -> Self {
        Self::new(each!(i < 8, self.lanes()[i & 4 | ORDER as usize >> (i % 4 * 2) & 3]))
    }

    /// Turns two quads into the two rows of their 4×2 block, and back.
    #[inline(always)]
    fn swap_middle_pairs(self) -> Self {
        self.permute(Self::new([0, 1, 4, 5, 2, 3, 6, 7]))
    }

    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn join(low: &[u32; 4], high: &[u32; 4]) -> Self {
        Self::new(cast([*low, *high]))
    }

    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn halves(self) -> [[u32; 4]; 2] {
        self.elements()
    }

    /// Transposes the low halves of four vectors, and their high halves.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn transpose_halves(rows: [Self; 4]) -> [Self; 4] {
        each!(row < 4, Self::new(each!(i < 8, rows[i % 4].lanes()[i & 4 | row])))
    }

    /// The low halves of two vectors, and their high halves.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn pair_halves(self, other: Self) -> [Self; 2] {
        each!(half < 2, Self::join(&self.halves()[half], &other.halves()[half]))
    }

    /// From four values for each lane to a vector for each value.
    #[inline(always)]
    fn columns(rows: [&[u32; 4]; 8]) -> [Self; 4] {
        Self::transpose_halves(each!(i < 4, Self::join(rows[i], rows[i + 4])))
    }

    #[inline(always)]
    fn transpose(rows: [Self; 8]) -> [Self; 8] {
        let low = Self::transpose_halves(each!(i < 4, rows[i]));
        let high = Self::transpose_halves(each!(i < 4, rows[i + 4]));
        let pairs = each!(i < 4, low[i].pair_halves(high[i]));
        each!(i < 8, pairs[i % 4][i / 4])
    }

    /// Four signed integers as the four bytes of each lane, saturating.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn pack_bytes(channels: [Self; 4]) -> Self {
        let [r, g, b, a] = each!(i < 4, channels[i].max(Self::zero()).min(Self::splat(255)));
        r | g.shl(8) | b.shl(16) | a.shl(24)
    }

    /// The words at `indices`; one past the end reads the last.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn gather(words: &[AtomicU32], indices: Self) -> Self {
        let last = words.len() - 1;
        Self::new(indices.lanes().map(|index| words[last.min(index as usize)].load(Relaxed)))
    }

    /// The words at `indices`, and those after them; a pair past the end reads the last two.
    #[inline(always)]
    fn gather_pairs(words: &[AtomicU32], indices: Self) -> [Self; 2] {
        [Self::gather(&words[..words.len() - 1], indices), Self::gather(&words[1..], indices)]
    }

    /// The pairs at `indices`, and those `stride` words on; a square past the end reads the last.
    #[inline(always)]
    fn gather_squares(words: &[AtomicU32], indices: Self, stride: usize) -> [[Self; 2]; 2] {
        let rows = [&words[..words.len() - stride], &words[stride..]];
        each!(row < 2, Self::gather_pairs(rows[row], indices))
    }

    /// Two runs of four words.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn load_shared(runs: [&[AtomicU32; 4]; 2]) -> Self {
        Self::new(each!(i < 8, runs[i / 4][i % 4].load(Relaxed)))
    }

    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn store_shared(self, words: &[AtomicU32; 8]) {
        words.iter().zip(self.lanes()).for_each(|(word, lane)| word.store(lane, Relaxed));
    }
}

#[inline(always)]
fn integer_bits(value: f32) -> f32 {
    let fits = value.abs() < -(i32::MIN as f32);
    f32::from_bits(if fits { value as i32 } else { i32::MIN } as u32)
}
