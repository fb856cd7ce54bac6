//! Stores finished tiles, and gives their buffers back.

use super::backing::Backing;
use super::dma::Dma;
use super::ledger::Owner;
use super::links::{Links, RasterLinks, Unit, WriteBack};
use super::port::{Cycle, NEVER, Port, Ticks, ticks_each};
use crate::Description;
use crate::stats::{Counter, Track};
use crate::trace::Stream;

/// A longer store is sent in parts, so that DRAM can put other units' reads between them.
const MOST_LINES: u32 = 8;
/// In pixels a cycle. The key may be as near to 0 as it likes, and times must not overflow.
const SLOWEST_READ_OUT: f64 = 0.001;

pub struct WriteBackEngine {
    pipeline: usize,
    writer: Dma,
    line_bytes: u32,
    /// Tile memory's port, and what a pixel takes there.
    reader: Port,
    per_pixel: Ticks,
    /// How much of the present tile's read-out no store has run beside.
    unmatched: Ticks,
    /// When the previous tile's last write was done, or the raster phase began.
    pub previous_end: Cycle,
    /// When the stores so far are done.
    stored: Cycle,
}

impl WriteBackEngine {
    pub fn new(pipeline: usize, gpu: &Description) -> Self {
        Self {
            pipeline,
            writer: Dma::new(gpu, gpu.tiles_through_l2),
            line_bytes: gpu.line_bytes,
            reader: Port::default(),
            per_pixel: ticks_each(gpu.raster.tile_pixels_per_cycle.max(SLOWEST_READ_OUT)),
            unmatched: 0,
            previous_end: 0,
            stored: 0,
        }
    }
}

#[inline(always)]
fn next_part(own: &mut RasterLinks) -> (Owner, WriteBack) {
    match own.write_backs.front_mut() {
        (owner, WriteBack::Store(rest)) if rest.lines > MOST_LINES => {
            let part = Stream { lines: MOST_LINES, ..*rest };
            (rest.first, rest.lines) = (rest.first + MOST_LINES, rest.lines - MOST_LINES);
            (*owner, WriteBack::Store(part))
        }
        _ => own.write_backs.pop(),
    }
}

impl Unit for WriteBackEngine {
    #[inline(always)]
    fn wake(&self, links: &Links) -> Cycle {
        let own = &links.pipelines[self.pipeline];
        if own.write_backs.is_empty() {
            return NEVER;
        }
        let ready = own.write_backs.ready_at().max(self.writer.free_at());
        match own.write_backs.front() {
            Some((_, WriteBack::ReadOut(_))) => ready.max(self.reader.free_at()),
            _ => ready,
        }
    }

    fn step(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) {
        let own = &mut links.pipelines[self.pipeline];
        match next_part(own) {
            (owner, WriteBack::ReadOut(pixels)) => {
                self.unmatched = self.per_pixel * u64::from(pixels);
                let cycles = self.reader.take(now, self.unmatched);
                self.stored = self.stored.max(cycles.end);
                backing.ledger.mark(owner.account, Track::WriteBack, cycles);
            }
            (owner, WriteBack::Store(stream)) => {
                self.stored = self.stored.max(self.writer.write(now, stream, owner, backing));
                let bytes = owner.tile.map_or(0, |_| stream.tile_bytes(self.line_bytes));
                backing.ledger.add(owner.account, Counter::TileBytes, bytes);
                let duration = self.writer.line * u64::from(stream.lines);
                self.unmatched = self.unmatched.saturating_sub(duration);
                let work = (Track::WriteBack, Counter::WriteBackBusy);
                backing.ledger.work(owner.account, work, now..self.stored, duration);
            }
            (_, WriteBack::Wait) => self.stored = self.stored.max(now),
            (owner, WriteBack::End) => {
                self.stored = self.stored.max(now);
                let unmatched = std::mem::take(&mut self.unmatched);
                backing.ledger.add(owner.account, Counter::WriteBackBusy, unmatched);
                own.tile_buffers.give_back(self.stored);
                let delay = self.stored - std::mem::replace(&mut self.previous_end, self.stored);
                backing.ledger.add_to_tile(owner, |map| &mut map.cycles, delay);
            }
        }
        links.raster_done = links.raster_done.max(self.stored);
    }
}
