//! Reads commands, and cuts draws into vertex warps.

use super::backing::Backing;
use super::dma::Dma;
use super::links::{Links, Unit};
use super::port::{Cycle, NEVER, Port, Ticks, ticks};
use crate::Description;
use crate::stats::{Counter, Track};
use crate::trace::{Account, GeometryWork};

const WORK: (Track, Counter) = (Track::Command, Counter::CommandBusy);

pub struct CommandProcessor {
    port: Port,
    reader: Dma,
    per_draw: Ticks,
    per_render: Ticks,
    queue: usize,
}

impl CommandProcessor {
    pub fn new(gpu: &Description) -> Self {
        Self {
            port: Port::default(),
            reader: Dma::new(gpu, false),
            per_draw: ticks(gpu.command.cycles_per_draw),
            per_render: ticks(gpu.command.cycles_per_render),
            queue: gpu.command.queue as usize,
        }
    }

    /// Sets a raster phase going, and returns when it starts.
    pub fn start_render(&mut self, now: Cycle, pass: Account, backing: &mut Backing) -> Cycle {
        let cycles = self.port.take(now, self.per_render);
        backing.ledger.work(pass, WORK, cycles.clone(), self.per_render);
        cycles.end
    }
}

impl Unit for CommandProcessor {
    #[inline]
    fn wake(&self, links: &Links) -> Cycle {
        let can_act = !links.packets.is_empty() && links.decoded.len() < self.queue;
        if can_act { self.port.free_at() } else { NEVER }
    }

    fn step(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) {
        let Some(packet) = links.packets.pop_front() else { return };
        let mut ready = now;
        if let GeometryWork::Command(stream) = packet.work {
            let cycles = self.port.take(now, self.per_draw);
            let read = self.reader.read(now, stream, packet.account.into(), backing);
            self.port.hold(self.reader.free_at());
            ready = read + (cycles.end - cycles.start);
            backing.ledger.work(packet.account, WORK, cycles, self.per_draw);
        }
        links.decoded.push(ready, || packet);
    }
}
