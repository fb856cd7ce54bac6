//! Starting a program on a renderer.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::process::{ChildStdout, Command, Stdio};

use anyhow::{Context, ensure};
use tempfile::TempDir;

use crate::display::Display;
use crate::mesa::{NewerMesa, Variant};
use crate::options::{Options, name_of};
use crate::renderer::{Device, Driver, Renderer};
use crate::usage;

/// What all programs run in.
pub struct Surroundings {
    pub tilepipe: PathBuf,
    pub newer_mesa: Option<NewerMesa>,
    /// The debug words of [`Driver::Switched`].
    pub switches: Option<String>,
    display: Display,
}

impl Surroundings {
    pub fn new(options: &Options) -> anyhow::Result<Self> {
        Ok(Self {
            tilepipe: tilepipe_measure::tilepipe(options.tilepipe.as_deref()),
            newer_mesa: options.mesa.as_deref().map(NewerMesa::find).transpose()?,
            switches: options.also_with.clone().or_else(|| has_avx512().then(|| "noavx512".into())),
            display: Display::find_or_start()?,
        })
    }

    pub fn launch(&self, renderer: Renderer) -> anyhow::Result<Launch<'_>> {
        Ok(Launch { surroundings: self, renderer, folder: TempDir::new()? })
    }

    /// What the tables call `driver`.
    pub fn name(&self, driver: Driver) -> String {
        match (driver, &self.switches) {
            (Driver::Switched, Some(words)) => format!("jit with {words}"),
            _ => driver.name(),
        }
    }
}

pub fn has_avx512() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512f");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// A renderer, and a folder for the files of the programs that run on it.
pub struct Launch<'a> {
    pub surroundings: &'a Surroundings,
    pub renderer: Renderer,
    folder: TempDir,
}

impl Launch<'_> {
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Where a capture or statistics go.
    pub fn output(&self) -> PathBuf {
        self.file("output")
    }

    /// A command that runs `program` on the renderer.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let Renderer { driver, threads, .. } = self.renderer;
        let (device, output_option) = match driver {
            Driver::Ours(device) => (device, None),
            Driver::Switched => (Device::Jit, None),
            Driver::Recording => (Device::Jit, Some("--capture")),
            Driver::Counting => (Device::Sim, Some("--stats")),
            Driver::Mesa(_) => return self.on_mesa(program.as_ref()),
        };
        let mut command = Command::new(&self.surroundings.tilepipe);
        command.args(["run", "--device", &name_of(&device)]);
        command.args(threads.map(|threads| format!("--threads={threads}")));
        if let Some(option) = output_option {
            command.arg(option).arg(self.output());
        }
        let switches = self.surroundings.switches.as_ref().filter(|_| driver == Driver::Switched);
        command.envs(switches.map(|words| ("TILEPIPE_DEBUG", words)));
        command.arg("--").arg(program);
        command
    }

    /// The newer build of Mesa, if it is the one to draw.
    pub fn newer_mesa(&self) -> Option<&NewerMesa> {
        self.surroundings.newer_mesa.as_ref().filter(|_| self.renderer.variant == Variant::Newer)
    }

    fn on_mesa(&self, program: &OsStr) -> Command {
        let Renderer { driver, threads, .. } = self.renderer;
        let mut command = Command::new(program);
        command.env("LIBGL_ALWAYS_SOFTWARE", "true").env("GALLIUM_DRIVER", driver.name());
        command.envs(threads.map(|threads| ("LP_NUM_THREADS", threads.to_string())));
        command.envs(self.newer_mesa().map(|mesa| ("LD_LIBRARY_PATH", &mesa.libraries)));
        command
    }

    /// Gives what `command` prints, and its peak memory in KiB.
    pub fn run(&self, command: Command) -> anyhow::Result<(Vec<u8>, u64)> {
        self.follow(command, |_, mut output| {
            let mut bytes = Vec::new();
            output.read_to_end(&mut bytes)?;
            Ok(bytes)
        })
    }

    /// The same, while `watch` has the process's number and reads its output.
    pub fn follow<T>(
        &self,
        mut command: Command,
        watch: impl FnOnce(u32, ChildStdout) -> anyhow::Result<T>,
    ) -> anyhow::Result<(T, u64)> {
        let program = command.get_program().display().to_string();
        let mut child = command
            .env("DISPLAY", &self.surroundings.display.name)
            .stdout(Stdio::piped())
            .stderr(File::create(self.file("stderr"))?)
            .spawn()
            .with_context(|| format!("cannot run {program}"))?;
        let output = child.stdout.take().context("the program has no output")?;
        let seen = watch(child.id(), output);
        let (status, peak_kib) = usage::wait_with_peak_memory(child)?;
        let messages = fs::read(self.file("stderr"))?;
        ensure!(status.success(), "{status}\n{}", String::from_utf8_lossy(&messages).trim_end());
        Ok((seen?, peak_kib))
    }
}
