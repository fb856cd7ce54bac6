//! One channel's scheduler, which gives each read its burst at once and sends writes in batches.

use std::collections::VecDeque;
use std::ops::Range;

use super::address::{Place, banks_each};
use super::bank::Bank;
use super::read_queue::ReadQueue;
use super::refresh::Refresh;
use super::write_queue::{Cluster, WriteQueue};
use crate::description;
use crate::stats::{Counter, Track};
use crate::timing::calendar::Calendar;
use crate::timing::ledger::Ledger;
use crate::timing::port::{Ticks, ticks};
use crate::trace::Account;

/// What the channels share.
pub struct Context<'a> {
    /// No request arrives before it.
    pub now: Ticks,
    pub refresh: &'a mut Refresh,
    pub ledger: &'a mut Ledger,
}

impl Context<'_> {
    /// Writes down bursts, of which so many had to open their row.
    #[inline(always)]
    fn note(&mut self, account: Account, time: Range<Ticks>, bursts: u64, misses: u64) {
        let counters = self.ledger.counters(account);
        counters[Counter::RowHits] += bursts - misses;
        counters[Counter::RowMisses] += misses;
        if self.ledger.detail.timeline {
            self.mark(account, time);
        }
    }

    #[cold]
    fn mark(&mut self, account: Account, time: Range<Ticks>) {
        let [start, end] = [time.start, time.end].map(|time| self.refresh.cycle(time));
        self.ledger.mark(account, Track::Dram, start.min(end - 1)..end);
    }
}

pub struct Channel {
    burst: Ticks,
    row_miss: Ticks,
    bank_opening_gap: Ticks,
    read_to_write: Ticks,
    write_to_read: Ticks,
    bus: Calendar,
    /// A slot for each row that is opened, if their rate has a limit.
    openings: Option<Calendar>,
    banks: Vec<Bank>,
    reads: ReadQueue,
    writes: WriteQueue,
    /// The end of the last request's burst, and of the last load from [`Self::occupy`].
    end: Ticks,
    foreign_end: Ticks,
    /// Whether that burst is a write.
    is_writing: bool,
    /// The stretches between two batches that no read has used.
    pauses: VecDeque<Range<Ticks>>,
    /// For how long requests have kept the bus from others.
    pub occupied: Ticks,
    /// The part of that which is free on the bus, so that a read which takes it adds nothing.
    stalled: Ticks,
    /// Load from [`Self::occupy`] that does not fill a slot yet.
    foreign_rest: Ticks,
}

impl Channel {
    pub fn new(figures: &description::Dram, burst: Ticks) -> Self {
        let opening_gap = ticks(figures.channel_opening_gap);
        Self {
            burst,
            row_miss: ticks(figures.row_miss_cycles),
            bank_opening_gap: ticks(figures.bank_opening_gap),
            read_to_write: ticks(figures.read_to_write_cycles),
            write_to_read: ticks(figures.write_to_read_cycles),
            bus: Calendar::new(burst),
            openings: (opening_gap > 0).then(|| Calendar::new(opening_gap)),
            banks: vec![Bank::default(); banks_each(figures) as usize],
            reads: ReadQueue::new(figures.read_queue),
            writes: WriteQueue::new(figures.write_queue),
            end: 0,
            foreign_end: 0,
            is_writing: false,
            pauses: VecDeque::new(),
            occupied: 0,
            stalled: 0,
            foreign_rest: 0,
        }
    }

    /// Returns the end of the read's burst.
    #[inline(always)]
    pub fn read(&mut self, arrival: Ticks, place: Place, to: Account, with: &mut Context) -> Ticks {
        let mut admitted = self.reads.admission(arrival);
        let was_full = admitted > arrival;
        if self.writes.holds(place) {
            self.send_writes(admitted, 0, with);
            admitted = admitted.max(self.end);
        }
        // Reads that joined an earlier visit have their slots after the next visit's row miss. In
        // first-ready order they would have left the queue, and made room, that much sooner.
        let queued = arrival.max(admitted.saturating_sub(self.row_miss));
        let hit = self.banks[place.bank].visit_to_join(place.row, queued).and_then(|visit| {
            // Even with an earlier visit: the slots before this belong to the bank's row misses.
            let ready = admitted.max(self.banks[place.bank].opened);
            let start = self.first_free(ready, with.now);
            self.banks[place.bank].lasts_until(visit, start).then_some((visit, start))
        });
        let (visit, start) = hit.unwrap_or_else(|| (0, self.open_for_read(place, admitted, with)));
        let end = start + self.burst;
        self.bus.take_found();
        self.banks[place.bank].extend(visit, self.burst, end);
        self.reads.hold(arrival, start);
        with.note(to, start..end, 1, hit.is_none().into());
        if start == self.end && !self.is_writing {
            (self.end, self.occupied) = (end, self.occupied + self.burst);
        } else {
            self.charge_read(admitted, was_full, start, to, with.ledger);
        }
        end
    }

    /// Returns when the write is accepted.
    #[inline(always)]
    pub fn write(
        &mut self,
        arrival: Ticks,
        place: Place,
        to: Account,
        with: &mut Context,
    ) -> Ticks {
        let accepted = self.writes.accept(arrival, place, to, with.ledger.pass_number(to));
        let (waiting, low) = (self.writes.waiting, self.writes.low_watermark());
        if waiting >= self.writes.high_watermark() {
            self.send_writes(accepted, low, with);
        } else if waiting > low && self.end.max(self.foreign_end) <= accepted {
            self.send_writes(accepted, 0, with);
        }
        accepted
    }

    /// Sends the writes that wait, and returns the end of the last burst, if there was one.
    pub fn finish(&mut self, with: &mut Context) -> Option<Ticks> {
        if self.writes.waiting > 0 {
            self.send_writes(with.now, 0, with);
        }
        (self.end > 0).then_some(self.end)
    }

    /// Takes the first free slots after `from`, for no request.
    pub fn occupy(&mut self, now: Ticks, from: Ticks, duration: Ticks) {
        self.foreign_rest += duration;
        while self.foreign_rest >= self.burst {
            self.foreign_rest -= self.burst;
            self.foreign_end = self.foreign_end.max(self.bus.find(now, from) + self.burst);
            self.bus.take_found();
        }
    }

    /// When a read's burst can start. Its slot may begin a little sooner: the grid of slots limits
    /// the rate, but on an idle bus it adds no latency.
    #[inline(always)]
    fn first_free(&mut self, ready: Ticks, now: Ticks) -> Ticks {
        let start = self.bus.find(now, ready).max(ready);
        if start + self.burst > self.end { start.max(self.end) } else { start }
    }

    /// Opens the row, finds a slot, and returns when the burst starts.
    #[inline(never)]
    fn open_for_read(&mut self, place: Place, admitted: Ticks, with: &mut Context) -> Ticks {
        let soonest = soonest_opening(&self.banks[place.bank], admitted, self.row_miss);
        let turn = self.first_free(soonest, with.now);
        let opened = self.open(place, soonest, turn, with);
        self.first_free(opened, with.now)
    }

    /// Opens a row for a burst whose `turn` on the bus is known, and returns when it is open.
    fn open(&mut self, place: Place, soonest: Ticks, turn: Ticks, with: &mut Context) -> Ticks {
        // A refresh would close a row that was opened before it.
        let mut opened = soonest.max(with.refresh.period(turn).start + self.row_miss);
        if let Some(openings) = &mut self.openings {
            opened = opened.max(openings.find(with.now, opened));
            openings.take_found();
        }
        let bank = &mut self.banks[place.bank];
        bank.open(place.row, opened, with.refresh.period(turn.max(opened)).end);
        bank.next_opening = opened + self.bank_opening_gap;
        opened
    }

    /// For a read that does not just follow another, counts the turnarounds that it causes and the
    /// time for which it keeps others out: its burst, and any wait for its row during which the
    /// queue is full and the bus idle.
    #[inline(always)]
    fn charge_read(
        &mut self,
        admitted: Ticks,
        was_full: bool,
        start: Ticks,
        account: Account,
        ledger: &mut Ledger,
    ) {
        let end = start + self.burst;
        if end <= self.end {
            let counted = self.stalled.min(self.burst);
            self.stalled -= counted;
            self.occupied += self.burst - counted;
            if let Some(pause) = self.pauses.iter().position(|pause| pause.contains(&start)) {
                self.pauses.remove(pause);
                self.occupied += self.write_to_read + self.read_to_write;
                ledger.add(account, Counter::Turnarounds, 2u64);
            }
            return;
        }
        let mut free = self.end;
        if std::mem::take(&mut self.is_writing) {
            let turnaround = self.write_to_read.min(start - free);
            free += turnaround;
            self.occupied += turnaround;
            ledger.add(account, Counter::Turnarounds, 1u64);
        }
        let from = if was_full { admitted.max(self.foreign_end).min(start) } else { start };
        let stall = start.saturating_sub(from.max(free));
        self.stalled = (self.stalled + stall).min(start - admitted);
        self.occupied += stall + self.burst;
        self.end = end;
    }

    /// Sends a batch after every burst so far, until at most `keep` writes wait.
    #[inline(never)]
    fn send_writes(&mut self, from: Ticks, keep: usize, with: &mut Context) {
        let from = from.max(self.writes.accepted);
        let turnaround = if self.is_writing { 0 } else { self.read_to_write };
        let (previous_end, free) = (self.end, self.end.max(self.foreign_end));
        self.end = from.max(free + turnaround);
        let mut first = None;
        while let Some(cluster) = self.writes.take_next(keep, |place| {
            let bank = &self.banks[place.bank];
            (!bank.has_open(place.row, self.end))
                .then(|| soonest_opening(bank, from, self.row_miss))
        }) {
            let start = self.send_cluster(cluster, from, with);
            first.get_or_insert((start, cluster.account));
        }
        let Some((start, account)) = first else { return };
        // A batch that was due before the bus was free also holds it while its first row opens.
        let held_from = if from <= free { free } else { start - turnaround };
        self.occupied += self.end - held_from;
        if !std::mem::replace(&mut self.is_writing, true) {
            with.ledger.add(account, Counter::Turnarounds, 1u64);
        } else if held_from > previous_end {
            while self.pauses.front().is_some_and(|pause| pause.end <= with.now) {
                self.pauses.pop_front();
            }
            self.pauses.push_back(previous_end..held_from);
        }
        // Reads keep clear by a turnaround on both sides, which ends with the nearest slot.
        let before = held_from.min(start.saturating_sub(self.read_to_write)).max(with.now);
        let after = self.end + self.write_to_read.saturating_sub(self.burst / 2);
        self.bus.block(with.now, before..after);
    }

    /// Puts writes on the bus from `self.end` on, and returns when the first one starts.
    fn send_cluster(&mut self, cluster: Cluster, from: Ticks, with: &mut Context) -> Ticks {
        let Cluster { place, account, writes, .. } = cluster;
        let (mut first, mut misses) = (Ticks::MAX, 0);
        let mut left = writes as Ticks;
        while left != 0 {
            let bank = &self.banks[place.bank];
            let mut start = self.end.max(bank.opened);
            if !bank.has_open(place.row, start) {
                let soonest = soonest_opening(bank, from, self.row_miss);
                start = self.end.max(self.open(place, soonest, self.end.max(soonest), with));
                misses += 1;
            }
            first = first.min(start);
            // Unless a refresh comes between them, the rest follow back to back.
            let last = start + (left - 1) * self.burst;
            let count = if self.banks[place.bank].lasts_until(0, last) { left } else { 1 };
            (0..count).for_each(|number| self.writes.depart(start + number * self.burst));
            (self.end, left) = (start + count * self.burst, left - count);
            // A bank recovers from a write for about as long as the bus does.
            self.banks[place.bank].extend(0, self.burst, self.end + self.write_to_read);
        }
        with.note(account, first..self.end, writes as u64, misses);
        first
    }
}

/// When a bank could have another row open, for a request that is known from `time` on.
#[inline(always)]
fn soonest_opening(bank: &Bank, time: Ticks, row_miss: Ticks) -> Ticks {
    (time.max(bank.free_at()) + row_miss).max(bank.next_opening)
}
