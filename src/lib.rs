//! An OpenGL and OpenGL ES driver stack with a cycle-level GPU simulator underneath.

#[doc(hidden)]
pub mod driver;
