//! A port that is booked out of order.

use std::ops::Range;

use super::port::{Cycle, FRACTION, Ticks};

/// A port that several units share. Time is cut into slots, and a request takes the first free
/// one, so a request that is booked ahead does not hold up an earlier one.
#[derive(Debug)]
pub struct Calendar {
    slot: Ticks,
    /// A bit for each slot, from word `first_word` on.
    taken: Vec<u64>,
    first_word: u64,
    /// The slots that the last bookings found taken or took, so that a queue need not be searched.
    queue: Range<u64>,
}

impl Calendar {
    pub fn new(slot: Ticks) -> Self {
        Self { slot, taken: Vec::new(), first_word: 0, queue: 0..0 }
    }

    /// Books a slot that ends after `earliest`, and returns the first cycle in which that can be
    /// used. Nothing will be booked before `now` again.
    #[inline(always)]
    pub fn book(&mut self, now: Cycle, earliest: Cycle) -> Cycle {
        let (wanted, slot) = (self.slot_at(earliest << FRACTION), self.slot);
        let word = self.word(now << FRACTION, wanted);
        let free = !*word & !0 << (wanted % 64);
        let start = if free != 0 {
            *word |= free & free.wrapping_neg();
            (wanted / 64 * 64 + u64::from(free.trailing_zeros())) * slot
        } else {
            let start = self.find(now << FRACTION, earliest << FRACTION);
            self.take_found();
            start
        };
        (start >> FRACTION).max(earliest)
    }

    #[inline(always)]
    fn slot_at(&self, time: Ticks) -> u64 {
        if self.slot == 1 << FRACTION { time >> FRACTION } else { time / self.slot }
    }

    /// The start of the first free slot that ends after `earliest`.
    #[inline(always)]
    pub fn find(&mut self, now: Ticks, earliest: Ticks) -> Ticks {
        if earliest < self.queue.start * self.slot || earliest >= (self.queue.end + 1) * self.slot {
            let wanted = self.slot_at(earliest);
            self.queue = wanted..wanted;
        }
        let mut slot = self.queue.end;
        loop {
            let free = !*self.word(now, slot) >> (slot % 64);
            if free != 0 {
                self.queue.end = slot + u64::from(free.trailing_zeros());
                return self.queue.end * self.slot;
            }
            slot = (slot | 63) + 1;
        }
    }

    /// Books the slot that [`Self::find`] has just returned.
    #[inline(always)]
    pub fn take_found(&mut self) {
        let slot = self.queue.end;
        self.taken[(slot / 64 - self.first_word) as usize] |= 1 << (slot % 64);
        self.queue.end += 1;
    }

    /// Books every slot that overlaps a time from `now` on, whether it was free or not.
    pub fn block(&mut self, now: Ticks, time: Range<Ticks>) {
        let (mut slot, end) = (time.start / self.slot, time.end.div_ceil(self.slot));
        while slot < end {
            let count = (end - slot).min(64 - slot % 64);
            *self.word(now, slot) |= !0 >> (64 - count) << (slot % 64);
            slot += count;
        }
    }

    #[inline(always)]
    fn word(&mut self, now: Ticks, slot: u64) -> &mut u64 {
        if (slot / 64 - self.first_word) as usize >= self.taken.len() {
            self.make_room(now, slot);
        }
        &mut self.taken[(slot / 64 - self.first_word) as usize]
    }

    /// Forgets the slots before `now`, and adds some past `slot`: more for a longer backlog, which
    /// is then moved less often.
    #[cold]
    fn make_room(&mut self, now: Ticks, slot: u64) {
        const SPARE_WORDS: usize = 64;
        let word = now / self.slot / 64;
        self.taken.drain(..self.taken.len().min((word - self.first_word) as usize));
        self.first_word = word;
        let backlog = (slot / 64 - word) as usize;
        self.taken.resize(backlog + backlog / 4 + SPARE_WORDS, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timing::port::ticks;

    #[test]
    fn a_calendar_fills_gaps_and_forgets_the_past() {
        let mut bus = Calendar::new(ticks(8));
        assert_eq!(bus.book(0, 800), 800);
        assert_eq!(bus.book(0, 0), 0);
        assert_eq!(bus.book(0, 800), 808);
        assert_eq!(bus.book(1 << 30, 1 << 30), 1 << 30);
        assert_eq!(bus.taken.len(), 64, "only the spare words are left");
    }

    #[test]
    fn a_blocked_time_takes_every_slot_that_it_touches() {
        let mut bus = Calendar::new(ticks(8));
        bus.block(0, ticks(12)..ticks(1201));
        assert_eq!(bus.book(0, 0), 0);
        assert_eq!(bus.book(0, 0), 1208);
    }
}
