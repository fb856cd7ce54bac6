//! Host threads. Each job is a pure function, and results keep their order.

use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tilepipe_guest::without_signals;

use super::architecture::Hider;
use super::executor::Executor;
use super::tile::Lists;
use super::tile_buffer::TileBuffers;
use super::vertex_fetch::VertexCache;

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

    /// Runs `job` for each input, and `beside` at the same time.
    pub fn map<T: Sync, R: Send>(
        &self,
        inputs: &[T],
        job: impl Fn(&T, &mut Scratch) -> R + Sync,
        beside: impl FnOnce() + Send,
    ) -> Vec<R> {
        let run = |input| self.with(|scratch| job(input, scratch));
        let start = || {
            without_signals(|| ThreadPoolBuilder::new().num_threads(self.threads()).build().ok())
        };
        let is_worthwhile = self.threads() > 1 && inputs.len() > 1;
        match is_worthwhile.then(|| self.pool.get_or_init(start)) {
            Some(Some(pool)) => {
                pool.join(beside, || inputs.par_iter().with_max_len(1).map(run).collect()).1
            }
            _ => {
                beside();
                inputs.iter().map(run).collect()
            }
        }
    }
}
