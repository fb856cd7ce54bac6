//! The texels of an ETC2 block, whose new modes are ETC1's blocks that overflow.

use super::etc1;

/// How far a painted colour lies from its base.
const DISTANCES: [i32; 8] = [3, 6, 11, 16, 23, 32, 41, 64];

/// A block as one number.
#[derive(Clone, Copy)]
struct Bits(u64);

impl Bits {
    /// Runs of bits, each from its highest to its lowest, joined.
    fn join(self, runs: &[(u32, u32)]) -> i32 {
        runs.iter().fold(0, |value, &(high, low)| {
            let width = high - low + 1;
            value << width | (self.0 >> low) as i32 & ((1 << width) - 1)
        })
    }

    /// A colour of four bits a channel, whose red starts at this bit.
    fn color(self, top: u32) -> [i32; 3] {
        [top, top - 4, top - 8].map(|high| self.join(&[(high, high - 3)]))
    }
}

/// `has_cutouts` gives the bit that would choose the differential mode to opacity.
pub fn texel(block: [u8; 8], x: usize, y: usize, has_cutouts: bool) -> [u8; 4] {
    let is_set = block[3] & 2 != 0;
    if !is_set && !has_cutouts {
        return etc1::texel(block, x, y);
    }
    let (bits, selector) = (Bits(u64::from_be_bytes(block)), etc1::selector(block, x, y));
    let overflows = |&byte: &u8| (byte >> 3).wrapping_add_signed((byte << 5) as i8 >> 5) > 31;
    let color = match block[..3].iter().position(overflows) {
        Some(2) => planar(bits, x as i32, y as i32),
        _ if !is_set && selector == 2 => return [0; 4],
        Some(0) => t_mode(bits, selector),
        Some(_) => h_mode(bits, selector),
        None => return etc1::stepped(block, x, y, true, is_set),
    };
    let [red, green, blue] = color.map(|channel| channel.clamp(0, 255) as u8);
    [red, green, blue, 255]
}

fn t_mode(bits: Bits, selector: usize) -> [i32; 3] {
    let [_, green, blue] = bits.color(59);
    let lone = [bits.join(&[(60, 59), (57, 56)]), green, blue];
    let distance = DISTANCES[bits.join(&[(35, 34), (32, 32)]) as usize];
    let base = if selector == 0 { lone } else { bits.color(47) };
    base.map(|channel| 17 * channel + [0, distance, 0, -distance][selector])
}

fn h_mode(bits: Bits, selector: usize) -> [i32; 3] {
    let runs: [&[_]; 3] = [&[(62, 59)], &[(58, 56), (52, 52)], &[(51, 51), (49, 47)]];
    let bases = [runs.map(|runs| bits.join(runs)), bits.color(46)];
    // The order of the two colours stores one more bit.
    let table = 2 * bits.join(&[(34, 34), (32, 32)]) as usize + usize::from(bases[0] >= bases[1]);
    let distance = [DISTANCES[table], -DISTANCES[table]][selector % 2];
    bases[selector / 2].map(|channel| 17 * channel + distance)
}

fn planar(bits: Bits, x: i32, y: i32) -> [i32; 3] {
    let channel = |width: i32, corners: [&[(u32, u32)]; 3]| {
        let widen = |value: i32| value << (8 - width) | value >> (2 * width - 8);
        let [origin, across, down] = corners.map(|runs| widen(bits.join(runs)));
        (x * (across - origin) + y * (down - origin) + 4 * origin + 2) >> 2
    };
    [
        channel(6, [&[(62, 57)], &[(38, 34), (32, 32)], &[(18, 13)]]),
        channel(7, [&[(56, 56), (54, 49)], &[(31, 25)], &[(12, 6)]]),
        channel(6, [&[(48, 48), (44, 43), (41, 39)], &[(24, 19)], &[(5, 0)]]),
    ]
}
