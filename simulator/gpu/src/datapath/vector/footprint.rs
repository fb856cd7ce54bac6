//! The distinct lines of a warp's sample, 32 consecutive addresses at a time.

use std::arch::x86_64::*;

use bit_iter::BitIter;
use bytemuck::cast;
use tilepipe_isa::Mask;

use crate::datapath::texture_unit::{Footprint, NO_LINE};

/// Folds all lanes into one.
#[inline]
#[target_feature(enable = "avx2")]
fn reduce(lanes: __m256i, fold: impl Fn(__m128i, __m128i) -> __m128i) -> u32 {
    let [low, high]: [__m128i; 2] = cast(lanes);
    let four = fold(low, high);
    let two = fold(four, _mm_shuffle_epi32::<0b1110>(four));
    _mm_cvtsi128_si32(fold(two, _mm_shuffle_epi32::<1>(two))) as u32
}

/// `lanes` are those of a whole warp, whether they sampled or not.
#[target_feature(enable = "avx2,popcnt,bmi1")]
pub fn run(read: &Footprint, lanes: Mask, words: &mut Vec<u32>) -> bool {
    if lanes.count_ones() < 8 {
        return false;
    }
    let groups =
        lanes.trailing_zeros() as usize / 8..(Mask::BITS - lanes.leading_zeros()) as usize / 8;
    // The first round finds the least line, since no line lies in its window.
    let mut start = 0u32.wrapping_sub(32);
    loop {
        let (first, end) = (_mm256_set1_epi32(start as i32), _mm256_set1_epi32(32));
        let (mut present, mut nearest) = (_mm256_setzero_si256(), _mm256_set1_epi32(-1));
        for texel in &read.lines[..read.texels] {
            for &lines in &texel.as_chunks::<8>().0[groups.clone()] {
                let distance = _mm256_sub_epi32(cast(lines), first);
                present =
                    _mm256_or_si256(present, _mm256_sllv_epi32(_mm256_set1_epi32(1), distance));
                nearest = _mm256_min_epu32(nearest, _mm256_sub_epi32(distance, end));
            }
        }
        for bit in BitIter::from(reduce(present, |a, b| _mm_or_si128(a, b))) {
            words.push(start + bit as u32);
        }
        let gap = reduce(nearest, |a, b| _mm_min_epu32(a, b));
        start = start.wrapping_add(32).saturating_add(gap);
        if start >= NO_LINE {
            return true;
        }
    }
}
