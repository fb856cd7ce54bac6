//! Keeps the driver and the program that loads it out of each other's way.
//!
//! The program owns the process: its floating-point mode, its stacks, its signals, its clocks and
//! its limits. None of them may reach our results, and our work must leave them as they were.
//! What the process does choose for us, it says in two variables: see [`debug`] and [`fault`].

pub mod debug;
pub mod fault;
mod float_mode;
mod memory;
mod signals;
mod stack;

use std::cell::Cell;
use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use float_mode::FloatMode;
pub use memory::Headroom;
pub use signals::{without_signals, without_sigpipe};

thread_local! {
    /// The mode that the program had when this thread entered our code.
    static PROGRAM_MODE: Cell<Option<FloatMode>> = const { Cell::new(None) };
}

/// Runs our code for the program: in IEEE's default floating-point mode, and with enough stack.
/// Threads that `work` starts inherit the mode.
#[inline]
pub fn enter<T>(work: impl FnOnce() -> T) -> T {
    struct Return(Option<FloatMode>);

    impl Drop for Return {
        #[inline]
        fn drop(&mut self) {
            PROGRAM_MODE.replace(self.0).inspect(|mode| mode.restore());
        }
    }

    let _return = Return(PROGRAM_MODE.replace(Some(FloatMode::reset())));
    stack::with_room(work)
}

/// Runs the program's own code, such as a callback, from within [`enter`].
pub fn call_program<T>(callback: impl FnOnce() -> T) -> T {
    let Some(mode) = PROGRAM_MODE.get() else { return callback() };
    mode.restore();
    let result = callback();
    PROGRAM_MODE.set(Some(FloatMode::reset()));
    result
}

/// Prints a line on standard error, and carries on if that is closed.
pub fn say(message: impl Display) {
    let line = format!("{message}\n");
    let _ = without_sigpipe(|| std::io::stderr().write_all(line.as_bytes()));
}

/// The monotonic clock, from the kernel: `--clock` stops the C library's.
pub fn real_time() -> Duration {
    clock_gettime(ClockId::Monotonic).try_into().unwrap_or_default()
}
