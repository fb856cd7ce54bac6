//! What `squeue` says of a sweep's tasks.

use std::collections::HashMap;
use std::path::Path;

use super::batch::Batch;
use super::command::Cluster;

/// The reason comes last, because it may be any text.
pub(super) const FORMAT: &str = "--format=%F|%K|%T|%P|%k|%r";

/// The tasks that wait, run or have lately ended.
#[derive(Default)]
pub(super) struct Queue {
    by_point: HashMap<String, Vec<Entry>>,
    /// A task may have run, ended and been forgotten by Slurm since the queue was last read.
    pub may_have_gaps: bool,
}

/// One task.
#[derive(Debug)]
pub(super) struct Entry {
    pub array: Array,
    pub batch: String,
    pub phase: Phase,
    pub has_several_partitions: bool,
}

/// A job array, as Slurm knows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Array {
    pub cluster: Cluster,
    pub id: String,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// With Slurm's reason.
    Waiting(String),
    Running,
    /// Its script came to an end, and so has written its files.
    Exited,
    /// It was ended from outside.
    Lost,
}

impl Queue {
    /// Takes in the lines of one cluster. The lists of the batches are in `folder`.
    pub fn add(&mut self, lines: &str, cluster: &Cluster, folder: &Path) {
        let mut lists = HashMap::new();
        for line in lines.lines() {
            let fields: Vec<_> = line.splitn(6, '|').collect();
            let [id, index, state, partitions, batch, reason] = fields[..] else { continue };
            let keys = lists.entry(batch).or_insert_with(|| Batch::keys(folder, batch));
            // A plain job has no index. Nor has the record of an array's cancelled remainder.
            let index = if keys.len() == 1 { Some(0) } else { index.parse().ok() };
            let Some(key) = index.and_then(|index| keys.get(index)) else { continue };
            self.by_point.entry(key.clone()).or_default().push(Entry {
                array: Array { cluster: cluster.clone(), id: id.to_owned() },
                batch: batch.to_owned(),
                phase: Phase::of(state, reason),
                has_several_partitions: partitions.contains(','),
            });
        }
    }

    /// The task that waits or runs for the point with this key.
    pub fn live(&self, key: &str) -> Option<&Entry> {
        self.by_point.get(key)?.iter().find(|entry| entry.is_live())
    }

    pub fn has_live_tasks(&self) -> bool {
        self.by_point.values().flatten().any(Entry::is_live)
    }

    /// Whether a point's task in this batch, which is no longer live, may have run to its end.
    pub fn may_have_exited(&self, key: &str, batch: &str) -> bool {
        let mut entries = self.by_point.get(key).into_iter().flatten();
        // A task that is cancelled while it waits leaves no record.
        let entry = entries.find(|entry| entry.batch == batch);
        entry.map_or(self.may_have_gaps, |entry| entry.phase == Phase::Exited)
    }
}

impl Entry {
    fn is_live(&self) -> bool {
        matches!(self.phase, Phase::Waiting(_) | Phase::Running)
    }
}

impl Phase {
    fn of(state: &str, reason: &str) -> Self {
        match state {
            "PENDING" | "REQUEUE_HOLD" | "RESV_DEL_HOLD" | "SPECIAL_EXIT" => {
                Self::Waiting(reason.to_owned())
            }
            "SUSPENDED" | "STOPPED" => Self::Waiting(state.to_owned()),
            "FAILED" if reason == "JobLaunchFailure" || reason.starts_with("RaisedSignal") => {
                Self::Lost
            }
            "COMPLETED" | "FAILED" => Self::Exited,
            "BOOT_FAIL" | "CANCELLED" | "DEADLINE" | "NODE_FAIL" | "OUT_OF_MEMORY"
            | "PREEMPTED" | "TIMEOUT" => Self::Lost,
            _ => Self::Running,
        }
    }
}
