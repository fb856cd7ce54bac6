//! The calls that OpenGL ES 3.0 adds.

mod buffers;
mod feedback;
mod programs;
mod queries;
mod vertices;

pub use feedback::is_capturing;

use super::Action;

pub const GROUPS: &[&[Action]] =
    &[buffers::ACTIONS, feedback::ACTIONS, programs::ACTIONS, queries::ACTIONS, vertices::ACTIONS];
