//! Programs that reach the driver through GLX.

use std::fs;

use crate::desk::Desk;

const TILEPIPE: &str = env!("CARGO_BIN_EXE_tilepipe");

/// All that a script prints, in which `$0` is tilepipe. Its status does not matter.
fn script(desk: &Desk, script: &str) -> String {
    desk.run(&["sh", "-c", &format!("exec 2>&1; {script}; true"), TILEPIPE])
}

fn frame_count(desk: &Desk, file: &str) -> usize {
    let text = fs::read_to_string(desk.folder().join(file)).unwrap();
    serde_json::from_str::<serde_json::Value>(&text).unwrap()["frames"].as_array().unwrap().len()
}

#[test]
#[ignore = "needs the Debian packages mesa-utils and xvfb"]
fn glxinfo_names_us_however_the_driver_is_loaded() {
    let desk = Desk::new();
    for launch in [
        "\"$0\" run --device jit --",
        "TILEPIPE_DEBUG=noglvnd \"$0\" run --device jit --",
        "eval \"$(\"$0\" env --device jit)\";",
    ] {
        let output = script(&desk, &format!("{launch} glxinfo"));
        assert!(output.contains("server glx vendor string: tilepipe\n"), "{output}");
        assert!(output.contains("OpenGL renderer string: tilepipe jit\n"), "{output}");
    }
}

#[test]
#[ignore = "needs the Debian packages mesa-utils and xvfb"]
fn one_line_says_what_we_lack() {
    let desk = Desk::new();
    for (program, lack) in [
        ("glxinfo -B", "4.6 (core profile); tilepipe offers OpenGL 2.1, and OpenGL ES 2.0 and 3.0"),
        ("glxgears -samples 8", "8 samples a pixel; tilepipe offers up to 4"),
        ("glxgears -stereo", "stereo; tilepipe offers plain windows of 8 bits a channel"),
        (
            "env EGL_PLATFORM=wayland es2_info",
            "EGL on Wayland; tilepipe offers X11 through Xlib, and the surfaceless and device platforms",
        ),
    ] {
        let output = script(&desk, &format!("\"$0\" run --device jit -- {program}"));
        let lines: Vec<_> = output.lines().filter(|it| it.contains("the program asked")).collect();
        assert!(matches!(lines[..], [line] if line.ends_with(lack)), "{output}");
    }
}

#[test]
#[ignore = "needs the Debian packages mesa-utils and xvfb"]
fn glxgears_gives_the_same_statistics_twice_and_in_a_replay() {
    let desk = Desk::new();
    for stats in ["first.json", "second.json"] {
        let options = "--clock 60 --frames 6..8 --stop --capture gears.tpc --stats".split(' ');
        desk.run_on("check", &options.chain([stats, "--", "glxgears"]).collect::<Vec<_>>());
    }
    assert!(desk.screen().colors() > 20, "the window is blank");
    desk.run(&[TILEPIPE, "replay", "gears.tpc", "--stats", "again.json"]);
    let read = |name| fs::read(desk.folder().join(name)).unwrap();
    assert!(read("first.json") == read("second.json") && read("first.json") == read("again.json"));
    assert_eq!(frame_count(&desk, "first.json"), 2);
}

#[test]
#[ignore = "needs the Debian packages gcc, libgl-dev, libx11-dev and xvfb"]
fn each_process_that_draws_leaves_its_own_files() {
    let desk = Desk::new();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/glx.c");
    desk.run(&["cc", source, "-o", "client", "-lGL", "-lX11"]);
    let run =
        |program: &str| script(&desk, &format!("\"$0\" run --stats s.json -- {program}; echo $?"));

    let output = run("./client look");
    assert!(output.ends_with("what the driver offers, but made no context\n1\n"), "{output}");
    let output = run("sh -c './client look probe; exec ./client draw 2 fork 3 draw 2 raise 9'");
    assert!(output.ends_with("\n137\n"), "{output}");
    assert_eq!(["s.json", "s.2.json"].map(|file| frame_count(&desk, file)), [4, 3]);
}
