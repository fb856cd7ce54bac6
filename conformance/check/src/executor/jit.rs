//! The JIT's code for a shader.

use tilepipe_clif::{Input, Kernel, Options, Row, Sample, Scratch, Textures, Uniforms};
use tilepipe_ir::{Environment, Semantic, ValidShader, Vec4};
use tilepipe_pipe::Error;

use super::{Job, Outcome};
use crate::Backends;

pub struct Jit(Kernel);

impl Jit {
    pub fn compile(shader: &ValidShader, backends: &Backends) -> Result<Self, Error> {
        let mut options = Options::default();
        options.compiler = backends.jit.compiler.clone();
        Kernel::compile(shader, &options)
            .map(Self)
            .map_err(|error| Error::Compile(error.to_string()))
    }

    pub fn run(&self, job: &Job<'_>) -> Outcome {
        let (layout, lane) = (self.0.layout(), job.invocation.lane());
        let mut rows = vec![Row::default(); layout.rows];
        for (row, &input) in rows.iter_mut().zip(&layout.inputs) {
            (0..4).for_each(|lane| row.0[lane] = input_value(job, input, lane));
        }
        let mut constants = job.constants.to_vec();
        constants.resize(job.shader.constants as usize, Vec4::default());
        let mut derived = vec![Vec4::default(); layout.derived];
        let (mut scratch, mut masks, mut textures) =
            (Scratch::default(), [job.mask().into()], *job);
        let given = Uniforms { constants: &constants, buffers: job.buffers, derived: &[] };
        let ran = self.0.prepare(given, &mut derived, &mut scratch, &mut textures).and_then(|()| {
            let uniforms = Uniforms { derived: &derived, ..given };
            self.0.run(uniforms, &mut rows, &mut masks, &mut scratch, &mut textures)
        });
        let register = |components: &[Option<usize>; 4]| {
            components.map(|row| row.map_or(0, |row| rows[row].0[lane]))
        };
        match ran {
            Err(_) => Outcome::NeverEnds,
            Ok(()) if masks[0] >> lane & 1 == 0 => Outcome::Discarded,
            Ok(()) => Outcome::Finished(layout.outputs.iter().map(register).collect()),
        }
    }
}

fn input_value(job: &Job<'_>, input: Input, lane: usize) -> u32 {
    match input {
        Input::VertexId => job.invocation.vertex,
        Input::InstanceId => job.invocation.instance,
        Input::Register { register, component } => {
            job.invocation.inputs[register as usize][lane][usize::from(component)]
        }
        Input::Framebuffer { register, component } => {
            let Semantic::Color(target) = job.shader.outputs[register as usize].semantic else {
                return 0;
            };
            let mut surroundings = job.surroundings;
            surroundings.framebuffer(target, lane)[usize::from(component)].to_bits()
        }
    }
}

impl Textures for Job<'_> {
    fn sample(&mut self, request: &Sample<'_>, texels: &mut [Row; 4]) {
        for lane in request.lanes() {
            let texel = self.surroundings.texel(request, lane);
            texels.iter_mut().zip(texel).for_each(|(row, channel)| row.0[lane] = channel);
        }
    }
}
