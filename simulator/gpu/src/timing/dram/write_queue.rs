//! The writes that a channel has accepted and not yet finished.

use super::address::Place;
use crate::timing::port::Ticks;
use crate::trace::Account;

/// Waiting writes of one pass to one row, within 64 lines. Draws do not part them: those have accounts
/// only if they are listed, and what is listed must not change the timing.
#[derive(Clone, Copy)]
pub struct Cluster {
    /// Of the first of them.
    pub place: Place,
    /// The first one's, which pays for their time on the bus.
    pub account: Account,
    pass: u32,
    pub writes: usize,
    /// A bit for each line.
    lines: u64,
}

impl Cluster {
    #[inline(always)]
    fn spans(&self, place: Place) -> bool {
        self.place.row == place.row && self.place.line / 64 == place.line / 64
    }
}

pub struct WriteQueue {
    /// The writes that have no time on the bus yet, oldest first.
    clusters: Vec<Cluster>,
    pub waiting: usize,
    /// When the last of those was accepted.
    pub accepted: Ticks,
    /// When each entry is free, in a ring. Those of the waiting writes run from `leaving` to `next`.
    departures: Box<[Ticks]>,
    leaving: usize,
    next: usize,
}

impl WriteQueue {
    pub fn new(size: u32) -> Self {
        let (clusters, waiting, accepted, leaving, next) = Default::default();
        let departures = vec![0; size as usize].into();
        Self { clusters, waiting, accepted, departures, leaving, next }
    }

    /// So many waiting writes start a batch. The rest of the queue takes writes meanwhile.
    #[inline]
    pub fn high_watermark(&self) -> usize {
        self.departures.len() - self.low_watermark()
    }

    /// Such a batch goes on until at most so many wait. More than that start one on an idle bus.
    #[inline]
    pub fn low_watermark(&self) -> usize {
        self.departures.len() / 4
    }

    /// Takes a write, and returns when there was room for it.
    #[inline(always)]
    pub fn accept(&mut self, arrival: Ticks, place: Place, account: Account, pass: u32) -> Ticks {
        let accepted = arrival.max(self.departures[self.next]);
        self.next = self.after(self.next);
        self.accepted = self.accepted.max(accepted);
        self.waiting += 1;
        let line = 1 << (place.line % 64);
        let mut newest_first = self.clusters.iter_mut().rev();
        match newest_first.find(|cluster| cluster.spans(place) && cluster.pass == pass) {
            Some(cluster) => {
                cluster.writes += 1;
                cluster.lines |= line;
            }
            None => self.clusters.push(Cluster { place, account, pass, writes: 1, lines: line }),
        }
        accepted
    }

    /// Whether a write to this line waits.
    #[inline(always)]
    pub fn holds(&self, place: Place) -> bool {
        let line = 1 << (place.line % 64);
        self.clusters.iter().any(|cluster| cluster.spans(place) && cluster.lines & line != 0)
    }

    /// Removes the next cluster of a batch: the oldest of those whose row opens first. `opening`
    /// is `None` for a row that is open, and only such rows go once at most `keep` writes wait.
    /// Each of the cluster's writes must [`Self::depart`].
    #[inline]
    pub fn take_next(
        &mut self,
        keep: usize,
        opening: impl Fn(Place) -> Option<Ticks>,
    ) -> Option<Cluster> {
        let openings = self.clusters.iter().map(|cluster| opening(cluster.place));
        let (index, opening) = openings.enumerate().min_by_key(|&(_, opening)| opening)?;
        if opening.is_some() && self.waiting <= keep {
            return None;
        }
        self.waiting -= self.clusters[index].writes;
        Some(self.clusters.remove(index))
    }

    #[inline(always)]
    pub fn depart(&mut self, time: Ticks) {
        self.departures[self.leaving] = time;
        self.leaving = self.after(self.leaving);
    }

    #[inline(always)]
    fn after(&self, entry: usize) -> usize {
        if entry + 1 == self.departures.len() { 0 } else { entry + 1 }
    }
}
