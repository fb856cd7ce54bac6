//! Tells jobs that wait their turn from jobs that wait in vain.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::queue::{Array, Entry, Phase};

/// How long a reason must last to be believed: Slurm's first guess is often soon corrected.
const SETTLE: Duration = Duration::from_secs(10);
/// How long jobs may wait their turn, with none running, before the user hears why.
const QUIET: Duration = Duration::from_secs(60);

/// What it takes for a waiting job to start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Time,
    /// Someone has to release the job, or mend the cluster or the account.
    Person,
    /// The job asks for what it cannot have.
    OtherOptions,
}

impl Need {
    /// From a name in Slurm's list of reasons, or a sentence that it shows in a name's place.
    fn of(reason: &str) -> Self {
        const OTHER_OPTIONS: [&str; 13] = [
            "AccountNotAllowed",
            "BadConstraints",
            "DeadLine",
            "DependencyNeverSatisfied",
            "MaxMemPerLimit",
            "PartitionConfig",
            "PartitionTimeLimit",
            "PerJob",
            "PerNode",
            "QOSMin",
            "QOSNotAllowed",
            "can't use this partition",
            "permitted to use this partition",
        ];
        const PERSON: [&str; 20] = [
            "BurstBufferOperation",
            "FrontEndDown",
            "GrpWall",
            // Slurm shows these two for a while on clusters without accounting, then runs the job.
            "InvalidAccount",
            "InvalidQOS",
            "JobHeld",
            "JobHoldMaxRequeue",
            "NodeDown",
            "PartitionDown",
            "PartitionInactive",
            // Too many nodes were asked for, or some are down.
            "PartitionNodeLimit",
            "ReservationDeleted",
            "ReservationInvalid",
            "STOPPED",
            "UnavailableNodes",
            "held",
            "is invalid",
            "special exit",
            "was deleted",
            "was running under",
        ];
        let has_any = |words: &[&str]| words.iter().any(|words| reason.contains(words));
        let is_budget_spent = reason.contains("Minutes") && !reason.contains("RunMinutes");
        if has_any(&OTHER_OPTIONS) {
            Self::OtherOptions
        } else if has_any(&PERSON) || is_budget_spent {
            Self::Person
        } else {
            Self::Time
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Finding {
    Warning(String),
    /// The waiting tasks of this array can never start, for this reason.
    Hopeless(Array, String),
}

/// What each array with waiting tasks needs, and since when.
#[derive(Default)]
pub(super) struct Watch(HashMap<Array, (Need, Instant)>);

impl Watch {
    /// `live` has the sweep's tasks that wait or run.
    pub fn review(&mut self, live: &[&Entry], now: Instant) -> Vec<Finding> {
        let is_idle = live.iter().all(|entry| entry.phase != Phase::Running);
        let needs = greatest_needs(live);
        self.0.retain(|array, _| needs.contains_key(array));
        let review = |(array, (need, reason)): (&Array, (Need, &str))| {
            let known = self.0.entry(array.clone()).or_insert((need, now));
            // Between two runs of the scheduler, any reason may turn into `None`.
            if reason == "None" && known.0 != need {
                return None;
            } else if known.0 != need {
                *known = (need, now);
            }
            let waited = now - known.1;
            let warn = |text| Finding::Warning(format!("{text}; Slurm's reason: {reason}"));
            match need {
                Need::Time => {
                    (is_idle && waited >= QUIET).then(|| warn("none of the jobs is running"))
                }
                _ if waited < SETTLE => None,
                Need::Person => Some(warn("jobs wait for you or an administrator to act")),
                Need::OtherOptions => Some(Finding::Hopeless(array.clone(), reason.to_owned())),
            }
        };
        needs.into_iter().filter_map(review).collect()
    }
}

/// For each array, the worst of its waiting tasks, with the reason.
fn greatest_needs<'a>(live: &[&'a Entry]) -> HashMap<&'a Array, (Need, &'a str)> {
    let mut needs = HashMap::new();
    for entry in live {
        let Phase::Waiting(reason) = &entry.phase else { continue };
        // The reason is that of one partition only, and another may yet take the job.
        let worst = if entry.has_several_partitions { Need::Person } else { Need::OtherOptions };
        let need = (Need::of(reason).min(worst), reason.as_str());
        let greatest = needs.entry(&entry.array).or_insert(need);
        *greatest = need.max(*greatest);
    }
    needs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(phase: Phase) -> Entry {
        let array = Array { cluster: None, id: "7".into() };
        Entry { array, batch: String::new(), phase, has_several_partitions: false }
    }

    fn waiting(reason: &str) -> Entry {
        entry(Phase::Waiting(reason.into()))
    }

    /// What is found at the last of these looks at the queue, each with its time in seconds.
    fn findings(looks: &[(u64, &[&Entry])]) -> Vec<Finding> {
        let (mut watch, start) = (Watch::default(), Instant::now());
        let mut last = Vec::new();
        for &(time, live) in looks {
            last = watch.review(live, start + Duration::from_secs(time));
        }
        last
    }

    #[test]
    fn reasons_that_look_alike_are_told_apart() {
        let time = "Priority|Resources|Dependency|BeginTime|Reservation|JobArrayTaskLimit|\
            AssocMaxJobsLimit|QOSMaxJobsPerUserLimit|QOSMaxNodePerUserLimit|MaxNodePerAccount|\
            AssocGrpCPURunMinutesLimit|MaxCpuRunMinsPerUser|\
            ReqNodeNotAvail, Reserved for maintenance|AReasonOfALaterSlurm";
        let person = "JobHeldUser|JobHeldAdmin|launch failed requeued held|AssocGrpWallLimit|\
            job requeued in held state|AssocGrpCPUMinutesLimit|QOSGrpBillingMinutes|\
            ReqNodeNotAvail, UnavailableNodes:n1|Reservation night was deleted";
        let other_options = "DependencyNeverSatisfied|QOSMaxWallDurationPerJobLimit|\
            AssocMaxCpuMinutesPerJobLimit|AssocMaxMemPerNode|QOSMinGRES|\
            Job's QOS not permitted to use this partition (gpu allows high not normal)";
        for (need, reasons) in
            [(Need::Time, time), (Need::Person, person), (Need::OtherOptions, other_options)]
        {
            reasons.split('|').for_each(|reason| assert_eq!(Need::of(reason), need, "{reason}"));
        }
    }

    #[test]
    fn a_job_is_given_up_only_for_a_reason_that_lasts() {
        let [bad, none, fine] = &["PartitionConfig", "None", "Priority"].map(waiting);
        let hopeless = [Finding::Hopeless(bad.array.clone(), "PartitionConfig".into())];
        assert_eq!(findings(&[(0, &[bad]), (9, &[bad])]), []);
        assert_eq!(findings(&[(0, &[bad]), (5, &[fine]), (11, &[bad])]), []);
        assert_eq!(findings(&[(0, &[bad]), (5, &[none]), (11, &[bad])]), hopeless);
    }

    #[test]
    fn a_job_with_another_partition_to_go_to_is_kept() {
        let job = &Entry { has_several_partitions: true, ..waiting("PartitionTimeLimit") };
        assert!(matches!(findings(&[(0, &[job]), (99, &[job])])[..], [Finding::Warning(_)]));
    }

    #[test]
    fn any_long_wait_is_explained_unless_tasks_are_running() {
        let (job, running) = (&waiting("QOSMaxCpuPerUserLimit"), &entry(Phase::Running));
        assert_eq!(findings(&[(0, &[job]), (59, &[job])]), []);
        assert_eq!(findings(&[(0, &[job]), (60, &[job, running])]), []);
        let found = findings(&[(0, &[job]), (60, &[job])]);
        assert!(matches!(&found[..], [Finding::Warning(text)] if text.ends_with("PerUserLimit")));
    }
}
