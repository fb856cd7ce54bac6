//! Where an ASTC block keeps its weights and endpoints, and which texels take which.

use super::sequence::{RANGES, Range, field};
use crate::Block;

/// The most weights that a block has.
pub const MAX_WEIGHTS: usize = 64;

/// A block's weights.
pub struct Grid {
    columns: u32,
    rows: u32,
    /// 2 if one channel has weights of its own.
    pub planes: u32,
    pub range: Range,
}

impl Grid {
    /// From the block's first eleven bits, unless they are reserved or do not suit its size.
    pub fn new(word: u128, block: Block) -> Option<Self> {
        let bits = |low, count| field(word, low, count);
        let (a, b) = (bits(5, 2), bits(7, 2));
        let (mut is_fine, mut is_dual) = (bits(9, 1), bits(10, 1));
        let (columns, rows) = match (bits(0, 2), bits(2, 2), b) {
            (0, 0, _) => return None,
            (0, _, 0) => (12, a + 2),
            (0, _, 1) => (a + 2, 12),
            (0, _, 2) => {
                (is_fine, is_dual) = (0, 0);
                (a + 6, bits(9, 2) + 6)
            }
            (0, _, _) => *[(6, 10), (10, 6)].get(a as usize)?,
            (_, 0, _) => (b + 4, a + 2),
            (_, 1, _) => (b + 8, a + 2),
            (_, 2, _) => (a + 2, b + 8),
            (_, _, 0 | 1) => (a + 2, b + 6),
            (_, _, _) => (b, a + 2),
        };
        let coarse = if bits(0, 2) == 0 { bits(2, 2) } else { bits(0, 2) };
        let range = Range(RANGES[(2 * coarse + bits(4, 1) - 2 + 6 * is_fine) as usize]);
        let grid = Self { columns, rows, planes: 1 + is_dual, range };
        let fits = columns <= block.width && rows <= block.height && grid.count() <= MAX_WEIGHTS;
        (fits && (24..=96).contains(&grid.length())).then_some(grid)
    }

    pub fn count(&self) -> usize {
        (self.columns * self.rows * self.planes) as usize
    }

    /// In bits.
    pub fn length(&self) -> u32 {
        self.range.length(self.count() as u32)
    }

    /// A texel's weight, in 64ths, from the four around it.
    pub fn weight(&self, weights: &[i32], plane: u32, block: Block, [x, y]: [u32; 2]) -> i32 {
        let place = |texel: u32, texels: u32, points: u32| {
            let sixteenths = ((1024 + texels / 2) / (texels - 1) * texel * (points - 1) + 32) >> 6;
            (sixteenths >> 4, sixteenths as i32 & 15)
        };
        let (column, across) = place(x, block.width, self.columns);
        let (row, down) = place(y, block.height, self.rows);
        let at = |right: u32, below: u32| {
            let index = ((row + below) * self.columns + column + right) * self.planes + plane;
            weights.get(index as usize).map_or(0, |&weight| weight + i32::from(weight > 32))
        };
        let both = (across * down + 8) >> 4;
        let sum = at(0, 0) * (16 - across - down + both)
            + at(1, 0) * (across - both)
            + at(0, 1) * (down - both)
            + at(1, 1) * both;
        (sum + 8) >> 4
    }
}

/// A block's partitions.
pub struct Partitions {
    pub count: usize,
    seed: u32,
    /// The endpoint mode of each.
    pub modes: [u32; 4],
    /// The bits that are left for the endpoints.
    pub room: std::ops::Range<u32>,
    /// The channel that takes the second plane's weights, if there is one.
    pub second_plane: u32,
}

impl Partitions {
    pub fn new(word: u128, grid: &Grid) -> Option<Self> {
        let (count, class) = (field(word, 11, 2) + 1, field(word, 23, 2));
        if count == 4 && grid.planes == 2 {
            return None;
        }
        // What has no room at the block's start lies just below the weights.
        let mut end = 128 - grid.length();
        let mut take = |count: u32| {
            end -= count;
            field(word, end, count)
        };
        let modes = match (count, class) {
            (1, _) => [field(word, 13, 4); 4],
            (_, 0) => [field(word, 25, 4); 4],
            _ => {
                let bits = take(3 * count - 4) << 4 | field(word, 25, 4);
                [0, 1, 2, 3]
                    .map(|at| 4 * (class - 1 + (bits >> at & 1)) + (bits >> (count + 2 * at) & 3))
            }
        };
        let second_plane = take(2 * (grid.planes - 1));
        let room = if count == 1 { 17 } else { 29 }..end;
        Some(Self { count: count as usize, seed: field(word, 13, 10), modes, room, second_plane })
    }

    /// The partition of a texel: the highest of so many sawtooth waves, whose slopes are a hash.
    pub fn of(&self, block: Block, at: [u32; 2]) -> usize {
        let scale = if block.width * block.height < 31 { 2 } else { 1 };
        let hash = scramble(self.seed + 1024 * (self.count as u32 - 1));
        let mut shifts =
            [if self.seed & 2 == 0 { 5 } else { 4 }, if self.count == 3 { 6 } else { 5 }];
        if self.seed & 1 == 0 {
            shifts.reverse();
        }
        let height = |wave: &usize| {
            let slope = |axis: usize| (hash >> (8 * wave + 4 * axis) & 15).pow(2) >> shifts[axis];
            (scale * (slope(0) * at[0] + slope(1) * at[1]) + (hash >> (14 - 4 * wave))) & 63
        };
        // Of equal ones, the first.
        (0..self.count).rev().max_by_key(height).unwrap_or(0)
    }
}

fn scramble(mut bits: u32) -> u32 {
    bits ^= bits >> 15;
    bits = bits.wrapping_mul(0xeede_0891);
    bits ^= bits >> 5;
    bits = bits.wrapping_mul(0x1_0001);
    bits ^= bits >> 7;
    bits ^= bits >> 3;
    bits ^= bits << 6;
    bits ^ bits >> 17
}
