//! The application's own Xlib connection.
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, c_char, c_int, c_ulong},
    os::{fd::BorrowedFd, linux::net::SocketAddrExt, unix::net::UnixStream},
    sync::LazyLock,
};

use libloading::Library;
use tilepipe_guest::{call_program, without_sigpipe};

use super::{Fallible, socket::Address};

/// A `Display *`, which the application promises to keep open while EGL uses it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct XlibDisplay(usize);

struct Functions {
    display_string: extern "C" fn(usize) -> *const c_char,
    connection_number: extern "C" fn(usize) -> c_int,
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
            connection_number: *library.get(b"XConnectionNumber")?,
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

    /// Where its server is.
    pub(super) fn address(self) -> Fallible<Address> {
        let xlib = functions()?;
        let (name, socket) = ((xlib.display_string)(self.0), (xlib.connection_number)(self.0));
        // SAFETY: EGL's caller keeps the display open, and that owns the string and the socket.
        let (name, socket) = unsafe { (CStr::from_ptr(name), BorrowedFd::borrow_raw(socket)) };
        let peer = UnixStream::from(socket.try_clone_to_owned()?).peer_addr().ok();
        Ok(Address {
            name: Some(name.to_str()?.to_owned()),
            abstract_socket: peer.filter(|peer| peer.as_abstract_name().is_some()),
        })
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
