//! The thread's current context, and the C functions that call it.
#![allow(
    missing_docs,
    non_snake_case,
    non_camel_case_types,
    clippy::too_many_arguments,
    clippy::unit_arg,
    reason = "generated"
)]

use std::{
    cell::RefCell,
    ffi::c_void,
    mem::ManuallyDrop,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use super::{Copied, DebugCallback, In, Out};
use crate::{
    Context,
    error::{Result, invalid_operation, out_of_memory},
    list::{NOT_IN_LIST, is_proxy},
    version::Apis,
};

thread_local! {
    /// Never dropped: programs call GL from exit handlers, which run after thread-local destructors.
    static CURRENT: RefCell<ManuallyDrop<Option<Box<Context>>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
}

/// Makes `context` current on this thread, and returns the one that was.
pub fn replace_current(context: Option<Box<Context>>) -> Option<Box<Context>> {
    flush_current_vertices();
    ManuallyDrop::into_inner(CURRENT.replace(ManuallyDrop::new(context)))
}

/// Draws the vertices that this thread's context has gathered since its last other command.
///
/// Whatever looks at a drawable without a GL command calls this first, with no lock held.
pub fn flush_current_vertices() {
    if borrow_current(|context| context.immediate.has_vertices()) == Some(true) {
        enter(Apis::GL, "glEnd", (), |context| context.flush_vertices().into_result());
    }
}

/// Calls `action` on this thread's context, unless there is none or it is in mid-command.
pub fn with_current<T>(action: impl FnOnce(&mut Context) -> T) -> Option<T> {
    flush_current_vertices();
    borrow_current(action)
}

#[inline]
fn borrow_current<T>(action: impl FnOnce(&mut Context) -> T) -> Option<T> {
    CURRENT.with(|current| current.try_borrow_mut().ok()?.as_deref_mut().map(action))
}

/// Whether this thread is inside a GL command, as it is in a debug callback.
pub fn is_in_command() -> bool {
    CURRENT.with(|current| current.try_borrow_mut().is_err())
}

/// The C function with this name, or null.
pub fn get_proc_address(name: &str) -> *const c_void {
    address_of(name)
}

/// Stands in for every function of other GL versions, where a loader needs an address for each.
pub extern "C" fn unsupported() -> usize {
    const WHY: &str =
        "it is not part of OpenGL 2.1, OpenGL ES 3.0 or an extension that tilepipe offers";
    static WARNING: Once = Once::new();
    enter(Apis::all(), "a GL function", 0, |_| -> Result<usize> {
        WARNING.call_once(|| crate::error::warn(format_args!("a GL call was refused: {WHY}")));
        Err(invalid_operation(WHY))
    })
}

/// What a command returns: its value, or a `Result` if it can fail.
trait Outcome<T> {
    fn into_result(self) -> Result<T>;
}

impl<T> Outcome<T> for T {
    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

impl<T> Outcome<T> for Result<T> {
    fn into_result(self) -> Result<T> {
        self
    }
}

/// Runs one command. An error or a panic is recorded in the context, and gives `failure`.
#[inline]
fn enter<T>(
    apis: Apis,
    name: &str,
    failure: T,
    command: impl FnOnce(&mut Context) -> Result<T>,
) -> T {
    let command = |context: &mut Context| -> Result<T> {
        context.version.admit(apis)?;
        command(context)
    };
    let value = borrow_current(|context| {
        tilepipe_guest::enter(|| {
            panic::catch_unwind(AssertUnwindSafe(|| command(context)))
                .unwrap_or(Err(out_of_memory("an internal error, reported on standard error")))
                .map_err(|error| context.record(name, error))
                .ok()
        })
    });
    value.flatten().unwrap_or(failure)
}

include!(concat!(env!("OUT_DIR"), "/entry_points.rs"));
