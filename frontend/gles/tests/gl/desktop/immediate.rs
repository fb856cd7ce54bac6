//! OpenGL 2.1: immediate.
