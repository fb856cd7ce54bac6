//! One raster phase: what has been binned, which images it loads and stores, and the walk over
//! its tiles.

use std::collections::HashSet;
use std::sync::Arc;

use tilepipe_pipe::{Clear, MAX_COLOR_TARGETS, Rect};

use super::architecture::Schedule;
use super::draw::DrawState;
use super::elimination::Signatures;
use super::geometry::Group;
use super::mode::Mode;
use super::tile::{Finished, Tile};
use super::tiler::Entry;
use super::workers::Workers;
use crate::memory::Memory;
use crate::trace::{Account, Class, Line, Piece};
use crate::{Block, Surface, Targets};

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

    /// The first attachment that has the same image as this one.
    fn place_of(&self, attachment: usize) -> Option<usize> {
        let surfaces = self.surfaces();
        let surface = surfaces[attachment]?;
        surfaces.iter().position(|&other| other == Some(surface))
    }
}

/// An image, and what a render does with it.
#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    pub surface: Surface,
    pub class: Class,
    pub first_line: Line,
    /// Whether anything has used it yet.
    pub is_used: bool,
    /// Whether its first use needs what it held.
    pub is_loaded: bool,
    pub is_changed: bool,
    pub is_discarded: bool,
    /// Its parts that were cleared before any other use: 1 for colour or depth, 2 for stencil.
    cleared: u8,
}

impl Attachment {
    pub fn is_stored(&self) -> bool {
        self.is_changed && !self.is_discarded
    }

    fn read(&mut self, changes: bool) {
        self.is_loaded |= self.cleared != self.parts();
        self.is_used = true;
        self.is_changed |= changes;
    }

    fn parts(&self) -> u8 {
        let format = self.surface.format();
        let is_stencil_alone = format.has_stencil() && format.depth_bits() == 0;
        u8::from(!is_stencil_alone) | u8::from(format.has_stencil()) << 1
    }

    /// Whether its tiles start from memory.
    pub fn needs_contents(&self) -> bool {
        self.is_used && (self.is_loaded || self.cleared != self.parts())
    }
}

pub struct Render {
    pub mode: Mode,
    pub account: Account,
    pub targets: Targets,
    /// An image that is bound twice is in its first place alone.
    pub attachments: [Option<Attachment>; ATTACHMENTS],
    /// For each image that is bound, the attachment that holds it.
    pub places: [Option<usize>; ATTACHMENTS],
    pub columns: u32,
    /// Row by row.
    pub lists: Vec<Vec<Entry>>,
    pub first_list_line: Line,
    pub groups: Vec<Arc<Group>>,
    pub clears: Vec<(Clear, Rect)>,
    /// How much of the parameter buffer it takes.
    pub bytes: u64,
    /// The textures that it samples.
    pub sampled: HashSet<Block>,
    /// Whether its whole trace is made before any of it is timed.
    pub is_trace_kept: bool,
    /// Scratch space for binning.
    pub touched: Vec<u32>,
}

/// How many lines apart the tiles' lists start.
pub const LIST_LINES: u32 = 33;

impl Render {
    pub fn new(targets: &Targets, mode: Mode, account: Account, memory: &mut Memory) -> Self {
        let [columns, rows] =
            [targets.width, targets.height].map(|size| size.div_ceil(mode.design.tile_size()));

        let surfaces = targets.surfaces();
        let attachments = std::array::from_fn(|place| {
            let surface = surfaces[place].filter(|_| targets.place_of(place) == Some(place))?;
            let padded =
                [targets.width, targets.height].map(|size| size.next_multiple_of(4) as usize);
            Some(Attachment {
                surface,
                class: if place < DEPTH { Class::Color } else { Class::Depth },
                first_line: memory
                    .reserve(memory.lines(padded[0] * padded[1] * surface.pixel_bytes())),
                is_used: false,
                is_loaded: false,
                is_changed: false,
                is_discarded: false,
                cleared: 0,
            })
        });
        Self {
            mode,
            account,
            targets: *targets,
            attachments,
            places: std::array::from_fn(|place| targets.place_of(place)),
            columns,
            lists: vec![Vec::new(); columns as usize * rows as usize],
            first_list_line: memory.reserve(columns * rows * LIST_LINES),
            groups: Vec::new(),
            clears: Vec::new(),
            bytes: 0,
            sampled: HashSet::new(),
            is_trace_kept: false,
            touched: Vec::new(),
        }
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
        let (x, y) = (tile % self.columns * size, tile / self.columns * size);
        let Targets { width, height, .. } = self.targets;
        Rect { x, y, width: size.min(width - x), height: size.min(height - y) }
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.clears.is_empty()
    }

    pub fn draws_into(&self, block: Block) -> bool {
        self.attachments
            .iter()
            .flatten()
            .any(|attachment| attachment.surface.texture.block == block)
    }

    /// Its draws that have visible triangles.
    pub fn draws(&self) -> impl Iterator<Item = &DrawState> {
        self.groups.chunk_by(|a, b| Arc::ptr_eq(&a.draw, &b.draw)).map(|groups| &*groups[0].draw)
    }

    pub(super) fn note_draw(&mut self, draw: &DrawState) {
        self.sampled.extend(draw.fragment_textures().map(|bound| bound.texture.block));
        let fetches = draw.fragment.shader.code.fetches_color();
        let colors = draw.colors.map(|output| (output.is_some() || fetches, output.is_some()));
        let stencil =
            draw.depth_stencil.stencil.zip(self.stencil_place()).map(|(faces, place)| {
                (place, (true, faces.iter().any(|face| face.write_mask != 0)))
            });
        for (place, (is_used, changes)) in
            colors.into_iter().chain([draw.depth_use()]).enumerate().chain(stencil)
        {
            let place = self.places[place].filter(|_| is_used);
            if let Some(attachment) = place.and_then(|place| self.attachments[place].as_mut()) {
                attachment.read(changes);
            }
        }
    }

    pub(super) fn note_clear(&mut self, clear: &Clear, rect: Rect) {
        let is_whole = (rect.width, rect.height) == (self.targets.width, self.targets.height);
        let colors =
            (0..DEPTH).map(|place| (place, 1, clear.color_mask != 0, clear.color_mask == 0xf));
        let depth = (DEPTH, 1, clear.depth.is_some(), true);
        let stencil = self
            .stencil_place()
            .map(|place| (place, 2, clear.stencil_mask != 0, clear.stencil_mask == 0xff));
        for (place, part, is_used, is_unmasked) in colors.chain([depth]).chain(stencil) {
            match self.attachments[place].as_mut().filter(|_| is_used) {
                Some(attachment) if is_whole && is_unmasked => {
                    attachment.cleared |= part;
                    (attachment.is_used, attachment.is_changed) = (true, true);
                }
                Some(attachment) => attachment.read(true),
                None => {}
            }
        }
    }

    /// Renders every tile that has a list, and hands `sink` the trace, in order.
    pub fn run(
        &self,
        memory: &mut Memory,
        workers: &Workers,
        signatures: &mut Signatures,
        sink: &mut (dyn FnMut(Vec<Piece>) + Send),
    ) {
        /// Tiles are rendered about this many pixels at a time, while `sink` takes those before.
        const STRIDE_PIXELS: u32 = 1 << 16;
        let mut tiles: Vec<u32> = (0..self.lists.len() as u32).collect();
        tiles.retain(|&tile| !self.lists[tile as usize].is_empty());
        let walk = self.mode.tile_order.policy();
        tiles.sort_by_cached_key(|tile| walk.rank(tile % self.columns, tile / self.columns));

        let previous = signatures.take(self);
        let stride =
            (STRIDE_PIXELS / self.mode.design.tile_size().pow(2)).max(2 * workers.threads() as u32);
        let mut pieces = Vec::new();
        for tiles in tiles.chunks(stride as usize) {
            let finished =
                if self.mode.design.schedule == Schedule::Streamed {
                    let mut spill = |piece| sink(vec![piece]);
                    vec![workers.with(|scratch| {
                        Tile::render(self, 0, memory, scratch, None, Some(&mut spill))
                    })]
                } else {
                    let render = |&tile: &u32, scratch: &mut _| {
                        let signature = previous.get(tile as usize).copied();
                        Tile::render(self, tile, memory, scratch, signature, None)
                    };
                    let earlier = std::mem::take(&mut pieces);
                    workers.map(tiles, render, || sink(earlier))
                };
            for (&tile, Finished { piece, stores, signature }) in tiles.iter().zip(finished) {
                for (surface, bytes) in stores {
                    write_rect(memory, surface, self.tile_rect(tile), &bytes);
                }
                signatures.put(self, tile, signature);
                pieces.push(piece);
            }
        }
        sink(pieces);
        for discarded in self.attachments.iter().flatten().filter(|image| image.is_discarded) {
            memory.bytes_mut(discarded.surface.texture.block)[discarded.surface.range()].fill(0);
        }
    }
}

/// Replaces a rectangle with tightly packed rows.
pub fn write_rect(memory: &mut Memory, surface: Surface, rect: Rect, mut bytes: &[u8]) {
    let block = memory.bytes_mut(surface.texture.block);
    for row in surface.rows(rect) {
        let (head, rest) = bytes.split_at(row.len());
        block[row].copy_from_slice(head);
        bytes = rest;
    }
}
