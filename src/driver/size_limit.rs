//! Outliving `ulimit -f`.
#![allow(unsafe_code, reason = "signal handling")]

use std::ffi::c_int;
use std::{mem, ptr};

use rustix::process::{Resource, getrlimit};

/// Makes a write past the limit on a file's size fail as on a full disk, where it would kill the
/// process. Without a limit, or if the signal is looked after already, nothing changes.
pub fn survive_size_limit() {
    // Unlike an ignored signal, a handler does not pass to the programs that we start.
    extern "C" fn carry_on(_: c_int) {}

    if getrlimit(Resource::Fsize).current.is_none() {
        return;
    }
    // SAFETY: zeros are a valid `sigaction`. The handler does nothing, and is never unloaded.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(libc::SIGXFSZ, ptr::null(), &mut action);
        if action.sa_sigaction == libc::SIG_DFL {
            action.sa_sigaction = carry_on as *const () as usize;
            action.sa_flags = libc::SA_RESTART;
            libc::sigaction(libc::SIGXFSZ, &action, ptr::null_mut());
        }
    }
}
