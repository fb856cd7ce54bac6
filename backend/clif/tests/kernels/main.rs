//! Both generators against the interpreter.

mod compare;
mod limits;
mod listings;
mod opcodes;
mod random;
mod truths;
mod widths_and_spaces;
