//! What draws.

use std::path::Path;
use std::process::Command;

use clap::ValueEnum;

use crate::options::{Size, name_of};

/// One of tilepipe's devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Device {
    Jit,
    Sim,
}

/// One of Mesa's drivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Peer {
    Llvmpipe,
    Softpipe,
}

impl Device {
    /// The peer that does the same job.
    pub fn peer(self) -> Peer {
        match self {
            Self::Jit => Peer::Llvmpipe,
            Self::Sim => Peer::Softpipe,
        }
    }
}

/// A driver, and what it is asked to do beside drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    Ours(Device),
    /// `jit` with `--capture`.
    Recording,
    /// `sim` with `--stats`.
    Counting,
    Mesa(Peer),
    /// llvmpipe through desktop GL, which is often faster than through OpenGL ES.
    DesktopLlvmpipe,
}

/// A driver, and the conditions that it draws under.
#[derive(Clone, Copy, Debug)]
pub struct Renderer {
    pub driver: Driver,
    pub threads: Option<u32>,
    pub size: Size,
    /// So many frames of a glmark2 scene, however long they take.
    pub frames: Option<u32>,
}

impl Driver {
    pub fn name(self) -> String {
        match self {
            Self::Ours(device) => name_of(&device),
            Self::Recording => "jit, recording".into(),
            Self::Counting => "sim".into(),
            Self::Mesa(peer) => name_of(&peer),
            Self::DesktopLlvmpipe => "llvmpipe".into(),
        }
    }

    /// What `GL_RENDERER` starts with.
    pub fn signature(self) -> String {
        match self {
            Self::Ours(_) | Self::Recording | Self::Counting => "tilepipe".into(),
            Self::Mesa(_) | Self::DesktopLlvmpipe => self.name(),
        }
    }

    /// Whether compiling shaders would show in a short run, unless a first one fills the caches.
    pub fn needs_warm_up(self) -> bool {
        !matches!(self, Self::Ours(Device::Sim) | Self::Counting | Self::Mesa(Peer::Softpipe))
    }
}

impl Renderer {
    /// A command that runs `program` on this renderer. A capture or statistics go to `output`.
    pub fn command(self, tilepipe: &Path, program: &Path, output: &Path) -> Command {
        let (device, output_option) = match self.driver {
            Driver::Ours(device) => (device, None),
            Driver::Recording => (Device::Jit, Some("--capture")),
            Driver::Counting => (Device::Sim, Some("--stats")),
            Driver::Mesa(_) | Driver::DesktopLlvmpipe => return self.on_mesa(program),
        };
        let mut command = Command::new(tilepipe);
        command.args(["run", "--device", &name_of(&device)]);
        command.args(self.threads.map(|threads| format!("--threads={threads}")));
        if let Some(option) = output_option {
            command.arg(option).arg(output);
        }
        command.arg("--").arg(program);
        command
    }

    fn on_mesa(self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env("LIBGL_ALWAYS_SOFTWARE", "true").env("GALLIUM_DRIVER", self.driver.name());
        command.envs(self.threads.map(|threads| ("LP_NUM_THREADS", threads.to_string())));
        command
    }
}
