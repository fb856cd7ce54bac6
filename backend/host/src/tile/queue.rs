//! The blocks that wait to be shaded.

use tilepipe_simd::Lanes;

use super::raster::{Area, Sink};
use crate::grid::MOST_BLOCKS;
use crate::merge::Group;

const CAPACITY: usize = 2 * MOST_BLOCKS;

/// Groups in the order of drawing.
pub struct Queue {
    groups: Box<[Group; CAPACITY]>,
    len: usize,
    /// The coverage of one multisampled primitive; zero between primitives.
    samples: Box<[u64; MOST_BLOCKS]>,
}

impl Default for Queue {
    fn default() -> Self {
        Self { groups: bytemuck::zeroed_box(), len: 0, samples: bytemuck::zeroed_box() }
    }
}

impl Queue {
    pub fn groups(&self) -> &[Group] {
        &self.groups[..self.len]
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len >= CAPACITY - MOST_BLOCKS
    }

    #[inline(always)]
    pub fn push_if_covered(&mut self, group: Group) {
        self.groups[self.len % CAPACITY] = group;
        self.len += usize::from(group.coverage != 0);
    }

    /// A sink for one sample of a multisampled primitive.
    pub fn sample(&mut self, sample: usize) -> SampleSink<'_> {
        SampleSink { coverage: &mut self.samples, sample }
    }

    /// Queues the primitive whose samples have been taken.
    pub fn join_samples<V: Lanes>(&mut self, area: Area, entry: u32) {
        for block in (area.first[1]..area.last[1] + 1).flat_map(|row| area.blocks::<V>(row)) {
            let coverage = std::mem::take(&mut self.samples[block]);
            self.push_if_covered(Group::new(block, coverage, entry));
        }
    }
}

impl Sink for Queue {
    #[inline(always)]
    fn take<V: Lanes>(&mut self, block: usize, entry: u32, passed: V) {
        self.push_if_covered(Group::new(block, passed.bits().into(), entry));
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        Self::is_full(self)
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
