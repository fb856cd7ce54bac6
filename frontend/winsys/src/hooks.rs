//! The C library's calls around a fork and at the end of a thread.
#![allow(unsafe_code)]

use std::{ffi::c_void, ptr, sync::OnceLock};

pub fn around_fork(before: extern "C" fn(), in_parent: extern "C" fn(), in_child: extern "C" fn()) {
    // SAFETY: the three functions are safe to call at any time.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

/// An action for the end of a thread. Unlike a thread-local destructor, it does not run when the
/// thread exits the process, whose exit handlers may still need the thread's context.
pub struct ThreadExit {
    action: fn(),
    key: OnceLock<Option<libc::pthread_key_t>>,
}

impl ThreadExit {
    /// No thread has asked for it yet.
    pub const fn new(action: fn()) -> Self {
        Self { action, key: OnceLock::new() }
    }

    /// Has the action run when this thread ends.
    pub fn request(&'static self) {
        extern "C" fn run(exit: *mut c_void) {
            // SAFETY: the key's value is always a `&'static ThreadExit`.
            (unsafe { &*exit.cast::<ThreadExit>() }.action)();
        }

        let key = self.key.get_or_init(|| {
            let mut key = 0;
            // SAFETY: `key` is writable.
            (unsafe { libc::pthread_key_create(&mut key, Some(run)) } == 0).then_some(key)
        });
        if let Some(key) = *key {
            // SAFETY: the key exists.
            unsafe { libc::pthread_setspecific(key, ptr::from_ref(self).cast()) };
        }
    }
}
