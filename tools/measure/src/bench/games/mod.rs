//! Games, as apitrace's traces, so that every driver draws the same frames.
//!
//! ```text
//!  frame 0     the game's loading, without its draws
//!  frame 1     the first frame of play, which compiles
//!  frames 2..  more play
//! ```

mod cut;
mod picture;
mod record;
mod replay;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};

use crate::launch::Launch;
use crate::measure::Timing;
use record::Trace;
use replay::Stop;

/// The frames that [`Span::Play`] times. The frame after them is compared with the recording.
const PLAY: Range<usize> = 3..43;
/// The frames that [`Span::Compiles`] takes for the first frame without its compiles.
const SETTLED: Range<usize> = 2..5;
/// Drivers filter and round differently, but a missing surface changes the mean by more.
const TOLERATED_LEVELS: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
pub struct Game {
    /// That of its recipe in `tilepipe workloads`.
    pub name: &'static str,
    /// How many frames of play its trace holds.
    pub frames: usize,
}

impl Game {
    /// The one whose frames are small enough to keep a thousand.
    pub const LONG: Self = Self { name: "neverball", frames: 1002 };
    pub const ALL: [Self; 3] = [
        Self::LONG,
        Self { name: "openarena", frames: PLAY.end },
        Self { name: "supertuxkart", frames: PLAY.end },
    ];
}

/// What is timed.
#[derive(Clone, Copy, Debug)]
pub enum Span {
    /// Frames of play, once their shaders are compiled.
    Play,
    /// What the first frame takes beyond the quickest of the next three, with no shader cache.
    Compiles,
    /// So many frames from the second on, and the end of the process, so that a simulator cannot
    /// leave its timing for later.
    ToExit(usize),
}

/// The folder of traces.
pub struct Traces {
    folder: PathBuf,
    /// A recording that failed is not tried again.
    opened: BTreeMap<&'static str, Result<Trace, String>>,
}

impl Traces {
    pub fn new(folder: Option<&Path>) -> anyhow::Result<Self> {
        let folder = match folder {
            Some(folder) => std::path::absolute(folder)?,
            None => std::env::current_exe()?.with_file_name("traces"),
        };
        Ok(Self { folder, opened: BTreeMap::new() })
    }

    /// Gives the timing, and the peak memory in KiB.
    pub fn replay(
        &mut self,
        game: Game,
        span: Span,
        launch: &Launch<'_>,
    ) -> anyhow::Result<(Timing, u64)> {
        let trace = self.opened.entry(game.name).or_insert_with(|| {
            Trace::open_or_record(game, &self.folder, launch.surroundings)
                .map_err(|error| format!("no trace in {}: {error:#}", self.folder.display()))
        });
        let trace = trace.as_ref().map_err(|why| anyhow!("{why}"))?;
        let identity = replay::identify(&trace.file, trace.index.first_context, launch)?;
        // Nothing is pending just after a swap, so looking there adds no work to a frame.
        let start_of = |frame: usize| trace.index.swaps[frame - 1] + 1;
        let calls = match span {
            Span::Play => {
                vec![start_of(PLAY.start), start_of(PLAY.end), trace.index.swaps[PLAY.end]]
            }
            Span::Compiles => (1..=SETTLED.end).map(start_of).collect(),
            Span::ToExit(frames) => vec![start_of(2), start_of(2 + frames)],
        };
        let run = replay::run(&trace.file, &calls, !matches!(span, Span::Compiles), launch)?;
        let between = |from: &Stop, to: &Stop| to.reached.since(from.left);
        let [wall_ms, cpu_ms] = match span {
            Span::Play => {
                let levels = run.stops[2].picture.difference(&trace.picture);
                ensure!(levels <= TOLERATED_LEVELS, "the picture is off by {levels:.1} levels");
                between(&run.stops[0], &run.stops[1]).map(|ms| ms / PLAY.len() as f64)
            }
            Span::Compiles => [0, 1].map(|clock| {
                let frames = run.stops.windows(2).map(|ends| between(&ends[0], &ends[1])[clock]);
                excess_of_first(&Vec::from_iter(frames))
            }),
            Span::ToExit(frames) => run.end.since(run.stops[0].left).map(|ms| ms / frames as f64),
        };
        Ok((Timing { identity, wall_ms, cpu_ms }, run.peak_kib))
    }
}

/// How much longer the first frame took than the quickest of the others. Noise can hide a short
/// compile, and then the frames' own spread stands in for it.
fn excess_of_first(frames: &[f64]) -> f64 {
    let quickest = frames[1..].iter().copied().fold(f64::INFINITY, f64::min);
    let slowest = frames[1..].iter().copied().fold(0.0, f64::max);
    if frames[0] > quickest { frames[0] - quickest } else { slowest - frames[0] }
}

#[cfg(test)]
mod tests {
    use super::excess_of_first;

    #[test]
    fn compiles_are_what_the_first_frame_takes_beyond_the_quickest() {
        assert_eq!(excess_of_first(&[50.0, 12.0, 10.0, 11.0]), 40.0);
        assert_eq!(excess_of_first(&[9.0, 12.0, 10.0, 11.0]), 3.0);
    }
}
