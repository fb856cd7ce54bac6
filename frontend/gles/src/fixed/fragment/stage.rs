//! Every texture environment as a pair of combiners, so that equal effects give equal keys.

use crate::{
    fixed::environment::{Combiner, Environment, Function, Mode, Operand, Source},
    texture::BaseFormat,
};

/// Which parts of a colour something reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Channels {
    color: bool,
    alpha: bool,
}

impl Channels {
    pub const NONE: Self = Self { color: false, alpha: false };
    pub const BOTH: Self = Self { color: true, alpha: true };
}

/// A part without a combiner stays as it is. No source is [`Source::Texture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stage {
    pub color: Option<Combiner>,
    /// `None` too if the colour's combiner makes the alpha.
    pub alpha: Option<Combiner>,
}

impl Combiner {
    /// The arguments that its function has.
    pub fn used(&self) -> &[(Source, Operand)] {
        &self.arguments[..self.function.arity()]
    }

    fn of(function: Function, sources: [Source; 2], operand: Operand, weight: Operand) -> Self {
        let arguments = [(sources[0], operand), (sources[1], operand), (Source::Texture, weight)];
        Self { function, arguments, scale: 1 }
    }

    /// Without what has no effect; `None` if that is all of it.
    fn simplified(mut self, unit: u8, own_operand: Operand) -> Option<Self> {
        self.arguments[self.function.arity()..].fill((Source::Previous, own_operand));
        for (source, _) in &mut self.arguments {
            if *source == Source::Texture {
                *source = Source::Unit(unit);
            }
        }
        (self.function, self.scale) = match self.function {
            Function::UnscaledDot3Rgb => (Function::Dot3Rgb, 1),
            Function::UnscaledDot3Rgba => (Function::Dot3Rgba, 1),
            function => (function, self.scale),
        };
        (self.used() != [(Source::Previous, own_operand)] || self.scale != 1).then_some(self)
    }
}

/// The texture functions of OpenGL 2.1's section 3.8.13.
fn combiners(environment: &Environment, base: BaseFormat) -> [Option<Combiner>; 2] {
    use Function::{Add, Interpolate, Modulate, Replace};
    let (texel, constant) =
        ([Source::Texture, Source::Previous], [Source::Constant, Source::Previous]);
    let color = |function, sources| Combiner::of(function, sources, Operand::Color, Operand::Color);
    let alpha = |function, sources| Combiner::of(function, sources, Operand::Alpha, Operand::Alpha);
    let [color, alpha] = match (environment.mode, base) {
        (Mode::Combine, _) => return environment.combiners.map(Some),
        (Mode::Replace, _) | (Mode::Decal, BaseFormat::Rgb) => {
            [color(Replace, texel), alpha(Replace, texel)]
        }
        (Mode::Decal, BaseFormat::Rgba) => {
            return [Some(Combiner::of(Interpolate, texel, Operand::Color, Operand::Alpha)), None];
        }
        // Undefined.
        (Mode::Decal, _) => return [None; 2],
        (Mode::Modulate, _) => [color(Modulate, texel), alpha(Modulate, texel)],
        (Mode::Blend, BaseFormat::Intensity) => {
            [color(Interpolate, constant), alpha(Interpolate, constant)]
        }
        (Mode::Blend, _) => [color(Interpolate, constant), alpha(Modulate, texel)],
        (Mode::Add, BaseFormat::Intensity) => [color(Add, texel), alpha(Add, texel)],
        (Mode::Add, _) => [color(Add, texel), alpha(Modulate, texel)],
    };
    let has_alpha = !matches!(base, BaseFormat::Luminance | BaseFormat::Rgb);
    [(base != BaseFormat::Alpha).then_some(color), has_alpha.then_some(alpha)]
}

impl Stage {
    pub fn new(environment: &Environment, unit: u8, base: BaseFormat) -> Self {
        let [color, alpha] = combiners(environment, base);
        let color = color.and_then(|color| color.simplified(unit, Operand::Color));
        let alpha = alpha.and_then(|alpha| alpha.simplified(unit, Operand::Alpha));
        Self { color, alpha: alpha.filter(|_| !color.is_some_and(|it| it.function.is_dot3_rgba())) }
    }

    fn arguments(&self) -> impl Iterator<Item = (Source, Operand)> {
        self.color.iter().chain(&self.alpha).flat_map(Combiner::used).copied()
    }

    pub fn sources(&self) -> impl Iterator<Item = Source> {
        self.arguments().map(|(source, _)| source)
    }

    /// The units whose texels it reads.
    pub fn units(&self) -> impl Iterator<Item = usize> {
        self.sources().filter_map(|source| match source {
            Source::Unit(unit) => Some(unit.into()),
            _ => None,
        })
    }

    /// Keeps only what makes the `needed` channels, which become those needed before the stage.
    pub fn narrowed_to(self, needed: &mut Channels) -> Option<Self> {
        let makes_both = self.color.is_some_and(|color| color.function.is_dot3_rgba());
        let color = self.color.filter(|_| needed.color || makes_both && needed.alpha);
        let stage = Self { color, alpha: self.alpha.filter(|_| needed.alpha) };
        needed.color &= stage.color.is_none();
        needed.alpha &= stage.alpha.is_none() && !makes_both;
        for (_, operand) in stage.arguments().filter(|(source, _)| *source == Source::Previous) {
            *(if operand.is_alpha() { &mut needed.alpha } else { &mut needed.color }) = true;
        }
        (stage.color.is_some() || stage.alpha.is_some()).then_some(stage)
    }
}
