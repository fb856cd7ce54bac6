//! `glGet*` for the fixed functions' state and limits.

use super::{
    CLIP_PLANES, FixedFunction, LIGHTS,
    fog::FOG_SOURCES,
    light::{COLOR_CONTROLS, SHADE_MODELS},
    matrix::{STACK_DEPTH, StackName},
    points::SPRITE_ORIGINS,
};
use crate::{
    Context, error::Result, gl, query::Value, state::GlEnum, vertex_array::TEXTURE_COORDS,
};

/// The step of a point's size: vertices snap to as much.
const SIZE_GRANULARITY: f32 = 1.0 / 128.0;

fn either(names: [u32; 2], is_second: bool) -> Value {
    names[usize::from(is_second)].into()
}

impl Context {
    pub(crate) fn query_fixed(&self, name: u32) -> Option<Value> {
        let FixedFunction { transform, lighting, fog, points, color_buffer, .. } = &self.fixed;
        let number = |number: f32| Value::numbers([number]);
        Some(match name {
            gl::MATRIX_MODE => transform.mode.to_gl().into(),
            gl::SHADE_MODEL => either(SHADE_MODELS, lighting.is_flat),
            gl::COLOR_MATERIAL_FACE => lighting.color_material.face.into(),
            gl::COLOR_MATERIAL_PARAMETER => lighting.color_material.mode.into(),
            gl::LIGHT_MODEL_AMBIENT => Value::fractions(lighting.ambient),
            gl::LIGHT_MODEL_LOCAL_VIEWER => lighting.has_local_viewer.into(),
            gl::LIGHT_MODEL_TWO_SIDE => lighting.is_two_sided.into(),
            gl::LIGHT_MODEL_COLOR_CONTROL => either(COLOR_CONTROLS, lighting.has_separate_specular),
            gl::FOG_MODE => fog.mode.to_gl().into(),
            gl::FOG_COORD_SRC => either(FOG_SOURCES, fog.reads_attribute),
            gl::FOG_COLOR => Value::fractions(fog.color),
            gl::FOG_DENSITY => number(fog.density),
            gl::FOG_START => number(fog.start),
            gl::FOG_END => number(fog.end),
            gl::FOG_INDEX => number(fog.index),
            gl::POINT_SIZE => number(points.size),
            gl::POINT_SIZE_MIN => number(points.least_size),
            gl::POINT_SIZE_MAX => number(self.greatest_point_size()),
            gl::POINT_FADE_THRESHOLD_SIZE => number(points.fade_threshold),
            gl::POINT_DISTANCE_ATTENUATION => Value::numbers(points.attenuation),
            gl::POINT_SPRITE_COORD_ORIGIN => either(SPRITE_ORIGINS, points.has_lower_left_origin),
            gl::ALPHA_TEST_FUNC => color_buffer.alpha_func.to_gl().into(),
            gl::ALPHA_TEST_REF => Value::fractions([color_buffer.alpha_reference]),
            gl::LOGIC_OP_MODE => color_buffer.logic_op.into(),
            gl::POINT_SIZE_RANGE => Value::numbers([1, self.device.caps.max_point_size]),
            gl::POINT_SIZE_GRANULARITY => number(SIZE_GRANULARITY),
            gl::MAX_LIGHTS => LIGHTS.into(),
            gl::MAX_CLIP_PLANES => CLIP_PLANES.into(),
            gl::MAX_TEXTURE_UNITS | gl::MAX_TEXTURE_COORDS => TEXTURE_COORDS.into(),
            gl::MAX_MODELVIEW_STACK_DEPTH
            | gl::MAX_PROJECTION_STACK_DEPTH
            | gl::MAX_TEXTURE_STACK_DEPTH => STACK_DEPTH.into(),
            _ => return self.query_matrix(name),
        })
    }

    /// Fails for a capability or query that the active unit lacks, having no texture coordinates.
    pub(crate) fn check_coordinate_state(&self, name: u32) -> Result {
        match name {
            gl::TEXTURE_GEN_S..=gl::TEXTURE_GEN_Q
            | gl::TEXTURE_MATRIX
            | gl::TRANSPOSE_TEXTURE_MATRIX
            | gl::TEXTURE_STACK_DEPTH
            | gl::CURRENT_TEXTURE_COORDS
            | gl::CURRENT_RASTER_TEXTURE_COORDS
                if self.is_desktop() =>
            {
                self.active_coordinates().map(drop)
            }
            _ => Ok(()),
        }
    }

    fn query_matrix(&self, name: u32) -> Option<Value> {
        let stack = self.fixed.matrices.stack(match name {
            gl::MODELVIEW_MATRIX | gl::TRANSPOSE_MODELVIEW_MATRIX | gl::MODELVIEW_STACK_DEPTH => {
                StackName::ModelView
            }
            gl::PROJECTION_MATRIX
            | gl::TRANSPOSE_PROJECTION_MATRIX
            | gl::PROJECTION_STACK_DEPTH => StackName::Projection,
            gl::TEXTURE_MATRIX | gl::TRANSPOSE_TEXTURE_MATRIX | gl::TEXTURE_STACK_DEPTH => {
                StackName::Texture(self.active_coordinates().ok()?)
            }
            _ => return None,
        });
        let matrix = stack.top().value();
        Some(match name {
            gl::MODELVIEW_STACK_DEPTH..=gl::TEXTURE_STACK_DEPTH => stack.depth().into(),
            gl::MODELVIEW_MATRIX..=gl::TEXTURE_MATRIX => Value::numbers(matrix.to_cols_array()),
            _ => Value::numbers(matrix.transpose().to_cols_array()),
        })
    }
}
