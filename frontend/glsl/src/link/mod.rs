//! The linker: from checked sources to a pair of TGSI shaders and their interface.

mod attributes;
mod blocks;
mod desktop;
mod feedback;
mod globals;
mod host;
mod outputs;
mod packing;
mod ports;
mod samplers;
mod sources;
mod uniforms;
mod unread;
mod varyings;

use tilepipe_ir::{Stage, ValidShader};

pub use host::link_for_host;
pub use sources::{Definition, Sources};
pub use uniforms::Uniforms;

use crate::diagnostic::{Diagnostics, Result, bail, link_error};
use crate::{LinkOptions, Linked, Unit, limits};
use ports::Lowered;

/// Links the units of a program: one for each stage, or in desktop GLSL any number.
pub fn link(units: &[&Unit], options: &LinkOptions) -> Result<Linked, Diagnostics> {
    let stand_ins = desktop::missing_stages(units, &options.desktop)?;
    let missing: Vec<_> = stand_ins.iter().map(Unit::stage).collect();
    let units: Vec<_> = units.iter().copied().chain(&stand_ins).collect();
    if units.is_empty() {
        return Err(link_error("the program has no shader").into());
    } else if !options.desktop.separate_stages {
        check_languages(&units)?;
    }
    Ok(limits::with_deep_stack(|| link_units(&units, &missing, options))?)
}

fn check_languages(units: &[&Unit]) -> Result<()> {
    if units.iter().any(|unit| unit.version().is_es()) {
        if units.iter().any(|unit| !unit.version().is_es()) {
            bail!(link, "GLSL ES and desktop GLSL cannot be linked together");
        } else if units.iter().any(|unit| unit.version() != units[0].version()) {
            bail!(link, "GLSL ES 1.00 and GLSL ES 3.00 cannot be linked together");
        } else if units.len() > 2 {
            bail!(link, "a GLSL ES program has one shader for each stage");
        }
    }
    Ok(())
}

fn link_units(units: &[&Unit], missing: &[Stage], options: &LinkOptions) -> Result<Linked> {
    let (vertex, fragment) =
        (Sources::new(units, Stage::Vertex)?, Sources::new(units, Stage::Fragment)?);
    if !missing.contains(&Stage::Vertex) && !vertex.is_es() && !vertex.writes("gl_Position") {
        bail!(link, "the vertex shader does not write `gl_Position`");
    }
    if !options.desktop.separate_stages {
        varyings::check(&vertex, &fragment)?;
    }
    let mut uniforms = Uniforms::new(units)?;
    let mut vertex = Lowered::new(&vertex, &mut uniforms)?;
    let mut fragment = Lowered::new(&fragment, &mut uniforms)?;
    let attributes = attributes::place(&mut vertex, &options.attribute_bindings)?;
    let built_in_attributes = attributes::built_in(&vertex);
    varyings::connect(&mut vertex, &mut fragment, &mut uniforms, &options.desktop)?;
    desktop::finish(&mut vertex, &mut fragment, &mut uniforms, &options.desktop)?;
    let outputs = outputs::connect(&mut fragment)?;
    let pixel_local_storage = outputs::has_pixel_local_storage(&fragment);
    uniforms.activate_initialized(vertex.sources.limits())?;
    let feedback = feedback::link(vertex.sources, &mut uniforms, options)?;
    let (unoptimized_vertex, unoptimized_fragment) =
        (vertex.finish(&uniforms)?, fragment.finish(&uniforms)?);
    let (vertex, fragment) =
        tilepipe_opt::link(&unoptimized_vertex, &unoptimized_fragment, &options.optimizer);
    let source = |stage| {
        let units = units.iter().filter(|unit| unit.stage() == stage);
        units.map(|unit| unit.source()).collect::<Vec<_>>().join("\n")
            + &desktop::remark(stage, &options.desktop)
    };
    let mut linked = Linked {
        vertex,
        fragment,
        unoptimized_vertex,
        unoptimized_fragment,
        vertex_source: source(Stage::Vertex),
        fragment_source: source(Stage::Fragment),
        attributes,
        built_in_attributes,
        uniforms: uniforms.reflect(),
        constants: uniforms.constants,
        blocks: uniforms.blocks.blocks,
        block_members: uniforms.blocks.members,
        outputs,
        feedback,
        pixel_local_storage,
    };
    if !units[0].version().is_es() && linked.feedback.is_none() {
        unread::trim(
            &mut linked.uniforms,
            &[&linked.unoptimized_vertex, &linked.unoptimized_fragment],
        );
    }
    // Whatever stage takes the place of a missing one may need more of the other.
    if missing.is_empty() {
        samplers::drop_unread(&mut linked, &options.optimizer);
    }
    Ok(linked)
}

/// Lowers one unit without its partner and without optimisation. Every varying that the code
/// reaches is kept, in a register of its own if there are enough.
pub fn lower_alone(unit: &Unit) -> Result<ValidShader, Diagnostics> {
    limits::with_deep_stack(|| {
        let sources = Sources::new(&[unit], unit.stage())?;
        let mut uniforms = Uniforms::new(&[unit])?;
        let mut lowered = Lowered::new(&sources, &mut uniforms)?;
        attributes::place(&mut lowered, &[])?;
        varyings::expose(&mut lowered)?;
        outputs::connect(&mut lowered)?;
        Ok(lowered.finish(&uniforms)?)
    })
}
