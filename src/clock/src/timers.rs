//! The kernel's timers. A thread that learns of one's expiry has waited for its deadline.
//!
//! A timer that is a file also follows the frames: at the end of each it is set again, so that it
//! expires by the program's time however long the frame really took.

use std::ffi::c_int;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::{kernel, time};

/// Timers beyond these run in real time, and do not move the clock.
const MOST_TIMERS: usize = 256;
const VACANT: u64 = 0;
const DISARMED: u64 = u64::MAX;

#[derive(Clone, Copy)]
pub enum Name {
    File(c_int),
    /// From `timer_create`.
    Posix(usize),
    /// That of `alarm` and `setitimer`.
    Alarm,
}

impl Name {
    fn key(self) -> u64 {
        match self {
            Self::File(file) => u64::from(file.cast_unsigned()) << 2 | 1,
            Self::Posix(id) => (id as u64) << 2 | 2,
            Self::Alarm => 3,
        }
    }
}

pub struct Timer {
    key: AtomicU64,
    deadline: AtomicU64,
    interval: AtomicU64,
    /// When the kernel sends its signal.
    real_deadline: AtomicU64,
    /// The last `epoll` set that it joined, and what that reports it as.
    watcher: [AtomicU64; 2],
}

static TIMERS: [Timer; MOST_TIMERS] = [const {
    Timer {
        key: AtomicU64::new(VACANT),
        deadline: AtomicU64::new(DISARMED),
        interval: AtomicU64::new(0),
        real_deadline: AtomicU64::new(0),
        watcher: [const { AtomicU64::new(u64::MAX) }; 2],
    }
}; _];
/// No timer lies beyond this many.
static USED: AtomicUsize = AtomicUsize::new(0);

fn all() -> impl Iterator<Item = &'static Timer> {
    TIMERS[..USED.load(Relaxed)].iter()
}

/// The armed timers that are files. One whose descriptor is now something else is forgotten.
fn armed_files(
    is_wanted: impl Fn(&Timer, c_int) -> bool,
) -> impl Iterator<Item = (&'static Timer, c_int)> {
    all().filter_map(move |timer| {
        let file = timer.file().filter(|&file| timer.is_armed() && is_wanted(timer, file))?;
        if kernel::is_timer_file(file) {
            return Some((timer, file));
        }
        timer.forget();
        None
    })
}

impl Timer {
    pub fn find(name: Name) -> Option<&'static Self> {
        all().find(|timer| timer.key.load(Relaxed) == name.key())
    }

    pub fn find_or_add(name: Name) -> Option<&'static Self> {
        Self::find(name).or_else(|| {
            let take =
                |timer: &Self| timer.key.compare_exchange(VACANT, name.key(), Relaxed, Relaxed);
            let place = TIMERS.iter().position(|timer| take(timer).is_ok())?;
            USED.fetch_max(place + 1, Relaxed);
            Some(&TIMERS[place])
        })
    }

    pub fn forget(&self) {
        self.deadline.store(DISARMED, Relaxed);
        self.watcher[0].store(u64::MAX, Relaxed);
        self.key.store(VACANT, Relaxed);
    }

    /// Notes that the kernel's timer has been set to expire after `delay`, or not at all.
    pub fn set(&self, deadline: Option<u64>, delay: u64, interval: u64) {
        self.interval.store(interval, Relaxed);
        self.real_deadline.store(kernel::now().saturating_add(delay), Relaxed);
        self.deadline.store(deadline.unwrap_or(DISARMED), Relaxed);
    }

    pub fn watch(&self, set: c_int, data: u64) {
        self.watcher[0].store(set as u64, Relaxed);
        self.watcher[1].store(data, Relaxed);
    }

    /// The time until it next expires, or 0.
    pub fn remaining(&self) -> u64 {
        let (now, deadline) = (time::now(), self.deadline.load(Relaxed));
        match self.interval.load(Relaxed) {
            _ if deadline == DISARMED => 0,
            interval @ 1.. if now >= deadline => interval - (now - deadline) % interval,
            _ => deadline.saturating_sub(now),
        }
    }

    fn file(&self) -> Option<c_int> {
        Some(self.key.load(Relaxed)).filter(|key| key & 3 == 1).map(|key| (key >> 2) as c_int)
    }

    fn is_armed(&self) -> bool {
        self.deadline.load(Relaxed) != DISARMED
    }

    fn reach(&self) {
        match self.deadline.load(Relaxed) {
            DISARMED => {}
            deadline => time::reach(deadline),
        }
    }

    /// Moves on by so many expiries.
    fn pass(&self, expiries: u64) {
        let step = self.interval.load(Relaxed).saturating_mul(expiries);
        for moment in [&self.deadline, &self.real_deadline] {
            let next = if step == 0 { DISARMED } else { moment.load(Relaxed).saturating_add(step) };
            moment.store(next, Relaxed);
        }
    }

    fn arm_again(&self, file: c_int) {
        let delay = self.deadline.load(Relaxed).saturating_sub(time::now());
        kernel::arm_timer_file(file, delay, self.interval.load(Relaxed));
    }
}

/// A wait for files has ended, and `is_ready` says for which.
pub fn note_ready(is_ready: impl Fn(c_int) -> bool) {
    armed_files(|_, file| is_ready(file)).for_each(|(timer, _)| timer.reach());
}

/// A wait on an `epoll` set has ended, and `is_reported` says with which events.
pub fn note_events(set: c_int, is_reported: impl Fn(u64) -> bool) {
    let is_ready = |timer: &Timer, _| {
        timer.watcher[0].load(Relaxed) == set as u64 && is_reported(timer.watcher[1].load(Relaxed))
    };
    armed_files(is_ready).for_each(|(timer, _)| timer.reach());
}

/// A file has been read. If it is a timer, returns how often that has expired by the program's time.
pub fn note_read(read: c_int) -> Option<u64> {
    let (timer, file) = armed_files(|_, file| file == read).next()?;
    timer.reach();
    let late = time::now().saturating_sub(timer.deadline.load(Relaxed));
    let expiries = 1 + late.checked_div(timer.interval.load(Relaxed)).unwrap_or(0);
    timer.pass(expiries);
    if timer.is_armed() {
        timer.arm_again(file);
    }
    Some(expiries)
}

/// A wait for a signal has ended.
pub fn note_signal() {
    let has_sent_one = |timer: &&Timer| {
        timer.is_armed()
            && timer.file().is_none()
            && timer.real_deadline.load(Relaxed) <= kernel::now()
    };
    if let Some(timer) = all().filter(has_sent_one).min_by_key(|timer| timer.deadline.load(Relaxed))
    {
        timer.reach();
        timer.pass(1);
    }
}

/// A frame has ended.
pub fn follow_frame() {
    armed_files(|_, _| true).for_each(|(timer, file)| timer.arm_again(file));
}
