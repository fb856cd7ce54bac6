//! The fragment shader's code for one texture unit.

use super::stage::Stage;
use crate::fixed::{
    environment::{Combiner, Function, Operand, Source},
    writer::{Writer, emit},
};

/// The channels that a statement computes.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Color,
    Alpha,
    Both,
}

impl Part {
    fn swizzle(self) -> &'static str {
        match self {
            Self::Color => ".rgb",
            Self::Alpha => ".a",
            Self::Both => "",
        }
    }
}

pub(super) fn write(shader: &mut Writer, stage: &Stage, unit: usize) {
    let mut statement = |combiner, part| write_combiner(shader, unit, combiner, part);
    match (stage.color, stage.alpha) {
        (Some(color), Some(alpha)) if on_alpha(color) == alpha => statement(color, Part::Both),
        // The colour goes first, since only it can read the other's previous value.
        (color, alpha) => {
            color.into_iter().for_each(|color| statement(color, Part::Color));
            alpha.into_iter().for_each(|alpha| statement(alpha, Part::Alpha));
        }
    }
}

/// The combiner that does to alpha what this one does to colour.
fn on_alpha(mut combiner: Combiner) -> Combiner {
    for (_, operand) in &mut combiner.arguments {
        *operand = if operand.is_inverted() { Operand::OneMinusAlpha } else { Operand::Alpha };
    }
    combiner
}

fn argument(
    shader: &mut Writer,
    unit: usize,
    (source, operand): (Source, Operand),
    part: Part,
) -> String {
    let value = match source {
        Source::Texture => format!("texel{unit}"),
        Source::Unit(unit) => format!("texel{unit}"),
        Source::Constant => shader.uniform("vec4", format_args!("TextureEnvColor{unit}")),
        Source::Primary => "gl_Color".into(),
        Source::Previous => "color".into(),
    };
    let swizzle = match (operand.is_alpha(), part) {
        (true, Part::Color) => ".aaa",
        (true, Part::Both) => ".aaaa",
        _ => part.swizzle(),
    };
    if operand.is_inverted() { format!("(1.0 - {value}{swizzle})") } else { value + swizzle }
}

fn write_combiner(shader: &mut Writer, unit: usize, combiner: Combiner, part: Part) {
    let mut arguments = combiner.used().iter().map(|&it| argument(shader, unit, it, part));
    let [a, b, weight] = std::array::from_fn(|_| arguments.next().unwrap_or_default());
    let (mut value, stays_in_range) = match combiner.function {
        Function::Replace => (a, true),
        Function::Modulate => (format!("{a} * {b}"), true),
        Function::Interpolate => (format!("mix({b}, {a}, {weight})"), true),
        Function::Add => (format!("{a} + {b}"), false),
        Function::AddSigned => (format!("{a} + {b} - 0.5"), false),
        Function::Subtract => (format!("{a} - {b}"), false),
        Function::Dot3Rgb
        | Function::Dot3Rgba
        | Function::UnscaledDot3Rgb
        | Function::UnscaledDot3Rgba => (format!("dot({a} - 0.5, {b} - 0.5)"), false),
    };
    let scale = combiner.scale * if combiner.function.is_dot3() { 4 } else { 1 };
    if scale != 1 {
        value = format!("{scale}.0 * ({value})");
    }
    if scale != 1 || !stays_in_range {
        value = format!("clamp({value}, 0.0, 1.0)");
    }
    match combiner.function {
        function if function.is_dot3_rgba() => emit!(shader, "color = vec4({value});"),
        function if function.is_dot3() => emit!(shader, "color.rgb = vec3({value});"),
        _ => emit!(shader, "color{} = {value};", part.swizzle()),
    }
}
