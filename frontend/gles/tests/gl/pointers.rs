//! Makes the pointers that C callers pass. Tests keep the memory alive, and large enough.
#![allow(unsafe_code)]

use std::{mem::transmute, ptr};

use tilepipe_gles::abi::{In, Out};

pub fn input<T, U>(values: &[T]) -> In<U> {
    offset(values.as_ptr().expose_provenance())
}

/// An offset into a buffer object, or null.
pub fn offset<T>(bytes: usize) -> In<T> {
    // SAFETY: `In` is a transparent wrapper of a pointer.
    unsafe { transmute::<*const T, In<T>>(ptr::with_exposed_provenance(bytes)) }
}

pub fn output<T, U>(values: &mut [T]) -> Out<U> {
    // SAFETY: `Out` is a transparent wrapper of a pointer.
    unsafe { transmute::<*mut U, Out<U>>(values.as_mut_ptr().cast()) }
}

pub fn no_output<T>() -> Out<T> {
    output_at(0)
}

/// A handle or an offset that is passed as a pointer.
pub fn output_at<T>(address: usize) -> Out<T> {
    // SAFETY: `Out` is a transparent wrapper of a pointer.
    unsafe { transmute::<*mut T, Out<T>>(ptr::with_exposed_provenance_mut(address)) }
}

/// Writes to the start of a mapped buffer.
pub fn write_mapped(address: usize, bytes: &[u8]) {
    // SAFETY: the test has mapped a buffer of this size or more.
    unsafe {
        ptr::with_exposed_provenance_mut::<u8>(address).copy_from(bytes.as_ptr(), bytes.len())
    };
}

/// The first bytes of a mapped buffer.
pub fn read_mapped(address: usize, len: usize) -> Vec<u8> {
    // SAFETY: the test has mapped a buffer of this size or more.
    unsafe { std::slice::from_raw_parts(ptr::with_exposed_provenance(address), len) }.to_vec()
}

/// The text that `glGetString` returns.
pub fn string(address: usize) -> String {
    // SAFETY: the address is that of a C string, which lives as long as the device.
    let text = unsafe { std::ffi::CStr::from_ptr(ptr::with_exposed_provenance(address)) };
    text.to_string_lossy().into()
}
