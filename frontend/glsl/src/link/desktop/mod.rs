//! Desktop OpenGL's fixed functions, as code before and after a stage's `main`.

mod colors;
mod fragments;
mod points;
mod varyings;

use tilepipe_ir::{File, Src, Stage};

pub use varyings::Added;

use super::Uniforms;
use super::ports::Lowered;
use crate::diagnostic::{Diagnostics, Result};
use crate::emit::Operand;
use crate::types::{Scalar, Type};
use crate::{DesktopState, Options, PointShape, Rectangle, Unit, compile};

/// The shaders that stand in for missing stages, if `state` allows that.
pub fn missing_stages(units: &[&Unit], state: &DesktopState) -> Result<Vec<Unit>, Diagnostics> {
    const EMPTY: &str =
        "#version 110\n// The fixed function takes the place of this stage.\nvoid main() {}\n";
    let is_missing =
        |&stage: &Stage| state.separate_stages && units.iter().all(|unit| unit.stage() != stage);
    let limits = units.first().map(|unit| unit.module().limits).unwrap_or_default();
    let options = Options { es_only: false, limits, ..Options::default() };
    let missing = [Stage::Vertex, Stage::Fragment].into_iter().filter(is_missing);
    missing.map(|stage| compile(EMPTY, stage, &options)).collect()
}

/// Adds what needs no varying. The stages have been connected.
pub fn finish(
    vertex: &mut Lowered<'_>,
    fragment: &mut Lowered<'_>,
    uniforms: &mut Uniforms,
    state: &DesktopState,
) -> Result<()> {
    points::size(vertex, uniforms, state.points)?;
    points::coordinates(fragment, state.points);
    if state.polygon_stipple {
        fragments::stipple(fragment, uniforms)?;
    }
    if let Some(rectangle) = state.rectangle {
        fragments::read_rectangle(fragment, uniforms, rectangle)?;
    }
    colors::finish(fragment, uniforms, state)
}

/// A uniform of `width` floats that the added code reads.
fn floats(stage: &Lowered<'_>, uniforms: &mut Uniforms, name: &str, width: u8) -> Result<Operand> {
    let first = uniforms.hidden(name, Type::vector(Scalar::Float, width), stage.sources)?;
    Ok(Operand::register(Src::new(File::Const, first.registers), Scalar::Float, width))
}

/// A comment for the end of a stage's source, so that a reader learns of the added code.
pub fn remark(stage: Stage, state: &DesktopState) -> String {
    let DesktopState { points, .. } = state;
    let named = |is_on: bool, name: &str| is_on.then(|| name.to_owned());
    let numbered = |bits: u8, name: &str| {
        let numbers = (0..8).filter(|i| bits >> i & 1 != 0).map(|i| format!(" {i}"));
        (bits != 0).then(|| name.to_owned() + &numbers.collect::<String>())
    };
    let mut added = vec![numbered(state.clip_planes, "clip planes")];
    match stage {
        Stage::Vertex => added.extend([
            named(points.has_fixed_size, "the size of glPointSize"),
            named(points.shape == PointShape::Aliased, "whole point sizes"),
        ]),
        Stage::Fragment => added.extend([
            named(state.flat_colors, "flat colours"),
            named(state.two_sided, "two-sided colours"),
            numbered(points.replaced_coords, "sprite coordinates in sets"),
            named(points.has_lower_left_origin, "a lower left sprite origin"),
            named(points.shape == PointShape::Smooth, "smooth points"),
            named(state.polygon_stipple, "the polygon stipple"),
            state.rectangle.map(|rectangle| match rectangle {
                Rectangle::Color => "colours from a pixel rectangle".into(),
                Rectangle::Bitmap => "a bitmap's mask".into(),
                Rectangle::Depth => "depths from a pixel rectangle".into(),
            }),
            state.alpha_test.map(|test| format!("the alpha test ({test:?})")),
            named(state.alpha_to_one, "an alpha of 1"),
            state.logic_op.map(|op| format!("the logic operation 0x150{:X}", op.truth_table)),
            named(state.further_targets > 0, "a copy of the colour for each draw buffer"),
        ]),
    }
    let lines: String =
        added.iter().flatten().map(|what| format!("// The link added {what}.\n")).collect();
    if lines.is_empty() { lines } else { format!("\n{lines}") }
}
