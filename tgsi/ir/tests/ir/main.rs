//! The IR's forms, its validator and its meaning.

mod forms;
mod interpreter;
mod nans;
mod numerics;
mod samples;
mod widths_and_spaces;
