//! Vector kernels for the common cases. Each gives the same bits and the same trace as the plain
//! function that it stands in for, and declines whatever else it is given.
//!
//! Their arithmetic is that of [`tilepipe_simd::kernels`]; what is here walks the machine's memory.

mod blend;
mod decode;
mod downsample;
mod drain_tags;
mod footprint;
mod interpolate;
mod rasterize;
mod sample;
mod taps;
#[cfg(test)]
mod tests;
mod wide_blend;
mod write_tags;

use tilepipe_isa::{Batch, Mask, Register, Sample};
use tilepipe_pipe::fixed::Triangle;
use tilepipe_pipe::{Rect, TextureDesc};
use tilepipe_simd::{InstructionSet, Job, Lanes, kernel};

use super::draw::DrawState;
use super::fragments::Quad;
use super::rasterizer::Stamp;
use super::tag_buffer::TagBuffer;
use super::texture_unit::{BoundTexture, Footprint};
use super::tile::Listed;
use super::tile_buffer::{Layout, TileBuffer, TileBuffers};

/// The kernels, if they are wanted.
#[derive(Clone, Copy, Debug)]
pub struct Kernels {
    instructions: Option<InstructionSet>,
}

impl Kernels {
    pub fn new(wanted: bool) -> Self {
        Self { instructions: wanted.then(InstructionSet::best) }
    }

    /// Whether short cuts may be taken at all.
    pub fn are_on(self) -> bool {
        self.instructions.is_some()
    }

    /// Runs plain code, compiled for the wider instruction set as far as it is inlined.
    #[inline(always)]
    pub fn widen<R>(self, code: impl FnOnce() -> R) -> R {
        self.instructions.unwrap_or(InstructionSet::PORTABLE).widen(code)
    }
}

/// Declares the way into each kernel. It returns whether the kernel did the job.
macro_rules! entries {
    (<$call:lifetime> $($module:ident($($name:ident: $type:ty),*);)*) => {
        impl Kernels {$(
            #[inline]
            pub fn $module<$call>(self, $($name: $type),*) -> bool {
                struct Call<$call> {
                    $($name: $type),*
                }

                impl Job for Call<'_> {
                    type Output = bool;

                    #[inline(always)]
                    fn run<V: Lanes>(self) -> bool {
                        kernel!(V, {
                            let Self { $($name),* } = { self };
                            $module::run::<V>($($name),*)
                        })
                    }
                }

                self.instructions.is_some_and(|set| set.run(Call { $($name),* }))
            }
        )*}
    };
}

entries! {
    <'a>
    rasterize(triangle: &'a Triangle, rect: Rect, draw: &'a DrawState, tile: &'a mut TileBuffers, stamps: &'a mut Vec<Stamp>);
    write_tags(buffer: &'a mut TagBuffer, stamps: &'a [Stamp], entry: u32);
    drain_tags(buffer: &'a mut TagBuffer, layout: &'a Layout, quads: &'a mut Vec<Quad>);
    interpolate(quads: &'a [Quad], list: &'a [Listed<'a>], draw: &'a DrawState, batch: &'a mut Batch);
    sample(texture: &'a BoundTexture, bytes: &'a [u8], request: &'a Sample<'a>, out: &'a mut Register, read: Option<&'a mut Footprint>);
    footprint(read: &'a Footprint, lanes: Mask, words: &'a mut Vec<u32>);
    blend(quads: &'a [Quad], color: &'a Register, draw: &'a DrawState, layout: &'a Layout, to: &'a mut TileBuffer);
    wide_blend(quads: &'a [Quad], color: &'a Register, draw: &'a DrawState, layout: &'a Layout, to: &'a mut TileBuffer);
    downsample(desc: &'a TextureDesc, level: u8, finer: &'a [u8], coarser: &'a mut [u8]);
}
