//! `glGet*` for textures' limits and bindings.

use tilepipe_pipe::TextureKind;

use crate::{Context, gl, query::Value};

impl Context {
    pub(crate) fn query_texture_state(&self, name: u32) -> Option<Value> {
        let caps = &self.device.caps;
        let texture = |kind| self.units.on_active(kind).name();
        Some(match name {
            gl::MAX_TEXTURE_SIZE | gl::MAX_CUBE_MAP_TEXTURE_SIZE => caps.max_texture_size.into(),
            gl::MAX_3D_TEXTURE_SIZE_OES => caps.max_texture_3d_size.into(),
            gl::NUM_COMPRESSED_TEXTURE_FORMATS => 1u32.into(),
            gl::COMPRESSED_TEXTURE_FORMATS => gl::ETC1_RGB8_OES.into(),
            gl::ACTIVE_TEXTURE => Value::from(gl::TEXTURE0 + self.units.active as u32),
            gl::TEXTURE_BINDING_2D => Value::from(texture(TextureKind::D2)),
            gl::TEXTURE_BINDING_3D_OES => Value::from(texture(TextureKind::D3)),
            gl::TEXTURE_BINDING_CUBE_MAP => Value::from(texture(TextureKind::Cube)),
            _ => return None,
        })
    }
}
