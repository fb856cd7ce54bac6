//! Waiting for other threads and processes.

use std::ffi::{c_int, c_uint};

use libc::clockid_t;

use super::{Object, Time, length};
use crate::kernel::errno;
use crate::wait::{End, lasting, until};

/// `thrd_timedout`.
const C11_TIMED_OUT: c_int = 4;

fn by_result(result: c_int) -> (c_int, End) {
    (result, End::when(result == libc::ETIMEDOUT))
}

fn by_c11_result(result: c_int) -> (c_int, End) {
    (result, End::when(result == C11_TIMED_OUT))
}

pub(super) fn by_errno<T: PartialOrd + Default>(result: T) -> (T, End) {
    let timed_out = result < T::default() && errno() == libc::ETIMEDOUT;
    (result, End::when(timed_out))
}

/// Each of these takes a deadline after the arguments that are listed.
macro_rules! with_deadline {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty, $end:ident;)*) => {
        replace! {$(
            fn $name($($argument: $type,)* moment: Time) -> $result = |real| {
                until(moment.as_ref(), |moment| $end(real($($argument,)* moment)))
            };
        )*}
    };
}

with_deadline! {
    pthread_cond_timedwait(condition: Object, mutex: Object) -> c_int, by_result;
    pthread_cond_clockwait(condition: Object, mutex: Object, clock: clockid_t) -> c_int, by_result;
    pthread_mutex_timedlock(mutex: Object) -> c_int, by_result;
    pthread_mutex_clocklock(mutex: Object, clock: clockid_t) -> c_int, by_result;
    pthread_rwlock_timedrdlock(lock: Object) -> c_int, by_result;
    pthread_rwlock_timedwrlock(lock: Object) -> c_int, by_result;
    pthread_rwlock_clockrdlock(lock: Object, clock: clockid_t) -> c_int, by_result;
    pthread_rwlock_clockwrlock(lock: Object, clock: clockid_t) -> c_int, by_result;
    pthread_timedjoin_np(thread: usize, out: Object) -> c_int, by_result;
    pthread_clockjoin_np(thread: usize, out: Object, clock: clockid_t) -> c_int, by_result;
    cnd_timedwait(condition: Object, mutex: Object) -> c_int, by_c11_result;
    mtx_timedlock(mutex: Object) -> c_int, by_c11_result;
    sem_timedwait(semaphore: Object) -> c_int, by_errno;
    sem_clockwait(semaphore: Object, clock: clockid_t) -> c_int, by_errno;
    mq_timedsend(queue: c_int, text: Object, len: usize, priority: c_uint) -> c_int, by_errno;
    mq_timedreceive(queue: c_int, text: Object, len: usize, priority: Object) -> isize, by_errno;
}

fn by_eagain(result: c_int) -> (c_int, End) {
    (result, End::when(result < 0 && errno() == libc::EAGAIN))
}

replace! {
    fn semtimedop(set: c_int, steps: Object, count: usize, time: Time) -> c_int = |real| {
        lasting(length(time), || by_eagain(real(set, steps, count, time)))
    };
    fn aio_suspend(requests: Object, count: c_int, time: Time) -> c_int = |real| {
        lasting(length(time), || by_eagain(real(requests, count, time)))
    };
}
