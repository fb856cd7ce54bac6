//! The buffers and queries that the GPU writes, and the program's waits for them.

use super::phase::{Job, Work};
use super::{Gpu, Use};
use crate::datapath::transfer::Transfer;
use crate::stats::Counter;
use crate::{Block, Bytes};

/// What the program waits for.
#[derive(Clone, Copy)]
enum Stall {
    Query,
    Buffer,
}

impl Gpu {
    /// Has the program wait, if work that has been submitted has yet to write this block. That
    /// ends any open pass.
    pub fn await_writes(&mut self, block: Block) {
        self.stall_for(Bytes { block, offset: 0, size: 0 }, Stall::Buffer);
    }

    /// [`Gpu::await_writes`], and then the processor reads a range of a buffer.
    pub fn read_bytes(&mut self, bytes: Bytes) -> &[u8] {
        self.stall_for(bytes, Stall::Buffer);
        &self.memory.bytes(bytes.block)[bytes.range()]
    }

    /// The same for the number in a query's block.
    pub fn read_query(&mut self, block: Block) -> u64 {
        self.stall_for(Bytes { block, offset: 0, size: size_of::<u64>() }, Stall::Query);
        self.memory.query(block)
    }

    /// That number, with the samples of all draws so far, those of open passes included. This
    /// takes no simulated time, and changes no count.
    pub fn inspect_query(&mut self, block: Block) -> u64 {
        if self.use_of(block) != Use::Idle {
            self.draw_ahead();
        }
        let Self { open, aside, memory, workers, .. } = self;
        let passes = open.iter_mut().chain(aside.iter_mut().map(|(_, open)| open));
        let counting = passes.filter(|open| open.render.counted.contains(&block));
        let counts = counting.map(|open| open.preview.count(&open.render, block, memory, workers));
        counts.fold(0, u64::wrapping_add).wrapping_add(memory.query(block))
    }

    fn stall_for(&mut self, read: Bytes, stall: Stall) {
        let stalls = self.unawaited.contains(&read.block)
            || self.still_used.contains(&(read.block, Use::Target));
        let start = self.timing.as_ref().map_or(0, |timing| timing.cycles_waited());
        if stalls {
            self.wait();
        }
        if self.is_timed && read.size != 0 {
            self.uploads.add(self.memory.lines_of(read), false);
            self.bound_uploads();
        }
        if stalls {
            self.finish_uploads();
            let counters = match stall {
                Stall::Query => [Counter::QueryStalls, Counter::QueryStallCycles],
                Stall::Buffer => [Counter::BufferStalls, Counter::BufferStallCycles],
            };
            self.timing.iter_mut().for_each(|timing| timing.count_stall(counters, start));
        }
    }

    pub(super) fn copy_bytes(&mut self, from: Bytes, to: Bytes) {
        let bytes = self.memory.bytes(from.block)[from.range()].to_vec();
        self.memory.bytes_mut(to.block)[to.range()].copy_from_slice(&bytes);
        self.transfer(Transfer::Bytes([from, to]));
        self.unawaited.insert(to.block);
    }

    pub(super) fn timestamp(&mut self, block: Block) {
        self.end_pass();
        self.queue(Job::free(Work::Timestamp(block)));
        self.unawaited.insert(block);
    }

    /// Writes the time at which the work so far is done. It is never 0.
    pub(super) fn write_time(&mut self, block: Block) {
        let cycles = self.timing.as_mut().map_or(0, |timing| timing.cycles_worked());
        let microseconds = self.time_us + cycles as f64 / self.description.clock_mhz;
        self.memory.add_to_query(block, (1e3 * microseconds) as u64 + 1);
    }
}
