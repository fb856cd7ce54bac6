//! Which opaque primitive is in front at each pixel.

use std::ops::Range;

use tilepipe_pipe::ir::Vec4;
use tilepipe_simd::{Lanes, MOST_LANES, kernel};

use super::cover::Area;
use super::queue::{End, Queue};
use super::raster::Sink;
use crate::grid::{Blocks, MOST_BLOCKS};
use crate::merge::Group;
use crate::shader::Draw;

/// A draw, or part of one, that has passed its tests and waits to be shaded.
pub struct Run<'a> {
    pub draw: Draw<'a>,
    pub derived: &'a [Vec4],
    pub entries: Range<u32>,
    pub pixels: Pixels,
}

/// Where a run has passed its tests.
pub enum Pixels {
    /// Those within these blocks that are marked with its entries.
    Marked(Area),
    /// These of the postponed groups.
    Listed(Range<usize>),
}

/// A mark for each pixel: `base` plus the index of its entry. Marks below `base` are stale, so a
/// new tile needs no clearing.
pub struct Visibility {
    marks: Box<Blocks>,
    base: u32,
    /// For each block of a run's area: its number, whether it has one mark, and the run's lanes.
    seen: Box<[u32; MOST_BLOCKS]>,
}

impl Default for Visibility {
    fn default() -> Self {
        Self { marks: Blocks::zeroed(), base: 1, seen: bytemuck::zeroed_box() }
    }
}

/// The marks, to be written.
pub struct Marker<'a> {
    marks: &'a mut Blocks,
    base: u32,
}

impl Sink for Marker<'_> {
    #[inline(always)]
    fn take<V: Lanes>(&mut self, block: usize, entry: u32, passed: V) {
        self.marks.set_where(block, passed, V::splat(self.base + entry));
    }
}

/// The marks as indices into the entries of one run.
#[derive(Clone, Copy)]
pub struct Owners<'a> {
    marks: &'a Blocks,
    first: u32,
}

impl<'a> Owners<'a> {
    #[inline(always)]
    pub fn of_block<V: Lanes>(self, block: usize) -> V {
        self.marks.get::<V>(block) - V::splat(self.first)
    }

    /// That of one lane, modulo their count.
    #[inline(always)]
    pub fn of_lane<V: Lanes>(self, block: usize, lane: u32) -> u32 {
        self.marks.lane::<V>(block, lane as usize).wrapping_sub(self.first)
    }
}

impl Visibility {
    /// Makes the marks of so many entries stale.
    pub fn retire(&mut self, entries: usize) {
        self.base += entries as u32;
        if self.base > 1 << 30 {
            *self = Self::default();
        }
    }

    #[inline(always)]
    pub fn marker(&mut self) -> Marker<'_> {
        Marker { marks: &mut self.marks, base: self.base }
    }

    #[inline(always)]
    pub fn owners(&self, run: &Run<'_>) -> Owners<'_> {
        Owners { marks: &self.marks, first: self.base + run.entries.start }
    }

    /// Queues what no later entry hides of a run's groups.
    #[inline]
    pub fn uncovered<V: Lanes>(&self, run: &Run<'_>, groups: &[Group], queue: &mut Queue) {
        kernel!(V, {
            let (marks, first) = (&*self.marks, V::splat(self.base + run.entries.start));
            let mut end = queue.end(0);
            for &group in groups {
                let shows = first.above(marks.get(group.block as usize)).bits();
                let coverage = group.coverage & u64::from(shows);
                end.push(Group { coverage, ..group });
            }
        });
    }

    /// Queues the pixels where a run is in front: first the blocks that one primitive fills, whose
    /// number it returns, and then the mixed ones.
    #[inline]
    pub fn collect<V: Lanes>(&mut self, run: &Run<'_>, area: Area, queue: &mut Queue) -> usize {
        let Self { marks, base, seen } = self;
        let owners = Owners { marks, first: *base + run.entries.start };
        let last = run.entries.len() as u32 - 1;
        let whole_quads = run.draw.state.whole_quads;
        V::enter_with(
            &mut **seen,
            queue,
            owners,
            #[inline(always)]
            move |seen, queue, owners| {
                let mut count = 0;
                for row in area.rows() {
                    for block in area.blocks::<V>(row) {
                        let entries = owners.of_block::<V>(block);
                        let is_own = entries.unsigned_min(V::splat(last)).equals(entries);
                        let is_other = entries.equals(entries.permute(V::zero())).bits() ^ V::ALL;
                        let is_one = u32::from(is_other == 0);
                        seen[count % MOST_BLOCKS] =
                            (2 * block as u32 + is_one) << MOST_LANES | is_own.bits();
                        count += 1;
                    }
                }
                // In a loop of its own, for the reason that `End` gives.
                let mut mixed = 0;
                queue.replace(|groups| {
                    let mut filled = 0;
                    for index in 0..count {
                        let packed = seen[index % MOST_BLOCKS];
                        let block = packed as usize >> (MOST_LANES + 1);
                        groups[filled] =
                            Group::new(block, V::ALL.into(), owners.of_lane::<V>(block, 0));
                        seen[mixed % MOST_BLOCKS] = packed;
                        let (shows, is_one) = (packed & V::ALL != 0, packed >> MOST_LANES & 1 != 0);
                        filled += usize::from(shows & is_one);
                        mixed += usize::from(shows & !is_one);
                    }
                    filled
                });
                let filled = queue.groups().len();
                let mut end = queue.end(0);
                for &packed in &seen[..mixed] {
                    let (block, lanes) = (packed as usize >> (MOST_LANES + 1), packed & V::ALL);
                    let entry = owners.of_lane::<V>(block, lanes.trailing_zeros());
                    let group = Group::new(block, lanes.into(), entry);
                    if whole_quads {
                        split_quads::<V>(group, owners.of_block(block), &mut end);
                    } else {
                        end.push(group);
                    }
                }
                filled
            },
        )
    }
}

/// Queues a block as often as it takes for each quad of lanes to have one primitive.
#[inline(always)]
fn split_quads<V: Lanes>(group: Group, entries: V, queue: &mut End<'_>) {
    let (mut left, mut lanes) = (group.covered::<V>(0).select(entries, V::int(-1)), group.coverage);
    // Most blocks take two turns, and a fixed number of them is easier to predict.
    while lanes != 0 {
        for _ in 0..2 {
            let pairs = left.max(left.within_quads::<0b10_11_00_01>());
            let taken = left.equals(pairs.max(pairs.within_quads::<0b01_00_11_10>()));
            let coverage = lanes & u64::from(taken.bits());
            queue.push(Group { coverage, ..group });
            (left, lanes) = (left | taken, lanes & !coverage);
        }
    }
}
