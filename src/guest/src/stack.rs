//! Moving to a stack of our own when the program's is small.
#![allow(unsafe_code, reason = "asks for the thread's stack")]

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr;

/// More than any command takes. What recurses on a shader's nesting grows the stack by itself.
const NEEDED: usize = 224 << 10;
const OWN_STACK: usize = 1 << 20;

thread_local! {
    /// The addresses on this thread's stack that have enough room below them.
    static ROOMY: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
}

#[inline]
pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
    /// Also keeps the compiler from moving arithmetic past a change of the floating-point mode.
    #[inline(never)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    let (low, high) = ROOMY.get().unwrap_or_else(measure);
    // An address outside the thread's stack is on a coroutine's, whose size nobody knows.
    if (low..high).contains(&(&raw const low).addr()) {
        return apart(work);
    }
    let (mut work, mut result) = (Some(work), None);
    on_own_stack(&mut || result = work.take().map(apart));
    result.expect("the work has run")
}

#[cold]
fn on_own_stack(work: &mut dyn FnMut()) {
    stacker::grow(OWN_STACK, work);
}

#[cold]
fn measure() -> (usize, usize) {
    let (mut attributes, mut bottom, mut size) = (MaybeUninit::uninit(), ptr::null_mut(), 0);
    // SAFETY: the attributes are used only once they have been filled in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut bottom, &raw mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    let roomy = (bottom.addr() + NEEDED, bottom.addr() + size);
    ROOMY.set(Some(roomy));
    roomy
}
