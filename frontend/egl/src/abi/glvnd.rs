//! The interface between libglvnd's `libEGL` and a vendor, as `glvnd/libeglabi.h` lays it out.

use std::{
    ffi::{c_char, c_void},
    ptr,
    sync::{
        OnceLock,
        atomic::{AtomicI32, Ordering::Relaxed},
    },
};

use tilepipe_winsys::vendor_gl_address;

use super::{In, Out, entry::enter};
use crate::{egl, get_proc_address};

const MAJOR_VERSION: u32 = 0;

/// Any function that needs dispatching: it takes a display or a device, then up to four more
/// integers.
type Dispatched = extern "C" fn(usize, usize, usize, u64, usize) -> usize;

/// What libglvnd offers a vendor. A vendor is an address that we never follow.
#[repr(C)]
pub struct Exports {
    thread_init: extern "C" fn(),
    _current_objects: [usize; 5],
    fetch_dispatch_entry: extern "C" fn(vendor: usize, index: i32) -> Option<Dispatched>,
    set_error: extern "C" fn(i32),
    set_last_vendor: extern "C" fn(vendor: usize) -> u32,
    vendor_of_display: extern "C" fn(display: usize) -> usize,
    vendor_of_device: extern "C" fn(device: usize) -> usize,
}

/// The leading fields of what a vendor offers libglvnd. The rest are optional, and stay null.
#[repr(C)]
pub struct Imports {
    get_platform_display: Option<extern "C" fn(i32, Out<u8>, In<isize>) -> usize>,
    supports_api: Option<extern "C" fn(i32) -> u32>,
    vendor_string: Option<extern "C" fn(i32) -> *const c_char>,
    proc_address: Option<extern "C" fn(In<u8>) -> *const c_void>,
    dispatch_address: Option<extern "C" fn(In<u8>) -> Option<Dispatched>>,
    set_dispatch_index: Option<extern "C" fn(In<u8>, i32)>,
}

/// Extension functions, which libglvnd leaves to vendors to route to the owner of a display or
/// a device.
const DISPATCHED: [(&[u8], Dispatched); 10] = [
    (b"eglCreateSyncKHR", dispatch::<0>),
    (b"eglDestroySyncKHR", dispatch::<1>),
    (b"eglClientWaitSyncKHR", dispatch::<2>),
    (b"eglGetSyncAttribKHR", dispatch::<3>),
    (b"eglWaitSyncKHR", dispatch::<4>),
    (b"eglCreateImageKHR", dispatch::<5>),
    (b"eglDestroyImageKHR", dispatch::<6>),
    (b"eglQueryDisplayAttribEXT", dispatch::<7>),
    (b"eglQueryDeviceAttribEXT", dispatch::<8>),
    (b"eglQueryDeviceStringEXT", dispatch::<9>),
];

/// libglvnd's number for each of [`DISPATCHED`].
static INDICES: [AtomicI32; DISPATCHED.len()] = [const { AtomicI32::new(-1) }; DISPATCHED.len()];
static EXPORTS: OnceLock<&Exports> = OnceLock::new();

/// The body of a vendor library's `__egl_Main`.
pub fn glvnd_main(
    version: u32,
    exports: &'static Exports,
    _vendor: usize,
    imports: &mut Imports,
) -> u32 {
    if version >> 16 != MAJOR_VERSION {
        return 0;
    }
    EXPORTS.get_or_init(|| exports);
    *imports = Imports {
        get_platform_display: Some(get_platform_display),
        supports_api: Some(supports_api),
        vendor_string: Some(vendor_string),
        proc_address: Some(proc_address),
        dispatch_address: Some(dispatch_address),
        set_dispatch_index: Some(set_dispatch_index),
    };
    1
}

extern "C" fn get_platform_display(platform: i32, native: Out<u8>, attributes: In<isize>) -> usize {
    enter("eglGetPlatformDisplay", 0, |thread| match platform {
        egl::NONE => thread.get_display(native),
        _ => thread.get_platform_display(platform, native, attributes),
    })
}

extern "C" fn supports_api(api: i32) -> u32 {
    matches!(api, egl::OPENGL_ES_API | egl::OPENGL_API).into()
}

extern "C" fn vendor_string(name: i32) -> *const c_char {
    const PLATFORM_EXTENSIONS: i32 = 0;
    if name == PLATFORM_EXTENSIONS { egl::PLATFORM_EXTENSIONS.as_ptr() } else { ptr::null() }
}

extern "C" fn proc_address(name: In<u8>) -> *const c_void {
    let name = String::from_utf8_lossy(name.terminated());
    if name.starts_with("egl") { get_proc_address(&name) } else { vendor_gl_address(&name) }
}

fn dispatched(name: In<u8>) -> Option<usize> {
    DISPATCHED.iter().position(|(known, _)| *known == name.terminated())
}

extern "C" fn dispatch_address(name: In<u8>) -> Option<Dispatched> {
    dispatched(name).map(|function| DISPATCHED[function].1)
}

extern "C" fn set_dispatch_index(name: In<u8>, index: i32) {
    if let Some(function) = dispatched(name) {
        INDICES[function].store(index, Relaxed);
    }
}

extern "C" fn dispatch<const FUNCTION: usize>(
    owned: usize,
    a: usize,
    b: usize,
    c: u64,
    d: usize,
) -> usize {
    let Some(glvnd) = EXPORTS.get() else { return 0 };
    (glvnd.thread_init)();
    let (vendor, error) = if DISPATCHED[FUNCTION].0.starts_with(b"eglQueryDevice") {
        ((glvnd.vendor_of_device)(owned), egl::BAD_DEVICE_EXT)
    } else {
        ((glvnd.vendor_of_display)(owned), egl::BAD_DISPLAY)
    };
    let fetch = || (glvnd.fetch_dispatch_entry)(vendor, INDICES[FUNCTION].load(Relaxed));
    let Some(function) = (vendor != 0).then(fetch).flatten() else {
        (glvnd.set_error)(error);
        return 0;
    };
    (glvnd.set_last_vendor)(vendor);
    function(owned, a, b, c, d)
}
