//! Which opaque primitive is in front at each pixel.

use std::ops::Range;

use tilepipe_pipe::ir::Vec4;
use tilepipe_simd::{Lanes, each, kernel};

use super::queue::Queue;
use super::raster::{Area, Sink};
use crate::grid::Blocks;
use crate::merge::Group;
use crate::shader::Draw;

/// An opaque draw whose pixels have been marked.
pub struct Run<'a> {
    pub draw: Draw<'a>,
    pub derived: &'a [Vec4],
    pub entries: Range<u32>,
    pub area: Area,
}

/// A mark for each pixel: `base` plus the index of its entry. Marks below `base` are stale, so a
/// new tile needs no clearing.
pub struct Visibility {
    marks: Box<Blocks>,
    base: u32,
}

impl Default for Visibility {
    fn default() -> Self {
        Self { marks: Blocks::zeroed(), base: 1 }
    }
}

impl Sink for Visibility {
    #[inline(always)]
    fn take<V: Lanes>(&mut self, block: usize, entry: u32, passed: V) {
        let marks = passed.select(V::splat(self.base + entry), self.marks.get(block));
        self.marks.set(block, marks);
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

    /// The entry in front at each lane of a block; negative where there is none.
    #[inline(always)]
    pub fn entries<V: Lanes>(&self, block: usize) -> V {
        self.marks.get::<V>(block) - V::splat(self.base)
    }

    /// Queues the pixels where one of `entries` is in front. It takes rows off `area` until the
    /// queue is full.
    #[inline]
    pub fn collect<V: Lanes>(
        &self,
        entries: &Range<u32>,
        area: &mut Area,
        whole_quads: bool,
        queue: &mut Queue,
    ) {
        kernel!(V, {
            let (before, end) = (V::splat(entries.start.wrapping_sub(1)), V::splat(entries.end));
            while !area.is_empty() && !queue.is_full() {
                for block in area.blocks::<V>(area.first[1]) {
                    let owners = self.entries::<V>(block);
                    let lanes = (owners.above(before) & end.above(owners)).bits();
                    let first = owners.permute(V::splat(lanes.trailing_zeros()));
                    let (entry, is_mixed) =
                        (first.first(), lanes & !owners.equals(first).bits() != 0);
                    if whole_quads && is_mixed {
                        split_quads(block, owners, lanes, queue);
                    } else {
                        let mut group = Group::new(block, lanes.into(), entry);
                        group.entries[1] = if is_mixed { Group::PER_PIXEL } else { entry };
                        queue.push_if_covered(group);
                    }
                }
                area.first[1] += 1;
            }
        });
    }
}

/// Queues a block as often as it takes for each quad of lanes to have one primitive.
#[inline(always)]
fn split_quads<V: Lanes>(block: usize, owners: V, mut lanes: u32, queue: &mut Queue) {
    while lanes != 0 {
        let entries = each!(quad < V::QUADS, {
            // A quad that has no lanes left follows another.
            let from_here = lanes >> (4 * quad) << (4 * quad);
            let first = if from_here == 0 { lanes } else { from_here }.trailing_zeros();
            owners.permute(V::splat(first))
        });
        let (mut group, mut coverage) = (Group::new(block, 0, 0), 0);
        each!(quad < V::QUADS, {
            group.entries[quad] = entries[quad].first();
            coverage |= lanes & owners.equals(entries[quad]).bits() & 0xf << (4 * quad);
        });
        queue.push_if_covered(Group { coverage: coverage.into(), ..group });
        lanes &= !coverage;
    }
}
