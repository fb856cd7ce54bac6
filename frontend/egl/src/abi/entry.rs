//! The C functions of EGL.
#![allow(missing_docs, non_snake_case, reason = "generated")]

use std::{
    ffi::c_void,
    panic::{self, AssertUnwindSafe},
};

use tilepipe_gles::abi::warn;
use tilepipe_guest::debug;

use super::{In, Out};
use crate::{
    egl,
    error::{Error, Result},
    thread::{self, Thread},
};

/// The C function of EGL or OpenGL ES with this name, or null.
pub fn get_proc_address(name: &str) -> *const c_void {
    if name.starts_with("egl") { address_of(name) } else { tilepipe_gles::get_proc_address(name) }
}

impl Thread {
    fn get_proc_address(&mut self, name: In<u8>) -> Result<usize> {
        Ok(get_proc_address(&String::from_utf8_lossy(name.terminated())).expose_provenance())
    }
}

/// What a command returns if it succeeds.
pub(super) trait Success<T> {
    fn into_c(self) -> T;
}

impl<T> Success<T> for T {
    fn into_c(self) -> T {
        self
    }
}

impl Success<i32> for () {
    fn into_c(self) -> i32 {
        egl::TRUE
    }
}

/// Runs one command, and sets the thread's error. An error or a panic gives `failure`.
pub(super) fn enter<T, S: Success<T>>(
    name: &str,
    failure: T,
    command: impl FnOnce(&mut Thread) -> Result<S>,
) -> T {
    let value = thread::with(|thread| {
        let result = panic::catch_unwind(AssertUnwindSafe(|| command(thread)));
        let result = result.unwrap_or(Err(Error::BadAlloc));
        if let (Err(error), true) = (&result, debug::enabled("gl-errors")) {
            warn(format_args!("{name}: {error:?}"));
        }
        thread.error = result.as_ref().map_or_else(|&error| error as i32, |_| egl::SUCCESS);
        result.ok()
    });
    value.flatten().map_or(failure, Success::into_c)
}

include!(concat!(env!("OUT_DIR"), "/entry_points.rs"));
