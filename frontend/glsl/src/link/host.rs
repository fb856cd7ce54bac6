//! A vertex stage alone, with its outputs where the caller wants them.

use tilepipe_ir::{Port, Semantic, Stage};

use super::ports::{Lowered, temporary};
use super::{Sources, Uniforms, attributes, unread};
use crate::diagnostic::Diagnostics;
use crate::{HostShader, LinkOptions, Unit, limits};

/// Links the vertex shaders among `units`.
///
/// Besides the position and the point size, the result writes each of `outputs` that the code
/// reaches: a varying or `gl_ClipVertex`, and the `GENERIC` slot of its first register. Colours are
/// clamped.
pub fn link_for_host(
    units: &[&Unit],
    outputs: &[(&str, u16)],
    options: &LinkOptions,
) -> Result<HostShader, Diagnostics> {
    limits::with_deep_stack(|| {
        let sources = Sources::new(units, Stage::Vertex)?;
        let mut uniforms = Uniforms::new(units)?;
        let mut vertex = Lowered::new(&sources, &mut uniforms)?;
        let attributes = attributes::place(&mut vertex, &options.attribute_bindings)?;
        for (name, slot) in outputs {
            let Some((variable, first)) = vertex.find(name) else { continue };
            let is_color = variable.is_built_in() && name.ends_with("Color");
            for register in 0..variable.ty.extent().registers {
                let value = temporary(first + register, 4);
                let value = if is_color { vertex.emitter.saturate(value) } else { value };
                vertex.write_output(Port::new(Semantic::Generic(slot + register as u16)), 0, value);
            }
        }
        let (unoptimized, constants) = (vertex.finish(&uniforms)?, uniforms.constants.clone());
        let mut uniforms = uniforms.reflect();
        unread::trim(&mut uniforms, &[&unoptimized]);
        let shader = tilepipe_opt::alone(&unoptimized, &options.optimizer);
        Ok(HostShader { shader, attributes, uniforms, constants })
    })
}
