//! The jit device against the reference device, with each fast path on and off.
//!
//! `TILEPIPE_HOST_SEEDS=N` runs each random test with N seeds.

mod blits;
mod commands;
mod formats;
mod harness;
mod hiding;
mod instances;
mod layers;
mod queries;
mod shaders;
mod stages;
mod states;
mod uniforms;
mod views;
