//! OpenGL 2.1: arrays.
