//! The raster phase: all of a pass's commands, one tile at a time.
//!
//! Opaque draws only mark the pixels that they win. Those are shaded when the tile is done, or
//! when a command needs their colour. Other draws are shaded in order.

mod centroid;
mod entry;
mod fragment;
mod interpolate;
mod queue;
mod raster;
mod visibility;

use tilepipe_pipe::fixed::sample_positions;
use tilepipe_pipe::ir::Vec4;
use tilepipe_simd::Lanes;

use self::entry::Entry;
use self::interpolate::Fragments;
use self::queue::Queue;
use self::raster::{Area, Feed, rasterize};
use self::visibility::{Run, Visibility};
use crate::batch::Command;
use crate::chunk::Chunk;
use crate::merge::{Sheets, Tile};
use crate::shader::{Core, Draw};
use crate::state::Shading;
use crate::targets::{DEPTH, Fill, Targets};

/// One thread's working memory.
#[derive(Default)]
pub struct TileMemory {
    sheets: Sheets,
    visibility: Visibility,
    queue: Queue,
    merged: Vec<u16>,
    /// Empty, and kept for their room: to fault in fresh pages in every pass is slow.
    entries: Vec<Entry<'static>>,
    runs: Vec<Run<'static>>,
}

/// Empties a vector for items of the same layout, which keeps its allocation.
fn recycle<T, U>(items: Vec<T>) -> Vec<U> {
    items.into_iter().filter_map(|_| None).collect()
}

/// Draws tiles of one pass.
pub struct Renderer<'a> {
    core: &'a mut Core,
    tile: Tile<'a>,
    visibility: &'a mut Visibility,
    queue: &'a mut Queue,
    merged: &'a mut Vec<u16>,
    chunks: &'a [Chunk],
    entries: Vec<Entry<'a>>,
    /// The opaque draws that wait to be shaded.
    runs: Vec<Run<'a>>,
}

impl<'a> Renderer<'a> {
    /// Draws the tiles in these columns and rows.
    pub fn run<V: Lanes>(
        memory: &'a mut TileMemory,
        core: &'a mut Core,
        targets: &'a Targets,
        chunks: &'a [Chunk],
        places: impl Iterator<Item = [u16; 2]>,
    ) {
        let TileMemory { sheets, visibility, queue, merged, entries, runs } = memory;
        let mut renderer = Self {
            core,
            tile: Tile::new(sheets, targets),
            visibility,
            queue,
            merged,
            chunks,
            entries: std::mem::take(entries),
            runs: std::mem::take(runs),
        };
        places.for_each(|place| renderer.render::<V>(place));
        (*entries, *runs) = (recycle(renderer.entries), recycle(renderer.runs));
    }

    /// Runs every command that reaches the tile in this column and row.
    fn render<V: Lanes>(&mut self, place: [u16; 2]) {
        self.tile.move_to(place);
        let mut merged = std::mem::take(self.merged);
        for chunk in self.chunks {
            let mut list = chunk.bins.list(place, &mut merged);
            while let Some(&first) = list.first() {
                let segment = &chunk.segments[chunk.primitives[usize::from(first)].segment()];
                let count = list.partition_point(|&index| usize::from(index) < segment.end);
                let batch = chunk.batch.as_ref().expect("a chunk of a pass has its batch");
                match &batch.commands[segment.command] {
                    &Command::Fill(fill) => self.fill::<V>(&batch.fills[fill]),
                    Command::Draw(call) => {
                        let feed = Feed { chunk, list: &list[..count] };
                        self.draw::<V>(
                            Draw::new(batch, call),
                            &chunk.derived[segment.derived..],
                            feed,
                        );
                    }
                }
                list = &list[count..];
            }
        }
        *self.merged = merged;
        self.resolve::<V>();
        self.tile.store::<V>();
    }

    fn fill<V: Lanes>(&mut self, fill: &Fill) {
        if fill.masks[..DEPTH] != [[0; 4]; DEPTH] {
            self.resolve::<V>();
        }
        self.tile.fill::<V>(fill);
    }

    fn draw<V: Lanes>(&mut self, draw: Draw<'a>, derived: &'a [Vec4], feed: Feed<'a, '_>) {
        match draw.state.shading {
            Shading::Never => self.test_only::<V>(&draw, feed),
            Shading::Deferred => self.mark::<V>(draw, derived, feed),
            Shading::Ordered => {
                self.resolve::<V>();
                self.draw_in_order::<V>(&draw, derived, feed);
            }
        }
    }

    fn test_only<V: Lanes>(&mut self, draw: &Draw<'a>, feed: Feed<'a, '_>) {
        let waiting = self.entries.len();
        for sample in samples(draw) {
            let mut feed = feed;
            while !feed.list.is_empty() {
                rasterize::<V>(
                    &mut self.tile,
                    draw,
                    sample,
                    &mut feed,
                    &mut self.entries,
                    self.queue,
                );
                draw.state.count(draw.state.countable(self.queue.groups()));
                self.queue.clear();
                self.entries.truncate(waiting);
            }
        }
    }

    /// Marks the pixels where an opaque draw is in front.
    fn mark<V: Lanes>(&mut self, draw: Draw<'a>, derived: &'a [Vec4], mut feed: Feed<'a, '_>) {
        let first = self.entries.len() as u32;
        let area =
            rasterize::<V>(&mut self.tile, &draw, 0, &mut feed, &mut self.entries, self.visibility);
        let entries = first..self.entries.len() as u32;
        match self.runs.last_mut() {
            Some(run) if std::ptr::eq(run.draw.call, draw.call) => {
                (run.entries.end, run.area) = (entries.end, run.area.union(area));
            }
            _ => self.runs.push(Run { draw, derived, entries, area }),
        }
    }

    /// Shades the marked pixels.
    fn resolve<V: Lanes>(&mut self) {
        for index in 0..self.runs.len() {
            let Run { draw, derived, ref entries, mut area } = self.runs[index];
            let entries = entries.clone();
            while !area.is_empty() {
                self.visibility.collect::<V>(
                    &entries,
                    &mut area,
                    draw.state.whole_quads,
                    self.queue,
                );
                self.shade::<V>(&draw, derived);
            }
        }
        self.visibility.retire(self.entries.len());
        self.entries.clear();
        self.runs.clear();
    }

    fn draw_in_order<V: Lanes>(
        &mut self,
        draw: &Draw<'a>,
        derived: &[Vec4],
        mut feed: Feed<'a, '_>,
    ) {
        while !feed.list.is_empty() {
            if draw.state.setup.samples == 1 {
                rasterize::<V>(&mut self.tile, draw, 0, &mut feed, &mut self.entries, self.queue);
            } else {
                self.rasterize_samples::<V>(draw, &mut feed);
            }
            self.shade::<V>(draw, derived);
            self.entries.clear();
        }
    }

    /// Queues primitives of a multisampled draw until the queue is full.
    fn rasterize_samples<V: Lanes>(&mut self, draw: &Draw<'a>, feed: &mut Feed<'a, '_>) {
        while let Some((one, rest)) =
            feed.list.split_at_checked(1).filter(|_| !self.queue.is_full())
        {
            let (entry, mut area) = (self.entries.len(), Area::EMPTY);
            for sample in samples(draw) {
                self.entries.truncate(entry);
                let mut feed = Feed { list: one, ..*feed };
                let mut sink = self.queue.sample(sample);
                area = rasterize::<V>(
                    &mut self.tile,
                    draw,
                    sample,
                    &mut feed,
                    &mut self.entries,
                    &mut sink,
                );
            }
            self.queue.join_samples::<V>(area, entry as u32);
            feed.list = rest;
        }
    }

    /// Shades the queue, and empties it.
    fn shade<V: Lanes>(&mut self, draw: &Draw<'a>, derived: &[Vec4]) {
        if !self.queue.groups().is_empty() {
            let fragments =
                Fragments { draw, derived, entries: &self.entries, visibility: self.visibility };
            fragments.shade::<V>(self.core, &mut self.tile, self.queue.groups());
            self.queue.clear();
        }
    }
}

/// The samples that a draw may write.
fn samples(draw: &Draw<'_>) -> impl Iterator<Item = usize> + use<> {
    let setup = &draw.state.setup;
    let mask = setup.rasterizer.shaded_mask(setup.samples, 1.0);
    (0..sample_positions(setup.samples).len()).filter(move |sample| mask >> sample & 1 != 0)
}
