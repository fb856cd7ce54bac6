//! Reading the time.

use std::ffi::{c_int, c_short, c_ushort};

use libc::{clock_t, clockid_t, time_t, timespec, timeval, tms};

use super::Object;
use crate::kernel::{MILLISECOND, SECOND, to_timespec};
use crate::time::{self, REALTIME_START};

const TIME_UTC: c_int = 1;
/// The unit of `times`, which Linux fixes.
const TICK: u64 = SECOND / 100;

#[repr(C)]
struct TimeWithZone {
    seconds: time_t,
    millis: c_ushort,
    zone: [c_short; 2],
}

fn calendar() -> timespec {
    to_timespec(REALTIME_START + time::read())
}

replace! {
    fn clock_gettime(clock: clockid_t, out: *mut timespec) -> c_int = |real| {
        let Some((start, out)) = time::start_of(clock).zip(out.as_mut()) else {
            return real(clock, out);
        };
        *out = to_timespec(start + time::read());
        0
    };
    fn gettimeofday(out: *mut timeval, zone: Object) -> c_int = |real| {
        let result = real(out, zone);
        if let Some(out) = out.as_mut() {
            let now = calendar();
            *out = timeval { tv_sec: now.tv_sec, tv_usec: now.tv_nsec / 1000 };
        }
        result
    };
    fn time(out: *mut time_t) -> time_t = |_| {
        let now = calendar().tv_sec;
        out.as_mut().map_or(now, |out| { *out = now; now })
    };
    fn timespec_get(out: *mut timespec, base: c_int) -> c_int = |real| {
        if base != TIME_UTC {
            return real(out, base);
        }
        *out = calendar();
        base
    };
    fn ftime(out: *mut TimeWithZone) -> c_int = |_| {
        let now = calendar();
        let millis = (now.tv_nsec as u64 / MILLISECOND) as c_ushort;
        *out = TimeWithZone { seconds: now.tv_sec, millis, zone: [0; 2] };
        0
    };
    fn clock() -> clock_t = |_| (time::read() / 1000) as clock_t;
    fn times(out: *mut tms) -> clock_t = |_| {
        let ticks = (time::read() / TICK) as clock_t;
        if let Some(out) = out.as_mut() {
            *out = tms { tms_utime: ticks, tms_stime: 0, tms_cutime: 0, tms_cstime: 0 };
        }
        ticks
    };
}
