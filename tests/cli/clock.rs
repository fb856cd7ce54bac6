//! `run --clock`.

use crate::user::{CHECKOUT, User};

fn times(user: &User, arguments: &str) -> Vec<i64> {
    user.runs(0, &format!("tilepipe run {arguments}"))
        .out
        .lines()
        .map(|line| line.parse().unwrap())
        .collect()
}

#[test]
fn each_frame_takes_one_tick() {
    let times =
        times(&User::new(), "--device jit --clock 60 -- client time draw 1 time time draw 59 time");
    assert_eq!(times, [1_000_000, 1_016_666, 1_016_666, 2_000_000]);
}

#[test]
fn each_frame_takes_its_simulated_time() {
    let user = User::new();
    let times = times(
        &user,
        "--clock simulated --set clock_mhz=1 --stats s.json -- client time draw 2 time",
    );
    let stats = user.stats("s.json");
    let simulated: f64 =
        (0..2).map(|frame| stats["frames"][frame]["time_us"].as_f64().unwrap()).sum();
    assert!(
        simulated > 100.0 && ((times[1] - times[0]) as f64 - simulated).abs() <= 1.0,
        "{times:?} {simulated}"
    );
}

/// The time at the end of each of three frames, whose limiter waits in this way.
fn limited(user: &User, way: &str) -> Vec<i64> {
    let frames = format!("draw 1 limit {way} time ").repeat(3);
    times(user, &format!("--device jit --clock 60 -- client ticker /dev/null {frames}"))
}

#[test]
fn a_wait_that_times_out_moves_the_clock_to_its_deadline() {
    let user = User::new();
    let ways = "nanosleep thrd_sleep absolute ppoll pselect cond cond-clock mutex mutex-clock join \
        join-clock semaphore c11 futex futex-absolute sigtimedwait timer timerfd timerfd-poll \
        timerfd-epoll timerfd-periodic interrupted woken";
    for way in ways.split_whitespace() {
        assert_eq!(limited(&user, way), [1_020_000, 1_040_000, 1_060_000], "{way}");
    }
}

#[test]
fn a_coarse_wait_or_a_spin_ends_near_its_deadline_and_alike_in_every_run() {
    let user = User::new();
    for way in
        ["spin", "yield", "usleep", "poll", "select", "epoll_wait", "epoll_pwait", "setitimer"]
    {
        let times = limited(&user, way);
        assert!((1_060_000..=1_061_000).contains(&times[2]), "{way}: {times:?}");
        assert_eq!(limited(&user, way), times, "{way}");
    }
}

#[test]
fn a_wait_that_the_clock_cannot_see_ends_too() {
    let arguments = "--device jit --clock 60 -- client draw 1 limit unseen time";
    // From 16.667 ms, in steps of 1, 1 and 2 ms.
    assert_eq!(times(&User::new(), arguments), [1_020_666]);
}

#[test]
fn a_wait_takes_its_real_time() {
    for way in ["absolute", "timerfd", "join", "futex-absolute", "timer"] {
        let waits = format!("limit {way} ").repeat(3);
        let real =
            times(&User::new(), &format!("--clock 60 -- client read kernel {waits} read kernel"));
        assert!(real[1] - real[0] >= 59, "{way}: {real:?}");
    }
}

#[test]
fn a_timer_expires_by_the_programs_time_however_long_a_frame_takes() {
    let slow = "shader 'void main() { mediump float x = gl_FragCoord.x; \
        for (int i = 0; i < 20000; i++) x = sin(x); gl_FragColor = vec4(x); }'";
    let frames = "limit timerfd-periodic time draw 1 ".repeat(3);
    let times = times(&User::new(), &format!("--clock 60 -- client {slow} {frames}"));
    assert_eq!(times, [1_020_000, 1_040_000, 1_060_000]);
}

#[test]
fn every_way_to_read_the_time_follows_the_frames() {
    let user = User::new();
    for way in "timespec_get gettimeofday time clock times 0 1 2 3 4 5 6 7 11".split(' ') {
        let times =
            times(&user, &format!("--device jit --clock 1 -- client read {way} draw 3 read {way}"));
        assert_eq!(times[1] - times[0], 3000, "{way}");
    }
}

#[test]
fn seeds_and_the_addresses_of_objects_repeat_but_secrets_do_not() {
    let user = User::new();
    user.runs(0, &format!("cc -pthread -o chance '{CHECKOUT}/tests/cli/client/chance.c' -ldl"));
    let [first, second] = [0, 50].map(|noise| {
        let printed = user.runs(0, &format!("tilepipe run --clock 60 -- ./chance {noise}")).out;
        printed.lines().map(str::to_owned).collect::<Vec<_>>()
    });
    assert_eq!(first[0], second[0]);
    assert_ne!(first[1], second[1]);
}
