//! Each thread's state.

use std::{cell::RefCell, mem::ManuallyDrop, sync::Arc};

use crate::{current::Current, display::Display};

/// Each GLX command is one of its methods.
pub(crate) struct Thread {
    pub current: Option<Current>,
    /// Where the command under way sends its error.
    pub named_display: Option<Arc<Display>>,
}

thread_local! {
    /// Never dropped: programs call GLX from exit handlers, after thread-local destructors.
    static THREAD: RefCell<ManuallyDrop<Thread>> =
        const { RefCell::new(ManuallyDrop::new(Thread { current: None, named_display: None })) };
}

/// Calls `action` on this thread's state, unless the thread is in the middle of a command.
pub(crate) fn with<T>(action: impl FnOnce(&mut Thread) -> T) -> Option<T> {
    tilepipe_winsys::enter(|| THREAD.with_borrow_mut(|thread| action(thread)))
}
