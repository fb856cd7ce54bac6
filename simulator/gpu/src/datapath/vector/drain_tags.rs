//! Emptying a tag buffer of one sample.

use tilepipe_simd::Lanes;

use crate::datapath::fragments::Quad;
use crate::datapath::tag_buffer::TagBuffer;
use crate::datapath::tile_buffer::{Layout, STAMP};

#[inline(always)]
pub fn run<V: Lanes>(buffer: &mut TagBuffer, layout: &Layout, quads: &mut Vec<Quad>) -> bool {
    if buffer.samples != 1 {
        return false;
    }
    buffer.drain_by(
        layout,
        quads,
        #[inline(always)]
        |tags, entry| {
            let mut same = 0;
            for part in 0..STAMP / V::COUNT {
                same |= V::load(&tags[0], part).equals(V::splat(entry)).bits() << (part * V::COUNT);
            }
            same.into()
        },
    );
    true
}
