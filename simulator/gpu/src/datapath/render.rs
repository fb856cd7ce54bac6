//! One raster phase: what has been binned, which images it loads and stores, and the walk over
//! its tiles.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use tilepipe_pipe::{Clear, MAX_COLOR_TARGETS, Rect};

use super::architecture::Schedule;
use super::attachment::{Attachment, Output};
use super::canvas::Canvas;
use super::draw::DrawState;
use super::geometry::Group;
use super::mode::Mode;
use super::parameters::ParameterBuffer;
use super::plan::Plan;
use super::tile::Tile;
use super::tile_results::{Counts, Finished};
use super::tiler::Entry;
use super::workers::{Sink, Workers};
use crate::memory::Memory;
use crate::trace::{Account, Class, Line};
use crate::{Block, Parts, Surface, Targets};

/// The colour targets come first among the attachments, and then these two.
pub const DEPTH: usize = MAX_COLOR_TARGETS;
pub const STENCIL: usize = DEPTH + 1;
pub const ATTACHMENTS: usize = STENCIL + 1;

impl Targets {
    fn surfaces(&self) -> [Option<Surface>; ATTACHMENTS] {
        let mut surfaces = [None; _];
        surfaces[..DEPTH].copy_from_slice(&self.colors);
        (surfaces[DEPTH], surfaces[STENCIL]) = (self.depth, self.stencil);
        surfaces
    }

    /// What a pixel takes in tile memory, with all its targets and samples.
    pub(crate) fn pixel_bytes(&self) -> u32 {
        let surfaces = self.surfaces().into_iter().enumerate();
        let distinct = surfaces.filter(|&(place, _)| self.place_of(place) == Some(place));
        distinct.filter_map(|(_, surface)| Some(surface?.pixel_bytes() as u32)).sum()
    }

    /// The first attachment that has the same image as this one.
    fn place_of(&self, attachment: usize) -> Option<usize> {
        let surfaces = self.surfaces();
        let surface = surfaces[attachment]?;
        surfaces.iter().position(|&other| other == Some(surface))
    }
}

#[derive(Clone, Copy)]
pub struct Resolve {
    /// Of the attachment.
    pub place: usize,
    pub to: Surface,
}

pub struct Render {
    pub mode: Mode,
    pub account: Account,
    pub targets: Targets,
    /// An image that is bound twice is in its first place alone.
    pub attachments: [Option<Attachment>; ATTACHMENTS],
    /// For each image that is bound, the attachment that holds it.
    pub places: [Option<usize>; ATTACHMENTS],
    /// What it resolves on the chip.
    pub resolves: Vec<Resolve>,
    /// Known once it is submitted.
    pub outputs: Vec<Output>,
    pub columns: u32,
    /// Row by row.
    pub lists: Vec<Vec<Entry>>,
    pub parameters: ParameterBuffer,
    pub groups: Vec<Arc<Group>>,
    /// For each group, its draw's place among the render's; and for each draw, its first group.
    pub draw_indices: Vec<u32>,
    pub first_groups: Vec<u32>,
    pub plan: Plan,
    pub clears: Vec<(Clear, Rect)>,
    /// Around all that its clears, and its draws that have visible triangles, were allowed to touch.
    pub extent: Option<Rect>,
    /// The textures and uniform buffers that its fragments read, and what it loads in the place of
    /// a target.
    pub sampled: FxHashSet<Block>,
    /// The queries that it adds its samples to.
    pub counted: FxHashSet<Block>,
    /// An output that is copied as soon as the last tile is stored, and the place for the copy.
    pub copied: Option<(Surface, Arc<OnceLock<Vec<u8>>>)>,
    /// Whether its whole trace is made before any of it is timed.
    pub is_trace_kept: bool,
    /// What its triangles take of the host's memory, in about the bytes of a parameter buffer.
    pub held: u64,
    /// Scratch space for binning: a triangle's tiles and its bins.
    pub touched: [Vec<u32>; 2],
}

impl Render {
    pub fn new(targets: &Targets, mode: Mode, account: Account) -> Self {
        let [width, height] = mode.design.tile_size();
        let (columns, rows) = (targets.width.div_ceil(width), targets.height.div_ceil(height));
        let (surfaces, tiles) = (targets.surfaces(), columns as usize * rows as usize);
        let attachments = std::array::from_fn(|place| {
            let surface = surfaces[place].filter(|_| targets.place_of(place) == Some(place))?;
            Some(Attachment::new(surface, if place < DEPTH { Class::Color } else { Class::Depth }))
        });
        Self {
            mode,
            account,
            targets: *targets,
            attachments,
            places: std::array::from_fn(|place| targets.place_of(place)),
            resolves: Vec::new(),
            outputs: Vec::new(),
            columns,
            lists: vec![Vec::new(); tiles],
            parameters: ParameterBuffer::new([columns, rows], &mode),
            groups: Vec::new(),
            draw_indices: Vec::new(),
            first_groups: Vec::new(),
            plan: Plan::default(),
            clears: Vec::new(),
            extent: None,
            sampled: FxHashSet::default(),
            counted: FxHashSet::default(),
            copied: None,
            is_trace_kept: false,
            held: 0,
            touched: Default::default(),
        }
    }

    /// The empty render that goes on with the same pass.
    pub fn successor(&self) -> Self {
        let attachments = self.attachments.map(|old| old.as_ref().map(Attachment::carried_over));
        let sources = attachments.iter().flatten().filter_map(|attachment| attachment.source);
        let sampled = sources.map(|source| source.texture.block).collect();
        Self { attachments, sampled, ..Self::new(&self.targets, self.mode, self.account) }
    }

    /// The place of the attachment that is this image.
    pub fn place_of(&self, surface: Surface) -> Option<usize> {
        self.attachments.iter().position(|at| at.is_some_and(|at| at.surface == surface))
    }

    pub fn attachment_mut(&mut self, surface: Surface) -> Option<&mut Attachment> {
        self.attachments[self.place_of(surface)?].as_mut()
    }

    pub fn samples(&self) -> u8 {
        self.attachments
            .iter()
            .flatten()
            .next()
            .map_or(1, |first| first.surface.texture.desc.samples)
    }

    /// Which attachment holds the stencil values.
    pub fn stencil_place(&self) -> Option<usize> {
        self.places[STENCIL]
    }

    #[inline]
    pub fn tile_rect(&self, tile: u32) -> Rect {
        let size = self.mode.design.tile_size();
        let (x, y) = (tile % self.columns * size[0], tile / self.columns * size[1]);
        let Targets { width, height, .. } = self.targets;
        Rect { x, y, width: size[0].min(width - x), height: size[1].min(height - y) }
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.clears.is_empty() && self.resolves.is_empty()
    }

    /// Its attachments, and what it resolves them into.
    pub fn surfaces(&self) -> impl Iterator<Item = Surface> {
        let attachments = self.attachments.iter().flatten().map(|attachment| attachment.surface);
        attachments.chain(self.resolves.iter().map(|resolve| resolve.to))
    }

    pub fn draws_into(&self, block: Block) -> bool {
        self.surfaces().any(|surface| surface.texture.block == block)
            || self.counted.contains(&block)
    }

    /// Its draws that have visible triangles.
    pub fn draws(&self) -> impl Iterator<Item = &DrawState> {
        self.first_groups.iter().map(|&group| &*self.groups[group as usize].draw)
    }

    pub(super) fn note_draw(&mut self, draw: &DrawState) {
        self.extend_over(draw.setup.bounds);
        self.sampled.extend(draw.fragment_textures().map(|bound| bound.texture.block));
        self.sampled.extend(draw.fragment_buffers().map(|bound| bound.block));
        self.counted.extend(draw.queries.iter().map(|&(block, _)| block));
        let written = draw.colors.map(|output| output.is_some()).into_iter().enumerate();
        let colors = written.map(|(target, writes)| (writes || draw.fetches(target), writes));
        let values = colors.chain([draw.depth_use()]).map(|uses| (Parts::VALUES, uses));
        let stencil = (draw.depth_stencil.stencil.is_some(), draw.depth_stencil.writes_stencil());
        let uses = values.chain([(Parts::STENCIL, stencil)]);
        for (place, (part, (is_used, changes))) in self.places.into_iter().zip(uses) {
            let place = place.filter(|_| is_used);
            if let Some(attachment) = place.and_then(|place| self.attachments[place].as_mut()) {
                attachment.note_use(part, changes);
            }
        }
    }

    /// For each attachment, the parts that a clear touches, and those of which it leaves nothing.
    pub fn cleared_parts(&self, clear: &Clear, rect: Rect) -> [[Parts; 2]; ATTACHMENTS] {
        let is_whole = (rect.width, rect.height) == (self.targets.width, self.targets.height);
        let mut parts = [[Parts::empty(); 2]; _];
        for (bound, place) in self.places.into_iter().enumerate() {
            let Some((place, attachment)) = place.and_then(|at| Some((at, self.attachments[at]?)))
            else {
                continue;
            };
            let (part, is_touched, is_unmasked) = match bound {
                DEPTH => (Parts::VALUES, clear.depth.is_some(), true),
                STENCIL => (Parts::STENCIL, clear.stencil_mask != 0, clear.stencil_mask == 0xff),
                _ => {
                    let is_unmasked = clear.covers_channels(attachment.surface.format());
                    (Parts::VALUES, clear.mask_of(bound) != 0, is_unmasked)
                }
            };
            if is_touched {
                parts[place][0] |= part;
                parts[place][1].set(part, is_unmasked && is_whole);
            }
        }
        parts
    }

    pub(super) fn note_clear(&mut self, clear: &Clear, rect: Rect) {
        self.extend_over(rect);
        let parts = self.cleared_parts(clear, rect);
        for (attachment, [touched, whole]) in self.attachments.iter_mut().zip(parts) {
            let Some(attachment) = attachment else { continue };
            attachment.note_whole_clear(whole);
            attachment.note_use(touched, true);
        }
    }

    /// Settles what it stores and, if it is timed, where.
    pub fn plan_outputs(&mut self, memory: &mut Memory) {
        for (place, attachment) in self.attachments.iter_mut().enumerate() {
            let Some(attachment) = attachment.as_mut().filter(|at| at.is_used()) else { continue };
            let destination = self.mode.timed.then(|| attachment.place(memory)).flatten();
            let (surface, is_kept) = (attachment.surface, attachment.is_kept());
            if is_kept || destination.is_some() {
                self.outputs.push(Output { place, surface, is_kept, destination });
            }
        }
        for &Resolve { place, to } in &self.resolves {
            let destination = self.mode.timed.then(|| memory.destination(to));
            self.outputs.push(Output { place, surface: to, is_kept: true, destination });
        }
    }

    /// The lines of what it has changed through the caches, and nothing will read.
    pub fn discarded_lines(&self) -> impl Iterator<Item = Range<Line>> {
        let is_cached = self.mode.design.tiling.is_none();
        let attachments = self.attachments.iter().flatten().filter(move |attachment| {
            is_cached && attachment.is_changed() && !attachment.is_stored()
        });
        attachments.map(|attachment| attachment.lines.lines())
    }

    /// Renders the tiles, and hands `sink` the trace, in order. Returns what its queries counted.
    pub fn run(&self, memory: &mut Memory, workers: &Workers, sink: &mut Sink) -> Counts {
        let mut tiles = self.tiles_to_render();
        if let Some(rank) = &self.plan.rank {
            tiles.sort_by_cached_key(|tile| rank([tile % self.columns, tile / self.columns]));
        }
        let canvas = Canvas::new(self, memory);
        let counts = match self.mode.design.schedule {
            Schedule::Streamed if !tiles.is_empty() => self.render_whole(&canvas, workers, sink),
            _ => self.render_tiles(&tiles, &canvas, workers, sink),
        };
        drop(canvas);
        self.empty_tiles(tiles.len()).into_iter().for_each(|piece| sink(Some(piece)));
        for attachment in self.attachments.iter().flatten() {
            if attachment.is_discarded && !attachment.is_blank() {
                memory.zero(attachment.surface);
            }
        }
        counts
    }

    fn render_tiles(
        &self,
        tiles: &[u32],
        canvas: &Canvas,
        workers: &Workers,
        sink: &mut Sink,
    ) -> Counts {
        let unfinished = AtomicUsize::new(tiles.len());
        let render = |tile: &u32, scratch: &mut _| {
            let mut finished = Tile::render(self, *tile, canvas, scratch, None);
            if let Some(facts) = &mut finished.piece.facts {
                [facts.is_first, facts.is_last] =
                    [tiles.first(), tiles.last()].map(|end| end == Some(tile));
            }
            if let Some((surface, copy)) = &self.copied
                && unfinished.fetch_sub(1, Ordering::AcqRel) == 1
            {
                copy.get_or_init(|| canvas.read(*surface, |block| block[surface.range()].to_vec()));
            }
            let words = finished.piece.size();
            (finished, words)
        };
        let mut all_counts = Counts::new();
        workers.in_order(tiles, render, |finished| {
            sink(finished.map(|Finished { piece, counts }| {
                all_counts.extend(counts);
                piece
            }));
        });
        all_counts
    }

    /// Without tiles, the target is rendered as one, whose trace is handed on as it grows.
    fn render_whole(&self, canvas: &Canvas, workers: &Workers, sink: &mut Sink) -> Counts {
        /// A smaller target is not worth another thread's waking.
        const FEWEST_PIXELS: u64 = 1 << 14;
        let mut counts = Counts::new();
        let mut render = |sink: &mut Sink| {
            let mut spill = |piece| sink(Some(piece));
            let finished =
                workers.with(|scratch| Tile::render(self, 0, canvas, scratch, Some(&mut spill)));
            sink(Some(finished.piece));
            counts = finished.counts;
        };
        let pixels = u64::from(self.targets.width) * u64::from(self.targets.height);
        if self.mode.timed && pixels > FEWEST_PIXELS && !self.is_trace_kept {
            workers.stream(render, sink);
        } else {
            render(sink);
        }
        counts
    }
}
