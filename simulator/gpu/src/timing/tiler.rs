//! Clips and culls primitives, and bins them into the parameter buffer or hands them to the raster
//! phase. It also writes what transform feedback captures.

use super::backing::Backing;
use super::dma::Dma;
use super::ledger::Owner;
use super::links::{Links, Unit};
use super::port::{Cycle, NEVER, Port, Ticks, ticks, ticks_each};
use crate::Description;
use crate::stats::{Counter, Track};
use crate::trace::{Class, Line, Section, Stream};

pub struct Tiler {
    port: Port,
    writer: Dma,
    /// For positions that shaders have written.
    reader: Dma,
    per_primitive: Ticks,
    per_clip: Ticks,
    per_entry: Ticks,
    line_bytes: u64,
    /// How far it may run ahead of a raster phase that it hands triangles to.
    lead: u32,
    /// The first line of the parameter buffer, and the bytes in each of its sections.
    buffer: Line,
    written: [u64; Section::ALL.len()],
}

impl Tiler {
    pub fn new(gpu: &Description) -> Self {
        Self {
            port: Port::default(),
            writer: Dma::new(gpu, true),
            reader: Dma::new(gpu, true),
            per_primitive: ticks_each(gpu.tiler.triangles_per_cycle),
            per_clip: ticks(gpu.tiler.clip_cycles),
            per_entry: ticks_each(gpu.tiler.entries_per_cycle),
            line_bytes: gpu.line_bytes.into(),
            lead: gpu.raster.prefetch,
            buffer: 0,
            written: [0; _],
        }
    }

    /// Starts to fill the parameter buffer that begins at this line.
    pub fn start(&mut self, buffer: Line) {
        (self.buffer, self.written) = (buffer, [0; _]);
    }

    /// The lines that so many more bytes of a section begin.
    fn append(&mut self, section: Section, bytes: u32) -> Stream {
        let written = &mut self.written[section as usize];
        let first = written.div_ceil(self.line_bytes);
        *written += u64::from(bytes);
        let lines = (written.div_ceil(self.line_bytes) - first) as u32;
        let first = section.line(self.buffer, first as u32);
        Stream::over(Class::Parameters, first..first + lines)
    }

    /// Reads the lines that are so far from the end of the positions, and returns when that is done.
    fn read_back(&mut self, now: Cycle, lines: &[u32], owner: Owner, from: &mut Backing) -> Cycle {
        let end = self.written[Section::Vertices as usize].div_ceil(self.line_bytes) as u32;
        lines.iter().fold(now, |done, &back| {
            let first = Section::Vertices.line(self.buffer, end.wrapping_sub(back));
            let stream = Stream::over(Class::Parameters, first..first + 1);
            done.max(self.reader.read(now, stream, owner, from))
        })
    }
}

impl Unit for Tiler {
    #[inline]
    fn wake(&self, links: &Links) -> Cycle {
        let has_room = links.triangles_waiting < self.lead;
        if has_room { links.shaded.ready_at().max(self.port.free_at()) } else { NEVER }
    }

    fn step(&mut self, now: Cycle, links: &mut Links, backing: &mut Backing) {
        let &mut (account, ref binning) = links.shaded.front_mut();
        let setup = self.per_primitive * u64::from(binning.primitives)
            + self.per_clip * u64::from(binning.clipped);
        let listing = self.per_entry * u64::from(binning.entries);
        let duration = setup.max(listing);
        let cycles = self.port.take(now, duration);
        let mut written = now;
        if !binning.read_back.is_empty() {
            written = self.read_back(now, &binning.read_back, account.into(), backing);
            self.port.hold(written);
        }
        for (section, bytes) in Section::ALL.into_iter().zip(binning.bytes) {
            if bytes == 0 {
                continue;
            }
            let stream = self.append(section, bytes);
            written = written.max(self.writer.write(now, stream, account.into(), backing));
        }
        for lines in binning.captured.iter().filter(|lines| !lines.is_empty()) {
            let stream = Stream::over(Class::Feedback, lines.start..lines.end);
            written = written.max(self.writer.write(now, stream, account.into(), backing));
        }
        self.port.hold(self.writer.free_at());
        links.geometry_done = links.geometry_done.max(written).max(cycles.end);
        if binning.handed_on != 0 {
            links.set_up.push(cycles.end, || binning.handed_on);
            links.triangles_waiting += binning.handed_on;
        }

        let ledger = &mut backing.ledger;
        ledger.work(account, (Track::Tiler, Counter::TilerBusy), cycles, duration);
        ledger.add(account, Counter::VerticesReferenced, binning.corners);
        ledger.add(account, Counter::PrimitivesAssembled, binning.primitives);
        ledger.add(account, Counter::PrimitivesCulled, binning.culled);
        ledger.add(account, Counter::PrimitivesDropped, binning.dropped);
        ledger.add(account, Counter::PrimitivesClipped, binning.clipped);
        ledger.add(account, Counter::ParameterBytes, binning.bytes.iter().sum::<u32>());
        ledger.add(account, Counter::ParameterBytesSaved, binning.saved);
        ledger.add(account, Counter::ListEntries, binning.entries);
        links.shaded.advance();
    }
}
