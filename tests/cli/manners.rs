//! What every command does about closed pipes, terminals, Ctrl-C and outputs that would destroy
//! something.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use crate::user::User;

const FAILING: &str = "[require]\nGLSL >= 1.10\n[fragment shader]\n\
    void main() { gl_FragColor = vec4(0.0); }\n[test]\ndraw rect -1 -1 2 2\nprobe all rgba 1 1 1 1\n";

#[test]
fn a_closed_pipe_changes_neither_the_verdict_nor_the_files() {
    let user = User::new();
    user.write("bad.shader_test", FAILING);
    user.runs(0, "mkfifo pipe");
    for (status, command) in [
        (0, "manual markdown"),
        (1, "test --device jit bad.shader_test --junit j.xml"),
        (3, "demo --size 32x32 -o . --inject-fault gp4-swizzle"),
        (3, "fuzz --max-findings 1 --inject-fault gp4-swizzle"),
    ] {
        let ran = user.runs(status, &format!("exec 3<>pipe 4>pipe 3<&-; tilepipe {command} >&4"));
        assert_eq!(ran.err, "", "{command}");
    }
    assert!(user.path("j.xml").exists() && user.path("report.html").exists());
}

/// Presses Ctrl-C after a command's first line, and gives its status and its other lines.
fn interrupt(user: &User, command: &str) -> (Option<i32>, String) {
    let mut command = user.command(&format!("exec tilepipe {command}"));
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let (mut out, mut rest) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    out.read_line(&mut String::new()).unwrap();
    user.runs(0, &format!("kill -INT {}", child.id()));
    out.read_to_string(&mut rest).unwrap();
    (child.wait().unwrap().code(), rest)
}

#[test]
fn ctrl_c_leaves_a_summary_and_no_drafts() {
    let user = User::new();
    user.write("bad.shader_test", FAILING);
    let (status, out) = interrupt(&user, &format!("test -j1 {}", "bad.shader_test ".repeat(3000)));
    assert!(status == Some(130) && out.ends_with(" failed, 0 skipped\n"), "{status:?} {out}");

    let endless = "--count 1000000 --max-findings 1000000 --inject-fault gp4-swizzle";
    let (status, out) = interrupt(&user, &format!("fuzz {endless}"));
    assert!(status == Some(3) && out.contains(" finding"), "{status:?} {out}");

    assert_eq!(interrupt(&user, "demo -o demo --size 800x600").0, Some(130));
    let files = user.list("demo");
    assert!(files.iter().all(|name| name.ends_with(".png") || name.ends_with(".tpc")), "{files:?}");
}

#[test]
fn ctrl_c_ends_a_reduction_that_has_nothing_to_show_without_a_file() {
    let user = User::new();
    user.runs(0, "tilepipe demo -o . --size 32x32; mkfifo slow.tpc; echo earlier > a.shader_test");
    // The pipe opens once the command is ready for the signal.
    let script = "tilepipe reduce slow.tpc -o a.shader_test --inject-fault gp4-swizzle & \
        exec 3> slow.tpc; kill -INT $!; sleep 1; cat fractal.tpc >&3 || true; exec 3>&-; wait $!";
    assert_eq!(user.runs(130, script).err, "");
    assert_eq!(user.read("a.shader_test"), "earlier\n");
}

#[test]
fn long_work_shows_progress_on_a_terminal_alone() {
    let user = User::new();
    user.runs(0, "tilepipe run --capture a.tpc -- client draw 3; mkfifo slow.tpc");
    let run = "tilepipe run --clock 60 --frames 0..9 -- client draw 1 sleep 5 draw 1";
    let feed = "(head -c 200 a.tpc; sleep 3; tail -c +201 a.tpc) > slow.tpc";
    let replay = format!("{feed} & tilepipe replay slow.tpc");
    for (command, progress) in [(run, "at frame 2 of 0..9"), (&replay, " frame 1")] {
        let shown = user.runs(0, &format!("TERM=xterm script -qec '{command}' /dev/null")).out;
        assert!(shown.contains(progress), "{shown}");
        assert!(!user.runs(0, command).err.contains(progress));
    }
}

#[test]
fn no_output_replaces_an_input() {
    let user = User::new();
    user.write("a.shader_test", FAILING);
    user.runs(0, "tilepipe run --capture a.tpc -- client draw 1; tilepipe gpus default > g.ron");
    user.runs(0, "cp /bin/true program; cp a.shader_test b.shader_test; cksum ./* > .sums");
    for command in [
        "test --junit *.shader_test",
        "test a.shader_test --gpu g.ron --junit g.ron",
        "reduce a.tpc -o a.tpc",
        "reduce a.tpc --gpu g.ron -o ./g.ron",
        "replay a.tpc --report a.tpc",
        "replay a.tpc --gpu g.ron --stats g.ron",
        "run --gpu g.ron --capture g.ron -- client draw 1",
        "run --stats program ./program",
    ] {
        user.runs(1, &format!("tilepipe {command}")).says("would overwrite");
    }
    user.runs(0, "cksum ./* | cmp - .sums");
    user.runs(0, "tilepipe replay a.tpc --stats /dev/null --report /dev/null");
}

#[test]
fn a_replay_keeps_the_capture_that_lies_where_the_difference_goes() {
    let user = User::new();
    user.runs(0, "tilepipe demo -o . --size 32x32; cp fractal.tpc draw.tpc");
    user.runs(
        3,
        "tilepipe replay draw.tpc --device check --inject-fault gp4-swizzle --differences .",
    );
    user.runs(0, "cmp fractal.tpc draw.tpc");
}
