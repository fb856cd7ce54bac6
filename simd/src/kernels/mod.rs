//! The fixed-function arithmetic that the `jit` device and the simulator share.
//!
//! Each kernel gives the bits of its definition in [`tilepipe_pipe::fixed`], and is tested against
//! that. None knows how a device arranges its memory.

pub mod anisotropy;
pub mod average;
pub mod blend;
pub mod border;
pub mod coverage;
pub mod depth;
pub mod etc1;
pub mod filter;
pub mod interpolate;
pub mod lod;
pub mod neighbors;
pub mod packing;
pub mod place;
pub mod s3tc;
pub mod seams;
pub mod srgb;
pub mod wide_blend;
