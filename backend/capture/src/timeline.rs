//! One run of time, out of the clocks of several devices.

use rustc_hash::FxHashMap;
use tilepipe_pipe::{QueryId, QueryKind};

use crate::Call;

/// Keeps timestamps from going back when a device with another clock takes over.
#[derive(Default)]
pub(crate) struct Timeline {
    /// What is added to the present device's clock.
    shift: u64,
    /// The shift under which each live timestamp was taken.
    shifts: FxHashMap<QueryId, u64>,
    latest: u64,
}

impl Timeline {
    pub fn follow<D>(&mut self, call: &Call<D>) {
        if let Call::BeginQuery { id, kind: QueryKind::Timestamp, start } = *call {
            self.shifts.insert(id, if start == 0 { self.shift } else { 0 });
        } else if let Call::DestroyQuery(id) = call {
            self.shifts.remove(id);
        }
    }

    /// A query's result; if it is a timestamp, on this timeline.
    pub fn place(&mut self, id: QueryId, result: u64) -> u64 {
        let Some(shift) = self.shifts.get(&id) else { return result };
        let time = result.saturating_add(*shift);
        self.latest = self.latest.max(time);
        time
    }

    /// Puts the next device's timestamps after all that have been placed.
    pub fn change_clocks(&mut self) {
        self.shift = self.latest;
    }
}
