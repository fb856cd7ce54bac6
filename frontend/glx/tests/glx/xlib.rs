//! As much of Xlib as a GLX client needs.
#![allow(unsafe_code, reason = "calls Xlib")]

use std::{
    cell::RefCell,
    ffi::{CString, c_char},
    ptr,
    sync::LazyLock,
};

use libloading::Library;

#[repr(C)]
struct ErrorEvent {
    _kind_display_resource_serial: [usize; 4],
    code: u8,
}

type Handler = extern "C" fn(usize, &ErrorEvent) -> i32;

thread_local! {
    static ERRORS: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

extern "C" fn note_error(_display: usize, event: &ErrorEvent) -> i32 {
    ERRORS.with_borrow_mut(|errors| errors.push(event.code));
    0
}

/// The codes of this thread's X errors since the last call.
pub fn take_errors() -> Vec<u8> {
    ERRORS.take()
}

fn function<T: Copy>(name: &str) -> T {
    // SAFETY: the system's Xlib is fit to be loaded.
    static XLIB: LazyLock<Library> =
        LazyLock::new(|| unsafe { Library::new("libX11.so.6") }.unwrap());
    // SAFETY: each caller names the function's type, and the library stays loaded.
    *unsafe { XLIB.get(name.as_bytes()) }.unwrap()
}

pub fn open(name: &str) -> usize {
    function::<extern "C" fn() -> i32>("XInitThreads")();
    function::<extern "C" fn(Handler) -> usize>("XSetErrorHandler")(note_error);
    let name = CString::new(name).unwrap();
    function::<extern "C" fn(*const c_char) -> usize>("XOpenDisplay")(name.as_ptr())
}

pub fn close(display: usize) {
    function::<extern "C" fn(usize) -> i32>("XCloseDisplay")(display);
}

/// Asks for a new size, but sends nothing yet.
pub fn resize(display: usize, window: usize, [width, height]: [u32; 2]) {
    function::<extern "C" fn(usize, usize, u32, u32) -> i32>("XResizeWindow")(
        display, window, width, height,
    );
}

/// Reads and frees a list of words that GLX has returned.
pub fn take_list(address: usize, count: usize) -> Vec<usize> {
    let words = ptr::with_exposed_provenance::<usize>(address);
    // SAFETY: the caller has been told the length.
    let list = (0..count).map(|index| unsafe { words.add(index).read() }).collect();
    function::<extern "C" fn(usize) -> i32>("XFree")(address);
    list
}
