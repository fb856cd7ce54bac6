//! `glGet*` for textures' limits and bindings.

use tilepipe_pipe::Sampler;

use super::{TexTarget, TexelFormat, sampler::MAX_LOD_BIAS};
use crate::{Context, gl, names::Shared, query::Value};

impl Context {
    pub(crate) fn query_texture_state(&self, name: u32) -> Option<Value> {
        let (caps, units) = (&self.device.caps, &self.units);
        let texture = |target| Value::from(units.on_active(target).name());
        Some(match name {
            gl::MAX_TEXTURE_SIZE | gl::MAX_CUBE_MAP_TEXTURE_SIZE => caps.max_texture_size.into(),
            gl::MAX_3D_TEXTURE_SIZE => caps.max_texture_3d_size.into(),
            gl::MAX_TEXTURE_MAX_ANISOTROPY_EXT if self.has_anisotropy() => {
                Value::numbers([Sampler::MAX_ANISOTROPY])
            }
            gl::NUM_COMPRESSED_TEXTURE_FORMATS => self.compressed_formats().count().into(),
            gl::COMPRESSED_TEXTURE_FORMATS => {
                Value::numbers(self.compressed_formats().map(TexelFormat::name))
            }
            gl::ACTIVE_TEXTURE => Value::from(gl::TEXTURE0 + units.active as u32),
            gl::TEXTURE_BINDING_2D => texture(TexTarget::D2),
            gl::TEXTURE_BINDING_3D => texture(TexTarget::D3),
            gl::TEXTURE_BINDING_CUBE_MAP => texture(TexTarget::Cube),
            _ if !self.has_es3() => return None,
            gl::MAX_TEXTURE_LOD_BIAS => Value::numbers([MAX_LOD_BIAS]),
            gl::TEXTURE_BINDING_1D if self.is_desktop() => texture(TexTarget::D1),
            gl::TEXTURE_BINDING_RECTANGLE_ARB if self.is_desktop() => texture(TexTarget::Rectangle),
            gl::MAX_RECTANGLE_TEXTURE_SIZE_ARB if self.is_desktop() => caps.max_texture_size.into(),
            _ if self.is_desktop() => return None,
            gl::TEXTURE_BINDING_2D_ARRAY => texture(TexTarget::D2Array),
            gl::SAMPLER_BINDING => Shared::name_or_zero(&units.samplers[units.active]).into(),
            gl::MAX_ARRAY_TEXTURE_LAYERS => caps.max_texture_3d_size.into(),
            _ => return None,
        })
    }
}
