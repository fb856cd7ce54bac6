//! Lights and the lighting model.

use glam::{Vec3, Vec4};

use super::{
    KEY_AND_VALUES, LIGHTS,
    arguments::{Arguments, getters, setters},
    change, index_from,
    material::{ColorMaterial, Material},
};
use crate::{
    Context,
    draw::Dirty,
    error::{BAD_PARAMETER, Result, invalid_enum},
    gl,
    query::Value,
};

pub(super) const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
pub(super) const DARK_GREY: [f32; 4] = [0.2, 0.2, 0.2, 1.0];
/// The greatest shininess and spot exponent.
pub(super) const MAX_EXPONENT: f32 = 128.0;
pub(super) const NO_ATTENUATION: [f32; 3] = [1.0, 0.0, 0.0];
/// The cutoff of a light that shines all round.
const NO_CUTOFF: f32 = 180.0;

pub(super) const SHADE_MODELS: [u32; 2] = [gl::SMOOTH, gl::FLAT];
pub(super) const COLOR_CONTROLS: [u32; 2] = [gl::SINGLE_COLOR, gl::SEPARATE_SPECULAR_COLOR];

/// Its position and direction are in eye coordinates.
#[derive(Clone, Copy)]
pub(super) struct Light {
    pub is_enabled: bool,
    pub ambient: [f32; 4],
    pub diffuse: [f32; 4],
    pub specular: [f32; 4],
    pub position: Vec4,
    pub spot_direction: Vec3,
    pub spot_exponent: f32,
    pub spot_cutoff: f32,
    /// Constant, linear and quadratic.
    pub attenuation: [f32; 3],
}

impl Light {
    fn new(color: [f32; 4]) -> Self {
        Self {
            is_enabled: false,
            ambient: BLACK,
            diffuse: color,
            specular: color,
            position: Vec4::Z,
            spot_direction: Vec3::NEG_Z,
            spot_exponent: 0.0,
            spot_cutoff: NO_CUTOFF,
            attenuation: NO_ATTENUATION,
        }
    }

    pub fn is_local(&self) -> bool {
        self.position.w != 0.0
    }

    pub fn is_spot(&self) -> bool {
        self.spot_cutoff != NO_CUTOFF
    }

    pub fn is_attenuated(&self) -> bool {
        self.is_local() && self.attenuation != NO_ATTENUATION
    }

    /// Whether it is equally strong at all vertices.
    pub fn is_even(&self) -> bool {
        !self.is_spot() && !self.is_attenuated()
    }
}

/// The state of `GL_LIGHTING_BIT`.
#[derive(Clone)]
pub(super) struct Lighting {
    pub is_enabled: bool,
    pub is_flat: bool,
    pub lights: [Light; LIGHTS],
    pub ambient: [f32; 4],
    pub has_local_viewer: bool,
    pub is_two_sided: bool,
    pub has_separate_specular: bool,
    /// Front and back. A colour that follows the current one is stale here.
    pub materials: [Material; 2],
    pub tracks_color: bool,
    pub color_material: ColorMaterial,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            is_enabled: false,
            is_flat: false,
            lights: std::array::from_fn(|it| Light::new(if it == 0 { [1.0; 4] } else { BLACK })),
            ambient: DARK_GREY,
            has_local_viewer: false,
            is_two_sided: false,
            has_separate_specular: false,
            materials: Default::default(),
            tracks_color: false,
            color_material: ColorMaterial::default(),
        }
    }
}

fn light_index(name: u32) -> Result<usize> {
    index_from(gl::LIGHT0, LIGHTS, name).ok_or(invalid_enum("there is no such light"))
}

impl Context {
    setters! { set_light(light, name): lightf lightfv lighti lightiv }
    getters! { get_light: get_lightfv get_lightiv }
    setters! { set_light_model(name): light_modelf light_modelfv light_modeli light_modeliv }

    fn set_light(&mut self, light: u32, name: u32, values: Arguments) -> Result {
        let light = &mut self.fixed.lighting.lights[light_index(light)?];
        let model_view = self.fixed.matrices.model_view().value();
        self.dirty |= match name {
            gl::AMBIENT => change(&mut light.ambient, values.color()?, KEY_AND_VALUES),
            gl::DIFFUSE => change(&mut light.diffuse, values.color()?, Dirty::BUILT_INS),
            gl::SPECULAR => change(&mut light.specular, values.color()?, KEY_AND_VALUES),
            gl::POSITION => {
                let position = model_view * Vec4::from(values.vector::<4>()?);
                change(&mut light.position, position, KEY_AND_VALUES)
            }
            gl::SPOT_DIRECTION => {
                let direction = model_view * Vec3::from(values.vector::<3>()?).extend(0.0);
                change(&mut light.spot_direction, direction.truncate(), Dirty::BUILT_INS)
            }
            gl::SPOT_EXPONENT => {
                change(&mut light.spot_exponent, values.number_up_to(MAX_EXPONENT)?, KEY_AND_VALUES)
            }
            gl::SPOT_CUTOFF => {
                let greatest = if values.number()? == NO_CUTOFF { NO_CUTOFF } else { 90.0 };
                change(&mut light.spot_cutoff, values.number_up_to(greatest)?, KEY_AND_VALUES)
            }
            gl::CONSTANT_ATTENUATION..=gl::QUADRATIC_ATTENUATION => {
                let factor = &mut light.attenuation[(name - gl::CONSTANT_ATTENUATION) as usize];
                change(factor, values.non_negative()?, KEY_AND_VALUES)
            }
            _ => return Err(BAD_PARAMETER),
        };
        Ok(())
    }

    fn get_light(&self, light: u32, name: u32) -> Result<Value> {
        let light = &self.fixed.lighting.lights[light_index(light)?];
        Ok(match name {
            gl::AMBIENT => Value::fractions(light.ambient),
            gl::DIFFUSE => Value::fractions(light.diffuse),
            gl::SPECULAR => Value::fractions(light.specular),
            gl::POSITION => Value::numbers(light.position.to_array()),
            gl::SPOT_DIRECTION => Value::numbers(light.spot_direction.to_array()),
            gl::SPOT_EXPONENT => Value::numbers([light.spot_exponent]),
            gl::SPOT_CUTOFF => Value::numbers([light.spot_cutoff]),
            gl::CONSTANT_ATTENUATION..=gl::QUADRATIC_ATTENUATION => {
                Value::numbers([light.attenuation[(name - gl::CONSTANT_ATTENUATION) as usize]])
            }
            _ => return Err(BAD_PARAMETER),
        })
    }

    fn set_light_model(&mut self, name: u32, values: Arguments) -> Result {
        let lighting = &mut self.fixed.lighting;
        self.dirty |= match name {
            gl::LIGHT_MODEL_AMBIENT => {
                change(&mut lighting.ambient, values.color()?, Dirty::BUILT_INS)
            }
            gl::LIGHT_MODEL_LOCAL_VIEWER => {
                change(&mut lighting.has_local_viewer, values.flag()?, Dirty::SHADER_KEY)
            }
            gl::LIGHT_MODEL_TWO_SIDE => {
                change(&mut lighting.is_two_sided, values.flag()?, Dirty::SHADER_KEY)
            }
            gl::LIGHT_MODEL_COLOR_CONTROL => {
                let is_separate = values.is_second_of(COLOR_CONTROLS)?;
                let is_separate = is_separate.ok_or(invalid_enum("unknown colour control"))?;
                change(&mut lighting.has_separate_specular, is_separate, Dirty::SHADER_KEY)
            }
            _ => return Err(BAD_PARAMETER),
        };
        Ok(())
    }

    pub(crate) fn shade_model(&mut self, model: u32) -> Result {
        invalid_enum("unknown shade model").unless(SHADE_MODELS.contains(&model))?;
        self.dirty |=
            change(&mut self.fixed.lighting.is_flat, model == gl::FLAT, Dirty::SHADER_KEY);
        Ok(())
    }
}
