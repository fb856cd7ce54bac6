//! Writing a triangle's stamps into a tag buffer of one sample.

use tilepipe_simd::Lanes;

use crate::datapath::rasterizer::Stamp;
use crate::datapath::tag_buffer::TagBuffer;
use crate::datapath::tile_buffer::STAMP;

#[inline(always)]
pub fn run<V: Lanes>(buffer: &mut TagBuffer, stamps: &[Stamp], entry: u32) -> bool {
    if buffer.samples != 1 || buffer.keeps_stale_tags {
        return false;
    }
    for stamp in stamps {
        let number = stamp.index as usize / STAMP;
        let tags = &mut buffer.tags[number];
        for part in 0..STAMP / V::COUNT {
            let written = V::from_bits((stamp.passed >> (part * V::COUNT)) as u32 & V::ALL);
            written.select(V::splat(entry), V::load(tags, part)).store(tags, part);
        }
        buffer.occupied[number] |= stamp.passed;
    }
    true
}
