//! Writes fragments in order: to tile memory, or through the colour cache.

use super::backing::Backing;
use super::cache::Cache;
use super::ledger::Owner;
use super::links::{Links, Output, Unit, WriteBack};
use super::port::{Cycle, Port, Ticks, ticks_each};
use super::tags::Access;
use crate::Description;
use crate::stats::{Counter, Track};
use crate::trace::{Class, FRESH, Scripts, Span, WRITE};

pub struct Blend {
    pipeline: usize,
    port: Port,
    pub color_cache: Cache,
    per_pixel: Ticks,
    per_blended_pixel: Ticks,
}

impl Blend {
    pub fn new(pipeline: usize, gpu: &Description) -> Self {
        let counters = [Counter::ColorCacheHits, Counter::ColorCacheMisses];
        Self {
            pipeline,
            port: Port::default(),
            color_cache: Cache::new(&gpu.color_cache, gpu, counters),
            per_pixel: ticks_each(gpu.blend.pixels_per_cycle),
            per_blended_pixel: ticks_each(gpu.blend.blended_pixels_per_cycle),
        }
    }

    /// Takes lines through the colour cache, if there are any, and returns when that is done.
    #[inline]
    fn write(
        &mut self,
        now: Cycle,
        (lines, scripts): (Span, Option<&Scripts>),
        blended: bool,
        owner: Owner,
        backing: &mut Backing,
    ) -> Cycle {
        let Some(scripts) = scripts else { return now };
        let lines = scripts.words[lines.range()].iter().map(|&word| {
            (
                word & !(FRESH | WRITE),
                if blended && word & FRESH == 0 { Access::Modify } else { Access::Write },
            )
        });
        self.color_cache.access(now, lines, Class::Color, owner, backing)
    }
}

impl Unit for Blend {
    #[inline(always)]
    fn wake(&self, links: &Links) -> Cycle {
        let own = &links.pipelines[self.pipeline];
        own.outputs.ready_at().max(self.port.free_at())
    }

    fn step(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) {
        let own = &mut links.pipelines[self.pipeline];
        let &mut (owner, ref output) = own.outputs.front_mut();
        let mut done = now;
        let duration = match *output {
            Output::Fragments(ref results, ref scripts) => {
                own.warps_ended -= 1;
                done = self.write(
                    now,
                    (results.lines, scripts.as_deref()),
                    results.blended,
                    owner,
                    backing,
                );
                let written = u64::from(results.written);
                let counters = backing.ledger.counters(owner.account);
                counters[Counter::FragmentsDiscarded] += u64::from(results.discarded);
                let blended = results.blended && results.turns != 0;
                counters[Counter::FragmentsBlended] += if blended { written } else { 0 };
                let further = written * u64::from(results.bytes.saturating_sub(4));
                counters[Counter::FurtherColorBytes] += further * (1 + u64::from(blended));
                let each = if blended { self.per_blended_pixel } else { self.per_pixel };
                written * u64::from(results.turns) * each
            }
            Output::Fill(pixels, lines, ref scripts) => {
                done = self.write(now, (lines, scripts.as_deref()), false, owner, backing);
                self.per_pixel * u64::from(pixels)
            }
            Output::WriteBack(item) => {
                own.write_backs.push(now, || (owner, item));
                return own.outputs.advance();
            }
            Output::Unit(work) => {
                let done = backing.run_unit(now, work, owner.tile);
                own.write_backs.push(done, || (owner, WriteBack::Wait));
                return own.outputs.advance();
            }
            Output::Flush(is_kept) => {
                match is_kept {
                    true => done = self.color_cache.flush(now, owner, backing),
                    false => self.color_cache.invalidate(),
                }
                0
            }
        };
        own.outputs.advance();
        let cycles = self.port.take(now, duration);
        self.port.hold(self.color_cache.free_at());
        links.raster_done = links.raster_done.max(done).max(cycles.end);
        backing.ledger.work(owner.account, (Track::Blend, Counter::BlendBusy), cycles, duration);
    }
}
