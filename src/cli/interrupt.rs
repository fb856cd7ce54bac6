//! Ctrl-C, and the other signals that ask a command to stop. The first lets it stop with its files
//! whole, and the second ends it at once.
#![allow(unsafe_code, reason = "signal handling")]

use std::ffi::{c_int, c_void};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering::Relaxed};
use std::{mem, ptr};

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use tilepipe_guest::real_time;

/// `timeout` signals its command and then the whole group. So a signal that another process sends
/// within this many milliseconds of the first is the same request.
const ECHO_MILLIS: u64 = 500;

/// Set by the first signal.
pub static STOP: AtomicBool = AtomicBool::new(false);
static FIRST: AtomicI32 = AtomicI32::new(0);
static FIRST_MILLIS: AtomicU64 = AtomicU64::new(0);
/// The process that takes the signals in our place, or 0.
static DEPUTY: AtomicI32 = AtomicI32::new(0);

extern "C" fn hear(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a valid `info`.
    let is_from_terminal = unsafe { (*info).si_code } == libc::SI_KERNEL;
    let (now, deputy) = (real_time().as_millis() as u64, DEPUTY.load(Relaxed));
    _ = FIRST_MILLIS.compare_exchange(0, now, Relaxed, Relaxed);
    let is_second = FIRST.compare_exchange(0, signal, Relaxed, Relaxed).is_err()
        && (is_from_terminal || now > FIRST_MILLIS.load(Relaxed) + ECHO_MILLIS);
    STOP.store(true, Relaxed);
    // SAFETY: both functions may be called in a handler.
    unsafe {
        match deputy {
            // A terminal that closes sends its signal twice.
            0 if is_second && signal != SIGHUP => libc::_exit(128 + signal),
            // What the terminal sends has reached the whole group already.
            1.. if !is_from_terminal => _ = libc::kill(deputy, signal),
            _ => {}
        }
    }
}

fn install(signal: c_int) {
    // SAFETY: zeros are a valid `sigaction`, and `hear` has the signature that the flag demands.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = hear as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        libc::sigaction(signal, &action, ptr::null_mut());
    }
}

/// A signal that was ignored when we started, as under `nohup`, stays so for us and our children.
fn install_unless_ignored(signal: c_int) {
    // SAFETY: zeros are a valid `sigaction`.
    let present = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction
    };
    if present != libc::SIG_IGN {
        install(signal);
    }
}

/// Catches Ctrl-C alone.
pub fn catch_ctrl_c() {
    install(SIGINT);
}

/// Catches Ctrl-C, a request to end, and the loss of the terminal.
pub fn catch() {
    catch_ctrl_c();
    [SIGTERM, SIGHUP].into_iter().for_each(install_unless_ignored);
}

/// Catches what [`pass_on_to`] passes on.
pub fn catch_for_others() {
    [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter().for_each(install_unless_ignored);
}

/// Has another process take the signals while `wait` runs, and one that came before too.
pub fn pass_on_to<T>(process: u32, wait: impl FnOnce() -> T) -> T {
    DEPUTY.store(process.cast_signed(), Relaxed);
    if let Some(signal) = signal() {
        // SAFETY: `kill` takes any integers.
        unsafe { libc::kill(process.cast_signed(), signal) };
    }
    let result = wait();
    DEPUTY.store(0, Relaxed);
    result
}

/// The first signal that came.
pub fn signal() -> Option<c_int> {
    Some(FIRST.load(Relaxed)).filter(|&signal| signal != 0)
}

pub fn came() -> bool {
    STOP.load(Relaxed)
}

/// A shell's status for a command that the signal ended.
pub fn status() -> u8 {
    128 + signal().unwrap_or(SIGINT) as u8
}

/// `own`, unless the command was cut short.
pub fn or(own: ExitCode) -> ExitCode {
    if came() { status().into() } else { own }
}
