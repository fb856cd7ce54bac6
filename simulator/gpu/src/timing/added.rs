//! What techniques add to the timed half: their units, and their policies.

use rustc_hash::FxHashMap;

use super::Timing;
use super::backing::Backing;
use super::dram::Request;
use super::port::{Cycle, Port};
use super::tags::Tags;
use crate::stats::{Counter, Track};
use crate::technique::{CacheKind, Technique};
use crate::trace::{Class, Span, UnitWork};

/// By their busy counters.
#[derive(Default)]
pub struct AddedUnits(FxHashMap<Counter, Port>);

impl Backing {
    /// Gives a technique's unit work, and returns when that is done.
    pub fn run_unit(&mut self, now: Cycle, work: UnitWork, tile: Option<u32>) -> Cycle {
        let UnitWork { busy, account, duration, latency, reads, writes } = work;
        let owner = super::ledger::Owner { account, tile };
        // It asks for one line a cycle.
        let stream = |to: &mut Self, start: Cycle, lines: Span, write: bool| {
            (start..).zip(lines.start..lines.end).fold(start, |done, (sent, line)| {
                let request = Request { line, class: Class::Techniques, write, owner };
                done.max(to.through_l2(sent, request))
            })
        };
        let read = stream(self, now, reads, false);
        let cycles = self.added.0.entry(busy).or_default().take(read, duration);
        let result = cycles.end + Cycle::from(latency);
        self.ledger.work(account, (Track::Technique(busy), busy), cycles, duration);
        stream(self, result, writes, true)
    }
}

impl Timing {
    /// Gives the caches, the cores and the dispatcher the policies that a technique has for them.
    pub fn install(&mut self, technique: &mut dyn Technique) {
        let array = &mut self.shader_array;
        if let Some(dispatcher) = technique.dispatcher() {
            (array.lookahead, array.dispatcher) = (dispatcher.lookahead(), Some(dispatcher));
        }
        for (number, core) in (0..).zip(&mut array.cores) {
            if let Some(scheduler) = technique.scheduler(number) {
                core.added_scheduler = Some(scheduler);
            }
        }

        let mut offer = |kind: CacheKind, tags: &mut Tags| {
            if let Some(policy) = technique.replacement(kind) {
                tags.set_policy(policy);
            }
        };
        offer(CacheKind::Vertex, &mut self.vertex_fetch.cache.tags);
        for pipeline in &mut self.pipelines {
            offer(CacheKind::Parameter, &mut pipeline.parameter_fetch.cache.tags);
            offer(CacheKind::Depth, &mut pipeline.rasterizer.depth_cache.tags);
            offer(CacheKind::Color, &mut pipeline.blend.color_cache.tags);
        }
        for unit in &mut array.texture_units {
            offer(CacheKind::Texture, &mut unit.cache.tags);
        }
        for core in &mut array.cores {
            offer(CacheKind::Uniform, &mut core.uniform_cache.tags);
            offer(CacheKind::Instruction, &mut core.instruction_cache.tags);
        }
        let (l2, system) = self.backing.levels.tags_mut();
        offer(CacheKind::L2, l2);
        system.into_iter().for_each(|tags| offer(CacheKind::System, tags));
    }
}
