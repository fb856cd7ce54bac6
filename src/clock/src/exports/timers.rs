//! Setting and reading the kernel's timers.

use std::ffi::{c_int, c_uint};

use libc::{epoll_event, itimerspec, itimerval};

use super::Object;
use crate::kernel::{SECOND, from_timespec, from_timeval, to_timespec};
use crate::time;
use crate::timers::{self, Name, Timer};

/// Notes a timer that is about to be set to expire after `delay`, or stopped if that is 0.
fn note_start(name: Name, delay: u64, interval: u64) {
    let deadline = (delay > 0).then(|| time::now().saturating_add(delay));
    Timer::find_or_add(name).inspect(|timer| timer.set(deadline, delay, interval));
}

/// Sets a timer through `arm`, which takes a setting that counts from now.
fn set(
    name: Name,
    is_absolute: bool,
    setting: &itimerspec,
    arm: impl FnOnce(&itimerspec) -> c_int,
) -> c_int {
    let (Some(value), Some(interval)) =
        (from_timespec(&setting.it_value), from_timespec(&setting.it_interval))
    else {
        return arm(setting);
    };
    if !is_absolute || value == 0 {
        note_start(name, value, interval);
        return arm(setting);
    }
    let deadline = time::since_start(value);
    let delay = deadline.saturating_sub(time::now()).max(1);
    Timer::find_or_add(name).inspect(|timer| timer.set(Some(deadline), delay, interval));
    arm(&itimerspec { it_value: to_timespec(delay), ..*setting })
}

/// Gives the program a timer's expiries by its own time.
unsafe fn after_read(file: c_int, out: Object, result: isize) -> isize {
    if result == 8
        && let Some(expiries) = timers::note_read(file)
    {
        // SAFETY: the kernel has just written these eight bytes.
        unsafe { out.cast::<u64>().write_unaligned(expiries) };
    }
    result
}

replace! {
    fn timerfd_create(clock: c_int, flags: c_int) -> c_int = |real| {
        let file = real(clock, flags);
        if file >= 0 {
            Timer::find(Name::File(file)).inspect(|closed| closed.forget());
            Timer::find_or_add(Name::File(file));
        }
        file
    };
    fn timerfd_settime(file: c_int, flags: c_int, new: *const itimerspec, old: *mut itimerspec) -> c_int = |real| {
        let Some(new) = new.as_ref() else { return real(file, flags, new, old) };
        let remaining = Timer::find(Name::File(file)).map(Timer::remaining);
        let is_absolute = flags & libc::TFD_TIMER_ABSTIME != 0;
        let result = set(Name::File(file), is_absolute, new, |new| real(file, 0, new, old));
        if let Some((old, remaining)) = old.as_mut().zip(remaining) {
            old.it_value = to_timespec(remaining);
        }
        result
    };
    fn timerfd_gettime(file: c_int, out: *mut itimerspec) -> c_int = |real| {
        let result = real(file, out);
        if let Some(timer) = Timer::find(Name::File(file)).filter(|_| result == 0) {
            time::read();
            (*out).it_value = to_timespec(timer.remaining());
        }
        result
    };
    fn epoll_ctl(set: c_int, action: c_int, file: c_int, event: *const epoll_event) -> c_int = |real| {
        let timer = Timer::find(Name::File(file)).filter(|_| action != libc::EPOLL_CTL_DEL);
        timer.zip(event.as_ref()).inspect(|(timer, event)| timer.watch(set, event.u64));
        real(set, action, file, event)
    };
    fn read(file: c_int, out: Object, len: usize) -> isize = |real| after_read(file, out, real(file, out, len));
    fn __read_chk(file: c_int, out: Object, len: usize, size: usize) -> isize = |real| {
        after_read(file, out, real(file, out, len, size))
    };

    fn timer_settime(id: usize, flags: c_int, new: *const itimerspec, old: Object) -> c_int = |real| {
        let Some(new) = new.as_ref() else { return real(id, flags, new, old) };
        set(Name::Posix(id), flags & libc::TIMER_ABSTIME != 0, new, |new| real(id, 0, new, old))
    };
    fn timer_delete(id: usize) -> c_int = |real| {
        Timer::find(Name::Posix(id)).inspect(|timer| timer.forget());
        real(id)
    };
    fn setitimer(which: c_int, new: *const itimerval, old: Object) -> c_int = |real| {
        let setting = new.as_ref().filter(|_| which == libc::ITIMER_REAL);
        let times = setting.and_then(|new| from_timeval(&new.it_value).zip(from_timeval(&new.it_interval)));
        if let Some((delay, interval)) = times {
            note_start(Name::Alarm, delay, interval);
        }
        real(which, new, old)
    };
    fn alarm(seconds: c_uint) -> c_uint = |real| {
        note_start(Name::Alarm, u64::from(seconds) * SECOND, 0);
        real(seconds)
    };
    fn ualarm(micros: c_uint, interval: c_uint) -> c_uint = |real| {
        note_start(Name::Alarm, u64::from(micros) * 1000, u64::from(interval) * 1000);
        real(micros, interval)
    };
}
