//! Sets up triangles, tests their quads, and sends fragment warps to the cores.

use std::hint::select_unpredictable;
use std::sync::Arc;

use super::backing::Backing;
use super::cache::Cache;
use super::ledger::Owner;
use super::links::{Gate, Launch, Links, Output, Place, Ticket, Unit, WriteBack};
use super::port::{Cycle, NEVER, Port, Ticks, ticks, ticks_each};
use super::tags::Access;
use crate::Description;
use crate::stats::{Counter, Track};
use crate::technique::Holds;
use crate::trace::{Account, Class, Coverage, FRESH, Span, Step, WRITE};

pub struct Rasterizer {
    pipeline: usize,
    port: Port,
    pub depth_cache: Cache,
    per_triangle: Ticks,
    per_varying: Ticks,
    per_quad: Ticks,
    per_tile: Ticks,
    queue_warps: usize,
    /// The next step of its job.
    position: usize,
    tile: Option<u32>,
    /// How many tiles it has begun.
    begun: usize,
    /// When the quads so far have been tested.
    tested: Cycle,
}

impl Rasterizer {
    pub fn new(pipeline: usize, gpu: &Description) -> Self {
        let counters = [Counter::DepthCacheHits, Counter::DepthCacheMisses];
        Self {
            pipeline,
            port: Port::default(),
            depth_cache: Cache::new(&gpu.depth_cache, gpu, counters),
            per_triangle: ticks_each(gpu.raster.triangles_per_cycle),
            per_quad: ticks_each(gpu.raster.pixels_per_cycle / 4.0),
            per_varying: (gpu.raster.varying_setup_cycles * ticks(1) as f64) as Ticks,
            per_tile: ticks(gpu.raster.tile_start_cycles),
            queue_warps: gpu.raster.queue_warps as usize,
            position: 0,
            tile: None,
            begun: 0,
            tested: 0,
        }
    }

    #[inline(always)]
    fn work(&mut self, now: Cycle, account: Account, duration: Ticks, backing: &mut Backing) {
        let cycles = self.port.take(now, duration);
        self.tested = self.tested.max(cycles.end);
        backing.ledger.work(
            account,
            (Track::Rasterizer, Counter::RasterizerBusy),
            cycles,
            duration,
        );
    }

    /// Set-up overlaps the previous triangle's quads, so the slower of the two counts.
    #[inline(always)]
    fn rasterize(
        &mut self,
        now: Cycle,
        owner: Owner,
        first: bool,
        coverage: Coverage,
        backing: &mut Backing,
    ) {
        let setup = if first { self.per_triangle } else { 0 };
        let setup = setup + self.per_varying * u64::from(coverage.varyings);
        let duration = setup.max(self.per_quad * u64::from(coverage.quads));
        self.work(now, owner.account, duration, backing);

        let ledger = &mut backing.ledger;
        let counters = ledger.counters(owner.account);
        counters[Counter::PrimitivesRasterized] += u64::from(first);
        counters[Counter::FragmentsRasterized] += u64::from(coverage.rasterized);
        counters[Counter::FragmentsRejected] += u64::from(coverage.rejected);
        counters[Counter::FragmentsRejectedCoarsely] += u64::from(coverage.coarse);
        counters[Counter::FragmentsDepthOnly] += u64::from(coverage.depth_only);
        // Those that are shaded after all are taken off.
        counters[Counter::FragmentsHidden] += u64::from(coverage.held);
        ledger.add_to_tile(owner, |map| &mut map.primitives, first.into());
        ledger.add_to_tile(owner, |map| &mut map.rasterized, coverage.rasterized.into());
    }
}

impl Unit for Rasterizer {
    #[inline(always)]
    fn wake(&self, links: &Links) -> Cycle {
        let own = &links.pipelines[self.pipeline];
        let waiting = own.fragment_launches.len() + own.warps_ended as usize;
        let mut ready = own.fetched.ready_at().max(self.port.free_at());
        let gate = own.fetched.front().copied().unwrap_or(Gate::Open);
        if gate == Gate::TileBuffer {
            ready =
                ready.max(own.tile_buffers.end_of(own.tile_buffers.before_rendering(self.begun)));
        }
        let is_blocked = (gate == Gate::RoomForWarp) & (waiting >= self.queue_warps)
            | (gate == Gate::EmptyOutputs) & !own.outputs.is_empty();
        select_unpredictable(is_blocked, NEVER, ready)
    }

    fn step(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) {
        self.carry_out(now, links, backing);
        let own = &mut links.pipelines[self.pipeline];
        own.fetched.advance();
        self.position += 1;
        if self.position == own.jobs[0].0.len() {
            own.jobs.pop_front();
            self.position = 0;
        }
    }
}

impl Rasterizer {
    #[inline(always)]
    fn carry_out(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) {
        let own = &mut links.pipelines[self.pipeline];
        let (steps, scripts) = &own.jobs[0];
        let kept_for = |lines: Span| (!lines.is_empty()).then(|| Arc::clone(scripts));
        let (pass, tile) = (links.pass, self.tile);
        let output = match steps[self.position] {
            Step::Begin { tile } => {
                self.begun += 1;
                if self.per_tile != 0 {
                    self.work(now, pass, self.per_tile, backing);
                }
                return self.tile = Some(tile);
            }
            Step::Empty { tiles } => {
                self.work(now, pass, self.per_tile * u64::from(tiles), backing);
                links.raster_done = links.raster_done.max(self.tested);
                return;
            }
            Step::Load(_) | Step::Reshade { .. } | Step::Feedback => return,
            Step::Unit(Holds::Start, _) => return links.raster_done = links.raster_done.max(now),
            Step::Unit(Holds::End, work) => Output::Unit(work),
            Step::Skip { .. } => return backing.ledger.add(pass, Counter::TilesSkipped, 1u64),
            Step::Fetch { account, passed_over, .. } => {
                if passed_over != 0 {
                    self.work(now, account, self.per_triangle * u64::from(passed_over), backing);
                }
                return backing.ledger.add(account, Counter::PrimitivesPassedOver, passed_over);
            }
            Step::Raster { account, source, coverage, depths } => {
                let (owner, first) = (Owner { account, tile }, source.is_some());
                own.triangles_fetched -= u32::from(first);
                self.rasterize(now, owner, first, coverage, backing);
                if !depths.is_empty() {
                    let lines = scripts.words[depths.range()].iter().map(|&word| {
                        let access = match (word & FRESH, word & WRITE) {
                            (0, 0) => Access::Read,
                            (0, _) => Access::Modify,
                            _ => Access::Write,
                        };
                        (word & !(FRESH | WRITE), access)
                    });
                    let read = self.depth_cache.access(now, lines, Class::Depth, owner, backing);
                    self.tested = self.tested.max(read);
                    self.port.hold(self.depth_cache.free_at());
                }
                return;
            }
            Step::Shade(ref warp, ref results) => {
                let owner = Owner { account: warp.account, tile };
                let counters = backing.ledger.counters(warp.account);
                counters[Counter::FragmentsShaded] += u64::from(results.shaded);
                counters[Counter::FragmentHelpers] += u64::from(warp.invocations - results.shaded);
                if results.was_held {
                    counters[Counter::FragmentsHidden] -= u64::from(results.shaded);
                }
                backing.ledger.add_to_tile(owner, |map| &mut map.shaded, results.shaded.into());
                let output = || (owner, Output::Fragments(*results, kept_for(results.lines)));
                let number = own.outputs.push(NEVER, output);
                own.fragment_launches.push(self.tested, || Launch {
                    warp: *warp,
                    scripts: Some(Arc::clone(scripts)),
                    tile,
                    ticket: Ticket::Fragments(Place { pipeline: self.pipeline, number }),
                });
                return;
            }
            Step::Filter(work) => {
                return self.tested = self.tested.max(backing.filter(now, work, pass));
            }
            Step::Fill { pixels, lines } => Output::Fill(pixels, lines, kept_for(lines)),
            Step::ReadOut { pixels } => Output::WriteBack(WriteBack::ReadOut(pixels)),
            Step::Store(stream) => Output::WriteBack(WriteBack::Store(stream)),
            Step::End { is_shrunk } => {
                backing.ledger.add(pass, Counter::TilesShrunk, is_shrunk);
                backing.ledger.add(pass, Counter::TilesRendered, 1u64);
                self.tile = None;
                Output::WriteBack(WriteBack::End)
            }
            Step::Flush { depth, color } => {
                match depth {
                    true => {
                        self.tested =
                            self.depth_cache.flush(now.max(self.tested), pass.into(), backing)
                    }
                    false => self.depth_cache.invalidate(),
                }
                Output::Flush(color)
            }
        };
        own.outputs.push(self.tested, || (Owner { account: pass, tile }, output));
    }
}
