//! Running glretrace, and timing it from outside.
//!
//! Its own profiler makes queries and prints a line at every call, which would be timed too. So it
//! is asked for snapshots at a few calls, and the clocks are read as these arrive.

use std::io::{self, BufReader};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Context;
use serde::Deserialize;

use super::picture::Picture;
use crate::launch::Launch;
use crate::measure::Identity;
use crate::usage::cpu_time;

#[derive(Clone, Copy)]
pub struct Moment {
    wall: Instant,
    cpu: Duration,
}

impl Moment {
    /// The milliseconds of elapsed time, and of processor time.
    pub fn since(self, earlier: Self) -> [f64; 2] {
        [self.wall - earlier.wall, self.cpu.saturating_sub(earlier.cpu)]
            .map(|time| time.as_secs_f64() * 1e3)
    }
}

/// A call at which glretrace read the picture.
pub struct Stop {
    pub picture: Picture,
    pub reached: Moment,
    pub left: Moment,
}

pub struct Run {
    pub stops: Vec<Stop>,
    pub end: Moment,
    pub peak_kib: u64,
}

/// The window is not mapped, so the X server takes each finished frame, and copies none.
fn glretrace(launch: &Launch<'_>) -> Command {
    let mut command = launch.command("glretrace");
    command.args(["--benchmark", "--headless"]);
    command
}

/// Replays `trace` up to the last of `calls`, and stops for a picture at each.
pub fn run(
    trace: &Path,
    calls: &[u64],
    shader_cache: bool,
    launch: &Launch<'_>,
) -> anyhow::Result<Run> {
    let mut command = glretrace(launch);
    let list = Vec::from_iter(calls.iter().map(u64::to_string)).join(",");
    command.args(["--snapshot-prefix=-", &format!("--snapshot={list}")]).arg(trace);
    command.env("MESA_SHADER_CACHE_DISABLE", (!shader_cache).to_string());
    let ((stops, end), peak_kib) = launch.follow(command, |process, output| {
        let now = || Moment { wall: Instant::now(), cpu: cpu_time(process) };
        let (mut output, mut stops) = (BufReader::new(output), Vec::new());
        for _ in calls {
            let (picture, [reached, left]) = Picture::read_timed(&mut output, now)?;
            stops.push(Stop { picture, reached, left });
        }
        // A process that has ended has no clock left to read.
        let cpu = stops.last().map(|stop| stop.left.cpu).unwrap_or_default();
        io::copy(&mut output, &mut io::sink())?;
        Ok((stops, Moment { wall: Instant::now(), cpu }))
    })?;
    Ok(Run { stops, end, peak_kib })
}

/// Asks which driver glretrace gets, at a call that has made a context current.
pub fn identify(trace: &Path, call: u64, launch: &Launch<'_>) -> anyhow::Result<Identity> {
    #[derive(Deserialize)]
    struct State {
        parameters: Identity,
    }
    let mut command = glretrace(launch);
    command.arg(format!("--dump-state={call}")).arg(trace);
    // Its strings hold raw line ends, which JSON forbids.
    let mut dump = launch.run(command)?.0;
    dump.retain(|&byte| byte != b'\n');
    let state: State = serde_json::from_slice(&dump).context("glretrace names no driver")?;
    Ok(state.parameters)
}
