//! The texels of an EAC block, which holds one channel.

/// The steps upwards, by table. Each step downwards is one larger.
const STEPS: [[i32; 4]; 16] = [
    [2, 5, 8, 14],
    [2, 6, 9, 12],
    [1, 4, 7, 12],
    [1, 3, 5, 12],
    [2, 5, 7, 11],
    [2, 6, 8, 10],
    [3, 6, 7, 10],
    [2, 4, 7, 10],
    [1, 5, 7, 9],
    [1, 4, 7, 9],
    [1, 3, 7, 9],
    [1, 4, 6, 9],
    [2, 3, 6, 9],
    [0, 1, 2, 9],
    [3, 5, 7, 8],
    [2, 4, 6, 8],
];

/// A texel's step, and the block's multiplier.
fn step(block: [u8; 8], x: usize, y: usize) -> (i32, i32) {
    let selector = (u64::from_be_bytes(block) >> (45 - 3 * (4 * x + y))) as usize;
    let upwards = STEPS[usize::from(block[1] & 15)][selector & 3];
    (if selector & 4 != 0 { upwards } else { -1 - upwards }, (block[1] >> 4).into())
}

pub fn alpha(block: [u8; 8], x: usize, y: usize) -> u8 {
    let (step, multiplier) = step(block, x, y);
    (i32::from(block[0]) + step * multiplier).clamp(0, 255) as u8
}

/// Eleven bits, repeated to fill sixteen.
pub fn wide(block: [u8; 8], x: usize, y: usize, is_signed: bool) -> u16 {
    let (step, multiplier) = step(block, x, y);
    let step = step * (8 * multiplier).max(1);
    if is_signed {
        let value = (8 * i32::from(block[0] as i8).max(-127) + step).clamp(-1023, 1023);
        (value.signum() * (value.abs() << 5 | value.abs() >> 5)) as u16
    } else {
        let value = (8 * i32::from(block[0]) + 4 + step).clamp(0, 2047);
        (value << 5 | value >> 6) as u16
    }
}
