//! Texture environments: how each unit combines its texel with the colour so far.

use super::{
    arguments::{Arguments, getters, setters},
    change, index_from,
};
use crate::{
    Context,
    draw::Dirty,
    error::{BAD_PARAMETER, BAD_TARGET, Result, invalid_enum, invalid_value},
    gl,
    query::Value,
    state::{GlEnum, gl_enum},
    vertex_array::TEXTURE_COORDS,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Replace,
    Modulate,
    Decal,
    Blend,
    Add,
    Combine,
}

gl_enum! { Mode, "texture environment mode":
    REPLACE => Replace, MODULATE => Modulate, DECAL => Decal, BLEND => Blend, ADD => Add,
    COMBINE => Combine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Function {
    Replace,
    Modulate,
    Add,
    AddSigned,
    Interpolate,
    Subtract,
    Dot3Rgb,
    Dot3Rgba,
    /// Those of `EXT_texture_env_dot3` ignore the scale.
    UnscaledDot3Rgb,
    UnscaledDot3Rgba,
}

gl_enum! { Function, "combiner function":
    REPLACE => Replace, MODULATE => Modulate, ADD => Add, ADD_SIGNED => AddSigned,
    INTERPOLATE => Interpolate, SUBTRACT => Subtract, DOT3_RGB => Dot3Rgb, DOT3_RGBA => Dot3Rgba,
    DOT3_RGB_EXT => UnscaledDot3Rgb, DOT3_RGBA_EXT => UnscaledDot3Rgba,
}

impl Function {
    pub fn arity(self) -> usize {
        match self {
            Self::Replace => 1,
            Self::Interpolate => 3,
            _ => 2,
        }
    }

    pub fn is_dot3(self) -> bool {
        self.is_dot3_rgba() || matches!(self, Self::Dot3Rgb | Self::UnscaledDot3Rgb)
    }

    /// Whether its result is the alpha too.
    pub fn is_dot3_rgba(self) -> bool {
        matches!(self, Self::Dot3Rgba | Self::UnscaledDot3Rgba)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// The unit's own texel.
    Texture,
    /// The texel of any unit.
    Unit(u8),
    Constant,
    Primary,
    Previous,
}

impl GlEnum for Source {
    fn from_gl(name: u32) -> Result<Self> {
        Ok(match name {
            gl::TEXTURE => Self::Texture,
            gl::CONSTANT => Self::Constant,
            gl::PRIMARY_COLOR => Self::Primary,
            gl::PREVIOUS => Self::Previous,
            _ => {
                let unit = index_from(gl::TEXTURE0, TEXTURE_COORDS, name);
                Self::Unit(unit.ok_or(invalid_enum("unknown combiner source"))? as u8)
            }
        })
    }

    fn to_gl(self) -> u32 {
        match self {
            Self::Texture => gl::TEXTURE,
            Self::Unit(unit) => gl::TEXTURE0 + u32::from(unit),
            Self::Constant => gl::CONSTANT,
            Self::Primary => gl::PRIMARY_COLOR,
            Self::Previous => gl::PREVIOUS,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operand {
    Color,
    OneMinusColor,
    Alpha,
    OneMinusAlpha,
}

gl_enum! { Operand, "combiner operand":
    SRC_COLOR => Color, ONE_MINUS_SRC_COLOR => OneMinusColor,
    SRC_ALPHA => Alpha, ONE_MINUS_SRC_ALPHA => OneMinusAlpha,
}

impl Operand {
    pub fn is_alpha(self) -> bool {
        matches!(self, Self::Alpha | Self::OneMinusAlpha)
    }

    pub fn is_inverted(self) -> bool {
        matches!(self, Self::OneMinusColor | Self::OneMinusAlpha)
    }
}

/// What makes the colour of a unit, or its alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Combiner {
    pub function: Function,
    pub arguments: [(Source, Operand); 3],
    pub scale: u8,
}

impl Combiner {
    fn initial(operand: Operand) -> Self {
        let weight = (Source::Constant, Operand::Alpha);
        let arguments = [(Source::Texture, operand), (Source::Previous, operand), weight];
        Self { function: Function::Modulate, arguments, scale: 1 }
    }

    fn with(mut self, field: Field, is_alpha: bool, values: Arguments) -> Result<Self> {
        match field {
            Field::Function => self.function = values.choice()?,
            Field::Source(index) => self.arguments[index].0 = values.choice()?,
            Field::Operand(index) => self.arguments[index].1 = values.choice()?,
            Field::Scale => {
                let scale = values.number()?;
                invalid_value("the scale is not 1, 2 or 4")
                    .unless([1.0, 2.0, 4.0].contains(&scale))?;
                self.scale = scale as u8;
            }
        }
        let needs_color =
            self.function.is_dot3() || self.arguments.iter().any(|(_, it)| !it.is_alpha());
        invalid_enum("the alpha combiner reads no colours").unless(!is_alpha || !needs_color)?;
        Ok(self)
    }

    fn get(&self, field: Field) -> Value {
        Value::from(match field {
            Field::Function => self.function.to_gl(),
            Field::Source(index) => self.arguments[index].0.to_gl(),
            Field::Operand(index) => self.arguments[index].1.to_gl(),
            Field::Scale => self.scale.into(),
        })
    }
}

#[derive(Clone, Copy)]
enum Field {
    Function,
    Source(usize),
    Operand(usize),
    Scale,
}

/// The field that a parameter names, and whether it is the alpha combiner's.
fn combiner_field(name: u32) -> Result<(Field, bool)> {
    let from = |first| (name - first) as usize;
    Ok(match name {
        gl::COMBINE_RGB => (Field::Function, false),
        gl::COMBINE_ALPHA => (Field::Function, true),
        gl::SRC0_RGB..=gl::SRC2_RGB => (Field::Source(from(gl::SRC0_RGB)), false),
        gl::SRC0_ALPHA..=gl::SRC2_ALPHA => (Field::Source(from(gl::SRC0_ALPHA)), true),
        gl::OPERAND0_RGB..=gl::OPERAND2_RGB => (Field::Operand(from(gl::OPERAND0_RGB)), false),
        gl::OPERAND0_ALPHA..=gl::OPERAND2_ALPHA => (Field::Operand(from(gl::OPERAND0_ALPHA)), true),
        gl::RGB_SCALE => (Field::Scale, false),
        gl::ALPHA_SCALE => (Field::Scale, true),
        _ => return Err(BAD_PARAMETER),
    })
}

#[derive(Clone, Copy)]
pub(super) struct Environment {
    pub mode: Mode,
    pub color: [f32; 4],
    /// For colour and alpha.
    pub combiners: [Combiner; 2],
}

impl Default for Environment {
    fn default() -> Self {
        let combiners = [Operand::Color, Operand::Alpha].map(Combiner::initial);
        Self { mode: Mode::Modulate, color: [0.0; 4], combiners }
    }
}

impl Context {
    setters! { set_tex_env(target, name): tex_envf tex_envfv tex_envi tex_enviv }
    getters! { get_tex_env: get_tex_envfv get_tex_enviv }

    fn set_tex_env(&mut self, target: u32, name: u32, values: Arguments) -> Result {
        let environment = &mut self.fixed.environments[self.units.active];
        let dirty = match (target, name) {
            (gl::TEXTURE_ENV, gl::TEXTURE_ENV_MODE) => {
                change(&mut environment.mode, values.choice()?, Dirty::SHADER_KEY)
            }
            (gl::TEXTURE_ENV, gl::TEXTURE_ENV_COLOR) => {
                change(&mut environment.color, values.clamped_color()?, Dirty::BUILT_INS)
            }
            (gl::TEXTURE_ENV, _) => {
                let (field, is_alpha) = combiner_field(name)?;
                let combiner = &mut environment.combiners[usize::from(is_alpha)];
                change(combiner, combiner.with(field, is_alpha, values)?, Dirty::SHADER_KEY)
            }
            (gl::TEXTURE_FILTER_CONTROL, gl::TEXTURE_LOD_BIAS) => change(
                &mut self.units.lod_bias[self.units.active],
                values.number()?,
                Dirty::TEXTURES,
            ),
            (gl::POINT_SPRITE, gl::COORD_REPLACE) => {
                let unit = self.active_coordinates()?;
                let replaces = values.is_second_of([0, 1])?;
                let replaces = replaces.ok_or(invalid_value("it is neither true nor false"))?;
                change(&mut self.fixed.points.replaces[unit], replaces, Dirty::SHADER_KEY)
            }
            (gl::TEXTURE_FILTER_CONTROL | gl::POINT_SPRITE, _) => return Err(BAD_PARAMETER),
            _ => return Err(BAD_TARGET),
        };
        self.dirty |= dirty;
        Ok(())
    }

    fn get_tex_env(&self, target: u32, name: u32) -> Result<Value> {
        let environment = &self.fixed.environments[self.units.active];
        Ok(match (target, name) {
            (gl::TEXTURE_ENV, gl::TEXTURE_ENV_MODE) => environment.mode.to_gl().into(),
            (gl::TEXTURE_ENV, gl::TEXTURE_ENV_COLOR) => Value::fractions(environment.color),
            (gl::TEXTURE_ENV, _) => {
                let (field, is_alpha) = combiner_field(name)?;
                environment.combiners[usize::from(is_alpha)].get(field)
            }
            (gl::TEXTURE_FILTER_CONTROL, gl::TEXTURE_LOD_BIAS) => {
                Value::numbers([self.units.lod_bias[self.units.active]])
            }
            (gl::POINT_SPRITE, gl::COORD_REPLACE) => {
                self.fixed.points.replaces[self.active_coordinates()?].into()
            }
            (gl::TEXTURE_FILTER_CONTROL | gl::POINT_SPRITE, _) => return Err(BAD_PARAMETER),
            _ => return Err(BAD_TARGET),
        })
    }
}
