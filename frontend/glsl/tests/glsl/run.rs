//! Runs fragment shaders of GLSL ES 3.00 in the interpreter.

use tilepipe_glsl::{Linked, OptimizerOptions, Options, Stage, compile, link};
use tilepipe_ir::{Environment, Interpreter, Lod, Quad, Sample, Semantic, ValidShader, Vec4};

use crate::unoptimized;

/// What the first lane of a [`Sample`] asks for, as bits.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub coords: Vec4,
    pub reference: Option<f32>,
    pub lod: Lod<u32>,
    pub offset: [i8; 3],
}

/// Every sample gives this.
pub const TEXEL: Vec4 = [11, 22, 33, 44];

#[derive(Clone, Default)]
pub struct World {
    /// The uniform `given`.
    pub given: Vec4,
    pub buffers: Vec<Vec<Vec4>>,
    /// The colour targets, before and after a run.
    pub targets: [Vec4; 4],
    pub requests: Vec<Request>,
}

impl Environment for World {
    fn sample(&mut self, request: &Sample<'_, 4>) -> Quad<Vec4> {
        self.requests.push(Request {
            coords: request.coords_of(0).map(f32::to_bits),
            reference: request.reference.map(|lanes| lanes[0]),
            lod: request.lod_of(0).map(f32::to_bits),
            offset: request.offset,
        });
        [TEXEL; 4]
    }

    fn framebuffer(&mut self, target: u16, _: usize) -> [f32; 4] {
        self.targets[usize::from(target)].map(f32::from_bits)
    }
}

pub struct Program {
    pub linked: Linked,
    pub optimized: ValidShader,
    source: String,
}

impl Program {
    /// `code` may use the uniform `uvec4 given`, and every extension.
    pub fn new(code: &str) -> Self {
        let source = format!(
            "#version 300 es
            #extension all : warn
            precision highp float; precision highp int; uniform uvec4 given;
            {code}"
        );
        let [vertex, fragment] =
            [("#version 300 es\nvoid main() {}", Stage::Vertex), (&source, Stage::Fragment)].map(
                |(text, stage)| {
                    let unit = compile(text, stage, &Options::default());
                    unit.unwrap_or_else(|errors| panic!("{source}\n{errors}"))
                },
            );
        let linked = link(&[&vertex, &fragment], &unoptimized());
        let linked = linked.unwrap_or_else(|errors| panic!("{source}\n{errors}"));
        let optimized = tilepipe_opt::alone(&linked.fragment, &OptimizerOptions::default());
        Self { linked, optimized, source }
    }

    /// `body` writes the `uvec4 result`.
    pub fn with_result(declarations: &str, body: &str) -> Self {
        Self::new(&format!("out uvec4 result; {declarations} void main() {{ {body} }}"))
    }

    /// The world after a run. The optimised shader must leave the same targets.
    pub fn run(&self, before: &World) -> World {
        let mut constants = self.linked.constants.clone();
        if let Some(given) = self.linked.uniforms.iter().find(|uniform| uniform.name == "given") {
            constants[given.register as usize] = before.given;
        }
        let [plain, optimized] = [&self.linked.fragment, &self.optimized].map(|shader| {
            let (mut world, mut interpreter) = (before.clone(), Interpreter::new(shader));
            let buffers = interpreter.uniform_buffers.iter_mut().zip(&before.buffers);
            buffers.for_each(|(bound, given)| bound.clone_from(given));
            interpreter.run(0xf, &constants, &mut world).unwrap();
            for (port, lanes) in shader.outputs.iter().zip(&interpreter.outputs) {
                if let Semantic::Color(target) = port.semantic {
                    world.targets[usize::from(target)] = lanes[0];
                }
            }
            world
        });
        assert_eq!(plain.targets, optimized.targets, "{:?}\n{}", before.given, self.source);
        plain
    }

    pub fn result(&self, given: Vec4) -> Vec4 {
        self.run(&World { given, ..World::default() }).targets[0]
    }
}
