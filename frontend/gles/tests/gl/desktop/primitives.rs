//! OpenGL 2.1: primitives.
