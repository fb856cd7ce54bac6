//! The order of the ways in a set, kept so that no tag ever moves.
//!
//! A way's *rank* is 0 if its line is the newest, 1 if that is the next, and so on. A word holds the
//! ranks of eight ways, a byte each, and all eight are worked on at once.

pub const WAYS_IN_WORD: usize = 8;
const ONES: u64 = u64::MAX / 0xff;
/// Fills the bytes that have no way. It is above every rank.
const NO_WAY: u8 = 0x7f;

/// The words of a set whose ways are in order.
pub fn in_order(ways: usize) -> impl Iterator<Item = u64> + Clone {
    let rank = move |way: usize| if way < ways { way as u8 } else { NO_WAY };
    let word = move |first: usize| u64::from_le_bytes(std::array::from_fn(|at| rank(first + at)));
    (0..ways).step_by(WAYS_IN_WORD).map(word)
}

/// 1 in each byte that is at least `rank`.
#[inline(always)]
fn at_least(word: u64, rank: usize) -> u64 {
    ((word | ONES << 7) - ONES * rank as u64) >> 7 & ONES
}

#[inline(always)]
fn equal(word: u64, rank: usize) -> u64 {
    at_least(word, rank) ^ at_least(word, rank + 1)
}

#[inline(always)]
pub fn of_way(words: &[u64], way: usize) -> usize {
    let word = if let [only] = *words { only } else { words[way / WAYS_IN_WORD] };
    (word >> (way % WAYS_IN_WORD * 8)) as u8 as usize
}

#[inline(always)]
pub fn way_with(words: &[u64], rank: usize) -> usize {
    let number =
        words[..words.len() - 1].iter().take_while(|&&word| equal(word, rank) == 0).count();
    number * WAYS_IN_WORD + equal(words[number], rank).trailing_zeros() as usize / 8
}

/// Makes the way with this rank the newest.
#[inline(always)]
pub fn make_newest(words: &mut [u64], rank: usize) {
    for word in words {
        *word = *word + (ONES ^ at_least(*word, rank)) - equal(*word, rank) * rank as u64;
    }
}

/// Makes it the oldest of so many ways.
pub fn make_oldest(words: &mut [u64], rank: usize, ways: usize) {
    for word in words {
        let older = at_least(*word, rank + 1) ^ at_least(*word, ways);
        *word = *word - older + equal(*word, rank) * (ways - 1 - rank) as u64;
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn agree_with_a_list_of_the_ways(
        ways in 1..=64usize,
        moves in proptest::collection::vec((0..64usize, proptest::bool::ANY), 1..40),
    ) {
        let (mut words, mut list) = (Vec::from_iter(in_order(ways)), Vec::from_iter(0..ways));
        for (rank, is_used) in moves {
            let rank = rank % ways;
            if is_used {
                make_newest(&mut words, rank);
                list[..=rank].rotate_right(1);
            } else {
                make_oldest(&mut words, rank, ways);
                list[rank..].rotate_left(1);
            }
            for (rank, &way) in list.iter().enumerate() {
                assert_eq!((of_way(&words, way), way_with(&words, rank)), (rank, way));
            }
        }
    }
}
