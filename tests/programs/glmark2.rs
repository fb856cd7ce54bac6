//! glmark2's default scenes.

use std::fs;

use tilepipe_gpu::stats::Counter::*;
use tilepipe_gpu::stats::{Frame, Stats};

use crate::desk::Desk;
use crate::picture::Picture;

const SCENES: usize = 33;

fn validate(device: &str) {
    let output = Desk::new().run_on(device, &["--", "glmark2-es2", "--validate"]);
    assert!(output.contains(&format!("tilepipe {device}")), "{output}");
    let verdicts = ["Success", "Unknown", "Failure"];
    let counts = verdicts.map(|verdict| output.matches(&format!("Validation: {verdict}")).count());
    assert_eq!(counts, [27, 6, 0], "{output}");
}

#[test]
#[ignore = "needs the Debian packages glmark2-es2-x11 and xvfb"]
fn it_validates_on_jit() {
    validate("jit");
}

/// The application sees the simulator's pixels, and the JIT's must be the same.
#[test]
#[ignore = "needs the Debian packages glmark2-es2-x11 and xvfb"]
fn it_validates_on_check() {
    validate("check");
}

#[test]
#[ignore = "needs the Debian packages glmark2-es2-x11 and xvfb"]
fn its_statistics_are_the_same_bytes_in_each_run_and_on_two_threads() {
    let desk = Desk::new();
    let statistics = |threads| {
        let options = ["--clock", "60", "--threads", threads, "--stats", "stats.json", "--"];
        let scenes =
            ["build", "desktop", "ideas", "jellyfish"].map(|scene| format!("{scene}:nframes=3"));
        let mut words = [&options[..], &["glmark2-es2", "-s", "160x120"]].concat();
        words.extend(scenes.iter().flat_map(|scene| ["-b", scene]));
        desk.run_on("sim", &words);
        fs::read(desk.folder().join("stats.json")).unwrap()
    };
    let first = statistics("1");
    assert!(Stats::from_json(&first).unwrap().frames.len() >= 12);
    assert!(statistics("1") == first && statistics("2") == first);
}

/// The simulated frames of a run of glmark2 with these arguments.
fn simulate(desk: &Desk, arguments: &str) -> Vec<Frame> {
    let line = format!("--clock 60 --brief --stats stats.json -- glmark2-es2 {arguments}");
    desk.run_on("sim", &line.split(' ').collect::<Vec<_>>());
    Stats::from_json(&fs::read(desk.folder().join("stats.json")).unwrap()).unwrap().frames
}

#[test]
#[ignore = "needs the Debian packages glmark2-es2-x11 and xvfb"]
fn at_most_half_of_its_scenes_are_bound_by_dram() {
    let frames = simulate(&Desk::new(), "-s 800x600 -b :nframes=3");
    assert_eq!(frames.len(), 3 * SCENES);
    // A scene's first frame uploads its data.
    let last_frames = frames.iter().skip(2).step_by(3);
    let bound = last_frames.filter(|frame| frame.bottleneck.unit == "dram").count();
    assert!(2 * bound <= SCENES, "{bound}");
}

#[test]
#[ignore = "needs the Debian packages glmark2-es2-x11 and xvfb"]
fn four_samples_cost_little_more_than_one() {
    let [one, four] = [0, 4].map(|samples| {
        let arguments = format!("-s 640x480 --visual-config samples={samples} -b build:nframes=4");
        simulate(&Desk::new(), &arguments).remove(3).counters
    });
    // Either way the picture is all that is stored, and only the pixels on edges are shaded twice.
    assert_eq!(
        [one[WriteColor], four[WriteColor], four[Transfers]],
        [640 * 480 * 4, 640 * 480 * 4, 0]
    );
    assert!(four[FragmentsShaded] > one[FragmentsShaded]);
    assert!(four[Cycles] * 10 <= one[Cycles] * 16, "{} against {}", four[Cycles], one[Cycles]);
}

#[test]
#[ignore = "needs the Debian packages glmark2-es2-x11 and xvfb"]
fn shadow_draws_its_window_in_one_pass() {
    let frame = simulate(&Desk::new(), "-s 320x240 -b shadow:nframes=3").remove(2);
    // It clears the window, draws the shadow map, and goes back to the window.
    assert_eq!(frame.passes.iter().map(|pass| pass.shown).collect::<Vec<_>>(), [false, true]);
    assert_eq!([frame.counters[ReadColor], frame.counters[ReadDepth]], [0, 0]);
}

/// A trace gives both renderers the very same calls, whatever the time.
#[test]
#[ignore = "needs the Debian packages apitrace, glmark2-es2-x11, libegl-mesa0 and xvfb"]
fn a_trace_from_llvmpipe_replays_to_the_same_look() {
    let desk = Desk::new();
    let record = ["apitrace", "trace", "--api", "egl", "--output", "scenes.trace"];
    desk.run(&[&record[..], &["glmark2-es2", "-s", "320x240", "-b", ":nframes=1"]].concat());
    let replay =
        |prefix| ["env", "WAFFLE_PLATFORM=x11_egl", "eglretrace", "-s", prefix, "scenes.trace"];
    desk.run(&replay("mesa-"));
    desk.run(&[&["env", "GALLIUM_DRIVER=softpipe"], &replay("soft-")[..]].concat());
    desk.run_on("jit", &[&["--"], &replay("ours-")[..]].concat());

    let frames = desk.files_after("mesa-");
    assert_eq!(frames.len(), SCENES);
    for (scene, frame) in frames.iter().enumerate() {
        let [mesa, soft, ours] = ["mesa", "soft", "ours"]
            .map(|by| Picture::open(&desk.folder().join(format!("{by}-{frame}"))));
        // Mesa's own two differ where llvmpipe's 16-bit `mediump` or the choice of a mipmap level
        // shows, and we may then be a little further from the nearer one.
        let between_peers = mesa.difference(&soft);
        let difference = mesa.difference(&ours).min(soft.difference(&ours));
        let found =
            format!("scene {scene}: {difference:.2}% of pixels, and {between_peers:.2}% in Mesa");
        println!("{found}");
        assert!(difference < between_peers.clamp(1.0, 3.0), "{found}");
    }
}
