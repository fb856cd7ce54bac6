//! Desktop OpenGL's fixed functions, as shader code: default stages, colours and clip planes.

use tilepipe_ir::{File, Interpolation, Opcode, Src, Stage};

use super::Uniforms;
use super::packing::Channel;
use super::ports::{Lowered, front_facing, temporary};
use crate::builtin::CLIP_PLANES;
use crate::diagnostic::{Diagnostics, Result};
use crate::emit::{Emitter, Operand};
use crate::tree::{Storage, Variable};
use crate::types::{Scalar, Type};
use crate::{DesktopState, Limits, Options, Unit, compile};

/// The shader that stands in for a missing stage, if `state` allows one.
pub fn default_stage(
    units: &[&Unit],
    state: DesktopState,
    limits: Limits,
) -> Result<Option<Unit>, Diagnostics> {
    let defaults = [
        (Stage::Vertex, include_str!("default.vert")),
        (Stage::Fragment, include_str!("default.frag")),
    ];
    let allowed = state.default_stages && units.iter().all(|unit| !unit.version().is_es());
    let missing = |&(stage, _): &_| allowed && units.iter().all(|unit| unit.stage() != stage);
    let options = Options { es_only: false, limits, ..Options::default() };
    defaults
        .into_iter()
        .find(missing)
        .map(|(stage, text)| compile(text, stage, &options))
        .transpose()
}

/// The fragment shader's temporaries for a colour that depends on the facing.
pub struct TwoSided {
    front: u32,
    back: u32,
}

/// Passes the vertex colours on, clamped to [0, 1].
pub fn colors(
    vertex: &mut Lowered<'_>,
    fragment: &mut Lowered<'_>,
    state: DesktopState,
    channels: &mut Vec<Channel>,
) -> Vec<TwoSided> {
    let interpolation =
        if state.flat_colors { Interpolation::Constant } else { Interpolation::Perspective };
    let mut pass = |name: &str, target| {
        if let Some((variable, source)) = vertex.find(name) {
            let clamped = vertex.emitter.saturate(temporary(source, 4));
            vertex.emitter.store_all(source, &[clamped]);
            let invariant = vertex.sources.is_invariant(variable);
            channels.push(Channel { source, target, start: 0, width: 4, interpolation, invariant });
        }
    };
    let mut two_sided = Vec::new();
    for [read, front_name, back_name] in [
        ["gl_Color", "gl_FrontColor", "gl_BackColor"],
        ["gl_SecondaryColor", "gl_FrontSecondaryColor", "gl_BackSecondaryColor"],
    ] {
        let Some((_, front)) = fragment.find(read) else { continue };
        pass(front_name, front);
        if state.two_sided {
            let back = fragment.emitter.temps(1);
            pass(back_name, back);
            two_sided.push(TwoSided { front, back });
        }
    }
    two_sided
}

/// Passes on the distance to each enabled plane, and returns the fragment shader's temporaries.
pub fn clip_distances(
    vertex: &mut Lowered<'_>,
    fragment: &mut Lowered<'_>,
    uniforms: &mut Uniforms,
    state: DesktopState,
    channels: &mut Vec<Channel>,
) -> Result<Vec<u32>> {
    let position = vertex.find("gl_ClipVertex").or_else(|| vertex.find("gl_Position"));
    let Some((_, position)) = position.filter(|_| state.clip_planes != 0) else {
        return Ok(Vec::new());
    };
    let planes =
        Variable::new("gl_ClipPlane", Type::VEC4.array(Some(CLIP_PLANES)), Storage::Uniform);
    uniforms.declare(&planes)?;
    let first = uniforms.activate(&planes.name, vertex.sources)?.0.registers;
    let pass = |plane| {
        let plane = Operand::register(Src::new(File::Const, first + plane), Scalar::Float, 4);
        let distance = vertex.emitter.dot(temporary(position, 4), plane);
        let (source, target) = (vertex.emitter.temps(1), fragment.emitter.temps(1));
        vertex.emitter.store_all(source, &[distance]);
        channels.push(Channel { source, target, width: 1, ..Channel::default() });
        target
    };
    Ok((0..CLIP_PLANES).filter(|plane| state.clip_planes >> plane & 1 != 0).map(pass).collect())
}

/// Discards a clipped fragment, and picks its colours.
pub fn begin_fragment(emitter: &mut Emitter, colors: &[TwoSided], clip_distances: &[u32]) {
    for &distance in clip_distances {
        emitter.flow(Opcode::KillIf, &[temporary(distance, 1)]);
    }
    for &TwoSided { front, back } in colors {
        let facing = front_facing(emitter);
        let color = emitter.select(facing, temporary(front, 4), temporary(back, 4));
        emitter.store_all(front, &[color]);
    }
}
