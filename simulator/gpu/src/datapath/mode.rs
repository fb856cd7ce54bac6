//! What the datapath needs to know of the GPU's description.

use tilepipe_pipe::Format;

use super::architecture::Design;
use super::vector::Kernels;
use crate::Description;
use crate::description::{Compression, Rasterizer, TextureUnits, Tiler, VertexFetch};
use crate::technique::Needs;

/// The figures of a description that decide what work is done.
#[derive(Clone, Copy, Debug)]
pub struct Mode {
    /// Whether a trace is made.
    pub timed: bool,
    pub design: Design,
    /// What techniques want to know of its tiles.
    pub needs: Needs,
    pub warp_size: usize,
    pub vertex: VertexFetch,
    pub tiler: Tiler,
    pub raster: Rasterizer,
    pub texture: TextureUnits,
    pub compression: Compression,
    /// How much of a pixel is written at once.
    pub blend_bytes: u32,
    pub line_shift: u32,
    pub kernels: Kernels,
    /// Whether no trace is kept of any warp with control flow.
    pub reruns_all: bool,
}

impl Mode {
    pub fn new(gpu: &Description, timed: bool, kernels: Kernels, reruns_all: bool) -> Self {
        Self {
            timed,
            design: if timed { Design::new(gpu) } else { Design::untimed(gpu) },
            needs: Needs::empty(),
            warp_size: gpu.core.warp_size as usize,
            vertex: gpu.vertex,
            tiler: gpu.tiler,
            raster: gpu.raster,
            texture: gpu.texture,
            compression: gpu.compression,
            blend_bytes: gpu.blend.pixel_bytes,
            line_shift: gpu.line_bytes.ilog2(),
            kernels,
            reruns_all,
        }
    }

    /// The turns that the blend unit takes to write a pixel of this format.
    #[inline]
    pub fn turns(&self, format: Format) -> u32 {
        (format.bytes() as u32).div_ceil(self.blend_bytes)
    }
}
