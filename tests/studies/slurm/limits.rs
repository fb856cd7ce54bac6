//! A site's limits on what may be submitted.

use std::fs;
use std::time::{Duration, Instant};

use super::site::*;

/// What `sbatch` says after the name of a limit in the accounting database.
const POLICY: &str = "sbatch: error: Batch job submission failed: Job violates accounting/QOS \
                      policy (job submit limit, user's size and/or time limits)";

/// An `sbatch` that refuses with `message` to have more than `most` tasks in the queue.
fn limited_sbatch(most: usize, message: &str) -> String {
    format!(
        r#"last=$(echo "$*" | sed 's/.*--array=0-\([0-9]*\).*/\1/')
if [ $(($(squeue --noheader --array | wc -l) + last)) -ge {most} ]; then
    echo "{message}" >&2 && exit 1
fi
real "$@""#
    )
}

#[test]
#[ignore = "needs root, and the Debian packages slurm-wlm, munge and iproute2"]
fn a_sweep_fits_itself_to_max_array_size_and_max_job_count_and_resumes() {
    beside_slurm(&["MaxArraySize=4", "MaxJobCount=8", "MinJobAge=2"], |bench| {
        write_plan(bench, 12, &[]);
        // As in a site's wrapper, the real one is a child.
        stand_in(bench, "sbatch", r#"real "$@"; exit"#);
        close_partition();
        let start = Instant::now();
        let mut sweep = Sweep::start(bench);
        sweep.hear("waiting for room");
        assert!(start.elapsed() < Duration::from_secs(100), "`sbatch` was left to retry");
        assert_eq!(queued_tasks(), 7);
        sweep.kill();

        let mut sweep = Sweep::start(bench);
        sweep.hear("waiting for room");
        open_partition();
        let messages = sweep.expect_local_results();
        assert_eq!(messages.matches("waiting for room").count(), 1, "{messages}");
    });
}

#[test]
#[ignore = "needs root, and the Debian packages slurm-wlm, munge and iproute2"]
fn small_arrays_together_keep_to_the_number_of_jobs_asked_for() {
    let scheduler = "SchedulerParameters=max_array_tasks=3,batch_sched_delay=0,sched_interval=1";
    beside_slurm(&[scheduler], |bench| {
        write_plan(bench, 8, &[]);
        // Each task notes how many are at work with it, for long enough to meet the others.
        let count = r#"touch "$0.at-work.$$"; sleep 0.5; ls "$0".at-work.* | wc -l >>"$0.counts""#;
        stand_in(bench, "mv", &format!(r#"{count}; rm "$0.at-work.$$"; real "$@""#));
        Sweep::start_with(bench, |command| command.arg("--jobs=2")).expect_local_results();
        let counts = bench.text("bin/mv.counts");
        assert_eq!((counts.lines().count(), counts.lines().max()), (8, Some("2")));
    });
}

#[test]
#[ignore = "needs root, and the Debian packages slurm-wlm, munge and iproute2"]
fn where_arrays_are_off_points_go_out_as_plain_jobs() {
    beside_slurm(&["MaxArraySize=0"], |bench| {
        write_plan(bench, 3, &[]);
        // As when the sweep is itself a task of an array.
        Sweep::start_with(bench, |command| command.env("SLURM_ARRAY_TASK_ID", "5"))
            .expect_local_results();
        assert_eq!(submitted_tasks(), 3);
        let files = fs::read_dir(bench.path("out/slurm")).unwrap().map(|file| file.unwrap().path());
        let scripts = files.filter(|path| path.extension().is_some_and(|ending| ending == "sh"));
        assert_eq!(scripts.count(), 3, "refused batches leave no files");
    });
}

#[test]
#[ignore = "needs root, and the Debian packages slurm-wlm, munge and iproute2"]
fn a_limit_on_submitted_jobs_is_waited_out_and_one_on_each_job_is_an_error() {
    beside_slurm(&[], |bench| {
        let limit = |most, name| {
            let message = format!("sbatch: error: {name}\n{POLICY}");
            stand_in(bench, "sbatch", &limited_sbatch(most, &message));
        };
        write_plan(bench, 6, &[]);
        limit(0, "QOSMaxWallDurationPerJobLimit");
        assert!(Sweep::start(bench).expect(1).contains("QOSMaxWallDurationPerJobLimit"));

        // The user's other jobs take up all the room at first.
        limit(3, "AssocMaxSubmitJobLimit");
        let other = slurm("sbatch --parsable --hold --array=0-2 --output=/dev/null --wrap=true");
        let mut sweep = Sweep::start(bench);
        sweep.hear("waiting for room in Slurm's queue: AssocMaxSubmitJobLimit");
        close_partition();
        slurm(&format!("scancel {other}"));
        sweep.reach(|| queued_tasks() == 3);
        sweep.interrupt();
        assert_eq!(queued_tasks(), 0);

        open_partition();
        Sweep::start(bench).expect_local_results();
    });
}

#[test]
#[ignore = "needs root, and the Debian packages slurm-wlm, munge and iproute2"]
fn neither_a_sites_own_limit_nor_a_lost_answer_stops_a_sweep_or_doubles_a_job() {
    beside_slurm(&[], |bench| {
        write_plan(bench, 4, &[]);
        let lose_first_answer = r#">"$0.receipt" || exit
[ -e "$0.lost" ] && exec cat "$0.receipt"
touch "$0.lost"
echo "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation" >&2
exit 1"#;
        let sbatch = limited_sbatch(2, "sbatch: error: two at a time, please");
        stand_in(bench, "sbatch", &format!("{sbatch} {lose_first_answer}"));
        close_partition();
        let mut sweep = Sweep::start(bench);
        sweep.hear("waiting for Slurm to answer");
        sweep.hear("two at a time, please");
        open_partition();
        sweep.expect_local_results();
        assert_eq!(submitted_tasks(), 4);
    });
}
