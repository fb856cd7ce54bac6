//! Lanes as a plain array, for any processor.

use std::ops::{Add, BitAnd, BitOr, BitXor, Sub};

use crate::{BATCH_LANES, Lanes};

macro_rules! operators {
    ($name:ident: $($operator:ident $method:ident $lane:expr;)*) => {$(
        impl $operator for $name {
            type Output = Self;

            #[cfg_attr(target_arch = "x86_64", inline(never))]
            #[cfg_attr(not(target_arch = "x86_64"), inline)]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|i| $lane(self.0[i], other.0[i])))
            }
        }
    )*};
}

macro_rules! portable {
    ($name:ident, $count:literal) => {
        #[doc = concat!($count, " lanes for any processor.")]
        #[derive(Clone, Copy)]
        pub struct $name([u32; $count]);

        impl Lanes for $name {
            const COUNT: usize = $count;
            type PerLane<T: Copy> = [T; $count];
            type PerQuad<T: Copy> = [T; $count / 4];
            type PerGroup<T: Copy> = [T; BATCH_LANES / $count];

            #[inline(always)]
            fn new(lanes: [u32; $count]) -> Self {
                Self(lanes)
            }

            #[inline(always)]
            fn lanes(self) -> [u32; $count] {
                self.0
            }

            #[inline(never)]
            fn enter_with<A, B, C, R>(a: A, b: B, c: C, kernel: impl FnOnce(A, B, C) -> R) -> R {
                kernel(a, b, c)
            }
        }

        operators! {
            $name:
            Add add u32::wrapping_add;
            Sub sub u32::wrapping_sub;
            BitAnd bitand u32::bitand;
            BitOr bitor u32::bitor;
            BitXor bitxor u32::bitxor;
        }
    };
}

portable!(Portable8, 8);
portable!(Portable16, 16);
