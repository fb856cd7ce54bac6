//! From frames to files, also when something goes wrong on the way.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use tempfile::TempDir;
use tilepipe_gpu::Description;
use tilepipe_gpu::stats::{Counter, Picture, Stats};
use tilepipe_study::{Outputs, Sink, encode_png, recover, write_atomically};

use crate::sample::{SMALL, frame, listing};

const FILES: [&str; 3] = ["run.html", "run.json", "run.trace"];

/// A sink that has taken frames of 1,000 and 3,000 cycles, with its spool beside its files.
fn filled_sink(folder: &Path) -> Sink {
    let [report, stats, timeline] = FILES.map(|name| Some(folder.join(name)));
    let mut outputs = Outputs::default();
    outputs.stats = stats;
    outputs.report = report;
    outputs.timeline = timeline;
    outputs.brief = false;
    let sink = Sink::create("run", &Description::default(), outputs, 0, folder).unwrap();
    sink.program(listing(1));
    sink.frame(frame(5, 1000, SMALL));
    sink.frame(frame(6, 3000, SMALL));
    sink
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_finished_sink_leaves_its_files_and_a_summary() {
    let folder = TempDir::new().unwrap();
    let sink = filled_sink(folder.path());
    let summary = sink.finish().unwrap().unwrap().to_string();
    assert!(summary.starts_with("tilepipe: 2 frames on default"), "{summary}");
    assert!(summary.contains("2 k, or 4 µs; frame 6 has the most, 3 k"), "{summary}");
    assert!(sink.finish().unwrap().is_none());

    assert_eq!(names_in(folder.path()), FILES);
    let stats = Stats::from_json(&fs::read(folder.path().join("run.json")).unwrap()).unwrap();
    assert_eq!(stats.total[Counter::Cycles], 4000);
    assert_eq!(stats.programs, [listing(1)]);
    assert_eq!(stats.pictures.into_keys().collect::<Vec<_>>(), [5, 6]);
}

#[test]
fn a_killed_run_is_recovered_to_the_same_files() {
    let [finished, killed] = [(); 2].map(|()| TempDir::new().unwrap());
    filled_sink(finished.path()).finish().unwrap();
    let sink = filled_sink(killed.path());
    assert!(recover(killed.path()).is_empty(), "a living sink is left alone");

    let spool = killed.path().join(&names_in(killed.path())[0]);
    for name in ["frames.jsonl", "programs.jsonl", "events"] {
        let mut file = fs::File::options().append(true).open(spool.join(name)).unwrap();
        file.write_all(br#"{"cut":"sho"#).unwrap();
    }
    // A kill runs no destructor, and only releases the lock; a copy of the spool is the same.
    let copy = std::process::Command::new("cp")
        .arg("-r")
        .arg(&spool)
        .arg(killed.path().join("copy"))
        .status();
    assert!(copy.unwrap().success());
    assert!(matches!(recover(killed.path())[..], [Ok(_)]));
    drop(sink);
    assert_eq!(names_in(killed.path()), FILES);
    for name in FILES {
        let [expected, found] =
            [&finished, &killed].map(|folder| fs::read(folder.path().join(name)).unwrap());
        assert!(expected == found, "{name}");
    }
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_the_run() {
    let folder = TempDir::new().unwrap();
    for path in [folder.path().join("missing/run.json"), folder.path().to_owned()] {
        let mut outputs = Outputs::default();
        outputs.stats = Some(path.clone());
        let error =
            Sink::create("run", &Description::default(), outputs, 0, folder.path()).unwrap_err();
        assert!(
            error.to_string().starts_with(&format!("cannot write {}: ", path.display())),
            "{error}"
        );
    }
}

#[test]
fn one_failed_file_does_not_lose_the_others() {
    let folder = TempDir::new().unwrap();
    let sink = filled_sink(folder.path());
    fs::create_dir(folder.path().join("run.json")).unwrap();
    assert!(sink.finish().unwrap_err().to_string().contains("run.json"));
    assert_eq!(names_in(folder.path()), FILES);
}

#[test]
fn a_full_disk_leaves_the_earlier_file_whole() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("run.json");
    fs::write(&path, "earlier").unwrap();
    let outcome = write_atomically(&path, |out| {
        out.write_all(&[b'x'; 100_000])?;
        Err(ErrorKind::StorageFull.into())
    });
    assert!(outcome.unwrap_err().to_string().ends_with("run.json: no storage space"));
    assert_eq!(fs::read_to_string(path).unwrap(), "earlier");
    assert_eq!(names_in(folder.path()), ["run.json"]);
}

#[test]
fn a_png_has_its_top_row_first_and_no_alpha() {
    let file = encode_png(&Picture { width: 1, height: 2, rgba: vec![1, 2, 3, 0, 4, 5, 6, 9] });
    let mut pixels = [0; 6];
    png::Decoder::new(std::io::Cursor::new(file))
        .read_info()
        .unwrap()
        .next_frame(&mut pixels)
        .unwrap();
    assert_eq!(pixels, [4, 5, 6, 1, 2, 3]);
}
