//! The raster phase: all of a pass's commands, one tile at a time.
//!
//! Opaque draws only mark the pixels that they win, and blended ones only list theirs. They are
//! shaded when the tile is done, or when a command needs their colour, and then only where no later
//! opaque draw hides them. A draw whose shader has a say in its tests is shaded at once.

mod centroid;
mod cover;
mod entry;
mod fragment;
mod interpolants;
mod interpolate;
mod queue;
mod raster;
mod special;
mod visibility;

use std::ops::Range;

use tilepipe_pipe::fixed::sample_positions;
use tilepipe_pipe::ir::Vec4;
use tilepipe_simd::Lanes;

use self::cover::{Area, Touched};
use self::entry::Entry;
use self::fragment::{Fragments, ShadingMemory};
use self::queue::{Queue, Samples};
use self::raster::{Feed, Rasterizer};
use self::visibility::{Pixels, Run, Visibility};
use crate::batch::Command;
use crate::chunk::Chunk;
use crate::grid::MOST_BLOCKS;
use crate::merge::{Sheets, Tile};
use crate::shader::{Core, Draw};
use crate::state::Shading;
use crate::targets::{DEPTH, Fill, Targets};

/// How many groups may be postponed: sixteen layers of a tile, with the narrowest lanes.
const MOST_POSTPONED: usize = 16 * MOST_BLOCKS;

/// One thread's working memory.
pub struct TileMemory {
    sheets: Sheets,
    visibility: Visibility,
    queue: Queue,
    postponed: Queue,
    samples: Box<Samples>,
    touched: Box<Touched>,
    shading: ShadingMemory,
    merged: Vec<u16>,
    /// Empty, and kept for their room: to fault in fresh pages in every pass is slow.
    entries: Vec<Entry<'static>>,
    runs: Vec<Run<'static>>,
}

impl Default for TileMemory {
    fn default() -> Self {
        let (sheets, visibility, shading, merged, entries, runs) = Default::default();
        let postponed = Queue::new(MOST_POSTPONED, MOST_POSTPONED + MOST_BLOCKS);
        // It also takes what is visible of a run, postponed or marked.
        let queue = Queue::new(MOST_BLOCKS, MOST_POSTPONED + MOST_BLOCKS);
        let (samples, touched) = (bytemuck::zeroed_box(), bytemuck::zeroed_box());
        Self {
            sheets,
            visibility,
            queue,
            postponed,
            samples,
            touched,
            shading,
            merged,
            entries,
            runs,
        }
    }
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
    postponed: &'a mut Queue,
    samples: &'a mut Samples,
    merged: &'a mut Vec<u16>,
    chunks: &'a [Chunk],
    rasterizer: Rasterizer<'a>,
    shading: &'a mut ShadingMemory,
    runs: Vec<Run<'a>>,
    /// How many of the runs come before the last draw that has made marks.
    overdrawn: usize,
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
        let TileMemory {
            sheets,
            visibility,
            queue,
            postponed,
            samples,
            touched,
            shading,
            merged,
            entries,
            runs,
        } = memory;
        let mut renderer = Self {
            core,
            tile: Tile::new(sheets, targets),
            visibility,
            queue,
            postponed,
            samples,
            overdrawn: 0,
            merged,
            chunks,
            rasterizer: Rasterizer { entries: std::mem::take(entries), touched },
            shading,
            runs: std::mem::take(runs),
        };
        places.for_each(|place| renderer.render::<V>(place));
        (*entries, *runs) = (recycle(renderer.rasterizer.entries), recycle(renderer.runs));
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
            Shading::Postponed => self.postpone::<V>(draw, derived, feed),
            Shading::Replacing => self.draw_at_once::<V>(&draw, derived, feed),
            Shading::Ordered => {
                self.resolve::<V>();
                self.draw_at_once::<V>(&draw, derived, feed);
            }
        }
    }

    fn test_only<V: Lanes>(&mut self, draw: &Draw<'a>, feed: Feed<'a, '_>) {
        let waiting = self.rasterizer.entries.len();
        for sample in samples(draw) {
            let mut feed = feed;
            while !feed.list.is_empty() {
                self.rasterizer.run::<V>(
                    &mut self.tile,
                    (draw, sample),
                    &mut feed,
                    self.queue.end(0),
                );
                draw.state.count(draw.state.countable(self.queue.groups()));
                self.queue.clear();
                self.rasterizer.entries.truncate(waiting);
            }
        }
    }

    /// Marks the pixels where an opaque draw is in front.
    fn mark<V: Lanes>(&mut self, draw: Draw<'a>, derived: &'a [Vec4], mut feed: Feed<'a, '_>) {
        let (first, marker) = (self.rasterizer.entries.len() as u32, self.visibility.marker());
        let area = self.rasterizer.run::<V>(&mut self.tile, (&draw, 0), &mut feed, marker);
        let entries = first..self.rasterizer.entries.len() as u32;
        match self.runs.last_mut() {
            _ if area.rows().is_empty() => return self.rasterizer.entries.truncate(first as usize),
            Some(Run { draw: last, entries: own, pixels: Pixels::Marked(marked), .. })
                if std::ptr::eq(last.call, draw.call) =>
            {
                (own.end, *marked) = (entries.end, marked.union(area));
            }
            _ => self.runs.push(Run { draw, derived, entries, pixels: Pixels::Marked(area) }),
        }
        self.overdrawn = self.runs.len();
    }

    /// Lists the pixels where a blended draw passes its tests.
    fn postpone<V: Lanes>(&mut self, draw: Draw<'a>, derived: &'a [Vec4], mut feed: Feed<'a, '_>) {
        while !feed.list.is_empty() {
            let (first, start) = (self.rasterizer.entries.len(), self.postponed.groups().len());
            self.rasterizer.run::<V>(
                &mut self.tile,
                (&draw, 0),
                &mut feed,
                self.postponed.end(first),
            );
            let entries = first as u32..self.rasterizer.entries.len() as u32;
            match start..self.postponed.groups().len() {
                groups if groups.is_empty() => self.rasterizer.entries.truncate(first),
                groups => {
                    self.runs.push(Run { draw, derived, entries, pixels: Pixels::Listed(groups) })
                }
            }
            if self.postponed.is_full() {
                self.resolve::<V>();
            }
        }
    }

    /// Shades what is visible of the runs.
    fn resolve<V: Lanes>(&mut self) {
        for (index, run) in self.runs.iter().enumerate() {
            let (mut filled, mut owners) = (usize::MAX, None);
            let groups = match &run.pixels {
                &Pixels::Marked(area) => {
                    filled = self.visibility.collect::<V>(run, area, self.queue);
                    owners = Some(self.visibility.owners(run));
                    self.queue.groups()
                }
                Pixels::Listed(range) if index < self.overdrawn => {
                    let listed = &self.postponed.groups()[range.clone()];
                    self.visibility.uncovered::<V>(run, listed, self.queue);
                    self.queue.groups()
                }
                Pixels::Listed(range) => &self.postponed.groups()[range.clone()],
            };
            if !groups.is_empty() {
                let Run { ref draw, derived, entries: Range { start, end }, .. } = *run;
                let entries = &self.rasterizer.entries[start as usize..end as usize];
                let (fragments, memory) = (
                    Fragments { draw, derived, entries, owners },
                    (&mut *self.core, &mut *self.shading),
                );
                fragments.shade::<V>(memory, &mut self.tile, (groups, filled), None);
            }
            self.queue.clear();
        }
        self.visibility.retire(self.rasterizer.entries.len());
        self.rasterizer.entries.clear();
        self.postponed.clear();
        self.runs.clear();
        self.overdrawn = 0;
    }

    /// If runs wait, the draw has to replace the pixels that it writes. It hides the runs there.
    fn draw_at_once<V: Lanes>(
        &mut self,
        draw: &Draw<'a>,
        derived: &[Vec4],
        mut feed: Feed<'a, '_>,
    ) {
        let hides = !self.runs.is_empty();
        while !feed.list.is_empty() {
            let first = self.rasterizer.entries.len();
            if draw.state.setup.samples == 1 {
                self.rasterizer.run::<V>(
                    &mut self.tile,
                    (draw, 0),
                    &mut feed,
                    self.queue.end(first),
                );
            } else {
                self.rasterize_samples::<V>(draw, &mut feed);
            }
            let (entries, groups) = (&self.rasterizer.entries[first..], self.queue.groups());
            if !groups.is_empty() {
                let marker = hides.then(|| (self.visibility.marker(), first as u32));
                let (fragments, memory) = (
                    Fragments { draw, derived, entries, owners: None },
                    (&mut *self.core, &mut *self.shading),
                );
                fragments.shade::<V>(memory, &mut self.tile, (groups, usize::MAX), marker);
                self.overdrawn = self.runs.len();
            }
            self.queue.clear();
            // One entry stays, so that its marks name no later one.
            self.rasterizer.entries.truncate(first + usize::from(hides));
        }
    }

    /// Queues primitives of a multisampled draw until the queue is full.
    fn rasterize_samples<V: Lanes>(&mut self, draw: &Draw<'a>, feed: &mut Feed<'a, '_>) {
        while let Some((one, rest)) =
            feed.list.split_at_checked(1).filter(|_| !self.queue.is_full())
        {
            let (entry, mut area) = (self.rasterizer.entries.len(), Area::EMPTY);
            for sample in samples(draw) {
                let (mut feed, sink) = (Feed { list: one, ..*feed }, self.samples.sink(sample));
                let own = self.rasterizer.run::<V>(&mut self.tile, (draw, sample), &mut feed, sink);
                area = area.union(own);
            }
            // Each sample has made the same entry.
            self.rasterizer.entries.truncate(entry + 1);
            self.rasterizer.entries[entry..].iter_mut().for_each(|own| own.is_seen = true);
            self.samples.join::<V>(area, entry as u32, self.queue.end(0));
            feed.list = rest;
        }
    }
}

/// The samples that a draw may write.
fn samples(draw: &Draw<'_>) -> impl Iterator<Item = usize> + use<> {
    let setup = &draw.state.setup;
    let mask = setup.rasterizer.shaded_mask(setup.samples, 1.0);
    (0..sample_positions(setup.samples).len()).filter(move |sample| mask >> sample & 1 != 0)
}
