//! What the AVX2 and the AVX-512 lanes have in common.
#![allow(unsafe_code, reason = "calls intrinsics, and loads without a check for each lane")]

use std::sync::atomic::AtomicU32;

use bytemuck::Pod;

use crate::{Lanes, each};

/// The order of bytes that makes four pixels from four runs of one channel each.
pub const INTERLEAVED: [u8; 16] = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];

/// Calls intrinsics that touch no memory.
macro_rules! intrinsics {
    ($body:expr) => {
        // SAFETY: a `Detected` has shown that the processor has them.
        unsafe { $body }
    };
}

/// Defines operations that are one intrinsic each, on operands of any vector type.
macro_rules! direct {
    ($($name:ident($($rest:ident),*) = $intrinsic:expr;)*) => {$(
        #[inline(always)]
        fn $name(self $(, $rest: Self)*) -> Self {
            Self(cast(intrinsics!($intrinsic(cast(self.0) $(, cast($rest.0))*))))
        }
    )*};
}

/// Implements operators that are one intrinsic each.
macro_rules! operators {
    ($lanes:ident: $($operator:ident $method:ident $intrinsic:ident;)*) => {$(
        impl $operator for $lanes {
            type Output = Self;
            direct! { $method(other) = $intrinsic; }
        }
    )*};
}

/// [`Lanes::transpose_quads`], from the intrinsics that interleave words and pairs of words.
macro_rules! transposed {
    ($rows:expr, [$low_words:ident, $high_words:ident], [$low_pairs:ident, $high_pairs:ident]) => {{
        let [Self(a), Self(b), Self(c), Self(d)] = $rows;
        intrinsics!({
            let low = [$low_words(a, b), $low_words(c, d)];
            let high = [$high_words(a, b), $high_words(c, d)];
            [
                Self($low_pairs(low[0], low[1])),
                Self($high_pairs(low[0], low[1])),
                Self($low_pairs(high[0], high[1])),
                Self($high_pairs(high[0], high[1])),
            ]
        })
    }};
}

/// The part of [`Lanes`] that reads the same for any `$count` of lanes. The type has to have the
/// methods `shuffle_bytes` and `unzip`, and its kernels are compiled with `$features`.
macro_rules! at_any_width {
    ($count:literal, $features:literal) => {
        const COUNT: usize = $count;
        const NATIVE: bool = true;
        type PerLane<T: Copy> = [T; $count];
        type PerQuad<T: Copy> = [T; $count / 4];
        type PerGroup<T: Copy> = [T; $crate::BATCH_LANES / $count];

        #[inline(always)]
        fn new(lanes: [u32; $count]) -> Self {
            Self(cast(lanes))
        }

        #[inline(always)]
        fn lanes(self) -> [u32; $count] {
            cast(self.0)
        }

        #[inline(always)]
        fn enter_with<A, B, C, R>(a: A, b: B, c: C, kernel: impl FnOnce(A, B, C) -> R) -> R {
            #[target_feature(enable = $features)]
            #[inline(never)]
            fn with_features<A, B, C, R>(a: A, b: B, c: C, kernel: impl FnOnce(A, B, C) -> R) -> R {
                kernel(a, b, c)
            }
            intrinsics!(with_features(a, b, c, kernel))
        }

        #[inline(always)]
        fn prefetch<T>(items: &[T]) {
            for line in $crate::x86::cache_lines(items) {
                intrinsics!(_mm_prefetch::<_MM_HINT_T0>(line));
            }
        }

        #[inline(always)]
        fn prefetch_to_write<T>(items: &[T]) {
            for line in $crate::x86::cache_lines(items) {
                // SAFETY: it is only a hint. Haswell, the one AVX2 processor without it, ignores it.
                unsafe {
                    std::arch::asm!("prefetchw [{}]", in(reg) line, options(nostack, readonly, preserves_flags))
                }
            }
        }

        #[inline(always)]
        fn spread_top_byte(self) -> Self {
            self.shuffle_bytes([3, 3, 3, 3, 7, 7, 7, 7, 11, 11, 11, 11, 15, 15, 15, 15])
        }

        #[inline(always)]
        fn shl(self, bits: u32) -> Self {
            self.shl_each(Self::splat(bits))
        }

        #[inline(always)]
        fn shr(self, bits: u32) -> Self {
            self.shr_each(Self::splat(bits))
        }

        #[inline(always)]
        fn gather(words: &[AtomicU32], indices: Self) -> Self {
            Self::new($crate::x86::load_each(indices, words, [0; 2])[0])
        }

        #[inline(always)]
        fn gather_pairs(words: &[AtomicU32], indices: Self) -> [Self; 2] {
            Self::unzip($crate::x86::load_each(indices, words, [0; 2])[0])
        }

        #[inline(always)]
        fn gather_squares(words: &[AtomicU32], indices: Self, stride: usize) -> [[Self; 2]; 2] {
            let [lower, upper] = $crate::x86::load_each(indices, words, [0, stride]);
            [Self::unzip(lower), Self::unzip(upper)]
        }
    };
}

pub(crate) use {at_any_width, direct, intrinsics, operators, transposed};

/// Addresses a cache line apart, from the first item's on.
#[inline(always)]
pub fn cache_lines<T>(items: &[T]) -> impl Iterator<Item = *const i8> {
    const LINE: usize = 64;
    let start = items.as_ptr().cast::<i8>();
    (0..size_of_val(items).div_ceil(LINE)).map(move |line| start.wrapping_add(LINE * line))
}

/// The last offset at which `bytes` hold a whole word.
#[inline(always)]
pub fn last_word(bytes: &[u8]) -> i32 {
    let last = bytes.len().checked_sub(4).and_then(|last| i32::try_from(last).ok());
    last.expect("from 4 to 2³¹ bytes")
}

/// For each of `offsets`, what starts that far after each of `indices`, which are clamped to keep it
/// within `words`. Plain loads beat `vpgatherdd` on AMD's processors.
#[inline(always)]
pub fn load_each<V: Lanes, T: Pod>(
    indices: V,
    words: &[AtomicU32],
    offsets: [usize; 2],
) -> [V::PerLane<T>; 2] {
    let reach = offsets[0].max(offsets[1]).saturating_add(size_of::<T>() / 4);
    let last = words.len().checked_sub(reach).expect("enough words");
    let indices = indices.unsigned_min(V::splat(last as u32)).lanes();
    // SAFETY: it is a local. A volatile load is cheaper than the extraction that replaces it.
    let indices = each!(lane < V::COUNT, unsafe { (&raw const indices[lane]).read_volatile() });
    each!(row < 2, {
        let start = words.as_ptr().wrapping_add(offsets[row]);
        // SAFETY: each `T` is within `words`. The scheduler lets no pass write what one reads.
        each!(lane < V::COUNT, unsafe {
            start.add(indices[lane] as usize).cast::<T>().read_unaligned()
        })
    })
}
