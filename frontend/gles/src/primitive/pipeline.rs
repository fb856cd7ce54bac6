//! The vertex pipeline on the host: it shades, assembles and cuts a draw, a part at a time.

use std::sync::Arc;

use glam::{DVec2, Vec4};
use rustc_hash::FxHashMap;
use tilepipe_pipe::{self as pipe, ir::Semantic};

use super::{
    assemble::{Outline, has_edge_flags, outlines},
    clip::Volume,
    pieces::{Cutter, Sink},
    stage::Stage,
    state::PolygonMode,
    vertices::{Vertices, Window},
};
use crate::{
    Context, Device,
    draw::{HostVertices, Mode},
    error::{Result, out_of_memory},
    program::HostStage,
    vertex_array::Slot,
};

/// How many primitives have their vertices shaded together.
const PART: usize = 1024;
/// A polygon's vertices are all in memory at once.
const MAX_CORNERS: usize = 1 << 18;

/// The output that stands for an attribute, in the stage with named outputs.
pub(super) const fn named(slot: Slot) -> Semantic {
    Semantic::Generic(slot.0 as u16)
}

pub(super) struct Pipeline {
    device: Arc<Device>,
    /// The first gives the position.
    stages: Vec<Stage>,
    pub cutter: Cutter,
    edge_flag: bool,
}

impl Pipeline {
    /// The first register of a row that no stage writes.
    pub fn registers(&self) -> usize {
        self.stages.last().map_or(0, Stage::end_register)
    }

    /// Takes a stage that starts at [`Pipeline::registers`].
    pub fn add(&mut self, stage: Stage) -> &Stage {
        self.stages.push_mut(stage)
    }

    /// A vertex for each of `indices`. If a shader never ends, that is reported and there are none.
    pub fn shade(
        &mut self,
        indices: &[u32],
        instance: u32,
        attribute: impl Fn(Slot, u32) -> Option<[f32; 4]>,
    ) -> Result<Option<Vertices>> {
        // A shader that writes no position leaves zeros, which are clipped.
        let spare = self.registers();
        let position = self.stages.first().and_then(|stage| stage.register(Semantic::Position));
        let mut vertices = Vertices::new(indices.len(), spare + 1, position.unwrap_or(spare));
        for stage in &mut self.stages {
            if stage.shade(&mut vertices, indices, instance, &attribute).is_err() {
                const WHY: &str = "a vertex shader never ends, so its draw was abandoned";
                self.device.lock()?.report(pipe::Error::Device(WHY.into()));
                return Ok(None);
            }
        }
        Ok(Some(vertices))
    }

    pub fn run(
        &mut self,
        mode: Mode,
        source: &HostVertices,
        instances: u32,
        sink: &mut impl Sink,
    ) -> Result {
        out_of_memory("the polygon has more than 2^18 vertices")
            .unless(mode != Mode::Polygon || source.indices.len() <= MAX_CORNERS)?;
        for instance in 0..instances {
            let attribute = |slot, index| source.get(slot, index, instance);
            let mut rest = outlines(mode, source.indices.len() as u32).peekable();
            while rest.peek().is_some() {
                let mut part: Vec<_> = rest.by_ref().take(PART).collect();
                let indices = number_vertices(&mut part, &source.indices);
                let Some(mut vertices) = self.shade(&indices, instance, attribute)? else {
                    return Ok(());
                };
                let edge_flag = |&index: &u32| {
                    let given = attribute(Slot::EDGE_FLAG, index);
                    !has_edge_flags(mode) || given.map_or(self.edge_flag, |flag| flag[0] != 0.0)
                };
                let edge_flags: Vec<_> = indices.iter().map(edge_flag).collect();
                for outline in &part {
                    self.cutter.cut(&mut vertices, outline, &edge_flags, sink)?;
                    vertices.truncate(indices.len());
                }
            }
        }
        Ok(())
    }
}

/// Turns corners from positions in the draw into vertices, and returns the index of each vertex.
fn number_vertices(outlines: &mut [Outline], draw_indices: &[u32]) -> Vec<u32> {
    let (mut indices, mut vertices) = (Vec::new(), FxHashMap::default());
    for corner in outlines.iter_mut().flat_map(|outline| &mut outline.corners) {
        let index = draw_indices[*corner as usize];
        *corner = *vertices.entry(index).or_insert_with(|| {
            indices.push(index);
            indices.len() as u32 - 1
        });
    }
    indices
}

impl Context {
    /// What is drawn of front faces and of back faces; `None` if they are culled.
    pub(super) fn face_modes(&self) -> [Option<PolygonMode>; 2] {
        let rasterizer = self.state.pipe_rasterizer(&self.device.caps);
        let [front, back] = self.primitives.polygon.modes;
        [(!rasterizer.cull_front).then_some(front), (!rasterizer.cull_back).then_some(back)]
    }

    /// A pipeline with no stage yet, which clips `margin` pixels outside the viewport.
    pub(super) fn pipeline(&self, margin: f64) -> Pipeline {
        let window = Window::new(self.state.pipe_viewport());
        let cutter = Cutter {
            volume: Volume::new(1.0 + margin / window.scale.truncate().max(DVec2::ONE)),
            window,
            front_ccw: self.state.pipe_rasterizer(&self.device.caps).front_ccw,
            modes: self.face_modes(),
            owes_restart: false,
        };
        let edge_flag = self.attribute_value(Slot::EDGE_FLAG)[0] != 0.0;
        Pipeline { device: self.device.clone(), stages: Vec::new(), cutter, edge_flag }
    }

    /// Adds the current vertex stage in the form that has its built-in outputs [by name](named),
    /// and with it the application's clip planes.
    pub(super) fn add_named_stage<'a>(&mut self, pipeline: &'a mut Pipeline) -> Result<&'a Stage> {
        let source = self.host_vertex_stage()?;
        let stage = self.stage(source, pipeline.registers())?;
        if let Some(register) = stage.register(Semantic::Generic(HostStage::CLIP_VERTEX)) {
            for plane in self.fixed.enabled_clip_planes() {
                pipeline.cutter.volume.add_plane(Vec4::from(plane).as_dvec4(), register);
            }
        }
        Ok(pipeline.add(stage))
    }
}
