//! The texels of an ASTC block.

use std::cell::RefCell;

use astc_decode::{Footprint, astc_decode_block};

use crate::Block;

/// The longest side of a block.
const SIDE: usize = 12;
/// What a block that breaks the rules reads as.
const ERROR: [u8; 4] = [255, 0, 255, 255];
/// Neighbouring samples read the same few blocks, and a block can only be decoded whole.
const KEPT_BLOCKS: usize = 64;

#[derive(Clone)]
struct Decoded {
    source: Option<([u8; 16], Block)>,
    rows: [[[u8; 4]; SIDE]; SIDE],
}

thread_local! {
    static RECENT: RefCell<Vec<Decoded>> = const { RefCell::new(Vec::new()) };
}

pub fn texel(bytes: [u8; 16], block: Block, x: usize, y: usize) -> [u8; 4] {
    let blank = || Decoded { source: None, rows: [[ERROR; SIDE]; SIDE] };
    let read = |decoded: &mut Decoded| {
        if decoded.source.replace((bytes, block)) != Some((bytes, block)) {
            decode(bytes, block, &mut decoded.rows);
        }
        decoded.rows[y][x]
    };
    let remembered = RECENT.try_with(|recent| {
        let mut recent = recent.borrow_mut();
        recent.resize_with(KEPT_BLOCKS, blank);
        let hash =
            bytes.iter().fold(0, |hash: usize, &byte| (hash * 31 + usize::from(byte)) % 65521);
        read(&mut recent[hash % KEPT_BLOCKS])
    });
    // A program may still draw while its thread ends.
    remembered.unwrap_or_else(|_| read(&mut blank()))
}

fn decode(bytes: [u8; 16], block: Block, rows: &mut [[[u8; 4]; SIDE]; SIDE]) {
    let footprint = Footprint::new(block.width, block.height);
    let store = |x: u32, y: u32, color| rows[y as usize][x as usize] = color;
    if has_empty_extent(u128::from_le_bytes(bytes)) || !astc_decode_block(&bytes, footprint, store)
    {
        *rows = [[ERROR; SIDE]; SIDE];
    }
}

/// Whether it is a block of one colour that gives a wrong range for it, which the decoder misses.
fn has_empty_extent(bits: u128) -> bool {
    const UNBOUNDED: u128 = 0x1fff;
    let extent = [12, 25, 38, 51].map(|shift| bits >> shift & UNBOUNDED);
    let is_empty = extent[0] >= extent[1] || extent[2] >= extent[3];
    bits & 0x1ff == 0x1fc && is_empty && extent != [UNBOUNDED; 4]
}
