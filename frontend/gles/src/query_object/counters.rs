//! The driver's queries, of which query objects are made.
//!
//! All contexts share one stream, in which a driver's query counts every draw. So an occlusion
//! query has a counter for each run of its own context's draws.

use tilepipe_pipe::{QueryId, QueryKind};

use crate::{
    device::Driver,
    error::{Result, out_of_memory},
};

#[derive(Default)]
pub(crate) struct Counters {
    next_id: u32,
    /// The one that counts samples now.
    counting: Option<QueryId>,
}

impl Driver {
    fn begin_counter(&mut self, kind: QueryKind) -> Result<QueryId> {
        let id = QueryId(self.counters.next_id);
        self.counters.next_id =
            id.0.checked_add(1).ok_or(out_of_memory("no query ids are left"))?;
        let outcome = self.pipe.begin_query(id, kind, 0);
        self.accept(outcome, "the driver cannot begin the query").map(|()| id)
    }

    pub(super) fn take_timestamp(&mut self) -> Result<QueryId> {
        self.begin_counter(QueryKind::Timestamp).inspect(|&id| self.pipe.end_query(id))
    }

    /// Makes the next draw count for the occlusion query that has these counters, or for none.
    #[inline]
    pub(super) fn count_samples_for(&mut self, counters: Option<&mut Vec<QueryId>>) -> Result {
        let Some(counters) = counters else {
            self.stop_counting();
            return Ok(());
        };
        if !self.is_counting_for(counters) {
            self.stop_counting();
            self.counters.counting = Some(self.begin_counter(QueryKind::SamplesPassed)?);
            counters.extend(self.counters.counting);
        }
        Ok(())
    }

    fn is_counting_for(&self, counters: &[QueryId]) -> bool {
        self.counters.counting.is_some_and(|id| counters.last() == Some(&id))
    }

    /// Makes the next draw count for no query.
    #[inline]
    pub fn stop_counting(&mut self) {
        if let Some(id) = self.counters.counting.take() {
            self.pipe.end_query(id);
        }
    }

    pub(super) fn end_counters(&mut self, counters: &[QueryId]) {
        if self.is_counting_for(counters) {
            self.stop_counting();
        }
    }

    /// Waits for the work that it counts.
    pub(super) fn read_counter(&mut self, id: QueryId) -> Result<u64> {
        let outcome = self.pipe.read_query(id);
        self.accept(outcome, "the driver cannot read the query")
    }

    pub(super) fn free_counters(&mut self, counters: &[QueryId]) {
        self.end_counters(counters);
        counters.iter().for_each(|&id| self.pipe.destroy_query(id));
    }
}
