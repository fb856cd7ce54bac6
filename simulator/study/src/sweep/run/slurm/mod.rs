//! Runs points as Slurm job arrays.
//!
//! The shared folder, not Slurm, says what is finished. A point that is neither finished nor in the
//! queue is submitted as soon as there is room, so starting, resuming, replacing lost tasks and
//! keeping within a site's limits are one and the same.

mod batch;
mod client;
mod clusters;
mod command;
mod queue;
mod room;
mod task;
mod waiting;

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Job, Progress};
use crate::sweep::Sweep;
use crate::{Error, write_atomically};
use batch::Batch;
use client::Client;
use queue::Queue;
use room::{Next, Refusal, Room};
use task::Task;
use waiting::{Finding, Watch};

/// The queue is asked less often as a sweep goes on, between these bounds.
const POLL: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(30)];
/// How long the controller may fail to answer.
const PATIENCE: Duration = Duration::from_secs(300);
/// The pause before a controller that did not answer is asked again.
const RETRY: Duration = Duration::from_secs(5);

pub(in crate::sweep) fn run(
    sweep: &Sweep<'_>,
    queue: Vec<&Job>,
    sbatch_options: &[String],
    build: u128,
    progress: &mut Progress,
) -> Result<(), Error> {
    if queue.is_empty() {
        return Ok(());
    }
    let folder = &sweep.folder.join("slurm");
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    let mut dispatcher = Dispatcher {
        sweep,
        client: Client::new(sweep, folder, sbatch_options),
        folder,
        tilepipe: folder.join(format!("tilepipe-{:016x}", build as u64)),
        progress,
        room: Room::new(),
        watch: Watch::default(),
        dead_end: None,
    };

    let outcome =
        dispatcher.follow(queue).map_err(|error| sweep.check_stop().err().unwrap_or(error));
    match outcome {
        Ok(()) => {}
        Err(Error::Interrupted) => dispatcher.client.cancel_all()?,
        Err(_) => return outcome,
    }
    dispatcher.client.finish();
    outcome
}

struct Dispatcher<'a> {
    sweep: &'a Sweep<'a>,
    client: Client<'a>,
    /// For scripts and Slurm's own logs.
    folder: &'a Path,
    /// A copy that the nodes can see, and that no later build replaces.
    tilepipe: PathBuf,
    progress: &'a mut Progress,
    room: Room,
    watch: Watch,
    /// Why jobs with the plan's options can never start, once that is known.
    dead_end: Option<String>,
}

impl Dispatcher<'_> {
    fn follow(&mut self, jobs: Vec<&Job>) -> Result<(), Error> {
        let start = Instant::now();
        let mut queue = self.client.queue()?;
        self.share_executable()?;
        let mut tasks: Vec<_> = jobs.into_iter().map(Task::new).collect();
        loop {
            // The queue is read before the files, so a task that ends in between is not lost.
            self.collect(&mut tasks, &queue);
            if tasks.is_empty() {
                return Ok(());
            }
            self.review_waiting(&tasks, &queue);
            if self.dead_end.is_none() {
                self.submit_what_fits(&mut tasks, &queue)?;
            }
            self.sweep.pause((start.elapsed() / 20).clamp(POLL[0], POLL[1]))?;
            queue = self.queue_patiently()?;
        }
    }

    fn share_executable(&self) -> Result<(), Error> {
        if !self.tilepipe.exists() {
            let copy = |out: &mut dyn std::io::Write| {
                std::io::copy(&mut File::open(self.sweep.tilepipe)?, out)
            };
            write_atomically(&self.tilepipe, |out| copy(out).map(drop))?;
        }
        fs::set_permissions(&self.tilepipe, Permissions::from_mode(0o755))
            .map_err(Error::writing(&self.tilepipe))
    }

    /// Takes out and records the tasks that have ended.
    fn collect(&mut self, tasks: &mut Vec<Task<'_>>, queue: &Queue) {
        tasks.retain_mut(|task| {
            let ended = task.outcome(queue);
            let ended = ended.or_else(|| self.dead_end.clone().filter(|_| task.is_due()).map(Err));
            ended.map(|outcome| self.progress.record(task.job, outcome)).is_none()
        });
    }

    /// Says why tasks wait, and cancels those that would wait for ever.
    fn review_waiting(&mut self, tasks: &[Task<'_>], queue: &Queue) {
        let entry_of = |task: &Task<'_>| queue.live(task.job.key());
        let live: Vec<_> = tasks.iter().filter_map(entry_of).collect();
        for finding in self.watch.review(&live, Instant::now()) {
            match finding {
                Finding::Warning(warning) => self.progress.warn(warning),
                Finding::Hopeless(array, reason) => {
                    // An earlier command's jobs had other options, perhaps, and get another try.
                    let mut own =
                        tasks.iter().filter(|task| task.was_submitted()).filter_map(entry_of);
                    if own.any(|entry| entry.array == array) {
                        self.dead_end = Some(format!(
                            "Slurm can never start its job ({reason}); check the plan's `slurm` options"
                        ));
                    }
                    // If this fails, the next review finds the same.
                    if let Err(error) = self.client.cancel_waiting(&array) {
                        self.progress.warn(format!("jobs can never start ({reason}), and {error}"));
                    }
                }
            }
        }
    }

    fn submit_what_fits(&mut self, tasks: &mut [Task<'_>], queue: &Queue) -> Result<(), Error> {
        let total = tasks.len();
        let mut due: Vec<_> = tasks.iter_mut().filter(|task| task.is_due()).collect();
        let mut due = &mut due[..];
        let mut is_nearly_full = false;
        loop {
            let queued = total - due.len();
            let allowed = match self.sweep.jobs {
                // Slurm throttles each array by itself, which is enough only while there is one.
                Some(most) if queued > 0 => most.get().saturating_sub(queued),
                _ => usize::MAX,
            };
            let count = due.len().min(allowed).min(self.room.offer());
            if count == 0 {
                return Ok(());
            }
            self.sweep.check_stop()?;
            let Err(message) = self.submit(&mut due[..count])? else {
                self.room.accepted(count);
                if is_nearly_full {
                    return Ok(());
                }
                due = &mut due[count..];
                continue;
            };
            is_nearly_full |= Refusal::of(&message) != Refusal::ArrayTooLarge;
            // A job stays in the queue for a moment after its point is finished.
            let has_jobs = queued > 0 || queue.has_live_tasks();
            if let Next::Wait(warning) = self.room.refused(count, &message, has_jobs)? {
                self.progress.warn(warning);
                return Ok(());
            }
        }
    }

    /// The inner error is what `sbatch` said when it failed.
    fn submit(&mut self, tasks: &mut [&mut Task<'_>]) -> Result<Result<(), String>, Error> {
        let jobs = tasks.iter_mut().map(|task| task.prepare()).collect::<Result<Vec<_>, _>>()?;
        let batch = Batch::write(self.folder, &self.tilepipe, &jobs)?;
        let answer = self.client.submit(&batch, self.room.has_arrays())?;
        match &answer {
            Ok(()) => tasks.iter_mut().for_each(|task| task.submitted_in(&batch.name)),
            // The queue will show whether the batch went in.
            Err(message) if Refusal::of(message) == Refusal::NoAnswer => {}
            Err(_) => batch.discard(),
        }
        Ok(answer)
    }

    fn queue_patiently(&mut self) -> Result<Queue, Error> {
        let start = Instant::now();
        loop {
            match self.client.queue() {
                Err(_) if start.elapsed() < PATIENCE => self.sweep.pause(RETRY)?,
                outcome => return outcome,
            }
        }
    }
}
