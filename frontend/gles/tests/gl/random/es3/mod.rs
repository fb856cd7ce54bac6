//! The calls that OpenGL ES 3.0 adds.

mod buffers;
mod feedback;
mod framebuffers;
mod programs;
mod queries;
mod samplers;
mod textures;
mod vertices;

pub use feedback::is_capturing;

use super::Action;

pub const GROUPS: &[&[Action]] = &[
    buffers::ACTIONS,
    feedback::ACTIONS,
    framebuffers::ACTIONS,
    samplers::ACTIONS,
    textures::ACTIONS,
    programs::ACTIONS,
    queries::ACTIONS,
    vertices::ACTIONS,
];
