//! The state tracker, through its C functions.

mod caps;
mod client;
mod debug;
mod devices;
mod drawing;
mod framebuffers;
mod frames;
mod heap;
mod memory;
mod objects;
mod pointers;
mod random;
mod samplers;
mod sources;
mod spy;
mod textures;
