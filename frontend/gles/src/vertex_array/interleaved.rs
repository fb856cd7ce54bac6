//! `glInterleavedArrays`.

use crate::{
    Context,
    abi::In,
    error::{Result, invalid_enum, unsigned},
    gl,
};

/// The texture coordinates, colour components, normal components and coordinates of a format,
/// which lie in that order.
fn sizes(format: u32) -> Result<[i32; 4]> {
    Ok(match format {
        gl::V2F => [0, 0, 0, 2],
        gl::V3F => [0, 0, 0, 3],
        gl::C4UB_V2F => [0, 4, 0, 2],
        gl::C4UB_V3F => [0, 4, 0, 3],
        gl::C3F_V3F => [0, 3, 0, 3],
        gl::N3F_V3F => [0, 0, 3, 3],
        gl::C4F_N3F_V3F => [0, 4, 3, 3],
        gl::T2F_V3F => [2, 0, 0, 3],
        gl::T4F_V4F => [4, 0, 0, 4],
        gl::T2F_C4UB_V3F => [2, 4, 0, 3],
        gl::T2F_C3F_V3F => [2, 3, 0, 3],
        gl::T2F_N3F_V3F => [2, 0, 3, 3],
        gl::T2F_C4F_N3F_V3F => [2, 4, 3, 3],
        gl::T4F_C4F_N3F_V4F => [4, 4, 3, 4],
        _ => return Err(invalid_enum("unknown format of interleaved arrays")),
    })
}

impl Context {
    pub(crate) fn interleaved_arrays(&mut self, format: u32, stride: i32, start: In<u8>) -> Result {
        unsigned::<u32, _>(stride)?;
        let [texture, color, normal, position] = sizes(format)?;
        let (color_type, color_bytes) = match format {
            gl::C4UB_V2F | gl::C4UB_V3F | gl::T2F_C4UB_V3F => (gl::UNSIGNED_BYTE, color),
            _ => (gl::FLOAT, 4 * color),
        };
        let color_at = 4 * texture;
        let normal_at = color_at + color_bytes;
        let position_at = normal_at + 4 * normal;
        let stride = if stride == 0 { position_at + 4 * position } else { stride };
        let advance = if self.arrays.array_buffer.is_some() { In::offset_by } else { In::skip };
        let at = |offset: i32| advance(start, offset as usize);

        if texture > 0 {
            self.tex_coord_pointer(texture, gl::FLOAT, stride, start)?;
        }
        if color > 0 {
            self.color_pointer(color, color_type, stride, at(color_at))?;
        }
        if normal > 0 {
            self.normal_pointer(gl::FLOAT, stride, at(normal_at))?;
        }
        self.vertex_pointer(position, gl::FLOAT, stride, at(position_at))?;
        let switches = [
            (gl::TEXTURE_COORD_ARRAY, texture > 0),
            (gl::COLOR_ARRAY, color > 0),
            (gl::NORMAL_ARRAY, normal > 0),
            (gl::VERTEX_ARRAY, true),
            (gl::SECONDARY_COLOR_ARRAY, false),
            (gl::FOG_COORD_ARRAY, false),
            (gl::INDEX_ARRAY, false),
            (gl::EDGE_FLAG_ARRAY, false),
        ];
        switches.into_iter().try_for_each(|(array, on)| self.set_client_state(array, on))
    }
}
