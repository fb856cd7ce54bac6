//! The application's own Xlib connection.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};

use libloading::Library;

use super::Fallible;

/// A `Display *`, which the application promises to keep open while EGL uses it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct XlibDisplay(usize);

fn library() -> Fallible<Library> {
    // SAFETY: an application that has a `Display` has loaded and initialised Xlib already.
    Ok(unsafe { Library::new("libX11.so.6") }?)
}

impl XlibDisplay {
    /// `None` for `EGL_DEFAULT_DISPLAY`.
    pub fn new(address: usize) -> Option<Self> {
        (address != 0).then_some(Self(address))
    }

    /// The name of its server, as in `:0`.
    pub(super) fn name(self) -> Fallible<String> {
        let library = library()?;
        // SAFETY: this is the function's type; EGL's caller keeps the display open, and that
        // owns the string.
        unsafe {
            let name = library.get::<extern "C" fn(usize) -> *const c_char>(b"XDisplayString")?;
            Ok(CStr::from_ptr(name(self.0)).to_str()?.to_owned())
        }
    }

    /// Returns when the server has done all that the application has asked.
    pub(super) fn sync(self) -> Fallible<()> {
        // SAFETY: this is the function's type, and EGL's caller keeps the display open.
        unsafe { library()?.get::<extern "C" fn(usize, c_int) -> c_int>(b"XSync")?(self.0, 0) };
        Ok(())
    }
}
