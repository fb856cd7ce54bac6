//! Holds the presets against frame rates that were measured on real GPUs. `docs/calibration.md`
//! has the method.
#![forbid(unsafe_code)]

mod film;
mod fit;
mod hardware;
mod plot;
mod score;

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use tilepipe_gpu::Description;

use crate::film::Film;
use crate::fit::Fit;
use crate::hardware::Device;
use crate::score::{constant_guess_error, mean_error, rank_correlation};

/// Compare the presets' predicted frame times with glmark2's on real GPUs
///
/// It needs glmark2-es2 and an X display.
#[derive(Parser)]
#[command(after_help = "\
Examples:
  cargo build --release && xvfb-run target/release/tilepipe-calibrate
  tilepipe-calibrate --check
  tilepipe-calibrate --only sgx540 --set core.alu_width=2 --refit 4")]
struct Args {
    /// Where the captures and calibration.svg go; captures that are there are used again
    #[arg(short, long, value_name = "DIR", default_value = "target/calibration")]
    output: PathBuf,
    /// The tilepipe that records glmark2 [default: the one beside this program]
    #[arg(long, value_name = "FILE")]
    tilepipe: Option<PathBuf>,
    /// One preset alone
    #[arg(long, value_name = "PRESET")]
    only: Option<String>,
    /// Change a figure of the presets first
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Fit the figures that are marked Fitted again, in so many rounds, and report on the result
    #[arg(long, value_name = "ROUNDS", default_value_t = 0)]
    refit: u32,
    /// Do without the leave-one-out error, which takes most of the time
    #[arg(long)]
    check: bool,
}

/// Frame times in microseconds, by scene.
pub struct Outcome {
    device: Device,
    predicted: Vec<f64>,
    /// None with `--check`.
    left_out: Option<Vec<f64>>,
}

fn main() -> ExitCode {
    tilepipe_measure::exit(run(&Args::parse()).map(|()| true), ExitCode::SUCCESS)
}

fn run(args: &Args) -> Result<()> {
    let tilepipe = tilepipe_measure::tilepipe(args.tilepipe.as_deref());
    std::fs::create_dir_all(&args.output)
        .with_context(|| format!("cannot create {}", args.output.display()))?;
    let mut devices = hardware::devices()?;
    devices.retain(|device| args.only.as_ref().is_none_or(|only| *only == device.preset));
    anyhow::ensure!(!devices.is_empty(), "there are no measurements of that preset");

    let mut outcomes = Vec::new();
    for device in devices {
        // A figure that `--set` starts from elsewhere is still one to fit.
        let mut gpu = Description::load(&device.preset, &args.set)?;
        gpu.provenance = Description::preset(&device.preset)?.provenance;
        let record = |scene: &String| Film::record(&tilepipe, scene, &device.size, &args.output);
        let films = device.scenes.iter().map(record).collect::<Result<Vec<_>>>()?;
        let times =
            |fit: &Fit| -> Vec<_> { fit.predictions.iter().map(|guess| guess.time).collect() };
        let mut fit = Fit::new(gpu, &films, &device.times)?;
        for _ in 0..args.refit {
            fit = fit.improve()?;
            let error = 100.0 * mean_error(&times(&fit), &device.times);
            eprintln!("{}: {error:.1}% with {}", device.preset, fit.settings()?);
        }
        let left_out = (!args.check).then(|| fit.leave_one_out()).transpose()?;
        let outcome = Outcome { device: device.clone(), predicted: times(&fit), left_out };
        std::io::stdout().write_all(report(&outcome, &fit)?.as_bytes())?;
        outcomes.push(outcome);
    }
    let path = args.output.join("calibration.svg");
    std::fs::write(&path, plot::svg(&outcomes)?)
        .with_context(|| format!("cannot write {}", path.display()))
}

fn report(outcome: &Outcome, fit: &Fit) -> Result<String> {
    let Outcome { device: Device { preset, size, scenes, times }, predicted, left_out } = outcome;
    let mut text = format!("### `{preset}`, {size}\n\n");
    text += "| Scene | Measured, ms | Predicted | Error | Left out | Bound by |\n";
    text += "|---|--:|--:|--:|--:|---|\n";
    for (at, scene) in scenes.iter().enumerate() {
        let error =
            |guesses: &Vec<f64>| format!("{:+.0}%", 100.0 * (guesses[at] / times[at] - 1.0));
        let (error, unseen) = (error(predicted), left_out.as_ref().map(error).unwrap_or_default());
        let [measured, predicted] = [times[at], predicted[at]].map(|time| time / 1000.0);
        let unit = &fit.predictions[at].bottleneck;
        writeln!(
            text,
            "| `{scene}` | {measured:.2} | {predicted:.2} | {error} | {unseen} | {unit} |"
        )?;
    }
    text += "\n";
    for (name, guesses) in [("The preset", Some(predicted)), ("Leaving one out", left_out.as_ref())]
    {
        let Some(guesses) = guesses else { continue };
        let (error, rank) = (100.0 * mean_error(guesses, times), rank_correlation(guesses, times));
        writeln!(text, "- {name}: mean error {error:.1}%, rank correlation {rank:.3}")?;
    }
    let constant = 100.0 * constant_guess_error(times);
    writeln!(text, "- The best constant guess: mean error {constant:.1}%")?;
    writeln!(text, "- Fitted: `{}`\n", fit.settings()?)?;
    Ok(text)
}
