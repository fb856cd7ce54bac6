//! Triangles go straight to the rasteriser, and depth and colour through a cache each.

use std::ops::Range;

use tilepipe_pipe::{Clear, Rect};

use super::Dataflow;
use crate::datapath::draw::DrawState;
use crate::datapath::fragments::Quad;
use crate::datapath::geometry::Group;
use crate::datapath::rasterizer::Stamp;
use crate::datapath::render::{ATTACHMENTS, Attachment, DEPTH};
use crate::datapath::tile::Tile;
use crate::datapath::tile_buffer::STAMP;
use crate::trace::{Binning, Line, Source, Span, Step, WRITE};

#[derive(Debug)]
pub struct Immediate;

impl Dataflow for Immediate {
    /// The one tile's list has each triangle once.
    fn tiler_work(&self, binning: Binning) -> Binning {
        Binning { handed_on: binning.entries, entries: 0, bytes: 0, ..binning }
    }

    fn open(&self, _: &mut Tile) {}

    /// A clear is written to memory, past the caches.
    fn clear(&self, tile: &mut Tile, clear: &Clear, rect: Rect, _: bool) {
        let stencil = tile.render.stencil_place().filter(|_| clear.stencil_mask != 0);
        for (place, attachment) in tile.render.attachments.iter().enumerate() {
            let is_cleared = Some(place) == stencil
                || place < DEPTH && clear.color_mask != 0
                || place == DEPTH && clear.depth.is_some();
            if let Some(attachment) = attachment.filter(|_| is_cleared) {
                tile.stream(&attachment, rect, Step::Store);
            }
        }
    }

    fn source(&self, _: &mut Tile, _: &Group, _: u16, _: u32) -> Source {
        Source::Tiler
    }

    fn depth_lines(&self, tile: &mut Tile, draw: &DrawState) -> Span {
        let start = tile.piece.scripts.words.len();
        let (reads, writes) = draw.depth_use();
        let stencil = tile.render.stencil_place().filter(|_| draw.depth_stencil.stencil.is_some());
        let depth = (reads && stencil != Some(DEPTH)).then_some(DEPTH);
        for place in depth.into_iter().chain(stencil) {
            for at in 0..tile.stamps.len() {
                let Stamp { index, passed, .. } = tile.stamps[at];
                let flags = if writes && passed != 0 || Some(place) == stencil { WRITE } else { 0 };
                touch_pixels(tile, place, index..index + STAMP as u32, start, flags);
            }
        }
        tile.piece.scripts.words_since(start)
    }

    fn color_lines(&self, tile: &mut Tile, draw: &DrawState, quads: &[Quad]) -> Span {
        let start = tile.piece.scripts.words.len();
        for place in (0..draw.colors.len()).filter(|&place| draw.colors[place].is_some()) {
            for quad in quads.iter().filter(|quad| quad.samples != 0) {
                touch_pixels(tile, place, quad.index..quad.index + 4, start, 0);
            }
        }
        tile.piece.scripts.words_since(start)
    }

    fn close(&self, tile: &mut Tile, _: [bool; ATTACHMENTS]) {
        let (colors, depths) = tile.render.attachments.split_at(DEPTH);
        let [color, depth] =
            [colors, depths].map(|group| group.iter().flatten().any(Attachment::is_stored));
        tile.piece.steps.push(Step::Flush { depth, color });
    }
}

/// Adds the lines that hold some pixels of an attachment to the list that began at `start`.
fn touch_pixels(tile: &mut Tile, place: usize, pixels: Range<u32>, start: usize, flags: u32) {
    let Some(attachment) = &tile.render.attachments[place] else { return };
    let [first, end] =
        [pixels.start, pixels.end].map(|pixel| pixel as usize * attachment.surface.pixel_bytes());
    for line in (first >> tile.memory.line_shift) as Line..tile.memory.lines(end) {
        tile.piece.scripts.touch(start, (attachment.first_line + line) | flags);
    }
}
