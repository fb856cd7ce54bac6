//! OpenGL 2.1: programs.
