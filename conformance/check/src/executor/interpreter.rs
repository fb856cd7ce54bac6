//! The TGSI interpreter, with a trace.

use tilepipe_ir::{Environment, Interpreter, Quad, Sample, Vec4};
use tilepipe_reference::Surroundings;

use super::{Job, Outcome};

/// One instruction that wrote a register.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub instruction: usize,
    pub sources: [Vec4; 3],
    pub result: Vec4,
}

struct Tracer<'a> {
    surroundings: Surroundings<'a>,
    lane: usize,
    on_step: &'a mut dyn FnMut(Step),
}

impl Environment for Tracer<'_> {
    fn sample(&mut self, request: &Sample<'_, 4>) -> Quad<Vec4> {
        self.surroundings.sample(request)
    }

    fn framebuffer(&mut self, target: u16, lane: usize) -> [f32; 4] {
        self.surroundings.framebuffer(target, lane)
    }

    fn observe(&mut self, instruction: usize, lane: usize, sources: &[Vec4; 3], result: Vec4) {
        if lane == self.lane {
            (self.on_step)(Step { instruction, sources: *sources, result });
        }
    }
}

pub fn interpret(job: &Job<'_>, on_step: &mut dyn FnMut(Step)) -> Outcome {
    let lane = job.invocation.lane();
    let mut interpreter = Interpreter::new(job.shader);
    interpreter.inputs.clone_from(&job.invocation.inputs);
    interpreter.vertex_ids = [job.invocation.vertex; 4];
    interpreter.instance_id = job.invocation.instance;
    let declared = interpreter.uniform_buffers.iter_mut().zip(&job.shader.uniform_buffers);
    for (slot, (registers, &count)) in declared.enumerate() {
        let register = |at: usize| std::array::from_fn(|c| job.buffer_word(slot, 4 * at + c));
        *registers = (0..count as usize).map(register).collect();
    }
    let mut tracer = Tracer { surroundings: job.surroundings, lane, on_step };
    match interpreter.run(job.mask(), job.constants, &mut tracer) {
        Err(_) => Outcome::NeverEnds,
        Ok(discarded) if discarded >> lane & 1 != 0 => Outcome::Discarded,
        Ok(_) => Outcome::Finished(interpreter.outputs.iter().map(|output| output[lane]).collect()),
    }
}
