//! `tilepipe compare`: what a change to the compiler did to a folder of shaders.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use tilepipe_text::decode_text;

use super::compile::{STATS_FORMAT, Stats};
use super::status;

/// Compare two runs of `compile --emit stats`: the shaders helped and hurt, and the totals
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilepipe compile shaders/ --emit stats --passes=-preamble > before.jsonl
  tilepipe compile shaders/ --emit stats > after.jsonl
  tilepipe compare before.jsonl after.jsonl")]
pub struct Args {
    /// The statistics before the change
    before: PathBuf,
    /// The statistics after it
    after: PathBuf,
    /// How many shaders to name in each list, largest change first
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
}

/// The statistics of each file and stage.
type Run = BTreeMap<(String, String), Stats>;
type Measure = (&'static str, fn(&Stats) -> u32);

const MEASURES: [Measure; 4] = [
    ("instructions", |stats| stats.instructions),
    ("registers", |stats| stats.registers),
    ("preamble instructions", |stats| stats.preamble_instructions),
    ("array elements", |stats| stats.array_elements),
];

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (before, after) = (read(&args.before)?, read(&args.after)?);
    status::print(report(&before, &after, args.top)?)?;
    Ok(ExitCode::SUCCESS)
}

fn read(path: &Path) -> anyhow::Result<Run> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(&decode_text(&bytes)).with_context(|| format!("cannot compare {}", path.display()))
}

fn parse(text: &str) -> anyhow::Result<Run> {
    let mut run = Run::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let stats: Stats = serde_json::from_str(line).with_context(|| {
            format!("line {number} is not from `tilepipe compile --emit stats`")
        })?;
        let format = stats.format;
        ensure!(format == STATS_FORMAT, "line {number} has format {format}, not {STATS_FORMAT}");
        let key = (stats.file.clone(), stats.stage.clone());
        ensure!(run.insert(key, stats).is_none(), "line {number} names a shader a second time");
    }
    ensure!(!run.is_empty(), "it names no shader");
    Ok(run)
}

fn change(before: u64, after: u64) -> String {
    match before {
        _ if before == after => format!("{before} -> {after}"),
        0 => format!("0 -> {after}"),
        _ => format!("{before} -> {after} ({:+.2}%)", (after as f64 / before as f64 - 1.0) * 100.0),
    }
}

fn report(before: &Run, after: &Run, top: usize) -> anyhow::Result<String> {
    let pairs: Vec<_> =
        before.iter().filter_map(|(key, old)| Some((old, after.get(key)?))).collect();
    ensure!(!pairs.is_empty(), "the two runs have no shader in common: give both the same paths");
    let (mut lists, mut totals) = (String::new(), String::new());
    for (name, measure) in MEASURES {
        let figures = pairs.iter().map(|(old, new)| (*old, measure(old), measure(new)));
        let mut changed: Vec<_> = figures.clone().filter(|(_, old, new)| old != new).collect();
        changed.sort_by_key(|&(_, old, new)| std::cmp::Reverse(old.abs_diff(new)));
        let (helped, hurt): (Vec<_>, Vec<_>) =
            changed.into_iter().partition(|(_, old, new)| new < old);
        for (verb, shaders) in [("helped", &helped), ("hurt", &hurt)] {
            for &(stats, old, new) in shaders.iter().take(top) {
                let file = stats.file.escape_debug();
                writeln!(lists, "{name} {verb}: {file}: {}", change(old.into(), new.into()))?;
            }
        }
        let sum = |(old, new), (_, a, b)| (old + u64::from(a), new + u64::from(b));
        let (old, new) = figures.fold((0, 0), sum);
        let (helped, hurt) = (helped.len(), hurt.len());
        writeln!(totals, "total {name}: {}; helped {helped}, hurt {hurt}", change(old, new))?;
    }
    for (word, ours, theirs) in [("before", before, after), ("after", after, before)] {
        for (file, _) in ours.keys().filter(|key| !theirs.contains_key(key)) {
            writeln!(lists, "only {word}, and not counted: {}", file.escape_debug())?;
        }
    }
    let gap = if lists.is_empty() { "" } else { "\n" };
    Ok(format!("{lists}{gap}shaders in both runs: {}\n{totals}", pairs.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Kept as version 1 wrote it.
    const BEFORE: &str = r#"
{"format":1,"file":"a.frag","stage":"fragment","instructions":10,"registers":2,"preamble_instructions":0,"array_elements":0}
{"format":1,"file":"b.vert","stage":"vertex","instructions":30,"registers":3,"preamble_instructions":0,"array_elements":0}
{"format":1,"file":"c.vert","stage":"vertex","instructions":99,"registers":9,"preamble_instructions":0,"array_elements":0}
"#;

    #[test]
    fn only_shaders_in_both_runs_count() {
        let after =
            BEFORE.replace(":10,", ":11,").replace(":30,", ":24,").replace("c.vert", "d.vert");
        let text = report(&parse(BEFORE).unwrap(), &parse(&after).unwrap(), 10).unwrap();
        for line in [
            "instructions helped: b.vert: 30 -> 24 (-20.00%)",
            "instructions hurt: a.frag: 10 -> 11 (+10.00%)",
            "only before, and not counted: c.vert",
            "total instructions: 40 -> 35 (-12.50%); helped 1, hurt 1",
            "total registers: 5 -> 5; helped 0, hurt 0",
        ] {
            assert!(text.lines().any(|printed| printed == line), "no `{line}` in\n{text}");
        }
    }

    #[test]
    fn other_files_are_refused_by_line() {
        let message = |text: &str| parse(text).err().unwrap().to_string();
        assert_eq!(message(&BEFORE.replace(":1,", ":2,")), "line 2 has format 2, not 1");
        assert_eq!(
            message(&BEFORE.replace("c.vert", "b.vert")),
            "line 4 names a shader a second time"
        );
        assert_eq!(message("!!NVfp4.0"), "line 1 is not from `tilepipe compile --emit stats`");
    }
}
