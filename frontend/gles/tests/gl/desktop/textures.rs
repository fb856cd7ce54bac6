//! OpenGL 2.1: textures.
