//! Where the units write down what they did in a frame.

mod close;

use std::collections::BTreeMap;
use std::ops::Range;

use super::port::{Cycle, Ticks};
use crate::stats::{Counter, Counters, Detail, Event, Pass, TileMap, Track, TransferKind};
use crate::trace::{Account, Line};

/// Stretches of a track that are no further apart are one event.
const EVENT_GAP: Cycle = 256;

/// A frame's later passes share one record, since a program that never ends a frame has no last.
pub const MOST_PASSES: usize = 1024;

/// Whom something is charged to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Owner {
    pub account: Account,
    /// Its place in the pass's tile map.
    pub tile: Option<u32>,
}

impl From<Account> for Owner {
    fn from(account: Account) -> Self {
        Self { account, tile: None }
    }
}

struct Entry {
    /// With `busy` counters in ticks, and techniques' energy with as many fraction bits.
    counters: Counters,
    pass: u32,
    /// The program of a draw that has an account of its own.
    program: Option<u32>,
}

#[derive(Default)]
struct Record {
    pass: Pass,
    /// Its place in the order of submission.
    turn: Option<u64>,
    geometry: Option<Range<Cycle>>,
    raster: Option<Range<Cycle>>,
}

pub struct Ledger {
    pub detail: Detail,
    entries: Vec<Entry>,
    /// In the order in which they were opened.
    passes: Vec<Record>,
    /// When the frame's first command came, and when the previous frame ended.
    origin: Cycle,
    start: Cycle,
    /// How many passes and transfers have been handed to the GPU, and the last whose work is done.
    submitted: u64,
    latest: Option<Account>,
    has_host_record: bool,
    /// The account of the passes after [`MOST_PASSES`].
    rest: Option<Account>,
    /// Core cycles that belong to no pass.
    pub idle: u64,
    events: BTreeMap<Track, Vec<Event>>,
    requests: Vec<(Cycle, Line, bool)>,
}

impl Ledger {
    pub fn new(detail: Detail, origin: Cycle) -> Self {
        let (entries, passes, rest, idle, events, requests) = Default::default();
        let (start, submitted, latest, has_host_record) = (origin, 0, None, false);
        Self {
            detail,
            entries,
            passes,
            origin,
            start,
            submitted,
            latest,
            has_host_record,
            rest,
            idle,
            events,
            requests,
        }
    }

    /// Opens a pass, and returns the account of what none of its draws causes.
    pub fn open_pass(&mut self, [width, height]: [u32; 2], tile_size: Option<[u32; 2]>) -> Account {
        if self.passes.len() == MOST_PASSES {
            self.passes.push(Record { turn: Some(u64::MAX), ..Record::default() });
            self.rest = Some(self.open(MOST_PASSES as u32, None));
        }
        if let Some(rest) = self.rest {
            return rest;
        }
        let pass = Pass { width, height, ..Pass::default() };
        self.passes.push(Record { pass, ..Record::default() });
        let account = self.open(self.passes.len() as u32 - 1, None);
        tile_size.inspect(|&size| self.map_tiles(account, size));
        account
    }

    /// Gives a pass an empty map of tiles of this size, if maps are kept.
    pub fn map_tiles(&mut self, account: Account, [tile_size, height]: [u32; 2]) {
        if !self.detail.tiles || self.rest == Some(account) {
            return;
        }
        let pass = self.pass_mut(account);
        let (columns, rows) = (pass.width.div_ceil(tile_size), pass.height.div_ceil(height));
        let zeros = || vec![0; columns as usize * rows as usize];
        let [cycles, primitives, rasterized, shaded, dram_bytes] = [(); 5].map(|()| zeros());
        let tile_height = (height != tile_size).then_some(height);
        pass.tile_map = (columns * rows != 0).then_some(TileMap {
            tile_size,
            tile_height,
            columns,
            rows,
            cycles,
            primitives,
            rasterized,
            shaded,
            dram_bytes,
        });
    }

    pub fn open_transfer(&mut self, size: [u32; 2], kind: Option<TransferKind>) -> Account {
        let account = self.open_pass(size, None);
        if self.rest != Some(account) {
            self.pass_mut(account).transfer = kind;
        }
        self.add(account, Counter::Transfers, 1u64);
        self.list(account);
        account
    }

    pub fn open_draw(&mut self, pass: Account, program: u32) -> Account {
        let number = self.entries[pass as usize].pass;
        let is_listed = self.detail.draws && self.rest != Some(pass);
        if is_listed { self.open(number, Some(program)) } else { pass }
    }

    fn open(&mut self, pass: u32, program: Option<u32>) -> Account {
        self.entries.push(Entry { counters: Counters::default(), pass, program });
        self.entries.len() as Account - 1
    }

    /// The number of the pass that an account is of, or is part of.
    #[inline(always)]
    pub fn pass_number(&self, account: Account) -> u32 {
        self.entries[account as usize].pass
    }

    fn record_mut(&mut self, account: Account) -> &mut Record {
        &mut self.passes[self.entries[account as usize].pass as usize]
    }

    pub fn pass_mut(&mut self, account: Account) -> &mut Pass {
        &mut self.record_mut(account).pass
    }

    /// Whether it has a pass or a transfer that the GPU itself makes.
    pub fn has_work(&self) -> bool {
        self.passes.len() > usize::from(self.has_host_record)
    }

    /// Whom the processor's traffic is charged to while the GPU waits: the pass that was timed
    /// last, or a transfer of no size if there is none.
    pub fn host_account(&mut self, now: Cycle) -> Account {
        self.latest.unwrap_or_else(|| {
            let account = self.open_transfer([0, 0], None);
            self.note_phase(account, Track::GeometryPhase, now..now);
            self.has_host_record = true;
            account
        })
    }

    /// Gives a pass the next place in the frame's list, unless an earlier render of it has one.
    pub fn list(&mut self, account: Account) {
        let turn = self.submitted;
        self.submitted += 1;
        self.record_mut(account).turn.get_or_insert(turn);
    }

    /// The pass or transfer that was timed last.
    pub fn latest(&self) -> Option<Account> {
        self.latest
    }

    /// Notes a geometry or raster phase of a pass.
    pub fn note_phase(&mut self, account: Account, track: Track, cycles: Range<Cycle>) {
        self.mark(account, track, cycles.clone());
        self.latest = Some(account);
        let Record { geometry, raster, .. } = self.record_mut(account);
        let span = if track == Track::GeometryPhase { geometry } else { raster };
        *span = Some(span.as_ref().map_or(cycles.start, |span| span.start)..cycles.end);
    }

    /// Says when the previous frame ends.
    pub fn start_at(&mut self, start: Cycle) {
        self.start = start;
    }

    /// The frame's cycles up to this one.
    pub fn cycles_until(&self, cycle: Cycle) -> Cycle {
        cycle.saturating_sub(self.start)
    }

    /// Of the cores' cycles so far, keeps those in which an instruction issued.
    pub fn forget_waits(&mut self) {
        for entry in &mut self.entries {
            close::WAITS.iter().for_each(|&wait| entry.counters[wait] = 0);
        }
    }

    #[inline(always)]
    pub fn counters(&mut self, account: Account) -> &mut Counters {
        &mut self.entries[account as usize].counters
    }

    #[inline(always)]
    pub fn add(&mut self, account: Account, counter: Counter, count: impl Into<u64>) {
        self.counters(account)[counter] += count.into();
    }

    /// Adds to one of the lists of the owner's tile map, if that is kept.
    #[inline(always)]
    pub fn add_to_tile(&mut self, owner: Owner, list: fn(&mut TileMap) -> &mut Vec<u64>, n: u64) {
        if let Some(tile) = owner.tile.filter(|_| self.detail.tiles)
            && let Some(map) = &mut self.pass_mut(owner.account).tile_map
        {
            list(map)[tile as usize] += n;
        }
    }

    /// Notes that a unit worked for `duration` within `cycles`.
    #[inline(always)]
    pub fn work(
        &mut self,
        account: Account,
        (track, busy): (Track, Counter),
        cycles: Range<Cycle>,
        duration: Ticks,
    ) {
        self.add(account, busy, duration);
        self.mark(account, track, cycles);
    }

    /// Puts a stretch on the timeline, if that is kept.
    #[inline]
    pub fn mark(&mut self, account: Account, track: Track, cycles: Range<Cycle>) {
        if self.detail.timeline {
            self.record(self.entries[account as usize].pass, track, cycles);
        }
    }

    /// Notes that a request reaches DRAM's controller, if those are kept.
    #[inline]
    pub fn note_request(&mut self, arrival: Cycle, line: Line, write: bool) {
        if self.detail.requests {
            self.requests.push((arrival, line, write));
        }
    }

    #[cold]
    fn record(&mut self, pass: u32, track: Track, Range { start, end }: Range<Cycle>) {
        let events = self.events.entry(track).or_default();
        let start = start.max(events.last().map_or(0, |last| last.end));
        let is_near = |last: &Event| start <= last.end + EVENT_GAP || pass as usize == MOST_PASSES;
        match events.last_mut() {
            _ if end <= start => {}
            Some(last) if last.pass == pass && is_near(last) => last.end = end,
            _ => events.push(Event { track, pass, start, end }),
        }
    }
}
