//! Measures the shader compiler beside NVIDIA's cgc, and prints the results as Markdown.
//!
//! ```text
//! cargo build --release
//! xvfb-run -a target/release/tilepipe-cgc
//! target/release/tilepipe-cgc size --shaders my-shaders --piglit 0 --keep listings
//! ```
#![forbid(unsafe_code)]

mod cgc;
mod corpus;
mod draw;
mod glmark2;
mod rebind;
mod size;
mod speed;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, ValueEnum};

use crate::cgc::Cgc;
use crate::corpus::Half;

/// Measure the shader compiler beside NVIDIA's cgc
///
/// It needs the Debian packages nvidia-cg-toolkit, glmark2-es2-x11 and piglit, and an X display.
/// The exit status is 1 if a target is missed.
#[derive(Parser)]
struct Args {
    /// What to measure
    #[arg(value_enum, default_values_t = [Part::Size, Part::Speed, Part::Draw])]
    parts: Vec<Part>,
    /// Take the .vert and .frag files of this folder in place of glmark2's
    #[arg(long, value_name = "DIR")]
    shaders: Option<PathBuf>,
    /// How many of piglit's shaders to take
    #[arg(long, value_name = "N", default_value_t = 800)]
    piglit: usize,
    /// The half of piglit that they come from
    #[arg(long, value_enum, default_value_t = Half::HeldOut)]
    half: Half,
    /// Where piglit is installed
    #[arg(long, value_name = "DIR", default_value = "/usr/lib/x86_64-linux-gnu/piglit")]
    piglit_root: PathBuf,
    /// Keep each shader here with both compilers' text, and reuse cgc's
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// List every shader, not just those that are too long
    #[arg(long)]
    each: bool,
    /// The `tilepipe` executable [default: the one beside this program]
    #[arg(long, value_name = "FILE")]
    tilepipe: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    /// Instructions and registers, and whether our assembler accepts cgc's text
    Size,
    /// The time from GLSL to gp4, and how it grows
    Speed,
    /// Pictures and cycles with each compiler's text on the simulator
    Draw,
}

/// Markdown, and whether every target in it is met.
#[derive(Default)]
struct Report {
    text: String,
    misses: usize,
}

impl Report {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn target(&mut self, is_met: bool, finding: impl AsRef<str>) {
        self.misses += usize::from(!is_met);
        self.line(format!("- {}: {}", if is_met { "met" } else { "MISSED" }, finding.as_ref()));
    }
}

fn main() -> ExitCode {
    tilepipe_measure::exit(run(&Args::parse()), ExitCode::SUCCESS)
}

/// Whether every target is met.
fn run(args: &Args) -> anyhow::Result<bool> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let cgc = Cgc::new(args.keep.as_deref().unwrap_or(scratch.path()))?;
    let tilepipe = &tilepipe_measure::tilepipe(args.tilepipe.as_deref());
    let (title, shaders) = match &args.shaders {
        _ if args.parts == [Part::Draw] => (String::new(), Vec::new()),
        Some(folder) => (folder.display().to_string(), corpus::folder(folder)?),
        None => ("glmark2".to_owned(), glmark2::shaders(tilepipe, &scratch.path().join("dump"))?),
    };
    let mut misses = 0;
    for part in &args.parts {
        let mut report = Report::default();
        match part {
            Part::Size => {
                size::measure(&title, &shaders, usize::MAX, &cgc, args.each, &mut report)?;
                if args.piglit > 0 {
                    let sample = corpus::piglit(&args.piglit_root, args.half)?;
                    size::measure("piglit", &sample, args.piglit, &cgc, args.each, &mut report)?;
                }
            }
            Part::Speed => speed::measure(&shaders, &mut report)?,
            Part::Draw => draw::measure(tilepipe, &cgc, scratch.path(), &mut report)?,
        }
        writeln!(io::stdout(), "{}", report.text.trim_end().to_owned() + "\n")?;
        misses += report.misses;
    }
    Ok(misses == 0)
}
