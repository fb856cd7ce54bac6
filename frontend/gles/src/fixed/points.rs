//! The size of points, and sprites.

use super::{
    KEY_AND_VALUES,
    arguments::{Arguments, setters},
    change,
    light::NO_ATTENUATION,
};
use crate::{
    Context,
    draw::Dirty,
    error::{BAD_PARAMETER, Result, invalid_value},
    gl,
    vertex_array::TEXTURE_COORDS,
};

pub(super) const SPRITE_ORIGINS: [u32; 2] = [gl::UPPER_LEFT, gl::LOWER_LEFT];

/// The state of `GL_POINT_BIT`.
#[derive(Clone)]
pub(crate) struct Points {
    pub size: f32,
    pub least_size: f32,
    /// Until it is set, the device's limit.
    greatest_size: Option<f32>,
    /// Only kept: fading is optional.
    pub fade_threshold: f32,
    /// Constant, linear and quadratic.
    pub attenuation: [f32; 3],
    pub is_smooth: bool,
    pub is_sprite: bool,
    pub has_lower_left_origin: bool,
    /// `GL_VERTEX_PROGRAM_POINT_SIZE`, which only `GL_ENABLE_BIT` saves.
    pub is_sized_by_shader: bool,
    /// `GL_COORD_REPLACE`.
    pub replaces: [bool; TEXTURE_COORDS],
}

impl Default for Points {
    fn default() -> Self {
        Self {
            size: 1.0,
            least_size: 0.0,
            greatest_size: None,
            fade_threshold: 1.0,
            attenuation: NO_ATTENUATION,
            is_smooth: false,
            is_sprite: false,
            has_lower_left_origin: false,
            is_sized_by_shader: false,
            replaces: Default::default(),
        }
    }
}

impl Points {
    pub fn is_attenuated(&self) -> bool {
        self.attenuation != NO_ATTENUATION
    }
}

impl Context {
    setters! { set_point_parameter(name):
        point_parameterf point_parameterfv point_parameteri point_parameteriv
    }

    pub(super) fn greatest_point_size(&self) -> f32 {
        self.fixed.points.greatest_size.unwrap_or(self.device.caps.max_point_size as f32)
    }

    /// The size of a point that neither distance nor a shader sizes.
    pub(super) fn clamped_point_size(&self) -> f32 {
        let points = &self.fixed.points;
        points.size.max(points.least_size).min(self.greatest_point_size())
    }

    pub(crate) fn point_size(&mut self, size: f32) -> Result {
        invalid_value("the size is not positive").unless(size > 0.0)?;
        self.dirty |= change(&mut self.fixed.points.size, size, Dirty::BUILT_INS);
        Ok(())
    }

    fn set_point_parameter(&mut self, name: u32, values: Arguments) -> Result {
        let points = &mut self.fixed.points;
        self.dirty |= match name {
            gl::POINT_SIZE_MIN => {
                change(&mut points.least_size, values.non_negative()?, Dirty::BUILT_INS)
            }
            gl::POINT_SIZE_MAX => {
                change(&mut points.greatest_size, Some(values.non_negative()?), Dirty::BUILT_INS)
            }
            gl::POINT_FADE_THRESHOLD_SIZE => {
                change(&mut points.fade_threshold, values.non_negative()?, Dirty::BUILT_INS)
            }
            gl::POINT_DISTANCE_ATTENUATION => {
                change(&mut points.attenuation, values.vector()?, KEY_AND_VALUES)
            }
            gl::POINT_SPRITE_COORD_ORIGIN => {
                let is_lower = values.is_second_of(SPRITE_ORIGINS)?;
                let is_lower = is_lower.ok_or(invalid_value("unknown origin"))?;
                change(&mut points.has_lower_left_origin, is_lower, Dirty::SHADER_KEY)
            }
            _ => return Err(BAD_PARAMETER),
        };
        Ok(())
    }
}
