//! The distinct lines of a warp's sample, 32 consecutive addresses at a time.

use bit_iter::BitIter;
use tilepipe_isa::Mask;
use tilepipe_simd::{Array, Lanes};

use crate::datapath::texture_unit::{Footprint, NO_LINE};

/// `lanes` are those of a whole warp, whether they sampled or not.
#[inline(always)]
pub fn run<V: Lanes>(read: &Footprint, lanes: Mask, words: &mut Vec<u32>) -> bool {
    if (lanes.count_ones() as usize) < V::COUNT {
        return false;
    }
    let [first, end] = [lanes.trailing_zeros(), Mask::BITS - lanes.leading_zeros()];
    let groups = first as usize / V::COUNT..end as usize / V::COUNT;
    // The first round finds the least line, since no line lies in its window.
    let mut start = 0u32.wrapping_sub(32);
    loop {
        let (mut present, mut nearest) = (V::zero(), V::int(-1));
        for texel in &read.lines {
            for &lines in &V::PerLane::<u32>::chunks(texel)[groups.clone()] {
                let distance = V::new(lines) - V::splat(start);
                present = present | V::splat(1).shl_each(distance);
                nearest = nearest.unsigned_min(distance - V::splat(32));
            }
        }
        for bit in BitIter::from(present.union()) {
            words.push(start + bit as u32);
        }
        start = start.wrapping_add(32).saturating_add(nearest.least());
        if start >= NO_LINE {
            return true;
        }
    }
}
