//! Writing and blending quads into a single-sampled target of four bytes a pixel.

use tilepipe_isa::Register;
use tilepipe_simd::kernels::blend::{Merge, implied_alpha, to_bytes};
use tilepipe_simd::{Array, Lanes, each};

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
    if layout.samples != 1 || !to.format.is_four_bytes() {
        return false;
    }
    let bits = to.format.color_bits();
    if to.merge.as_ref().is_none_or(|&(serial, _)| serial != draw.fragment.serial) {
        to.merge = Some((draw.fragment.serial, Merge::new(&draw.blend, draw.blend_color, bits)));
    }
    let Some((_, merge)) = &to.merge else { return false };
    let mut target =
        Target { words: to.words.as_chunks_mut().0, merge, forced: V::splat(implied_alpha(bits)) };
    for (group, quads) in quads.chunks(V::QUADS).enumerate() {
        let colors = to_bytes(each!(channel < 4, V::load(&color[channel], group)));
        match V::PerQuad::<Quad>::chunks(quads).first() {
            Some(quads) if are_apart(quads.as_ref()) => target.write(quads, colors),
            // Each quad has to see what the one before it wrote.
            _ => {
                for (quad, colors) in quads.iter().zip(colors.quads()) {
                    let colors = V::from_quads(each!(_quad < V::QUADS, &colors));
                    target.write(&each!(_quad < V::QUADS, *quad), colors);
                }
            }
        }
    }
    true
}

#[inline(always)]
pub fn are_apart(quads: &[Quad]) -> bool {
    (1..quads.len()).all(|at| quads[..at].iter().all(|earlier| earlier.index != quads[at].index))
}

struct Target<'a, V> {
    words: &'a mut [[u32; 4]],
    merge: &'a Merge,
    /// The bits that are set in every word that is written.
    forced: V,
}

impl<V: Lanes> Target<'_, V> {
    #[inline(always)]
    fn write(&mut self, quads: &V::PerQuad<Quad>, colors: V) {
        let places = each!(at < V::QUADS, quads[at].index as usize / 4);
        let old = V::from_quads(each!(at < V::QUADS, &self.words[places[at]]));
        let mut lanes = 0;
        each!(at < V::QUADS, lanes |= (quads[at].samples as u32) << (4 * at));
        let new =
            V::from_bits(lanes).select(self.merge.apply(colors, old) | self.forced, old).quads();
        each!(at < V::QUADS, self.words[places[at]] = new[at]);
    }
}
