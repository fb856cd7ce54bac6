//! Submits, lists and cancels a sweep's jobs.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::num::NonZero;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::xxh3_64;

use super::batch::Batch;
use super::clusters::Clusters;
use super::command::{self, Cluster, ask};
use super::queue::{Array, FORMAT, Queue};
use super::room::Refusal;
use crate::Error;
use crate::sweep::Sweep;

/// The jobs of one sweep. They share a name, which comes from its folder.
pub(super) struct Client<'a> {
    name: String,
    /// Holds the batches.
    folder: &'a Path,
    sbatch_options: &'a [String],
    most_at_once: Option<NonZero<usize>>,
    clusters: Clusters,
    /// Jobs may be on a cluster that is not yet known to be used.
    must_search: bool,
    /// How long each cluster remembers a job that has ended.
    memories: HashMap<Cluster, Duration>,
    last_read: Instant,
}

impl<'a> Client<'a> {
    pub fn new(sweep: &Sweep<'_>, folder: &'a Path, sbatch_options: &'a [String]) -> Self {
        let path = sweep.folder.canonicalize().unwrap_or_else(|_| sweep.folder.to_owned());
        Self {
            name: format!("tilepipe-{:016x}", xxh3_64(path.as_os_str().as_bytes())),
            folder,
            sbatch_options,
            most_at_once: sweep.jobs,
            clusters: Clusters::load(folder, sbatch_options),
            must_search: true,
            memories: HashMap::new(),
            last_read: Instant::now(),
        }
    }

    /// The inner error is what `sbatch` said when it failed.
    pub fn submit(&mut self, batch: &Batch, as_array: bool) -> Result<Result<(), String>, Error> {
        let throttle = self.most_at_once.map_or(String::new(), |most| format!("%{most}"));
        let mut sbatch = command::detached("sbatch");
        sbatch.arg("--output").arg(log_pattern(self.folder));
        sbatch.arg("--open-mode=append").args(self.sbatch_options);
        sbatch.args(["--parsable", "--job-name", &self.name, "--comment", &batch.name]);
        sbatch.args(as_array.then(|| format!("--array=0-{}{throttle}", batch.tasks - 1)));
        let output = command::try_once(sbatch.arg(&batch.script).current_dir(self.folder))?;
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        let is_accepted = output.status.success();
        match String::from_utf8_lossy(&output.stdout).lines().find_map(cluster_in_receipt) {
            Some(cluster) => self.clusters.add(cluster)?,
            // A job gets in without a receipt under `--quiet`, or when the answer is lost.
            None => self.must_search |= is_accepted || Refusal::of(&message) == Refusal::NoAnswer,
        }
        Ok(if is_accepted { Ok(()) } else { Err(message) })
    }

    pub fn queue(&mut self) -> Result<Queue, Error> {
        let start = Instant::now();
        self.search_clusters()?;
        let mut queue = Queue::default();
        for cluster in &self.clusters.used {
            let lines = self.list(cluster).map_err(|error| self.with_way_out(error, cluster))?;
            queue.add(&lines, cluster, self.folder);
            let memory = self.memories.entry(cluster.clone()).or_insert_with(|| memory_of(cluster));
            queue.may_have_gaps |= self.last_read.elapsed() >= *memory;
        }
        self.last_read = start;
        Ok(queue)
    }

    pub fn cancel_waiting(&self, array: &Array) -> Result<(), Error> {
        ask("scancel", &array.cluster, &["--state=PENDING", "--name", &self.name, &array.id])
            .map(drop)
    }

    /// One cluster's failure does not spare the jobs on the others.
    pub fn cancel_all(&mut self) -> Result<(), Error> {
        let search = self.search_clusters();
        let cancel = |cluster| ask("scancel", cluster, &["--name", &self.name]).map(drop);
        let outcomes: Vec<_> = self.clusters.used.iter().map(cancel).collect();
        outcomes.into_iter().chain([search]).collect()
    }

    /// For when the sweep has no jobs left.
    pub fn finish(self) {
        self.clusters.forget();
    }

    /// Looks for jobs wherever `sbatch` may have put some unrecorded. As with `sbatch`, it is enough
    /// that one of the offered clusters answers.
    fn search_clusters(&mut self) -> Result<(), Error> {
        if !self.must_search {
            return Ok(());
        }
        let offered = self.clusters.offered.clone();
        let mut errors = Vec::new();
        for cluster in offered.iter().chain((!offered.contains(&None)).then_some(&None)) {
            match self.list(cluster) {
                Ok(lines) if !lines.trim().is_empty() => self.clusters.add(cluster.clone())?,
                Err(error) if offered.contains(cluster) => errors.push(error),
                _ => {}
            }
        }
        self.must_search = errors.len() == offered.len();
        if self.must_search { Err(errors.remove(0)) } else { Ok(()) }
    }

    fn list(&self, cluster: &Cluster) -> Result<String, Error> {
        let everything = ["--noheader", "--all", "--array", "--states=all"];
        ask("squeue", cluster, &[&everything[..], &[FORMAT, "--name", &self.name]].concat())
    }

    fn with_way_out(&self, error: Error, cluster: &Cluster) -> Error {
        let Some(name) = cluster else { return error };
        let record = self.clusters.record.display();
        Error::Command(format!("{error}\nto give up the jobs on `{name}`, delete {record}"))
    }
}

/// Reads `ID` or `ID;CLUSTER`.
fn cluster_in_receipt(line: &str) -> Option<Cluster> {
    let mut fields = line.trim().split(';');
    fields.next()?.parse::<u64>().ok()?;
    Some(fields.next().map(str::to_owned))
}

/// A cluster's `MinJobAge`. One that does not tell is not relied on to remember anything.
fn memory_of(cluster: &Cluster) -> Duration {
    let settings = ask("scontrol", cluster, &["show", "config"]).unwrap_or_default();
    let line = settings.lines().find(|line| line.starts_with("MinJobAge"));
    match line.and_then(|line| line.split_whitespace().find_map(|word| word.parse().ok())) {
        Some(0) => Duration::MAX,
        // Slurm counts in whole seconds.
        Some(seconds) => Duration::from_secs(seconds - 1),
        None => Duration::ZERO,
    }
}

/// Names a job's log in `folder`. Slurm expands `%` in the whole path, even the working folder's,
/// and has no way to spell a backslash.
fn log_pattern(folder: &Path) -> OsString {
    let bytes = folder.as_os_str().as_bytes();
    if bytes.contains(&b'\\') {
        return "/dev/null".into();
    }
    let pieces: Vec<_> = bytes.split(|&byte| byte == b'%').collect();
    Path::new(OsStr::from_bytes(&pieces.join(&b"%%"[..]))).join("%A.log").into()
}
