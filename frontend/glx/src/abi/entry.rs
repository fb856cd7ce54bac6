//! The C functions of GLX.
#![allow(missing_docs, non_snake_case, reason = "generated")]

use std::{
    ffi::c_void,
    panic::{self, AssertUnwindSafe},
};

use tilepipe_gles::abi::warn;
use tilepipe_guest::debug;

use super::{In, Out, VisualInfo};
use crate::{
    error::{Error, Result},
    thread::{self, Thread},
};

/// The C function of GLX or OpenGL with this name, or null.
pub fn get_proc_address(name: &str) -> *const c_void {
    if name.starts_with("glX") { address_of(name) } else { tilepipe_gles::get_proc_address(name) }
}

impl Thread {
    fn get_proc_address(&mut self, name: In<u8>) -> Result<usize> {
        Ok(get_proc_address(&String::from_utf8_lossy(name.terminated())).expose_provenance())
    }
}

/// Runs one command. An error or a panic gives `failure`, after the program's handler of X errors
/// has run. That may call GLX or end the process, so the command is over by then.
fn enter<T, S: Into<T>>(
    name: &str,
    failure: T,
    command: impl FnOnce(&mut Thread) -> Result<S>,
) -> T {
    let outcome = thread::with(|thread| {
        let result = panic::catch_unwind(AssertUnwindSafe(|| command(thread)));
        (result.unwrap_or(Err(Error::BadAlloc)), thread.named_display.take())
    });
    match outcome {
        Some((Ok(value), _)) => return value.into(),
        Some((Err(error), display)) => {
            if debug::enabled("gl-errors") {
                warn(format_args!("{name}: {error:?}"));
            }
            display.inspect(|display| display.raise(name, error));
        }
        None => {}
    }
    failure
}

include!(concat!(env!("OUT_DIR"), "/entry_points.rs"));
