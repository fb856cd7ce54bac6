//! Jobs on another cluster than this machine's.

use super::site::*;
use crate::bench::Bench;

fn pretend_to_have_clusters(bench: &Bench) {
    for program in ["sbatch", "squeue", "scancel", "scontrol"] {
        stand_in(bench, program, include_str!("clusters.sh"));
    }
}

fn tasks_on(cluster: &str) -> usize {
    slurm("squeue --noheader --array --format=%j").matches(&format!("@{cluster}\n")).count()
}

#[test]
#[ignore = "needs root, and the Debian packages slurm-wlm, munge and iproute2"]
fn ctrl_c_reaches_the_cluster_however_it_was_named() {
    beside_slurm(&[], |bench| {
        pretend_to_have_clusters(bench);
        close_partition();
        let ways: [(&[&str], _); 7] = [
            (&["-M", "east"], None),
            (&["--quiet", "-Meast"], None),
            (&["--clusters", "down,west,east"], None),
            (&["--cluster=east"], Some(("SLURM_CLUSTERS", "west"))),
            (&[], Some(("SLURM_CLUSTERS", "east"))),
            (&[], Some(("SBATCH_CLUSTERS", "west,east"))),
            (&["--quiet"], Some(("SBATCH_CLUSTERS", "east"))),
        ];
        for (options, variable) in ways {
            write_plan(bench, 2, options);
            let mut sweep = Sweep::start_with(bench, |command| command.envs(variable));
            sweep.reach(|| tasks_on("east") == 2);
            sweep.interrupt();
            assert_eq!(queued_tasks(), 0, "{options:?} {variable:?}");
        }

        write_plan(bench, 2, &["--clusters=down"]);
        assert!(Sweep::start(bench).expect(1).contains("Unable to contact slurm controller"));
    });
}

#[test]
#[ignore = "needs root, and the Debian packages slurm-wlm, munge and iproute2"]
fn jobs_are_picked_up_from_a_cluster_that_the_plan_no_longer_names() {
    beside_slurm(&[], |bench| {
        pretend_to_have_clusters(bench);
        close_partition();
        write_plan(bench, 2, &["--clusters=east"]);
        let mut sweep = Sweep::start(bench);
        sweep.reach(|| bench.path("out/slurm/clusters").exists());
        sweep.kill();

        write_plan(bench, 3, &["--clusters=west"]);
        let mut sweep = Sweep::start(bench);
        sweep.reach(|| tasks_on("west") > 0);
        assert_eq!([tasks_on("east"), tasks_on("west")], [2, 1]);
        open_partition();
        sweep.expect_local_results();
        assert_eq!(submitted_tasks(), 3);
    });
}
