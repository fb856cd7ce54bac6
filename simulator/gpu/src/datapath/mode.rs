//! What the datapath needs to know of the GPU's description.

use super::vector::Kernels;
use crate::Description;
use crate::description::{Architecture, TileOrder};

/// The figures of a description that decide what work is done.
#[derive(Clone, Copy, Debug)]
pub struct Mode {
    /// Whether a trace is made.
    pub timed: bool,
    pub architecture: Architecture,
    /// In `Imr`, one tile holds the largest target.
    pub tile_size: u32,
    pub tile_order: TileOrder,
    /// Of the parameter buffer, in bytes.
    pub capacity: u64,
    pub warp_size: usize,
    pub vertex_cache: usize,
    pub skips_tiles: bool,
    pub skips_writes: bool,
    pub kernels: Kernels,
    /// Whether no trace is kept of any warp with control flow.
    pub reruns_all: bool,
}

impl Mode {
    pub fn new(gpu: &Description, timed: bool, kernels: Kernels, reruns_all: bool) -> Self {
        /// Bounds the host's memory where no parameter buffer does.
        const UNBUFFERED_BYTES: u64 = 32 << 20;
        let is_tiled = gpu.architecture != Architecture::Imr;
        let mut mode = Self {
            timed,
            kernels,
            reruns_all,
            architecture: gpu.architecture,
            tile_size: gpu.tile_size,
            tile_order: gpu.tile_order,
            capacity: u64::from(gpu.parameter_buffer_kib) << 10,
            warp_size: gpu.core.warp_size as usize,
            vertex_cache: gpu.vertex.cache_entries as usize,
            skips_tiles: gpu.rendering_elimination && is_tiled,
            skips_writes: gpu.transaction_elimination && is_tiled && timed,
        };
        if timed && !is_tiled {
            (mode.tile_size, mode.capacity) = (1 << 15, UNBUFFERED_BYTES);
        } else if !timed && !mode.skips_tiles {
            // No pixel depends on these, so they are what the host is quickest with.
            (mode.architecture, mode.tile_size) = (Architecture::Tbdr, 64);
            mode.capacity = UNBUFFERED_BYTES;
        }
        mode
    }

    pub fn is_immediate(&self) -> bool {
        self.architecture == Architecture::Imr
    }
}
