//! One texel of an S3TC block to a lane.
//!
//! Each function takes the two little-endian words of half a block, and the texel's [`place`].

use crate::{Lanes, each};

/// For each selector, the second colour's share in sixths: with four colours, then with three.
const COLOR_SHARES: [u32; 16] = [0, 6, 2, 4, 0, 6, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0];
/// For each selector, the second alpha's share: in sevenths, then in fifths.
const ALPHA_SHARES: [u32; 16] = [0, 7, 1, 2, 3, 4, 5, 6, 0, 5, 1, 2, 3, 4, 0, 0];

/// The number within its block of the texel at a column and row of an image.
#[inline(always)]
pub fn place<V: Lanes>([x, y]: [V; 2]) -> V {
    (y & V::splat(3)).shl(2) | x & V::splat(3)
}

/// Rounded down. Floats hold these small numbers exactly.
#[inline(always)]
fn quotient<V: Lanes>(dividend: V, divisor: V) -> V {
    dividend.to_float().fdiv(divisor.to_float()).floor().round()
}

/// Four bytes, which are opaque or all zero. Only DXT1 `may_have_three` colours.
#[inline(always)]
pub fn colors<V: Lanes>([ends, selectors]: [V; 2], place: V, may_have_three: bool) -> V {
    let (first, second) = (ends & V::splat(0xffff), ends.shr(16));
    let has_three = if may_have_three { first.above(second).not() } else { V::zero() };
    let choice = selectors.shr_each(place.shl(1)) & V::splat(3) | has_three & V::splat(4);
    let share = V::look_up(&COLOR_SHARES, choice);
    let [red, green, blue] = each!(channel < 3, {
        let (shift, largest) = [(11, 31), (5, 63), (0, 31)][channel];
        let [from, to] = each!(i < 2, [first, second][i].shr(shift) & V::splat(largest));
        let sixths = from.times16(V::int(6) - share) + to.times16(share);
        quotient(sixths.dot16(V::int(255)) + V::splat(3 * largest), V::splat(6 * largest))
    });
    (red | green.shl(8) | blue.shl(16) | V::splat(0xff << 24)).without(choice.equals(V::int(7)))
}

/// The bits of a 64-bit number from `first` on. A count that wraps shifts everything out.
#[inline(always)]
fn bits_from<V: Lanes>([low, high]: [V; 2], first: V) -> V {
    low.shr_each(first) | high.shl_each(V::int(32) - first) | high.shr_each(first - V::int(32))
}

/// The byte of DXT3.
#[inline(always)]
pub fn explicit_alphas<V: Lanes>(words: [V; 2], place: V) -> V {
    (bits_from(words, place.shl(2)) & V::splat(15)).times16(V::int(17))
}

/// The byte of DXT5.
#[inline(always)]
pub fn mixed_alphas<V: Lanes>(words: [V; 2], place: V) -> V {
    let [first, second] = each!(i < 2, words[0].shr(8 * i as u32) & V::splat(0xff));
    let has_eight = first.above(second);
    let selector = bits_from(words, V::int(16) + place.times16(V::int(3))) & V::splat(7);
    let choice = selector | V::splat(8).without(has_eight);
    let (share, whole) =
        (V::look_up(&ALPHA_SHARES, choice), has_eight.select(V::int(7), V::int(5)));
    let mixed = quotient(first.times16(whole - share) + second.times16(share) + V::int(1), whole);
    // The last two of six alphas are transparent and opaque.
    mixed.without(choice.equals(V::int(14))) | choice.equals(V::int(15)) & V::splat(0xff)
}
