//! ASTC's sequences of integers, whose ranges need not be powers of two.

/// How many values an integer of a sequence can have: a power of two, times 1, 3 or 5.
#[derive(Clone, Copy)]
pub struct Range(pub u32);

/// Every range, least first.
pub const RANGES: [u32; 21] =
    [2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64, 80, 96, 128, 160, 192, 256];

/// So many bits of `word`, from the bit `low` on.
pub fn field(word: u128, low: u32, count: u32) -> u32 {
    (word.unbounded_shr(low) & ((1 << count) - 1)) as u32
}

impl Range {
    fn plain_bits(self) -> u32 {
        self.0.trailing_zeros()
    }

    /// 3 if each value has a trit above its plain bits, 5 for a quint, and otherwise 1.
    fn base(self) -> u32 {
        self.0 >> self.plain_bits()
    }

    /// The bits that follow each value of a group, and together hold the group's trits or quints.
    fn shared_bits(self) -> &'static [u32] {
        match self.base() {
            3 => &[2, 2, 1, 2, 1],
            5 => &[3, 2, 2],
            _ => &[0],
        }
    }

    /// The length of a sequence of so many values, in bits.
    pub fn length(self, count: u32) -> u32 {
        let shared = self.shared_bits();
        count * self.plain_bits()
            + (count * shared.iter().sum::<u32>()).div_ceil(shared.len() as u32)
    }

    /// Reads the sequence at the bottom of `word`, and scales its values to `width` bits: 8 for
    /// colours, 6 for weights.
    pub fn read(self, word: u128, width: u32, values: &mut [i32]) {
        // A last group that is cut short reads zeros.
        let mut word = word & ((1 << self.length(values.len() as u32)) - 1);
        let mut take = |count: u32| {
            let taken = field(word, 0, count);
            word >>= count;
            taken
        };
        for group in values.chunks_mut(self.shared_bits().len()) {
            let (mut plain, mut shared, mut filled) = ([0; 5], 0, 0);
            for (plain, &count) in plain.iter_mut().zip(self.shared_bits()) {
                *plain = take(self.plain_bits());
                shared |= take(count) << filled;
                filled += count;
            }
            let digits = if self.base() == 3 { trits(shared) } else { quints(shared) };
            for (index, value) in group.iter_mut().enumerate() {
                *value = self.scaled(digits[index], plain[index], width) as i32;
            }
        }
    }

    fn scaled(self, digit: u32, plain: u32, width: u32) -> u32 {
        let bits = self.plain_bits();
        // Which plain bit, from `a` upwards, each bit of an addend is; and the digit's factor.
        let (addend, factor) = match (width, self.0) {
            _ if self.base() == 1 => {
                return (0..width)
                    .fold(0, |all, at| all << 1 | plain >> (bits - 1 - at % bits) & 1);
            }
            (6, 3) => return [0, 32, 63][digit as usize],
            (6, 5) => return [0, 16, 32, 47, 63][digit as usize],
            (6, 6) => ("", 50),
            (6, 10) => ("", 28),
            (6, 12) => ("b000b0b", 23),
            (6, 20) => ("b0000b0", 13),
            (6, _) => ("cb000cb", 11),
            (_, 6) => ("", 204),
            (_, 10) => ("", 113),
            (_, 12) => ("b000b0bb0", 93),
            (_, 20) => ("b0000bb00", 54),
            (_, 24) => ("cb000cbcb", 44),
            (_, 40) => ("cb0000cbc", 26),
            (_, 48) => ("dcb000dcb", 22),
            (_, 80) => ("dcb0000dc", 13),
            (_, 96) => ("edcb000ed", 11),
            (_, 160) => ("edcb0000e", 6),
            (_, _) => ("fedcb000f", 5),
        };
        let bit = |name: u8| name.checked_sub(b'a').map_or(0, |at| plain >> at & 1);
        let addend = addend.bytes().fold(0, |all, name| all << 1 | bit(name));
        let mirror = (plain & 1) * ((2 << width) - 1);
        mirror & 1 << (width - 1) | ((digit * factor + addend) ^ mirror) >> 2
    }
}

/// Five digits of base three, from eight bits.
fn trits(packed: u32) -> [u32; 5] {
    let (rest, [fourth, fifth]) = match (packed >> 2 & 7, packed >> 5 & 3) {
        (7, _) => (packed >> 5 << 2 | packed & 3, [2, 2]),
        (_, 3) => (packed & 31, [packed >> 7, 2]),
        (_, fourth) => (packed & 31, [fourth, packed >> 7]),
    };
    let [first, second, third] = match (rest & 3, rest >> 2 & 3) {
        (3, first) => [first.min(2), rest >> 4, 2],
        (first, 3) => [first, 2, 2],
        (first, second) => [first, second, rest >> 4],
    };
    [first, second, third, fourth, fifth]
}

/// Three digits of base five, from seven bits.
fn quints(packed: u32) -> [u32; 5] {
    let (rest, third) = match (packed >> 1 & 3, packed >> 5) {
        (3, 0) => return [4, 4, if packed & 1 == 1 { 4 } else { packed >> 3 & 3 }, 0, 0],
        (3, top) => (packed & 0b11001 | (3 - top) << 1, 4),
        (_, top) => (packed & 31, top),
    };
    let [first, second] = if rest & 7 == 5 { [rest >> 3, 4] } else { [rest & 7, rest >> 3] };
    [first, second, third, 0, 0]
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_group_of_digits_has_a_code() {
        let all: BTreeSet<_> = (0..256).map(trits).collect();
        assert!(all.len() == 243 && all.iter().flatten().all(|&digit| digit < 3));
        let all: BTreeSet<_> = (0..128).map(quints).collect();
        assert!(all.len() == 125 && all.iter().flatten().all(|&digit| digit < 5));
    }

    #[test]
    fn the_values_of_a_range_are_spread_evenly() {
        for (width, ranges) in [(8, &RANGES[4..]), (6, &RANGES[..12])] {
            for range in ranges.iter().copied().map(Range) {
                let bits = range.plain_bits();
                let scaled = |value: u32| range.scaled(value >> bits, value % (1 << bits), width);
                let values: BTreeSet<_> = (0..range.0).map(scaled).collect();
                assert_eq!(values.len() as u32, range.0);
                let step = ((1 << width) - 1) as f32 / (range.0 - 1) as f32;
                for (index, value) in values.into_iter().enumerate() {
                    assert!((value as f32 - index as f32 * step).abs() < 1.5, "{}", range.0);
                }
            }
        }
    }
}
