//! What a tile leaves: its pixels, its queries' counts, and whether it was needed at all.

use tilepipe_pipe::Rect;

use super::attachment::{Attachment, Output};
use super::draw::DrawState;
use super::render::DEPTH;
use super::tile::Tile;
use super::{signature, transfer};
use crate::compression::Pixels;
use crate::memory::{Destination, Held};
use crate::technique::{Needs, Stored, Traffic};
use crate::trace::{Class, Line, Piece, Step, Stream};
use crate::{Block, Surface};

/// For each query that a tile has draws of: its block, its line and the samples that passed.
pub type Counts = Vec<(Block, Line, u64)>;

pub struct Finished {
    pub piece: Piece,
    pub counts: Counts,
}

impl Tile<'_, '_> {
    /// Adds what has passed of a draw to its queries.
    pub fn count_samples(&mut self, draw: &DrawState) {
        let passed = std::mem::take(&mut self.passed);
        for &(block, line) in &draw.queries {
            // A query's draws follow each other, so it is among the last.
            match self.counts.iter_mut().rev().take(4).find(|count| count.0 == block) {
                Some((_, _, count)) => *count += passed,
                None => self.counts.push((block, line, passed)),
            }
        }
    }

    /// Its rows, as an output takes them.
    fn rows(&self, output: &Output) -> Vec<u8> {
        let mut rows = self.buffers.by_place[output.place].rows(&self.buffers.layout);
        let attachment = self.render.attachments[output.place].map(|attachment| attachment.surface);
        if let Some(from) = attachment.filter(|&from| from != output.surface) {
            let samples = std::mem::take(&mut rows);
            transfer::convert(from, &samples, output.surface, &mut rows);
        }
        if output.destination.is_some() && !self.render.plan.transforms.is_empty() {
            let previous = self.with_replaced(output, |block| self.rows_in(output.surface, block));
            let (surface, rect, previous) =
                (output.surface, self.buffers.layout.rect, previous.as_deref());
            let mut stored = Stored { surface, rect, pixels: &mut rows, previous };
            self.render.plan.transforms.iter().for_each(|transform| transform(&mut stored));
        }
        rows
    }

    /// Its rows of an image that lies in these bytes.
    fn rows_in(&self, surface: Surface, block: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        surface.rows(self.buffers.layout.rect).for_each(|row| bytes.extend(&block[row]));
        bytes
    }

    /// Whether an image that lies in these bytes has these rows in the tile.
    fn holds(&self, surface: Surface, block: &[u8], rows: &[u8]) -> bool {
        let rect = self.buffers.layout.rect;
        let new = rows.chunks_exact(rows.len() / rect.height as usize);
        surface.rows(rect).map(|row| &block[row]).eq(new)
    }

    /// Shows `look` the block that an output's store overwrites, if that is wanted and known.
    fn with_replaced<R>(&self, output: &Output, look: impl FnOnce(&[u8]) -> R) -> Option<R> {
        let is_wanted = self.render.mode.needs.contains(Needs::REDUNDANCY);
        match &output.destination.as_ref().filter(|_| is_wanted)?.held {
            Held::Present => Some(self.canvas.read(output.surface, look)),
            Held::Earlier(block) => block.as_ref().map(|block| look(block)),
        }
    }

    /// The load or store whose steps began at `start`, and end with the trace so far.
    fn traffic(&self, surface: Surface, is_compressed: bool, start: usize) -> Traffic {
        let lines = self.piece.steps[start..].iter().map(|step| match step {
            Step::Load(stream) | Step::Store(stream) => stream.lines,
            _ => 0,
        });
        let (bytes, steps) =
            (lines.sum::<u32>() << self.render.mode.line_shift, start..self.piece.steps.len());
        Traffic {
            surface,
            swap_image: 0,
            bytes,
            limit: None,
            is_compressed,
            is_redundant: false,
            pixels: None,
            steps,
        }
    }

    /// Adds the load of an attachment to the trace.
    pub fn load(&mut self, attachment: &Attachment) {
        let start = self.piece.steps.len();
        if let Some(image) = &attachment.old_coded {
            // Whether other tiles have been stored yet depends on the host, so it reads none of them.
            let bytes = self.canvas.read(image.surface, |block| self.rows_in(image.surface, block));
            let (rect, class) = (self.buffers.layout.rect, attachment.class);
            let load = |stream| self.piece.steps.push(Step::Load(stream));
            image.superblocks.for_streams(Pixels { bytes: &bytes, rect }, rect, class, load);
        } else {
            self.stream(&attachment.old_lines, attachment.class, Step::Load);
        }
        if let Some(mut facts) = self.piece.facts.take() {
            facts.loads.push(self.traffic(
                attachment.source.unwrap_or(attachment.surface),
                attachment.old_coded.is_some(),
                start,
            ));
            self.piece.facts = Some(facts);
        }
    }

    /// Adds the store of an output to the trace.
    pub fn store(&mut self, output: &Output, destination: &Destination, class: Class) {
        let start = self.piece.steps.len();
        if let Some(image) = &destination.coded {
            let (rect, bytes) = (self.buffers.layout.rect, self.rows(output));
            let store = |stream| self.piece.steps.push(Step::Store(stream));
            image.superblocks.for_streams(Pixels { bytes: &bytes, rect }, rect, class, store);
        } else {
            self.stream(&destination.planes, class, Step::Store);
        }
        if let Some(mut facts) = self.piece.facts.take() {
            let swap_image = destination.home;
            facts.stores.push(Traffic {
                swap_image,
                ..self.traffic(output.surface, destination.coded.is_some(), start)
            });
            self.piece.facts = Some(facts);
        }
    }

    fn depths(&self) -> Vec<f32> {
        let (layout, buffer) = (&self.buffers.layout, &self.buffers.by_place[DEPTH]);
        let Rect { x, y, width, height } = layout.rect;
        let rows = (y..y + height).filter(|_| !buffer.words.is_empty());
        let places = rows.flat_map(|y| (x..x + width).map(move |x| layout.index(x, y)));
        places.map(|at| buffer.format.unpack(buffer.texel(at))[0]).collect()
    }

    pub fn close(mut self) -> Finished {
        if let Some(dataflow) = self.dataflow {
            let counted = self.counts.iter().filter(|&&(_, _, count)| count != 0);
            let store =
                |&(_, line, _): &_| Step::Store(Stream::over(Class::Queries, line..line + 1));
            self.piece.steps.extend(counted.map(store));
            dataflow.close(&mut self);
        }
        let (render, needs) = (self.render, self.render.mode.needs);
        let mut piece = self.piece.take();
        let mut traffic = piece.facts.iter_mut().flat_map(|facts| &mut facts.stores);
        for output @ &Output { surface, is_kept, .. } in &render.outputs {
            let rows = self.rows(output);
            let holds_rows = |block: &[u8]| self.holds(surface, block, &rows);
            if let Some(store) = output.destination.as_ref().and_then(|_| traffic.next()) {
                store.is_redundant = self.with_replaced(output, holds_rows) == Some(true);
                store.pixels = needs.contains(Needs::PIXELS).then(|| rows.clone());
            }
            // An image that keeps its bytes keeps its version, and so the signatures of its readers.
            let is_unchanged = needs
                .intersects((Needs::REDUNDANCY | Needs::SIGNATURES) - Needs::TILES)
                && self.canvas.read(surface, holds_rows);
            if is_kept && !is_unchanged {
                self.canvas.store(surface, self.buffers.layout.rect, &rows);
            }
        }
        let (visibility, overlaps) = self.owners.take();
        if let Some(facts) = &mut piece.facts {
            if needs.contains(Needs::VISIBILITY) {
                (facts.visibility, facts.overlaps) = (visibility, overlaps);
            }
            if needs.contains(Needs::DEPTHS) {
                facts.depths = self.depths();
            }
            let signature = || signature::of_tile(render, self.number, self.canvas.memory());
            facts.signature = needs.contains(Needs::SIGNATURES).then(signature);
            // A GPU that skipped it could not count its samples.
            facts.is_needless =
                self.counts.is_empty() && facts.stores.iter().all(Traffic::is_redundant);
        }
        Finished { piece, counts: self.counts }
    }
}
