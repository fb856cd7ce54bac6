//! The blocks that wait to be shaded.

use bytemuck::Zeroable;
use tilepipe_simd::Lanes;

use super::cover::Area;
use super::raster::Sink;
use crate::grid::MOST_BLOCKS;
use crate::merge::Group;

/// Groups in the order of drawing.
pub struct Queue {
    groups: Box<[Group]>,
    len: usize,
    /// From this length on, it takes no further primitive.
    limit: usize,
}

impl Queue {
    /// A primitive may take it past its `limit` by a group for each block. It never holds `most`.
    pub fn new(limit: usize, most: usize) -> Self {
        Self { groups: bytemuck::zeroed_slice_box(most), len: 0, limit }
    }

    #[inline(always)]
    pub fn groups(&self) -> &[Group] {
        &self.groups[..self.len]
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len >= self.limit
    }

    /// Holds what `write` puts at the start of its room. That returns how many groups they are.
    #[inline(always)]
    pub fn replace(&mut self, write: impl FnOnce(&mut [Group]) -> usize) {
        self.len = write(&mut self.groups);
    }

    /// As a sink, it numbers entries from `first_entry` on.
    #[inline(always)]
    pub fn end(&mut self, first_entry: usize) -> End<'_> {
        let Self { groups, len, limit } = self;
        End { groups, len: *len, limit: *limit, first_entry: first_entry as u32, home: len }
    }
}

/// Adds to a queue. The groups that cover nothing are taken out when it is dropped, and not as they
/// come: a store whose address waits for a test holds up the loads of the blocks that follow.
pub struct End<'a> {
    groups: &'a mut [Group],
    len: usize,
    limit: usize,
    first_entry: u32,
    home: &'a mut usize,
}

impl End<'_> {
    #[inline(always)]
    pub fn push(&mut self, group: Group) {
        self.groups[self.len] = group;
        self.len += 1;
    }
}

impl Drop for End<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let (groups, mut kept) = (&mut self.groups[*self.home..self.len], 0);
        for index in 0..groups.len() {
            let group = groups[index];
            groups[kept] = group;
            kept += usize::from(group.coverage != 0);
        }
        *self.home += kept;
    }
}

impl Sink for End<'_> {
    #[inline(always)]
    fn take<V: Lanes>(&mut self, block: usize, entry: u32, passed: V) {
        self.push(Group::new(block, passed.bits().into(), entry - self.first_entry));
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.len >= self.limit
    }
}

/// The coverage of one multisampled primitive; zero between primitives.
#[derive(Zeroable)]
pub struct Samples([u64; MOST_BLOCKS]);

impl Samples {
    pub fn sink(&mut self, sample: usize) -> SampleSink<'_> {
        SampleSink { coverage: &mut self.0, sample }
    }

    /// Queues the primitive whose samples have been taken.
    pub fn join<V: Lanes>(&mut self, area: Area, entry: u32, mut queue: End<'_>) {
        for block in area.rows().flat_map(|row| area.blocks::<V>(row)) {
            let coverage = std::mem::take(&mut self.0[block]);
            queue.push(Group::new(block, coverage, entry));
        }
    }
}

pub struct SampleSink<'a> {
    coverage: &'a mut [u64; MOST_BLOCKS],
    sample: usize,
}

impl Sink for SampleSink<'_> {
    #[inline(always)]
    fn take<V: Lanes>(&mut self, block: usize, _: u32, passed: V) {
        self.coverage[block % MOST_BLOCKS] |= Group::of_sample::<V>(passed.bits(), self.sample);
    }
}
