//! Host threads. Each job is a pure function, and results keep their order.
//!
//! The calling thread counts as one of them, so that there are never more busy threads than asked
//! for, and the one that times the trace is never put aside for one that makes it.

use std::sync::{Mutex, OnceLock, PoisonError, mpsc};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tilepipe_guest::without_signals;

use super::architecture::Hider;
use super::assembly::VertexCache;
use super::conveyor::Conveyor;
use super::executor::Executor;
use super::tile::Lists;
use super::tile_buffer::TileBuffers;
use crate::trace::Piece;

/// The trace that has been made and not yet timed is kept to about so many words.
const MOST_WORDS_AHEAD: usize = 1 << 21;

/// Takes a trace, piece by piece. A call without a piece says that the first is under way.
pub type Sink<'a> = dyn FnMut(Option<Piece>) + 'a;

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
    /// The calling thread's comes first.
    scratch: Vec<Mutex<Scratch>>,
    /// The other threads, which are started when there is first enough to do.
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
        self.with_scratch(0, job)
    }

    fn with_scratch<R>(&self, thread: usize, job: impl FnOnce(&mut Scratch) -> R) -> R {
        job(&mut self.scratch[thread].lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let others = self.threads() - 1;
        let start =
            || without_signals(|| ThreadPoolBuilder::new().num_threads(others).build().ok());
        (others > 0).then(|| self.pool.get_or_init(start).as_ref())?
    }

    /// Runs `job` for each input.
    pub fn map<T: Sync, R: Send>(
        &self,
        inputs: &[T],
        job: impl Fn(&T, &mut Scratch) -> R + Sync,
    ) -> Vec<R> {
        let mut results = Vec::with_capacity(inputs.len());
        self.in_order(inputs, |input, scratch| (job(input, scratch), 0), |own| results.extend(own));
        results
    }

    /// Runs `job` for each input, while this thread hands `take` nothing and then each result in
    /// order. Whenever the next is not ready, this thread runs a job itself. A job also says how
    /// many words its result takes.
    pub fn in_order<T: Sync, R: Send>(
        &self,
        inputs: &[T],
        job: impl Fn(&T, &mut Scratch) -> (R, usize) + Sync,
        mut take: impl FnMut(Option<R>),
    ) {
        let run =
            |thread, number: usize| self.with_scratch(thread, |own| job(&inputs[number], own));
        let Some(pool) = (inputs.len() > 1).then(|| self.pool()).flatten() else {
            take(None);
            return (0..inputs.len()).for_each(|number| take(Some(run(0, number).0)));
        };
        let (conveyor, run) = (&Conveyor::new(inputs.len(), MOST_WORDS_AHEAD), &run);
        pool.in_place_scope(|scope| {
            for thread in 1..self.threads().min(inputs.len()) {
                scope.spawn(move |_| conveyor.supply(|number| run(thread, number)));
            }
            conveyor.consume(|number| run(0, number), take);
        });
    }

    /// Runs `make` on another thread, while this one hands `sink` the trace that it makes.
    pub fn stream(&self, make: impl FnOnce(&mut Sink) + Send, sink: &mut Sink) {
        /// A piece takes one of these places in the channel, or more if it is large.
        const PLACES: usize = 16;
        let Some(pool) = self.pool() else { return make(sink) };
        let (sender, pieces) = mpsc::sync_channel(PLACES);
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| {
                make(&mut |piece: Option<Piece>| {
                    let fillers = piece.as_ref().map_or(0, Piece::size) * PLACES / MOST_WORDS_AHEAD;
                    let places = std::iter::once(piece).chain((0..fillers).map(|_| None));
                    // Nobody listens only if this thread's caller is panicking.
                    places.for_each(|place| _ = sender.send(place));
                });
            });
            sink(None);
            pieces.into_iter().filter(Option::is_some).for_each(sink);
        });
    }
}
