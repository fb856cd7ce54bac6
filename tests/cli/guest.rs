//! Nothing that a program does to its own process reaches our results, nor the other way round.

use crate::user::User;

const DEVICES: [&str; 3] = ["jit", "sim", "check"];

#[test]
fn the_floating_point_mode_changes_no_pixel_and_no_count_and_stays_the_programs() {
    let user = User::new();
    let expected = user.runs(0, "tilepipe run --stats plain.json -- client float-mode none").out;
    for mode in ["flush", "up", "zero", "trap"] {
        for options in ["--device jit", "--device check", "--stats s.json --capture s.tpc"] {
            let script = format!("tilepipe run --threads 3 {options} -- client float-mode {mode}");
            assert_eq!(user.runs(0, &script).out, expected, "{script}");
        }
        user.runs(
            0,
            "tilepipe replay s.tpc --stats r.json; cmp s.json plain.json; cmp s.json r.json",
        );
    }
}

#[test]
fn our_threads_take_no_signal() {
    for device in DEVICES {
        let steps = "draw 2 signalfd 15 signalfd 10 signalfd 34";
        let script = format!(
            "tilepipe run --device {device} --threads 3 --set tile_size=4 -- client {steps}"
        );
        assert_eq!(User::new().runs(0, &script).out, "15\n10\n34\n");
    }
}

#[test]
fn a_closed_standard_error_does_not_end_the_program() {
    let script = "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; \
        tilepipe run -- env --default-signal=PIPE client draw 1 2>&4";
    User::new().runs(0, script);
}

#[test]
fn a_small_stack_is_enough() {
    let user = User::new();
    for device in DEVICES {
        for stack in ["stack 32", "stack 250", "coroutine 32"] {
            let script =
                format!("tilepipe run --device {device} --capture a.tpc -- client {stack}");
            assert_eq!(user.runs(0, &script).out, "ff663302\n", "{script}");
        }
    }
}

#[test]
fn a_limit_on_memory_gives_a_gl_error_and_leaves_room_to_draw() {
    let user = User::new();
    for options in
        ["--device jit", "--device sim", "--device check", "--frames 0..2", "--device reference"]
    {
        for side in [128, 2048] {
            let program = format!("ulimit -d 300000; exec client exhaust {side} draw 1 pixel");
            let script = format!("tilepipe run --threads 2 {options} -- sh -c '{program}'");
            assert_eq!(user.runs(0, &script).out, "505\n0 51 102\n", "{script}");
        }
    }
}

#[test]
fn a_look_at_a_fence_does_not_wait_and_a_wait_does() {
    let slow = "shader 'void main() { mediump float x = gl_FragCoord.x; \
        for (int i = 0; i < 50000; i++) x = sin(x); gl_FragColor = vec4(x); }'";
    let (satisfied, expired) = ("30f6\n", "30f5\n");
    for options in [
        "--device jit --threads 2",
        "--device jit --threads 1",
        "--device jit --clock 60",
        "",
        "--device check",
    ] {
        let script = format!("tilepipe run {options} -- client {slow} fence 0 fence -1");
        assert_eq!(User::new().runs(0, &script).out, [expired, satisfied, satisfied].concat());
    }
}

#[test]
#[ignore = "needs leave to make a mount namespace"]
fn the_driver_is_unpacked_where_it_can_be_loaded() {
    let user = User::new();
    let mounted = |script: &str| {
        format!(
            "mkdir -p m; unshare -rm sh -ec 'mount -t tmpfs -o noexec none m; \
             export XDG_CACHE_HOME=\"$PWD/m\"; {script}'"
        )
    };
    assert_eq!(user.runs(0, &mounted("tilepipe run -- client draw 1 pixel")).out, "0 51 102\n");
    user.runs(1, &mounted("tilepipe env")).says("is mounted `noexec`");
}

#[test]
#[ignore = "needs the Debian packages xvfb and libx11-6"]
fn the_end_of_the_x_server_is_reported() {
    let script = "mkfifo number; Xvfb -displayfd 3 -nolisten tcp 3>number & \
        DISPLAY=:$(cat number) tilepipe run --device jit -- env --default-signal=PIPE \
        client window pictures 2 swap system \"kill $!; sleep 1\" pictures 5 swap";
    User::new().runs(1, script).says("X connection");
}
