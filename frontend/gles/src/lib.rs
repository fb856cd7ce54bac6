//! The OpenGL and OpenGL ES state tracker: GL objects, errors and dirty bits, on top of any `pipe` driver.
//!
//! Each GL command is a method of [`Context`], which a generated C function calls on the thread's
//! current context. `tilepipe-egl` makes contexts current for unmodified programs; a Rust program
//! can do without it:
//!
//! ```no_run
//! use tilepipe_gles::{Device, DeviceOptions, Offscreen, SurfaceFormat};
//!
//! # fn example(screen: &dyn tilepipe_pipe::Screen) -> Result<(), Box<dyn std::error::Error>> {
//! let device = Device::new(screen, DeviceOptions::default())?;
//! let surface = Offscreen::new(&device, 640, 480, SurfaceFormat::default())?;
//! let clear = tilepipe_gles::get_proc_address("glClear"); // or hand the function to a loader
//! assert!(!clear.is_null());
//! surface.swap();
//! # Ok(()) }
//! ```
//!
//! Locks are taken in one order: the device, then a table of names, then an object.

#[doc(hidden)]
pub mod abi;
mod attribute_stack;
mod buffer;
mod context;
mod debug;
mod device;
mod draw;
mod drawable;
mod error;
mod evaluator;
mod extensions;
mod fence;
mod fixed;
mod framebuffer;
mod frames;
mod immediate;
mod labels;
mod list;
mod names;
mod offscreen;
mod pixel;
mod primitive;
mod program;
mod query;
mod query_object;
mod resource;
mod state;
mod stencil_use;
mod sync;
mod texture;
mod transform_feedback;
mod version;
mod vertex_array;

pub use abi::entry::{get_proc_address, is_in_command, replace_current};
pub use context::{Context, ShareGroup};
pub use device::{Device, DeviceOptions, OptimizerOptions, ShaderHook};
pub use drawable::{Drawable, FrontBuffer, SurfaceFormat};
pub use error::Error;
pub use fence::Fence;
pub use frames::FrameEnd;
pub use offscreen::Offscreen;
pub use program::pipe_program;
pub use texture::{ImageError, ImageSource, SharedImage};
pub use version::Version;

/// The registry's enumerants, without `GL_`.
#[allow(dead_code, non_upper_case_globals, reason = "generated")]
mod gl {
    /// EXT_texture_format_BGRA8888 gained this name after our copy of the registry was made.
    pub const BGRA8_EXT: u32 = 0x93a1;

    include!(concat!(env!("OUT_DIR"), "/enums.rs"));
}
