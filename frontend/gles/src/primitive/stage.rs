//! One vertex shader, run by the interpreter.

use std::array;

use tilepipe_pipe::{
    Image, SamplerView, TextureDesc, fixed,
    ir::{self, Environment, Interpreter, Quad, Runaway, Sample, Semantic, ValidShader, Vec4},
};

use super::vertices::Vertices;
use crate::{
    Context,
    device::Driver,
    error::Result,
    program::{HostStage, sampled_target},
    vertex_array::Slot,
};

/// A copy of what a sampler reads.
struct TextureCopy {
    view: SamplerView,
    desc: TextureDesc,
    /// By level, then by layer.
    images: Vec<Vec<Vec<u8>>>,
}

impl TextureCopy {
    fn new(driver: &mut Driver, view: SamplerView) -> Option<Self> {
        let desc = driver.texture_desc(view.texture)?;
        let layers = |level| {
            let image = |layer| driver.pipe.inspect(Image { texture: view.texture, level, layer });
            (0..desc.level_size(level)[2]).map(image).collect()
        };
        Some(Self { view, desc, images: (0..desc.levels).map(layers).collect() })
    }

    /// The bytes from a texel's block on.
    fn block(&self, level: u8, [x, y, layer]: [u32; 3]) -> &[u8] {
        let block = self.desc.format.info().block;
        let columns = self.desc.level_size(level)[0].div_ceil(block.width);
        let index = y / block.height * columns + x / block.width;
        &self.images[usize::from(level)][layer as usize][index as usize * block.bytes..]
    }
}

/// By `SAMP` register.
struct Textures(Vec<Option<TextureCopy>>);

impl Environment for Textures {
    fn sample(&mut self, request: &Sample<'_, 4>) -> Quad<Vec4> {
        let Some(texture) = &self.0[request.sampler as usize] else {
            return [[0.0, 0.0, 0.0, 1.0].map(f32::to_bits); 4];
        };
        let fetch = |level, at| texture.block(level, at);
        array::from_fn(|lane| fixed::sample(&texture.desc, &texture.view, request, lane, fetch))
    }

    fn framebuffer(&mut self, _target: u16, _lane: usize) -> [f32; 4] {
        unreachable!("the validator keeps framebuffer fetches out of vertex shaders")
    }
}

/// A vertex shader with all that it reads besides arrays.
pub(super) struct Stage {
    shader: ValidShader,
    interpreter: Interpreter,
    constants: Vec<Vec4>,
    textures: Textures,
    /// For each `IN` register, the attribute and its current value.
    inputs: Vec<(Slot, [f32; 4])>,
    /// Where its outputs start in the row of a vertex.
    first_register: usize,
}

impl Stage {
    /// The first register of a row that it leaves to the next stage.
    pub fn end_register(&self) -> usize {
        self.first_register + self.shader.outputs.len()
    }

    /// Where an output is in the row of a vertex.
    pub fn register(&self, semantic: Semantic) -> Option<usize> {
        Some(self.first_register + self.shader.output(semantic)?)
    }

    /// Fills its part of each vertex. `attribute` takes one of `indices`, and gives `None` for the
    /// current value.
    pub fn shade(
        &mut self,
        vertices: &mut Vertices,
        indices: &[u32],
        instance: u32,
        attribute: impl Fn(Slot, u32) -> Option<[f32; 4]>,
    ) -> std::result::Result<(), Runaway> {
        let interpreter = &mut self.interpreter;
        interpreter.instance_id = instance;
        for (quad, first_vertex) in indices.chunks(4).zip((0..).step_by(4)) {
            interpreter.vertex_ids[..quad.len()].copy_from_slice(quad);
            for (register, &(slot, current)) in interpreter.inputs.iter_mut().zip(&self.inputs) {
                for (lane, &index) in register.iter_mut().zip(quad) {
                    *lane = attribute(slot, index).unwrap_or(current).map(f32::to_bits);
                }
            }
            let lanes = (1 << quad.len()) - 1;
            interpreter.run(lanes, &self.constants, &mut self.textures)?;
            for lane in 0..quad.len() {
                let row = &mut vertices.row_mut(first_vertex + lane)[self.first_register..];
                for (register, output) in row.iter_mut().zip(&interpreter.outputs) {
                    *register = output[lane].map(f32::from_bits).into();
                }
            }
        }
        Ok(())
    }
}

impl Context {
    /// A stage whose outputs start at `first_register` in the row of a vertex.
    pub(super) fn stage(&self, source: HostStage, first_register: usize) -> Result<Stage> {
        let HostStage { shader, inputs, constants, samplers, .. } = source;
        let input = |port: &ir::Port| {
            let is_read = |input: &&(u8, Slot)| port.semantic == Semantic::Generic(input.0.into());
            let slot = inputs.iter().find(is_read).map_or(Slot::POSITION, |&(_, slot)| slot);
            (slot, self.attribute_value(slot))
        };
        let used = shader.samplers_used();
        let texture = |register: usize| {
            let sampler = samplers.get(register).filter(|_| used >> register & 1 != 0);
            let Some(&Some((unit, kind))) = sampler else { return Ok(None) };
            let (mut driver, point) = (self.device.lock()?, (unit, sampled_target(kind)));
            let view = self.unit_view(&mut driver, point, kind.declaration())?;
            Ok(view.and_then(|view| TextureCopy::new(&mut driver, view)))
        };
        Ok(Stage {
            interpreter: Interpreter::new(&shader),
            constants,
            textures: Textures((0..shader.samplers.len()).map(texture).collect::<Result<_>>()?),
            inputs: shader.inputs.iter().map(input).collect(),
            first_register,
            shader,
        })
    }
}
