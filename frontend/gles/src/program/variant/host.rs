//! Vertex stages that the state tracker runs itself.

use std::sync::Arc;

use parking_lot::Mutex;
use tilepipe_glsl::{self as glsl, SamplerKind, Stage};
use tilepipe_pipe::ir::{ValidShader, Vec4};

use super::{Feeds, Key, UNLINKED, reported};
use crate::{
    Context,
    error::Result,
    program::{
        Executable,
        executable::sampler_kinds,
        inputs::input_slots,
        link::Logged,
        values::{DepthRange, Values},
    },
    vertex_array::Slot,
};

/// A vertex shader, and all that it reads as it is now.
pub(crate) struct HostStage {
    pub shader: ValidShader,
    /// Each attribute location that may be read, and what feeds it.
    pub inputs: Vec<(u8, Slot)>,
    pub constants: Vec<Vec4>,
    /// By `SAMP` register, its texture unit and type.
    pub samplers: Vec<Option<(usize, SamplerKind)>>,
}

impl HostStage {
    /// The `GENERIC` outputs of [`Context::host_vertex_stage`] that have no attribute's slot.
    pub const CLIP_VERTEX: u16 = 16;
    pub const BACK_COLOR: u16 = 21;
    pub const BACK_SECONDARY_COLOR: u16 = 22;

    fn new(
        shader: &ValidShader,
        inputs: &[(u8, Slot)],
        kinds: &[Option<SamplerKind>],
        values: &Values,
    ) -> Self {
        let samplers =
            kinds.iter().zip(values.units).map(|(kind, unit)| Some((unit.into(), (*kind)?)));
        Self {
            shader: shader.clone(),
            inputs: inputs.to_vec(),
            constants: values.constants.clone(),
            samplers: samplers.collect(),
        }
    }
}

pub(super) struct HostProgram {
    shader: ValidShader,
    inputs: Vec<(u8, Slot)>,
    samplers: Vec<Option<SamplerKind>>,
    depth_range: DepthRange,
    feeds: Feeds,
    values: Mutex<Values>,
}

impl Context {
    /// The vertex shader of what a draw runs.
    pub(crate) fn host_stage_of(&self, executable: &Executable) -> HostStage {
        let mut values = executable.values.lock();
        executable.depth_range.set(&mut values, self.state.depth_range);
        executable.feeds.read_state(self, &mut values);
        HostStage::new(&executable.code.vertex, &executable.inputs, &executable.samplers, &values)
    }

    /// The current vertex stage, whatever the fragment stage reads. The colours, the fog coordinate
    /// and the texture coordinates that it writes are the `GENERIC` outputs of their attributes'
    /// slots. Back colours are there only if they are in use.
    pub(crate) fn host_vertex_stage(&mut self) -> Result<HostStage> {
        let key = self.host_key();
        let program = key.program.and(self.application_program().cloned());
        let stage = self.shaders.host_stages.get(&key).unwrap_or_else(|| {
            let stage = reported(self.link_for_host(&key, program.as_deref()));
            self.shaders.host_stages.insert(
                key,
                program.as_ref().map(Arc::downgrade),
                stage.clone(),
            );
            stage
        });
        let stage = stage.ok_or(UNLINKED)?;
        if let Some(program) = program {
            stage.feeds.follow(&program, &stage.values);
        }
        let mut values = stage.values.lock();
        stage.depth_range.set(&mut values, self.state.depth_range);
        stage.feeds.read_state(self, &mut values);
        Ok(HostStage::new(&stage.shader, &stage.inputs, &stage.samplers, &values))
    }

    fn link_for_host(&self, key: &Key, program: Option<&Executable>) -> Logged<HostProgram> {
        let mut outputs = vec![
            ("gl_ClipVertex", HostStage::CLIP_VERTEX),
            ("gl_FrontColor", Slot::COLOR.0.into()),
            ("gl_FrontSecondaryColor", Slot::SECONDARY_COLOR.0.into()),
            ("gl_FogFragCoord", Slot::FOG_COORD.0.into()),
            ("gl_TexCoord", Slot::texture_coord(0).0.into()),
        ];
        if key.state.two_sided {
            outputs.push(("gl_BackColor", HostStage::BACK_COLOR));
            outputs.push(("gl_BackSecondaryColor", HostStage::BACK_SECONDARY_COLOR));
        }
        let units = self.units_of(key)?;
        let units: Vec<_> = units.iter().filter(|unit| unit.stage() == Stage::Vertex).collect();
        let options = self.link_options(&self.variant_wishes(key), key.state);
        let linked =
            glsl::link_for_host(&units, &outputs, &options).map_err(|it| it.to_string())?;
        let mut feeds = Feeds::new(&linked.uniforms);
        let mut values = Values::new(linked.constants, 0);
        feeds.adopt(&linked.uniforms, program, &mut values);
        Ok(HostProgram {
            inputs: input_slots([&linked.shader], &linked.attributes),
            samplers: sampler_kinds(&linked.uniforms, linked.shader.samplers.len()),
            depth_range: DepthRange::new(&linked.uniforms),
            shader: linked.shader,
            feeds,
            values: Mutex::new(values),
        })
    }
}
