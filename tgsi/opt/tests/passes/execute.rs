//! Runs shaders through the interpreter on seeded inputs.

use std::array;
use std::collections::BTreeMap;

use tilepipe_ir::{
    Environment, Interpreter, Quad, Sample, SamplerType, Semantic, ValidShader, Vec4,
};
use tilepipe_random::{Flavour, Operands, texel};

/// The value of each input or output in a quad.
pub type Ports = BTreeMap<Semantic, Quad<Vec4>>;

#[derive(Clone)]
pub struct Inputs {
    pub ports: Ports,
    pub constants: Vec<Vec4>,
    pub uniform_buffer: Vec<Vec4>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Outcome {
    pub ports: Ports,
    pub discarded: u8,
}

impl Inputs {
    pub fn new(seed: u64, flavour: Flavour) -> Self {
        let mut operands = Operands::new(seed, flavour);
        let quad = |semantic| (semantic, array::from_fn(|_| operands.input(semantic)));
        let ports = (0..3).map(Semantic::Generic).map(quad).collect();
        Self { ports, constants: operands.constants(), uniform_buffer: operands.uniform_buffer() }
    }
}

struct Textures<'a>(&'a [SamplerType]);

impl Environment for Textures<'_> {
    fn sample(&mut self, request: &Sample<'_, 4>) -> Quad<Vec4> {
        array::from_fn(|lane| texel(self.0[request.sampler as usize], request, lane))
    }

    fn framebuffer(&mut self, _: u16, lane: usize) -> [f32; 4] {
        [lane as f32; 4]
    }
}

pub fn run(shader: &ValidShader, inputs: &Inputs) -> Outcome {
    let mut interpreter = Interpreter::new(shader);
    for (quad, port) in interpreter.inputs.iter_mut().zip(&shader.inputs) {
        *quad = inputs.ports.get(&port.semantic).copied().unwrap_or_default();
    }
    (interpreter.vertex_ids, interpreter.instance_id) = ([3, 0, 1, 7], 2);
    interpreter.uniform_buffers.fill(inputs.uniform_buffer.clone());
    let discarded =
        interpreter.run(0xf, &inputs.constants, &mut Textures(&shader.samplers)).unwrap();
    let outputs = interpreter.outputs;
    Outcome {
        ports: shader.outputs.iter().map(|port| port.semantic).zip(outputs).collect(),
        discarded,
    }
}
