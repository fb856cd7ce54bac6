//! OpenGL 2.1: fixed.
