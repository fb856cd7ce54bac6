//! The state that the linker turns into code around any shader, generated or not.

use tilepipe_pipe::{CompareFunc, ir::math::saturate};

use super::{FixedFunction, bit_set, change, index_from};
use crate::{
    Context,
    draw::Dirty,
    error::{Result, invalid_enum},
    gl,
    state::GlEnum,
};

/// The part of `GL_COLOR_BUFFER_BIT` that is shader code.
#[derive(Clone)]
pub(super) struct ColorBuffer {
    pub has_alpha_test: bool,
    pub alpha_func: CompareFunc,
    pub alpha_reference: f32,
    pub has_logic_op: bool,
    pub has_index_logic_op: bool,
    pub logic_op: u32,
}

impl Default for ColorBuffer {
    fn default() -> Self {
        Self {
            has_alpha_test: false,
            alpha_func: CompareFunc::Always,
            alpha_reference: 0.0,
            has_logic_op: false,
            has_index_logic_op: false,
            logic_op: gl::COPY,
        }
    }
}

impl FixedFunction {
    /// `None` if every fragment passes.
    pub fn alpha_test(&self) -> Option<CompareFunc> {
        let ColorBuffer { has_alpha_test, alpha_func, .. } = self.color_buffer;
        (has_alpha_test && alpha_func != CompareFunc::Always).then_some(alpha_func)
    }

    /// The operation that takes the place of blending, counted from `GL_CLEAR`.
    pub fn logic_op(&self) -> Option<u8> {
        self.color_buffer.has_logic_op.then_some((self.color_buffer.logic_op - gl::CLEAR) as u8)
    }

    /// A bit for each plane that clips.
    pub fn clip_planes(&self) -> u8 {
        bit_set(self.transform.clips.into_iter())
    }

    pub fn is_flat(&self) -> bool {
        self.lighting.is_flat
    }

    /// Whether back faces take the back colours.
    pub fn is_two_sided(&self, has_vertex_shader: bool) -> bool {
        match has_vertex_shader {
            true => self.shader_is_two_sided,
            false => self.lighting.is_enabled && self.lighting.is_two_sided,
        }
    }

    /// A bit for each set of texture coordinates that a point's own replace.
    pub fn sprite_units(&self) -> u8 {
        if self.points.is_sprite { bit_set(self.points.replaces.into_iter()) } else { 0 }
    }

    /// The planes that clip, in eye coordinates.
    pub fn enabled_clip_planes(&self) -> impl Iterator<Item = [f32; 4]> {
        let planes = self.transform.planes.into_iter().zip(self.transform.clips);
        planes.filter_map(|(plane, clips)| clips.then_some(plane))
    }

    /// Whether the fog coordinate stands in for the distance from the eye.
    pub fn reads_fog_coord(&self) -> bool {
        self.fog.reads_attribute
    }

    pub fn is_lit(&self) -> bool {
        self.lighting.is_enabled
    }
}

impl Context {
    pub(crate) fn alpha_func(&mut self, func: u32, reference: f32) -> Result {
        let state = &mut self.fixed.color_buffer;
        self.dirty |= change(&mut state.alpha_func, CompareFunc::from_gl(func)?, Dirty::SHADER_KEY);
        self.dirty |= change(&mut state.alpha_reference, saturate(reference), Dirty::BUILT_INS);
        Ok(())
    }

    pub(crate) fn logic_op(&mut self, op: u32) -> Result {
        index_from(gl::CLEAR, 16, op).ok_or(invalid_enum("unknown logic operation"))?;
        self.dirty |= change(&mut self.fixed.color_buffer.logic_op, op, Dirty::SHADER_KEY);
        Ok(())
    }
}
