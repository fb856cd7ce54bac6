//! Measures tilepipe beside llvmpipe and softpipe, and prints the results as Markdown.
//!
//! ```text
//! cargo build --release
//! target/release/tilepipe-bench --short
//! target/release/tilepipe-bench glmark2 --sizes 1920x1080 --scenes terrain,refract
//! ```
//!
//! Each measurement is a process of its own, and the renderers take turns case by case, so that a
//! drift in the machine's speed reaches all of them.

mod case;
mod client;
mod display;
mod games;
mod glmark2;
mod grid;
mod launch;
mod measure;
mod mesa;
mod options;
mod renderer;
mod suites;
mod table;
mod targets;
mod usage;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::measure::Bench;
use crate::options::Options;
use crate::targets::Summary;

fn main() -> ExitCode {
    tilepipe_measure::exit(run(&Options::parse()).map(|()| true), ExitCode::SUCCESS)
}

fn run(options: &Options) -> anyhow::Result<()> {
    if let Some(workload) = options.client {
        writeln!(io::stdout(), "{}", serde_json::to_string(&client::run(workload, options)?)?)?;
        return Ok(());
    }
    let mut bench = Bench::new(options)?;
    let (mut output, mut summary) = (io::stdout(), Summary::default());
    for &suite in &options.suites {
        for table in suites::run(suite, &mut bench) {
            writeln!(output, "{table}")?;
            summary.0.extend(table.findings);
        }
    }
    writeln!(output, "{summary}{}", bench.method())?;
    bench.verdict()
}
