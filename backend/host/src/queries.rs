//! Queries. Threads count samples and take times as they work, so only reading a result waits.

use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;
use tilepipe_pipe::{Error, Features, QueryId, QueryKind, Tallies};

use crate::recorder::Recorder;
use crate::state::Counter;

/// A query whose result comes from passes.
struct Deferred {
    result: Counter,
    /// The last pass that changes the result, once it has ended.
    last_pass: Option<u64>,
}

#[derive(Default)]
pub struct Queries {
    /// Those whose results are known when a call returns.
    pub tallies: Tallies,
    deferred: FxHashMap<QueryId, Deferred>,
}

impl Queries {
    pub fn begin(
        &mut self,
        recorder: &mut Recorder,
        id: QueryId,
        kind: QueryKind,
        start: u64,
    ) -> Result<(), Error> {
        let result = Counter::new(start.into());
        let last_pass = match kind {
            QueryKind::Timestamp if start == 0 => Some(recorder.take_time(result.clone())),
            QueryKind::SamplesPassed => {
                recorder.start_counting(result.clone());
                None
            }
            QueryKind::Primitives | QueryKind::Timestamp => {
                return self.tallies.begin(id, kind, start, Features::all());
            }
        };
        self.deferred.insert(id, Deferred { result, last_pass });
        Ok(())
    }

    pub fn end(&mut self, recorder: &mut Recorder, id: QueryId) {
        match self.deferred.get_mut(&id) {
            Some(query) => {
                recorder.stop_counting(&query.result);
                query.last_pass.get_or_insert(recorder.newest_pass());
            }
            None => self.tallies.end(id),
        }
    }

    pub fn read(&self, recorder: &mut Recorder, id: QueryId) -> u64 {
        let Some(query) = self.deferred.get(&id) else { return self.tallies.read(id) };
        recorder.wait_for(query.last_pass.unwrap_or(recorder.newest_pass()));
        query.result.load(Relaxed)
    }

    pub fn destroy(&mut self, recorder: &mut Recorder, id: QueryId) {
        match self.deferred.remove(&id) {
            Some(query) => recorder.stop_counting(&query.result),
            None => self.tallies.destroy(id),
        }
    }
}
