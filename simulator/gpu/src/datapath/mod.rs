//! What the units compute: vertices, tile lists and pixels, and the [trace](crate::trace) of it.
//!
//! Every value comes from `tilepipe_pipe::fixed` or from running gp4 text.

mod architecture;
mod assembly;
mod attachment;
mod blend;
mod blit;
mod canvas;
mod conveyor;
mod draw;
mod executor;
mod feedback;
mod fragments;
mod geometry;
mod interpolator;
mod kill_queue;
mod mode;
mod packing;
mod parameters;
mod plan;
mod preview;
mod rasterizer;
mod recorder;
mod render;
mod rerun;
mod reshade;
mod signature;
mod tag_buffer;
mod texture_unit;
mod tile;
mod tile_buffer;
mod tile_results;
mod tiler;
pub mod transfer;
mod uniform_buffer;
mod vector;
mod vertex_fetch;
mod visibility;
mod workers;

pub use architecture::{Design, Schedule};
pub use attachment::Attachment;
pub use blit::Blit;
pub use draw::{DrawState, Front, Identity, Order};
pub use feedback::Streamed;
pub use geometry::{GROUP_PRIMITIVES, Group, Slice, Visible};
pub use mode::Mode;
pub use parameters::STATE_BYTES;
pub use plan::TileFacts;
pub use preview::Preview;
pub use render::{Render, Resolve};
pub use rerun::{Recipe, Rerun};
pub use signature::signature;
pub use tiler::Entry;
pub use uniform_buffer::{BoundBuffer, BoundBuffers};
pub use vector::Kernels;
pub use workers::Workers;
