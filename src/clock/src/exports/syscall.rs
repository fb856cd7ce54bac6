//! The waits that programs reach through `syscall`, above all the futex, which has no function.
//!
//! Reading a clock this way gives the real time, so the other calls with a deadline are left alone.

use std::ffi::{c_int, c_long};
use std::ptr::with_exposed_provenance;

use super::files::from_millis;
use super::locks::by_errno;
use super::{Hidden, Time, length};
use crate::wait::{End, lasting, until};

type Arguments = [usize; 6];

/// How a system call takes its timeout, and in which argument.
enum Timeout {
    Length(usize),
    Millis(usize),
    Moment(usize),
}

#[expect(non_upper_case_globals, reason = "the kernel's names")]
fn timeout_of(number: c_long, arguments: &Arguments) -> Option<Timeout> {
    use Timeout::*;
    use libc::*;
    const FUTEX_LOCK_PI2: c_int = 13;
    Some(match number {
        SYS_futex => match arguments[1] as c_int & FUTEX_CMD_MASK {
            FUTEX_WAIT => Length(3),
            FUTEX_WAIT_BITSET | FUTEX_WAIT_REQUEUE_PI | FUTEX_LOCK_PI | FUTEX_LOCK_PI2 => Moment(3),
            _ => return None,
        },
        SYS_futex_waitv => Moment(3),
        SYS_nanosleep => Length(0),
        SYS_clock_nanosleep if arguments[1] as c_int & TIMER_ABSTIME == 0 => Length(2),
        SYS_ppoll => Length(2),
        SYS_epoll_pwait2 => Length(3),
        SYS_pselect6 => Length(4),
        SYS_epoll_pwait => Millis(3),
        #[cfg(target_arch = "x86_64")]
        SYS_epoll_wait => Millis(3),
        #[cfg(target_arch = "x86_64")]
        SYS_poll => Millis(2),
        _ => return None,
    })
}

/// The C library's own `syscall`.
pub unsafe fn raw_syscall(number: c_long, [a, b, c, d, e, f]: Arguments) -> c_long {
    static REAL: Hidden = Hidden::new("syscall\0");
    type Real = unsafe extern "C-unwind" fn(c_long, ...) -> c_long;
    // SAFETY: that is its signature, and the caller answers for the arguments.
    unsafe { std::mem::transmute::<usize, Real>(REAL.address())(number, a, b, c, d, e, f) }
}

/// Linux passes the integers of a variadic function as it does those of any other.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn syscall(
    number: c_long,
    a: usize,
    b: usize,
    c: usize,
    d: usize,
    e: usize,
    f: usize,
) -> c_long {
    let mut arguments = [a, b, c, d, e, f];
    let time = |at: usize| -> Time { with_exposed_provenance([a, b, c, d, e, f][at]) };
    // SAFETY: the caller answers for the arguments, of which only a timeout is read.
    unsafe {
        let call = |arguments| match raw_syscall(number, arguments) {
            result if [libc::SYS_futex, libc::SYS_futex_waitv].contains(&number) => {
                by_errno(result)
            }
            result => (result, End::when(result == 0)),
        };
        match timeout_of(number, &arguments) {
            None => raw_syscall(number, arguments),
            Some(Timeout::Length(at)) => lasting(length(time(at)), || call(arguments)),
            Some(Timeout::Millis(at)) => {
                lasting(from_millis(arguments[at] as c_int), || call(arguments))
            }
            Some(Timeout::Moment(at)) => until(time(at).as_ref(), |moment| {
                arguments[at] = moment.expose_provenance();
                call(arguments)
            }),
        }
    }
}
