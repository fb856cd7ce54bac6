//! The two places where games take the seeds of their random numbers, besides the clock.
//!
//! Cryptographic libraries use `getrandom` or `open`, which stay as they are.

use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use libc::FILE;
use rustix::fs::{MemfdFlags, memfd_create};

use super::Object;

/// What a stream of random bytes holds. It is a real file, since C++ reads past the stream.
const STREAM_BYTES: usize = 1 << 20;

/// SplitMix64, which needs no state but a count.
fn next_word() -> u64 {
    const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
    static STATE: AtomicU64 = AtomicU64::new(STEP);
    let mut word = STATE.fetch_add(STEP, Relaxed);
    word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

fn random_file() -> io::Result<File> {
    let mut file = File::from(memfd_create(c"tilepipe-seeds", MemfdFlags::CLOEXEC)?);
    let mut page = [[0; 8]; 512];
    for _ in 0..STREAM_BYTES / size_of_val(&page) {
        page.fill_with(|| next_word().to_le_bytes());
        file.write_all(page.as_flattened())?;
    }
    file.rewind().map(|()| file)
}

/// Our stream in place of the kernel's, or else what `real` opens.
unsafe fn open(
    path: *const c_char,
    mode: *const c_char,
    real: impl FnOnce() -> *mut FILE,
) -> *mut FILE {
    // SAFETY: the caller's path is null or a string.
    let name = (!path.is_null()).then(|| unsafe { CStr::from_ptr(path) }.to_bytes());
    if !matches!(name, Some(b"/dev/urandom" | b"/dev/random")) {
        return real();
    }
    let Ok(file) = random_file() else { return ptr::null_mut() };
    // SAFETY: the descriptor is open, and the caller's mode is a string.
    let stream = unsafe { libc::fdopen(file.as_raw_fd(), mode) };
    if !stream.is_null() {
        // The stream owns it now.
        let _ = file.into_raw_fd();
    }
    stream
}

replace! {
    fn fopen(path: *const c_char, mode: *const c_char) -> *mut FILE = |real| open(path, mode, || real(path, mode));
    fn fopen64(path: *const c_char, mode: *const c_char) -> *mut FILE = |real| open(path, mode, || real(path, mode));
}

/// What `std::random_device` calls in libstdc++, which would ask the processor.
#[unsafe(export_name = "_ZNSt13random_device9_M_getvalEv")]
extern "C" fn random_device_value(_device: Object) -> u32 {
    next_word() as u32
}
