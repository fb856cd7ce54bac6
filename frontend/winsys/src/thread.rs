//! Whether a thread is in the middle of a command of EGL or GLX.

use std::cell::Cell;

thread_local! {
    static IS_IN_COMMAND: Cell<bool> = const { Cell::new(false) };
}

/// Runs a command for the program, unless this thread is in the middle of one, as it may be in a
/// handler of signals or of X errors.
pub fn enter<T>(command: impl FnOnce() -> T) -> Option<T> {
    struct Leave;

    impl Drop for Leave {
        fn drop(&mut self) {
            IS_IN_COMMAND.set(false);
        }
    }

    if IS_IN_COMMAND.replace(true) {
        return None;
    }
    let _leave = Leave;
    Some(tilepipe_guest::enter(command))
}

pub(crate) fn is_in_command() -> bool {
    IS_IN_COMMAND.get()
}
