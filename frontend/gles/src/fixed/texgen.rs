//! The generation of texture coordinates.

use super::{
    arguments::{Arguments, getters, setters},
    change, index_from,
};
use crate::{
    Context,
    abi::{In, Out},
    draw::Dirty,
    error::{BAD_PARAMETER, Result, invalid_enum},
    gl,
    query::Value,
    state::{GlEnum, gl_enum},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Generation {
    ObjectLinear,
    EyeLinear,
    SphereMap,
    ReflectionMap,
    NormalMap,
}

gl_enum! { Generation, "mode of coordinate generation":
    OBJECT_LINEAR => ObjectLinear, EYE_LINEAR => EyeLinear, SPHERE_MAP => SphereMap,
    REFLECTION_MAP => ReflectionMap, NORMAL_MAP => NormalMap,
}

impl Generation {
    /// How many of `s`, `t`, `r` and `q` it can make.
    fn coordinates(self) -> usize {
        match self {
            Self::SphereMap => 2,
            Self::ReflectionMap | Self::NormalMap => 3,
            Self::ObjectLinear | Self::EyeLinear => 4,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Generator {
    pub is_enabled: bool,
    mode: Generation,
    pub object_plane: [f32; 4],
    pub eye_plane: [f32; 4],
}

/// A unit's generators of `s`, `t`, `r` and `q`.
#[derive(Clone, Copy)]
pub(super) struct Generators(pub [Generator; 4]);

impl Default for Generators {
    fn default() -> Self {
        Self([[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0; 4], [0.0; 4]].map(|plane| {
            let mode = Generation::EyeLinear;
            Generator { is_enabled: false, mode, object_plane: plane, eye_plane: plane }
        }))
    }
}

impl Generators {
    pub fn modes(&self) -> [Option<Generation>; 4] {
        self.0.each_ref().map(|generator| generator.is_enabled.then_some(generator.mode))
    }
}

fn coordinate_index(name: u32) -> Result<usize> {
    index_from(gl::S, 4, name).ok_or(invalid_enum("unknown texture coordinate"))
}

impl Context {
    setters! { set_tex_gen(coordinate, name): tex_genf tex_genfv tex_geni tex_geniv }
    getters! { get_tex_gen: get_tex_genfv get_tex_geniv }

    pub(crate) fn tex_gend(&mut self, coordinate: u32, name: u32, value: f64) -> Result {
        self.set_tex_gen(coordinate, name, Arguments::Scalar(value))
    }

    pub(crate) fn tex_gendv(&mut self, coordinate: u32, name: u32, values: In<f64>) -> Result {
        self.set_tex_gen(coordinate, name, Arguments::Doubles(values))
    }

    pub(crate) fn get_tex_gendv(&mut self, coordinate: u32, name: u32, out: Out<f64>) -> Result {
        self.get_tex_gen(coordinate, name).map(|value| value.write_doubles(out))
    }

    fn set_tex_gen(&mut self, coordinate: u32, name: u32, values: Arguments) -> Result {
        let (unit, coordinate) = (self.active_coordinates()?, coordinate_index(coordinate)?);
        let generator = &mut self.fixed.generators[unit].0[coordinate];
        self.dirty |= match name {
            gl::TEXTURE_GEN_MODE => {
                let mode: Generation = values.choice()?;
                invalid_enum("the mode does not generate that coordinate")
                    .unless(coordinate < mode.coordinates())?;
                change(&mut generator.mode, mode, Dirty::SHADER_KEY)
            }
            gl::OBJECT_PLANE => {
                change(&mut generator.object_plane, values.vector()?, Dirty::BUILT_INS)
            }
            gl::EYE_PLANE => {
                let plane = self.fixed.matrices.model_view().transform_plane(values.vector()?);
                change(&mut generator.eye_plane, plane, Dirty::BUILT_INS)
            }
            _ => return Err(BAD_PARAMETER),
        };
        Ok(())
    }

    fn get_tex_gen(&self, coordinate: u32, name: u32) -> Result<Value> {
        let generators = &self.fixed.generators[self.active_coordinates()?];
        let generator = generators.0[coordinate_index(coordinate)?];
        Ok(match name {
            gl::TEXTURE_GEN_MODE => generator.mode.to_gl().into(),
            gl::OBJECT_PLANE => Value::numbers(generator.object_plane),
            gl::EYE_PLANE => Value::numbers(generator.eye_plane),
            _ => return Err(BAD_PARAMETER),
        })
    }
}
