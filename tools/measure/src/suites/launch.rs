//! Starts `tilepipe`, and reads what its launcher says of a run.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tilepipe_runner::Ended;

use crate::Options;

/// The launcher's exit status when the devices of `check` disagree.
const DISAGREE: i32 = 3;

pub fn tilepipe(options: &Options) -> PathBuf {
    tilepipe_measure::tilepipe(options.tilepipe.as_deref())
}

/// Fails unless `tilepipe` starts and takes the device's options.
pub fn check(options: &Options) -> Result<()> {
    let status = worker(options).stdin(Stdio::null()).status().with_context(|| {
        format!("cannot start {}; build it, or give `--tilepipe`", tilepipe(options).display())
    })?;
    ensure!(status.success(), "tilepipe refuses the device's options");
    Ok(())
}

/// A process that runs test files.
pub fn worker(options: &Options) -> Command {
    let mut command = Command::new(tilepipe(options));
    command.args(["test", "--worker"]).args(&options.device);
    command
}

/// `program` on the driver under test. What `check` finds goes to `scratch`.
pub fn on_driver(options: &Options, program: &Path, scratch: &Path) -> Command {
    if options.system_driver {
        return Command::new(program);
    }
    let mut command = Command::new(tilepipe(options));
    command.arg("run").args(&options.device).arg("--differences").arg(scratch.join("differences"));
    command.arg("--").arg(program);
    command
}

pub fn devices_disagree(ended: Ended) -> bool {
    matches!(ended, Ended::Exited(status) if status.code() == Some(DISAGREE))
}

/// Whether `line` is the launcher's warning that some other driver, or none, has drawn.
pub fn says_unused(line: &str) -> bool {
    line.starts_with("tilepipe:") && line.contains("never used the driver")
}

/// Whether the program hung or was ended by a signal, which the launcher reports as a shell does.
pub fn crashed(ended: Ended) -> bool {
    !matches!(ended, Ended::Exited(status) if status.code().is_some_and(|code| !(129..=192).contains(&code)))
}
