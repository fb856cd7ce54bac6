//! Captures, from a recorded context to a played one.

mod contract;
mod device;
mod excerpt;
mod file;
mod script;
mod values;
