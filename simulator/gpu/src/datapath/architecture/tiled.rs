//! Triangles go through the parameter buffer, and depth and colour stay in tile memory.

use tilepipe_pipe::{Clear, Rect};

use super::Dataflow;
use crate::datapath::draw::DrawState;
use crate::datapath::fragments::Quad;
use crate::datapath::geometry::Group;
use crate::datapath::render::{ATTACHMENTS, Attachment, DEPTH, LIST_LINES};
use crate::datapath::tile::Tile;
use crate::datapath::tiler::ENTRY_BYTES;
use crate::trace::{Binning, Source, Span, Step};

#[derive(Debug)]
pub struct Tiled;

impl Dataflow for Tiled {
    fn tiler_work(&self, binning: Binning) -> Binning {
        binning
    }

    fn open(&self, tile: &mut Tile) {
        tile.piece.steps.push(Step::Begin { tile: tile.number });
        let attachments = tile.render.attachments.iter().flatten();
        for attachment in attachments.filter(|attachment| attachment.needs_contents()) {
            tile.stream(attachment, tile.buffers.layout.rect, Step::Load);
        }
    }

    /// A tile starts out cleared at no cost; a later clear is drawn.
    fn clear(&self, tile: &mut Tile, _: &Clear, rect: Rect, is_first: bool) {
        if !is_first {
            tile.piece.steps.push(Step::Fill { pixels: rect.area() as u32 });
        }
    }

    fn source(&self, tile: &mut Tile, group: &Group, triangle: u16, position: u32) -> Source {
        let (render, scripts) = (tile.render, &mut tile.piece.scripts);
        let (start, shift) = (scripts.words.len(), tile.memory.line_shift);
        let [before, line] = [position.wrapping_sub(1), position]
            .map(|entry| entry.wrapping_mul(ENTRY_BYTES) >> shift);
        // The lists of other tiles lie in between, so a long one goes on in another block.
        let block = line / LIST_LINES * render.lists.len() as u32 + tile.number;
        if line != before || tile.piece.steps.len() < 2 {
            scripts.words.push(render.first_list_line + block * LIST_LINES + line % LIST_LINES);
        }
        for lines in group.lines_of(triangle, shift) {
            lines.for_each(|line| scripts.touch(start, line));
        }
        Source::Parameters(scripts.words_since(start))
    }

    fn depth_lines(&self, _: &mut Tile, _: &DrawState) -> Span {
        Span::default()
    }

    fn color_lines(&self, _: &mut Tile, _: &DrawState, _: &[Quad]) -> Span {
        Span::default()
    }

    fn close(&self, tile: &mut Tile, unchanged: [bool; ATTACHMENTS]) {
        let mut writes_skipped = 0;
        for (place, attachment) in tile.render.attachments.iter().enumerate() {
            let Some(attachment) = attachment.filter(Attachment::is_stored) else { continue };
            if unchanged[place] && place < DEPTH && tile.render.mode.design.skips_writes() {
                writes_skipped += 1;
            } else {
                tile.stream(&attachment, tile.buffers.layout.rect, Step::Store);
            }
        }
        tile.piece.steps.push(Step::End { writes_skipped });
    }
}
