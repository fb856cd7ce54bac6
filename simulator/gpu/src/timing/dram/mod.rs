//! The memory and its controller, as `docs/dram.md` describes them.
//!
//! This file maps lines to channels, counts bytes, and converts between cycles and the *service
//! time* of `refresh.rs`, in which the other files work.

mod address;
mod bank;
mod channel;
mod read_queue;
mod refresh;
#[cfg(test)]
mod tests;
mod write_queue;

use self::address::AddressMap;
use self::channel::{Channel, Context};
use self::refresh::Refresh;
use super::ledger::{Ledger, Owner};
use super::port::{Cycle, Ticks, ticks_each};
use crate::stats::Counter;
use crate::trace::{Account, Class, Line};
use crate::{Description, description};

/// One line's worth of traffic.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub line: Line,
    pub class: Class,
    pub write: bool,
    pub owner: Owner,
}

pub struct Dram {
    figures: description::Dram,
    addresses: AddressMap,
    channels: Vec<Channel>,
    refresh: Refresh,
    /// What a line takes of the whole bus.
    line_time: Ticks,
    line_bytes: u64,
    /// The present cycle; no request arrives before it.
    pub now: Cycle,
    /// The last value of `now`, with its service time.
    converted: (Cycle, Ticks),
    /// The sum of the channels' occupied times, up to the last drain.
    occupied_before: Ticks,
    /// The latest reads and the latest writes, which the ledger has yet to hear of.
    uncounted: [Alike; 2],
}

/// So many lines in a row that go to the same counters.
#[derive(Clone, Copy, Default)]
struct Alike {
    class: Class,
    owner: Owner,
    lines: u64,
}

impl Dram {
    pub fn new(gpu: &Description) -> Self {
        let line_time = ticks_each(gpu.dram.bytes_per_cycle / f64::from(gpu.line_bytes));
        Self {
            figures: gpu.dram.clone(),
            addresses: AddressMap::new(gpu),
            channels: idle_channels(&gpu.dram, line_time),
            refresh: Refresh::new(&gpu.dram, 0),
            line_time,
            line_bytes: gpu.line_bytes.into(),
            now: 0,
            converted: (0, 0),
            occupied_before: 0,
            uncounted: Default::default(),
        }
    }

    /// Returns when a read's data is back, or a write has been accepted.
    #[inline(always)]
    pub fn access(&mut self, arrival: Cycle, request: Request, ledger: &mut Ledger) -> Cycle {
        let Request { line, class, write, owner: Owner { account, tile } } = request;
        match write {
            true => self.serve::<true>(arrival, (line, account), class, tile, ledger),
            false => self.serve::<false>(arrival, (line, account), class, tile, ledger),
        }
    }

    /// It takes the request apart, so that it is passed in registers.
    #[inline(never)]
    fn serve<const WRITE: bool>(
        &mut self,
        arrival: Cycle,
        (line, account): (Line, Account),
        class: Class,
        tile: Option<u32>,
        ledger: &mut Ledger,
    ) -> Cycle {
        let request = Request { line, class, write: WRITE, owner: Owner { account, tile } };
        let latest = &self.uncounted[usize::from(WRITE)];
        if latest.class != class || latest.owner != request.owner {
            self.count(WRITE, ledger);
            self.uncounted[usize::from(WRITE)] = Alike { class, owner: request.owner, lines: 0 };
        }
        self.uncounted[usize::from(WRITE)].lines += 1;
        ledger.note_request(arrival, request.line, request.write);
        let (channel, place) = self.addresses.locate(request.line);
        let channel = &mut self.channels[channel];
        if self.converted.0 != self.now {
            self.converted = (self.now, self.refresh.service_time(self.now));
        }
        let now = self.converted.1;
        let arrived = self.refresh.service_time(arrival).max(now);
        let mut context = Context { now, refresh: &mut self.refresh, ledger };
        if request.write {
            let accepted = channel.write(arrived, place, account, &mut context);
            if accepted == arrived { arrival } else { self.refresh.cycle(accepted) }
        } else {
            let end = channel.read(arrived, place, account, &mut context);
            self.refresh.cycle(end) + Cycle::from(self.figures.latency)
        }
    }

    /// Finishes and counts every request so far, and returns when that is done: `now` at the earliest.
    ///
    /// The memory starts afresh in that cycle, so that what follows does not depend on what went
    /// before. It serves no later request sooner.
    pub fn drain(&mut self, now: Cycle, ledger: &mut Ledger) -> Cycle {
        self.count(false, ledger);
        self.count(true, ledger);
        let service_now = self.refresh.service_time(now);
        let mut context = Context { now: service_now, refresh: &mut self.refresh, ledger };
        let end = self.channels.iter_mut().filter_map(|channel| channel.finish(&mut context)).max();
        let done = match end {
            Some(end) => now.max(self.refresh.cycle(end) + Cycle::from(self.figures.latency)),
            None => now.max(self.refresh.origin),
        };
        self.occupied_before += self.channels.iter().map(|channel| channel.occupied).sum::<Ticks>();
        self.channels = idle_channels(&self.figures, self.line_time);
        self.refresh = Refresh::new(&self.figures, done);
        self.converted = (done, 0);
        done
    }

    /// For how long requests have kept the bus from others, since the machine was made. It is the
    /// mean over the channels, and leaves out refresh and the writes that are still queued.
    pub fn occupied(&self) -> Ticks {
        let since = self.channels.iter().map(|channel| channel.occupied).sum::<Ticks>();
        (self.occupied_before + since) / self.channels.len() as Ticks
    }

    /// Takes the bus for so long from `now` on, for work that has been counted elsewhere.
    /// [`Self::drain`] does not wait for such work.
    pub fn occupy(&mut self, now: Cycle, duration: Ticks) {
        let [now, from] = [self.now, now].map(|cycle| self.refresh.service_time(cycle));
        for channel in &mut self.channels {
            channel.occupy(now, from.max(now), duration);
        }
    }

    /// Writes down the traffic of the latest reads or writes.
    #[inline(always)]
    fn count(&mut self, write: bool, ledger: &mut Ledger) {
        let Alike { class, owner, lines } = std::mem::take(&mut self.uncounted[usize::from(write)]);
        if lines == 0 {
            return;
        }
        let ((total, class), bytes) = (traffic_counters(class, write), lines * self.line_bytes);
        let counters = ledger.counters(owner.account);
        counters[total] += bytes;
        counters[class] += bytes;
        counters[Counter::DramBusy] += lines * self.line_time;
        ledger.add_to_tile(owner, |map| &mut map.dram_bytes, bytes);
    }
}

fn idle_channels(figures: &description::Dram, line_time: Ticks) -> Vec<Channel> {
    let burst = line_time * Ticks::from(figures.channels);
    (0..figures.channels).map(|_| Channel::new(figures, burst)).collect()
}

#[inline(always)]
fn traffic_counters(class: Class, write: bool) -> (Counter, Counter) {
    use Counter::*;
    let (read, written) = match class {
        // Nothing writes lines of these three classes, and nothing reads those of the next two.
        Class::Commands => return (DramReadBytes, ReadCommands),
        Class::Vertices => return (DramReadBytes, ReadVertices),
        Class::Uniforms => return (DramReadBytes, ReadUniforms),
        Class::Feedback => return (DramWriteBytes, WriteFeedback),
        Class::Queries => return (DramWriteBytes, WriteQueries),
        Class::Copies => (ReadCopies, WriteCopies),
        Class::Parameters => (ReadParameters, WriteParameters),
        Class::Textures => (ReadTextures, WriteTextures),
        Class::Depth => (ReadDepth, WriteDepth),
        Class::Color => (ReadColor, WriteColor),
        Class::Arrays => (ReadArrays, WriteArrays),
        Class::Host => (ReadBack, WriteUploads),
        Class::Techniques => (ReadTechniques, WriteTechniques),
    };
    if write { (DramWriteBytes, written) } else { (DramReadBytes, read) }
}
