//! Immediate mode: vertices between `glBegin` and `glEnd`, gathered into batches.

#[derive(Default)]
pub(crate) struct Immediate {}
