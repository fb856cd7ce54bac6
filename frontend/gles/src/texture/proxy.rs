//! Proxy textures, which say whether an image could be defined.

use tilepipe_pipe::TextureDesc;

use super::{ImageKey, TexTarget, TexelFormat, define::TOO_LARGE, object::TextureImage};
use crate::{
    Context,
    error::{BAD_TARGET, Result},
    gl,
};

impl Context {
    /// The target that a proxy stands for.
    pub(super) fn proxied(&self, name: u32) -> Option<TexTarget> {
        Some(match name {
            _ if !self.is_desktop() => return None,
            gl::PROXY_TEXTURE_1D => TexTarget::D1,
            gl::PROXY_TEXTURE_2D => TexTarget::D2,
            gl::PROXY_TEXTURE_RECTANGLE_ARB => TexTarget::Rectangle,
            gl::PROXY_TEXTURE_3D => TexTarget::D3,
            gl::PROXY_TEXTURE_CUBE_MAP => TexTarget::Cube,
            _ => return None,
        })
    }

    /// Keeps the shape of an image if it fits, and forgets the level if it does not.
    pub(super) fn define_proxy(
        &mut self,
        (target, dimensions): (TexTarget, usize),
        (level, size, border): (i32, [i32; 3], i32),
        format: impl FnOnce(&Self) -> Result<TexelFormat>,
    ) -> Result {
        BAD_TARGET.unless(target.dimensions() == dimensions)?;
        let ImageKey { level: number, .. } = self.image_key((target, 0), level)?;
        let size = match self.new_image((target, 0), level, size, border) {
            Err(TOO_LARGE) => None,
            shape => Some(shape?.1.size),
        };
        let format = format(self)?;
        self.check_target(target, format, border)?;
        let has_room = |&[width, height, depth]: &[u32; 3]| {
            let layers = target.kind().fixed_layers().unwrap_or(depth);
            let bytes = TextureDesc::flat(format.stored, width, height).bytes() * u64::from(layers);
            bytes <= self.device.caps.max_memory
        };
        match size.filter(has_room) {
            Some(size) => self
                .units
                .proxies
                .insert((target, number), TextureImage { format, size, surface: None }),
            None => self.units.proxies.remove(&(target, number)),
        };
        Ok(())
    }
}
