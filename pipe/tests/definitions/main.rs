//! The plain definitions against values worked out from the OpenGL specifications.

mod blits;
mod codecs;
mod formats;
mod sampling;
mod vertices;
