//! OpenGL 2.1: framebuffers.
