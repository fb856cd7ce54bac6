//! Lists a chunk's primitives by tile.

use std::ops::RangeInclusive;

use crate::grid::TILE;
use crate::primitive::Primitive;

/// A primitive that reaches more tiles than this is listed once, for all tiles. That bounds the
/// lists whatever the size of the target.
const MAX_TILES: usize = 16;

/// The first and last column and row of some tiles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Reach {
    pub first: [u16; 2],
    pub last: [u16; 2],
}

impl Default for Reach {
    fn default() -> Self {
        Self { first: [u16::MAX; 2], last: [0; 2] }
    }
}

impl Reach {
    #[inline(always)]
    fn of(primitive: &Primitive) -> Self {
        let tile = |pixel: [u16; 2]| [pixel[0] / TILE as u16, pixel[1] / TILE as u16];
        Self { first: tile(primitive.start), last: tile(primitive.last) }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self {
            first: [self.first[0].min(other.first[0]), self.first[1].min(other.first[1])],
            last: [self.last[0].max(other.last[0]), self.last[1].max(other.last[1])],
        }
    }

    #[inline(always)]
    pub fn span(self, axis: usize) -> RangeInclusive<u16> {
        self.first[axis]..=self.last[axis]
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.span(0).len() * self.span(1).len()
    }

    /// The tile at `index`, counting row by row.
    pub fn tile(self, index: usize) -> [u16; 2] {
        let (index, columns) = (index as u32, self.span(0).len() as u32);
        [self.first[0] + (index % columns) as u16, self.first[1] + (index / columns) as u16]
    }

    #[inline(always)]
    fn contains(self, [column, row]: [u16; 2]) -> bool {
        self.span(0).contains(&column) && self.span(1).contains(&row)
    }
}

#[derive(Default)]
pub struct Bins {
    /// The tiles that any primitive reaches.
    pub reach: Reach,
    columns: usize,
    /// Where each tile's list starts and, one entry on, ends.
    starts: Vec<u32>,
    lists: Vec<u16>,
    wide: Vec<(u16, Reach)>,
    /// Each tile and primitive that meet, before sorting.
    pairs: Vec<[u16; 2]>,
}

impl Bins {
    #[inline(always)]
    pub fn sort(&mut self, primitives: &[Primitive], [columns, rows]: [u32; 2]) {
        self.columns = columns as usize;
        self.wide.clear();
        self.pairs.clear();
        let mut all = Reach::default();
        for (index, primitive) in primitives.iter().enumerate() {
            let (index, reach) = (index as u16, Reach::of(primitive));
            let tile = |column: u16, row: u16| row * columns as u16 + column;
            all = all.union(reach);
            if reach.first == reach.last {
                self.pairs.push([tile(reach.first[0], reach.first[1]), index]);
            } else if reach.count() > MAX_TILES {
                self.wide.push((index, reach));
            } else {
                for row in reach.span(1) {
                    self.pairs.extend(reach.span(0).map(|column| [tile(column, row), index]));
                }
            }
        }
        self.reach = all;

        self.starts.clear();
        self.starts.resize((columns * rows) as usize + 1, 0);
        self.pairs.iter().for_each(|&[tile, _]| self.starts[usize::from(tile)] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.lists.resize(self.pairs.len(), 0);
        for &[tile, index] in self.pairs.iter().rev() {
            let start = &mut self.starts[usize::from(tile)];
            *start -= 1;
            self.lists[*start as usize] = index;
        }
    }

    /// The primitives that may touch a tile, in order.
    #[inline(always)]
    pub fn list<'a>(&'a self, tile: [u16; 2], merged: &'a mut Vec<u16>) -> &'a [u16] {
        if !self.reach.contains(tile) {
            return &[];
        }
        let at = usize::from(tile[1]) * self.columns + usize::from(tile[0]);
        let mut narrow = &self.lists[self.starts[at] as usize..self.starts[at + 1] as usize];
        if self.wide.is_empty() {
            return narrow;
        }
        merged.clear();
        for &(index, _) in self.wide.iter().filter(|(_, reach)| reach.contains(tile)) {
            let (before, after) = narrow.split_at(narrow.partition_point(|&other| other < index));
            merged.extend_from_slice(before);
            merged.push(index);
            narrow = after;
        }
        merged.extend_from_slice(narrow);
        merged
    }
}
