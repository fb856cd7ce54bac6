//! OpenGL 2.1: pixels.
