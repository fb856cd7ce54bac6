//! `glTexParameter*` and `glGetTexParameter*`, and priorities.

use tilepipe_pipe::{Channel, Wrap};

use super::{TexTarget, Texture, sampler::whole};
use crate::{
    Context, Version,
    abi::{In, Out},
    draw::Dirty,
    error::{BAD_PARAMETER, Result, invalid_enum, invalid_operation, invalid_value, unsigned},
    gl,
    query::Value,
    state::GlEnum,
};

/// A rectangle texture has one level, and does not repeat.
fn check_rectangle(name: u32, value: u32) -> Result {
    match name {
        gl::TEXTURE_BASE_LEVEL => {
            invalid_operation("a rectangle texture has one level").unless(value == 0)
        }
        gl::TEXTURE_MIN_FILTER => invalid_enum("a rectangle texture has no mipmap")
            .unless(matches!(value, gl::NEAREST | gl::LINEAR)),
        gl::TEXTURE_WRAP_S | gl::TEXTURE_WRAP_T | gl::TEXTURE_WRAP_R => {
            let repeats = matches!(Wrap::from_gl(value)?, Wrap::Repeat | Wrap::MirroredRepeat);
            invalid_enum("a rectangle texture cannot repeat").unless(!repeats)
        }
        _ => Ok(()),
    }
}

fn priority(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) }
}

impl Context {
    fn set_texture_state(&self, texture: &mut Texture, name: u32, value: f64) -> Result {
        let (is_es3, enumerant) = (self.has_es3(), whole(value) as u32);
        if texture.target == TexTarget::Rectangle {
            check_rectangle(name, enumerant)?;
        }
        match name {
            gl::TEXTURE_BASE_LEVEL if is_es3 => texture.base_level = unsigned(whole(value))?,
            gl::TEXTURE_MAX_LEVEL if is_es3 => texture.max_level = unsigned(whole(value))?,
            gl::TEXTURE_SWIZZLE_R..=gl::TEXTURE_SWIZZLE_A if self.version == Version::Es3 => {
                texture.swizzle[(name - gl::TEXTURE_SWIZZLE_R) as usize] =
                    Channel::from_gl(enumerant)?;
            }
            _ if !self.is_desktop() => self.set_sampler_state(&mut texture.sampler, name, value)?,
            // Later versions refuse one number for a colour, but Mesa takes it.
            gl::TEXTURE_BORDER_COLOR => texture.sampler.border = [value as f32, 0.0, 0.0, 0.0],
            gl::TEXTURE_LOD_BIAS => texture.sampler.lod_bias = value as f32,
            gl::TEXTURE_PRIORITY => texture.priority = priority(value as f32),
            gl::GENERATE_MIPMAP => texture.generates_mipmap = value != 0.0,
            gl::DEPTH_TEXTURE_MODE => {
                invalid_enum("unknown depth texture mode").unless(matches!(
                    enumerant,
                    gl::LUMINANCE | gl::INTENSITY | gl::ALPHA | gl::RED
                ))?;
                texture.depth_mode = enumerant;
            }
            _ => self.set_sampler_state(&mut texture.sampler, name, value)?,
        }
        Ok(())
    }

    fn set_texture_parameter(&mut self, target: u32, name: u32, value: f64) -> Result {
        let texture = self.units.on_active(self.bind_point(target)?);
        self.set_texture_state(&mut texture.lock(), name, value)?;
        // The range of levels decides whether an attached image may be drawn to.
        if matches!(name, gl::TEXTURE_BASE_LEVEL | gl::TEXTURE_MAX_LEVEL) {
            self.dirty |= Dirty::FRAMEBUFFER;
        }
        self.note_texture_change();
        Ok(())
    }

    fn set_border_color(&mut self, target: u32, channel: impl FnMut(usize) -> f32) -> Result {
        let texture = self.units.on_active(self.bind_point(target)?);
        BAD_PARAMETER.unless(self.is_desktop())?;
        texture.lock().sampler.border = std::array::from_fn(channel);
        self.dirty |= Dirty::TEXTURES;
        Ok(())
    }

    pub(crate) fn tex_parameteri(&mut self, target: u32, name: u32, value: i32) -> Result {
        self.set_texture_parameter(target, name, value.into())
    }

    pub(crate) fn tex_parameterf(&mut self, target: u32, name: u32, value: f32) -> Result {
        self.set_texture_parameter(target, name, value.into())
    }

    pub(crate) fn tex_parameteriv(&mut self, target: u32, name: u32, values: In<i32>) -> Result {
        let value = |index| values.get(index).unwrap_or_default();
        match name {
            gl::TEXTURE_BORDER_COLOR => {
                self.set_border_color(target, |at| value(at) as f32 / i32::MAX as f32)
            }
            _ => self.tex_parameteri(target, name, value(0)),
        }
    }

    pub(crate) fn tex_parameterfv(&mut self, target: u32, name: u32, values: In<f32>) -> Result {
        let value = |index| values.get(index).unwrap_or_default();
        match name {
            gl::TEXTURE_BORDER_COLOR => self.set_border_color(target, value),
            _ => self.tex_parameterf(target, name, value(0)),
        }
    }

    fn texture_parameter(&self, target: u32, name: u32) -> Result<Value> {
        let texture = self.units.on_active(self.bind_point(target)?).lock();
        let is_desktop = self.is_desktop();
        Ok(match name {
            _ if !self.has_es3() => return self.sampler_state(&texture.sampler, name),
            gl::TEXTURE_BASE_LEVEL => texture.base_level.into(),
            gl::TEXTURE_MAX_LEVEL => texture.max_level.into(),
            gl::TEXTURE_BORDER_COLOR if is_desktop => Value::fractions(texture.sampler.border),
            gl::TEXTURE_LOD_BIAS if is_desktop => Value::numbers([texture.sampler.lod_bias]),
            gl::TEXTURE_PRIORITY if is_desktop => Value::fractions([texture.priority]),
            gl::TEXTURE_RESIDENT if is_desktop => true.into(),
            gl::GENERATE_MIPMAP if is_desktop => texture.generates_mipmap.into(),
            gl::DEPTH_TEXTURE_MODE if is_desktop => texture.depth_mode.into(),
            _ if is_desktop => return self.sampler_state(&texture.sampler, name),
            gl::TEXTURE_SWIZZLE_R..=gl::TEXTURE_SWIZZLE_A => {
                texture.swizzle[(name - gl::TEXTURE_SWIZZLE_R) as usize].to_gl().into()
            }
            gl::TEXTURE_IMMUTABLE_FORMAT => texture.immutable_levels.is_some().into(),
            gl::TEXTURE_IMMUTABLE_LEVELS => Value::numbers([texture.immutable_levels.unwrap_or(0)]),
            _ => return self.sampler_state(&texture.sampler, name),
        })
    }

    pub(crate) fn get_tex_parameterfv(&mut self, target: u32, name: u32, out: Out<f32>) -> Result {
        self.texture_parameter(target, name).map(|value| value.write_floats(out))
    }

    pub(crate) fn get_tex_parameteriv(&mut self, target: u32, name: u32, out: Out<i32>) -> Result {
        self.texture_parameter(target, name).map(|value| value.write_integers(out))
    }

    pub(crate) fn prioritize_textures(
        &mut self,
        count: i32,
        names: In<u32>,
        priorities: In<f32>,
    ) -> Result {
        let count = unsigned(count)?;
        for (name, value) in names.take(count).zip(priorities.take(count)) {
            let texture = self.shared.textures.lock().get(name).cloned();
            texture.inspect(|texture| texture.lock().priority = priority(value));
        }
        Ok(())
    }

    /// Every texture is resident, in which case the array is not written.
    pub(crate) fn are_textures_resident(
        &mut self,
        count: i32,
        names: In<u32>,
        _residences: Out<u8>,
    ) -> Result<bool> {
        let textures = self.shared.textures.lock();
        invalid_value("a name is not that of a texture")
            .unless(names.take(unsigned(count)?).all(|name| textures.get(name).is_some()))?;
        Ok(true)
    }
}
