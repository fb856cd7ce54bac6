//! `tilepipe report`: statistics files as a page.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use tilepipe::driver::ensure_distinct;
use tilepipe_gpu::stats::Stats;
use tilepipe_study::{Report, Run};

/// Make an HTML report of a statistics file, or compare two
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilepipe report game.json -o game.html
  tilepipe report four-cores.json eight-cores.json -o cores.html")]
pub struct Args {
    /// A file from `--stats`
    #[arg(value_name = "STATS.json")]
    stats: PathBuf,
    /// Another, which is measured against the first
    #[arg(value_name = "OTHER.json")]
    other: Option<PathBuf>,
    /// The report
    #[arg(short, long, value_name = "FILE.html", default_value = "report.html")]
    output: PathBuf,
}

pub fn run(Args { stats, other, output }: Args) -> anyhow::Result<ExitCode> {
    let read = |path: &Path, name: &str| {
        ensure_distinct(&output, path)?;
        read_run(path, name).with_context(|| format!("cannot read {}", path.display()))
    };
    let report = match &other {
        Some(other) => {
            let [baseline_name, other_name] = distinct_names([&stats, other]);
            Report::comparing(read(&stats, &baseline_name)?, read(other, &other_name)?)
        }
        None => {
            let mut report = Report::new(&stem(&stats));
            report.add(read(&stats, &stem(&stats))?);
            report
        }
    };
    report.write(&output)?;
    Ok(ExitCode::SUCCESS)
}

fn read_run(path: &Path, name: &str) -> anyhow::Result<Run> {
    let text = tilepipe_text::decode_text(&std::fs::read(path)?);
    Ok(Run::from_stats(name, Stats::from_json(text.as_bytes())?))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The files' stems, or their paths if those are alike.
fn distinct_names(paths: [&Path; 2]) -> [String; 2] {
    let stems = paths.map(stem);
    if stems[0] == stems[1] { paths.map(|path| path.display().to_string()) } else { stems }
}
