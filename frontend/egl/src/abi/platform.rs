//! Telling what kind of display `eglGetDisplay` was given, where libglvnd has not.
#![allow(unsafe_code, reason = "asks the dynamic loader")]

use std::{
    ffi::{CStr, c_void},
    mem::MaybeUninit,
    ptr,
};

use super::Out;

/// The name of the window system, if it is not X11. Wayland's displays and GBM's devices each begin
/// with the address of a symbol of their library.
pub(crate) fn foreign_window_system(native: Out<u8>) -> Option<&'static str> {
    let first = ptr::with_exposed_provenance::<c_void>(native.as_input::<usize>().get(0)?);
    let mut found = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: the loader takes any address. It leaves the name null, or points it at a string.
    let name = unsafe {
        libc::dladdr(first, found.as_mut_ptr());
        CStr::from_ptr(found.assume_init().dli_sname.as_ref()?)
    };
    match name.to_bytes() {
        b"wl_display_interface" => Some("Wayland"),
        b"gbm_create_device" => Some("GBM"),
        _ => None,
    }
}
