//! Runs Slurm's commands.

use std::io::{self, BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::Error;

/// A name for `--clusters`, or `None` for the cluster of this machine.
pub(super) type Cluster = Option<String>;

/// Runs a command other than `sbatch` on one cluster, and returns what it printed.
pub(super) fn ask(program: &str, cluster: &Cluster, arguments: &[&str]) -> Result<String, Error> {
    let mut command = detached(program);
    command.args(cluster.iter().map(|name| format!("--clusters={name}"))).args(arguments);
    // A user's own defaults would hide jobs.
    for (variable, _) in std::env::vars_os() {
        let prefixes = [&b"SQUEUE_"[..], b"SCANCEL_", b"SLURM_CLUSTERS"];
        if prefixes.iter().any(|prefix| variable.as_bytes().starts_with(prefix)) {
            command.env_remove(variable);
        }
    }
    let output = command.output().map_err(cannot_run(program))?;
    if !output.status.success() {
        return Err(failure(program, &String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// In a group of its own, a submission is not cut short by Ctrl-C, and so can be cancelled.
pub(super) fn detached(program: &str) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).process_group(0);
    command
}

/// Runs a [`detached`] `sbatch` for one try. Left alone when the controller is full, it would go on
/// for two minutes, even with an array that can never fit.
pub(super) fn try_once(sbatch: &mut Command) -> Result<Output, Error> {
    let mut run = || {
        let mut child = sbatch.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut pipe = BufReader::new(child.stderr.take().expect("it is piped"));
        let mut stderr = Vec::new();
        while pipe.read_until(b'\n', &mut stderr)? > 0 {
            // It now sleeps for a second. The whole group goes, since sites wrap it in scripts.
            if stderr.ends_with(b"sleeping and retrying\n") {
                // It may have ended by itself meanwhile.
                let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
            }
        }
        Ok(Output { stderr, ..child.wait_with_output()? })
    };
    run().map_err(cannot_run("sbatch"))
}

pub(super) fn failure(program: &str, message: &str) -> Error {
    Error::Command(format!("`{program}` failed: {}", message.trim()))
}

fn cannot_run(program: &str) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::Command(format!("cannot run Slurm's `{program}`: {error}"))
}
