//! `glTexParameter*` and `glGetTexParameter*`.

use tilepipe_pipe::Channel;

use super::{Texture, sampler::whole};
use crate::{
    Context,
    abi::{In, Out},
    draw::Dirty,
    error::{BAD_PARAMETER, Result, unsigned},
    gl,
    query::Value,
    state::GlEnum,
};

impl Context {
    fn set_texture_state(&self, texture: &mut Texture, name: u32, value: f64) -> Result {
        let is_es3 = self.has_es3();
        match name {
            gl::TEXTURE_BASE_LEVEL if is_es3 => texture.base_level = unsigned(whole(value))?,
            gl::TEXTURE_MAX_LEVEL if is_es3 => texture.max_level = unsigned(whole(value))?,
            gl::TEXTURE_SWIZZLE_R..=gl::TEXTURE_SWIZZLE_A if is_es3 => {
                let channel = Channel::from_gl(whole(value) as u32)?;
                texture.swizzle[(name - gl::TEXTURE_SWIZZLE_R) as usize] = channel;
            }
            _ => match self.set_sampler_state(&mut texture.sampler, name, value) {
                Err(BAD_PARAMETER) if self.language.is_desktop() => {
                    texture.set_desktop_parameter(name, whole(value) as u32)?;
                }
                outcome => outcome?,
            },
        }
        Ok(())
    }

    fn set_texture_parameter(&mut self, target: u32, name: u32, value: f64) -> Result {
        let texture = self.units.on_active(self.bind_point(target)?);
        self.set_texture_state(&mut texture.lock(), name, value)?;
        // The range of levels decides whether an attached image may be drawn to.
        let is_range = matches!(name, gl::TEXTURE_BASE_LEVEL | gl::TEXTURE_MAX_LEVEL);
        if is_range {
            self.dirty |= Dirty::FRAMEBUFFER;
        }
        self.note_texture_change();
        Ok(())
    }

    pub(crate) fn tex_parameteri(&mut self, target: u32, name: u32, value: i32) -> Result {
        self.set_texture_parameter(target, name, value.into())
    }

    pub(crate) fn tex_parameterf(&mut self, target: u32, name: u32, value: f32) -> Result {
        self.set_texture_parameter(target, name, value.into())
    }

    pub(crate) fn tex_parameteriv(&mut self, target: u32, name: u32, value: In<i32>) -> Result {
        self.tex_parameteri(target, name, value.get(0).unwrap_or_default())
    }

    pub(crate) fn tex_parameterfv(&mut self, target: u32, name: u32, value: In<f32>) -> Result {
        self.tex_parameterf(target, name, value.get(0).unwrap_or_default())
    }

    fn texture_parameter(&self, target: u32, name: u32) -> Result<Value> {
        let texture = self.units.on_active(self.bind_point(target)?).lock();
        Ok(match name {
            _ if !self.has_es3() => return self.sampler_state(&texture.sampler, name),
            gl::TEXTURE_BASE_LEVEL => texture.base_level.into(),
            gl::TEXTURE_MAX_LEVEL => texture.max_level.into(),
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
}
