//! Texture units, and the commands that name, bind and configure textures.

mod compressed;
mod copy;
mod enums;
mod extensions;
mod format;
mod object;
mod pixel_store;
mod query;
mod sampler;
mod upload;

pub(crate) use extensions::is_backed;
pub(crate) use format::{ClientFormat, TexelFormat, swap_red_and_blue};
pub(crate) use object::{ImageKey, Texture};
pub(crate) use pixel_store::{PixelStore, PixelStores};
pub(crate) use sampler::SamplerObject;
use tilepipe_pipe::{Filter, MAX_SAMPLERS, TextureKind, Wrap};

use crate::{
    Context,
    abi::{In, Out},
    draw::Dirty,
    error::{BAD_PARAMETER, BAD_TARGET, Result, invalid_enum, invalid_operation, invalid_value},
    gl,
    names::Shared,
    query::Value,
    state::GlEnum,
};

/// `GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS`.
pub(crate) const UNITS: usize = MAX_SAMPLERS;

const MIN_FILTERS: [(u32, Filter, Option<Filter>); 6] = [
    (gl::NEAREST, Filter::Nearest, None),
    (gl::LINEAR, Filter::Linear, None),
    (gl::NEAREST_MIPMAP_NEAREST, Filter::Nearest, Some(Filter::Nearest)),
    (gl::LINEAR_MIPMAP_NEAREST, Filter::Linear, Some(Filter::Nearest)),
    (gl::NEAREST_MIPMAP_LINEAR, Filter::Nearest, Some(Filter::Linear)),
    (gl::LINEAR_MIPMAP_LINEAR, Filter::Linear, Some(Filter::Linear)),
];

/// What each unit has bound, by kind.
pub(crate) struct TextureUnits {
    pub active: usize,
    bound: [[Option<Shared<Texture>>; TextureKind::ALL.len()]; UNITS],
    /// Texture 0 of each kind.
    defaults: [Shared<Texture>; TextureKind::ALL.len()],
}

impl Default for TextureUnits {
    fn default() -> Self {
        let defaults = TextureKind::ALL.map(|kind| Shared::new(0, Texture::new(kind)));
        Self { active: 0, bound: Default::default(), defaults }
    }
}

impl TextureUnits {
    pub fn get(&self, unit: usize, kind: TextureKind) -> &Shared<Texture> {
        self.bound[unit][kind as usize].as_ref().unwrap_or(&self.defaults[kind as usize])
    }

    pub fn on_active(&self, kind: TextureKind) -> &Shared<Texture> {
        self.get(self.active, kind)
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

/// The same for a 3D command.
pub(crate) fn target_3d(target: u32) -> Result<(TextureKind, u8)> {
    BAD_TARGET.unless(target == gl::TEXTURE_3D_OES).map(|()| (TextureKind::D3, 0))
}

impl Context {
    pub(crate) fn max_texture_size(&self, kind: TextureKind) -> u32 {
        let caps = &self.device.caps;
        match kind {
            TextureKind::D3 | TextureKind::D2Array => caps.max_texture_3d_size,
            TextureKind::D2 | TextureKind::Cube => caps.max_texture_size,
        }
    }

    pub(crate) fn image_key(
        &self,
        (kind, face): (TextureKind, u8),
        level: i32,
    ) -> Result<ImageKey> {
        let last = self.max_texture_size(kind).checked_ilog2().ok_or(BAD_TARGET)? as i32;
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
        self.dirty |= Dirty::TEXTURES | Dirty::FRAMEBUFFER;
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
        let kind = TextureKind::from_gl(target)?;
        let create = || Shared::new(name, Texture::new(kind));
        let texture =
            (name != 0).then(|| self.shared.textures.lock().get_or_create(name, create).clone());
        invalid_operation("the texture was first bound to another target")
            .unless(texture.as_ref().is_none_or(|texture| texture.lock().kind == kind))?;
        self.units.bound[self.units.active][kind as usize] = texture;
        self.dirty |= Dirty::TEXTURES;
        Ok(())
    }

    pub(crate) fn generate_mipmap(&mut self, target: u32) -> Result {
        let texture = self.units.on_active(TextureKind::from_gl(target)?);
        let mut driver = self.device.lock()?;
        self.resolve_for_use(&mut driver, texture.lock().surfaces());
        texture.lock().generate_mipmap(&mut driver)
    }

    pub(crate) fn tex_parameteri(&mut self, target: u32, name: u32, value: i32) -> Result {
        let mut texture = self.units.on_active(TextureKind::from_gl(target)?).lock();
        let (sampler, value) = (&mut texture.sampler, value as u32);
        match name {
            gl::TEXTURE_WRAP_S => sampler.wrap[0] = Wrap::from_gl(value)?,
            gl::TEXTURE_WRAP_T => sampler.wrap[1] = Wrap::from_gl(value)?,
            gl::TEXTURE_WRAP_R_OES => sampler.wrap[2] = Wrap::from_gl(value)?,
            gl::TEXTURE_MAG_FILTER => sampler.mag = Filter::from_gl(value)?,
            gl::TEXTURE_MIN_FILTER => {
                let filter = MIN_FILTERS.into_iter().find(|filter| filter.0 == value);
                (_, sampler.min, sampler.mip) = filter.ok_or(invalid_enum("unknown filter"))?;
            }
            _ if self.language.is_desktop() => texture.set_desktop_parameter(name, value)?,
            _ => return Err(BAD_PARAMETER),
        }
        self.dirty |= Dirty::TEXTURES;
        Ok(())
    }

    pub(crate) fn tex_parameterf(&mut self, target: u32, name: u32, value: f32) -> Result {
        self.tex_parameteri(target, name, value.round() as i32)
    }

    pub(crate) fn tex_parameteriv(&mut self, target: u32, name: u32, value: In<i32>) -> Result {
        self.tex_parameteri(target, name, value.get(0).unwrap_or_default())
    }

    pub(crate) fn tex_parameterfv(&mut self, target: u32, name: u32, value: In<f32>) -> Result {
        self.tex_parameterf(target, name, value.get(0).unwrap_or_default())
    }

    fn texture_parameter(&self, target: u32, name: u32) -> Result<Value> {
        let sampler = self.units.on_active(TextureKind::from_gl(target)?).lock().sampler;
        Ok(Value::from(match name {
            gl::TEXTURE_WRAP_S => sampler.wrap[0].to_gl(),
            gl::TEXTURE_WRAP_T => sampler.wrap[1].to_gl(),
            gl::TEXTURE_WRAP_R_OES => sampler.wrap[2].to_gl(),
            gl::TEXTURE_MAG_FILTER => sampler.mag.to_gl(),
            gl::TEXTURE_MIN_FILTER => MIN_FILTERS
                .into_iter()
                .find(|&(_, min, mip)| (min, mip) == (sampler.min, sampler.mip))
                .map_or(gl::NONE, |filter| filter.0),
            _ => return Err(BAD_PARAMETER),
        }))
    }

    pub(crate) fn get_tex_parameterfv(&mut self, target: u32, name: u32, out: Out<f32>) -> Result {
        self.texture_parameter(target, name).map(|value| value.write_floats(out))
    }

    pub(crate) fn get_tex_parameteriv(&mut self, target: u32, name: u32, out: Out<i32>) -> Result {
        self.texture_parameter(target, name).map(|value| value.write_integers(out))
    }
}
