//! Clips and culls primitives, and bins them into the parameter buffer or hands them to the raster
//! phase.

use super::cache::Backing;
use super::dma::Dma;
use super::links::{Links, Unit};
use super::port::{Cycle, NEVER, Port, Ticks, ticks, ticks_each};
use crate::Description;
use crate::stats::{Counter, Track};
use crate::trace::{Class, Line, Stream};

/// The parameter buffer is written from here on, which is apart from every block.
const FIRST_LINE: Line = 3 << 28;
const LINES: u64 = 1 << 27;

pub struct Tiler {
    port: Port,
    writer: Dma,
    per_primitive: Ticks,
    per_clip: Ticks,
    per_entry: Ticks,
    line_bytes: u64,
    /// How far it may run ahead of a raster phase that it hands triangles to.
    lead: u32,
    written: u64,
}

impl Tiler {
    pub fn new(gpu: &Description) -> Self {
        Self {
            port: Port::default(),
            writer: Dma::new(gpu, true),
            per_primitive: ticks_each(gpu.tiler.triangles_per_cycle),
            per_clip: ticks(gpu.tiler.clip_cycles),
            per_entry: ticks_each(gpu.tiler.entries_per_cycle),
            line_bytes: gpu.line_bytes.into(),
            lead: gpu.raster.prefetch,
            written: 0,
        }
    }

    /// The lines that so many more bytes begin.
    fn append(&mut self, bytes: u32) -> Stream {
        let first = self.written.div_ceil(self.line_bytes);
        self.written += u64::from(bytes);
        let lines = (self.written.div_ceil(self.line_bytes) - first) as u32;
        Stream { class: Class::Parameters, first: FIRST_LINE + (first % LINES) as Line, lines }
    }
}

impl Unit for Tiler {
    #[inline]
    fn wake(&self, links: &Links) -> Cycle {
        let has_room = links.triangles_waiting < self.lead;
        if has_room { links.shaded.ready_at().max(self.port.free_at()) } else { NEVER }
    }

    fn step(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) {
        let (account, binning) = links.shaded.pop();
        let setup = self.per_primitive * u64::from(binning.primitives)
            + self.per_clip * u64::from(binning.clipped);
        let listing = self.per_entry * u64::from(binning.entries);
        let duration = setup.max(listing);
        let cycles = self.port.take(now, duration);
        let stream = self.append(binning.bytes);
        let written = self.writer.send(now, stream, account.into(), backing);
        self.port.hold(self.writer.free_at());
        links.geometry_done = links.geometry_done.max(written).max(cycles.end);
        if binning.handed_on != 0 {
            links.set_up.push(cycles.end, binning.handed_on);
            links.triangles_waiting += binning.handed_on;
        }

        let ledger = &mut backing.ledger;
        ledger.work(account, (Track::Tiler, Counter::TilerBusy), cycles, duration);
        ledger.add(account, Counter::VerticesReferenced, binning.corners);
        ledger.add(account, Counter::PrimitivesAssembled, binning.primitives);
        ledger.add(account, Counter::PrimitivesCulled, binning.culled);
        ledger.add(account, Counter::PrimitivesClipped, binning.clipped);
        ledger.add(account, Counter::ParameterBytes, binning.bytes);
    }
}
