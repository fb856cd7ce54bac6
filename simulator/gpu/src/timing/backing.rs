//! What all units share: the L2 cache, the system cache, DRAM and the ledger.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::added::AddedUnits;
use super::calendar::Calendar;
use super::decoder::CodedTextures;
use super::dram::{Dram, Request};
use super::ledger::{Ledger, Owner};
use super::port::{Cycle, Ticks, ticks_each};
use super::tags::{Access, Tags};
use super::texture_unit::TransferFilter;
use crate::layout::PAGE_LINES;
use crate::stats::Counter;
use crate::trace::{Account, Class, Filtering, Line};
use crate::{Description, description};

/// A cache that several units book.
struct Shared {
    tags: Tags,
    port: Calendar,
    lookup: Ticks,
    /// For how long the port has been taken.
    occupied: Ticks,
    /// What [`Self::occupy`] has yet to book.
    owed: Ticks,
    /// Whose the lookups are that the tags have yet to count.
    account: Account,
}

impl Shared {
    fn new(cache: &description::Cache, gpu: &Description, counters: [Counter; 2]) -> Self {
        let (tags, lookup) =
            (Tags::new(cache, gpu.line_bytes, counters), ticks_each(cache.lines_per_cycle));
        Self { tags, port: Calendar::new(lookup), lookup, occupied: 0, owed: 0, account: 0 }
    }

    #[inline(always)]
    fn book(&mut self, now: Cycle, arrival: Cycle) -> Cycle {
        self.occupied += self.lookup;
        self.port.book(now, arrival)
    }

    #[inline(always)]
    fn access(
        &mut self,
        (now, arrival): (Cycle, Cycle),
        (request, access): (Request, Access),
        ledger: &mut Ledger,
        next_level: impl FnMut(Cycle, Request, &mut Ledger) -> Cycle,
    ) -> Cycle {
        if request.owner.account != self.account {
            self.count(ledger);
            self.account = request.owner.account;
        }
        let start = self.book(now, arrival);
        self.tags.look_up(start, request, access, ledger, next_level).0
    }

    #[inline(always)]
    fn count(&mut self, ledger: &mut Ledger) {
        self.tags.count(self.account, ledger);
    }

    fn occupy(&mut self, now: Cycle, duration: Ticks) {
        self.owed += duration;
        (0..self.owed / self.lookup).for_each(|_| _ = self.port.book(now, now));
        self.owed %= self.lookup;
    }
}

#[inline(always)]
fn read_or_write(request: Request) -> (Request, Access) {
    (request, if request.write { Access::Write } else { Access::Read })
}

/// What lies outside the GPU.
pub struct System {
    cache: Option<Shared>,
    pub dram: Dram,
}

impl System {
    #[inline(always)]
    fn access(&mut self, arrival: Cycle, request: Request, ledger: &mut Ledger) -> Cycle {
        match &mut self.cache {
            None => self.dram.access(arrival, request, ledger),
            Some(cache) => access_system_cache(cache, &mut self.dram, arrival, request, ledger),
        }
    }
}

/// A dirty line that leaves takes the others of its page along, so that DRAM opens their rows once.
#[inline(never)]
fn access_system_cache(
    cache: &mut Shared,
    dram: &mut Dram,
    arrival: Cycle,
    request: Request,
    ledger: &mut Ledger,
) -> Cycle {
    let mut evicted = None;
    let done =
        cache.access((dram.now, arrival), read_or_write(request), ledger, |at, request, ledger| {
            evicted = request.write.then_some((at, request));
            dram.access(at, request, ledger)
        });
    if let Some((at, eviction)) = evicted {
        let page = eviction.line / PAGE_LINES * PAGE_LINES;
        for (line, class) in cache.tags.clean(page..page + PAGE_LINES) {
            let taken = dram.access(at, Request { line, class, ..eviction }, ledger);
            cache.tags.hold_misses(taken);
        }
    }
    done
}

/// A set of lines.
#[derive(Default)]
pub struct Lines(FxHashMap<Line, u64>);

impl Lines {
    #[inline(always)]
    pub fn add(&mut self, mut lines: Range<Line>) {
        while !lines.is_empty() {
            let count = (lines.len() as u32).min(64 - lines.start % 64);
            *self.0.entry(lines.start / 64).or_default() |=
                !0 >> (64 - count) << (lines.start % 64);
            lines.start += count;
        }
    }

    pub fn contains(&self, line: Line) -> bool {
        self.0.get(&(line / 64)).is_some_and(|bits| bits >> (line % 64) & 1 != 0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The levels behind the first.
pub struct Levels {
    l2: Shared,
    pub system: System,
    /// What has been written since the first-level caches last dropped their copies.
    pub written: Lines,
    /// The image that the display is about to read, which it cannot find in the L2 cache.
    pub scanned_out: Range<Line>,
    pub coded: CodedTextures,
}

impl Levels {
    /// Those of the L2 cache and of the system cache.
    pub fn tags_mut(&mut self) -> (&mut Tags, Option<&mut Tags>) {
        (&mut self.l2.tags, self.system.cache.as_mut().map(|cache| &mut cache.tags))
    }

    /// Goes to the L2 cache, and returns when the data is there.
    #[inline(always)]
    pub fn through_l2(&mut self, arrival: Cycle, request: Request, ledger: &mut Ledger) -> Cycle {
        self.access_l2(arrival, read_or_write(request), ledger)
    }

    #[inline(always)]
    fn access_l2(
        &mut self,
        arrival: Cycle,
        access: (Request, Access),
        ledger: &mut Ledger,
    ) -> Cycle {
        let Self { l2, system, .. } = self;
        l2.access(
            (system.dram.now, arrival),
            access,
            ledger,
            #[inline(always)]
            |at, request, ledger| system.access(at, request, ledger),
        )
    }

    /// Reads a line for a first-level cache. The request comes in parts, which are passed in registers.
    #[inline(never)]
    pub fn fill(
        &mut self,
        arrival: Cycle,
        (line, class): (Line, Class),
        account: Account,
        tile: Option<u32>,
        ledger: &mut Ledger,
    ) -> Cycle {
        let request = Request { line, class, write: false, owner: Owner { account, tile } };
        self.through_l2(arrival, request, ledger)
    }

    /// Takes a dirty line from a first-level cache.
    #[inline(never)]
    pub fn take_eviction(
        &mut self,
        arrival: Cycle,
        request: Request,
        ledger: &mut Ledger,
    ) -> Cycle {
        self.written.add(request.line..request.line + 1);
        self.through_l2(arrival, Request { write: true, ..request }, ledger)
    }
}

pub struct Backing {
    pub levels: Levels,
    pub ledger: Ledger,
    transfer_filter: TransferFilter,
    pub added: AddedUnits,
}

impl Backing {
    pub fn new(gpu: &Description, ledger: Ledger) -> Self {
        use Counter::{L2Hits, L2Misses, SystemCacheHits, SystemCacheMisses};
        let cache = || Shared::new(&gpu.system_cache, gpu, [SystemCacheHits, SystemCacheMisses]);
        let levels = Levels {
            l2: Shared::new(&gpu.l2, gpu, [L2Hits, L2Misses]),
            system: System { cache: gpu.has_system_cache.then(cache), dram: Dram::new(gpu) },
            written: Lines::default(),
            scanned_out: 0..0,
            coded: CodedTextures::default(),
        };
        Self {
            levels,
            ledger,
            transfer_filter: TransferFilter::new(gpu),
            added: AddedUnits::default(),
        }
    }

    /// Filters a tile of a transfer, and returns when that is done.
    pub fn filter(&mut self, now: Cycle, work: Filtering, account: Account) -> Cycle {
        self.transfer_filter.take(now, work, account, &mut self.ledger)
    }

    /// Promises that no request arrives before this cycle.
    #[inline(always)]
    pub fn advance(&mut self, now: Cycle) {
        self.levels.system.dram.now = now;
    }

    #[inline(always)]
    pub fn through_l2(&mut self, arrival: Cycle, request: Request) -> Cycle {
        self.levels.through_l2(arrival, request, &mut self.ledger)
    }

    /// Writes a line to the L2 cache and to the level behind it.
    #[inline(always)]
    pub fn write_through(&mut self, arrival: Cycle, request: Request) -> Cycle {
        let taken =
            self.levels.access_l2(arrival, (request, Access::WriteThrough), &mut self.ledger);
        self.past_l2(taken, request)
    }

    /// Goes past the L2 cache, once that has [forgotten](Self::forget) or [cleaned](Self::clean)
    /// the line.
    #[inline(always)]
    pub fn past_l2(&mut self, arrival: Cycle, request: Request) -> Cycle {
        self.levels.system.access(arrival, request, &mut self.ledger)
    }

    /// Drops lines from the L2 cache, dirty or not.
    pub fn forget(&mut self, lines: Range<Line>) {
        self.levels.l2.tags.forget(lines);
    }

    /// Writes back what the L2 cache has changed of these lines, and returns when that is done.
    pub fn clean(&mut self, now: Cycle, lines: Range<Line>, owner: Owner) -> Cycle {
        let mut done = now;
        for (line, class) in self.levels.l2.tags.clean(lines) {
            let sent = self.levels.l2.book(self.levels.system.dram.now, now);
            done = done.max(self.past_l2(sent, Request { line, class, write: true, owner }));
        }
        done
    }

    /// Returns when every write has reached DRAM. Only then does the ledger have all traffic.
    pub fn drain(&mut self, now: Cycle) -> Cycle {
        self.levels.l2.count(&mut self.ledger);
        self.levels.system.cache.iter_mut().for_each(|cache| cache.count(&mut self.ledger));
        self.advance(now);
        self.levels.system.dram.drain(now, &mut self.ledger)
    }

    /// For how long each level has been taken.
    pub fn occupied(&self) -> [Ticks; 3] {
        let Levels { l2, system: System { cache, dram }, .. } = &self.levels;
        [l2.occupied, cache.as_ref().map_or(0, |cache| cache.occupied), dram.occupied()]
    }

    /// Takes each level for so long.
    pub fn occupy(&mut self, now: Cycle, durations: [Ticks; 3]) {
        self.advance(now);
        let Levels { l2, system: System { cache, dram }, .. } = &mut self.levels;
        l2.occupy(now, durations[0]);
        cache.iter_mut().for_each(|cache| cache.occupy(now, durations[1]));
        dram.occupy(now, durations[2]);
    }
}
