//! Renders one tile from its list.

use tilepipe_pipe::{Clear, Rect};

use super::architecture::{Dataflow, Hider, Hiding, Marks, reject_blocks};
use super::canvas::Canvas;
use super::draw::{DrawState, Order};
use super::executor::Executor;
use super::fragments::{BATCH_QUADS, Quad};
use super::geometry::{Group, Visible};
use super::parameters::Reader;
use super::plan::TileFacts;
use super::rasterizer::{self, Stamp, pixels_of, quads_of};
use super::render::Render;
use super::tile_buffer::TileBuffers;
use super::tile_results::{Counts, Finished};
use super::tiler::Entry;
use super::visibility::Owners;
use super::workers::Scratch;
use super::{reshade, tag_buffer};
use crate::layout::Planes;
use crate::trace::{Class, Coverage, Piece, Source, Span, Step, Stream};

/// A triangle is rasterised in squares of this many pixels a side.
pub const SQUARE: u32 = 32;
/// A piece that can be handed on is, once it has this many steps.
const PIECE_STEPS: usize = 1 << 12;

/// A triangle in a tile's list.
pub type Listed<'a> = (&'a Group, &'a Visible);

/// What a tile keeps only while it is rendered.
#[derive(Default)]
pub struct Lists {
    /// Quads of the present draw that have yet to be shaded.
    pub waiting: Vec<Quad>,
    /// Quads that the hider has released.
    pub resolved: Vec<Quad>,
    is_shaded: Vec<bool>,
    stamps: Vec<Stamp>,
    piece: Piece,
    marks: Marks,
    reader: Reader,
    owners: Owners,
}

pub struct Tile<'a, 's> {
    pub render: &'a Render,
    /// Its place among the render's lists.
    pub number: u32,
    pub canvas: &'a Canvas<'a>,
    pub list: &'a [Listed<'a>],
    pub has_one_draw: bool,
    /// Whether the trace has a warp since the last draw ended.
    pub has_shaded: bool,
    /// The samples of the present draw that have passed, if a query counts them.
    pub passed: u64,
    pub counts: Counts,
    /// None if no trace is made.
    pub dataflow: Option<&'static dyn Dataflow>,
    pub buffers: &'a mut TileBuffers,
    pub hider: &'a mut Hider,
    pub executor: &'a mut Executor,
    pub waiting: &'a mut Vec<Quad>,
    pub resolved: &'a mut Vec<Quad>,
    /// For each triangle of the list, whether a warp has had it. Empty if nothing needs to know.
    pub is_shaded: &'a mut Vec<bool>,
    /// Those of the square that was last rasterised.
    pub stamps: &'a mut Vec<Stamp>,
    pub piece: &'a mut Piece,
    pub marks: &'a mut Marks,
    pub reader: &'a mut Reader,
    pub owners: &'a mut Owners,
    spill: Option<&'s mut dyn FnMut(Piece)>,
}

impl<'s> Tile<'_, 's> {
    /// `spill` takes the trace as it grows.
    pub fn render(
        render: &Render,
        number: u32,
        canvas: &Canvas,
        scratch: &mut Scratch,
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
        let Lists { waiting, resolved, is_shaded, stamps, piece, marks, reader, owners } =
            &mut scratch.lists;
        let mut tile = Tile {
            render,
            number,
            canvas,
            list: &list,
            has_one_draw: !render.plan.is_reordered
                && list.first().map(serial) == list.last().map(serial),
            has_shaded: false,
            passed: 0,
            counts: Counts::new(),
            dataflow: render.mode.timed.then_some(render.mode.design.dataflow),
            buffers: &mut scratch.buffers,
            hider: &mut scratch.hider,
            executor: &mut scratch.executor,
            waiting,
            resolved,
            is_shaded,
            stamps,
            piece,
            marks,
            reader,
            owners,
            spill,
        };
        tile.open();
        tile.walk();
        tile.close()
    }

    /// Loads or stores its rectangle of an image.
    pub fn stream(&mut self, lines: &Planes, class: Class, step: fn(Stream) -> Step) {
        let steps = &mut self.piece.steps;
        lines.for_runs(self.buffers.layout.rect, |run| steps.push(step(Stream::over(class, run))));
    }

    /// Rasterises a square of a clear, and fills it in the colour attachments with these places,
    /// with these lines of colours and of depths.
    pub fn draw_clear(&mut self, square: Rect, places: &[usize], [colors, depths]: [Span; 2]) {
        let targets = places.iter().filter_map(|&place| self.render.attachments[place]);
        let turns: u32 = targets.map(|at| self.render.mode.turns(at.surface.format())).sum();
        let quads = (square.width.div_ceil(2) * square.height.div_ceil(2)) as u16;
        let (account, coverage) = (self.render.account, Coverage { quads, ..Coverage::default() });
        self.piece.steps.push(Step::Raster { account, source: None, coverage, depths });
        let fill = Step::Fill { pixels: square.area() as u32 * turns, lines: colors };
        self.piece.steps.extend((turns != 0).then_some(fill));
        self.spill_if_long();
    }

    fn open(&mut self) {
        let render = self.render;
        self.buffers.open(render, render.tile_rect(self.number), self.canvas);
        // Clears alone leave nothing to hide.
        let hiding =
            if self.list.is_empty() { Hiding::EarlyTest } else { render.mode.design.hiding };
        self.hider.open(hiding, &self.buffers.layout);
        self.owners.open(render, self.number, &self.buffers.layout);
        if !render.mode.needs.is_empty() {
            self.piece.facts =
                Some(Box::new(TileFacts { number: self.number, ..TileFacts::default() }));
        }
        self.is_shaded.clear();
        if let Some(dataflow) = self.dataflow {
            if self.hider.defers() && render.mode.raster.varying_setup_cycles != 0.0 {
                self.is_shaded.resize(self.list.len(), false);
            }
            dataflow.open(self);
        }
    }

    fn walk(&mut self) {
        let (render, list) = (self.render, self.list);
        let mut present: Option<&DrawState> = None;
        let (mut place, mut reshaded) = (0, 0);
        for &entry in &render.lists[self.number as usize] {
            let draw = matches!(entry, Entry::Triangle { .. }).then(|| &*list[place].0.draw);
            if let Some(ended) =
                present.filter(|&present| draw.is_none_or(|next| !std::ptr::eq(present, next)))
            {
                self.end_draw(ended);
            }
            present = draw;
            match entry {
                Entry::Clear(clear) => {
                    let (clear, rect) = &render.clears[clear as usize];
                    self.clear(clear, *rect, place == 0);
                }
                Entry::Triangle { group, triangle } => {
                    if place >= reshaded && list[place].0.reshading.is_some() {
                        reshaded = place + reshade::shade_ahead(self, place);
                    }
                    let source =
                        self.dataflow.map(|dataflow| dataflow.source(self, group, triangle, place));
                    self.triangle(place, source);
                    place += 1;
                }
            }
        }
        self.flush_quads(true);
        present.inspect(|draw| self.count_samples(draw));
        self.flush_hider();
        if render.mode.timed && render.mode.raster.tile_pixels_per_cycle != 0.0 {
            self.piece.steps.push(Step::ReadOut { pixels: self.buffers.layout.rect.area() as u32 });
        }
    }

    fn end_draw(&mut self, draw: &DrawState) {
        self.flush_quads(true);
        self.count_samples(draw);
        let writes = draw.depth_use().1 || draw.depth_stencil.writes_stencil();
        let has_shaded = std::mem::take(&mut self.has_shaded);
        if has_shaded && matches!(draw.order, Order::LateTest { .. }) && writes {
            self.piece.steps.push(Step::Feedback);
        }
    }

    /// `rect` may reach outside the tile.
    fn clear(&mut self, clear: &Clear, rect: Rect, is_first: bool) {
        if clear.color_mask != 0 {
            self.flush_hider();
        }
        let own = rect.intersect(self.buffers.layout.rect);
        self.buffers.clear(clear, own, &self.render.places);
        if clear.depth.is_some() && !is_first {
            self.owners.clear(&self.buffers.layout, own);
        }
        if let Some(dataflow) = self.dataflow {
            dataflow.clear(self, clear, rect, is_first);
        }
    }

    /// There is a `source` if a trace is made.
    fn triangle(&mut self, place: usize, mut source: Option<Source>) {
        let (group, visible) = self.list[place];
        let (draw, triangle) = (&*group.draw, &visible.triangle);
        let bounds = triangle.bounds.intersect(self.buffers.layout.rect);
        let Rect { x, y, .. } = self.buffers.layout.rect;
        for rect in squares(bounds, [x, y], SQUARE) {
            self.stamps.clear();
            rasterizer::rasterize(triangle, rect, draw, self.buffers, self.stamps);
            if self.owners.are_followed() {
                self.follow_stamps(draw, place as u32);
            }
            if source.is_some() || !self.stamps.is_empty() {
                let source = source.take();
                draw.mode.kernels.widen(
                    #[inline(always)]
                    || self.take_stamps(draw, place as u32, source),
                );
            }
        }
        if draw.is_serial {
            self.flush_quads(true);
        }
    }

    /// Sends the stamps of one square on their way. The first square has the `source`.
    #[inline(always)]
    fn take_stamps(&mut self, draw: &DrawState, entry: u32, source: Option<Source>) {
        let is_held = self.hider.hold(draw, self.stamps, entry, self.resolved);
        if !draw.queries.is_empty() && !matches!(draw.order, Order::LateTest { .. }) {
            let passed = self.stamps.iter().map(|stamp| u64::from(stamp.passed.count_ones()));
            self.passed += passed.sum::<u64>();
        }
        if let Some(dataflow) = self.dataflow {
            let mut coverage = coverage(self.stamps, draw.order, is_held);
            if source.is_some() && draw.order != Order::DepthOnly && !self.hider.defers() {
                coverage.varyings = draw.program.varyings.len() as u16;
            }
            if draw.mode.raster.hierarchical_depth && coverage.rejected != 0 {
                reject_blocks(self, entry as usize, &mut coverage);
            }
            let depths = dataflow.depth_lines(self, entry as usize, &mut coverage);
            self.piece.steps.push(Step::Raster { account: draw.account, source, coverage, depths });
        }
        if !is_held && draw.order != Order::DepthOnly {
            for stamp in self.stamps.iter() {
                tag_buffer::split_into(stamp, entry, self.waiting);
            }
            // A tag buffer alone can drop what an opaque fragment overtakes.
            let may_overtake = draw.is_opaque && self.hider.defers();
            if !may_overtake && !self.waiting.is_empty() {
                self.flush_hider();
            }
            if self.waiting.len() >= BATCH_QUADS {
                self.flush_quads(false);
            }
        } else if self.resolved.len() >= BATCH_QUADS {
            self.shade_released(false);
        }
        self.spill_if_long();
    }

    /// Hands the trace so far on, if it is taken as it grows.
    #[inline(always)]
    fn spill_if_long(&mut self) {
        if let Some(spill) = self.spill.as_mut().filter(|_| self.piece.steps.len() >= PIECE_STEPS) {
            spill(self.piece.take());
        }
    }
}

/// The parts of a rectangle in each square of a grid that starts at `origin`, row by row.
#[inline(always)]
pub fn squares(rect: Rect, origin: [u32; 2], side: u32) -> impl Iterator<Item = Rect> {
    let [left, bottom] = [(rect.x, origin[0]), (rect.y, origin[1])]
        .map(|(start, origin)| start - (start - origin) % side);
    let (right, top) = (rect.x + rect.width, rect.y + rect.height);
    let (mut x, mut y) = (left, bottom);
    std::iter::from_fn(move || {
        let square = (x < right && y < top).then_some(Rect { x, y, width: side, height: side })?;
        (x, y) = if x + side < right { (x + side, y) } else { (left, y + side) };
        Some(rect.intersect(square))
    })
}

#[inline(always)]
fn coverage(stamps: &[Stamp], order: Order, is_held: bool) -> Coverage {
    let (mut quads, mut rasterized, mut passed) = (0, 0, 0);
    for stamp in stamps {
        quads += quads_of(stamp.covered);
        rasterized += pixels_of(stamp.covered).count_ones() as u16;
        passed += pixels_of(stamp.passed).count_ones() as u16;
    }
    Coverage {
        quads,
        rasterized,
        rejected: rasterized - passed,
        depth_only: if order == Order::DepthOnly { passed } else { 0 },
        held: if is_held { passed } else { 0 },
        ..Coverage::default()
    }
}
