//! What draws.

use clap::ValueEnum;

use crate::mesa::Variant;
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
    /// `jit` with the debug words of `--also-with`.
    Switched,
    /// `jit` with `--capture`.
    Recording,
    /// `sim` with `--stats`.
    Counting,
    Mesa(Peer),
}

/// A driver, and the conditions that it draws under.
#[derive(Clone, Copy, Debug)]
pub struct Renderer {
    pub driver: Driver,
    /// Only llvmpipe has more than one.
    pub variant: Variant,
    pub threads: Option<u32>,
    pub size: Size,
    /// So many frames of a glmark2 scene, however long they take.
    pub frames: Option<u32>,
}

impl Driver {
    pub fn name(self) -> String {
        match self {
            Self::Ours(device) => name_of(&device),
            Self::Switched => "jit, switched".into(),
            Self::Recording => "jit, recording".into(),
            Self::Counting => "sim".into(),
            Self::Mesa(peer) => name_of(&peer),
        }
    }

    /// What `GL_RENDERER` starts with.
    pub fn signature(self) -> String {
        match self {
            Self::Ours(_) | Self::Switched | Self::Recording | Self::Counting => "tilepipe".into(),
            Self::Mesa(_) => self.name(),
        }
    }

    /// Whether compiling shaders would show in a short run, unless a first one fills the caches.
    pub fn needs_warm_up(self) -> bool {
        !matches!(self, Self::Ours(Device::Sim) | Self::Counting | Self::Mesa(Peer::Softpipe))
    }
}

impl Renderer {
    /// `driver`, with its own choice of threads.
    pub fn new(driver: Driver, size: Size) -> Self {
        Self { driver, variant: Variant::System, threads: None, size, frames: None }
    }
}
