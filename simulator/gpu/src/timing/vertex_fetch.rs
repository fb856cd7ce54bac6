//! Reads indices and attributes, and sends vertex warps to the cores.

use std::collections::VecDeque;

use super::backing::Backing;
use super::cache::Cache;
use super::dma::Dma;
use super::links::{Launch, Links, Ticket, Unit};
use super::port::{Cycle, NEVER, Port, Ticks, ticks_each};
use crate::Description;
use crate::stats::{Counter, Track};
use crate::technique::Holds;
use crate::trace::{Account, Class, GeometryWork, HostAccess, Packet};

pub struct VertexFetch {
    port: Port,
    pub cache: Cache,
    /// The processor's way to memory. Its uploads take their turn here, between the draws that read
    /// the old bytes and the new.
    host: Dma,
    per_attribute: Ticks,
    in_flight: usize,
    /// Warps of varyings, each with how many packets the tiler must have taken before it starts.
    held: VecDeque<(usize, Packet)>,
}

impl VertexFetch {
    pub fn new(gpu: &Description) -> Self {
        let counters = [Counter::VertexCacheHits, Counter::VertexCacheMisses];
        Self {
            port: Port::default(),
            cache: Cache::new(&gpu.vertex_cache, gpu, counters),
            host: Dma::new(gpu, false),
            per_attribute: ticks_each(gpu.vertex.attributes_per_cycle),
            in_flight: gpu.vertex.warps_in_flight as usize,
            held: VecDeque::new(),
        }
    }

    pub fn holds_any(&self) -> bool {
        !self.held.is_empty()
    }

    /// Whether the tiler has found the primitives of the first held warp visible.
    #[inline]
    fn is_asked_for_varyings(&self, links: &Links) -> bool {
        let taken = links.shaded.next_number() - links.shaded.len();
        self.held.front().is_some_and(|&(needed, _)| needed <= taken)
    }

    /// The packet to work on, unless the next must be held.
    fn take(&mut self, links: &mut Links) -> Option<Packet> {
        if self.is_asked_for_varyings(links) {
            return self.held.pop_front().map(|(_, packet)| packet);
        }
        let packet = links.decoded.pop();
        if !matches!(packet.work, GeometryWork::Varyings { .. }) {
            return Some(packet);
        }
        self.held.push_back((links.shaded.next_number(), packet));
        None
    }

    /// Makes an access for the processor. Returns when it can make another, and when this is done.
    pub fn serve_host(
        &mut self,
        now: Cycle,
        HostAccess { stream, write }: HostAccess,
        account: Account,
        backing: &mut Backing,
    ) -> (Cycle, Cycle) {
        let done = if write {
            self.cache.forget(stream.range());
            self.host.write(now, stream, account.into(), backing)
        } else {
            self.host.read(now, stream, account.into(), backing)
        };
        backing.ledger.add(account, Counter::HostBusy, self.host.line * u64::from(stream.lines));
        (self.host.free_at().max(now), done)
    }
}

impl Unit for VertexFetch {
    #[inline]
    fn wake(&self, links: &Links) -> Cycle {
        if self.is_asked_for_varyings(links) {
            return if links.shaded.len() < self.in_flight { self.port.free_at() } else { NEVER };
        }
        let has_room = match links.decoded.front() {
            Some(Packet { work: GeometryWork::Barrier, .. }) => links.shaded.is_empty(),
            _ => links.shaded.len() < self.in_flight,
        };
        if has_room { links.decoded.ready_at().max(self.port.free_at()) } else { NEVER }
    }

    fn step(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) {
        let Some(Packet { account, work, binning }) = self.take(links) else { return };
        let shaded = match work {
            GeometryWork::Varyings { .. } => Counter::VerticesCompleted,
            _ => Counter::VerticesShaded,
        };
        let number = links.shaded.push(NEVER, || (account, binning));
        let (ready, warp, scripts, ticket) = match work {
            GeometryWork::Command(_) | GeometryWork::Rest => {
                return links.shaded.complete(number, now);
            }
            GeometryWork::Unit(holds, work) => {
                let done = backing.run_unit(now, work, None);
                links.geometry_done = links.geometry_done.max(done);
                return links
                    .shaded
                    .complete(number, if holds == Holds::Start { done } else { now });
            }
            GeometryWork::Barrier => {
                self.port.hold(links.geometry_done);
                self.cache.snoop(&backing.levels.written);
                backing.ledger.add(account, Counter::FeedbackBarriers, 1u64);
                return links.shaded.complete(number, now);
            }
            GeometryWork::Host(access) => {
                let (free, done) = self.serve_host(now, access, account, backing);
                links.uploaded.extend(access.write.then_some(access.stream));
                self.port.hold(free);
                return links.shaded.complete(number, done);
            }
            GeometryWork::Preamble(warp, scripts) => {
                links.open_preambles.push(number);
                (now, warp, scripts, Ticket::Preamble(number))
            }
            GeometryWork::Indices(scripts, lines) => {
                let lines = &scripts.words[lines.range()];
                let read = self.cache.read(now, lines, Class::Vertices, account.into(), backing);
                self.port.hold(self.cache.free_at());
                return links.shaded.complete(number, read);
            }
            GeometryWork::Vertices { warp, scripts, lines, attributes }
            | GeometryWork::Varyings { warp, scripts, lines, attributes } => {
                let lines = &scripts.words[lines.range()];
                let read = self.cache.read(now, lines, Class::Vertices, account.into(), backing);
                let duration = self.per_attribute * u64::from(attributes);
                let cycles = self.port.take(now, duration);
                self.port.hold(self.cache.free_at());
                let ready = read.max(cycles.end);
                let work = (Track::VertexFetch, Counter::VertexFetchBusy);
                backing.ledger.work(account, work, cycles, duration);
                backing.ledger.add(account, shaded, warp.lanes);
                (ready, warp, scripts, Ticket::Vertices(number))
            }
        };
        let queue = match ticket {
            Ticket::Preamble(_) => &mut links.preamble_launches,
            _ => &mut links.vertex_launches,
        };
        queue.push(ready, || Launch { warp, scripts: Some(scripts), tile: None, ticket });
    }
}
