//! Jobs that do not start by themselves.

use super::site::*;

const SHORT_PARTITION: &str = "PartitionName=short Nodes=localhost MaxTime=5";
const TOO_LONG: [&str; 2] = ["--partition=short", "--time=10"];

#[test]
#[ignore = "needs root, and the Debian packages slurm-wlm, munge and iproute2"]
fn jobs_that_can_never_start_fail_every_point_with_the_reason() {
    beside_slurm(&[SHORT_PARTITION, "MaxJobCount=4"], |bench| {
        write_plan(bench, 5, &TOO_LONG);
        let messages = Sweep::start(bench).expect(1);
        assert_eq!(messages.matches("never start its job (PartitionTimeLimit)").count(), 5);
        assert_eq!(queued_tasks(), 0);
    });
}

#[test]
#[ignore = "needs root, and the Debian packages slurm-wlm, munge and iproute2"]
fn a_corrected_plan_replaces_hopeless_jobs_and_held_ones_are_reported_and_kept() {
    beside_slurm(&[SHORT_PARTITION], |bench| {
        for (points, options) in [(1, &["--hold"][..]), (3, &TOO_LONG)] {
            write_plan(bench, points, options);
            let mut sweep = Sweep::start(bench);
            sweep.reach(|| queued_tasks() == points);
            sweep.kill();
        }
        let held = slurm("squeue --noheader --partition=all --format=%F");

        write_plan(bench, 3, &[]);
        let mut sweep = Sweep::start(bench);
        sweep.hear("for you or an administrator to act; Slurm's reason: JobHeldUser");
        sweep.reach(|| bench.finished_points("out") == 2);
        slurm(&format!("scontrol release {held}"));
        sweep.expect_local_results();
    });
}
