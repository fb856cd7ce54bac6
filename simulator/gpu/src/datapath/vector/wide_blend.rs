//! Writing and blending quads into a single-sampled target of floats or integers.

use tilepipe_isa::Register;
use tilepipe_simd::kernels::wide_blend::WideMerge;
use tilepipe_simd::{Lanes, MOST_LANES, each};

use super::blend::are_apart;
use crate::datapath::draw::DrawState;
use crate::datapath::fragments::Quad;
use crate::datapath::tile_buffer::{Layout, TileBuffer};

#[inline(always)]
pub fn run<V: Lanes>(
    quads: &[Quad],
    color: &Register,
    draw: &DrawState,
    layout: &Layout,
    to: &mut TileBuffer,
) -> bool {
    let merge = WideMerge::new(&draw.blend, draw.blend_color, to.format);
    let Some(merge) = merge.filter(|_| layout.samples == 1) else { return false };
    let size = to.texel_words();
    for (group, quads) in quads.chunks(V::QUADS).enumerate() {
        let color = each!(channel < 4, V::load(&color[channel], group));
        // Where quads overlap, each has to see what the one before it wrote.
        let step = if are_apart(quads) { quads.len() } else { 1 };
        for first in (0..quads.len()).step_by(step) {
            let lanes = 4 * first..4 * (first + step);
            let place = |lane: usize| (quads[lane / 4].index as usize + lane % 4) * size;
            let mut words = [[0; MOST_LANES]; 4];
            for lane in lanes.clone() {
                let texel = &to.words[place(lane)..][..size];
                words.iter_mut().zip(texel).for_each(|(lanes, &word)| lanes[lane] = word);
            }
            let merged = merge.apply(color, &each!(word < 4, V::load(&words[word], 0)));
            each!(word < 4, merged[word].store(&mut words[word], 0));
            for lane in lanes.filter(|lane| quads[lane / 4].samples >> (lane % 4) & 1 != 0) {
                let texel = &mut to.words[place(lane)..][..size];
                texel.iter_mut().zip(&words).for_each(|(word, lanes)| *word = lanes[lane]);
            }
        }
    }
    true
}
