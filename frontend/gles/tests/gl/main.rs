//! The state tracker, through its C functions.

mod caps;
mod client;
mod compressed;
mod debug;
mod devices;
mod drawing;
mod framebuffers;
mod frames;
mod heap;
mod images;
mod journal;
mod memory;
mod objects;
mod pointers;
mod random;
mod samplers;
mod samples;
mod sources;
mod spy;
mod textures;
mod thrift;
