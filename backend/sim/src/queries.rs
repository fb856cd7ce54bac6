//! Queries. The GPU writes the results of those that count samples and time to its memory.

use std::collections::BTreeMap;

use tilepipe_gpu::{Block, Command};
use tilepipe_pipe::{Caps, Error, Framebuffer, QueryId, QueryKind, Tallies};

use crate::batches::Batch;
use crate::context::Context;

#[derive(Default)]
pub struct Queries {
    /// Those whose results the driver knows by itself.
    pub tallies: Tallies,
    /// The others, each with the block that the GPU adds to and the count that it started from.
    results: BTreeMap<QueryId, (Block, u64)>,
    /// Those that count the samples of the next draw.
    pub counting: BTreeMap<QueryId, Block>,
    /// The timestamps that come after all open batches.
    timestamps: Vec<Block>,
}

impl Queries {
    pub fn end(&mut self, id: QueryId) {
        self.counting.remove(&id);
        if !self.results.contains_key(&id) {
            self.tallies.end(id);
        }
    }
}

impl Context {
    pub fn start_query(&mut self, id: QueryId, kind: QueryKind, start: u64) -> Result<(), Error> {
        let counts_samples = match kind {
            QueryKind::SamplesPassed => true,
            QueryKind::Timestamp if start == 0 => false,
            QueryKind::Timestamp | QueryKind::Primitives => {
                return self.queries.tallies.begin(id, kind, start, Caps::common().features);
            }
        };
        let block = self.allocate(size_of::<u64>(), u64::from(id.0) | 2 << 32)?;
        self.queries.results.insert(id, (block, start));
        match counts_samples {
            true => _ = self.queries.counting.insert(id, block),
            false => self.queries.timestamps.push(block),
        }
        Ok(())
    }

    /// Submits the timestamps that wait, after the work before them. This is put off until more
    /// work comes, so that the batches can still take discards and resolves. If that work goes to
    /// the framebuffer `next`, its batch stays open if it has only been cleared.
    pub fn submit_timestamps(&mut self, next: Option<Framebuffer>) {
        if self.queries.timestamps.is_empty() {
            return;
        }
        self.flush_if(|batch: &Batch| batch.has_draws || Some(batch.framebuffer) != next);
        self.select_none();
        for block in std::mem::take(&mut self.queries.timestamps) {
            self.gpu.submit(Command::Timestamp(block));
        }
    }

    pub fn query_result(&mut self, id: QueryId) -> u64 {
        let Some(&(block, start)) = self.queries.results.get(&id) else {
            return self.queries.tallies.read(id);
        };
        if self.queries.timestamps.contains(&block) {
            self.submit_timestamps(None);
        }
        self.flush_if(|batch| batch.queries.contains(&id));
        self.select_none();
        self.gpu.read_query(block).wrapping_add(start)
    }

    pub fn count_so_far(&mut self, id: QueryId) -> u64 {
        match self.queries.results.get(&id) {
            Some(&(block, start)) => self.gpu.inspect_query(block).wrapping_add(start),
            None => self.queries.tallies.read(id),
        }
    }

    pub fn free_query(&mut self, id: QueryId) {
        self.queries.tallies.destroy(id);
        self.queries.counting.remove(&id);
        if let Some((block, _)) = self.queries.results.remove(&id) {
            self.queries.timestamps.retain(|&waiting| waiting != block);
            self.gpu.free(block);
        }
    }
}
