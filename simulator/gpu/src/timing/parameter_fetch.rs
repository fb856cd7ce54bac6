//! Opens tiles, loads their targets, and reads their primitives ahead of the rasteriser.

use std::hint::select_unpredictable;
use std::sync::Arc;

use super::backing::Backing;
use super::cache::Cache;
use super::dma::Dma;
use super::ledger::Owner;
use super::links::{Gate, Launch, Links, Place, RasterLinks, Ticket, Unit};
use super::port::{Cycle, NEVER};
use super::queue::Queue;
use crate::Description;
use crate::stats::{Counter, Track};
use crate::technique::Holds;
use crate::trace::{Class, Source, Step};

/// Bounds the steps that wait for the rasteriser, however few triangles they hold.
const MOST_STEPS: usize = 1 << 14;

pub struct ParameterFetch {
    pipeline: usize,
    pub cache: Cache,
    loader: Dma,
    line_bytes: u32,
    prefetch: u32,
    tile: Option<u32>,
    /// How many tiles it has begun.
    begun: usize,
    /// Triangles that have been taken from the tiler's queue and not yet passed on.
    triangles_in_hand: u32,
    /// Whether the next load must wait for the caches to have been flushed.
    awaits_flush: bool,
    /// Whether other pipelines take jobs too.
    has_rivals: bool,
    /// It does nothing before this.
    pub start: Cycle,
    needs: Needs,
}

/// What the next step waits for. It is worked out once, and asked about at every event.
#[derive(Clone, Copy, Default)]
struct Needs {
    /// When the unit's own cache or loader is free for it.
    cycle: Cycle,
    /// How many tiles must have ended.
    tiles: usize,
    room_for_triangle: bool,
    triangle_from_tiler: bool,
    empty_queues: bool,
}

impl ParameterFetch {
    pub fn new(pipeline: usize, gpu: &Description) -> Self {
        let counters = [Counter::ParameterCacheHits, Counter::ParameterCacheMisses];
        Self {
            pipeline,
            cache: Cache::new(&gpu.parameter_cache, gpu, counters),
            loader: Dma::new(gpu, gpu.tiles_through_l2),
            line_bytes: gpu.line_bytes,
            prefetch: gpu.raster.prefetch,
            tile: None,
            begun: 0,
            triangles_in_hand: 0,
            awaits_flush: false,
            has_rivals: gpu.raster_pipelines() > 1,
            start: 0,
            needs: Needs::default(),
        }
    }

    #[inline(always)]
    fn find_needs(&mut self, own: &RasterLinks) {
        let Some((steps, _)) = own.jobs.back().filter(|_| own.unfetched != 0) else { return };
        let needs = &mut self.needs;
        *needs = Needs::default();
        match steps[steps.len() - own.unfetched] {
            Step::Begin { .. } => needs.tiles = own.tile_buffers.before_reading(self.begun),
            Step::Load(_) => {
                (needs.cycle, needs.empty_queues) = (self.loader.free_at(), self.awaits_flush);
                if self.tile.is_some() {
                    needs.tiles = own.tile_buffers.before_rendering(self.begun - 1);
                }
            }
            Step::Raster { source: Some(Source::Tiler), .. } if self.triangles_in_hand == 0 => {
                (needs.room_for_triangle, needs.triangle_from_tiler) = (true, true);
            }
            Step::Raster { source, .. } => {
                (needs.cycle, needs.room_for_triangle) = (self.cache.free_at(), source.is_some());
            }
            Step::Fetch { .. } | Step::Reshade { .. } | Step::Skip { .. } => {
                needs.cycle = self.cache.free_at();
            }
            _ => {}
        }
    }

    fn take_triangle(&mut self, set_up: &mut Queue<u32>) {
        if self.triangles_in_hand == 0 {
            self.triangles_in_hand = set_up.pop();
        }
        self.triangles_in_hand -= 1;
    }
}

impl Unit for ParameterFetch {
    #[inline(always)]
    fn wake(&self, links: &Links) -> Cycle {
        let own = &links.pipelines[self.pipeline];
        let (ring, needs) = (&own.tile_buffers, &self.needs);
        if own.unfetched == 0 {
            return match links.jobs.is_empty() {
                true => NEVER,
                false if self.has_rivals => {
                    ring.end_of(ring.before_reading(self.begun)).max(self.start)
                }
                false => self.start,
            };
        }
        let mut ready = needs.cycle.max(ring.end_of(needs.tiles)).max(self.start);
        if needs.triangle_from_tiler {
            ready = ready.max(links.set_up.ready_at());
        }
        let is_blocked = (own.fetched.len() >= MOST_STEPS)
            | needs.room_for_triangle & (own.triangles_fetched >= self.prefetch)
            | (needs.empty_queues && own.fetched.len() + own.outputs.len() != 0);
        select_unpredictable(is_blocked, NEVER, ready)
    }

    fn step(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) {
        let own = &mut links.pipelines[self.pipeline];
        let Some((steps, scripts)) = own.jobs.back().filter(|_| own.unfetched != 0) else {
            own.unfetched = links.jobs.front().map_or(0, |(steps, _)| steps.len());
            own.jobs.extend(links.jobs.pop_front());
            // So that pipelines with vacant buffers take tiles in turn.
            self.start = now + Cycle::from(self.has_rivals);
            return self.find_needs(own);
        };
        let owner = |account| Owner { account, tile: self.tile };
        let (mut ready, mut gate) = (now, Gate::Open);
        match steps[steps.len() - own.unfetched] {
            Step::Begin { tile } => {
                self.begun += 1;
                (self.tile, gate) = (Some(tile), Gate::TileBuffer);
            }
            Step::End { .. } => self.tile = None,
            Step::Load(stream) => {
                ready = self.loader.read(now, stream, owner(links.pass), backing);
                let bytes = self.tile.map_or(0, |_| stream.tile_bytes(self.line_bytes));
                backing.ledger.add(links.pass, Counter::TileBytes, bytes);
                backing.ledger.add(
                    links.pass,
                    Counter::LoadBusy,
                    self.loader.line * u64::from(stream.lines),
                );
                self.awaits_flush = false;
            }
            Step::Skip { signature } => {
                ready = self.cache.read(
                    now,
                    &[signature],
                    Class::Parameters,
                    owner(links.pass),
                    backing,
                );
            }
            Step::Raster { account, source, .. } => {
                own.triangles_fetched += u32::from(source.is_some());
                match source {
                    Some(Source::Parameters(lines)) => {
                        let (lines, owner) = (&scripts.words[lines.range()], owner(account));
                        ready = self.cache.read(now, lines, Class::Parameters, owner, backing);
                    }
                    Some(Source::Tiler) => {
                        self.take_triangle(&mut links.set_up);
                        links.triangles_waiting -= 1;
                    }
                    None => {}
                }
            }
            Step::Fetch { account, lines, .. } => {
                let (lines, owner) = (&scripts.words[lines.range()], owner(account));
                ready = self.cache.read(now, lines, Class::Parameters, owner, backing);
            }
            Step::Reshade { warp, lines } => {
                let lines = &scripts.words[lines.range()];
                let read =
                    self.cache.read(now, lines, Class::Vertices, owner(warp.account), backing);
                let number = own.fetched.next_number();
                let ticket = Ticket::Reshade(Place { pipeline: self.pipeline, number });
                let (scripts, tile) = (Some(Arc::clone(scripts)), self.tile);
                links.vertex_launches.push(read, || Launch { warp, scripts, tile, ticket });
                backing.ledger.add(warp.account, Counter::VerticesReshaded, warp.invocations);
                ready = NEVER;
            }
            Step::Shade(..) => gate = Gate::RoomForWarp,
            Step::Feedback => gate = Gate::EmptyOutputs,
            Step::Flush { .. } => self.awaits_flush = true,
            Step::Unit(Holds::Start, work) => ready = backing.run_unit(now, work, self.tile),
            Step::Unit(Holds::End, _)
            | Step::Empty { .. }
            | Step::Fill { .. }
            | Step::Filter(_)
            | Step::ReadOut { .. }
            | Step::Store(_) => {}
        }
        if ready != NEVER {
            backing.ledger.mark(links.pass, Track::ParameterFetch, now..ready);
        }
        own.fetched.push(ready, || gate);
        own.unfetched -= 1;
        self.find_needs(own);
    }
}
