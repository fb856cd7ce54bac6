//! Host threads. Each job is a pure function, and results keep their order.

use std::sync::{Mutex, OnceLock, PoisonError, mpsc};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tilepipe_guest::without_signals;

use super::architecture::Hider;
use super::assembly::VertexCache;
use super::executor::Executor;
use super::tile::Lists;
use super::tile_buffer::TileBuffers;
use crate::trace::Piece;

/// Takes a trace, part by part.
pub type Sink<'a> = dyn FnMut(Vec<Piece>) + 'a;

/// Memory that a thread reuses from job to job.
#[derive(Default)]
pub struct Scratch {
    pub executor: Executor,
    pub vertex_cache: VertexCache,
    pub buffers: TileBuffers,
    pub hider: Hider,
    pub lists: Lists,
}

pub struct Workers {
    scratch: Vec<Mutex<Scratch>>,
    /// Started when there is first enough to do.
    pool: OnceLock<Option<ThreadPool>>,
}

impl Workers {
    /// 0 takes one thread for each processor.
    pub fn new(threads: usize) -> Self {
        let processors = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if threads == 0 { processors() } else { threads };
        Self { scratch: (0..threads).map(|_| Mutex::default()).collect(), pool: OnceLock::new() }
    }

    pub fn threads(&self) -> usize {
        self.scratch.len()
    }

    /// Runs a job on this thread.
    pub fn with<R>(&self, job: impl FnOnce(&mut Scratch) -> R) -> R {
        let thread = rayon::current_thread_index().unwrap_or(0) % self.threads();
        job(&mut self.scratch[thread].lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            without_signals(|| ThreadPoolBuilder::new().num_threads(self.threads()).build().ok())
        };
        (self.threads() > 1).then(|| self.pool.get_or_init(start).as_ref())?
    }

    /// Runs `job` for each input.
    pub fn map<T: Sync, R: Send>(
        &self,
        inputs: &[T],
        job: impl Fn(&T, &mut Scratch) -> R + Sync,
    ) -> Vec<R> {
        let run = |input| self.with(|scratch| job(input, scratch));
        match (inputs.len() > 1).then(|| self.pool()).flatten() {
            Some(pool) => pool.install(|| inputs.par_iter().with_max_len(1).map(run).collect()),
            None => inputs.iter().map(run).collect(),
        }
    }

    /// Runs `make` on the workers, while this thread hands `sink` nothing and then each part of the
    /// trace that it makes.
    pub fn stream(&self, make: impl FnOnce(&mut Sink) + Send, sink: &mut Sink) {
        /// `make` runs ahead by at most so many parts, or as many times so many words.
        const AHEAD: (usize, usize) = (16, 1 << 17);
        let Some(pool) = self.pool() else { return make(sink) };
        let (sender, parts) = mpsc::sync_channel(AHEAD.0);
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| {
                make(&mut |pieces: Vec<Piece>| {
                    let fillers = pieces.iter().map(Piece::size).sum::<usize>() / AHEAD.1;
                    let parts = std::iter::once(pieces).chain((0..fillers).map(|_| Vec::new()));
                    // Nobody listens only if this thread's caller is panicking.
                    parts.for_each(|part| _ = sender.send(part));
                });
            });
            sink(Vec::new());
            parts.into_iter().filter(|pieces| !pieces.is_empty()).for_each(sink);
        });
    }
}
