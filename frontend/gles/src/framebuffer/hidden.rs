//! Colour targets that the application has not attached.

use std::cell::RefCell;

use tilepipe_pipe::{Image, TextureDesc};

use crate::{device::Driver, error::Result, resource::Surface};

/// An image that is kept for as long as the same shape is wanted.
#[derive(Default)]
pub(super) struct HiddenImage(RefCell<Option<Surface>>);

impl HiddenImage {
    pub fn with_shape(&self, driver: &mut Driver, shape: TextureDesc) -> Result<Image> {
        let image = &mut *self.0.borrow_mut();
        let surface = match image.take().filter(|old| old.storage.desc == shape) {
            Some(old) => old,
            // A tiler then knows that it has nothing to load.
            None => {
                driver.create_texture(shape).inspect(|new| driver.pipe.invalidate(new.image()))?
            }
        };
        Ok(image.insert(surface).image())
    }

    pub fn invalidate(&self, driver: &mut Driver) {
        if let Some(surface) = &*self.0.borrow() {
            driver.pipe.invalidate(surface.image());
        }
    }
}
