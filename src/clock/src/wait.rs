//! A wait with a timeout, which takes its real time and then moves the clock.

use std::cell::Cell;

use libc::timespec;
use rustix::time::ClockId;

use crate::{kernel, time};

/// How a wait ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    TimedOut,
    Early,
    /// Early, and the program was told how much of it was left.
    Interrupted {
        left: u64,
    },
}

impl End {
    pub fn when(timed_out: bool) -> Self {
        if timed_out { Self::TimedOut } else { Self::Early }
    }
}

/// The thread's last wait, if it ended early.
#[derive(Clone, Copy)]
struct Unfinished {
    deadline: u64,
    /// The real time that it and those before it have spent on that deadline.
    spent: u64,
    left: Option<u64>,
}

thread_local!(static UNFINISHED: Cell<Option<Unfinished>> = const { Cell::new(None) });

/// Runs a wait of this length, or without an end.
pub fn lasting<T>(length: Option<u64>, wait: impl FnOnce() -> (T, End)) -> T {
    let Some(length) = length else { return wait().0 };
    let resumed = UNFINISHED.get().filter(|last| last.left == Some(length));
    let deadline = resumed.map_or(time::now().saturating_add(length), |last| last.deadline);
    run(deadline, length, wait)
}

/// Runs a wait for a moment of the program's clocks. `wait` gets that of the real ones.
pub fn until<T>(moment: Option<&timespec>, wait: impl FnOnce(*const timespec) -> (T, End)) -> T {
    let Some(nanos) = moment.and_then(kernel::from_timespec) else {
        return wait(moment.map_or(std::ptr::null(), std::ptr::from_ref)).0;
    };
    let deadline = time::since_start(nanos);
    let length = deadline.saturating_sub(time::now());
    let clock = if time::is_realtime(nanos) { ClockId::Realtime } else { ClockId::Monotonic };
    let real_moment = kernel::to_timespec(kernel::read(clock).saturating_add(length));
    run(deadline, length, || wait(&raw const real_moment))
}

fn run<T>(deadline: u64, length: u64, wait: impl FnOnce() -> (T, End)) -> T {
    let (is_watching_clock, start) = (time::note_wait(length), kernel::now());
    let (result, end) = wait();
    if length == 0 {
        return result;
    }
    // A loop that is woken again and again never times out, but must reach its deadline too.
    let earlier = UNFINISHED.take().filter(|last| last.deadline == deadline && is_watching_clock);
    let spent = earlier.map_or(0, |last| last.spent + (kernel::now() - start).max(1));
    match end {
        End::TimedOut => time::reach(deadline),
        _ if spent >= length => time::reach(deadline),
        End::Early => UNFINISHED.set(Some(Unfinished { deadline, spent, left: None })),
        End::Interrupted { left } => {
            UNFINISHED.set(Some(Unfinished { deadline, spent, left: Some(left) }));
        }
    }
    result
}
