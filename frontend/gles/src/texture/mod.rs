//! Texture units, and the commands that name and bind textures.

mod compressed;
mod copy;
mod define;
mod enables;
mod encode;
mod enums;
mod extensions;
mod format;
mod levels;
mod object;
mod parameters;
mod pixel_store;
mod query;
mod sampler;
mod shared_image;
mod storage;
mod target;
mod upload;
mod view;

use std::cell::{Cell, RefCell};

pub(crate) use enables::{BaseFormat, EnabledTexture, TextureEnables};
pub(crate) use extensions::is_backed;
pub(crate) use format::{
    ClientFormat, TexelFormat, has_es3_formats, is_integer, is_srgb, return_type, swap_red_and_blue,
};
pub(crate) use object::{ImageKey, Texture};
pub(crate) use pixel_store::PixelStores;
pub(crate) use sampler::SamplerObject;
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
    state::GlEnum,
};

/// `GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS`.
pub(crate) const UNITS: usize = MAX_SAMPLERS;

/// What each unit has bound, by kind.
pub(crate) struct TextureUnits {
    pub active: usize,
    pub enabled: TextureEnables,
    /// The texture environments' `GL_TEXTURE_LOD_BIAS`, which goes with [`Dirty::TEXTURES`].
    pub lod_bias: [f32; UNITS],
    bound: [[Option<Shared<Texture>>; TexTarget::ALL.len()]; UNITS],
    /// Texture 0 of each kind.
    defaults: [Shared<Texture>; TexTarget::ALL.len()],
    samplers: [Option<Shared<SamplerObject>>; UNITS],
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
            has_copies: Cell::default(),
            blank_integers: RefCell::default(),
        }
    }
}

impl TextureUnits {
    pub fn get(&self, unit: usize, target: TexTarget) -> &Shared<Texture> {
        self.bound[unit][target as usize].as_ref().unwrap_or(&self.defaults[target as usize])
    }

    pub fn on_active(&self, target: impl Into<TexTarget>) -> &Shared<Texture> {
        self.get(self.active, target.into())
    }
}

/// The kind of texture and the face that the target of a 2D command names.
pub(crate) fn target_2d(target: u32) -> Result<(TextureKind, u8)> {
    match target {
        gl::TEXTURE_2D => Ok((TextureKind::D2, 0)),
        gl::TEXTURE_CUBE_MAP_POSITIVE_X..=gl::TEXTURE_CUBE_MAP_NEGATIVE_Z => {
            Ok((TextureKind::Cube, (target - gl::TEXTURE_CUBE_MAP_POSITIVE_X) as u8))
        }
        _ => Err(BAD_TARGET),
    }
}

impl Context {
    /// The kind of texture that a binding's target names.
    fn texture_kind(&self, target: u32) -> Result<TextureKind> {
        BAD_TARGET.unless(self.has_es3() || target != gl::TEXTURE_2D_ARRAY)?;
        TextureKind::from_gl(target)
    }

    /// [`target_2d`] for a 3D command.
    pub(crate) fn target_3d(&self, target: u32) -> Result<(TextureKind, u8)> {
        let kind = self.texture_kind(target)?;
        BAD_TARGET.unless(kind.fixed_layers().is_none()).map(|()| (kind, 0))
    }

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
        (target, face): (impl Into<TexTarget>, u8),
        level: i32,
    ) -> Result<ImageKey> {
        let last = match target.into() {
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

    pub(crate) fn generate_mipmap(&mut self, target: u32) -> Result {
        self.note_texture_change();
        let texture = self.units.on_active(self.bind_point(target)?);
        let mut driver = self.device.lock()?;
        let mut texture = texture.lock();
        match texture.base_format() {
            Some(format) => {
                invalid_operation("the base level's format cannot be filtered and drawn to")
                    .unless(
                        format.is_written_color()
                            && format.stored.info().is_filterable
                            && (!format.is_sized || self.can_draw_to(format)),
                    )?
            }
            None => {
                invalid_operation("the base level has not been defined").unless(!self.has_es3())?
            }
        }
        self.resolve_for_use(&mut driver, texture.surfaces());
        texture.generate_mipmap(&mut driver)
    }
}
