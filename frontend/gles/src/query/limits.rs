//! `glGet*` for the limits of shaders, buffers and draws.

use tilepipe_pipe::MAX_ATTRIBUTES;

use super::Value;
use crate::{
    Context, Version,
    buffer::{UNIFORM_BINDINGS, UNIFORM_OFFSET_ALIGNMENT},
    draw::MAX_VERTICES,
    gl,
    program::BINARY_FORMAT,
    texture::UNITS,
};

impl Context {
    pub(super) fn query_limit(&self, name: u32) -> Option<Value> {
        let (caps, limits) = (&self.device.caps, self.limits());
        Some(match name {
            gl::MAX_VIEWPORT_DIMS => Value::numbers([caps.max_texture_size; 2]),
            gl::ALIASED_POINT_SIZE_RANGE => Value::numbers([1, caps.max_point_size]),
            gl::ALIASED_LINE_WIDTH_RANGE => Value::numbers([1, caps.max_line_width]),
            // Not in OpenGL ES, but Mesa answers it, so programs that also run on the desktop ask.
            gl::MAX_CLIP_PLANES => 0u32.into(),
            gl::SUBPIXEL_BITS => 8u32.into(),
            gl::MAX_VERTEX_ATTRIBS => MAX_ATTRIBUTES.into(),
            gl::MAX_VERTEX_UNIFORM_VECTORS | gl::MAX_FRAGMENT_UNIFORM_VECTORS => {
                limits.uniform_vectors.into()
            }
            gl::MAX_VARYING_VECTORS => limits.varying_vectors.into(),
            gl::MAX_TEXTURE_IMAGE_UNITS | gl::MAX_VERTEX_TEXTURE_IMAGE_UNITS => {
                limits.texture_units.into()
            }
            gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS => UNITS.into(),
            gl::NUM_SHADER_BINARY_FORMATS => 0u32.into(),
            gl::SHADER_BINARY_FORMATS => Value::numbers([0; 0]),
            gl::SHADER_COMPILER => true.into(),
            gl::FRAGMENT_SHADER_DISCARDS_SAMPLES_EXT if !self.is_desktop() => false.into(),
            _ if !self.has_es3() => return None,
            gl::MAX_ELEMENTS_INDICES | gl::MAX_ELEMENTS_VERTICES => MAX_VERTICES.into(),
            // One stream holds all contexts' work, so `glWaitSync` never has to wait.
            gl::MAX_SERVER_WAIT_TIMEOUT => 0u32.into(),
            gl::MAX_VERTEX_UNIFORM_COMPONENTS | gl::MAX_FRAGMENT_UNIFORM_COMPONENTS => {
                (4 * limits.uniform_vectors).into()
            }
            gl::MAX_VARYING_COMPONENTS => (4 * limits.varying_vectors).into(),
            _ => return self.query_es3_limit(name).filter(|_| self.version == Version::Es3),
        })
    }

    fn query_es3_limit(&self, name: u32) -> Option<Value> {
        let limits = self.limits();
        let uniform_words = 4 * limits.uniform_vectors;
        Some(match name {
            gl::MAJOR_VERSION => 3u32.into(),
            gl::MINOR_VERSION => 0u32.into(),
            gl::NUM_EXTENSIONS => self.extensions().names.len().into(),
            gl::MAX_ELEMENT_INDEX => Value::wide(u32::MAX.into()),
            gl::NUM_PROGRAM_BINARY_FORMATS => 1u32.into(),
            gl::PROGRAM_BINARY_FORMATS => BINARY_FORMAT.into(),
            gl::MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS
            | gl::MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS => {
                (uniform_words + limits.uniform_blocks * limits.uniform_block_bytes / 4).into()
            }
            gl::MAX_VERTEX_OUTPUT_COMPONENTS | gl::MAX_FRAGMENT_INPUT_COMPONENTS => {
                (4 * limits.varying_vectors).into()
            }
            gl::MAX_VERTEX_UNIFORM_BLOCKS | gl::MAX_FRAGMENT_UNIFORM_BLOCKS => {
                limits.uniform_blocks.into()
            }
            gl::MAX_COMBINED_UNIFORM_BLOCKS => limits.combined_uniform_blocks.into(),
            gl::MAX_UNIFORM_BLOCK_SIZE => limits.uniform_block_bytes.into(),
            gl::MAX_UNIFORM_BUFFER_BINDINGS => UNIFORM_BINDINGS.into(),
            gl::UNIFORM_BUFFER_OFFSET_ALIGNMENT => UNIFORM_OFFSET_ALIGNMENT.into(),
            gl::MIN_PROGRAM_TEXEL_OFFSET => Value::numbers([limits.texel_offsets[0]]),
            gl::MAX_PROGRAM_TEXEL_OFFSET => Value::numbers([limits.texel_offsets[1]]),
            gl::MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS => {
                limits.feedback_interleaved_components.into()
            }
            gl::MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS => limits.feedback_buffers.into(),
            gl::MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS => {
                limits.feedback_separate_components.into()
            }
            _ => return None,
        })
    }
}
