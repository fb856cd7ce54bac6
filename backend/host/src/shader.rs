//! Running kernels, for either stage.

use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;
use tilepipe_clif::{Bound, LaneMask, Row, Scratch, Uniforms};
use tilepipe_pipe::Error;
use tilepipe_pipe::ir::{MAX_UNIFORM_BUFFERS, Vec4};
use tilepipe_simd::Lanes;

use crate::batch::{Batch, DrawCall};
use crate::program::{CompiledProgram, Stage};
use crate::sampler::{Samplers, SamplingMemory, Unit};
use crate::state::DrawState;
use crate::uniforms::Snapshot;

/// A draw's uniform buffers, as kernels take them.
pub type Buffers<'a> = SmallVec<[&'a [u8]; MAX_UNIFORM_BUFFERS]>;

/// A draw, with its parts of the batch looked up.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    pub call: &'a DrawCall,
    pub state: &'a DrawState,
    pub program: &'a CompiledProgram,
    constants: &'a [Vec4],
    uniform_buffers: &'a [Snapshot],
    units: &'a [Option<Unit>],
}

impl<'a> Draw<'a> {
    #[inline]
    pub fn new(batch: &'a Batch, call: &'a DrawCall) -> Self {
        let state = &batch.states[call.state];
        Self {
            call,
            state,
            program: &state.program,
            constants: &batch.constants[call.constants.clone()],
            uniform_buffers: &batch.uniform_buffers[call.uniform_buffers.clone()],
            units: &batch.units[state.units.clone()],
        }
    }

    /// What its kernels read. `room` starts empty.
    #[inline(always)]
    pub fn uniforms<'b>(&self, derived: &'b [Vec4], room: &'b mut Buffers<'a>) -> Uniforms<'b> {
        for snapshot in self.uniform_buffers {
            room.push(snapshot.as_deref().unwrap_or_default());
        }
        Uniforms { constants: self.constants, derived, buffers: room }
    }
}

/// One thread's registers.
#[derive(Default)]
pub struct Core {
    rows: Vec<Row>,
    scratch: Scratch,
    sampling: SamplingMemory,
    pub errors: Vec<Error>,
}

impl Core {
    /// Gets ready to run one stage of a draw, in spans of up to so many `batches`.
    #[inline(always)]
    pub fn bind<'a, V: Lanes>(
        &'a mut self,
        draw: &Draw<'a>,
        stage: &'a Stage,
        uniforms: Uniforms<'a>,
        batches: usize,
    ) -> Shader<'a, V> {
        let (Self { rows, scratch, sampling, errors }, stride) = (self, stage.stride());
        if rows.len() < batches * stride {
            rows.resize(batches * stride, Row::default());
        }
        (0..batches).for_each(|batch| rows[batch * stride + stage.zero_row()] = Row::default());
        let samplers = Samplers::new(draw.units, sampling);
        let kernel = stage.kernel.bind_span(uniforms, (rows, stride, batches), scratch, samplers);
        Shader { kernel, call: draw.call, program: draw.program, stage, errors }
    }

    /// Runs a stage's preamble, and appends its results.
    #[inline]
    pub fn prepare<V: Lanes>(&mut self, draw: &Draw<'_>, stage: &Stage, derived: &mut Vec<Vec4>) {
        let (start, count) = (derived.len(), stage.layout().derived);
        if count > 0 {
            derived.resize(start + count, Vec4::default());
            let derived = &mut derived[start..];
            let mut samplers = Samplers::<V>::new(draw.units, &mut self.sampling);
            let mut buffers = Buffers::new();
            let uniforms = draw.uniforms(&[], &mut buffers);
            if stage.kernel.prepare(uniforms, derived, &mut self.scratch, &mut samplers).is_err() {
                abandon(draw.call, draw.program, stage, &mut self.errors);
            }
        }
    }
}

/// One stage of one draw, on a core.
pub struct Shader<'a, V> {
    kernel: Bound<'a, Samplers<'a, V>>,
    call: &'a DrawCall,
    program: &'a CompiledProgram,
    stage: &'a Stage,
    errors: &'a mut Vec<Error>,
}

impl<V: Lanes> Shader<'_, V> {
    #[inline(always)]
    pub fn rows(&mut self) -> &mut [Row] {
        self.kernel.rows()
    }

    /// Runs a batch for each mask, and takes out the lanes that discard. Returns false if the draw
    /// has been abandoned.
    #[inline(always)]
    pub fn run(&mut self, masks: &mut [LaneMask]) -> bool {
        if self.call.is_abandoned() {
            return false;
        }
        let has_ended = self.kernel.run_span(masks).is_ok();
        if !has_ended {
            abandon(self.call, self.program, self.stage, self.errors);
        }
        has_ended
    }
}

#[cold]
fn abandon(call: &DrawCall, program: &CompiledProgram, stage: &Stage, errors: &mut Vec<Error>) {
    if !call.abandoned.swap(true, Relaxed) {
        errors.push(Error::Runaway(program.id, stage.kind));
    }
}
