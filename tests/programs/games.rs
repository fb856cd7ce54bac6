//! Programs of desktop OpenGL: a game, and the gears.

use std::fs;

use tilepipe_gpu::stats::{Counter, Stats};

use crate::desk::Desk;
use crate::picture::Picture;

const TILEPIPE: &str = env!("CARGO_BIN_EXE_tilepipe");

/// Runs Neverball's first demo offline, in a home of its own, behind these words.
fn neverball(desk: &Desk, launcher: &[&str]) {
    let home = tempfile::tempdir().unwrap();
    let settings = home.path().join(".neverball");
    fs::create_dir(&settings).unwrap();
    // Each driver has an anisotropic filter of its own.
    let choices = "width 320\nheight 240\nfullscreen 0\naniso 0\n";
    fs::write(settings.join("neverballrc"), choices).unwrap();
    let offline = ["timeout", "300", "unshare", "-rn", "env", "SDL_AUDIODRIVER=dummy"];
    let home = format!("HOME={}", home.path().display());
    let game = ["/usr/games/neverball", "-r", "/usr/share/games/neverball/gui/demo1.nbr"];
    desk.run(&[&offline[..], &[&home], launcher, &game].concat());
}

fn run(options: &str) -> Vec<&str> {
    [TILEPIPE, "run"].into_iter().chain(options.split_whitespace()).chain(["--"]).collect()
}

#[test]
#[ignore = "needs the Debian packages neverball and xvfb"]
fn neverball_gives_the_same_statistics_twice_and_in_its_replay() {
    let desk = Desk::new();
    let statistics = || fs::read(desk.folder().join("stats.json")).unwrap();
    let [first, second] = ["check", "sim"].map(|device| {
        let options = "--clock 60 --frames 30..33 --stop --capture game.tpc --stats stats.json";
        neverball(&desk, &run(&format!("--device {device} {options}")));
        statistics()
    });
    desk.run(&[TILEPIPE, "replay", "game.tpc", "--stats", "stats.json"]);
    assert!(first == second && first == statistics());
    let frames = Stats::from_json(&first).unwrap().frames;
    assert_eq!(frames.len(), 3);
    assert!(frames.iter().all(|frame| frame.counters[Counter::FragmentsShaded] > 320 * 240));
}

/// The frames of `game.trace` must look as on llvmpipe, and there must be at least so many.
fn check_trace(desk: &Desk, least: usize) {
    let replay = |prefix| ["glretrace", "-s", prefix, "game.trace"];
    desk.run(&replay("mesa-"));
    desk.run_on("check", &[&["--"], &replay("ours-")[..]].concat());
    let frames = desk.files_after("mesa-");
    assert!(frames.len() >= least, "{frames:?}");
    let open = |by, frame| Picture::open(&desk.folder().join(format!("{by}-{frame}")));
    assert!(open("mesa", &frames[frames.len() - 1]).colors() > 20, "llvmpipe's picture is blank");
    // llvmpipe draws the first one before it has seen the size of the window.
    for frame in &frames[1..] {
        let difference = open("mesa", frame).difference(&open("ours", frame));
        assert!(difference < 1.0, "{frame}: {difference:.2}% of pixels differ visibly");
    }
}

const RECORD: [&str; 4] = ["apitrace", "trace", "--output", "game.trace"];

#[test]
#[ignore = "needs the Debian packages apitrace, libglx-mesa0, neverball and xvfb"]
fn a_trace_of_neverball_looks_as_on_llvmpipe() {
    let desk = Desk::new();
    neverball(&desk, &[&run("--device jit --clock 2 --frames 0..6 --stop")[..], &RECORD].concat());
    check_trace(&desk, 5);
}

#[test]
#[ignore = "needs the Debian packages apitrace, libglx-mesa0, mesa-utils and xvfb"]
fn a_trace_of_glxgears_looks_as_on_llvmpipe() {
    let desk = Desk::new();
    let launcher = run("--device jit --clock 10 --frames 0..6 --stop");
    desk.run(&[&launcher[..], &RECORD, &["glxgears", "-geometry", "200x200"]].concat());
    check_trace(&desk, 5);
}
