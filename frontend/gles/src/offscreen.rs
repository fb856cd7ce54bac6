//! A context with a surface of its own, for Rust programs that have no use for EGL.

use std::{marker::PhantomData, sync::Arc};

use crate::{Context, Device, Drawable, Error, SurfaceFormat, Version, replace_current};

/// A context that is current on this thread until it is dropped.
pub struct Offscreen {
    drawable: Arc<Drawable>,
    previous: Option<Box<Context>>,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Offscreen {
    /// Makes a new OpenGL ES 2.0 context current, drawing into a new surface.
    pub fn new(
        device: &Arc<Device>,
        width: u32,
        height: u32,
        format: SurfaceFormat,
    ) -> Result<Self, Error> {
        Self::with_version(device, width, height, format, Version::Es2)
    }

    /// The same for any version up to [`Device::highest_version`].
    pub fn with_version(
        device: &Arc<Device>,
        width: u32,
        height: u32,
        format: SurfaceFormat,
        version: Version,
    ) -> Result<Self, Error> {
        let drawable = Arc::new(Drawable::new(device, format, [width, height])?);
        let mut context = Context::with_version(device, &Arc::default(), false, version)?;
        context.set_drawables(Some([drawable.clone(), drawable.clone()]));
        let previous = replace_current(Some(context));
        Ok(Self { drawable, previous, stays_on_its_thread: PhantomData })
    }

    /// Ends the frame as a window's swap does: colour stays, and depth and stencil are lost.
    pub fn swap(&self) {
        crate::abi::flush_current_vertices();
        self.drawable.swap(false);
    }
}

impl Drop for Offscreen {
    fn drop(&mut self) {
        replace_current(self.previous.take());
    }
}
