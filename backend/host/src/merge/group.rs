//! A block on its way through shading.

use bytemuck::Zeroable;
use tilepipe_simd::{Lanes, MOST_LANES, each};

const MOST_QUADS: usize = MOST_LANES / 4;

/// A block that is to be shaded, and so one vector of a batch.
#[derive(Clone, Copy, Zeroable)]
pub struct Group {
    pub block: u32,
    /// A bit for each lane of sample 0, then for each of sample 1, and so on.
    pub coverage: u64,
    /// The primitive of each quad.
    pub entries: [u32; MOST_QUADS],
}

/// The groups of a batch.
pub type Groups<V> = <V as Lanes>::PerGroup<Group>;

impl Group {
    /// As the second entry: each lane has the primitive that it is marked with. The first entry
    /// is then one of those.
    pub const PER_PIXEL: u32 = u32::MAX;

    /// A group of one primitive.
    #[inline(always)]
    pub fn new(block: usize, coverage: u64, entry: u32) -> Self {
        Self { block: block as u32, coverage, entries: [entry; _] }
    }

    /// The coverage of one sample in these lanes.
    #[inline(always)]
    pub fn of_sample<V: Lanes>(lanes: u32, sample: usize) -> u64 {
        u64::from(lanes) << (V::COUNT * sample)
    }

    /// Drops every sample of the other lanes.
    #[inline(always)]
    pub fn keep<V: Lanes>(&mut self, lanes: u32) {
        let pair = Self::of_sample::<V>(lanes, 0) | Self::of_sample::<V>(lanes, 1);
        self.coverage &= pair | pair << (2 * V::COUNT);
    }

    /// Whether every quad has this primitive.
    #[inline(always)]
    pub fn has_only<V: Lanes>(&self, entry: u32) -> bool {
        // To compare slices would store the entries one by one, and stall on loading them as one.
        let mut differences = 0;
        each!(quad < V::QUADS, differences |= self.entries[quad] ^ entry);
        differences == 0
    }

    /// The lanes that have a covered sample.
    #[inline(always)]
    pub fn lanes<V: Lanes>(&self) -> u32 {
        let pairs = (self.coverage | self.coverage >> (2 * V::COUNT)) as u32;
        (pairs | pairs >> V::COUNT) & V::ALL
    }

    /// The mask of the lanes that cover a sample.
    #[inline(always)]
    pub fn covered<V: Lanes>(&self, sample: usize) -> V {
        V::from_bits((self.coverage >> (V::COUNT * sample)) as u32)
    }
}
