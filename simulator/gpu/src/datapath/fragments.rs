//! Gathers quads into batches, shades them and writes their results.

use bit_iter::BitIter;
use smallvec::SmallVec;
use tilepipe_isa::{LANES, Mask, Register, Semantic};
use tilepipe_pipe::fixed;
use tilepipe_simd::each;

use super::architecture::Dataflow;
use super::draw::{DrawState, Order};
use super::executor::Allowance;
use super::rasterizer::{Samples, pixels_of};
use super::recorder::{FetchColor, first_lanes};
use super::tile::Tile;
use super::tile_buffer::STAMP;
use super::visibility::Sample;
use super::{blend, interpolator, packing};
use crate::trace::{Coverage, Results, Span, Step, Warp};

/// The samples of a stamp's first quad.
pub const QUAD_SAMPLES: Samples = 0x000f_000f_000f_000f;
pub const BATCH_QUADS: usize = LANES / 4;

/// 2×2 fragments of one triangle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quad {
    /// Within [`QUAD_SAMPLES`].
    pub samples: Samples,
    /// Its first pixel's place in the tile.
    pub index: u32,
    /// Its triangle's place in the tile's list.
    pub entry: u32,
    /// Its first pixel's column and row in the target.
    pub corner: [u16; 2],
}

impl Quad {
    #[inline]
    pub fn pixel(&self, lane: usize) -> [u32; 2] {
        [u32::from(self.corner[0]) + lane as u32 % 2, u32::from(self.corner[1]) + lane as u32 / 2]
    }
}

/// The lanes of a batch that have samples.
#[inline]
fn lanes_of(quads: &[Quad]) -> Mask {
    quads.iter().rev().fold(0, |lanes, quad| lanes << 4 | Mask::from(pixels_of(quad.samples)))
}

/// All four lanes of each quad that has any of these.
#[inline]
pub fn whole_quads(lanes: Mask) -> Mask {
    let pairs = lanes | lanes >> 2;
    ((pairs | pairs >> 1) & (Mask::MAX / 0xf)) * 0xf
}

impl Tile<'_, '_> {
    /// Shades the held fragments that are still visible, draw by draw.
    pub fn flush_hider(&mut self) {
        if !self.hider.holds_any() {
            return;
        }
        self.hider.release(&self.buffers.layout, self.render.mode.kernels, self.resolved);
        if self.hider.defers() {
            let list = self.list;
            if self.triangles_per_warp().is_some() {
                self.resolved.sort_by_key(|quad| quad.entry);
            } else if !self.has_one_draw {
                self.resolved.sort_by_key(|quad| list[quad.entry as usize].0.draw.fragment.serial);
            }
        }
        self.shade_released(true);
    }

    /// Shades the quads that the hider has released: all, or all but a last batch that may yet fill.
    pub fn shade_released(&mut self, all: bool) {
        let mut quads = std::mem::take(self.resolved);
        let (list, has_one_draw, count) = (self.list, self.has_one_draw, quads.len());
        let serial = |quad: &Quad| list[quad.entry as usize].0.draw.fragment.serial;
        let mut shaded = 0;
        for quads in quads.chunk_by_mut(|a, b| has_one_draw || serial(a) == serial(b)) {
            shaded += self.shade_batches(quads, all || shaded + quads.len() < count, true);
        }
        quads.drain(..shaded);
        *self.resolved = quads;
    }

    /// Shades the quads that wait: all of them, or only those that fill whole batches.
    pub fn flush_quads(&mut self, all: bool) {
        let mut quads = std::mem::take(self.waiting);
        let shaded = self.shade_batches(&mut quads, all, false);
        quads.drain(..shaded);
        *self.waiting = quads;
    }

    /// The limit, if a warp can reach it.
    fn triangles_per_warp(&self) -> Option<usize> {
        let mode = &self.render.mode;
        let most = mode.raster.triangles_per_warp as usize;
        (mode.timed && most < mode.warp_size / 4).then_some(most)
    }

    /// Shades quads of one draw likewise, and returns how many.
    fn shade_batches(&mut self, quads: &mut [Quad], all: bool, was_held: bool) -> usize {
        let (warp_quads, most) = (self.render.mode.warp_size / 4, self.triangles_per_warp());
        let Some(group) = &self.render.plan.quad_group else {
            if let Some(most) = most {
                return self.shade_packed(quads, all, was_held, most, |_| 0);
            }
            let count = if all { quads.len() } else { quads.len() - quads.len() % BATCH_QUADS };
            quads[..count].chunks_mut(BATCH_QUADS).for_each(|batch| self.shade(batch, was_held));
            return count;
        };
        let group = |quad: &Quad| group(quad.pixel(0));
        let count = packing::gather(quads, if all { 1 } else { warp_quads }, group);
        self.shade_packed(&quads[..count], true, was_held, most.unwrap_or(warp_quads), group)
    }

    /// The same, in warps of one `group` and at most so many triangles.
    fn shade_packed(
        &mut self,
        quads: &[Quad],
        all: bool,
        was_held: bool,
        most: usize,
        group: impl Fn(&Quad) -> u8,
    ) -> usize {
        let (warp_quads, mut count) = (self.render.mode.warp_size / 4, 0);
        loop {
            let mut batch = SmallVec::new();
            let taken = packing::pack(&quads[count..], warp_quads, (most, &group), &mut batch);
            if taken == 0 || !all && batch.len() < BATCH_QUADS {
                return count;
            }
            self.shade(&mut batch, was_held);
            count += taken;
        }
    }

    fn allowance(&self) -> Allowance {
        /// In words: this many for each pixel of the tile, up to a most.
        const TRACE: (usize, usize) = (256, 1 << 20);
        let most = (self.buffers.layout.pixels * TRACE.0).min(TRACE.1);
        let is_long = self.render.is_trace_kept || self.piece.scripts.size() > most;
        if is_long { Allowance::Small } else { Allowance::Large }
    }

    /// Shades one batch of one draw.
    fn shade(&mut self, quads: &mut [Quad], was_held: bool) {
        let draw = &*self.list[quads[0].entry as usize].0.draw;
        let (bound, code) = (&draw.fragment, &draw.fragment.shader.code);
        self.executor.bind(bound);
        interpolator::interpolate(quads, self.list, draw, &mut self.executor.batch);
        let covered = lanes_of(quads);
        let mask = if code.needs_quads() { whole_quads(covered) } else { covered };
        let fetch = |target: u16, out: &mut Register| {
            let target = Some(usize::from(target)).filter(|&target| draw.fetches(target));
            let place = target.and_then(|target| self.render.places[target]);
            place.into_iter().for_each(|place| self.buffers.fetch(quads, place, out));
        };
        let (fetch, allowance) = (Some(&fetch as FetchColor), self.allowance());
        let alive = self.executor.run((bound, draw), self.canvas.memory(), mask, fetch, allowance);

        let mut written = covered;
        if matches!(draw.order, Order::LateTest { .. }) || alive & covered != covered {
            for (first, quad) in (0..).step_by(4).zip(quads.iter_mut()) {
                quad.samples &= (alive >> first & 0xf) * (QUAD_SAMPLES / 0xf);
                quad.samples = self.test_late(quad, first, draw);
            }
            written = lanes_of(quads);
        }
        for (output, place) in draw.colors.into_iter().zip(self.render.places) {
            if let Some((output, place)) = output.zip(place) {
                let color = self.executor.batch.output(output);
                blend::write(
                    quads,
                    color,
                    draw,
                    &self.buffers.layout,
                    &mut self.buffers.by_place[place],
                );
            }
        }
        if let Some(dataflow) = self.dataflow {
            let masks = [mask, covered, covered & !alive, written];
            draw.mode.kernels.widen(
                #[inline(always)]
                || self.record(dataflow, quads, draw, was_held, masks),
            );
        }
    }

    /// The samples of a shaded quad that pass the depth and stencil tests.
    fn test_late(&mut self, quad: &Quad, first_lane: usize, draw: &DrawState) -> Samples {
        let (layout, shader) = (self.buffers.layout, &draw.fragment.shader);
        let lanes = |semantic, component: usize| {
            let lanes = &self.executor.batch.output(shader.output(semantic)?)[component];
            lanes[first_lane..].first_chunk::<4>().copied()
        };
        let (depths, alphas) = (lanes(Semantic::Position, 2), lanes(Semantic::Color(0), 3));
        // An abandoned draw comes here after its early test.
        let is_followed =
            self.owners.are_followed() && matches!(draw.order, Order::LateTest { .. });
        let planes = &self.list[quad.entry as usize].1.triangle.planes;
        let mut passed = 0;
        for bit in BitIter::from(quad.samples) {
            let (sample, lane) = (bit / STAMP, bit % STAMP);
            let alpha = alphas.map_or(1.0, |alphas| alphas[lane]);
            let [x, y] = quad.pixel(lane);
            let position = fixed::sample_positions(layout.samples as u8)[sample];
            let depth = depths.map(|depths| depths[lane]);
            let depth = depth.unwrap_or_else(|| planes.depth_at(x, y, position));
            let at = sample * layout.pixels + quad.index as usize + lane;
            if draw.setup.rasterizer.shaded_mask(layout.samples as u8, alpha) >> sample & 1 == 0 {
                continue;
            }
            let mut passes = self.buffers.test(&draw.depth_stencil, planes.front, depth, at);
            if is_followed {
                passes = self.follow_sample(
                    quad.entry,
                    Sample { at, pixel: [x, y], number: sample },
                    passes,
                );
            }
            passed |= u64::from(passes) << bit;
        }
        if draw.is_opaque {
            self.hider.cover(quad, passed);
        }
        self.passed += u64::from(passed.count_ones());
        passed
    }

    /// Adds a batch's warps to the trace. The masks are the lanes that ran, were covered, were
    /// discarded and were written.
    #[inline(always)]
    fn record(
        &mut self,
        dataflow: &dyn Dataflow,
        quads: &[Quad],
        draw: &DrawState,
        was_held: bool,
        masks: [Mask; 4],
    ) {
        let (size, lanes) = (draw.mode.warp_size, (masks[0], 4 * quads.len()));
        let (mut turns, mut bytes) = (0, 0);
        for (output, target) in draw.colors.iter().zip(&self.render.targets.colors) {
            if let (Some(_), Some(target)) = (output, target) {
                turns += draw.mode.turns(target.format()) as u8;
                bytes += target.format().bytes() as u8;
            }
        }
        self.has_shaded = true;
        for (number, quads) in quads.chunks(size / 4).enumerate() {
            let warp =
                self.executor.warp(number, (&draw.fragment, draw), lanes, &mut self.piece.scripts);
            let [invocations, shaded, discarded, written] = each!(at < 4, {
                let mask = [whole_quads(masks[1]), masks[1], masks[2], masks[3]][at];
                (mask >> (number * size) & first_lanes(size)).count_ones() as u8
            });
            let lines = dataflow.color_lines(self, draw, quads);
            let blended =
                draw.blend.equations.is_some() || draw.fragment.shader.code.fetches_color();
            let results =
                Results { shaded, discarded, written, turns, bytes, blended, was_held, lines };
            dataflow.before_shading(self, quads);
            if !self.is_shaded.is_empty() {
                self.set_up_varyings(quads, draw);
            }
            let group = self.render.plan.quad_group.as_ref().map_or(0, |of| of(quads[0].pixel(0)));
            self.piece.steps.push(Step::Shade(Warp { invocations, group, ..warp }, results));
        }
    }

    /// Behind a tag buffer, a triangle's varyings are set up for the first warp that has it.
    fn set_up_varyings(&mut self, quads: &[Quad], draw: &DrawState) {
        for quad in quads {
            if !std::mem::replace(&mut self.is_shaded[quad.entry as usize], true) {
                let varyings = draw.program.varyings.len() as u16;
                let coverage = Coverage { varyings, ..Coverage::default() };
                let (account, depths) = (draw.account, Span::default());
                self.piece.steps.push(Step::Raster { account, source: None, coverage, depths });
            }
        }
    }
}
