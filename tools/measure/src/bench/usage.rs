//! The kernel's accounts of processes.
#![allow(unsafe_code)]

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::time::Duration;
use std::{fs, io};

/// Waits for `child`, and gives the peak resident memory, in KiB, of it or its largest descendant.
pub fn wait_with_peak_memory(child: Child) -> io::Result<(ExitStatus, u64)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, so zeros are a value of it.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals, and we own the child, so nobody else waits for it.
    if unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((ExitStatus::from_raw(status), usage.ru_maxrss as u64))
}

/// The processor time so far of a process and of those of its descendants that still run.
pub fn cpu_time(process: u32) -> Duration {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: the pointers are to live locals.
    unsafe {
        if libc::clock_getcpuclockid(process.cast_signed(), &mut clock) == 0 {
            libc::clock_gettime(clock, &mut time);
        }
    }
    let children = fs::read_to_string(format!("/proc/{process}/task/{process}/children"));
    let children = children.unwrap_or_default();
    let theirs = children.split_whitespace().filter_map(|child| child.parse().ok()).map(cpu_time);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32) + theirs.sum::<Duration>()
}
