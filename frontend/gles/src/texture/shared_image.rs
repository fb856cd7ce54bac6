//! `OES_EGL_image`: one image that textures and renderbuffers of any share group all hold.
//!
//! Such an image has flat storage of its own, and stays there. A texture that must be sampled in
//! one piece, as a cube map or a mipmap, has a copy of it, which a draw renews after a write.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tilepipe_pipe::TextureKind;

use super::{ImageKey, TexTarget, TexelFormat, Texture, object::TextureImage};
use crate::{
    Context, Device, ShareGroup,
    device::Driver,
    error::{BAD_TARGET, Error, Result, invalid_operation, invalid_value},
    gl,
    resource::Surface,
};

/// What a [`SharedImage`] is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are OpenGL's")]
pub enum ImageSource {
    Texture2D {
        name: u32,
        level: i32,
    },
    /// Faces count from 0, in the order +X, -X, +Y, -Y, +Z, -Z.
    CubeFace {
        name: u32,
        face: u8,
        level: i32,
    },
    Renderbuffer {
        name: u32,
    },
}

/// Why an image cannot be shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageError {
    /// The name is not that of such an object.
    NoSuchObject,
    /// The object has no image, or is an incomplete texture with more than level 0.
    Incomplete,
    /// The renderbuffer is multisampled.
    Multisampled,
    /// The texture lacks the level.
    NoSuchLevel,
    /// The image is shared already.
    AlreadyShared,
    /// The device has no room, or has shut down.
    OutOfMemory,
}

impl From<Error> for ImageError {
    fn from(_: Error) -> Self {
        Self::OutOfMemory
    }
}

/// Each holder of a shared image has a clone.
#[derive(Clone)]
pub(crate) struct Siblings(Arc<(TexelFormat, Surface)>);

impl Siblings {
    pub fn new(format: TexelFormat, surface: Surface) -> Self {
        Self(Arc::new((format, surface)))
    }

    pub fn has_others(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub fn format(&self) -> TexelFormat {
        self.0.0
    }

    pub fn surface(&self) -> &Surface {
        &self.0.1
    }
}

/// A device's live [`SharedImage`]s, by handle.
pub(crate) type SharedImages = Mutex<FxHashMap<usize, Siblings>>;

/// An `EGLImage`. Contexts on its device take its handle until it is dropped.
pub struct SharedImage {
    device: Arc<Device>,
    handle: usize,
}

impl SharedImage {
    /// Shares an image of an object in `group`, whose contexts are on `device`.
    pub fn new(
        device: &Arc<Device>,
        group: &ShareGroup,
        source: ImageSource,
    ) -> std::result::Result<Self, ImageError> {
        static NEXT_HANDLE: AtomicUsize = AtomicUsize::new(1);
        let mut driver = device.lock()?;
        driver.resolve_samples();
        let mut share_texture = |name, target, face, level| {
            let texture = group.textures.lock().get(name).cloned();
            let texture = texture.filter(|texture| texture.lock().target == target);
            texture.ok_or(ImageError::NoSuchObject)?.lock().share(&mut driver, face, level)
        };
        let siblings = match source {
            ImageSource::Texture2D { name, level } => share_texture(name, TexTarget::D2, 0, level)?,
            ImageSource::CubeFace { name, face, level } => {
                share_texture(name, TexTarget::Cube, face, level)?
            }
            ImageSource::Renderbuffer { name } => {
                let renderbuffer = group.renderbuffers.lock().get(name).cloned();
                renderbuffer.ok_or(ImageError::NoSuchObject)?.lock().share()?
            }
        };
        // A texture may now fill it, which is not followed.
        driver.blank_stencils.note_write(Some(siblings.surface().image()));
        let handle = NEXT_HANDLE.fetch_add(1, Ordering::Relaxed);
        device.shared_images.lock().insert(handle, siblings);
        Ok(Self { device: device.clone(), handle })
    }

    /// What `glEGLImageTarget*OES` takes. It is not 0, and no other image of the process has it.
    pub fn handle(&self) -> usize {
        self.handle
    }
}

impl Drop for SharedImage {
    fn drop(&mut self) {
        self.device.shared_images.lock().remove(&self.handle);
    }
}

impl Texture {
    fn share(
        &mut self,
        driver: &mut Driver,
        face: u8,
        level: i32,
    ) -> std::result::Result<Siblings, ImageError> {
        let is_whole = self.base().is_some_and(|(base, mipmap)| {
            let is_alone = self.sampler.mip.is_none()
                || self.images.iter().all(|(key, image)| key.level == 0 || image.surface.is_none());
            self.is_complete(base, if is_alone { mipmap.first_alone() } else { mipmap })
        });
        if level == 0 && !is_whole {
            return Err(ImageError::Incomplete);
        }
        let key = ImageKey { level: level.try_into().or(Err(ImageError::NoSuchLevel))?, face };
        if self.siblings.get(&key).is_some_and(Siblings::has_others) {
            return Err(ImageError::AlreadyShared);
        }
        let Some(TextureImage { format, surface: Some(surface), .. }) = self.images.get_mut(&key)
        else {
            return Err(ImageError::NoSuchLevel);
        };
        if (surface.storage.desc.kind, surface.storage.desc.levels) != (TextureKind::D2, 1) {
            *surface = driver.converted(surface, surface.rect(), format.stored)?;
            self.gathered = None;
            driver.distrust_bindings();
        }
        let siblings = Siblings::new(*format, surface.clone());
        self.siblings.insert(key, siblings.clone());
        Ok(siblings)
    }

    /// Gives the texture its own copy of each image that it shares, before it is defined anew.
    pub(super) fn leave_siblings(&mut self, driver: &mut Driver) -> Result {
        while let Some(entry) = self.siblings.first_entry() {
            let surface = self.images.get_mut(entry.key()).and_then(|image| image.surface.as_mut());
            if let Some(surface) = surface.filter(|_| entry.get().has_others()) {
                driver.resolve_samples();
                *surface = driver.converted(surface, surface.rect(), surface.format())?;
            }
            entry.remove();
            self.gathered = None;
            driver.distrust_bindings();
        }
        Ok(())
    }
}

impl Context {
    pub(crate) fn shared_image(&self, handle: usize) -> Result<Siblings> {
        let found = self.device.shared_images.lock().get(&handle).cloned();
        found.ok_or(invalid_value("no such EGL image"))
    }

    pub(crate) fn eglimage_target_texture_2d(&mut self, target: u32, handle: usize) -> Result {
        BAD_TARGET.unless(target == gl::TEXTURE_2D)?;
        let siblings = self.shared_image(handle)?;
        let (format, surface) = (siblings.format(), siblings.surface().clone());
        invalid_operation("a texture cannot hold stencil alone")
            .unless(format.is_depth() || format.stored.is_color())?;
        let mut driver = self.device.lock()?;
        let mut texture = self.texture_to_define(TexTarget::D2)?;
        self.resolve_for_use(&mut driver, texture.surfaces());
        texture.empty(&mut driver);
        let size = surface.storage.desc.level_size(0);
        let key = ImageKey::default();
        texture.images.insert(key, TextureImage { format, size, surface: Some(surface) });
        texture.siblings.insert(key, siblings);
        Ok(())
    }
}
