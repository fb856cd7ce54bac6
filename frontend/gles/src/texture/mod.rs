//! Texture units, and the commands that name and bind textures.

mod compressed;
mod copy;
mod copy_commands;
mod define;
mod describe;
mod enables;
mod encode;
mod enums;
mod extensions;
mod format;
mod levels;
mod mipmap;
mod object;
mod parameters;
mod proxy;
mod query;
mod read;
mod sampler;
mod saved;
mod shared_image;
mod source;
mod storage;
mod target;
mod upload;
mod view;
mod widen;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

pub(crate) use enables::{BaseFormat, TextureEnables};
pub(crate) use extensions::is_backed;
pub(crate) use format::{
    ClientFormat, TexelFormat, has_desktop_formats, has_es3_formats, is_integer, is_srgb,
    return_type, swap_red_and_blue,
};
use object::TextureImage;
pub(crate) use object::{ImageKey, Texture};
pub(crate) use sampler::SamplerObject;
pub(crate) use saved::SavedTextures;
pub use shared_image::{ImageError, ImageSource, SharedImage};
pub(crate) use shared_image::{SharedImages, Siblings};
pub(crate) use target::TexTarget;
use tilepipe_pipe::{MAX_SAMPLERS, TextureKind};

use crate::{
    Context,
    abi::{In, Out},
    draw::Dirty,
    error::{BAD_TARGET, Result, invalid_enum, invalid_operation, invalid_value},
    gl,
    names::Shared,
    resource::Surface,
};

/// `GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS`.
pub(crate) const UNITS: usize = MAX_SAMPLERS;

/// What each unit has bound, by target.
pub(crate) struct TextureUnits {
    pub active: usize,
    pub enabled: TextureEnables,
    /// The texture environments' `GL_TEXTURE_LOD_BIAS`, which goes with [`Dirty::TEXTURES`].
    pub lod_bias: [f32; UNITS],
    bound: [[Option<Shared<Texture>>; TexTarget::ALL.len()]; UNITS],
    /// Texture 0 of each target.
    defaults: [Shared<Texture>; TexTarget::ALL.len()],
    samplers: [Option<Shared<SamplerObject>>; UNITS],
    /// By target and level.
    proxies: BTreeMap<(TexTarget, u8), TextureImage>,
    /// Whether a bound view has a copy of an image that others share, and so goes out of date.
    pub has_copies: Cell<bool>,
    /// By kind, what an integer sampler reads in place of an incomplete texture.
    blank_integers: RefCell<[Option<Surface>; TextureKind::ALL.len()]>,
}

impl Default for TextureUnits {
    fn default() -> Self {
        let defaults = TexTarget::ALL.map(|target| Shared::new(0, Texture::new(target)));
        Self {
            active: 0,
            enabled: Default::default(),
            lod_bias: [0.0; UNITS],
            bound: Default::default(),
            defaults,
            samplers: Default::default(),
            proxies: BTreeMap::new(),
            has_copies: Cell::default(),
            blank_integers: RefCell::default(),
        }
    }
}

impl TextureUnits {
    pub fn get(&self, unit: usize, target: TexTarget) -> &Shared<Texture> {
        self.bound[unit][target as usize].as_ref().unwrap_or(&self.defaults[target as usize])
    }

    pub fn on_active(&self, target: TexTarget) -> &Shared<Texture> {
        self.get(self.active, target)
    }
}

impl Context {
    /// The greatest width, height and depth of level 0, as the application gives them.
    pub(crate) fn max_texture_size(&self, kind: TextureKind) -> [u32; 3] {
        let (flat, deep) =
            (self.device.caps.max_texture_size, self.device.caps.max_texture_3d_size);
        match kind {
            TextureKind::D2 | TextureKind::Cube => [flat, flat, 1],
            TextureKind::D2Array => [flat, flat, deep],
            TextureKind::D3 => [deep; 3],
        }
    }

    pub(crate) fn image_key(
        &self,
        (target, face): (TexTarget, u8),
        level: i32,
    ) -> Result<ImageKey> {
        let last = match target {
            TexTarget::Rectangle => 0,
            target => {
                self.max_texture_size(target.kind())[0].checked_ilog2().ok_or(BAD_TARGET)? as i32
            }
        };
        invalid_value("no texture has that level").unless((0..=last).contains(&level))?;
        Ok(ImageKey { level: level as u8, face })
    }

    pub(crate) fn gen_textures(&mut self, count: i32, names: Out<u32>) -> Result {
        self.shared.textures.lock().generate(count, names)
    }

    pub(crate) fn delete_textures(&mut self, count: i32, names: In<u32>) -> Result {
        let deleted = self.shared.textures.lock().delete(count, names)?;
        for texture in deleted {
            for binding in self.units.bound.as_flattened_mut() {
                texture.unbind_from(binding);
            }
            self.detach(|attachment| attachment.is_texture(&texture));
        }
        self.dirty |= Dirty::FRAMEBUFFER;
        self.note_texture_change();
        Ok(())
    }

    pub(crate) fn is_texture(&mut self, name: u32) -> bool {
        self.shared.textures.lock().get(name).is_some()
    }

    pub(crate) fn active_texture(&mut self, unit: u32) -> Result {
        let unit = unit.wrapping_sub(gl::TEXTURE0) as usize;
        invalid_enum("there is no such texture unit").unless(unit < UNITS)?;
        self.units.active = unit;
        Ok(())
    }

    pub(crate) fn bind_texture(&mut self, target: u32, name: u32) -> Result {
        let target = self.bind_point(target)?;
        let create = || Shared::new(name, Texture::new(target));
        let texture =
            (name != 0).then(|| self.shared.textures.lock().get_or_create(name, create).clone());
        invalid_operation("the texture was first bound to another target")
            .unless(texture.as_ref().is_none_or(|texture| texture.lock().target == target))?;
        self.units.bound[self.units.active][target as usize] = texture;
        self.note_texture_change();
        Ok(())
    }
}
