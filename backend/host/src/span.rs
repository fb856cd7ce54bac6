//! Several batches go through each stage together, as a *span*. A stage is then one short loop whose
//! iterations do not wait for each other.

use bytemuck::Zeroable;
use tilepipe_clif::{LANES, MOST_BATCHES};
use tilepipe_simd::{FEWEST_LANES, Lanes};

pub const SPAN_LANES: usize = MOST_BATCHES * LANES;
/// The groups in a span with the narrowest lanes. A set of them fits a `u32`.
pub const MOST_GROUPS: usize = SPAN_LANES / FEWEST_LANES;

const _: () = assert!(MOST_GROUPS <= u32::BITS as usize);

/// One word for each lane of a span.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Strip(pub [u32; SPAN_LANES]);

impl Strip {
    #[inline(always)]
    pub fn get<V: Lanes>(&self, group: usize) -> V {
        V::load(&self.0, group % (SPAN_LANES / V::COUNT))
    }

    #[inline(always)]
    pub fn set<V: Lanes>(&mut self, group: usize, words: V) {
        words.store(&mut self.0, group % (SPAN_LANES / V::COUNT));
    }

    #[inline(always)]
    pub fn lane<V: Lanes>(&self, group: usize, lane: usize) -> u32 {
        self.0[group % (SPAN_LANES / V::COUNT) * V::COUNT + lane]
    }
}
