//! The texels of an ETC1 block.

/// A block covers this many pixels each way.
const SIDE: usize = 4;
const BLOCK_BYTES: usize = 8;

/// The small and the large step away from a half block's base colour, by table.
const STEPS: [[i32; 2]; 8] =
    [[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]];

/// The two bits that belong to a texel.
pub fn selector(block: [u8; BLOCK_BYTES], x: usize, y: usize) -> usize {
    let bits = u64::from_be_bytes(block) >> (x * SIDE + y);
    (bits >> 15 & 2 | bits & 1) as usize
}

/// Its alpha is 255.
pub fn texel(block: [u8; BLOCK_BYTES], x: usize, y: usize) -> [u8; 4] {
    stepped(block, x, y, block[3] & 2 != 0, true)
}

/// A half block's base colour, plus the texel's step.
pub fn stepped(
    block: [u8; BLOCK_BYTES],
    x: usize,
    y: usize,
    differential: bool,
    has_small_steps: bool,
) -> [u8; 4] {
    let [red, green, blue, control, ..] = block;
    let second_half = if control & 1 != 0 { y >= 2 } else { x >= 2 };

    let table = if second_half { control >> 2 & 7 } else { control >> 5 };
    let [small, large] = STEPS[usize::from(table)];
    let small = if has_small_steps { small } else { 0 };
    let step = [small, large, -small, -large][selector(block, x, y)];

    let channel = |byte: u8| {
        let base = if differential {
            let delta = if second_half { (byte << 5) as i8 >> 5 } else { 0 };
            let five_bits = (byte >> 3).wrapping_add_signed(delta) & 31;
            five_bits << 3 | five_bits >> 2
        } else {
            17 * if second_half { byte & 15 } else { byte >> 4 }
        };
        (i32::from(base) + step).clamp(0, 255) as u8
    };
    [channel(red), channel(green), channel(blue), 255]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_have_their_own_colour_and_table() {
        // Individual mode, side by side: bases 0x11 and 0xee, tables 0 and 7, small positive steps.
        let block = [0x1e, 0x1e, 0x1e, 0b0001_1100, 0, 0, 0, 0];
        assert_eq!(texel(block, 1, 3), [19, 19, 19, 255]);
        assert_eq!(texel(block, 2, 0), [255, 255, 255, 255]);
    }

    #[test]
    fn a_differential_block_adds_a_signed_delta() {
        // Stacked halves: red is 28, then 28 - 4; the pixel at (0, 2) takes the large negative step.
        let block = [0b1110_0100, 0, 0, 0b11, 0, 4, 0, 4];
        assert_eq!(texel(block, 0, 0), [231 + 2, 2, 2, 255]);
        assert_eq!(texel(block, 0, 2), [198 - 8, 0, 0, 255]);
    }
}
