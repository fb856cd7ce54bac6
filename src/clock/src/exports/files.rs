//! Waiting for files.

use std::ffi::c_int;
use std::slice;

use libc::{epoll_event, fd_set, nfds_t, pollfd, timeval};

use super::{Object, Time, length};
use crate::kernel::{MILLISECOND, from_timeval};
use crate::timers;
use crate::wait::{End, lasting};

pub(super) fn from_millis(millis: c_int) -> Option<u64> {
    u64::try_from(millis).ok().map(|millis| millis * MILLISECOND)
}

/// Runs a wait that returns how many files are ready, and shows `ready` that number.
fn count_ready(
    length: Option<u64>,
    wait: impl FnOnce() -> c_int,
    ready: impl FnOnce(usize),
) -> c_int {
    let result = lasting(length, || {
        let result = wait();
        (result, End::when(result == 0))
    });
    if result > 0 {
        ready(result as usize);
    }
    result
}

unsafe fn polled(files: *mut pollfd, count: nfds_t) -> impl FnOnce(usize) {
    move |_| {
        // SAFETY: the kernel has just filled them in.
        let files = unsafe { slice::from_raw_parts(files, count as usize) };
        timers::note_ready(|file| files.iter().any(|entry| entry.fd == file && entry.revents != 0));
    }
}

unsafe fn selected(files: *mut fd_set, count: c_int) -> impl FnOnce(usize) {
    move |_| {
        timers::note_ready(|file| {
            // SAFETY: the set holds `count` files.
            !files.is_null() && file < count && unsafe { libc::FD_ISSET(file, files) }
        });
    }
}

unsafe fn reported(set: c_int, events: *mut epoll_event) -> impl FnOnce(usize) {
    move |count| {
        // SAFETY: the kernel has just written this many.
        let events = unsafe { slice::from_raw_parts(events, count) };
        timers::note_events(set, |data| events.iter().any(|event| { event.u64 } == data));
    }
}

replace! {
    fn poll(files: *mut pollfd, count: nfds_t, millis: c_int) -> c_int = |real| {
        count_ready(from_millis(millis), || real(files, count, millis), polled(files, count))
    };
    fn __poll_chk(files: *mut pollfd, count: nfds_t, millis: c_int, size: usize) -> c_int = |real| {
        count_ready(from_millis(millis), || real(files, count, millis, size), polled(files, count))
    };
    fn ppoll(files: *mut pollfd, count: nfds_t, time: Time, mask: Object) -> c_int = |real| {
        count_ready(length(time), || real(files, count, time, mask), polled(files, count))
    };
    fn __ppoll_chk(files: *mut pollfd, count: nfds_t, time: Time, mask: Object, size: usize) -> c_int = |real| {
        count_ready(length(time), || real(files, count, time, mask, size), polled(files, count))
    };
    fn select(count: c_int, read: *mut fd_set, write: Object, fail: Object, time: *mut timeval) -> c_int = |real| {
        let left = || time.as_ref().and_then(from_timeval);
        let result = lasting(left(), || match (real(count, read, write, fail, time), left()) {
            (result, Some(left)) if result != 0 => (result, End::Interrupted { left }),
            (result, _) => (result, End::when(result == 0)),
        });
        if result > 0 {
            selected(read, count)(1);
        }
        result
    };
    fn pselect(count: c_int, read: *mut fd_set, write: Object, fail: Object, time: Time, mask: Object) -> c_int = |real| {
        count_ready(length(time), || real(count, read, write, fail, time, mask), selected(read, count))
    };
    fn epoll_wait(set: c_int, events: *mut epoll_event, most: c_int, millis: c_int) -> c_int = |real| {
        count_ready(from_millis(millis), || real(set, events, most, millis), reported(set, events))
    };
    fn epoll_pwait(set: c_int, events: *mut epoll_event, most: c_int, millis: c_int, mask: Object) -> c_int = |real| {
        count_ready(from_millis(millis), || real(set, events, most, millis, mask), reported(set, events))
    };
    fn epoll_pwait2(set: c_int, events: *mut epoll_event, most: c_int, time: Time, mask: Object) -> c_int = |real| {
        count_ready(length(time), || real(set, events, most, time, mask), reported(set, events))
    };
}
