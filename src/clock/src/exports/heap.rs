//! C++'s `new` and `delete`, which put small objects in [a heap of their own](crate::objects).

use std::cell::Cell;
use std::mem::transmute;
use std::ptr;

use super::{Hidden, Object};
use crate::objects;

/// `operator new`. A C program's plug-in brings a C++ library that no lookup of ours can see.
#[unsafe(export_name = "_Znwm")]
unsafe extern "C-unwind" fn new(bytes: usize) -> Object {
    static REAL: Hidden = Hidden::new("_Znwm\0");
    if let Some(object) = objects::allocate(bytes) {
        return ptr::with_exposed_provenance_mut(object);
    }
    type Real = Option<unsafe extern "C-unwind" fn(usize) -> Object>;
    // SAFETY: the next definition has this signature.
    unsafe {
        match transmute::<usize, Real>(REAL.address()) {
            Some(real) => real(bytes),
            None => ptr::NonNull::new(libc::malloc(bytes.max(1)))
                .map_or_else(|| libc::abort(), ptr::NonNull::as_ptr),
        }
    }
}

/// `operator delete`.
#[unsafe(export_name = "_ZdlPv")]
unsafe extern "C" fn delete(object: Object) {
    static REAL: Hidden = Hidden::new("_ZdlPv\0");
    // SAFETY: the caller gives the object up, and the next definition has this signature.
    unsafe {
        if !objects::release(object.addr()) {
            let real = transmute::<usize, Option<unsafe extern "C" fn(Object)>>(REAL.address());
            real.unwrap_or(libc::free)(object);
        }
    }
}

/// `operator delete` with a size. By default it calls the one without, which may be the program's.
#[unsafe(export_name = "_ZdlPvm")]
unsafe extern "C" fn delete_sized(object: Object, bytes: usize) {
    static REAL: Hidden = Hidden::new("_ZdlPvm\0");
    // SAFETY: the caller gives the object up, and the next definition has this signature.
    unsafe {
        if !objects::release(object.addr()) {
            match transmute::<usize, Option<unsafe extern "C" fn(Object, usize)>>(REAL.address()) {
                Some(real) => real(object, bytes),
                None => delete(object),
            }
        }
    }
}

/// Some programs give it what `new` has made, and get away with that.
#[unsafe(no_mangle)]
unsafe extern "C" fn free(object: Object) {
    static REAL: Hidden = Hidden::new("free\0");
    thread_local! {
        static IS_LOOKING: Cell<bool> = const { Cell::new(false) };
    }
    // SAFETY: the caller gives the object up, and the next definition has this signature.
    unsafe {
        // The lookup may free an old error's text, which is then lost.
        if objects::release(object.addr()) || !REAL.is_known() && IS_LOOKING.replace(true) {
            return;
        }
        transmute::<usize, unsafe extern "C" fn(Object)>(REAL.address())(object);
    }
}
