//! OpenGL 2.1.

mod arrays;
mod fixed;
mod framebuffers;
mod immediate;
mod pixels;
mod primitives;
mod programs;
mod textures;
