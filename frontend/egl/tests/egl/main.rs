//! EGL through its C functions, on the reference device.

mod client;
mod configs;
mod contexts;
mod desktop;
mod devices;
mod fork;
mod images;
#[path = "../../../gles/tests/gl/pointers.rs"]
#[expect(dead_code, reason = "shared with the tests of OpenGL ES")]
mod pointers;
mod windows;
mod xvfb;
