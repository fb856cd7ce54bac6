//! Renders one tile from its list. `Imr` is one tile as large as the target.

use std::ops::Range;

use tilepipe_pipe::{Clear, Rect};

use super::draw::{DrawState, Order};
use super::executor::Executor;
use super::fragments::{BATCH_QUADS, Quad};
use super::geometry::{Group, Visible};
use super::plane::{Planes, STAMP};
use super::rasterizer::{self, Stamp, pixels_of};
use super::render::{Attachment, DEPTH, LIST_LINES, Render};
use super::tag_buffer::{self, TagBuffer};
use super::tiler::{ENTRY_BYTES, Entry};
use super::workers::Scratch;
use super::{elimination, reshade};
use crate::Surface;
use crate::description::Architecture;
use crate::memory::Memory;
use crate::trace::{Class, Coverage, Line, Piece, Span, Step, Stream, WRITE};

/// A triangle is rasterised in squares of this many pixels a side.
pub const SQUARE: u32 = 32;
/// A piece that can be handed on is, once it has this many steps.
const PIECE_STEPS: usize = 1 << 12;

/// A triangle in a tile's list.
pub type Listed<'a> = (&'a Group, &'a Visible);

pub struct Finished {
    pub piece: Piece,
    /// The tile's rows, for each image that it changes.
    pub stores: Vec<(Surface, Vec<u8>)>,
    pub signature: u64,
}

/// What a tile keeps only while it is rendered.
#[derive(Default)]
pub struct Lists {
    /// Quads of the present draw that have yet to be shaded.
    pub waiting: Vec<Quad>,
    /// Quads from the tag buffer.
    pub resolved: Vec<Quad>,
    stamps: Vec<Stamp>,
    piece: Piece,
}

pub struct Tile<'a, 's> {
    pub render: &'a Render,
    pub memory: &'a Memory,
    pub list: &'a [Listed<'a>],
    pub has_one_draw: bool,
    /// Whether opaque fragments go to the tag buffer.
    pub defers: bool,
    pub planes: &'a mut Planes,
    pub tags: &'a mut TagBuffer,
    pub executor: &'a mut Executor,
    pub waiting: &'a mut Vec<Quad>,
    pub resolved: &'a mut Vec<Quad>,
    stamps: &'a mut Vec<Stamp>,
    pub piece: &'a mut Piece,
    spill: Option<&'s mut dyn FnMut(Piece)>,
}

impl<'s> Tile<'_, 's> {
    /// `previous` is the tile's last signature. `spill` takes the trace as it grows.
    pub fn render(
        render: &Render,
        number: u32,
        memory: &Memory,
        scratch: &mut Scratch,
        previous: Option<u64>,
        spill: Option<&'s mut dyn FnMut(Piece)>,
    ) -> Finished {
        let entries = &render.lists[number as usize];
        let listed = |entry: &Entry| {
            let &Entry::Triangle { group, triangle } = entry else { return None };
            let group = &*render.groups[group as usize];
            Some((group, &group.triangles[usize::from(triangle)]))
        };
        let mut list = Vec::with_capacity(entries.len());
        list.extend(entries.iter().filter_map(listed));
        let serial = |listed: &Listed| listed.0.draw.fragment.serial;
        let Lists { waiting, resolved, stamps, piece } = &mut scratch.lists;
        let mut tile = Tile {
            render,
            memory,
            list: &list,
            has_one_draw: list.first().map(serial) == list.last().map(serial),
            defers: render.mode.architecture == Architecture::Tbdr && !list.is_empty(),
            planes: &mut scratch.planes,
            tags: &mut scratch.tags,
            executor: &mut scratch.executor,
            waiting,
            resolved,
            stamps,
            piece,
            spill,
        };
        tile.open(number);
        tile.walk(number);
        tile.close(number, previous)
    }

    fn emit(&mut self, steps: impl IntoIterator<Item = Step>) {
        if self.render.mode.timed {
            self.piece.steps.extend(steps);
        }
    }

    /// The lines of a rectangle of an image. The tiles of a row follow each other.
    fn stream(&self, attachment: &Attachment, rect: Rect) -> impl Iterator<Item = Stream> + use<> {
        let before = rect.y as usize * self.render.targets.width as usize
            + rect.x as usize * rect.height as usize;
        let [first, lines] = [before, rect.area()]
            .map(|it| self.memory.lines(it * attachment.surface.pixel_bytes()));
        Stream { class: attachment.class, first: attachment.first_line + first, lines }.bursts()
    }

    fn open(&mut self, number: u32) {
        let (render, rect) = (self.render, self.render.tile_rect(number));
        self.planes.open(render, rect, self.memory);
        if self.defers {
            self.tags.open(&self.planes.layout);
        }
        if !render.mode.is_immediate() {
            self.emit([Step::Begin { tile: number }]);
            for attachment in render.attachments.iter().flatten().filter(|it| it.needs_contents()) {
                self.emit(self.stream(attachment, rect).map(Step::Load));
            }
        }
    }

    fn walk(&mut self, number: u32) {
        let (render, list) = (self.render, self.list);
        let mut present: Option<&DrawState> = None;
        let (mut place, mut reshaded) = (0, 0);
        for (position, &entry) in (0..).zip(&render.lists[number as usize]) {
            let draw = matches!(entry, Entry::Triangle { .. }).then(|| &*list[place].0.draw);
            if let Some(ended) =
                present.filter(|&it| draw.is_none_or(|next| !std::ptr::eq(it, next)))
            {
                self.end_draw(ended);
            }
            present = draw;
            match entry {
                Entry::Clear(clear) => {
                    let (clear, rect) = &render.clears[clear as usize];
                    self.clear(clear, rect.intersect(self.planes.layout.rect), place == 0);
                }
                Entry::Triangle { triangle, .. } => {
                    if place >= reshaded && list[place].0.reshading.is_some() {
                        reshaded = place + reshade::next_warp(&list[place..], self.piece);
                    }
                    let lines = self.parameter_lines(list[place].0, triangle, number, position);
                    self.triangle(place, lines);
                    place += 1;
                }
            }
        }
        self.flush_quads(true);
        self.flush_deferred();
    }

    fn flush_deferred(&mut self) {
        if self.defers {
            self.flush_tags();
        }
    }

    fn end_draw(&mut self, draw: &DrawState) {
        self.flush_quads(true);
        let writes = draw.depth_use().1 || draw.depth_stencil.stencil.is_some();
        if matches!(draw.order, Order::LateTest { .. }) && writes {
            self.emit([Step::Feedback]);
        }
    }

    /// A tile starts out cleared at no cost; a later clear is drawn.
    fn clear(&mut self, clear: &Clear, rect: Rect, is_first: bool) {
        if clear.color_mask != 0 {
            self.flush_deferred();
        }
        self.planes.clear(clear, rect);
        if self.render.mode.is_immediate() {
            let stencil = self.render.stencil_place().filter(|_| clear.stencil_mask != 0);
            for (place, attachment) in self.render.attachments.iter().enumerate() {
                let is_cleared = Some(place) == stencil
                    || place < DEPTH && clear.color_mask != 0
                    || place == DEPTH && clear.depth.is_some();
                if let Some(attachment) = attachment.filter(|_| is_cleared) {
                    self.emit(self.stream(&attachment, rect).map(Step::Store));
                }
            }
        } else if !is_first {
            self.emit([Step::Fill { pixels: rect.area() as u32 }]);
        }
    }

    /// The lines of a list entry and its triangle.
    fn parameter_lines(&mut self, group: &Group, triangle: u16, tile: u32, position: u32) -> Span {
        let (scripts, shift) = (&mut self.piece.scripts, self.memory.line_shift);
        let start = scripts.words.len();
        if self.render.mode.timed && !self.render.mode.is_immediate() {
            let [before, line] = [position.wrapping_sub(1), position]
                .map(|it| it.wrapping_mul(ENTRY_BYTES) >> shift);
            // The lists of other tiles lie in between, so a long one goes on in another block.
            let block = line / LIST_LINES * self.render.lists.len() as u32 + tile;
            let address = self.render.first_list_line + block * LIST_LINES + line % LIST_LINES;
            if line != before || self.piece.steps.len() < 2 {
                scripts.words.push(address);
            }
            for lines in group.lines_of(triangle, shift) {
                lines.for_each(|line| scripts.touch(start, line));
            }
        }
        scripts.words_since(start)
    }

    fn triangle(&mut self, place: usize, parameters: Span) {
        let (group, visible) = self.list[place];
        let (draw, triangle) = (&*group.draw, &visible.triangle);
        let bounds = triangle.bounds.intersect(self.planes.layout.rect);
        let origin = self.planes.layout.rect;
        let starts = |start: u32, len: u32, origin: u32| {
            (start - (start - origin) % SQUARE..start + len).step_by(SQUARE as usize)
        };
        let mut parameters = Some(parameters);
        for y in starts(bounds.y, bounds.height, origin.y) {
            for x in starts(bounds.x, bounds.width, origin.x) {
                let rect = bounds.intersect(Rect { x, y, width: SQUARE, height: SQUARE });
                self.stamps.clear();
                rasterizer::rasterize(triangle, rect, draw, self.planes, self.stamps);
                if parameters.is_some() || !self.stamps.is_empty() {
                    let parameters = parameters.take();
                    draw.mode.kernels.widen(
                        #[inline(always)]
                        || self.take_stamps(draw, place as u32, parameters),
                    );
                }
            }
        }
        if draw.is_serial {
            self.flush_quads(true);
        }
    }

    /// Sends the stamps of one square on their way. The first square has the `parameters`.
    #[inline(always)]
    fn take_stamps(&mut self, draw: &DrawState, entry: u32, parameters: Option<Span>) {
        let is_tagged = self.defers && draw.is_opaque && draw.order == Order::EarlyTest;
        if draw.mode.timed {
            let coverage = coverage(self.stamps, draw.order, is_tagged);
            let lines = if draw.mode.is_immediate() {
                self.depth_lines(draw)
            } else {
                parameters.unwrap_or_default()
            };
            let (account, first) = (draw.account, parameters.is_some());
            self.piece.steps.push(Step::Raster { account, first, coverage, lines });
        }
        if is_tagged {
            for stamp in self.stamps.iter() {
                self.tags.write(stamp, entry);
            }
        } else if draw.order != Order::DepthOnly {
            for stamp in self.stamps.iter() {
                tag_buffer::split(stamp, entry, |quad| self.waiting.push(quad));
            }
            if !draw.is_opaque && !self.waiting.is_empty() {
                self.flush_deferred();
            }
            if self.waiting.len() >= BATCH_QUADS {
                self.flush_quads(false);
            }
        }
        if let Some(spill) = self.spill.as_mut().filter(|_| self.piece.steps.len() >= PIECE_STEPS) {
            spill(self.piece.take());
        }
    }

    /// Adds the lines that hold some pixels of an attachment to the list that began at `start`.
    pub fn touch_pixels(&mut self, place: usize, pixels: Range<u32>, start: usize, flags: u32) {
        let Some(attachment) = &self.render.attachments[place] else { return };
        let [first, end] =
            [pixels.start, pixels.end].map(|it| it as usize * attachment.surface.pixel_bytes());
        for line in (first >> self.memory.line_shift) as Line..self.memory.lines(end) {
            self.piece.scripts.touch(start, (attachment.first_line + line) | flags);
        }
    }

    fn depth_lines(&mut self, draw: &DrawState) -> Span {
        let start = self.piece.scripts.words.len();
        let (reads, writes) = draw.depth_use();
        let stencil = self.render.stencil_place().filter(|_| draw.depth_stencil.stencil.is_some());
        let depth = (reads && stencil != Some(DEPTH)).then_some(DEPTH);
        for place in depth.into_iter().chain(stencil) {
            for at in 0..self.stamps.len() {
                let Stamp { index, passed, .. } = self.stamps[at];
                let flags = if writes && passed != 0 || Some(place) == stencil { WRITE } else { 0 };
                self.touch_pixels(place, index..index + STAMP as u32, start, flags);
            }
        }
        self.piece.scripts.words_since(start)
    }

    fn close(mut self, number: u32, previous: Option<u64>) -> Finished {
        let (render, layout) = (self.render, self.planes.layout);
        let mode = render.mode;
        let (mut stores, mut writes_skipped) = (Vec::new(), 0);
        for (place, attachment) in render.attachments.iter().enumerate() {
            let Some(attachment) = attachment.filter(Attachment::is_stored) else { continue };
            let (surface, rows) = (attachment.surface, self.planes.planes[place].rows(&layout));
            let is_same = (mode.skips_writes || mode.skips_tiles) && {
                let block = self.memory.bytes(surface.texture.block);
                let new = rows.chunks_exact(rows.len() / layout.rect.height as usize);
                surface.rows(layout.rect).map(|row| &block[row]).eq(new)
            };
            if is_same && mode.skips_writes && place < DEPTH {
                writes_skipped += 1;
            } else if !mode.is_immediate() {
                self.emit(self.stream(&attachment, layout.rect).map(Step::Store));
            }
            stores.extend((!is_same).then_some((surface, rows)));
        }
        let is_kept = |it: &[Option<Attachment>]| it.iter().flatten().any(Attachment::is_stored);
        let (colors, depths) = render.attachments.split_at(DEPTH);
        self.emit([match mode.is_immediate() {
            true => Step::Flush { depth: is_kept(depths), color: is_kept(colors) },
            false => Step::End { writes_skipped },
        }]);

        let signature = if mode.skips_tiles { elimination::of_tile(render, number) } else { 0 };
        // The tile is rendered all the same, so that a false match cannot change a pixel.
        if mode.timed && previous == Some(signature) && stores.is_empty() {
            let first = render.first_list_line + number * LIST_LINES;
            let signature = Stream { class: Class::Parameters, first, lines: 1 };
            self.piece.clear();
            self.emit([Step::Skip { signature }]);
        }
        Finished { piece: self.piece.take(), stores, signature }
    }
}

#[inline(always)]
fn coverage(stamps: &[Stamp], order: Order, is_tagged: bool) -> Coverage {
    let (mut quads, mut rasterized, mut passed) = (0, 0, 0);
    for stamp in stamps {
        let pixels = pixels_of(stamp.covered);
        let pairs = pixels | pixels >> 2;
        quads += ((pairs | pairs >> 1) & 0x1111).count_ones() as u16;
        rasterized += pixels.count_ones() as u16;
        passed += pixels_of(stamp.passed).count_ones() as u16;
    }
    Coverage {
        quads,
        rasterized,
        rejected: rasterized - passed,
        depth_only: if order == Order::DepthOnly { passed } else { 0 },
        tagged: if is_tagged { passed } else { 0 },
    }
}
