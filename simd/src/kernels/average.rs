//! Means of colours, four bytes to a lane, for resolves and mipmaps.

use crate::{Lanes, each};

/// The rounded mean of each byte.
#[inline(always)]
pub fn mean<V: Lanes>(colors: [V; 4]) -> V {
    let bytes = V::splat(0x00ff_00ff);
    let [even, odd] = each!(half < 2, {
        let [a, b, c, d] = each!(i < 4, colors[i].shr(8 * half as u32) & bytes);
        (a + b + c + d + V::splat(0x0002_0002)).shr(2) & bytes
    });
    even | odd.shl(8)
}

/// The mean of each 2×2 square in two rows of two vectors.
#[inline(always)]
pub fn box_filter<V: Lanes>(rows: [[V; 2]; 2]) -> V {
    let evens_first = V::from_fn(|lane| (2 * lane % V::COUNT + 2 * lane / V::COUNT) as u32);
    let [[a, b], [c, d]] = each!(row < 2, {
        let [left, right] = rows[row];
        left.permute(evens_first).pair_halves(right.permute(evens_first))
    });
    mean([a, b, c, d])
}
