//! The operations on a vector of lanes.
//!
//! The trait's own methods are the portable path and define each operation; an instruction set
//! overrides them. On x86-64, where few processors need it, the portable path calls each operation;
//! inlining them would double the time to build the kernels.

use std::ops::{Add, BitAnd, BitOr, BitXor, Sub};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tilepipe_pipe::ir::Width;

use crate::{Array, each};

/// The least [`Lanes::COUNT`].
pub const FEWEST_LANES: usize = 8;
/// The greatest [`Lanes::COUNT`]. Memory that is padded to this suits all lanes.
pub const MOST_LANES: usize = 16;
/// The lanes of a batch, which a kernel holds in registers as [`Lanes::GROUPS`] vectors.
pub const BATCH_LANES: usize = 32;

/// Runs an expression as a function of its own, compiled for the lanes `$lanes`.
#[macro_export]
macro_rules! kernel {
    ($lanes:ty, $body:expr) => {
        <$lanes as $crate::Lanes>::enter(
            #[inline(always)]
            || $body,
        )
    };
}

/// Defines operations that treat all elements alike.
macro_rules! elementwise {
    ($($(#[$doc:meta])* $name:ident($a:ident $(, $rest:ident)*): $element:ty => $body:expr;)*) => {$(
        $(#[$doc])*
        #[cfg_attr(target_arch = "x86_64", inline(never))]
        fn $name(self $(, $rest: Self)*) -> Self {
            let mut result = self.lanes();
            $(let $rest = $rest.lanes();)*
            let elements: &mut [$element] = cast_slice_mut(result.as_mut());
            $(let $rest: &[$element] = cast_slice($rest.as_ref());)*
            for (_at, element) in elements.iter_mut().enumerate() {
                let $a = *element;
                $(let $rest = $rest[_at];)*
                *element = $body;
            }
            Self::new(result)
        }
    )*};
}

/// A vector of lanes of any 32-bit type. The operators work on wrapping integers, methods that
/// start with `f` on floats, and those that end in 16 or 8 on each lane's halves or bytes.
///
/// A *mask* counts by each lane's top bit; comparisons set all of a lane's bits. A *quad* is four
/// lanes that start at a multiple of four.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    /// How many lanes: a power of two from [`FEWEST_LANES`] to [`MOST_LANES`].
    const COUNT: usize;
    /// How many quads.
    const QUADS: usize = Self::COUNT / 4;
    /// How many vectors make a batch of [`BATCH_LANES`].
    const GROUPS: usize = BATCH_LANES / Self::COUNT;
    /// The [`Lanes::bits`] of all lanes.
    const ALL: u32 = (1 << Self::COUNT) - 1;
    /// Whether operations are single instructions, so that more copies of a kernel pay.
    const NATIVE: bool = false;

    /// An item for each lane.
    type PerLane<T: Copy>: Array<T>;
    /// An item for each quad.
    type PerQuad<T: Copy>: Array<T>;
    /// An item for each vector of a batch.
    type PerGroup<T: Copy>: Array<T>;

    /// The vector with these lanes.
    fn new(lanes: Self::PerLane<u32>) -> Self;

    /// Its lanes.
    fn lanes(self) -> Self::PerLane<u32>;

    /// Calls `kernel` in a function that may use these lanes' instructions. The arguments reach it
    /// in registers, which matters where the kernel is short.
    fn enter_with<A, B, C, R>(a: A, b: B, c: C, kernel: impl FnOnce(A, B, C) -> R) -> R;

    /// The same without arguments, for [`kernel!`].
    #[inline(always)]
    fn enter<R>(kernel: impl FnOnce() -> R) -> R {
        Self::enter_with(
            (),
            (),
            (),
            #[inline(always)]
            |(), (), ()| kernel(),
        )
    }

    /// Hints that these items will soon be read. They may be in another processor's cache.
    #[inline(always)]
    fn prefetch<T>(_items: &[T]) {}

    /// Hints that these items will soon be written.
    #[inline(always)]
    fn prefetch_to_write<T>(_items: &[T]) {}

    elementwise! {
        /// The low 32 bits of the product.
        times(a, b): u32 => a.wrapping_mul(b);
        /// Of signed integers.
        min(a, b): i32 => a.min(b);
        /// Of signed integers.
        max(a, b): i32 => a.max(b);
        /// Of unsigned integers.
        unsigned_min(a, b): u32 => a.min(b);
        /// The mask of the lanes with the same bits.
        equals(a, b): i32 => -i32::from(a == b);
        /// The mask of the lanes that are greater, as signed integers.
        above(a, b): i32 => -i32::from(a > b);
        /// The bits that `b` lacks.
        without(a, b): u32 => a & !b;
        /// Shifts each lane by its own count; 32 or more leave zero.
        shr_each(a, b): u32 => a.checked_shr(b).unwrap_or(0);
        /// The same to the left.
        shl_each(a, b): u32 => a.checked_shl(b).unwrap_or(0);
        /// `yes` in the lanes of this mask, and `no` in the rest.
        select(mask, yes, no): i32 => if mask < 0 { yes } else { no };

        /// The sum.
        fadd(a, b): f32 => a + b;
        /// The difference.
        fsub(a, b): f32 => a - b;
        /// The product.
        fmul(a, b): f32 => a * b;
        /// The quotient.
        fdiv(a, b): f32 => a / b;
        /// `self * b + c`, rounded once.
        fma(a, b, c): f32 => a.mul_add(b, c);
        /// `b` if either is NaN.
        fmin(a, b): f32 => if a < b { a } else { b };
        /// `b` if either is NaN.
        fmax(a, b): f32 => if a > b { a } else { b };
        /// Rounds a float down.
        floor(a): f32 => a.floor();
        /// Rounds a float to the nearest binary16, as [`Width::Half`] says.
        round_to_half(a): u32 => Width::Half.round(a);
        /// The mask of `self < b`.
        fless(a, b): f32 => f32::from_bits(u32::from(a < b).wrapping_neg());
        /// The mask of `self <= b`.
        fat_most(a, b): f32 => f32::from_bits(u32::from(a <= b).wrapping_neg());
        /// To the nearest integer, ties to even; `i32::MIN` if there is none.
        round(a): f32 => integer_bits(a.round_ties_even());
        /// From a signed integer.
        to_float(a): i32 => (a as f32).to_bits() as i32;
        /// `self * b - c * d` of integers below 2²⁶, rounded once to a float.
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

        /// Wraps.
        add16(a, b): u16 => a.wrapping_add(b);
        /// Wraps.
        sub16(a, b): u16 => a.wrapping_sub(b);
        /// The low half of the product.
        times16(a, b): u16 => a.wrapping_mul(b);
        /// The high half of the unsigned product.
        times16_high(a, b): u16 => ((u32::from(a) * u32::from(b)) >> 16) as u16;
        /// The product over 2¹⁵, rounded.
        scale16(a, b): i16 => ((i32::from(a) * i32::from(b) + (1 << 14)) >> 15) as i16;

        /// Of unsigned bytes.
        saturating_add8(a, b): u8 => a.saturating_add(b);
        /// Of unsigned bytes.
        saturating_sub8(a, b): u8 => a.saturating_sub(b);
        /// Of unsigned bytes.
        min8(a, b): u8 => a.min(b);
        /// Of unsigned bytes.
        max8(a, b): u8 => a.max(b);
        /// Each lane's top byte in all four of its bytes.
        spread_top_byte(a): u32 => (a >> 24) * 0x0101_0101;
    }

    /// Each lane's value. It suits a constant, or a closure that uses no lanes.
    #[inline(always)]
    fn from_fn(lane: impl FnMut(usize) -> u32) -> Self {
        Self::new(Array::build(lane))
    }

    /// The vector at `index`, counting in vectors. `T` is a 32-bit type.
    #[inline(always)]
    fn load<T: Pod>(items: &[T], index: usize) -> Self {
        Self::new(Self::PerLane::<u32>::chunks(cast_slice(items))[index])
    }

    /// The inverse of [`Lanes::load`].
    #[inline(always)]
    fn store<T: Pod>(self, items: &mut [T], index: usize) {
        Self::PerLane::<u32>::chunks_mut(cast_slice_mut(items))[index] = self.lanes();
    }

    /// Stores only the lanes of `mask`.
    #[inline(always)]
    fn store_where(self, mask: Self, words: &mut [u32], index: usize) {
        mask.select(self, Self::load(words, index)).store(words, index);
    }

    /// The vector that `bytes` start with.
    #[inline(always)]
    fn load_bytes(bytes: &[u8]) -> Self {
        let mut lanes = Self::zero().lanes();
        cast_slice_mut(lanes.as_mut()).copy_from_slice(&bytes[..4 * Self::COUNT]);
        Self::new(lanes)
    }

    /// Writes as much of itself as `bytes` has room for.
    #[inline(always)]
    fn store_bytes(self, bytes: &mut [u8]) {
        let lanes = self.lanes();
        let own: &[u8] = cast_slice(lanes.as_ref());
        match bytes.get_mut(..4 * Self::COUNT) {
            Some(whole) => whole.copy_from_slice(own),
            None => bytes.copy_from_slice(&own[..bytes.len()]),
        }
    }

    /// These bits in every lane.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn splat(value: u32) -> Self {
        Self::from_fn(|_| value)
    }

    /// This integer in every lane.
    #[inline(always)]
    fn int(value: i32) -> Self {
        Self::splat(value as u32)
    }

    /// This float in every lane.
    #[inline(always)]
    fn float(value: f32) -> Self {
        Self::splat(value.to_bits())
    }

    /// No bits.
    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0)
    }

    /// Lane 0.
    #[inline(always)]
    fn first(self) -> u32 {
        self.lanes()[0]
    }

    /// Flips every bit.
    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::int(-1)
    }

    /// Clears the sign.
    #[inline(always)]
    fn fabs(self) -> Self {
        self & Self::int(i32::MAX)
    }

    /// NaN becomes `low`.
    #[inline(always)]
    fn fclamp(self, low: f32, high: f32) -> Self {
        self.fmax(Self::float(low)).fmin(Self::float(high))
    }

    /// Shifts left by fewer than 32 bits.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn shl(self, bits: u32) -> Self {
        Self::from_fn(|lane| self.lanes()[lane] << bits)
    }

    /// Shifts right by fewer than 32 bits, and fills with zeros.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn shr(self, bits: u32) -> Self {
        Self::from_fn(|lane| self.lanes()[lane] >> bits)
    }

    /// The same, but fills with the sign.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn signed_shr(self, bits: u32) -> Self {
        Self::from_fn(|lane| (self.lanes()[lane] as i32 >> bits) as u32)
    }

    /// One bit for each lane of a mask.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn bits(self) -> u32 {
        self.lanes().as_ref().iter().rev().fold(0, |bits, lane| bits << 1 | lane >> 31)
    }

    /// The mask with these [`Lanes::bits`]. Higher bits are ignored.
    #[inline(always)]
    fn from_bits(bits: u32) -> Self {
        let lanes = Self::from_fn(|lane| 1 << lane);
        (Self::splat(bits) & lanes).equals(lanes)
    }

    /// Whether no lane has a bit.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn is_zero(self) -> bool {
        self.lanes().into_iter().all(|lane| lane == 0)
    }

    /// The bits that any lane has.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn union(self) -> u32 {
        self.lanes().into_iter().fold(0, u32::bitor)
    }

    /// The least lane, as an unsigned integer.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn least(self) -> u32 {
        self.lanes().into_iter().fold(u32::MAX, u32::min)
    }

    /// The lanes that `indices` name, modulo their count.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn permute(self, indices: Self) -> Self {
        let (lanes, indices) = (self.lanes(), indices.lanes());
        Self::from_fn(|lane| lanes[indices[lane] as usize % Self::COUNT])
    }

    /// The entries of a table at `indices`, which are within it.
    #[inline(always)]
    fn look_up(table: &[u32; MOST_LANES], indices: Self) -> Self {
        let mut entries = Self::load(table, 0).permute(indices);
        for part in 1..MOST_LANES / Self::COUNT {
            let reaches = indices.above(Self::splat((part * Self::COUNT - 1) as u32));
            entries = reaches.select(Self::load(table, part).permute(indices), entries);
        }
        entries
    }

    /// Rearranges each quad. `ORDER` has two bits for each lane, the first lowest.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn within_quads<const ORDER: i32>(self) -> Self {
        let lanes = self.lanes();
        Self::from_fn(|lane| lanes[lane & !3 | ORDER as usize >> (lane % 4 * 2) & 3])
    }

    /// Fills each quad with one of its lanes, modulo four.
    #[inline(always)]
    fn spread_in_quads(self, lane: usize) -> Self {
        match lane % 4 {
            0 => self.within_quads::<0x00>(),
            1 => self.within_quads::<0x55>(),
            2 => self.within_quads::<0xaa>(),
            _ => self.within_quads::<0xff>(),
        }
    }

    /// The vector with these quads.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn from_quads(quads: Self::PerQuad<&[u32; 4]>) -> Self {
        Self::from_fn(|lane| quads[lane / 4][lane % 4])
    }

    /// Its quads.
    #[inline(always)]
    fn quads(self) -> Self::PerQuad<[u32; 4]> {
        let lanes = self.lanes();
        each!(quad < Self::QUADS, lanes.as_ref().as_chunks().0[quad])
    }

    /// Transposes the first quads of four vectors, their second quads, and so on.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn transpose_quads(rows: [Self; 4]) -> [Self; 4] {
        let rows = rows.map(Self::lanes);
        each!(row < 4, Self::from_fn(|lane| rows[lane % 4][lane & !3 | row]))
    }

    /// From four values for each lane to a vector for each value.
    #[inline(always)]
    fn columns(rows: Self::PerLane<&[u32; 4]>) -> [Self; 4] {
        Self::transpose_quads(each!(
            lane < 4,
            Self::from_quads(each!(quad < Self::QUADS, rows[4 * quad + lane]))
        ))
    }

    /// The inverse of [`Lanes::columns`].
    #[inline(always)]
    fn rows(columns: [Self; 4]) -> Self::PerLane<[u32; 4]> {
        let rows = Self::transpose_quads(columns);
        let quads = each!(lane < 4, rows[lane].quads());
        each!(lane < Self::COUNT, quads[lane % 4][lane / 4])
    }

    /// The low halves of two vectors, and their high halves.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn pair_halves(self, other: Self) -> [Self; 2] {
        let (both, half) = ([self.lanes(), other.lanes()], Self::COUNT / 2);
        each!(high < 2, Self::from_fn(|lane| both[lane / half][high * half + lane % half]))
    }

    /// Four signed integers as the four bytes of each lane, saturating.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn pack_bytes(channels: [Self; 4]) -> Self {
        let [r, g, b, a] = each!(i < 4, channels[i].max(Self::zero()).min(Self::splat(255)));
        r | g.shl(8) | b.shl(16) | a.shl(24)
    }

    /// The four bytes at each offset, with zeros past the end. There are from 4 to 2³¹ `bytes`,
    /// and no offset reaches 2²⁹ past them.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn gather_bytes(bytes: &[u8], offsets: Self) -> Self {
        let offsets = offsets.lanes();
        Self::from_fn(|lane| {
            let rest = bytes.get(offsets[lane] as usize..).unwrap_or_default();
            u32::from_le_bytes(match rest.first_chunk() {
                Some(&word) => word,
                None => each!(at < 4, rest.get(at).copied().unwrap_or(0)),
            })
        })
    }

    /// The words at `indices`; one past the end reads the last.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn gather(words: &[AtomicU32], indices: Self) -> Self {
        let (last, indices) = (words.len() - 1, indices.lanes());
        Self::from_fn(|lane| words[last.min(indices[lane] as usize)].load(Relaxed))
    }

    /// The words at `indices`, and those after them; a pair past the end reads the last two.
    #[inline(always)]
    fn gather_pairs(words: &[AtomicU32], indices: Self) -> [Self; 2] {
        [Self::gather(&words[..words.len() - 1], indices), Self::gather(&words[1..], indices)]
    }

    /// The low word of each pair, and the high one.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn unzip(pairs: Self::PerLane<u64>) -> [Self; 2] {
        each!(word < 2, Self::from_fn(|lane| (pairs[lane] >> (32 * word)) as u32))
    }

    /// Half a vector from the start of each of two runs.
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn load_halves(runs: [&[AtomicU32]; 2]) -> Self {
        let half = Self::COUNT / 2;
        Self::from_fn(|lane| runs[lane / half][lane % half].load(Relaxed))
    }

    /// The vector that `words` start with.
    #[inline(always)]
    fn load_shared(words: &[AtomicU32]) -> Self {
        Self::load_halves([words, &words[Self::COUNT / 2..]])
    }

    /// The inverse of [`Lanes::load_shared`].
    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn store_shared(self, words: &[AtomicU32]) {
        for (word, lane) in words[..Self::COUNT].iter().zip(self.lanes()) {
            word.store(lane, Relaxed);
        }
    }
}

#[inline(always)]
fn integer_bits(value: f32) -> f32 {
    let fits = value.abs() < -(i32::MIN as f32);
    f32::from_bits(if fits { value as i32 } else { i32::MIN } as u32)
}
