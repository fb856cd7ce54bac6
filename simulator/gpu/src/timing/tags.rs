//! The tags of a set-associative write-back cache.

use std::hint::select_unpredictable;
use std::ops::Range;

use smallvec::SmallVec;

use super::dram::Request;
use super::ledger::Ledger;
use super::port::{Cycle, Window};
use crate::description;
use crate::stats::Counter;
use crate::technique::{Lookup, ReplacementPolicy, Way};
use crate::trace::{Class, Line};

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

/// What each line of a cache costs the host.
pub const TAG_BYTES: usize = size_of::<Line>() + size_of::<State>();

/// The tags of a cache, and its misses under way.
pub struct Tags {
    /// Each set in order, newest line first.
    lines: Vec<Line>,
    states: Vec<State>,
    ways: usize,
    sets: u32,
    /// Without one, the oldest line is evicted.
    policy: Option<Box<dyn ReplacementPolicy>>,
    promotes: bool,
    line_bytes: u32,
    misses: Window,
    latency: Cycle,
    counters: [Counter; 2],
    is_empty: bool,
}

/// What a lookup found.
enum Found {
    Hit(Cycle),
    /// The line has the first place in its set, and this one has left.
    Miss(Line, State),
}

impl Tags {
    pub fn new(cache: &description::Cache, line_bytes: u32, counters: [Counter; 2]) -> Self {
        let sets = cache.kib * 1024 / (line_bytes * cache.ways);
        let count = (sets * cache.ways) as usize;
        Self {
            lines: vec![EMPTY; count],
            states: vec![State::default(); count],
            ways: cache.ways as usize,
            sets,
            policy: None,
            promotes: true,
            line_bytes,
            misses: Window::new(cache.misses),
            latency: cache.latency.into(),
            counters,
            is_empty: true,
        }
    }

    pub fn set_policy(&mut self, policy: Box<dyn ReplacementPolicy>) {
        self.promotes = policy.promotes();
        self.policy = (!policy.evicts_oldest()).then_some(policy);
    }

    /// Tells the policy of a lookup that is about to be made. Returns the way that a miss takes,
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
        let held = lines.iter().zip(&*states).take_while(|&(&line, _)| line != EMPTY);
        let way = |(&line, state): (&Line, &State)| Way {
            address: address(line),
            is_dirty: state.dirty().is_some(),
            mark: state.mark(),
        };
        let mut ways: SmallVec<[Way; 16]> = held.map(way).collect();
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
        let choice = match lines.iter().position(|&line| line == request.line) {
            Some(way) => {
                policy.hit(&mut lookup, way);
                (last, 0)
            }
            None if lines[last] == EMPTY => (last, policy.fill(&mut lookup)),
            None => (policy.victim(&mut lookup).min(last), policy.fill(&mut lookup)),
        };
        for (state, way) in states.iter_mut().zip(&ways) {
            *state = State::new(state.ready(), way.mark, state.dirty());
        }
        choice
    }

    /// Skewed by the upper bits, so that a column of an image spreads over the sets.
    #[inline]
    fn set_of(&self, line: Line) -> usize {
        let skew = |upper: u32| line.wrapping_add(upper.wrapping_mul(0x9e37_79b9) >> 16);
        let set = if self.sets.is_power_of_two() {
            skew(line >> self.sets.trailing_zeros()) & (self.sets - 1)
        } else {
            skew(line / self.sets) % self.sets
        };
        set as usize
    }

    /// Finds a line in the set that starts at `first`, or gives it the `victim`'s place.
    #[inline(always)]
    fn find(
        &mut self,
        [first, ways, victim]: [usize; 3],
        request: Request,
        access: Access,
    ) -> Found {
        let (lines, states) = (&mut self.lines[first..][..ways], &mut self.states[first..][..ways]);
        let mut equal = 0;
        // The larger caches mostly miss, and that is quicker to find out than which way is hit.
        if ways < 8 || lines.iter().fold(false, |any, &line| any | (line == request.line)) {
            for (way, &line) in (0..).zip(&*lines) {
                equal |= u64::from(line == request.line) << way;
            }
        }
        if equal != 0 {
            let way = equal.trailing_zeros() as usize;
            let ready = states[way].ready();
            match access {
                Access::Read => {}
                Access::WriteThrough => states[way] = states[way].with_dirty(None),
                Access::Write | Access::Modify => {
                    states[way] = states[way].with_dirty(Some(request.class))
                }
            }
            if self.promotes {
                make_newest(lines, states, way);
            }
            return Found::Hit(ready);
        }
        let last = ways - 1;
        let evicted = Found::Miss(lines[victim], states[victim]);
        if victim == last {
            lines.copy_within(..last, 1);
            states.copy_within(..last, 1);
        } else {
            make_newest(lines, states, victim);
        }
        lines[0] = request.line;
        evicted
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
        let first = self.set_of(request.line) * self.ways;
        let (victim, mark) = match self.policy {
            None => (self.ways - 1, 0),
            Some(_) => self.consult(start, request, access, ledger),
        };
        // The usual sizes get loops of a known length.
        let found = match self.ways {
            4 => self.find([first, 4, victim], request, access),
            8 => self.find([first, 8, victim], request, access),
            ways => self.find([first, ways, victim], request, access),
        };
        let (line, evicted) = match found {
            Found::Hit(ready) => {
                ledger.add(request.owner.account, self.counters[0], 1u64);
                return (ready.max(start + self.latency), start);
            }
            Found::Miss(line, state) => (line, state),
        };
        ledger.add(request.owner.account, self.counters[1], 1u64);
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
        self.states[first] = State::new(ready, mark, dirty);
        (ready, admitted)
    }

    /// Takes the room of one miss until then.
    pub fn hold_misses(&mut self, until: Cycle) {
        self.misses.occupy(until.max(self.misses.free_at()));
    }

    /// The sets that can hold some of these lines: that of each, or all of them if that is fewer.
    fn for_sets(&mut self, lines: &Range<Line>, mut visit: impl FnMut(&mut [Line], &mut [State])) {
        let is_scan = lines.len() >= self.sets as usize;
        let numbers = if is_scan { 0..self.sets } else { lines.clone() };
        for number in if self.is_empty { 0..0 } else { numbers } {
            let first = if is_scan { number as usize } else { self.set_of(number) } * self.ways;
            visit(&mut self.lines[first..][..self.ways], &mut self.states[first..][..self.ways]);
        }
    }

    /// Drops these lines, dirty or not.
    pub fn forget(&mut self, lines: Range<Line>) {
        self.for_sets(&lines, |set, states| remove(set, states, |line| lines.contains(&line)));
    }

    /// Drops every line that `is_stale`.
    pub fn forget_if(&mut self, is_stale: impl Fn(Line) -> bool) {
        self.for_sets(&(0..EMPTY), |set, states| {
            remove(set, states, |line| line != EMPTY && is_stale(line))
        });
    }

    /// Marks these lines clean, and returns those that were dirty, in order.
    pub fn clean(&mut self, lines: Range<Line>) -> Vec<(Line, Class)> {
        let mut dirty = Vec::new();
        self.for_sets(&lines, |set, states| {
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

/// Takes lines out of a set, whose vacant ways stay at its end.
#[inline]
fn remove(lines: &mut [Line], states: &mut [State], is_stale: impl Fn(Line) -> bool) {
    for way in (0..lines.len()).rev() {
        if is_stale(lines[way]) {
            (lines[way], states[way]) = (EMPTY, State::default());
            lines[way..].rotate_left(1);
            states[way..].rotate_left(1);
        }
    }
}

/// Moves a way to the front of its set.
#[inline(always)]
fn make_newest(lines: &mut [Line], states: &mut [State], way: usize) {
    let (line, state) = (lines[way], states[way]);
    // Which way is hit cannot be predicted, so a short set is gone through whole.
    let last = if lines.len() <= 8 { lines.len() - 1 } else { way };
    for at in (1..last + 1).rev() {
        lines[at] = select_unpredictable(at <= way, lines[at - 1], lines[at]);
        states[at] = select_unpredictable(at <= way, states[at - 1], states[at]);
    }
    (lines[0], states[0]) = (line, state);
}
