//! OpenGL ES and OpenGL behind a safe interface, on one of our devices or on the system's driver. Enumerants
//! are `glow`'s.
//!
//! ```
//! use tilepipe_client::Gl;
//! use tilepipe_gles::{Device, DeviceOptions};
//!
//! let device = Device::new(&tilepipe_reference::Reference, DeviceOptions::default())?;
//! let gl = Gl::offscreen(&device, [2, 1])?;
//! gl.clear_color(0.0, 1.0, 0.0, 1.0);
//! gl.clear(glow::COLOR_BUFFER_BIT);
//! assert_eq!(gl.read_colors(), [[0, 255, 0, 255]; 2]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every call is sound for the same reason: a [`Gl`] cannot leave the thread on which its context
//! is current, the driver gets offsets only where a buffer is bound, and the length of each slice
//! is checked against what the driver reads or writes.
#![allow(unsafe_code, reason = "calls into EGL and OpenGL ES")]

mod blocks;
mod buffers;
mod conventional;
mod egl;
mod framebuffers;
mod images;
mod programs;
mod state;
mod vertices;

use std::cell::Cell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::Arc;

use glow::HasContext;
use tilepipe_gles::{Device, Offscreen};

pub use blocks::{Block, Member};
pub use buffers::Buffer;
pub use conventional::Conventional;
pub use egl::Platform;
pub use images::Image;
pub use state::Limit;
pub use tilepipe_gles::{SurfaceFormat, Version};
pub use vertices::{Array, Column};

/// The error is a message, or an info log.
pub type Result<T = ()> = std::result::Result<T, String>;

/// A context that is current on this thread, with a surface: of RGBA8 and depth, unless chosen.
pub struct Gl {
    // Dropped before the surface, since that calls into the context.
    context: glow::Context,
    commands: framebuffers::Commands,
    /// None in OpenGL ES.
    conventional: Option<conventional::Commands>,
    /// None on the system's driver, whose context is never released.
    surface: Option<Offscreen>,
    size: [i32; 2],
    /// For each kind of [`Buffer`], whether one is bound.
    has_buffer: [Cell<bool>; 4],
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Gl {
    /// Makes a new OpenGL ES 2.0 context on one of our devices. Its surface has stencil too.
    pub fn offscreen(device: &Arc<Device>, size: [i32; 2]) -> Result<Self> {
        Self::offscreen_with(device, size, SurfaceFormat::default())
    }

    /// The same, with an OpenGL ES 3.0 context.
    pub fn offscreen_es3(device: &Arc<Device>, size: [i32; 2]) -> Result<Self> {
        Self::offscreen_of(Version::Es3, device, size, SurfaceFormat::default())
    }

    /// The same as [`Gl::offscreen`], with a surface of this format.
    pub fn offscreen_with(
        device: &Arc<Device>,
        size: [i32; 2],
        format: SurfaceFormat,
    ) -> Result<Self> {
        Self::offscreen_of(Version::Es2, device, size, format)
    }

    /// The same, with a context of this version.
    pub fn offscreen_of(
        version: Version,
        device: &Arc<Device>,
        size: [i32; 2],
        format: SurfaceFormat,
    ) -> Result<Self> {
        if !version.is_backed(&device.caps()) {
            let name = if version == Version::Gl21 { "OpenGL 2.1" } else { "OpenGL ES 3.0" };
            return Err(format!("the device cannot back {name}"));
        }
        let [width, height] = size.map(i32::cast_unsigned);
        let surface = Offscreen::with_version(device, width, height, format, version)
            .map_err(|error| format!("cannot make a surface of {width}×{height}: {error}"))?;
        // SAFETY: `surface` keeps its context current.
        Ok(unsafe { Self::wrap(tilepipe_gles::get_proc_address, Some(surface), size) })
    }

    /// Makes a new OpenGL ES 2.0 context through the system's EGL, which then stays loaded. A
    /// thread may have one at a time.
    pub fn system(platform: Platform, size: [i32; 2]) -> Result<Self> {
        Self::system_of(Version::Es2, platform, size)
    }

    /// The same, with a context of at least this version.
    pub fn system_of(version: Version, platform: Platform, size: [i32; 2]) -> Result<Self> {
        let address =
            egl::make_current(version, platform, size).map_err(|error| error.to_string())?;
        // SAFETY: the context stays current, and the addresses come from its library.
        Ok(unsafe { Self::wrap(address, None, size) })
    }

    /// # Safety
    ///
    /// `address` must give the entry points of a new context, which stays current.
    unsafe fn wrap(
        mut address: impl FnMut(&str) -> *const c_void,
        surface: Option<Offscreen>,
        size: [i32; 2],
    ) -> Self {
        // SAFETY: the caller's promise.
        let (context, commands, conventional) = unsafe {
            let context = glow::Context::from_loader_function(&mut address);
            context.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            let is_desktop = !context.version().is_embedded;
            let conventional = is_desktop.then(|| conventional::Commands::load(&mut address));
            (context, framebuffers::Commands::load(address), conventional.flatten())
        };
        let (has_buffer, stays_on_its_thread) = Default::default();
        Self { context, commands, conventional, surface, size, has_buffer, stays_on_its_thread }
    }

    /// Whether it is a context of OpenGL ES 3.0 or later.
    pub fn is_es3(&self) -> bool {
        !self.is_desktop() && self.context.version().major >= 3
    }

    /// The surface's width and height.
    pub fn size(&self) -> [i32; 2] {
        self.size
    }

    /// Ends the frame on one of our devices. The system's pbuffer has no frames.
    pub fn swap(&self) {
        self.surface.iter().for_each(Offscreen::swap);
    }
}
