//! The application's own Xlib connection.
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, c_char, c_int, c_long, c_ulong},
    os::{fd::BorrowedFd, linux::net::SocketAddrExt, unix::net::UnixStream},
    ptr,
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use libloading::Library;
use tilepipe_guest::{call_program, without_sigpipe};

use super::{Fallible, socket::Address};

/// A `Display *`, which the application promises to keep open while it has us use it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct XlibDisplay(usize);

/// Xlib's `XExtCodes`. All but the first are 0 if the server lacks the extension.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ExtensionCodes {
    number: c_int,
    /// The major opcode of its requests.
    pub opcode: c_int,
    /// The code of its first event.
    pub first_event: c_int,
    /// The code of its first error.
    pub first_error: c_int,
}

/// An error that is found without asking the server.
pub struct ErrorEvent {
    /// Which error.
    pub code: u8,
    /// The major and minor opcode of the request that would have failed.
    pub request: [u8; 2],
    /// The XID or value at fault.
    pub resource: c_ulong,
}

#[repr(C)]
struct XErrorEvent {
    kind: c_int,
    display: XlibDisplay,
    resource: c_ulong,
    serial: c_ulong,
    code: u8,
    request: [u8; 2],
}

#[derive(Default)]
#[repr(C)]
struct XVisualInfo {
    visual: usize,
    id: c_ulong,
    screen: c_int,
    depth_and_class: [c_int; 2],
    masks: [c_ulong; 3],
    colormap: [c_int; 2],
}

type ErrorHandler = extern "C" fn(XlibDisplay, *const XErrorEvent) -> c_int;
type CloseHandler = extern "C" fn(XlibDisplay, usize) -> c_int;

struct Functions {
    display_string: extern "C" fn(XlibDisplay) -> *const c_char,
    connection_number: extern "C" fn(XlibDisplay) -> c_int,
    default_screen: extern "C" fn(XlibDisplay) -> c_int,
    screen_count: extern "C" fn(XlibDisplay) -> c_int,
    flush: extern "C" fn(XlibDisplay) -> c_int,
    sync: extern "C" fn(XlibDisplay, c_int) -> c_int,
    no_op: extern "C" fn(XlibDisplay) -> c_int,
    next_request: extern "C" fn(XlibDisplay) -> c_ulong,
    last_processed: extern "C" fn(XlibDisplay) -> c_ulong,
    visual_info: extern "C" fn(XlibDisplay, c_long, &XVisualInfo, &mut c_int) -> usize,
    init_extension: extern "C" fn(XlibDisplay, *const c_char) -> *const ExtensionCodes,
    add_extension: extern "C" fn(XlibDisplay) -> *const ExtensionCodes,
    on_close: extern "C" fn(XlibDisplay, c_int, CloseHandler) -> usize,
    default_handler: ErrorHandler,
    /// The address of the variable that `XSetErrorHandler` sets.
    handler: usize,
    _library: Library,
}

fn functions() -> Fallible<&'static Functions> {
    // SAFETY: an application that has a `Display` has loaded and initialised Xlib already. These
    // are the symbols' types.
    static LOADED: LazyLock<Result<Functions, libloading::Error>> = LazyLock::new(|| unsafe {
        let library = Library::new("libX11.so.6")?;
        Ok(Functions {
            display_string: *library.get(b"XDisplayString")?,
            connection_number: *library.get(b"XConnectionNumber")?,
            default_screen: *library.get(b"XDefaultScreen")?,
            screen_count: *library.get(b"XScreenCount")?,
            flush: *library.get(b"XFlush")?,
            sync: *library.get(b"XSync")?,
            no_op: *library.get(b"XNoOp")?,
            next_request: *library.get(b"XNextRequest")?,
            last_processed: *library.get(b"XLastKnownRequestProcessed")?,
            visual_info: *library.get(b"XGetVisualInfo")?,
            init_extension: *library.get(b"XInitExtension")?,
            add_extension: *library.get(b"XAddExtension")?,
            on_close: *library.get(b"XESetCloseDisplay")?,
            default_handler: *library.get(b"_XDefaultError")?,
            handler: library.get::<*const ()>(b"_XErrorFunction")?.expose_provenance(),
            _library: library,
        })
    });
    Ok(LOADED.as_ref()?)
}

/// Sends requests. Xlib may then call the application's error handlers.
fn talk<T>(requests: impl FnOnce() -> T) -> T {
    call_program(|| without_sigpipe(requests))
}

impl XlibDisplay {
    /// `None` for a null pointer.
    pub fn new(address: usize) -> Option<Self> {
        (address != 0).then_some(Self(address))
    }

    /// The pointer.
    pub fn pointer(self) -> usize {
        self.0
    }

    /// Where its server is.
    pub(super) fn address(self) -> Fallible<Address> {
        let xlib = functions()?;
        let (name, socket) = ((xlib.display_string)(self), (xlib.connection_number)(self));
        // SAFETY: our caller keeps the display open, and that owns the string and the socket.
        let (name, socket) = unsafe { (CStr::from_ptr(name), BorrowedFd::borrow_raw(socket)) };
        let peer = UnixStream::from(socket.try_clone_to_owned()?).peer_addr().ok();
        Ok(Address {
            name: Some(name.to_str()?.to_owned()),
            abstract_socket: peer.filter(|peer| peer.as_abstract_name().is_some()),
        })
    }

    /// The number of its default screen, and how many screens it has.
    pub fn screens(self) -> Fallible<[i32; 2]> {
        let xlib = functions()?;
        Ok([(xlib.default_screen)(self), (xlib.screen_count)(self)])
    }

    /// Returns when the server has done all that the application has asked. Our own requests go
    /// down another connection, and would overtake those that are still in its buffer.
    pub fn sync(self) -> Fallible<()> {
        let xlib = functions()?;
        talk(|| {
            (xlib.flush)(self);
            if (xlib.next_request)(self).wrapping_sub((xlib.last_processed)(self)) > 1 {
                (xlib.sync)(self, 0);
            }
        });
        Ok(())
    }

    /// The address of a new `XVisualInfo`, which the application frees.
    pub fn describe_visual(self, screen: i32, id: u32) -> Fallible<usize> {
        const ID_AND_SCREEN: c_long = 3;
        let wanted = XVisualInfo { id: id.into(), screen, ..XVisualInfo::default() };
        Ok((functions()?.visual_info)(self, ID_AND_SCREEN, &wanted, &mut 0))
    }

    /// Makes an extension known to Xlib, which can then name its errors, and has `closing` called
    /// from `XCloseDisplay`.
    pub fn add_extension(self, name: &CStr, closing: CloseHandler) -> Fallible<ExtensionCodes> {
        let xlib = functions()?;
        let known = talk(|| (xlib.init_extension)(self, name.as_ptr()));
        let codes = if known.is_null() { (xlib.add_extension)(self) } else { known };
        // SAFETY: it is null, or the display owns it.
        let codes = *unsafe { codes.as_ref() }.ok_or("Xlib is out of memory")?;
        (xlib.on_close)(self, codes.number, closing);
        Ok(codes)
    }

    /// Calls the application's error handler, which may end the process.
    pub fn raise(self, ErrorEvent { code, request, resource }: ErrorEvent) {
        let Ok(xlib) = functions() else { return };
        // Toolkits tell by its serial number whether they expect an error, so it needs a request of
        // its own. Errors of earlier requests come first.
        let serial = (xlib.next_request)(self);
        talk(|| ((xlib.no_op)(self), (xlib.sync)(self, 0)));
        let variable = ptr::with_exposed_provenance::<Option<ErrorHandler>>(xlib.handler);
        // SAFETY: that is the variable's type, and the library stays loaded.
        let handler = unsafe { variable.read_volatile() }.unwrap_or(xlib.default_handler);
        let event = XErrorEvent { kind: 0, display: self, resource, serial, code, request };
        call_program(|| handler(self, &event));
    }
}

/// The application's connection, if it has one and has not closed it.
pub(super) struct Application(AtomicUsize);

impl Application {
    pub fn new(display: Option<XlibDisplay>) -> Self {
        Self(display.map_or(0, XlibDisplay::pointer).into())
    }

    pub fn leave(&self) {
        self.0.store(0, Relaxed);
    }

    pub fn sync(&self) -> Fallible<()> {
        XlibDisplay::new(self.0.load(Relaxed)).map_or(Ok(()), XlibDisplay::sync)
    }
}
