//! Moves a texture's alpha to the fourth channel once it is drawn to. One that is only sampled
//! keeps its one or two channels.

use super::{ImageKey, Siblings, TexelFormat, Texture, object::TextureImage};
use crate::{device::Driver, error::Result};

/// Each texel as its first channel three times, and then its last.
fn widened_texels(format: TexelFormat, texels: &[u8]) -> Vec<u8> {
    let (bytes, wide_bytes) = (format.stored.bytes(), format.widened().stored.bytes());
    let mut wide = Vec::with_capacity(texels.len() / bytes * wide_bytes);
    for texel in texels.chunks_exact(bytes) {
        let (first, last) = (&texel[..wide_bytes / 4], &texel[bytes - wide_bytes / 4..]);
        for channel in [first, first, first, last] {
            wide.extend_from_slice(channel);
        }
    }
    wide
}

impl Texture {
    /// How it stores a new image of this format.
    pub(super) fn storing(&self, format: TexelFormat) -> TexelFormat {
        if self.is_color_target { format.widened() } else { format }
    }

    /// Widens every image, since a mipmap has one format, and those that are defined later.
    pub fn become_color_target(&mut self, driver: &mut Driver) -> Result {
        let is_narrow = |image: &TextureImage| image.format != image.format.widened();
        if self.images.values().any(is_narrow) {
            // A shared image cannot move, so its framebuffer stays unsupported.
            if self.siblings.values().any(Siblings::has_others) {
                return Ok(());
            }
            let old = self.images.clone();
            let mut narrow = old.iter().filter(|(_, image)| is_narrow(image));
            if let Err(error) = narrow.try_for_each(|(&key, image)| self.widen(driver, key, image))
            {
                self.images = old;
                return Err(error);
            }
        }
        self.is_color_target = true;
        Ok(())
    }

    fn widen(&mut self, driver: &mut Driver, key: ImageKey, old: &TextureImage) -> Result {
        let new = self.define(driver, key, old.format.widened(), old.size)?;
        let (Some(from), Some(to)) = (&old.surface, &new.surface) else { return Ok(()) };
        for slice in 0..old.size[2] {
            let texels = widened_texels(old.format, &driver.read_stored(&from.slice(slice)));
            driver.pipe.write_texture(to.slice(slice).image(), to.rect(), &texels);
        }
        Ok(())
    }
}
