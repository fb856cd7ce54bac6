//! Running one case on one renderer.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::case::Case;
use crate::client::Workload;
use crate::display::Display;
use crate::options::{Options, Time, name_of};
use crate::renderer::{Driver, Peer, Renderer};
use crate::usage;

/// What a program says of its own run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Timing {
    /// `GL_RENDERER`.
    pub renderer: String,
    /// Elapsed milliseconds a frame.
    pub wall_ms: f64,
    /// Milliseconds of processor time a frame.
    pub cpu_ms: f64,
}

/// One cell of a table.
#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    pub frame_ms: f64,
    pub peak_kib: u64,
    /// With [`Driver::Counting`].
    pub cycles_per_frame: Option<f64>,
}

/// The surroundings that all measurements share.
pub struct Bench<'a> {
    pub options: &'a Options,
    tilepipe: PathBuf,
    display: Display,
    scratch: TempDir,
    renderers_seen: BTreeSet<String>,
    measured: u32,
    failed: u32,
}

impl<'a> Bench<'a> {
    pub fn new(options: &'a Options) -> anyhow::Result<Self> {
        Ok(Self {
            options,
            tilepipe: tilepipe_measure::tilepipe(options.tilepipe.as_deref()),
            display: Display::find_or_start()?,
            scratch: TempDir::new()?,
            renderers_seen: BTreeSet::new(),
            measured: 0,
            failed: 0,
        })
    }

    /// Measures `case` on each renderer in turn. A failure is reported, and leaves a gap.
    pub fn row(&mut self, case: Case, renderers: &[Renderer]) -> Vec<Option<Measurement>> {
        let mut best = vec![None; renderers.len()];
        for _ in 0..self.options.repeat {
            for (best, &renderer) in best.iter_mut().zip(renderers) {
                *best = faster(*best, self.measure(case, renderer));
                if let (Case::Glmark2(_), Driver::Mesa(Peer::Llvmpipe)) = (case, renderer.driver) {
                    let desktop = Renderer { driver: Driver::DesktopLlvmpipe, ..renderer };
                    *best = faster(*best, self.measure(case, desktop));
                }
            }
        }
        best
    }

    /// How the figures came about.
    pub fn method(&self) -> String {
        let Options { duration, repeat, time, .. } = self.options;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let renderers = Vec::from_iter(self.renderers_seen.iter().map(|name| format!("`{name}`")));
        format!(
            "Off screen on {cores} cores; {} time; the best of {repeat} × {duration} s. \
             On glmark2, llvmpipe is the faster of OpenGL ES and desktop GL. Renderers: {}.",
            name_of(time),
            renderers.join(", ")
        )
    }

    /// Fails unless something was measured, and nothing went wrong.
    pub fn verdict(&self) -> anyhow::Result<()> {
        ensure!(self.measured > 0, "no case matches --scenes");
        ensure!(self.failed == 0, "{} of {} measurements failed", self.failed, self.measured);
        Ok(())
    }

    fn measure(&mut self, case: Case, renderer: Renderer) -> Option<Measurement> {
        let result = self.try_measure(case, renderer);
        let outcome = match &result {
            Ok(measurement) => format!("{:.3} ms", measurement.frame_ms),
            Err(error) => format!("error: {error:#}"),
        };
        let api = if renderer.driver == Driver::DesktopLlvmpipe { " (desktop GL)" } else { "" };
        eprintln!("{} on {}{api}: {outcome}", case.name(), renderer.driver.name());
        self.measured += 1;
        self.failed += u32::from(result.is_err());
        result.ok()
    }

    fn try_measure(&mut self, case: Case, renderer: Renderer) -> anyhow::Result<Measurement> {
        let folder = TempDir::new_in(&self.scratch)?;
        let folder = folder.path();
        let (timing, peak_kib) = match case {
            Case::Glmark2(scene) => self.run_glmark2(scene, renderer, folder)?,
            Case::Client(workload, percent) => {
                self.run_client(workload, percent, renderer, folder)?
            }
        };
        let wanted = renderer.driver.signature();
        ensure!(timing.renderer.starts_with(&wanted), "`{}` drew, not {wanted}", timing.renderer);
        self.renderers_seen.insert(timing.renderer);
        Ok(Measurement {
            frame_ms: if self.options.time == Time::Cpu { timing.cpu_ms } else { timing.wall_ms },
            peak_kib,
            cycles_per_frame: (renderer.driver == Driver::Counting)
                .then(|| cycles_per_frame(&folder.join("output")))
                .transpose()?,
        })
    }

    fn run_glmark2(
        &self,
        scene: &str,
        renderer: Renderer,
        folder: &Path,
    ) -> anyhow::Result<(Timing, u64)> {
        let desktop = renderer.driver == Driver::DesktopLlvmpipe;
        let program = Path::new(if desktop { "glmark2" } else { "glmark2-es2" });
        let results = folder.join("results.csv");
        let mut command = renderer.command(&self.tilepipe, program, &folder.join("output"));
        command.args(["--off-screen", "--size", &renderer.size.to_string()]);
        command.args(["--results", "fps:cpu", "--results-file"]).arg(&results);
        if renderer.driver.needs_warm_up() {
            command.args(["--benchmark", &format!("{scene}:nframes=1")]);
        }
        let length = match renderer.frames {
            Some(frames) => format!("nframes={frames}:duration=1000"),
            None => format!("duration={}", self.options.duration),
        };
        command.args(["--benchmark", &format!("{scene}:{length}")]);
        let peak_kib = self.execute(command, folder)?;
        Ok((
            parse_glmark2(&fs::read_to_string(results).context("glmark2 left no results")?)?,
            peak_kib,
        ))
    }

    fn run_client(
        &self,
        workload: Workload,
        percent: u32,
        renderer: Renderer,
        folder: &Path,
    ) -> anyhow::Result<(Timing, u64)> {
        let (size, duration) = (renderer.size, self.options.duration);
        let program = std::env::current_exe()?;
        let mut command = renderer.command(&self.tilepipe, &program, &folder.join("output"));
        command.args([
            format!("--client={}", name_of(&workload)),
            format!("--percent={percent}"),
            format!("--sizes={size}"),
            format!("--duration={duration}"),
        ]);
        command.env("MESA_SHADER_CACHE_DISABLE", "true");
        let peak_kib = self.execute(command, folder)?;
        Ok((serde_json::from_slice(&fs::read(folder.join("stdout"))?)?, peak_kib))
    }

    /// Runs `command` with its output in `folder`, and gives its peak memory.
    fn execute(&self, mut command: Command, folder: &Path) -> anyhow::Result<u64> {
        let program = command.get_program().display().to_string();
        let child = command
            .env("DISPLAY", &self.display.name)
            .stdout(File::create(folder.join("stdout"))?)
            .stderr(File::create(folder.join("stderr"))?)
            .spawn()
            .with_context(|| format!("cannot run {program}"))?;
        let (status, peak_kib) = usage::wait_with_peak_memory(child)?;
        let messages = fs::read(folder.join("stderr"))?;
        ensure!(status.success(), "{status}\n{}", String::from_utf8_lossy(&messages).trim_end());
        Ok(peak_kib)
    }
}

fn faster(a: Option<Measurement>, b: Option<Measurement>) -> Option<Measurement> {
    a.into_iter().chain(b).min_by(|a, b| a.frame_ms.total_cmp(&b.frame_ms))
}

/// Reads the last scene of glmark2's results file, whose first row describes the driver.
fn parse_glmark2(results: &str) -> anyhow::Result<Timing> {
    let rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(results.as_bytes())
        .into_records()
        .collect::<Result<Vec<_>, _>>()?;
    let [driver, .., scene] = &rows[..] else { anyhow::bail!("glmark2 ran no scene") };
    let status = scene.iter().next_back().unwrap_or_default();
    ensure!(status == "Success", "glmark2 says `{status}`");
    let (_name, _fps, wall_ms, user_ms, system_ms): (String, f64, f64, f64, f64) =
        scene.deserialize(None)?;
    let renderer = driver.get(4).context("glmark2 names no renderer")?.to_owned();
    Ok(Timing { renderer, wall_ms, cpu_ms: user_ms + system_ms })
}

fn cycles_per_frame(stats: &Path) -> anyhow::Result<f64> {
    #[derive(Deserialize)]
    struct Stats {
        frames: Vec<IgnoredAny>,
        total: Total,
    }
    #[derive(Deserialize)]
    struct Total {
        cycles: f64,
    }
    let stats: Stats = serde_json::from_slice(&fs::read(stats).context("no statistics")?)?;
    Ok(stats.total.cycles / stats.frames.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::parse_glmark2;

    const DRIVER: &str = r#""glmark2 -b x","glmark2","2023.01","Mesa","llvmpipe (15, 256)","3.2""#;

    #[test]
    fn the_warm_up_does_not_count() {
        let results =
            format!("{DRIVER}\n[a],12,85.4,54.5,13.9,47,Success\n[a],250,4.0,6.5,0.5,90,Success\n");
        let timing = parse_glmark2(&results).unwrap();
        assert_eq!(timing.renderer, "llvmpipe (15, 256)");
        assert_eq!((timing.wall_ms, timing.cpu_ms), (4.0, 7.0));
    }

    #[test]
    fn a_scene_that_did_not_run_is_an_error() {
        let error = parse_glmark2(&format!("{DRIVER}\n[a],Unsupported\n")).unwrap_err();
        assert_eq!(error.to_string(), "glmark2 says `Unsupported`");
    }
}
