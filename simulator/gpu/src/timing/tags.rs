//! The tags of a set-associative write-back cache.

use std::ops::Range;

use smallvec::SmallVec;

use super::dram::Request;
use super::ledger::Ledger;
use super::port::{Cycle, Window};
use super::ranks::{self, WAYS_IN_WORD};
use crate::description;
use crate::stats::Counter;
use crate::technique::{Lookup, ReplacementPolicy, Way};
use crate::trace::{Account, Class, Line};

const EMPTY: Line = Line::MAX;

/// What a request does to its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Byte masks let a miss go without fetching the line.
    Write,
    /// A write that the next level takes at once, and that leaves the line clean.
    WriteThrough,
    Modify,
}

/// When a line's data is there and, in the low bits, its policy's mark and what it holds if it must
/// be written back.
#[derive(Clone, Copy, Default)]
struct State(u64);

impl State {
    const CLASS_BITS: u32 = 4;
    const LOW_BITS: u32 = Self::CLASS_BITS + u8::BITS;

    #[inline(always)]
    fn new(ready: Cycle, mark: u8, dirty: Option<Class>) -> Self {
        Self(ready << Self::LOW_BITS | u64::from(mark) << Self::CLASS_BITS).with_dirty(dirty)
    }

    #[inline(always)]
    fn with_dirty(self, dirty: Option<Class>) -> Self {
        let class = dirty.map_or(0, |class| class as u64 + 1);
        Self(self.0 >> Self::CLASS_BITS << Self::CLASS_BITS | class)
    }

    #[inline(always)]
    fn ready(self) -> Cycle {
        self.0 >> Self::LOW_BITS
    }

    fn mark(self) -> u8 {
        (self.0 >> Self::CLASS_BITS) as u8
    }

    #[inline(always)]
    fn dirty(self) -> Option<Class> {
        let number = (self.0 % (1 << Self::CLASS_BITS)).checked_sub(1)?;
        Some(Class::ALL[number as usize % Class::ALL.len()])
    }
}

/// About what each line of a cache costs the host.
pub const TAG_BYTES: usize = size_of::<Line>() + size_of::<State>();

/// The tags of a cache, and its misses under way.
pub struct Tags {
    /// Set by set.
    lines: Vec<Line>,
    states: Vec<State>,
    /// The order of each set, in which vacant ways are the oldest.
    ranks: Vec<u64>,
    ways: usize,
    sets: u32,
    /// The logarithm of that, if it is whole.
    set_shift: Option<u32>,
    /// Without one, the oldest line is evicted.
    policy: Option<Box<dyn ReplacementPolicy>>,
    promotes: bool,
    line_bytes: u32,
    misses: Window,
    latency: Cycle,
    counters: [Counter; 2],
    /// The hits and misses since [`Self::count`].
    uncounted: [u64; 2],
    is_empty: bool,
}

/// What a lookup found.
enum Found {
    Hit(Cycle),
    /// The line has been given this place among all, and that line has left.
    Miss(usize, Line, State),
}

impl Tags {
    pub fn new(cache: &description::Cache, line_bytes: u32, counters: [Counter; 2]) -> Self {
        let sets = cache.kib * 1024 / (line_bytes * cache.ways);
        let count = (sets * cache.ways) as usize;
        Self {
            lines: vec![EMPTY; count],
            states: vec![State::default(); count],
            ranks: Vec::from_iter(ranks::in_order(cache.ways as usize)).repeat(sets as usize),
            ways: cache.ways as usize,
            sets,
            set_shift: sets.is_power_of_two().then(|| sets.ilog2()),
            policy: None,
            promotes: true,
            line_bytes,
            misses: Window::new(cache.misses),
            latency: cache.latency.into(),
            counters,
            uncounted: [0; 2],
            is_empty: true,
        }
    }

    pub fn set_policy(&mut self, policy: Box<dyn ReplacementPolicy>) {
        self.promotes = policy.promotes();
        self.policy = (!policy.evicts_oldest()).then_some(policy);
    }

    /// Tells the policy of a lookup that is about to be made. Returns the rank of the way that a miss takes,
    /// and the mark that its line gets.
    #[inline(never)]
    fn consult(
        &mut self,
        cycle: Cycle,
        request: Request,
        access: Access,
        ledger: &mut Ledger,
    ) -> (usize, u8) {
        let (set, last) = (self.set_of(request.line), self.ways - 1);
        let Some(policy) = &mut self.policy else { return (last, 0) };
        let lines = &self.lines[set * self.ways..][..self.ways];
        let states = &mut self.states[set * self.ways..][..self.ways];
        let address = |line: Line| u64::from(line) * u64::from(self.line_bytes);
        let words = self.ways.div_ceil(WAYS_IN_WORD);
        let newest_first =
            (0..self.ways).map(|rank| ranks::way_with(&self.ranks[set * words..][..words], rank));
        let held: SmallVec<[usize; 16]> =
            newest_first.take_while(|&way| lines[way] != EMPTY).collect();
        let way = |&way: &usize| Way {
            address: address(lines[way]),
            is_dirty: states[way].dirty().is_some(),
            mark: states[way].mark(),
        };
        let mut ways: SmallVec<[Way; 16]> = held.iter().map(way).collect();
        let mut lookup = Lookup {
            cycle,
            address: address(request.line),
            class: request.class,
            is_write: access != Access::Read,
            tile: request.owner.tile,
            set: set as u32,
            ways: &mut ways,
            counters: ledger.counters(request.owner.account),
        };
        let choice = match held.iter().position(|&way| lines[way] == request.line) {
            Some(way) => {
                policy.hit(&mut lookup, way);
                (last, 0)
            }
            None if held.len() <= last => (last, policy.fill(&mut lookup)),
            None => (policy.victim(&mut lookup).min(last), policy.fill(&mut lookup)),
        };
        for (&at, way) in held.iter().zip(&ways) {
            states[at] = State::new(states[at].ready(), way.mark, states[at].dirty());
        }
        choice
    }

    /// Skewed by the upper bits, so that a column of an image spreads over the sets.
    #[inline]
    fn set_of(&self, line: Line) -> usize {
        let skew = |upper: u32| line.wrapping_add(upper.wrapping_mul(0x9e37_79b9) >> 16);
        let set = match self.set_shift {
            Some(shift) => skew(line >> shift) & (self.sets - 1),
            None => skew(line / self.sets) % self.sets,
        };
        set as usize
    }

    /// Finds a line in its set, or gives it the way whose rank is `victim`.
    #[inline(always)]
    fn find(&mut self, [set, ways, victim]: [usize; 3], request: Request, access: Access) -> Found {
        let (first, words) = (set * ways, ways.div_ceil(WAYS_IN_WORD));
        let (lines, states) =
            (&mut self.lines[first..first + ways], &mut self.states[first..first + ways]);
        let ranks = &mut self.ranks[set * words..(set + 1) * words];
        let mut equal = 0u64;
        for (way, &line) in lines.iter().enumerate() {
            equal |= u64::from(line == request.line) << way;
        }
        if equal == 0 {
            let way = ranks::way_with(ranks, victim);
            ranks::make_newest(ranks, victim);
            let state = states[way];
            return Found::Miss(
                first + way,
                std::mem::replace(&mut lines[way], request.line),
                state,
            );
        }
        let way = equal.trailing_zeros() as usize;
        let state = states[way];
        if self.promotes {
            ranks::make_newest(ranks, ranks::of_way(ranks, way));
        }
        match access {
            Access::Read => {}
            Access::WriteThrough => states[way] = state.with_dirty(None),
            Access::Write | Access::Modify => states[way] = state.with_dirty(Some(request.class)),
        }
        Found::Hit(state.ready())
    }

    /// Charges the lookups since the last call to an account.
    #[inline(always)]
    pub fn count(&mut self, account: Account, ledger: &mut Ledger) {
        let ([hits, misses], counters) = (std::mem::take(&mut self.uncounted), self.counters);
        if hits | misses != 0 {
            let own = ledger.counters(account);
            own[counters[0]] += hits;
            own[counters[1]] += misses;
        }
    }

    /// Looks a line up at `start`. Returns when its data is there, and until when a lack of room
    /// for the miss blocks the cache.
    #[inline(always)]
    pub fn look_up(
        &mut self,
        start: Cycle,
        request: Request,
        access: Access,
        ledger: &mut Ledger,
        mut next_level: impl FnMut(Cycle, Request, &mut Ledger) -> Cycle,
    ) -> (Cycle, Cycle) {
        let (set, ways) = (self.set_of(request.line), self.ways);
        let mut mark = 0;
        // The usual caches get loops of a known length.
        let found = match ways {
            4 if self.policy.is_none() => self.find([set, 4, 3], request, access),
            8 if self.policy.is_none() => self.find([set, 8, 7], request, access),
            _ => {
                let victim;
                (victim, mark) = match self.policy {
                    None => (ways - 1, 0),
                    Some(_) => self.consult(start, request, access, ledger),
                };
                self.find([set, ways, victim], request, access)
            }
        };
        let (place, line, evicted) = match found {
            Found::Hit(ready) => {
                self.uncounted[0] += 1;
                return (ready.max(start + self.latency), start);
            }
            Found::Miss(place, line, state) => (place, line, state),
        };
        self.uncounted[1] += 1;
        self.is_empty = false;
        let admitted = start.max(self.misses.free_at());
        let sent = admitted + self.latency;
        let mut ready = sent;
        if matches!(access, Access::Read | Access::Modify) {
            ready = next_level(sent, Request { write: false, ..request }, ledger);
        }
        let mut done = ready;
        if let Some(class) = evicted.dirty() {
            let eviction = Request { line, class, write: true, ..request };
            done = done.max(next_level(sent, eviction, ledger));
        }
        self.misses.occupy(done);
        let dirty = matches!(access, Access::Write | Access::Modify).then_some(request.class);
        self.states[place] = State::new(ready, mark, dirty);
        (ready, admitted)
    }

    /// Takes the room of one miss until then.
    pub fn hold_misses(&mut self, until: Cycle) {
        self.misses.occupy(until.max(self.misses.free_at()));
    }

    /// The sets that can hold some of these lines: that of each, or all of them if that is fewer.
    fn for_sets(
        &mut self,
        lines: &Range<Line>,
        mut visit: impl FnMut(&mut [Line], &mut [State], &mut [u64]),
    ) {
        let is_scan = lines.len() >= self.sets as usize;
        let numbers = if is_scan { 0..self.sets } else { lines.clone() };
        let (ways, words) = (self.ways, self.ways.div_ceil(WAYS_IN_WORD));
        for number in if self.is_empty { 0..0 } else { numbers } {
            let set = if is_scan { number as usize } else { self.set_of(number) };
            let ranks = &mut self.ranks[set * words..][..words];
            visit(
                &mut self.lines[set * ways..][..ways],
                &mut self.states[set * ways..][..ways],
                ranks,
            );
        }
    }

    /// Drops these lines, dirty or not.
    pub fn forget(&mut self, lines: Range<Line>) {
        self.remove(&lines, |line| lines.contains(&line));
    }

    /// Drops every line that `is_stale`.
    pub fn forget_if(&mut self, is_stale: impl Fn(Line) -> bool) {
        self.remove(&(0..EMPTY), |line| line != EMPTY && is_stale(line));
    }

    /// The same, where those lie `within` a range.
    #[inline]
    fn remove(&mut self, within: &Range<Line>, is_stale: impl Fn(Line) -> bool) {
        self.for_sets(within, |lines, states, ranks| {
            for way in 0..lines.len() {
                if is_stale(lines[way]) {
                    (lines[way], states[way]) = (EMPTY, State::default());
                    ranks::make_oldest(ranks, ranks::of_way(ranks, way), lines.len());
                }
            }
        });
    }

    /// Marks these lines clean, and returns those that were dirty, in order.
    pub fn clean(&mut self, lines: Range<Line>) -> Vec<(Line, Class)> {
        let mut dirty = Vec::new();
        self.for_sets(&lines, |set, states, _| {
            for (&line, state) in set.iter().zip(states) {
                if let Some(class) = state.dirty().filter(|_| lines.contains(&line)) {
                    dirty.push((line, class));
                    *state = state.with_dirty(None);
                }
            }
        });
        dirty.sort_unstable_by_key(|&(line, _)| line);
        dirty
    }

    /// Empties it, and returns the lines that were dirty, in order.
    pub fn drain(&mut self) -> Vec<(Line, Class)> {
        let dirty = self.clean(0..EMPTY);
        if !std::mem::replace(&mut self.is_empty, true) {
            self.lines.fill(EMPTY);
        }
        dirty
    }
}
