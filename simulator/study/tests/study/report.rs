//! The report, in a browser.

use std::path::PathBuf;

use tempfile::TempDir;
use tilepipe_gpu::Description;
use tilepipe_gpu::stats::{Counter, Frame, Stats};
use tilepipe_study::{Report, Run};

use crate::browser::Browser;
use crate::sample::{HOSTILE, SMALL, Shape, frame, listing};

const NONE: [&str; 0] = [];

fn run(name: &str, cores: u32, cycles: &[u64]) -> Run {
    let frames = (0..).zip(cycles).map(|(index, &cycles)| frame(index, cycles, SMALL));
    let mut gpu = Description::default();
    (gpu.name, gpu.cores) = (HOSTILE.into(), cores);
    Run::new(name, gpu, frames, vec![listing(1), listing(2)])
}

fn report_of(title: &str, runs: impl IntoIterator<Item = Run>) -> Report {
    let mut report = Report::new(title);
    runs.into_iter().for_each(|run| report.add(run));
    report
}

fn write(report: &Report) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("report.html");
    report.write(&path).unwrap();
    (folder, path)
}

fn open(report: &Report) -> Browser {
    let (_folder, path) = write(report);
    Browser::open(&path)
}

/// 1,000 frames of 800×600 and 100 draws, with pictures that do not compress. Frame 777 is the slowest.
fn long_report() -> Report {
    let model = frame(0, 1000, Shape { width: 800, height: 600, draws: 100 });
    let frames = (0..1000).map(|index| {
        let Frame { counters, .. } =
            frame(index, 9000 - index.abs_diff(777), Shape { width: 2, height: 1, draws: 0 });
        let mut frame = model.clone();
        frame.index = index;
        frame.counters = counters;
        frame
    });
    report_of(
        "long",
        [Run::new("long", Description::default(), frames, vec![listing(1), listing(2)])],
    )
}

#[test]
fn users_text_never_becomes_markup() {
    let (_folder, path) = write(&report_of(HOSTILE, [run(HOSTILE, 4, &[1000]).with_note(HOSTILE)]));
    let page = std::fs::read_to_string(path).unwrap();
    assert_eq!(page.matches("</script>").count(), page.matches("<script").count());
    assert!(!page.contains("<img") && !page.contains("<!--"));
}

#[test]
fn a_report_of_1000_frames_is_below_20_mb() {
    let (_folder, path) = write(&long_report());
    let bytes = path.metadata().unwrap().len();
    assert!(bytes < 20_000_000, "{bytes}");
}

#[test]
#[ignore = "needs the Debian package chromium"]
fn a_long_report_opens_at_its_slowest_frame_and_says_what_it_left_out() {
    let mut browser = open(&long_report());
    assert_eq!(browser.text("#passes h2"), "Passes and draws of frame 777");
    assert_eq!(browser.texts("#frame option").len(), 1001);
    browser.enter("#frame", "501");
    assert!(browser.text("#passes .notice").contains("only the counters of frame 501"));
    assert_eq!(browser.complaints(), NONE);
}

#[test]
#[ignore = "needs the Debian package chromium"]
fn every_control_of_a_report_works() {
    let runs = [run(HOSTILE, 4, &[1000, 4000, 1000]).with_note(HOSTILE)];
    let mut browser = open(&report_of(HOSTILE, runs));
    for check in [
        text_stays_text,
        meanings_show,
        heat_maps_show,
        tables_sort,
        shaders_link,
        charts_save,
        frames_change,
    ] {
        check(&mut browser);
        assert_eq!(browser.complaints(), NONE);
    }
}

fn text_stays_text(browser: &mut Browser) {
    for place in ["title", "h1", "#verdict p", "#gpu h2", ".line"] {
        assert!(browser.text(place).contains(HOSTILE), "{place}");
    }
    assert_eq!(browser.texts("img"), NONE);
}

fn meanings_show(browser: &mut Browser) {
    browser.hover("#verdict .figures div");
    assert!(browser.text("#tip:not([hidden])").starts_with("cycles: From the previous frame"));
    browser.enter("#counter-filter", "Caches.L2");
    assert_eq!(browser.texts("#counters code"), ["caches.l2.hits", "caches.l2.misses"]);
}

fn heat_maps_show(browser: &mut Browser) {
    assert_eq!(browser.texts(".tiles [fill]"), NONE);
    browser.click("#layer-overdraw");
    assert_eq!(browser.texts(".tiles [fill]").len(), 12);
    // The last tile is at the top right, and the picture covers half of it.
    browser.hover(".tiles [x='96'][y='0'][height='16']");
    assert!(browser.text("#tip").starts_with("Tile 3, 2\nCycles: 110\nOverdraw: 11\n"));
    browser.enter("#target", "Pass 0, 128×80");
    assert_eq!(browser.texts("#picture image"), NONE);
}

fn tables_sort(browser: &mut Browser) {
    let draws = "#passes .scroller:last-of-type";
    for order in [["2", "1", "0"], ["0", "1", "2"]] {
        browser.click(&format!("{draws} th:nth-child(4) button"));
        assert_eq!(browser.texts(&format!("{draws} td:first-child")), order);
    }
}

fn shaders_link(browser: &mut Browser) {
    assert_eq!(browser.texts("#listings .card:first-child .cost"), ["", "", "300", "300", ""]);
    assert_eq!(browser.texts("#listings .card:last-child .cost"), ["", "100", "200", "300", ""]);
    browser.hover("#listings [data-source='3']");
    assert_eq!(browser.texts(".linked").len(), 1 + 1 + 2);
    browser.click("#passes .scroller:last-of-type tr:nth-child(2) td");
    assert!(browser.text(".line").contains("// 2"));
    browser.click("#shaders td");
    assert!(browser.text(".line").contains("// 1"));
}

fn charts_save(browser: &mut Browser) {
    let file = browser.download("figure:has([aria-label='Energy by class']) .save");
    assert!(browser.is_svg(&file) && file.contains(">DRAM</text>"), "{file}");
}

fn frames_change(browser: &mut Browser) {
    let cycles = |browser: &mut Browser| browser.text("#verdict strong");
    assert_eq!(cycles(browser), "4 k");
    browser.click("#next");
    assert_eq!((&*cycles(browser), &*browser.text("#picture h3")), ("1 k", "Frame 2"));
    browser.enter("#frame", "Mean of all");
    assert_eq!(cycles(browser), "2 k");
    browser.click("[data-tip^='Frame 0:']");
    assert_eq!(browser.text("#picture h3"), "Frame 0");
}

#[test]
#[ignore = "needs the Debian package chromium"]
fn shrunk_tiles_and_stalls_show() {
    let mut frame = frame(0, 1000, Shape { height: 64, ..SMALL });
    for pass in &mut frame.passes {
        (pass.height, pass.tile_map.as_mut().unwrap().tile_height) = (32, Some(16));
    }
    let run = Run::new("wide", Description::default(), [frame], Vec::new());
    let mut browser = open(&report_of("wide", [run]));
    assert_eq!(browser.text("#passes td:nth-child(3)"), "32×16");
    assert_eq!(browser.texts(".tiles [width='32'][height='16']").len(), 8);
    assert!(browser.text("[aria-label='Cycles that the program waited']").contains("for queries"));
    assert!(browser.text("[aria-label='Further work']").contains("anisotropic taps"));
    assert_eq!(browser.complaints(), NONE);
}

#[test]
#[ignore = "needs the Debian package chromium"]
fn two_runs_are_compared() {
    let mut browser =
        open(&Report::comparing(run("four", 4, &[1000, 4000]), run("eight", 8, &[800, 3000])));
    assert_eq!(browser.texts("#verdict .better"), ["−25.0%", "−25.0%"]);
    assert_eq!(
        browser.texts("#counters tbody tr:first-child td")[..4],
        ["cycles", "3,000", "4,000", "−25.0%"]
    );
    assert_eq!(browser.texts("#gpu tbody tr:first-child td"), ["cores", "8", "4"]);
    browser.enter("#run", "four");
    assert_eq!(browser.text("#verdict .worse"), "+33.3%");
    browser.enter("#against", "nothing");
    assert_eq!(browser.texts("#verdict .change"), NONE);
    assert_eq!(browser.complaints(), NONE);
}

/// The captions of the chart with this title.
fn chart(browser: &mut Browser, title: &str) -> Vec<String> {
    browser.texts(&format!("[aria-label='{title}'] text"))
}

#[test]
#[ignore = "needs the Debian package chromium"]
fn power_area_uploads_and_the_system_cache_are_shown_and_compared() {
    let with_l2 = |name, kib, picojoules| {
        let mut gpu = Description::default();
        (gpu.clock_mhz, gpu.l2.kib, gpu.has_system_cache) = (500.0, kib, kib > 1024);
        let mut frame = frame(0, 1000, SMALL);
        frame.counters[Counter::Energy] = picojoules;
        frame.counters[Counter::SystemCacheHits] = 1500;
        Run::new(name, gpu, [frame], Vec::new())
    };
    let (small, large) = (with_l2("small", 1024, 1_000_000), with_l2("large", 4096, 1_500_000));
    let mut browser = open(&Report::comparing(small, large));
    // 1.5 µJ against 1 µJ, in 2 µs.
    assert_eq!(browser.texts("#verdict strong")[3], "750 mW+50.0%");
    assert_eq!(browser.texts("#verdict .figures div:last-child .worse").len(), 1, "more area");
    let has = |captions: Vec<String>, row: &[&str]| {
        assert!(captions.windows(row.len()).any(|found| found == row), "{captions:?}");
    };
    // 4 MiB at 0.875 mm² each.
    has(chart(&mut browser, "Area by part, in mm²"), &["L2 cache", "3.500", "×4", "system cache"]);
    has(chart(&mut browser, "Hits of each cache"), &["system", "75%", "same"]);
    has(chart(&mut browser, "DRAM traffic by class"), &["uploads", "500 B"]);
    has(chart(&mut browser, "DRAM energy by cause"), &["background", "500 pJ"]);
    has(chart(&mut browser, "Energy by class"), &["static", "500 pJ"]);
    assert_eq!(browser.complaints(), NONE);
}

#[test]
#[ignore = "needs the Debian package chromium"]
fn the_phases_show_where_the_previous_frame_ended() {
    // The passes run from cycle 0 to 750, and the frame's own 400 cycles start at 600.
    let mut frame = frame(0, 1000, SMALL);
    (frame.counters[Counter::OverlapCycles], frame.counters[Counter::Cycles]) = (600, 400);
    let run = Run::new("late", Description::default(), [frame], Vec::new());
    let mut browser = open(&report_of("late", [run]));
    // The axis starts at 72 and is 1,224 long, and the mark is 2 wide.
    let x = browser.with("#previous-end", "Math.round(all[0].getAttribute('x'))");
    assert_eq!(x, 72 + 1224 * 6 / 10 - 1);
    let own = "[data-tip='Cycles 600 to 1,000 count for the current frame.']";
    assert_eq!(browser.text(own), "current");
    assert_eq!(browser.complaints(), NONE);
}

#[test]
#[ignore = "needs the Debian package chromium"]
fn a_kept_file_shows_its_own_figures_and_no_others() {
    let kept = Stats::from_json(include_bytes!("../kept/statistics-1.json")).unwrap();
    let runs = [Run::from_stats("kept", kept), run("new", 4, &[1000])];
    let mut browser = open(&report_of("kept", runs));
    // 366,675,635 pJ in 320,200 cycles at 500 MHz.
    let figures = browser.texts("#verdict strong");
    assert_eq!([&figures[2], &figures[3], &figures[7]], ["367 µJ", "573 mW", "not recorded"]);
    for title in ["Area by part, in mm²", "DRAM energy by cause"] {
        assert_eq!(chart(&mut browser, title), ["No figures."]);
    }
    browser.enter("#gpu-filter", "energy.dram");
    let values = ["160", "not recorded", "not recorded"];
    assert_eq!(browser.texts("#gpu td:nth-child(2)"), values);

    browser.enter("#against", "new");
    browser.enter("#counter-filter", "energy.static_pj");
    assert_eq!(browser.texts("#counters td")[1..4], ["not recorded", "500", ""]);
    assert_eq!(browser.texts("#verdict strong")[7], "not recorded");
    assert!(!browser.text("body main").contains("NaN"));
    assert_eq!(browser.complaints(), NONE);
}

#[test]
#[ignore = "needs the Debian package chromium"]
fn runs_without_frames_or_details_are_shown() {
    let bare = Run::new("bare", Description::default(), [Frame::default()], Vec::new());
    let mut browser = open(&report_of("bare", [run("empty", 4, &[]), bare]));
    for name in ["empty", "bare"] {
        browser.enter("#run", name);
        assert_eq!(browser.text(".verdict"), "The GPU had no work.");
    }
    assert_eq!(browser.complaints(), NONE);
}
