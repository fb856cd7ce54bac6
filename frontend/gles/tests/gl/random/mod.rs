//! Seeded random calls, many of them wrong, each checked against the errors that it may give.

mod buffers;
mod dice;
mod drawing;
mod es3;
mod framebuffers;
mod programs;
mod state;
mod textures;

use std::process::Command;
use std::sync::mpsc;

use dice::Dice;
use tilepipe_check::Check;
use tilepipe_gles::{DeviceOptions, SurfaceFormat, Version};

use crate::{client::*, devices, heap};

/// One kind of call: how often it is made, its name, and the function that makes it.
type Action = (usize, &'static str, fn(&mut Dice));

/// Calls in one context, after which a fresh one starts from the next seed.
const CALLS_PER_SEED: usize = 5000;

#[derive(Debug, Default)]
struct Tally {
    errors: usize,
    draws: usize,
}

fn run_seed(version: Version, seed: usize, actions: &[Action], tally: &mut Tally) {
    let (report, differences) = mpsc::channel();
    let screen = Check::new(devices::both(), 0, move |difference| {
        report.send(format!("{:?}", difference.mismatch)).unwrap();
    });
    let mut format = SurfaceFormat::default();
    format.samples = [1, 1, 4][seed % 3];
    let _client = Client::with_version(&screen, DeviceOptions::default(), format, version);
    let mut dice = Dice::new(seed as u64, version == Version::Es3);
    for call in 0..CALLS_PER_SEED {
        let (_, name, action) = dice.pick(actions);
        action(&mut dice);
        let error = glGetError();
        if let Err(allowed) = dice.judge(error) {
            panic!("seed {seed}, call {call}: {name} gave {error:#x}, not one of {allowed:x?}");
        }
        if let Ok(difference) = differences.try_recv() {
            panic!("seed {seed}, call {call}: the devices differ: {difference}");
        }
        let has_drawn = name.starts_with("draw") && integer(gl::CURRENT_PROGRAM) != 0;
        tally.errors += usize::from(error != gl::NO_ERROR);
        tally.draws += usize::from(error == gl::NO_ERROR && has_drawn);
    }
}

/// The calls of both versions.
const GROUPS: &[&[Action]] = &[
    buffers::ACTIONS,
    drawing::ACTIONS,
    framebuffers::ACTIONS,
    programs::ACTIONS,
    state::ACTIONS,
    textures::ACTIONS,
];

fn run(version: Version, groups: &[&[Action]]) {
    let _heap = heap::share();
    let actions: Vec<Action> =
        groups.concat().into_iter().flat_map(|action| vec![action; action.0]).collect();
    let first_seed = devices::scale("TILEPIPE_TEST_SEED", 0);
    let seeds = devices::scale("TILEPIPE_TEST_CALLS", 50_000).div_ceil(CALLS_PER_SEED);
    let mut tally = Tally::default();
    (first_seed..first_seed + seeds).for_each(|seed| run_seed(version, seed, &actions, &mut tally));
    let calls = seeds * CALLS_PER_SEED;
    println!("{calls} calls: {tally:?}");
    assert!(tally.errors > calls / 20 && tally.draws > calls / 50, "the mix has gone wrong");
}

#[test]
fn random_calls_give_the_specified_errors_and_the_same_pixels_on_both_devices() {
    run(Version::Es2, &[GROUPS, &[framebuffers::ES2_ACTIONS, textures::ES2_ACTIONS]].concat());
}

#[test]
fn random_calls_give_the_specified_errors_in_es3_too() {
    run(Version::Es3, &[GROUPS, es3::GROUPS].concat());
}

#[test]
fn they_cover_every_entry_point_that_only_es3_has() {
    let _heap = heap::share();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/gl/random/es3");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let sources: String = files.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let words: Vec<_> =
        sources.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    let generated = include_str!(concat!(env!("OUT_DIR"), "/entry_points.rs"));
    let calls = generated.split("(Apis::ES3").skip(1);
    let mut names: Vec<_> = calls.filter_map(|call| call.split('"').nth(1)).collect();
    // The spellings of desktop extensions call the same methods.
    names.retain(|name| !name.ends_with("ARB") && !name.ends_with("EXT"));
    assert!(names.len() > 70);
    names.retain(|name| !words.contains(name));
    assert_eq!(names, [""; 0]);
}

#[test]
#[ignore = "needs the Debian package valgrind"]
fn a_sample_of_them_runs_clean_under_valgrind() {
    // Without fair scheduling, the jit device's own threads may never get a turn.
    let output = Command::new("valgrind")
        .args(["--error-exitcode=1", "--quiet", "--fair-sched=yes"])
        .arg(std::env::current_exe().unwrap())
        .args(["random_calls_give_the_specified_errors", "--nocapture"])
        .env("TILEPIPE_TEST_CALLS", CALLS_PER_SEED.to_string())
        .output()
        .expect("valgrind runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(String::from_utf8_lossy(&output.stdout).contains(&format!("{CALLS_PER_SEED} calls")));
}
