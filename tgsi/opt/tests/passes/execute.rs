//! Runs shaders through the interpreter on seeded inputs.

use std::array;
use std::collections::BTreeMap;

use tilepipe_ir::{Environment, Interpreter, Lod, Quad, Sample, Semantic, ValidShader, Vec4};
use tilepipe_random::{Flavour, Operands};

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

/// Textures whose colour shows the coordinates and how the level of detail was found.
struct Textures;

impl Environment for Textures {
    fn sample(&mut self, request: &Sample<'_, 4>) -> Quad<Vec4> {
        let [s, t, ..] = request.coords;
        array::from_fn(|lane| {
            let level = match request.lod_of(lane) {
                Lod::Zero => 0.0,
                Lod::Implicit => 0.0 + s[1] - t[2],
                Lod::Bias(bias) => bias + s[1] - t[2],
                Lod::Explicit(level) => level,
                Lod::Gradients(across, up) => across[0] - up[1],
            };
            [t[lane], level, s[lane] + request.sampler as f32, level + 1.0].map(f32::to_bits)
        })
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
    interpreter.uniform_buffers.fill(inputs.uniform_buffer.clone());
    let discarded = interpreter.run(0xf, &inputs.constants, &mut Textures).unwrap();
    let outputs = interpreter.outputs;
    Outcome {
        ports: shader.outputs.iter().map(|port| port.semantic).zip(outputs).collect(),
        discarded,
    }
}
