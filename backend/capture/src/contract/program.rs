//! The rules for programs, beyond those that make each shader valid.

use tilepipe_pipe::ir::{
    Interpolation, Opcode, ReturnType, SamplerType, Semantic, Shader, Stage, SystemValue,
    TextureTarget,
};
use tilepipe_pipe::{Caps, MAX_ATTRIBUTES, MAX_COLOR_TARGETS, MAX_SAMPLERS, Program, TextureKind};

use super::Verdict;

pub(super) fn check(program: &Program, caps: &Caps) -> Verdict {
    let origin = &program.origin;
    for (vertex, fragment) in
        [(&program.vertex, &program.fragment), (&origin.vertex, &origin.fragment)]
    {
        check_shader(vertex, Stage::Vertex, caps)?;
        check_shader(fragment, Stage::Fragment, caps)?;
        require!(
            vertex.samplers.iter().zip(&fragment.samplers).all(|(a, b)| a == b),
            "a program's shaders declare different samplers"
        );
    }
    // Optimisation may pack varyings, so only its result has to fit.
    let varyings = program.vertex.outputs.iter().chain(&program.fragment.inputs);
    for port in varyings {
        if let Semantic::Generic(slot) = port.semantic {
            require!(u32::from(slot) < caps.max_varyings, "there is no varying {slot}");
        }
    }
    Ok(())
}

fn check_shader(shader: &Shader, stage: Stage, caps: &Caps) -> Verdict {
    require!(shader.stage == stage, "a program's {stage:?} shader is of another stage");
    require!(
        shader.constants <= caps.max_constants && shader.samplers.len() <= MAX_SAMPLERS,
        "a shader has too many constants or samplers"
    );
    require!(
        shader.uniform_buffers.len() <= caps.max_uniform_buffers as usize,
        "a shader reads uniform buffer {}, and the device has {}",
        shader.uniform_buffers.len(),
        caps.max_uniform_buffers
    );
    let (ports, limit) = match stage {
        Stage::Vertex => (&shader.inputs, MAX_ATTRIBUTES),
        Stage::Fragment => (&shader.outputs, MAX_COLOR_TARGETS),
    };
    for port in ports {
        if let Semantic::Generic(slot) | Semantic::Color(slot) = port.semantic {
            require!(usize::from(slot) < limit, "a shader cannot have {:?}", port.semantic);
        }
    }
    Ok(())
}

/// Whether a driver would meet TGSI that only GLSL ES 3.00 makes.
pub(super) fn needs_es3(program: &Program) -> bool {
    use {Opcode::*, TextureTarget::*};
    let is_new = |ty: &SamplerType| {
        ty.returns != ReturnType::Float || matches!(ty.target, D2Array | Shadow2DArray | ShadowCube)
    };
    [&program.vertex, &program.fragment].into_iter().any(|shader| {
        shader.samplers.iter().any(is_new)
            || shader.system_values.contains(&SystemValue::InstanceId)
            || shader.inputs.iter().any(|port| port.interpolation == Interpolation::Centroid)
            || shader.instructions.iter().any(|code| {
                code.offset != [0; 3] || matches!(code.opcode, Txf | Txq | Txb2 | Pk2h | Up2h)
            })
    })
}

/// The slots that a checked program reads.
pub(super) struct Inputs {
    pub attributes: Vec<u8>,
    pub samplers: Vec<(u8, TextureKind)>,
    /// How many, from the first.
    pub uniform_buffers: usize,
}

impl Inputs {
    pub fn of(program: &Program) -> Self {
        let attributes = program.vertex.inputs.iter().filter_map(|port| match port.semantic {
            Semantic::Generic(location) => Some(location as u8),
            _ => None,
        });
        let samplers = [&program.vertex, &program.fragment].into_iter().flat_map(|shader| {
            let used = shader.samplers_used();
            (0..).zip(&shader.samplers).filter(move |(slot, _)| used >> slot & 1 != 0)
        });
        let samplers = samplers.map(|(slot, ty)| (slot, TextureKind::of(ty.target)));
        Self {
            attributes: attributes.collect(),
            samplers: samplers.collect(),
            uniform_buffers: program
                .vertex
                .uniform_buffers
                .len()
                .max(program.fragment.uniform_buffers.len()),
        }
    }
}
