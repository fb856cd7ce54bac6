//! Sleeping, and waiting for a signal.

use std::ffi::{c_int, c_uint};

use libc::{clockid_t, timespec};

use super::{Object, Time, length};
use crate::kernel::{SECOND, errno};
use crate::wait::{End, lasting, until};
use crate::{time, timers};

/// The end of a sleep, which writes what is left of it if it is interrupted.
unsafe fn slept(result: c_int, left: Time) -> (c_int, End) {
    if result == 0 {
        return (result, End::TimedOut);
    }
    // SAFETY: the caller's time is null or valid.
    (result, unsafe { length(left) }.map_or(End::Early, |left| End::Interrupted { left }))
}

fn signalled<T>(result: T) -> T {
    timers::note_signal();
    result
}

replace! {
    fn sleep(seconds: c_uint) -> c_uint = |real| {
        lasting(Some(u64::from(seconds) * SECOND), || match real(seconds) {
            0 => (0, End::TimedOut),
            left => (left, End::Interrupted { left: u64::from(left) * SECOND }),
        })
    };
    fn usleep(micros: c_uint) -> c_int = |real| {
        lasting(Some(u64::from(micros) * 1000), || slept(real(micros), std::ptr::null()))
    };
    fn nanosleep(time: Time, left: *mut timespec) -> c_int = |real| {
        lasting(length(time), || slept(real(time, left), left))
    };
    fn thrd_sleep(time: Time, left: *mut timespec) -> c_int = |real| {
        lasting(length(time), || slept(real(time, left), left))
    };
    fn clock_nanosleep(clock: clockid_t, flags: c_int, time: Time, left: *mut timespec) -> c_int = |real| {
        match time::start_of(clock) {
            None | Some(0) => real(clock, flags, time, left),
            Some(_) if flags & libc::TIMER_ABSTIME == 0 => {
                lasting(length(time), || slept(real(clock, flags, time, left), left))
            }
            Some(_) => until(time.as_ref(), |moment| {
                // The clocks that count a suspension or leap seconds are ahead of these two.
                let is_realtime = time::start_of(clock) == Some(time::REALTIME_START);
                let clock = if is_realtime { libc::CLOCK_REALTIME } else { libc::CLOCK_MONOTONIC };
                slept(real(clock, flags, moment, left), std::ptr::null())
            }),
        }
    };
    fn sched_yield() -> c_int = |real| lasting(Some(0), || (real(), End::TimedOut));

    fn pause() -> c_int = |real| signalled(real());
    fn sigsuspend(mask: Object) -> c_int = |real| signalled(real(mask));
    fn sigwait(signals: Object, out: Object) -> c_int = |real| signalled(real(signals, out));
    fn sigwaitinfo(signals: Object, out: Object) -> c_int = |real| signalled(real(signals, out));
    fn sigtimedwait(signals: Object, out: Object, time: Time) -> c_int = |real| {
        lasting(length(time), || match real(signals, out, time) {
            -1 => (-1, End::when(errno() == libc::EAGAIN)),
            signal => (signalled(signal), End::Early),
        })
    };
}
