//! A private Slurm for each test, and sweeps on it.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::{env, thread};

use crate::bench::{Bench, wait_until};

/// Set in the copy of a test that runs beside the private cluster.
const INSIDE: &str = "TILEPIPE_TEST_IN_SLURM";

/// Runs `body` in a copy of the current test, which `examples/slurm-loopback.sh` starts with these
/// lines added to `slurm.conf`.
pub fn beside_slurm(settings: &[&str], body: impl FnOnce(&Bench)) {
    if env::var_os(INSIDE).is_some() {
        return body(&Bench::new());
    }
    let mut script =
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/slurm-loopback.sh"));
    script.args(settings).arg(env::current_exe().unwrap()).args(["--ignored", "--exact"]);
    let output = script.arg(thread::current().name().unwrap()).env(INSIDE, "1").output().unwrap();
    let [results, messages] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && results.contains(" 1 passed"), "{results}{messages}");
}

pub fn slurm(command: &str) -> String {
    let output = Command::new("sh").args(["-c", command]).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn queued_tasks() -> usize {
    slurm("squeue --noheader --array").lines().count()
}

/// Those that have ended too.
pub fn submitted_tasks() -> usize {
    slurm("squeue --noheader --array --states=all").lines().count()
}

/// Nothing starts until [`open_partition`].
pub fn close_partition() {
    slurm("scontrol update PartitionName=all State=DOWN");
}

pub fn open_partition() {
    slurm("scontrol update PartitionName=all State=UP");
}

pub fn write_plan(bench: &Bench, points: usize, sbatch_options: &[&str]) {
    let cores: Vec<_> = (1..=points).collect();
    let captures = r#"[(path: "scene.tpc", frames: "0..1")]"#;
    let axes = format!(r#"{{"cores": {cores:?}}}"#);
    bench.write(
        "plan.ron",
        format!("(captures: {captures}, axes: {axes}, slurm: {sbatch_options:?})"),
    );
}

/// Puts a script in front of a program, for sweeps and their jobs. `real` runs the program itself.
pub fn stand_in(bench: &Bench, program: &str, script: &str) {
    let real = slurm(&format!("command -v {program}"));
    let path = bench.path("bin").join(program);
    fs::create_dir_all(bench.path("bin")).unwrap();
    fs::write(&path, format!("#!/bin/sh\nreal() {{ {} \"$@\"; }}\n{script}", real.trim())).unwrap();
    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

/// A running sweep of `plan.ron` into `out`.
pub struct Sweep<'a> {
    bench: &'a Bench,
    process: Child,
}

impl<'a> Sweep<'a> {
    pub fn start(bench: &'a Bench) -> Self {
        Self::start_with(bench, |command| command)
    }

    pub fn start_with(bench: &'a Bench, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let mut command = bench.command("sweep plan.ron -o out --on slurm");
        let path = format!("{}:{}", bench.path("bin").display(), env::var("PATH").unwrap());
        command.env("PATH", path).stderr(File::create(bench.path("messages")).unwrap());
        Self { bench, process: adjust(&mut command).process_group(0).spawn().unwrap() }
    }

    /// Waits for something that has to happen before the sweep ends.
    #[track_caller]
    pub fn reach(&mut self, mut holds: impl FnMut() -> bool) {
        wait_until(|| self.process.try_wait().unwrap().is_some() || holds());
        assert!(holds(), "{}", self.bench.text("messages"));
    }

    #[track_caller]
    pub fn hear(&mut self, words: &str) {
        let bench = self.bench;
        self.reach(|| bench.text("messages").contains(words));
    }

    pub fn kill(self) {
        assert_eq!(crate::sweep::end(self.process, "KILL"), None);
    }

    #[track_caller]
    pub fn interrupt(self) {
        let status = crate::sweep::end(self.process, "INT");
        assert_eq!(status, Some(130), "{}", self.bench.text("messages"));
    }

    /// Returns the messages.
    #[track_caller]
    pub fn expect(mut self, status: i32) -> String {
        wait_until(|| self.process.try_wait().unwrap().is_some());
        let messages = self.bench.text("messages");
        assert_eq!(self.process.wait().unwrap().code(), Some(status), "{messages}");
        messages
    }

    /// Returns the messages.
    #[track_caller]
    pub fn expect_local_results(self) -> String {
        let (bench, messages) = (self.bench, self.expect(0));
        bench.expect(0, "sweep plan.ron -o local");
        assert_eq!(bench.text("out/results.csv"), bench.text("local/results.csv"));
        messages
    }
}
