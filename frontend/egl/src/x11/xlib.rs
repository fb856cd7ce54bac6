//! The application's own Xlib connection.
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, c_char, c_int, c_ulong},
    sync::LazyLock,
};

use libloading::Library;
use tilepipe_guest::{call_program, without_sigpipe};

use super::Fallible;

/// A `Display *`, which the application promises to keep open while EGL uses it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct XlibDisplay(usize);

struct Functions {
    display_string: extern "C" fn(usize) -> *const c_char,
    flush: extern "C" fn(usize) -> c_int,
    sync: extern "C" fn(usize, c_int) -> c_int,
    next_request: extern "C" fn(usize) -> c_ulong,
    last_processed: extern "C" fn(usize) -> c_ulong,
    _library: Library,
}

fn functions() -> Fallible<&'static Functions> {
    // SAFETY: an application that has a `Display` has loaded and initialised Xlib already. These
    // are the functions' types.
    static LOADED: LazyLock<Result<Functions, libloading::Error>> = LazyLock::new(|| unsafe {
        let library = Library::new("libX11.so.6")?;
        Ok(Functions {
            display_string: *library.get(b"XDisplayString")?,
            flush: *library.get(b"XFlush")?,
            sync: *library.get(b"XSync")?,
            next_request: *library.get(b"XNextRequest")?,
            last_processed: *library.get(b"XLastKnownRequestProcessed")?,
            _library: library,
        })
    });
    Ok(LOADED.as_ref()?)
}

impl XlibDisplay {
    /// `None` for `EGL_DEFAULT_DISPLAY`.
    pub fn new(address: usize) -> Option<Self> {
        (address != 0).then_some(Self(address))
    }

    /// The name of its server, as in `:0`.
    pub(super) fn name(self) -> Fallible<String> {
        let name = (functions()?.display_string)(self.0);
        // SAFETY: EGL's caller keeps the display open, and that owns the string.
        Ok(unsafe { CStr::from_ptr(name) }.to_str()?.to_owned())
    }

    /// Returns when the server has done all that the application has asked. Our own requests go
    /// down another connection, and would overtake those that are still in its buffer.
    pub(super) fn sync(self) -> Fallible<()> {
        let xlib = functions()?;
        // Xlib may call the application's error handlers.
        call_program(|| {
            without_sigpipe(|| {
                (xlib.flush)(self.0);
                if (xlib.next_request)(self.0).wrapping_sub((xlib.last_processed)(self.0)) > 1 {
                    (xlib.sync)(self.0, 0);
                }
            });
        });
        Ok(())
    }
}
