//! GLX through its C functions, on the reference device and a private X server.

mod client;
mod configs;
mod contexts;
mod drawables;
mod fonts;
#[path = "../../../gles/tests/gl/pointers.rs"]
#[expect(dead_code, reason = "shared with the tests of OpenGL ES")]
mod pointers;
mod xlib;
#[path = "../../../egl/tests/egl/xvfb.rs"]
mod xvfb;
