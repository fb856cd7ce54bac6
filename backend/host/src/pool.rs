//! The threads that work through a context's queue.
//!
//! The application's thread is one of them whenever it has to wait. The others start when there is
//! first work for them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use tilepipe_guest::{real_time, without_signals};
use tilepipe_pipe::Error;

use crate::batch::Piece;
use crate::geometry::Streams;
use crate::options::Options;
use crate::queue::{Queue, Task};
use crate::worker::Worker;

/// How long an idle thread stays awake. Waking one takes longer than many tasks do.
const PATIENCE: Duration = Duration::from_micros(200);

/// The number of the application's thread. The pool's own count from 1.
const APPLICATION: usize = 0;

#[derive(Default)]
struct State {
    queue: Queue,
    errors: Vec<Error>,
    threads: Vec<JoinHandle<()>>,
    /// The threads that are looking for a task, asleep or not.
    idle: usize,
    is_stopping: bool,
}

struct Shared {
    options: Options,
    state: Mutex<State>,
    /// Counts changes of the state, for idle threads that are awake.
    changes: AtomicU64,
    /// Where the pool's own threads sleep.
    work: Condvar,
    /// Where the application's thread sleeps.
    progress: Condvar,
}

pub struct Pool {
    shared: Arc<Shared>,
    /// The application's thread's.
    worker: Worker,
}

impl Pool {
    pub fn new(options: &Options) -> Self {
        let shared = Shared {
            options: options.clone(),
            state: Mutex::default(),
            changes: AtomicU64::new(0),
            work: Condvar::new(),
            progress: Condvar::new(),
        };
        Self { shared: Arc::new(shared), worker: Worker::new(options) }
    }

    /// Changes the queue, and works until it has room for more.
    pub fn submit(&mut self, change: impl FnOnce(&mut Queue)) {
        let mut state = self.shared.state.lock();
        change(&mut state.queue);
        self.shared.announce(&mut state);
        self.shared
            .work_until(state, APPLICATION, &mut self.worker, |state| !state.queue.is_full());
    }

    /// Works until `done` holds.
    pub fn wait(&mut self, done: impl Fn(&Queue) -> bool) {
        let state = self.shared.state.lock();
        self.shared.work_until(state, APPLICATION, &mut self.worker, |state| done(&state.queue));
    }

    /// Streams a piece's vertices on this thread.
    pub fn stream(&mut self, piece: &Piece, streams: &mut Streams) {
        self.worker.run_stream(piece, streams);
        self.shared.state.lock().errors.append(&mut self.worker.core.errors);
    }

    /// Whether submitted work runs while the application's thread does something else.
    pub fn is_concurrent(&self) -> bool {
        self.shared.options.threads > 1
    }

    /// Whether a thread of its own has started.
    pub fn has_threads(&self) -> bool {
        !self.shared.state.lock().threads.is_empty()
    }

    /// The number of the last pass that has finished.
    pub fn finished(&self) -> u64 {
        self.shared.state.lock().queue.finished
    }

    pub fn take_errors(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.shared.state.lock().errors)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut state = self.shared.state.lock();
        state.is_stopping = true;
        let threads = std::mem::take(&mut state.threads);
        drop(state);
        self.shared.changes.fetch_add(1, Relaxed);
        self.shared.work.notify_all();
        // A task's panic has been caught, and reported as an error.
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}

impl Shared {
    fn work_until(
        self: &Arc<Self>,
        mut state: MutexGuard<'_, State>,
        thread: usize,
        worker: &mut Worker,
        done: impl Fn(&State) -> bool,
    ) {
        let bed = if thread == APPLICATION { &self.progress } else { &self.work };
        let mut is_patient = true;
        while !done(&state) {
            if let Some(mut task) = state.queue.take(thread, self.options.threads) {
                self.recruit(&mut state);
                MutexGuard::unlocked(&mut state, || self.run(worker, &mut task));
                state.queue.complete(task);
                state.errors.append(&mut worker.core.errors);
                self.changes.fetch_add(1, Relaxed);
                self.progress.notify_one();
                is_patient = true;
                continue;
            }
            state.idle += 1;
            if is_patient {
                let seen = self.changes.load(Relaxed);
                is_patient = MutexGuard::unlocked(&mut state, || self.watch(seen));
            } else {
                bed.wait(&mut state);
                is_patient = true;
            }
            state.idle -= 1;
        }
        // This thread may leave behind work that its last task made ready.
        self.recruit(&mut state);
    }

    fn run(&self, worker: &mut Worker, task: &mut Task) {
        let outcome = catch_unwind(AssertUnwindSafe(|| match task {
            Task::Geometry { piece, grid, chunk, .. } => worker.run_geometry(piece, *grid, chunk),
            Task::Tiles(tiles) => worker.run_tiles(tiles),
        }));
        if outcome.is_err() {
            if let Task::Geometry { chunk, .. } = task {
                *chunk = Default::default();
            }
            *worker = Worker::new(&self.options);
            worker
                .core
                .errors
                .push(Error::Device("the jit device panicked, and lost part of a pass".into()));
        }
    }

    /// Stays awake for a while, and says whether the state changed.
    fn watch(&self, seen: u64) -> bool {
        let end = real_time() + PATIENCE;
        while real_time() < end {
            for _ in 0..64 {
                if self.changes.load(Relaxed) != seen {
                    return true;
                }
                std::hint::spin_loop();
            }
            std::thread::yield_now();
        }
        false
    }

    fn announce(self: &Arc<Self>, state: &mut State) {
        self.changes.fetch_add(1, Relaxed);
        self.recruit(state);
    }

    /// Wakes or starts one thread if there is work for it. That thread recruits the next.
    fn recruit(self: &Arc<Self>, state: &mut State) {
        if state.is_stopping || state.queue.vacancies() == 0 {
            return;
        }
        if state.idle > 0 {
            self.work.notify_one();
        } else if state.threads.len() + 1 < self.options.threads {
            let (shared, thread) = (self.clone(), state.threads.len() + 1);
            let work = move || {
                let mut worker = Worker::new(&shared.options);
                shared.work_until(shared.state.lock(), thread, &mut worker, |state| {
                    state.is_stopping
                });
            };
            // If the system refuses a thread, the application's does the work when it waits.
            let builder = std::thread::Builder::new().name("tilepipe".into());
            state.threads.extend(without_signals(|| builder.spawn(work)));
        }
    }
}
