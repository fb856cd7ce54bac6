//! Which texture each unit applies when no fragment shader runs.

use super::{TexTarget, UNITS};
use crate::{Context, draw::Dirty, gl, state::GlEnum};

/// By unit and target.
pub(crate) type TextureEnables = [[bool; TexTarget::ALL.len()]; UNITS];

/// The channels that a texture has. A sample has 0 for a missing colour and 1 for a missing
/// alpha; luminance is in red, green and blue, and intensity in all four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BaseFormat {
    Alpha,
    Luminance,
    LuminanceAlpha,
    Intensity,
    /// Also for red, and for red and green.
    Rgb,
    Rgba,
}

impl BaseFormat {
    fn of(name: u32) -> Self {
        match name {
            gl::ALPHA => Self::Alpha,
            gl::LUMINANCE => Self::Luminance,
            gl::LUMINANCE_ALPHA => Self::LuminanceAlpha,
            gl::INTENSITY => Self::Intensity,
            gl::RGBA => Self::Rgba,
            _ => Self::Rgb,
        }
    }
}

/// What fixed function must know of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EnabledTexture {
    pub target: TexTarget,
    /// For depth, what `GL_DEPTH_TEXTURE_MODE` makes of it.
    pub base: BaseFormat,
    /// Whether it holds depths that are compared.
    pub is_shadow: bool,
}

impl Context {
    pub(crate) fn texture_switch(&mut self, capability: u32) -> Option<(&mut bool, Dirty)> {
        let target = TexTarget::from_gl(capability).ok();
        let target = target.filter(|&target| self.is_desktop() && self.has_target(target))?;
        Some((&mut self.units.enabled[self.units.active][target as usize], Dirty::SHADER_KEY))
    }

    /// `None` if the unit has no target enabled, or that target's texture is incomplete.
    /// [`Dirty::SHADER_KEY`] is set whenever this may change.
    pub(crate) fn enabled_texture(&self, unit: usize) -> Option<EnabledTexture> {
        let target = TexTarget::ALL[self.units.enabled[unit].iter().rposition(|&on| on)?];
        let texture = self.units.get(unit, target).lock();
        let (base, mipmap) = texture.base()?;
        let levels = if texture.sampler.mip.is_some() { mipmap } else { mipmap.first_alone() };
        let format = base.format;
        texture.is_complete(base, levels).then(|| EnabledTexture {
            target,
            base: BaseFormat::of(if format.is_depth() {
                texture.depth_mode
            } else {
                format.base_format()
            }),
            is_shadow: format.is_depth() && texture.sampler.compares,
        })
    }

    /// Says that the texture on the active unit is another, or is sampled in another way.
    pub(super) fn note_texture_change(&mut self) {
        self.dirty |= Dirty::TEXTURES;
        if self.is_desktop() {
            self.dirty |= Dirty::SHADER_KEY;
        }
    }
}
