//! The IR's forms, its validator and its meaning.

mod forms;
mod interpreter;
mod numerics;
mod widths_and_spaces;
