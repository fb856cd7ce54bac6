//! Fog.

use super::{
    arguments::{Arguments, setters},
    change,
};
use crate::{
    Context,
    draw::Dirty,
    error::{BAD_PARAMETER, Result, invalid_enum},
    gl,
    state::{GlEnum, gl_enum},
};

pub(super) const FOG_SOURCES: [u32; 2] = [gl::FRAGMENT_DEPTH, gl::FOG_COORD];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum FogMode {
    Linear,
    Exp,
    Exp2,
}

gl_enum! { FogMode, "fog mode": LINEAR => Linear, EXP => Exp, EXP2 => Exp2 }

/// The state of `GL_FOG_BIT`.
#[derive(Clone)]
pub(super) struct Fog {
    pub is_enabled: bool,
    pub sums_colors: bool,
    pub mode: FogMode,
    /// Whether the fog coordinate stands in for the distance from the eye.
    pub reads_attribute: bool,
    pub color: [f32; 4],
    pub density: f32,
    pub start: f32,
    pub end: f32,
    pub index: f32,
}

impl Default for Fog {
    fn default() -> Self {
        Self {
            is_enabled: false,
            sums_colors: false,
            mode: FogMode::Exp,
            reads_attribute: false,
            color: [0.0; 4],
            density: 1.0,
            start: 0.0,
            end: 1.0,
            index: 0.0,
        }
    }
}

impl Fog {
    /// `gl_Fog.scale`, which is 1 for an empty range, as in Mesa.
    pub fn scale(&self) -> f32 {
        if self.end == self.start { 1.0 } else { (self.end - self.start).recip() }
    }
}

impl Context {
    setters! { set_fog(name): fogf fogfv fogi fogiv }

    fn set_fog(&mut self, name: u32, values: Arguments) -> Result {
        let fog = &mut self.fixed.fog;
        self.dirty |= match name {
            gl::FOG_MODE => change(&mut fog.mode, values.choice()?, Dirty::SHADER_KEY),
            gl::FOG_COORD_SRC => {
                let reads_attribute = values.is_second_of(FOG_SOURCES)?;
                let reads_attribute = reads_attribute.ok_or(invalid_enum("unknown fog source"))?;
                change(&mut fog.reads_attribute, reads_attribute, Dirty::SHADER_KEY)
            }
            gl::FOG_COLOR => change(&mut fog.color, values.clamped_color()?, Dirty::BUILT_INS),
            gl::FOG_DENSITY => change(&mut fog.density, values.non_negative()?, Dirty::BUILT_INS),
            gl::FOG_START => change(&mut fog.start, values.number()?, Dirty::BUILT_INS),
            gl::FOG_END => change(&mut fog.end, values.number()?, Dirty::BUILT_INS),
            gl::FOG_INDEX => change(&mut fog.index, values.number()?, Dirty::empty()),
            _ => return Err(BAD_PARAMETER),
        };
        Ok(())
    }
}
