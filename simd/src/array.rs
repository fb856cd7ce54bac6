//! Short arrays that are built without a loop, so that they stay in registers.

use std::ops::IndexMut;

/// An array of `$body` for each index. Unlike `array::from_fn`, it is always inlined.
///
/// The bound is 2, 3, 4 or 6, or `V::COUNT`, `V::QUADS` or `V::GROUPS` of some
/// [`Lanes`](crate::Lanes). With the last three, `$body` runs in a closure.
#[macro_export]
macro_rules! each {
    ($index:ident < 2, $body:expr) => { $crate::each!(@ $index, $body, 0 1) };
    ($index:ident < 3, $body:expr) => { $crate::each!(@ $index, $body, 0 1 2) };
    ($index:ident < 4, $body:expr) => { $crate::each!(@ $index, $body, 0 1 2 3) };
    ($index:ident < 6, $body:expr) => { $crate::each!(@ $index, $body, 0 1 2 3 4 5) };
    ($index:ident < $lanes:ident::COUNT, $body:expr) => {
        $crate::each!(@ $lanes::PerLane, $index, $body)
    };
    ($index:ident < $lanes:ident::QUADS, $body:expr) => {
        $crate::each!(@ $lanes::PerQuad, $index, $body)
    };
    ($index:ident < $lanes:ident::GROUPS, $body:expr) => {
        $crate::each!(@ $lanes::PerGroup, $index, $body)
    };
    (@ $lanes:ident::$array:ident, $index:ident, $body:expr) => {
        <<$lanes as $crate::Lanes>::$array<_> as $crate::Array<_>>::build(
            #[inline(always)]
            |$index: usize| $body,
        )
    };
    (@ $index:ident, $body:expr, $($value:literal)*) => {
        [$({ let $index: usize = $value; $body }),*]
    };
}

/// An array whose length follows from the width of some [`Lanes`](crate::Lanes).
pub trait Array<T>:
    Copy + IndexMut<usize, Output = T> + AsRef<[T]> + AsMut<[T]> + IntoIterator<Item = T>
{
    /// Each index's item.
    fn build(item: impl FnMut(usize) -> T) -> Self;

    /// A slice as whole arrays, without what is left over.
    fn chunks(items: &[T]) -> &[Self];

    /// The same, to be written.
    fn chunks_mut(items: &mut [T]) -> &mut [Self];
}

macro_rules! arrays {
    ($($len:literal: $($index:literal)*;)*) => {$(
        impl<T: Copy> Array<T> for [T; $len] {
            #[inline(always)]
            fn build(mut item: impl FnMut(usize) -> T) -> Self {
                [$(item($index)),*]
            }

            #[inline(always)]
            fn chunks(items: &[T]) -> &[Self] {
                items.as_chunks().0
            }

            #[inline(always)]
            fn chunks_mut(items: &mut [T]) -> &mut [Self] {
                items.as_chunks_mut().0
            }
        }
    )*};
}

arrays! {
    2: 0 1;
    4: 0 1 2 3;
    8: 0 1 2 3 4 5 6 7;
    16: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15;
}
