//! The texels of an ASTC block, in the profile of low dynamic range.
//!
//! `astc-decode` is not used, since it misreads a block that mixes both ranges.

mod endpoints;
mod layout;
mod sequence;

use std::cell::RefCell;

use self::layout::{Grid, MAX_WEIGHTS, Partitions};
use self::sequence::{RANGES, Range, field};
use crate::Block;

/// The longest side of a block.
const SIDE: usize = 12;
/// What a block or a partition that breaks the rules reads as.
const ERROR: [u8; 4] = [255, 0, 255, 255];
/// The most values that a block's endpoints have.
const MAX_VALUES: usize = 18;
/// Neighbouring samples read the same few blocks, and most of the work is for a whole block.
const KEPT_BLOCKS: usize = 64;

type Rows = [[[u8; 4]; SIDE]; SIDE];

/// A block, and how it is read.
#[derive(Clone, Copy, PartialEq)]
pub struct Source {
    pub word: u128,
    pub block: Block,
    pub is_srgb: bool,
}

thread_local! {
    static RECENT: RefCell<Vec<Option<(Source, Rows)>>> = const { RefCell::new(Vec::new()) };
}

impl Source {
    pub fn texel(self, x: usize, y: usize) -> [u8; 4] {
        let decode = || self.decode().unwrap_or([[ERROR; SIDE]; SIDE]);
        let remembered = RECENT.try_with(|recent| {
            let mut recent = recent.borrow_mut();
            recent.resize_with(KEPT_BLOCKS, || None);
            let hash = ((self.word >> 64) as u64 ^ self.word as u64) % 65521;
            match &mut recent[hash as usize % KEPT_BLOCKS] {
                Some((source, rows)) if *source == self => rows[y][x],
                slot => slot.insert((self, decode())).1[y][x],
            }
        });
        // A program may still draw while its thread ends.
        remembered.unwrap_or_else(|_| decode()[y][x])
    }

    fn decode(self) -> Option<Rows> {
        let Self { word, block, is_srgb } = self;
        if field(word, 0, 9) == 0x1fc {
            return one_color(word).map(|color| [[color; SIDE]; SIDE]);
        }
        let grid = Grid::new(word, block)?;
        let partitions = Partitions::new(word, &grid)?;
        let colors = colors(word, &partitions)?;
        let weights = &mut [0; MAX_WEIGHTS][..grid.count()];
        grid.range.read(word.reverse_bits(), 6, weights);

        let widen = |byte: i32| byte << 8 | if is_srgb { 0x80 } else { byte };
        let mut rows = [[ERROR; SIDE]; SIDE];
        for (x, y) in (0..block.height).flat_map(|y| (0..block.width).map(move |x| (x, y))) {
            let Some([from, to]) = colors[partitions.of(block, [x, y])] else { continue };
            let planes =
                [0, grid.planes - 1].map(|plane| grid.weight(weights, plane, block, [x, y]));
            rows[y as usize][x as usize] = std::array::from_fn(|at| {
                let weight = planes[usize::from(at as u32 == partitions.second_plane)];
                ((widen(from[at]) * (64 - weight) + widen(to[at]) * weight + 32) >> 14) as u8
            });
        }
        Some(rows)
    }
}

/// Each partition's endpoints, which have the finest range that there is room for.
fn colors(word: u128, partitions: &Partitions) -> Option<[Option<[[i32; 4]; 2]>; 4]> {
    let modes = &partitions.modes[..partitions.count];
    let mut values = [0; MAX_VALUES];
    let values = values.get_mut(..modes.iter().copied().map(endpoints::value_count).sum())?;
    let fits = |range: &Range| range.length(values.len() as u32) as usize <= partitions.room.len();
    let range = RANGES.into_iter().rev().take_while(|&range| range >= 6).map(Range).find(fits)?;
    range.read(word >> partitions.room.start, 8, values);
    let (mut colors, mut rest) = ([None; 4], &*values);
    for (colors, &mode) in colors.iter_mut().zip(modes) {
        *colors = endpoints::decode(mode, rest.split_off(..endpoints::value_count(mode))?);
    }
    Some(colors)
}

/// The colour of a block that has just one. It also says how far that reaches, which must be sane.
fn one_color(word: u128) -> Option<[u8; 4]> {
    const UNBOUNDED: u32 = 0x1fff;
    let extent = [12, 25, 38, 51].map(|low| field(word, low, 13));
    let is_sane = extent == [UNBOUNDED; 4] || (extent[0] < extent[1] && extent[2] < extent[3]);
    let is_low_range = field(word, 9, 3) == 0b110;
    (is_sane && is_low_range).then(|| [72, 88, 104, 120].map(|low| field(word, low, 8) as u8))
}
