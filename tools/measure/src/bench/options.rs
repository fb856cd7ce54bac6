//! The command line.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Parser, ValueEnum};

use crate::client::Workload;
use crate::renderer::{Device, Peer};
use crate::suites::Suite;

/// Measures tilepipe beside llvmpipe and softpipe, and prints the results as Markdown.
#[derive(Debug, Parser)]
pub struct Options {
    /// What to measure.
    #[arg(value_enum, default_values_t = Suite::value_variants().to_vec())]
    pub suites: Vec<Suite>,
    /// Measures briefly: 0.25 s a measurement, and fewer frames on the simulator.
    #[arg(long)]
    pub short: bool,
    /// The sizes of the picture: `glmark2` and `workloads` run at each, `memory` at the last, and
    /// the others at the first. Games keep the size of their traces.
    #[arg(long, value_delimiter = ',', default_value = "800x600,1920x1080", value_name = "WxH")]
    pub sizes: Vec<Size>,
    /// Our devices, for `glmark2`, `workloads`, `games` and `latency`.
    #[arg(long, value_enum, value_delimiter = ',', default_value = "jit")]
    pub devices: Vec<Device>,
    /// The peers [default: llvmpipe for jit, softpipe for sim].
    #[arg(long, value_enum, value_delimiter = ',', num_args = 0..=1)]
    pub peers: Option<Vec<Peer>>,
    /// The folder of a newer Mesa, with its libraries under `lib`. Its llvmpipe competes with the
    /// system's.
    #[arg(long, value_name = "DIR")]
    pub mesa: Option<PathBuf>,
    /// Where the games' traces are kept; a missing one is recorded [default: `traces` next to this
    /// program].
    #[arg(long, value_name = "DIR")]
    pub traces: Option<PathBuf>,
    /// Measures jit a second time, with these words in TILEPIPE_DEBUG [default: noavx512, if the
    /// processor has AVX-512].
    #[arg(long, value_name = "WORDS")]
    pub also_with: Option<String>,
    /// Only cases whose name holds one of these words.
    #[arg(long, value_delimiter = ',', value_name = "WORDS")]
    pub scenes: Vec<String>,
    /// Seconds for each measurement; one frame is always drawn.
    #[arg(long, default_value_t = 2.0, default_value_if("short", "true", "0.25"))]
    pub duration: f64,
    /// Measures this many times, and keeps the median.
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub repeat: u32,
    /// Thread counts: the `threads` suite compares them [default: 1,2], and the others use the
    /// last [default: each renderer's own choice].
    #[arg(long, value_delimiter = ',', value_name = "COUNTS")]
    pub threads: Vec<u32>,
    /// Which time counts.
    #[arg(long, value_enum, default_value = "wall")]
    pub time: Time,
    /// The program under test [default: the `tilepipe` next to this program].
    #[arg(long, value_name = "FILE")]
    pub tilepipe: Option<PathBuf>,
    /// Measures nothing else, but runs one workload on the EGL driver of the environment.
    #[arg(long, value_enum, value_name = "WORKLOAD")]
    pub client: Option<Workload>,
    /// With --client: draws this percentage of the workload's triangles or draws.
    #[arg(long, default_value_t = 100, requires = "client")]
    pub percent: u32,
    /// With --client: asks for a context of desktop GL, in place of OpenGL ES.
    #[arg(long, requires = "client")]
    pub desktop: bool,
}

/// A way to count time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Time {
    /// Elapsed time.
    Wall,
    /// Processor time of all threads, which a busy machine disturbs less.
    Cpu,
}

/// A width and a height.
#[derive(Clone, Copy, Debug)]
pub struct Size(pub u16, pub u16);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |text: &str| text.parse().ok().filter(|&side| side > 0);
        text.split_once('x')
            .and_then(|(width, height)| Some(Self(side(width)?, side(height)?)))
            .ok_or("expected a size such as 800x600")
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.0, self.1)
    }
}

/// How a value is spelt on the command line.
pub fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
