//! The command line, and where each suite lies.

use std::ffi::OsString;
use std::fmt;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

/// Runs the outside suites that are installed, against a list of expected failures
#[derive(Parser)]
#[command(after_help = "\
Examples:
  tilepipe-suites piglit-files -- --device check
  tilepipe-suites piglit-files -- --device sim -O0
  tilepipe-suites --deqp cts-build --gles2-list gles2-main.txt deqp-gles2 -- --device jit")]
pub struct Options {
    /// What to run [default: all that are installed]
    #[arg(value_enum)]
    pub suites: Vec<Suite>,
    /// The program under test [default: the `tilepipe` next to this program]
    #[arg(long, value_name = "FILE")]
    pub tilepipe: Option<PathBuf>,
    /// Where piglit is installed
    #[arg(long, value_name = "DIR", default_value_os_t = debian_piglit())]
    pub piglit: PathBuf,
    /// The folder in which dEQP was built
    #[arg(long, value_name = "DIR")]
    pub deqp: Option<PathBuf>,
    /// The dEQP-GLES2 cases to run, one a line
    #[arg(long, value_name = "FILE", requires = "deqp")]
    pub gles2_list: Option<PathBuf>,
    /// The dEQP-GLES3 cases to run, one a line
    #[arg(long, value_name = "FILE", requires = "deqp")]
    pub gles3_list: Option<PathBuf>,
    /// The dEQP-EGL cases to run, one a line
    #[arg(long, value_name = "FILE", requires = "deqp")]
    pub egl_list: Option<PathBuf>,
    /// The surface that dEQP-GLES2 and dEQP-GLES3 draw into
    #[arg(long, value_name = "NAME", default_value = "rgba8888d24s8ms0")]
    pub config: String,
    /// Run the programs on the system's own driver, to compare it with ours
    #[arg(long, conflicts_with_all = ["tilepipe", "device"])]
    pub system_driver: bool,
    /// Run only the cases with this text in their name
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// Run only every Nth case
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZero<usize>,
    /// How many cases run at once
    #[arg(short, long, value_name = "N", default_value_t = processors())]
    pub jobs: NonZero<usize>,
    /// Fail a case that takes longer
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    timeout: u32,
    /// Write each suite's results here as JUnit XML
    #[arg(long, value_name = "DIR")]
    pub junit: Option<PathBuf>,
    /// The device's options, as `tilepipe run` and `tilepipe test` take them
    #[arg(last = true, value_name = "DEVICE OPTIONS")]
    pub device: Vec<OsString>,
}

fn debian_piglit() -> PathBuf {
    format!("/usr/lib/{}-linux-gnu/piglit", std::env::consts::ARCH).into()
}

fn processors() -> NonZero<usize> {
    std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN)
}

impl Options {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    /// The cases that `--filter` and `--every` leave.
    pub fn select<T>(&self, cases: Vec<T>, name: impl Fn(&T) -> &str) -> Result<Vec<T>> {
        let named = cases.into_iter().filter(|case| name(case).contains(&self.filter));
        let selected: Vec<_> = named.step_by(self.every.get()).collect();
        ensure!(!selected.is_empty(), "no case has `{}` in its name", self.filter);
        Ok(selected)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Suite {
    /// piglit's glsl-es-1.00, glsl-es-3.00, glsl-1.10 and glsl-1.20 files, generated ones included
    PiglitFiles,
    /// piglit's *_gles2 and *_gles3 programs
    PiglitPrograms,
    /// piglit's programs for OpenGL 1.0 to 2.1, our extensions of it, and GLX
    PiglitGl,
    /// dEQP's .test files for OpenGL ES 2.0
    DeqpFiles,
    /// dEQP's .test files for OpenGL ES 3.0
    DeqpFiles3,
    /// The deqp-gles2 program
    DeqpGles2,
    /// The deqp-gles3 program
    DeqpGles3,
    /// The deqp-egl program
    DeqpEgl,
}

impl Suite {
    /// The folder with its files or programs, or why there is none.
    pub fn folder(self, options: &Options) -> Result<PathBuf> {
        let deqp = || options.deqp.as_ref().context("it needs `--deqp`");
        let is_files = matches!(self, Self::PiglitFiles | Self::DeqpFiles | Self::DeqpFiles3);
        ensure!(!(is_files && options.system_driver), "test files run on tilepipe alone");
        let folder = match self {
            Self::PiglitFiles | Self::PiglitPrograms | Self::PiglitGl => options.piglit.clone(),
            Self::DeqpFiles => deqp()?.join("modules/gles2/gles2/shaders"),
            Self::DeqpFiles3 => deqp()?.join("modules/gles3/gles3/shaders"),
            Self::DeqpGles3 => self.list(options).and(deqp())?.join("modules/gles3"),
            Self::DeqpGles2 => self.list(options).and(deqp())?.join("modules/gles2"),
            Self::DeqpEgl => self.list(options).and(deqp())?.join("modules/egl"),
        };
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        Ok(std::path::absolute(folder)?)
    }

    /// The file that names a dEQP program's cases.
    pub fn list(self, options: &Options) -> Result<&Path> {
        match self {
            Self::DeqpEgl => options.egl_list.as_deref().context("it needs `--egl-list`"),
            Self::DeqpGles3 => options.gles3_list.as_deref().context("it needs `--gles3-list`"),
            _ => options.gles2_list.as_deref().context("it needs `--gles2-list`"),
        }
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
