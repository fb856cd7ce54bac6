//! The plain, exact definition of every fixed-function stage. All drivers give these results, bit
//! for bit; `docs/fixed-function.md` explains the choices.
//!
//! | Stage | Definition |
//! |---|---|
//! | Index and vertex fetch | [`fetch_index`], [`fetch_attribute`] |
//! | Primitive assembly | [`Draw::runs`](crate::Draw::runs), [`Topology::primitive`](crate::Topology::primitive) |
//! | Clipping, viewport, culling, set-up | [`Setup`] |
//! | Coverage | [`Triangle::edges`], [`coverage`], [`Rasterizer::shaded_mask`](crate::Rasterizer::shaded_mask) |
//! | Interpolation | [`Planes::fragment`], [`Fragment::input`], [`Planes::depth_at`] |
//! | Depth and stencil | [`DepthStencil::test`](crate::DepthStencil::test) |
//! | Sampling | [`sample`], [`downsample`] |
//! | Blending | [`Blend::write`](crate::Blend::write) |
//! | Formats | [`Format::unpack`](crate::Format::unpack) and its neighbours, [`copy_pixel`], [`copy_to_samples`], [`blit_pixel`] |
//!
//! ```
//! use tilepipe_pipe::fixed::{Setup, coverage, sample_positions};
//! use tilepipe_pipe::{Rasterizer, Rect, Topology, Viewport};
//!
//! let viewport = Viewport { width: 8, height: 8, far: 1.0, ..Viewport::default() };
//! let bounds = Rect { x: 0, y: 0, width: 8, height: 8 };
//! let setup = Setup::new(&viewport, &Rasterizer::default(), bounds, 24, 1);
//! let positions = [[-1.0, -1.0, 0.0, 1.0], [1.0, -1.0, 0.0, 1.0], [-1.0, 1.0, 0.0, 1.0]];
//! let mut triangles = Vec::new();
//! setup.primitive(Topology::Triangles, positions, 1.0, |triangle| triangles.push(triangle));
//! assert_eq!(coverage(&triangles[0].edges(), 1, 1, sample_positions(1)), 1);
//! assert_eq!(triangles[0].planes.fragment(1, 1).position, [1.5, 1.5, 0.5, 1.0]);
//! ```

mod blend;
mod blit;
mod channel;
mod clip;
mod codec;
mod cube;
mod depth;
mod expand;
mod filter;
mod interpolate;
mod lod;
mod number;
mod raster;
mod sample;
mod setup;
#[cfg(test)]
mod tests;
mod texel;
mod vertex;

pub use blit::blit_pixel;
pub use clip::MIN_W;
pub use filter::{BORDER_REACH, WEIGHT_BITS, downsample};
pub use interpolate::{Fragment, Plane, Planes};
pub use lod::{LOG2_BOW, MAX_FOOTPRINT, MAX_LOD};
pub use number::to_unorm8;
pub use raster::{Edge, SUBPIXEL_BITS, Triangle, coverage, sample_positions};
pub use sample::{sample, taps};
pub use setup::Setup;
pub use texel::{convert_pixels, copy_pixel, copy_to_samples};
pub use vertex::{fetch_attribute, fetch_index};
