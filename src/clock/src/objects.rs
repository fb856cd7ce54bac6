//! A heap for the C++ objects of the program's first thread.
//!
//! Games often draw in the order of their objects' addresses. In the C library's heap that order
//! depends on when the X server's events arrive, and on what the driver allocates. Here it depends
//! on the program alone.
#![allow(unsafe_code, reason = "an allocator")]

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicUsize};

use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous, munmap};

/// Far from where Linux puts anything, and the same in every run, for tables that hash addresses.
const START: usize = 0x2b00_0000_0000;
/// Each slab holds objects of one size.
const SLAB_BYTES: usize = 1 << 16;
const SLABS: usize = 1 << 18;
/// Sizes are multiples of this, which is also what `new` must align to.
const STEP: usize = 16;
/// Anything larger is an array, whose address nobody sorts by.
const CLASSES: usize = 256;

static SLABS_USED: AtomicUsize = AtomicUsize::new(0);
static CLASS_OF_SLAB: [AtomicU8; SLABS] = [const { AtomicU8::new(0) }; SLABS];
/// For each size, a stack of free objects, each of which starts with the next one's address.
static FREE: [AtomicUsize; CLASSES] = [const { AtomicUsize::new(0) }; CLASSES];

thread_local! {
    // SAFETY: neither call has any demands.
    static IS_FIRST_THREAD: bool = unsafe { libc::gettid() == libc::getpid() };
}

fn link(object: usize) -> *mut usize {
    ptr::with_exposed_provenance_mut(object)
}

/// The object must be of this class, and nobody may use it any more.
unsafe fn push(class: usize, object: usize) {
    let _ = FREE[class].fetch_update(Release, Relaxed, |next| {
        // SAFETY: the caller has given the object up.
        unsafe { link(object).write(next) };
        Some(object)
    });
}

/// Only the first thread pops, so the top cannot leave and come back in the meantime.
fn pop(class: usize) -> Option<usize> {
    // SAFETY: an object on the stack holds a link.
    let next = |top| (top != 0).then(|| unsafe { link(top).read() });
    FREE[class].fetch_update(Acquire, Acquire, next).ok()
}

fn add_slab(class: usize) -> Option<()> {
    let index = SLABS_USED.load(Relaxed);
    CLASS_OF_SLAB.get(index)?.store(class as u8, Relaxed);
    let (start, size) = (START + index * SLAB_BYTES, (class + 1) * STEP);
    let access = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: the address is only a hint, so the mapping is new, and nothing refers to it.
    unsafe {
        let slab =
            mmap_anonymous(link(start).cast(), SLAB_BYTES, access, MapFlags::PRIVATE).ok()?;
        if slab.expose_provenance() != start {
            let _ = munmap(slab, SLAB_BYTES);
            return None;
        }
        SLABS_USED.store(index + 1, Release);
        (0..SLAB_BYTES / size).rev().for_each(|place| push(class, start + place * size));
    }
    Some(())
}

/// The address of a new object, unless it belongs in the usual heap or there is no room here.
pub fn allocate(bytes: usize) -> Option<usize> {
    let class = bytes.saturating_sub(1) / STEP;
    (class < CLASSES && IS_FIRST_THREAD.with(|is_first| *is_first)).then_some(())?;
    pop(class).or_else(|| add_slab(class).and_then(|()| pop(class)))
}

/// Frees an object if it is one of ours, and says whether it was.
///
/// # Safety
///
/// Nobody may use it any more.
pub unsafe fn release(object: usize) -> bool {
    let index = object.wrapping_sub(START) / SLAB_BYTES;
    let is_ours = index < SLABS_USED.load(Acquire);
    if is_ours {
        // SAFETY: as the caller promises.
        unsafe { push(CLASS_OF_SLAB[index].load(Relaxed).into(), object) };
    }
    is_ours
}
