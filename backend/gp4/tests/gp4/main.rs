//! The back end, tested through the assembler against the TGSI interpreter.

mod arrays;
mod execute;
mod limits;
mod outputs;
mod properties;
