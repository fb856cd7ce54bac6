//! Leaving the program's signals to the program, and raising none.
#![allow(unsafe_code, reason = "signal masks")]

use std::{mem, ptr};

use libc::sigset_t;

/// The thread's signal mask from before, which it gets back.
struct Blocked(sigset_t);

impl Blocked {
    fn new(signals: &sigset_t) -> Self {
        let mut before = empty_set();
        // SAFETY: both sets are valid.
        unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, signals, &raw mut before) };
        Self(before)
    }
}

impl Drop for Blocked {
    fn drop(&mut self) {
        // SAFETY: the set came from the kernel.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &raw const self.0, ptr::null_mut()) };
    }
}

fn empty_set() -> sigset_t {
    // SAFETY: on Linux, zeros are the empty set.
    unsafe { mem::zeroed() }
}

/// Runs `start`, whose new threads will take no signal that is sent to the process.
pub fn without_signals<T>(start: impl FnOnce() -> T) -> T {
    /// A thread's own faults, which would end the process unhandled if they were blocked.
    const FAULTS: [i32; 6] =
        [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGSYS];
    let mut signals = empty_set();
    // SAFETY: the set and the signals are valid.
    unsafe {
        libc::sigfillset(&raw mut signals);
        FAULTS.into_iter().for_each(|fault| _ = libc::sigdelset(&raw mut signals, fault));
    }
    let _blocked = Blocked::new(&signals);
    start()
}

/// Runs `write`, in which a pipe or socket without a reader gives an error and no `SIGPIPE`.
pub fn without_sigpipe<T>(write: impl FnOnce() -> T) -> T {
    let is_pending = || {
        let mut pending = empty_set();
        // SAFETY: the set is valid.
        unsafe {
            libc::sigpending(&raw mut pending);
            libc::sigismember(&raw const pending, libc::SIGPIPE) == 1
        }
    };
    let mut sigpipe = empty_set();
    // SAFETY: the set and the signal are valid.
    unsafe { libc::sigaddset(&raw mut sigpipe, libc::SIGPIPE) };
    let blocked = Blocked::new(&sigpipe);
    // SAFETY: the set came from the kernel.
    let was_blocked = unsafe { libc::sigismember(&raw const blocked.0, libc::SIGPIPE) } == 1;
    let is_the_programs = was_blocked && is_pending();
    let result = write();
    if !is_the_programs && is_pending() {
        let at_once = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the set and the time are valid.
        unsafe { libc::sigtimedwait(&raw const sigpipe, ptr::null_mut(), &raw const at_once) };
    }
    result
}
