//! Finds how many tasks Slurm takes, by offering fewer after each refusal.
//!
//! The limits cannot be looked up instead: they are spread over the configuration, the accounting
//! database and a site's plug-ins, and other people's jobs count towards some.

use std::time::Instant;

use super::PATIENCE;
use super::command::failure;
use crate::Error;

/// Within Slurm's default `MaxArraySize`.
const MAX_TASKS: usize = 1000;

/// Why `sbatch` failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    /// `MaxArraySize` or `max_array_tasks`.
    ArrayTooLarge,
    /// `MaxJobCount`, or a limit on the submitted jobs of an association or a QOS.
    Full,
    /// The controller did not answer, and may or may not have taken the jobs.
    NoAnswer,
    /// A mistake in the options, or a limit in a site's own words.
    Other,
}

impl Refusal {
    pub fn of(message: &str) -> Self {
        const FULL: [&str; 4] = [
            "sleeping and retrying",
            "Resource temporarily unavailable",
            "MaxJobCount",
            // As in `AssocMaxSubmitJobLimit` and `QOSGrpSubmitJobsLimit`. The sentence that follows
            // such a name is the same for limits that no wait helps with.
            "SubmitJob",
        ];
        const NO_ANSWER: [&str; 4] = [
            "Unable to contact slurm controller",
            "Socket timed out",
            "Zero Bytes were transmitted",
            "in standby mode",
        ];
        let has_any = |words: &[&str]| words.iter().any(|words| message.contains(words));
        if message.contains("Invalid job array specification") {
            Self::ArrayTooLarge
        } else if has_any(&FULL) {
            Self::Full
        } else if has_any(&NO_ANSWER) {
            Self::NoAnswer
        } else {
            Self::Other
        }
    }
}

/// What to do after a refusal.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Next {
    OfferFewer,
    /// With a warning that says why.
    Wait(String),
}

pub(super) struct Room {
    /// Zero where the site has turned arrays off.
    largest_array: usize,
    offer: usize,
    /// Since when no submission has had an answer.
    silent_since: Option<Instant>,
}

impl Room {
    pub fn new() -> Self {
        Self { largest_array: MAX_TASKS, offer: MAX_TASKS, silent_since: None }
    }

    /// How many tasks to submit next.
    pub fn offer(&self) -> usize {
        self.offer.min(self.largest_array).max(1)
    }

    pub fn has_arrays(&self) -> bool {
        self.largest_array > 0
    }

    pub fn accepted(&mut self, tasks: usize) {
        self.offer = self.offer.max(2 * tasks);
        self.silent_since = None;
    }

    /// Fails if neither fewer tasks nor time can help.
    pub fn refused(&mut self, tasks: usize, message: &str, has_jobs: bool) -> Result<Next, Error> {
        let silent_since = self.silent_since.take().unwrap_or_else(Instant::now);
        let wait = |why: &str| {
            let lines = message.lines().map(|line| line.trim_start_matches("sbatch: error: "));
            Ok(Next::Wait(format!("{why}: {}", lines.collect::<Vec<_>>().join("; "))))
        };
        let refusal = Refusal::of(message);
        match refusal {
            Refusal::ArrayTooLarge if self.has_arrays() => self.largest_array = tasks / 2,
            Refusal::NoAnswer if silent_since.elapsed() < PATIENCE => {
                self.silent_since = Some(silent_since);
                return wait("waiting for Slurm to answer");
            }
            Refusal::Full | Refusal::Other if tasks > 1 => self.offer = tasks / 2,
            // The sweep's own jobs may be what stands in the way.
            Refusal::Full | Refusal::Other if refusal == Refusal::Full || has_jobs => {
                self.offer = 1;
                return wait("waiting for room in Slurm's queue");
            }
            _ => return Err(failure("sbatch", message)),
        }
        Ok(Next::OfferFewer)
    }
}

#[cfg(test)]
mod tests {
    use super::{Next, Refusal, Room};

    const POLICY: &str = "sbatch: error: Batch job submission failed: Job violates accounting/QOS \
                          policy (job submit limit, user's size and/or time limits)\n";

    #[test]
    fn a_limit_on_submitted_jobs_is_told_from_a_limit_on_each_job() {
        let refusal = |limit| Refusal::of(&format!("sbatch: error: {limit}\n{POLICY}"));
        for limit in [
            "AssocGrpSubmitJobsLimit",
            "AssocMaxSubmitJobLimit",
            "MaxSubmitJobsPerAccount",
            "QOSGrpSubmitJobsLimit",
            "QOSMaxSubmitJobPerUserLimit",
        ] {
            assert_eq!(refusal(limit), Refusal::Full, "{limit}");
        }
        assert_eq!(refusal("QOSMaxWallDurationPerJobLimit"), Refusal::Other);
    }

    #[test]
    fn a_full_controller_is_known_in_the_words_of_each_version() {
        for message in [
            "Slurm temporarily unable to accept job, sleeping and retrying",
            "Slurm job queue full, sleeping and retrying",
            "Problem with submit to cluster east: Resource temporarily unavailable",
            "Problem with submit to cluster east: MaxJobCount limit reached",
        ] {
            assert_eq!(Refusal::of(message), Refusal::Full, "{message}");
        }
    }

    #[test]
    fn an_unknown_refusal_is_final_only_for_one_task_and_an_empty_queue() {
        let mut room = Room::new();
        assert_eq!(room.refused(9, POLICY, false).unwrap(), Next::OfferFewer);
        assert_eq!(room.offer(), 4);
        assert!(matches!(room.refused(1, POLICY, true), Ok(Next::Wait(_))));
        assert!(room.refused(1, POLICY, false).unwrap_err().to_string().contains("QOS policy"));
    }

    #[test]
    fn offers_grow_again_but_not_past_the_largest_array() {
        let mut room = Room::new();
        room.refused(40, "Invalid job array specification", false).unwrap();
        room.refused(1, "AssocMaxSubmitJobLimit", false).unwrap();
        let offers = [(); 7].map(|()| {
            let offer = room.offer();
            room.accepted(offer);
            offer
        });
        assert_eq!(offers, [1, 2, 4, 8, 16, 20, 20]);
    }
}
