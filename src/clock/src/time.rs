//! The program's time, in nanoseconds since its start.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use libc::clockid_t;

use crate::kernel::SECOND;
use crate::stall::Stall;

/// Both clocks start before the real ones, so that a deadline which reaches the kernel without
/// passing through here has already expired.
const MONOTONIC_START: u64 = SECOND;
/// The first moment of 2020.
pub const REALTIME_START: u64 = 1_577_836_800 * SECOND;

/// The reads in one frame beyond which a thread counts as spinning on the clock.
const FREE_READS: u64 = 100_000;
/// What each further read takes.
const SPIN_STEP: u64 = 1000;
/// A wait of no length between two reads counts as this many, since it is that much slower.
const READS_IN_A_POLL: u64 = 100;

static FRAME_START: AtomicU64 = AtomicU64::new(0);

/// What a clock shows at the program's start; `None` for one that is left alone.
pub fn start_of(clock: clockid_t) -> Option<u64> {
    use libc::*;
    match clock {
        CLOCK_REALTIME | CLOCK_REALTIME_COARSE | CLOCK_REALTIME_ALARM | CLOCK_TAI => {
            Some(REALTIME_START)
        }
        CLOCK_MONOTONIC
        | CLOCK_MONOTONIC_RAW
        | CLOCK_MONOTONIC_COARSE
        | CLOCK_BOOTTIME
        | CLOCK_BOOTTIME_ALARM => Some(MONOTONIC_START),
        CLOCK_PROCESS_CPUTIME_ID | CLOCK_THREAD_CPUTIME_ID => Some(0),
        _ => None,
    }
}

/// Whether a moment is one of the calendar. Some waits do not name their clock, but the two lie
/// decades apart.
pub fn is_realtime(moment: u64) -> bool {
    moment > REALTIME_START / 2
}

/// A moment of either clock, as the program's time.
pub fn since_start(moment: u64) -> u64 {
    moment.saturating_sub(if is_realtime(moment) { REALTIME_START } else { MONOTONIC_START })
}

/// One thread's view. It is private so that a timer thread cannot disturb the one that draws.
#[derive(Clone, Copy)]
struct Thread {
    frame_start: u64,
    now: u64,
    reads: u64,
    /// Whether it has read the clock since its last wait.
    has_read: bool,
    stall: Stall,
}

impl Thread {
    const fn at(frame_start: u64, now: u64) -> Self {
        Self { frame_start, now, reads: 0, has_read: false, stall: Stall::NONE }
    }

    fn count_reads(&mut self, reads: u64) {
        self.reads += reads;
        self.now += if self.reads > FREE_READS { reads * SPIN_STEP } else { 0 };
    }
}

fn with_thread<T>(act: impl FnOnce(&mut Thread) -> T) -> T {
    thread_local!(static THREAD: Cell<Thread> = const { Cell::new(Thread::at(0, 0)) });
    let (mut thread, frame_start) = (THREAD.get(), FRAME_START.load(Ordering::Relaxed));
    if thread.frame_start != frame_start {
        thread = Thread::at(frame_start, thread.now.max(frame_start));
    }
    let result = act(&mut thread);
    THREAD.set(thread);
    result
}

/// The time, for the program.
pub fn read() -> u64 {
    with_thread(|thread| {
        thread.count_reads(1);
        thread.has_read = true;
        thread.now += thread.stall.note_read();
        thread.now
    })
}

/// The time, for ourselves.
pub fn now() -> u64 {
    with_thread(|thread| thread.now)
}

/// Moves this thread's clock on to `deadline`, unless it is there already.
pub fn reach(deadline: u64) {
    with_thread(|thread| {
        if deadline > thread.now {
            (thread.now, thread.stall) = (deadline, Stall::NONE);
        }
    });
}

/// Notes a wait, and says whether the thread has read the clock since the one before.
pub fn note_wait(length: u64) -> bool {
    with_thread(|thread| {
        if length == 0 && thread.has_read {
            thread.count_reads(READS_IN_A_POLL);
        }
        std::mem::take(&mut thread.has_read)
    })
}

/// Starts the next frame, `step` after this one started, or now if this thread has waited longer.
pub fn advance(step: u64) {
    let next = with_thread(|thread| thread.now.max(thread.frame_start.saturating_add(step)));
    FRAME_START.fetch_max(next, Ordering::Relaxed);
}
