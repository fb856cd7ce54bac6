//! GLSL as a row of tokens. Edits know brackets and statements, and leave types to the compiler:
//! one that does not compile is simply not kept.

mod desktop;
mod edits;
mod merge;
mod source;

pub use desktop::{feed_state, is_desktop};
pub use edits::shrink;
pub use merge::{SELECTOR, globals, match_invariance, merge, renamed};
pub use source::Source;
