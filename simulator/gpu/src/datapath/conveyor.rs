//! Hands numbered jobs to any thread that asks, and their results to one thread, in order.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

pub struct Conveyor<R> {
    jobs: usize,
    /// No job is begun while the results that wait weigh this much.
    most_weight: usize,
    state: Mutex<State<R>>,
    has_result: Condvar,
    has_room: Condvar,
}

struct State<R> {
    /// How many results have been consumed.
    consumed: usize,
    /// For each later job that has been begun, its result and its weight once it has ended.
    results: VecDeque<Option<(R, usize)>>,
    weight: usize,
    /// Who sleeps. Waking nobody would still cost a system call.
    consumer_sleeps: bool,
    suppliers_sleep: bool,
    /// Set by a thread that panics, so that no other waits for it.
    is_abandoned: bool,
}

type Guard<'a, R> = MutexGuard<'a, State<R>>;

struct AbandonOnPanic<'a, R>(&'a Conveyor<R>);

impl<R> Drop for AbandonOnPanic<'_, R> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.lock().is_abandoned = true;
            self.0.has_result.notify_all();
            self.0.has_room.notify_all();
        }
    }
}

impl<R> Conveyor<R> {
    pub fn new(jobs: usize, most_weight: usize) -> Self {
        let state = State {
            consumed: 0,
            results: VecDeque::new(),
            weight: 0,
            consumer_sleeps: false,
            suppliers_sleep: false,
            is_abandoned: false,
        };
        let (has_result, has_room) = Default::default();
        Self { jobs, most_weight, state: Mutex::new(state), has_result, has_room }
    }

    fn lock(&self) -> Guard<'_, R> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn has_jobs_left(&self, state: &State<R>) -> bool {
        state.consumed + state.results.len() < self.jobs
    }

    /// Runs the next job, without holding the lock meanwhile.
    fn run_next<'a>(
        &'a self,
        mut state: Guard<'a, R>,
        job: &impl Fn(usize) -> (R, usize),
    ) -> Guard<'a, R> {
        let number = state.consumed + state.results.len();
        state.results.push_back(None);
        drop(state);
        let (result, weight) = job(number);
        let mut state = self.lock();
        let place = number - state.consumed;
        state.results[place] = Some((result, weight));
        state.weight += weight;
        if place == 0 && std::mem::take(&mut state.consumer_sleeps) {
            self.has_result.notify_one();
        }
        state
    }

    /// Runs jobs until none is left. Each gives its result and the weight of that.
    pub fn supply(&self, job: impl Fn(usize) -> (R, usize)) {
        let _abandon = AbandonOnPanic(self);
        let mut state = self.lock();
        while self.has_jobs_left(&state) && !state.is_abandoned {
            state = if state.weight < self.most_weight {
                self.run_next(state, &job)
            } else {
                state.suppliers_sleep = true;
                self.has_room.wait(state).unwrap_or_else(PoisonError::into_inner)
            };
        }
    }

    /// Hands `take` nothing, and then every result. While the next is not there, it runs jobs.
    pub fn consume(&self, job: impl Fn(usize) -> (R, usize), mut take: impl FnMut(Option<R>)) {
        let _abandon = AbandonOnPanic(self);
        take(None);
        let mut state = self.lock();
        while state.consumed < self.jobs && !state.is_abandoned {
            if let Some((result, weight)) = state.results.front_mut().and_then(Option::take) {
                state.results.pop_front();
                state.consumed += 1;
                state.weight -= weight;
                // Only at half, so that suppliers sleep seldom and long.
                if state.weight <= self.most_weight / 2
                    && std::mem::take(&mut state.suppliers_sleep)
                {
                    self.has_room.notify_all();
                }
                drop(state);
                take(Some(result));
                state = self.lock();
            } else if self.has_jobs_left(&state) && state.weight < self.most_weight {
                state = self.run_next(state, &job);
            } else {
                state.consumer_sleeps = true;
                state = self.has_result.wait(state).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::Conveyor;

    #[test]
    fn results_come_in_order_and_few_wait() {
        const SUPPLIERS: usize = 3;
        let (conveyor, begun, mut taken) = (Conveyor::new(2000, 8), AtomicUsize::new(0), 0);
        let job = |number| (number, begun.fetch_add(1, Ordering::SeqCst).min(1));
        std::thread::scope(|scope| {
            for _ in 0..SUPPLIERS {
                scope.spawn(|| conveyor.supply(job));
            }
            conveyor.consume(job, |result| {
                let Some(number) = result else { return };
                assert_eq!(number, taken);
                taken += 1;
                assert!(begun.load(Ordering::SeqCst) <= taken + 8 + SUPPLIERS + 1);
            });
        });
        assert_eq!(taken, 2000);
    }

    #[test]
    fn a_panic_on_either_side_releases_the_other() {
        let conveyor = Conveyor::<()>::new(10, 1);
        std::thread::scope(|scope| {
            assert!(scope.spawn(|| conveyor.supply(|_| panic!("in a job"))).join().is_err());
        });
        conveyor.consume(|_| ((), 1), |result| assert!(result.is_none()));

        let conveyor = Conveyor::new(10, 1);
        std::thread::scope(|scope| {
            scope.spawn(|| conveyor.supply(|_| ((), 1)));
            let consumer = scope.spawn(|| conveyor.consume(|_| ((), 1), |_| panic!("in a hook")));
            assert!(consumer.join().is_err());
        });
    }
}
