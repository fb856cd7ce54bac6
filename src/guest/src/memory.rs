//! Refusing a resource while there is still memory to say so.
#![allow(unsafe_code, reason = "maps memory that nothing touches")]

use std::ptr;

use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous, munmap};

/// What stays free for drawing, compiling and reporting, whose allocations cannot fail gracefully.
const WORKING_ROOM: u64 = 32 << 20;
/// The kernel is asked for this much more, so that small resources rarely cost a system call.
const CREDIT: u64 = 4 << 20;

/// Watches how near the process is to a limit on its memory, such as `ulimit -d`.
#[derive(Debug, Default)]
pub struct Headroom {
    credit: u64,
}

impl Headroom {
    /// Whether so many more bytes can be taken, with room left to work in.
    pub fn allows(&mut self, bytes: u64) -> bool {
        match self.credit.checked_sub(bytes) {
            Some(left) => self.credit = left,
            None if can_map(bytes.saturating_add(WORKING_ROOM + CREDIT)) => self.credit = CREDIT,
            None => return false,
        }
        true
    }
}

fn can_map(bytes: u64) -> bool {
    let Ok(len) = usize::try_from(bytes) else { return false };
    let access = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: the mapping is new, and nothing refers to it.
    unsafe {
        mmap_anonymous(ptr::null_mut(), len, access, MapFlags::PRIVATE | MapFlags::NORESERVE)
            .and_then(|address| munmap(address, len))
            .is_ok()
    }
}
