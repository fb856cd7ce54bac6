//! Blind mutations, for text and for binary formats alike.

use rand::Rng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

/// Numbers at the edges of their types, and characters that break naive slicing.
const AWKWARD: [&[u8]; 14] = [
    b"0",
    b"-1",
    b"255",
    b"65536",
    b"2147483648",
    b"4294967295",
    b"18446744073709551616",
    b"1e39",
    b"\0",
    b"\r",
    b"\\\n",
    b"\xff\xff\xff\xff",
    "é".as_bytes(),
    "\u{feff}".as_bytes(),
];

/// One of `seeds`, with one to three changes.
pub fn mutant(seeds: &[Vec<u8>], random: &mut StdRng) -> Vec<u8> {
    let mut input = seeds.choose(random).unwrap().clone();
    for _ in 0..*[1, 1, 2, 3].choose(random).unwrap() {
        if !input.is_empty() {
            change(&mut input, seeds.choose(random).unwrap(), random);
        }
    }
    input
}

fn change(input: &mut Vec<u8>, donor: &[u8], random: &mut StdRng) {
    let at = random.random_range(0..input.len());
    let word = word_around(input, at);
    let donated = &donor[word_around(donor, random.random_range(0..donor.len()))];
    match random.random_range(0..12) {
        0 => input.truncate(at),
        1 => input[at] = random.random(),
        2 | 3 => input[at] ^= 1 << random.random_range(0..8),
        4 => drop(input.drain(word)),
        5 => drop(input.splice(at..at, donated.repeat(random.random_range(1..300)))),
        6..9 => drop(input.splice(word, AWKWARD.choose(random).unwrap().iter().copied())),
        _ => drop(input.splice(word, donated.iter().copied())),
    }
}

/// The name or number that holds the byte at `at`, or else that byte.
fn word_around(bytes: &[u8], at: usize) -> std::ops::Range<usize> {
    let is_inside = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    match bytes[at..].iter().take_while(is_inside).count() {
        0 => at..at + 1,
        after => at - bytes[..at].iter().rev().take_while(is_inside).count()..at + after,
    }
}
