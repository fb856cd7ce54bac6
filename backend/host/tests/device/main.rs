//! The jit device against the reference device, with each fast path on and off.
//!
//! `TILEPIPE_HOST_SEEDS=N` runs each random test with N seeds.

mod commands;
mod formats;
mod harness;
mod layers;
mod shaders;
mod stages;
mod states;
