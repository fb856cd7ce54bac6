//! How long the files of a task that has left the queue are waited for.

use std::time::{Duration, Instant};
use std::{fs, thread};

use super::site::*;

#[test]
#[ignore = "needs root, and the Debian packages slurm-wlm, munge and iproute2"]
fn a_result_that_shows_late_is_not_computed_again() {
    beside_slurm(&[], |bench| {
        write_plan(bench, 1, &[]);
        // As NFS's caches would, this keeps the result out of sight.
        stand_in(bench, "mv", r#"real "$1" hidden"#);
        let mut sweep = Sweep::start(bench);
        sweep.reach(|| !slurm("squeue --noheader --states=COMPLETED").is_empty());
        thread::sleep(Duration::from_secs(10));
        assert_eq!(submitted_tasks(), 1);

        let point = fs::read_dir(bench.path("out/points")).unwrap().next().unwrap().unwrap().path();
        fs::rename(point.join("hidden"), point.join("stats.json")).unwrap();
        sweep.expect_local_results();
    });
}

#[test]
#[ignore = "needs root, and the Debian packages slurm-wlm, munge and iproute2"]
fn no_files_are_waited_for_from_a_task_that_was_cancelled_or_killed() {
    beside_slurm(&[], |bench| {
        write_plan(bench, 2, &[]);
        // A point's first run is cancelled, and the next ones are killed.
        let ends = r#"mkdir tried && scancel "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" && sleep 60
kill -s KILL $$"#;
        stand_in(bench, "mv", ends);
        close_partition();
        let start = Instant::now();
        let mut sweep = Sweep::start(bench);
        sweep.reach(|| queued_tasks() == 2);

        // Slurm keeps no record of this one.
        let array = slurm("squeue --noheader --format=%F");
        slurm(&format!("scancel {}_0", array.trim()));
        sweep.reach(|| queued_tasks() == 2);
        open_partition();
        assert_eq!(sweep.expect(1).matches("its task was lost 3 times").count(), 2);
        assert!(start.elapsed() < Duration::from_secs(70), "{:?}", start.elapsed());
    });
}
