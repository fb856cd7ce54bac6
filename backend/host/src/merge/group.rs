//! A block on its way through shading.

use bytemuck::Zeroable;
use tilepipe_simd::Lanes;

/// A block that is to be shaded, and so one vector of a batch.
#[derive(Clone, Copy, Zeroable)]
pub struct Group {
    /// A bit for each lane of sample 0, then for each of sample 1, and so on.
    pub coverage: u64,
    pub block: u32,
    /// Its primitive. In a *mixed* group, each lane has the primitive that it is marked with, and
    /// this is one of those.
    pub entry: u32,
}

impl Group {
    #[inline(always)]
    pub fn new(block: usize, coverage: u64, entry: u32) -> Self {
        Self { block: block as u32, coverage, entry }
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

    /// The lanes that have a covered sample.
    #[inline(always)]
    pub fn lanes<V: Lanes>(&self) -> u32 {
        let pairs = (self.coverage | self.coverage >> (2 * V::COUNT)) as u32;
        (pairs | pairs >> V::COUNT) & V::ALL
    }

    /// The mask of the lanes that cover a sample. Only its top bits mean anything.
    #[inline(always)]
    pub fn covered<V: Lanes>(&self, sample: usize) -> V {
        let lanes = V::splat((self.coverage >> (V::COUNT * sample)) as u32);
        lanes.shl_each(V::from_fn(|lane| 31 - lane as u32))
    }
}
