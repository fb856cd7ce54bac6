//! Runs the outside suites that are installed, against a list of expected failures.
#![forbid(unsafe_code)]

mod deqp;
mod desktop;
mod expectations;
mod files;
mod launch;
mod options;
mod programs;
mod tally;

use std::fs;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use options::{Options, Suite};
use tally::Tally;

fn main() -> ExitCode {
    tilepipe_measure::exit(run(&Options::parse()), ExitCode::FAILURE)
}

/// Whether every result is the expected one.
fn run(options: &Options) -> Result<bool> {
    if !options.system_driver {
        launch::check(options)?;
    }
    if let Some(folder) = &options.junit {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
    }
    let (mut summaries, mut as_expected) = (String::new(), true);
    for suite in chosen(options)? {
        let mut tally = match suite {
            Suite::PiglitFiles | Suite::DeqpFiles | Suite::DeqpFiles3 => {
                files::run(suite, options)?
            }
            Suite::PiglitPrograms => programs::run(options)?,
            Suite::PiglitGl => desktop::run(options)?,
            Suite::DeqpGles2 | Suite::DeqpGles3 | Suite::DeqpEgl => deqp::run(suite, options)?,
        };
        summaries += &tally.finish(options.junit.as_deref())?;
        as_expected &= tally.as_expected();
    }
    io::stdout().write_all(summaries.as_bytes())?;
    Ok(as_expected)
}

/// The suites that were named, or else those that are installed.
fn chosen(options: &Options) -> Result<Vec<Suite>> {
    let mut chosen = options.suites.clone();
    for suite in &chosen {
        suite.folder(options).with_context(|| format!("cannot run {suite}"))?;
    }
    if chosen.is_empty() {
        for &suite in Suite::value_variants() {
            match suite.folder(options) {
                Ok(_) => chosen.push(suite),
                Err(reason) => eprintln!("{suite} is left out: {reason}"),
            }
        }
    }
    ensure!(!chosen.is_empty(), "no suite is installed");
    Ok(chosen)
}
