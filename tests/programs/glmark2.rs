//! glmark2's default scenes.

use std::fs;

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
    assert!(tilepipe_gpu::stats::Stats::from_json(&first).unwrap().frames.len() >= 12);
    assert!(statistics("1") == first && statistics("2") == first);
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

    let names = fs::read_dir(desk.folder()).unwrap().map(|entry| entry.unwrap().file_name());
    let mut frames: Vec<_> =
        names.filter_map(|name| Some(name.to_str()?.strip_prefix("mesa-")?.to_owned())).collect();
    frames.sort();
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
