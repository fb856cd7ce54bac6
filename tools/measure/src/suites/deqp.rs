//! dEQP's programs, which run their cases in batches. After a crash or a hang, a new process takes
//! the rest of the batch.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tilepipe_runner::{Child, Ended, Outcome, Record, in_parallel};

use crate::{Options, Suite, Tally, launch};

const BATCH: usize = 100;

const ARGUMENTS: [&str; 6] = [
    "--deqp-surface-type=pbuffer",
    "--deqp-surface-width=256",
    "--deqp-surface-height=256",
    "--deqp-visibility=hidden",
    "--deqp-log-images=disable",
    "--deqp-log-shader-sources=disable",
];

/// One of dEQP's executables.
struct Module<'a> {
    options: &'a Options,
    folder: PathBuf,
    file: PathBuf,
}

pub fn run(suite: Suite, options: &Options) -> Result<Tally> {
    let (folder, list) = (suite.folder(options)?, suite.list(options)?);
    let module = Module { options, file: folder.join(suite.to_string()), folder };
    let list =
        fs::read_to_string(list).with_context(|| format!("cannot read {}", list.display()))?;
    let cases = options.select(list.split_whitespace().collect(), |name| name)?;
    let mut tally = Tally::new(suite, cases.len())?;
    let batches: Vec<_> = cases.chunks(BATCH).collect();
    let run = |(): &mut (), batch: &&[&str]| module.run_batch(batch);
    in_parallel(&batches, options.jobs, run, |records| {
        records?.into_iter().try_for_each(|record| tally.add(record))
    })?;
    Ok(tally)
}

impl Module<'_> {
    fn run_batch(&self, batch: &[&str]) -> Result<Vec<Record>> {
        let (mut records, ended) = self.run_process(batch)?;
        if launch::devices_disagree(ended) {
            // The status is the whole process's, so halve the batch until the case is found.
            if let [record] = &mut records[..] {
                record.outcome = Outcome::Differ("jit and sim differ".into());
            } else if batch.len() > 1 {
                let (first, second) = batch.split_at(batch.len() / 2);
                return Ok([self.run_batch(first)?, self.run_batch(second)?].concat());
            }
        }
        let done: HashSet<_> = records.iter().map(|record| record.name.as_str()).collect();
        let rest: Vec<_> = batch.iter().copied().filter(|name| !done.contains(name)).collect();
        if records.is_empty() {
            let outcome = Outcome::Fail("the program has no such case".into());
            let record = |&name: &&str| Record {
                name: name.into(),
                outcome: outcome.clone(),
                time: Duration::ZERO,
            };
            records.extend(rest.iter().map(record));
        } else if !rest.is_empty() {
            records.extend(self.run_batch(&rest)?);
        }
        Ok(records)
    }

    fn command(&self, cases: &[&str], scratch: &Path) -> Result<Command> {
        let list = scratch.join("cases.txt");
        fs::write(&list, cases.join("\n") + "\n")?;
        let mut command = launch::on_driver(self.options, &self.file, scratch);
        command.args(ARGUMENTS).arg("--deqp-caselist-file").arg(list);
        command.arg("--deqp-gl-config-name").arg(&self.options.config);
        command.arg("--deqp-archive-dir").arg(&self.folder);
        command.arg("--deqp-log-filename").arg(scratch.join("log.qpa"));
        Ok(command)
    }

    /// The results of the cases that one process starts.
    fn run_process(&self, cases: &[&str]) -> Result<(Vec<Record>, Ended)> {
        let scratch = tempfile::tempdir()?;
        let mut child = Child::spawn(self.command(cases, scratch.path())?)?;
        let (mut records, mut running, mut printed) = (Vec::new(), None, String::new());
        let mut start = Instant::now();
        let ended = loop {
            let line = match child.line(start + self.options.timeout()) {
                Ok(line) => line,
                Err(ended) => break ended,
            };
            if let Some(name) =
                line.strip_prefix("Test case '").and_then(|rest| rest.strip_suffix("'.."))
            {
                (running, start) = (Some(name.to_owned()), Instant::now());
                printed.clear();
            } else if let Some(outcome) = outcome(&line)
                && let Some(name) = running.take()
            {
                records.push(Record { name, outcome, time: start.elapsed() });
            } else if launch::says_unused(&line) && !records.is_empty() {
                bail!("{line}");
            } else {
                printed.extend(["\n", &line]);
            }
        };
        let crash = || Outcome::Fail(format!("{ended}{printed}"));
        match (running, records.last_mut()) {
            (Some(name), _) => {
                records.push(Record { name, outcome: crash(), time: start.elapsed() })
            }
            (None, None) if !ended.is_success() => {
                bail!("{}: {ended}{printed}", self.file.display())
            }
            (None, Some(last)) if launch::crashed(ended) => last.outcome = crash(),
            (None, _) => {}
        }
        Ok((records, ended))
    }
}

/// The outcome that a line like `  Pass (Pass)` reports. Khronos counts warnings as passes.
fn outcome(line: &str) -> Option<Outcome> {
    let (status, details) = line.strip_prefix("  ")?.split_once(" (")?;
    let details = details.strip_suffix(')').unwrap_or(details).to_owned();
    match status {
        "Pass" | "QualityWarning" | "CompatibilityWarning" => Some(Outcome::Pass),
        "NotSupported" => Some(Outcome::Skip(details)),
        "Fail" | "InternalError" | "ResourceError" | "Crash" | "Timeout" | "DeviceLost" => {
            Some(Outcome::Fail(details))
        }
        _ => None,
    }
}
