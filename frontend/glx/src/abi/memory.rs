//! The lists and structures that pass between the program and GLX.
#![allow(unsafe_code, reason = "allocates what the program frees")]

use std::ffi::c_ulong;

use bytemuck::{Pod, Zeroable};

use super::In;
use crate::glx;

/// The leading fields of an `XVisualInfo`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct VisualInfo {
    _visual: usize,
    pub(crate) id: c_ulong,
    pub(crate) screen: i32,
    _depth: i32,
}

/// The names and values in an attribute list, which may be null.
pub(crate) fn pairs(list: In<i32>) -> impl Iterator<Item = (i32, i32)> {
    (0..).step_by(2).map_while(move |index| {
        let name = list.get(index).filter(|&name| name != glx::END_OF_LIST)?;
        Some((name, list.get(index + 1)?))
    })
}

/// The address of a copy that `XFree` takes; `None` if it is empty or there is no memory.
pub(crate) fn handle_list(handles: &[usize]) -> Option<usize> {
    handles.first()?;
    // SAFETY: any size may be asked for.
    let copy = unsafe { libc::malloc(size_of_val(handles)) }.cast::<usize>();
    (!copy.is_null()).then(|| {
        // SAFETY: the memory is new, aligned and large enough.
        unsafe { copy.copy_from_nonoverlapping(handles.as_ptr(), handles.len()) };
        copy.expose_provenance()
    })
}
