//! Measuring one case on several renderers.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::case::Case;
use crate::games::Traces;
use crate::launch::{Surroundings, has_avx512};
use crate::mesa::Variant;
use crate::options::{Options, Time, name_of};
use crate::renderer::{Driver, Peer, Renderer};
use crate::{client, glmark2};

/// Which driver drew.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Identity {
    #[serde(rename = "GL_RENDERER")]
    pub renderer: String,
    #[serde(rename = "GL_VERSION")]
    pub version: String,
}

/// What a program says of its own run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Timing {
    pub identity: Identity,
    /// Elapsed milliseconds a frame.
    pub wall_ms: f64,
    /// Milliseconds of processor time a frame.
    pub cpu_ms: f64,
}

/// One cell of a table.
#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    pub frame_ms: f64,
    pub peak_kib: f64,
    /// With [`Driver::Counting`], on glmark2.
    pub cycles_per_frame: Option<f64>,
}

impl Measurement {
    /// The median of each figure by itself. There is none if a run failed.
    fn median(runs: Vec<Option<Self>>) -> Option<Self> {
        let runs: Vec<Self> = runs.into_iter().collect::<Option<_>>()?;
        let of = |figure: fn(&Self) -> Option<f64>| {
            let mut values: Vec<f64> = runs.iter().map(figure).collect::<Option<_>>()?;
            values.sort_by(f64::total_cmp);
            Some(values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]))
        };
        Some(Self {
            frame_ms: of(|run| Some(run.frame_ms))?,
            peak_kib: of(|run| Some(run.peak_kib))?,
            cycles_per_frame: of(|run| run.cycles_per_frame),
        })
    }
}

/// Takes the measurements, and keeps what the last lines of the output say of them.
pub struct Bench<'a> {
    pub options: &'a Options,
    pub surroundings: Surroundings,
    traces: Traces,
    drivers_seen: BTreeSet<Identity>,
    /// How many cases each variant of llvmpipe was the fastest in.
    wins: BTreeMap<Variant, u32>,
    measured: u32,
    failed: u32,
}

impl<'a> Bench<'a> {
    pub fn new(options: &'a Options) -> anyhow::Result<Self> {
        Ok(Self {
            options,
            surroundings: Surroundings::new(options)?,
            traces: Traces::new(options.traces.as_deref())?,
            drivers_seen: BTreeSet::new(),
            wins: BTreeMap::new(),
            measured: 0,
            failed: 0,
        })
    }

    /// Measures `case` on each renderer in turn, round after round, and gives the medians. A
    /// failure is reported, and leaves a gap.
    pub fn row(&mut self, case: Case, renderers: &[Renderer]) -> Vec<Option<Measurement>> {
        let (chosen, mut runs): (Vec<_>, Vec<_>) = renderers
            .iter()
            .map(|&renderer| self.fastest_variant(case, renderer))
            .map(|(renderer, run)| (renderer, vec![run]))
            .unzip();
        for _ in 1..self.options.repeat {
            for (runs, &renderer) in runs.iter_mut().zip(&chosen) {
                if runs.iter().all(Option::is_some) {
                    runs.push(self.measure(case, renderer));
                }
            }
        }
        runs.into_iter().map(Measurement::median).collect()
    }

    /// The first round, in which llvmpipe's variants compete.
    fn fastest_variant(
        &mut self,
        case: Case,
        renderer: Renderer,
    ) -> (Renderer, Option<Measurement>) {
        if renderer.driver != Driver::Mesa(Peer::Llvmpipe) {
            return (renderer, self.measure(case, renderer));
        }
        let variants = Variant::all(case, self.surroundings.newer_mesa.is_some());
        let runs = variants.into_iter().filter_map(|variant| {
            Some((variant, self.measure(case, Renderer { variant, ..renderer })?))
        });
        let Some((variant, run)) = runs.min_by(|a, b| a.1.frame_ms.total_cmp(&b.1.frame_ms)) else {
            return (renderer, None);
        };
        *self.wins.entry(variant).or_default() += 1;
        (Renderer { variant, ..renderer }, Some(run))
    }

    /// How the figures came about.
    pub fn method(&self) -> String {
        let Options { duration, repeat, time, .. } = self.options;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut lines = vec![format!(
            "Off screen on {cores} cores; {} time; the median of {repeat} × {duration} s.",
            name_of(time)
        )];
        if !has_avx512() {
            lines.push("This processor lacks AVX-512, so every figure is without it.".into());
        }
        if !self.wins.is_empty() {
            let wins = self.wins.iter().map(|(by, n)| format!("llvmpipe{} in {n}", by.remark()));
            lines.push(format!("The fastest peer, in cases: {}.", Vec::from_iter(wins).join(", ")));
            if self.surroundings.newer_mesa.is_none() {
                lines.push("No newer Mesa was given with `--mesa`, so none competed.".into());
            }
        }
        let drivers = self.drivers_seen.iter();
        let drivers =
            drivers.map(|driver| format!("`{}` as `{}`", driver.renderer, driver.version));
        lines.push(format!("Renderers: {}.", Vec::from_iter(drivers).join(", ")));
        lines.join("\n")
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
            Ok(run) => format!("{:.3} ms, {:.0} MiB", run.frame_ms, run.peak_kib / 1024.0),
            Err(error) => format!("error: {error:#}"),
        };
        let driver = self.surroundings.name(renderer.driver);
        eprintln!("{} on {driver}{}: {outcome}", case.name(), renderer.variant.remark());
        self.measured += 1;
        self.failed += u32::from(result.is_err());
        result.ok()
    }

    fn try_measure(&mut self, case: Case, renderer: Renderer) -> anyhow::Result<Measurement> {
        let (launch, duration) = (self.surroundings.launch(renderer)?, self.options.duration);
        let (timing, peak_kib) = match case {
            Case::Glmark2(scene) => glmark2::run(scene, duration, &launch)?,
            Case::Client(workload, percent) => client::start(workload, percent, duration, &launch)?,
            Case::Game(game, span) => self.traces.replay(game, span, &launch)?,
        };
        let (Identity { renderer: name, version }, wanted) =
            (&timing.identity, renderer.driver.signature());
        ensure!(name.starts_with(&wanted), "`{name}` drew, not {wanted}");
        if let Some(wanted) = launch.newer_mesa().map(|mesa| &mesa.signature) {
            ensure!(version.contains(wanted), "`{version}` drew, not {wanted}");
        }
        self.drivers_seen.insert(timing.identity);
        let counts = matches!((case, renderer.driver), (Case::Glmark2(_), Driver::Counting));
        Ok(Measurement {
            frame_ms: if self.options.time == Time::Cpu { timing.cpu_ms } else { timing.wall_ms },
            peak_kib: peak_kib as f64,
            cycles_per_frame: counts.then(|| cycles_per_frame(&launch.output())).transpose()?,
        })
    }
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
    use super::Measurement;

    #[test]
    fn each_figure_has_its_own_median_and_a_failure_leaves_none() {
        let run =
            |frame_ms, peak_kib| Some(Measurement { frame_ms, peak_kib, cycles_per_frame: None });
        let median = |runs| Measurement::median(runs).map(|run| (run.frame_ms, run.peak_kib));
        assert_eq!(median(vec![run(9.0, 5.0), run(1.0, 6.0), run(2.0, 4.0)]), Some((2.0, 5.0)));
        assert_eq!(median(vec![run(1.0, 6.0), run(2.0, 4.0)]), Some((1.5, 5.0)));
        assert_eq!(median(vec![run(1.0, 6.0), None]), None);
    }
}
