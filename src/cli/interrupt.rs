//! Ctrl-C. The first lets a command stop with its files whole, and the second ends it at once.

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

/// A shell's status for a command that Ctrl-C ended.
pub const STATUS: u8 = 130;

/// Set by the first Ctrl-C.
pub static STOP: AtomicBool = AtomicBool::new(false);

pub fn catch() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| {
        if STOP.swap(true, Ordering::Relaxed) {
            std::process::exit(STATUS.into());
        }
    })
}

pub fn came() -> bool {
    STOP.load(Ordering::Relaxed)
}

/// `status`, unless the command was cut short.
pub fn or(status: ExitCode) -> ExitCode {
    if came() { STATUS.into() } else { status }
}
