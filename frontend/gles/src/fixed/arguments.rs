//! The values of commands such as `glLightf` and `glFogiv`, in whichever form they come.

use tilepipe_pipe::ir::math::saturate;

use crate::{
    abi::In,
    error::{Error, Result, invalid_value},
    gl,
    state::GlEnum,
};

pub(super) const NULL_VALUES: Error = invalid_value("the pointer to the values is null");

/// How many values a parameter of lights, materials, fog, texturing or points has.
pub(crate) fn value_count(name: u32) -> usize {
    match name {
        gl::AMBIENT
        | gl::DIFFUSE
        | gl::SPECULAR
        | gl::EMISSION
        | gl::AMBIENT_AND_DIFFUSE
        | gl::POSITION
        | gl::LIGHT_MODEL_AMBIENT
        | gl::FOG_COLOR
        | gl::TEXTURE_ENV_COLOR
        | gl::OBJECT_PLANE
        | gl::EYE_PLANE => 4,
        gl::SPOT_DIRECTION | gl::COLOR_INDEXES | gl::POINT_DISTANCE_ATTENUATION => 3,
        _ => 1,
    }
}

/// Memory is read only once the parameter's name has said how much of it there is.
#[derive(Clone, Copy)]
pub(super) enum Arguments {
    /// Zeros follow it for a parameter that has several values, as in Mesa.
    Scalar(f64),
    Floats(In<f32>),
    Doubles(In<f64>),
    Integers(In<i32>),
}

impl Arguments {
    pub fn doubles<const N: usize>(self) -> Result<[f64; N]> {
        let mut values = [0.0; N];
        for (index, value) in values.iter_mut().enumerate() {
            *value = match self {
                Self::Scalar(value) => Some(if index == 0 { value } else { 0.0 }),
                Self::Floats(values) => values.get(index).map(f64::from),
                Self::Doubles(values) => values.get(index),
                Self::Integers(values) => values.get(index).map(f64::from),
            }
            .ok_or(NULL_VALUES)?;
        }
        Ok(values)
    }

    pub fn vector<const N: usize>(self) -> Result<[f32; N]> {
        Ok(self.doubles()?.map(|value| value as f32))
    }

    /// The range of integers stands for -1 to 1.
    pub fn color(self) -> Result<[f32; 4]> {
        let scale = if matches!(self, Self::Integers(_)) { f64::from(i32::MAX) } else { 1.0 };
        Ok(self.doubles()?.map(|value| (value / scale) as f32))
    }

    pub fn clamped_color(self) -> Result<[f32; 4]> {
        Ok(self.color()?.map(saturate))
    }

    pub fn number(self) -> Result<f32> {
        self.vector().map(|[number]| number)
    }

    pub fn number_up_to(self, greatest: f32) -> Result<f32> {
        let number = self.number()?;
        invalid_value("the value is negative, or too large for the parameter")
            .unless((0.0..=greatest).contains(&number))?;
        Ok(number)
    }

    pub fn non_negative(self) -> Result<f32> {
        self.number_up_to(f32::INFINITY)
    }

    pub fn flag(self) -> Result<bool> {
        Ok(self.number()? != 0.0)
    }

    pub fn enumerant(self) -> Result<u32> {
        self.doubles().map(|[number]| number as i32 as u32)
    }

    pub fn choice<T: GlEnum>(self) -> Result<T> {
        T::from_gl(self.enumerant()?)
    }

    /// Whether it is the second of two enumerants, or `None` if it is neither.
    pub fn is_second_of(self, names: [u32; 2]) -> Result<Option<bool>> {
        let name = self.enumerant()?;
        Ok(names.contains(&name).then_some(name == names[1]))
    }
}

/// The `f`, `fv`, `i` and `iv` forms of a command, which all call one setter.
macro_rules! setters {
    ($set:ident($($name:ident),+): $f:ident $fv:ident $i:ident $iv:ident) => {
        pub(crate) fn $f(&mut self, $($name: u32,)+ value: f32) -> Result {
            self.$set($($name,)+ Arguments::Scalar(value.into()))
        }

        pub(crate) fn $fv(&mut self, $($name: u32,)+ values: $crate::abi::In<f32>) -> Result {
            self.$set($($name,)+ Arguments::Floats(values))
        }

        pub(crate) fn $i(&mut self, $($name: u32,)+ value: i32) -> Result {
            self.$set($($name,)+ Arguments::Scalar(value.into()))
        }

        pub(crate) fn $iv(&mut self, $($name: u32,)+ values: $crate::abi::In<i32>) -> Result {
            self.$set($($name,)+ Arguments::Integers(values))
        }
    };
}
pub(super) use setters;

/// The `fv` and `iv` forms of a query.
macro_rules! getters {
    ($get:ident: $fv:ident $iv:ident) => {
        pub(crate) fn $fv(&mut self, of: u32, name: u32, out: $crate::abi::Out<f32>) -> Result {
            self.$get(of, name).map(|value| value.write_floats(out))
        }

        pub(crate) fn $iv(&mut self, of: u32, name: u32, out: $crate::abi::Out<i32>) -> Result {
            self.$get(of, name).map(|value| value.write_integers(out))
        }
    };
}
pub(super) use getters;
