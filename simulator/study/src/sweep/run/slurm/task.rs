//! Follows one point from its submission to its result.

use std::fs;
use std::time::{Duration, Instant};

use super::batch::STATUS;
use super::queue::Queue;
use crate::Error;
use crate::sweep::run::Job;

/// How many times a point is submitted before it counts as failed.
const ATTEMPTS: u32 = 3;
/// How long a task's files may take to show on this machine. NFS's caches last up to 60 s.
const GRACE: Duration = Duration::from_secs(70);
/// A shell's statuses for a hang-up, an interrupt, a kill and a termination: no fault of the point.
const KILLED: [u8; 4] = [129, 130, 137, 143];

/// What is known of a point that is not finished.
pub(super) struct Task<'a> {
    pub job: &'a Job,
    attempts: u32,
    state: State,
}

#[derive(PartialEq, Eq)]
enum State {
    /// It is to be submitted.
    Due,
    /// It is to be submitted, and its folder is ready.
    Prepared,
    /// In the batch of this name.
    Queued(String),
    /// It was found to have left the queue then, and its files have not shown yet.
    Missing(Instant),
}

impl<'a> Task<'a> {
    pub fn new(job: &'a Job) -> Self {
        // An earlier command may have looked for the result a moment too soon.
        refresh(job);
        Self { job, attempts: 0, state: State::Due }
    }

    /// How it ended, if it has.
    pub fn outcome(&mut self, queue: &Queue) -> Option<Result<(), String>> {
        let (key, was_due) = (self.job.key(), self.is_due());
        if let Some(entry) = queue.live(key) {
            self.state = State::Queued(entry.batch.clone());
        } else if !was_due {
            refresh(self.job);
            self.state = match &self.state {
                State::Queued(batch) if queue.may_have_exited(key, batch) => {
                    State::Missing(Instant::now())
                }
                &State::Missing(since) if since.elapsed() < GRACE => State::Missing(since),
                _ => State::Due,
            };
        }
        // Until a point is in the queue, any status is from an earlier attempt.
        let status = if was_due { None } else { self.status() };
        if status.is_some_and(|status| KILLED.contains(&status))
            && matches!(self.state, State::Missing(_))
        {
            self.state = State::Due;
        }
        let outcome = match status {
            _ if self.job.result().is_ok() => Ok(()),
            Some(status @ 1..) if !KILLED.contains(&status) => {
                Err(self.job.cause(format!("status {status}")))
            }
            _ if self.attempts == ATTEMPTS && self.is_due() => Err(format!(
                "its task was lost {ATTEMPTS} times; it may need more time or memory, or a folder that the nodes share"
            )),
            _ => return None,
        };
        self.job.tidy();
        Some(outcome)
    }

    pub fn is_due(&self) -> bool {
        matches!(self.state, State::Due | State::Prepared)
    }

    /// Whether this command has submitted it, and not just found it in the queue.
    pub fn was_submitted(&self) -> bool {
        self.attempts > 0
    }

    /// Makes its folder ready, once however often Slurm refuses it.
    pub fn prepare(&mut self) -> Result<&'a Job, Error> {
        if self.state == State::Due {
            self.job.prepare()?;
            // Mostly there is none.
            let _ = fs::remove_file(self.job.folder.join(STATUS));
            self.state = State::Prepared;
        }
        Ok(self.job)
    }

    pub fn submitted_in(&mut self, batch: &str) {
        self.attempts += 1;
        self.state = State::Queued(batch.to_owned());
    }

    fn status(&self) -> Option<u8> {
        fs::read_to_string(self.job.folder.join(STATUS)).ok()?.trim().parse().ok()
    }
}

/// NFS remembers that a file was absent until it sees the folder change, and a write to the folder
/// makes it look. Where that does not help, [`GRACE`] does.
fn refresh(job: &Job) {
    let _ = tempfile::NamedTempFile::new_in(&job.folder);
}
