//! Sets up triangles, tests their quads, and sends fragment warps to the cores.

use super::backing::Backing;
use super::cache::Cache;
use super::ledger::Owner;
use super::links::{Launch, Links, Output, Ticket, Unit, WriteBack};
use super::port::{Cycle, NEVER, Port, Ticks, ticks_each};
use super::tags::Access;
use crate::Description;
use crate::stats::{Counter, Track};
use crate::trace::{Class, Coverage, FRESH, Step, WRITE};

pub struct Rasterizer {
    port: Port,
    pub depth_cache: Cache,
    per_triangle: Ticks,
    per_quad: Ticks,
    queue_warps: usize,
    tile: Option<u32>,
    /// When the quads so far have been tested.
    tested: Cycle,
}

impl Rasterizer {
    pub fn new(gpu: &Description) -> Self {
        let counters = [Counter::DepthCacheHits, Counter::DepthCacheMisses];
        Self {
            port: Port::default(),
            depth_cache: Cache::new(&gpu.depth_cache, gpu, counters),
            per_triangle: ticks_each(gpu.raster.triangles_per_cycle),
            per_quad: ticks_each(gpu.raster.pixels_per_cycle / 4.0),
            queue_warps: gpu.raster.queue_warps as usize,
            tile: None,
            tested: 0,
        }
    }

    /// Set-up overlaps the previous triangle's quads, so the slower of the two counts.
    fn rasterize(
        &mut self,
        now: Cycle,
        owner: Owner,
        first: bool,
        coverage: Coverage,
        backing: &mut Backing,
    ) {
        let setup = if first { self.per_triangle } else { 0 };
        let duration = setup.max(self.per_quad * u64::from(coverage.quads));
        let cycles = self.port.take(now, duration);
        self.tested = self.tested.max(cycles.end);

        let ledger = &mut backing.ledger;
        ledger.work(owner.account, (Track::Rasterizer, Counter::RasterizerBusy), cycles, duration);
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
    #[inline]
    fn wake(&self, links: &Links) -> Cycle {
        let waiting = links.fragment_launches.len() + links.warps_ended as usize;
        match links.fetched.front() {
            Some((Step::Shade(..), _)) if waiting >= self.queue_warps => NEVER,
            Some((Step::Feedback, _)) if !links.outputs.is_empty() => NEVER,
            _ => links.fetched.ready_at().max(self.port.free_at()),
        }
    }

    fn step(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) {
        let (step, scripts) = links.fetched.pop();
        let (pass, tile) = (links.pass, self.tile);
        let output = match step {
            Step::Begin { tile } => return self.tile = Some(tile),
            Step::Load(_) | Step::Reshade { .. } | Step::Feedback => return,
            Step::Skip { .. } => return backing.ledger.add(pass, Counter::TilesSkipped, 1u64),
            Step::Raster { account, source, coverage, depths } => {
                let (owner, first) = (Owner { account, tile }, source.is_some());
                links.triangles_fetched -= u32::from(first);
                self.rasterize(now, owner, first, coverage, backing);
                if let Some(scripts) = scripts {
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
            Step::Shade(warp, results) => {
                let scripts = scripts.expect("parameter fetch keeps a warp's scripts");
                let owner = Owner { account: warp.account, tile };
                let counters = backing.ledger.counters(warp.account);
                counters[Counter::FragmentsShaded] += u64::from(results.shaded);
                counters[Counter::FragmentHelpers] += u64::from(warp.invocations - results.shaded);
                if results.was_held {
                    counters[Counter::FragmentsHidden] -= u64::from(results.shaded);
                }
                backing.ledger.add_to_tile(owner, |map| &mut map.shaded, results.shaded.into());
                let kept = (!results.lines.is_empty()).then(|| scripts.clone());
                let output = Output::Fragments(results, kept);
                let ticket = Ticket::Fragments(links.outputs.push(NEVER, (owner, output)));
                links.fragment_launches.push(self.tested, Launch { warp, scripts, tile, ticket });
                return;
            }
            Step::Fill { pixels, lines } => Output::Fill(pixels, lines, scripts),
            Step::Store(stream) => Output::WriteBack(WriteBack::Store(stream)),
            Step::End { writes_skipped, is_shrunk } => {
                backing.ledger.add(pass, Counter::TilesShrunk, is_shrunk);
                backing.ledger.add(pass, Counter::TilesRendered, 1u64);
                backing.ledger.add(pass, Counter::TileWritesSkipped, writes_skipped);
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
        links.outputs.push(self.tested, (Owner { account: pass, tile }, output));
    }
}
