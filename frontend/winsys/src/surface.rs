//! The images that a context draws into, and the window or pixmap that shows them.

use std::sync::Arc;

use tilepipe_gles::{Device, Drawable, FrontBuffer, SurfaceFormat};

use crate::{flush_current, x11::Native};

/// A window, pixmap or pbuffer. Each way to make one gives `None` if the device has no room.
pub struct Surface {
    /// Its images.
    pub drawable: Arc<Drawable>,
    native: Option<Arc<Native>>,
}

struct Front(Arc<Native>);

impl FrontBuffer for Front {
    fn show(&self, drawable: &Drawable) {
        // A window that is gone is reported at the next swap or wait.
        self.0.present(drawable.size(), |pixels| drawable.scan_out(pixels));
    }

    fn shown(&self, size: [u32; 2]) -> Option<Vec<u8>> {
        self.0.presented(size)
    }
}

impl Surface {
    /// A surface that nothing shows.
    pub fn pbuffer(device: &Arc<Device>, format: SurfaceFormat, size: [u32; 2]) -> Option<Self> {
        Some(Self { drawable: Arc::new(Drawable::new(device, format, size).ok()?), native: None })
    }

    /// A surface that follows the size of its window.
    pub fn window(device: &Arc<Device>, format: SurfaceFormat, window: Native) -> Option<Self> {
        let size = window.first_size.map(|side| side.min(device.caps().max_texture_size));
        let window = Arc::new(window);
        let (followed, front) = (window.clone(), Front(window.clone()));
        let drawable = Drawable::new(device, format, size).ok()?;
        let drawable = drawable.following(move || followed.size()).shown_in(front);
        Some(Self { drawable: Arc::new(drawable), native: Some(window) })
    }

    /// A surface whose one colour buffer is a pixmap. It is never swapped, so what was drawn to a
    /// back buffer would be lost.
    pub fn pixmap(device: &Arc<Device>, mut format: SurfaceFormat, pixmap: Native) -> Option<Self> {
        format.double_buffered = false;
        let pixmap = Arc::new(pixmap);
        let drawable = Drawable::new(device, format, pixmap.first_size).ok()?;
        let drawable = drawable.shown_in(Front(pixmap.clone()));
        Some(Self { drawable: Arc::new(drawable), native: Some(pixmap) })
    }

    /// Takes over what X has drawn, if this is a pixmap.
    pub fn take_over_pixmap(&self) {
        let pixmap = self.native().filter(|native| native.visual.is_none());
        if let Some(pixels) = pixmap.and_then(Native::read) {
            // Without memory for them, the surface keeps what it had.
            let _ = self.drawable.set_picture(&pixels);
        }
    }

    /// Its window or pixmap.
    pub fn native(&self) -> Option<&Native> {
        self.native.as_deref()
    }

    /// Ends the frame and shows it. Gives false if the window is gone.
    #[must_use]
    pub fn swap(&self, keep_depth_stencil: bool) -> bool {
        flush_current();
        let drawable = &self.drawable;
        drawable.swap(keep_depth_stencil);
        let Some(window) = &self.native else { return true };
        let size = window.present(drawable.size(), |pixels| drawable.scan_out(pixels));
        size.map(|size| drawable.resize(size)).is_some()
    }
}
