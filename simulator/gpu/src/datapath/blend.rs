//! Writes shaded quads and clears into tile memory.

use bit_iter::BitIter;
use tilepipe_isa::{LANES, Register};
use tilepipe_pipe::{Clear, Rect};

use super::draw::DrawState;
use super::fragments::Quad;
use super::render::DEPTH;
use super::tile_buffer::{Layout, STAMP, TileBuffer, TileBuffers};

/// Blends one colour result into the samples of its quads, in order.
pub fn write(
    quads: &[Quad],
    color: &Register,
    draw: &DrawState,
    layout: &Layout,
    to: &mut TileBuffer,
) {
    let kernels = draw.mode.kernels;
    if kernels.blend(quads, color, draw, layout, to)
        || kernels.wide_blend(quads, color, draw, layout, to)
    {
        return;
    }
    for (first, quad) in (0..).step_by(4).zip(quads) {
        for bit in BitIter::from(quad.samples) {
            let (sample, lane) = (bit / STAMP, bit % STAMP);
            let color = color.each_ref().map(|channel| channel[first + lane]);
            let (format, at) = (to.format, sample * layout.pixels + quad.index as usize + lane);
            draw.blend.write(format, color, draw.blend_color, to.texel_mut(at));
        }
    }
}

impl TileBuffers {
    /// What a framebuffer fetch reads in the lanes of these quads; `out` starts as zeros.
    pub fn fetch(&self, quads: &[Quad], place: usize, out: &mut Register) {
        let buffer = &self.by_place[place];
        let Rect { x: left, y: bottom, width, height } = self.layout.rect;
        for lane in 0..LANES.min(4 * quads.len()) {
            let quad = &quads[lane / 4];
            let [x, y] = quad.pixel(lane % 4);
            if x < left + width && y < bottom + height {
                let color = buffer.format.unpack(buffer.texel(quad.index as usize + lane % 4));
                out.iter_mut().zip(color).for_each(|(channel, value)| channel[lane] = value);
            }
        }
    }

    /// `places` says which buffer holds each target.
    pub fn clear(&mut self, clear: &Clear, rect: Rect, places: &[Option<usize>]) {
        let layout = self.layout;
        for target in (0..DEPTH).filter(|&target| clear.mask_of(target) != 0) {
            let Some(buffer) = places[target].and_then(|place| self.get_mut(place)) else {
                continue;
            };
            let format = buffer.format;
            let change = |texel: &mut [u8]| clear.color_texel(format, texel);
            match clear.color_mask {
                0xf => buffer.overwrite(&layout, rect, change),
                _ => buffer.change(&layout, rect, change),
            }
        }
        if let Some(buffer) = self.get_mut(DEPTH).filter(|_| clear.depth.is_some()) {
            let format = buffer.format;
            buffer.overwrite(&layout, rect, |texel| clear.depth_texel(format, texel));
        }
        let stencil = self.stencil.filter(|_| clear.stencil_mask != 0);
        if let Some(buffer) = stencil.and_then(|place| self.get_mut(place)) {
            buffer.overwrite(&layout, rect, |texel| clear.stencil_texel(texel));
        }
    }
}
