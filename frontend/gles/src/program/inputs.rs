//! Which attribute feeds each input of a vertex shader.

use tilepipe_glsl::Attribute;
use tilepipe_pipe::ir::{Semantic, ValidShader};

use super::Executable;
use crate::vertex_array::Slot;

impl Executable {
    /// Each attribute location that is read, and what feeds it.
    pub(crate) fn input_slots(&self) -> impl Iterator<Item = (u8, Slot)> {
        self.inputs.iter().copied()
    }
}

fn conventional_slot(name: &str) -> Option<Slot> {
    Some(match name.strip_prefix("gl_")? {
        "Vertex" => Slot::POSITION,
        "Normal" => Slot::NORMAL,
        "Color" => Slot::COLOR,
        "SecondaryColor" => Slot::SECONDARY_COLOR,
        "FogCoord" => Slot::FOG_COORD,
        other => Slot::texture_coord(other.strip_prefix("MultiTexCoord")?.parse().ok()?),
    })
}

/// The locations that any of the shaders reads, each with its slot.
pub(super) fn input_slots<'a>(
    shaders: impl IntoIterator<Item = &'a ValidShader>,
    attributes: &[Attribute],
) -> Vec<(u8, Slot)> {
    let mut inputs = Vec::new();
    for port in shaders.into_iter().flat_map(|shader| &shader.inputs) {
        let Semantic::Generic(location) = port.semantic else { continue };
        let mut there = attributes.iter().filter(|it| it.location == u32::from(location));
        let slot = there.find_map(|attribute| conventional_slot(&attribute.name));
        let input = (location as u8, slot.unwrap_or(Slot(location as u8)));
        if !inputs.contains(&input) {
            inputs.push(input);
        }
    }
    inputs
}
