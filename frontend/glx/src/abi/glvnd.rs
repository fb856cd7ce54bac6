//! The interface between libglvnd's `libGLX` and a vendor, as `glvnd/libglxabi.h` lays it out.

use std::{
    ffi::c_void,
    sync::{
        OnceLock,
        atomic::{AtomicI32, Ordering::Relaxed},
    },
};

use tilepipe_winsys::vendor_gl_address;

use super::In;
use crate::get_proc_address;

const MAJOR_VERSION: u32 = 1;

/// Any function that needs dispatching: it takes up to six integers or pointers.
type Dispatched = extern "C" fn(usize, usize, usize, usize, usize, usize) -> usize;

/// What libglvnd offers a vendor. A vendor is an address that we never follow.
#[repr(C)]
pub struct Exports {
    vendor_of_screen: extern "C" fn(display: usize, screen: i32) -> usize,
    current_vendor: extern "C" fn() -> usize,
    fetch_dispatch_entry: extern "C" fn(vendor: usize, index: i32) -> Option<Dispatched>,
    _contexts_and_mappings: [usize; 9],
    vendor_of_drawable: extern "C" fn(display: usize, drawable: usize) -> usize,
}

/// The leading fields of what a vendor offers libglvnd. The rest are optional, and stay null.
#[repr(C)]
pub struct Imports {
    is_screen_supported: Option<extern "C" fn(usize, i32) -> i32>,
    proc_address: Option<extern "C" fn(In<u8>) -> *const c_void>,
    dispatch_address: Option<extern "C" fn(In<u8>) -> Option<Dispatched>>,
    set_dispatch_index: Option<extern "C" fn(In<u8>, i32)>,
}

/// What tells whose function to call.
#[derive(Clone, Copy)]
enum Route {
    CurrentContext,
    /// The first two arguments are a display and one of these.
    Screen,
    Drawable,
}

/// Extension functions, which libglvnd leaves to vendors to route.
const DISPATCHED: [(&str, Route, Dispatched); 9] = [
    ("glXSwapIntervalEXT", Route::Drawable, dispatch::<0>),
    ("glXSwapIntervalSGI", Route::CurrentContext, dispatch::<1>),
    ("glXSwapIntervalMESA", Route::CurrentContext, dispatch::<2>),
    ("glXGetSwapIntervalMESA", Route::CurrentContext, dispatch::<3>),
    ("glXCopySubBufferMESA", Route::Drawable, dispatch::<4>),
    ("glXQueryRendererIntegerMESA", Route::Screen, dispatch::<5>),
    ("glXQueryRendererStringMESA", Route::Screen, dispatch::<6>),
    ("glXQueryCurrentRendererIntegerMESA", Route::CurrentContext, dispatch::<7>),
    ("glXQueryCurrentRendererStringMESA", Route::CurrentContext, dispatch::<8>),
];

/// libglvnd's number for each of [`DISPATCHED`].
static INDICES: [AtomicI32; DISPATCHED.len()] = [const { AtomicI32::new(-1) }; DISPATCHED.len()];
static EXPORTS: OnceLock<&Exports> = OnceLock::new();

/// The body of a vendor library's `__glx_Main`.
pub fn glvnd_main(version: u32, exports: &'static Exports, imports: &mut Imports) -> i32 {
    if version >> 16 != MAJOR_VERSION {
        return 0;
    }
    EXPORTS.get_or_init(|| exports);
    *imports = Imports {
        is_screen_supported: Some(is_screen_supported),
        proc_address: Some(proc_address),
        dispatch_address: Some(dispatch_address),
        set_dispatch_index: Some(set_dispatch_index),
    };
    1
}

/// After a no, libglvnd would take another driver in silence. We say what is wrong with a screen
/// when the program asks for its configs.
extern "C" fn is_screen_supported(_display: usize, _screen: i32) -> i32 {
    1
}

extern "C" fn proc_address(name: In<u8>) -> *const c_void {
    let name = String::from_utf8_lossy(name.terminated());
    if name.starts_with("glX") { get_proc_address(&name) } else { vendor_gl_address(&name) }
}

fn dispatched(name: In<u8>) -> Option<usize> {
    DISPATCHED.iter().position(|(known, ..)| known.as_bytes() == name.terminated())
}

extern "C" fn dispatch_address(name: In<u8>) -> Option<Dispatched> {
    dispatched(name).map(|function| DISPATCHED[function].2)
}

extern "C" fn set_dispatch_index(name: In<u8>, index: i32) {
    if let Some(function) = dispatched(name) {
        INDICES[function].store(index, Relaxed);
    }
}

extern "C" fn dispatch<const FUNCTION: usize>(
    a: usize,
    b: usize,
    c: usize,
    d: usize,
    e: usize,
    f: usize,
) -> usize {
    let (Some(glvnd), (name, route, _)) = (EXPORTS.get(), DISPATCHED[FUNCTION]) else { return 0 };
    let vendor = match route {
        Route::CurrentContext => (glvnd.current_vendor)(),
        Route::Screen => (glvnd.vendor_of_screen)(a, b as i32),
        Route::Drawable => (glvnd.vendor_of_drawable)(a, b),
    };
    let index = INDICES[FUNCTION].load(Relaxed);
    // Without an owner the call is wrong, and our own function gives the error.
    let function = match vendor {
        0 => own_function(name),
        _ if index < 0 => own_function(name),
        _ => (glvnd.fetch_dispatch_entry)(vendor, index),
    };
    function.map_or(0, |function| function(a, b, c, d, e, f))
}

#[allow(unsafe_code, reason = "calls by address")]
fn own_function(name: &str) -> Option<Dispatched> {
    // SAFETY: null is `None`, and a C function ignores the arguments after its own.
    unsafe { std::mem::transmute::<*const c_void, Option<Dispatched>>(get_proc_address(name)) }
}
