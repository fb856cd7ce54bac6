//! The steps of a diagnosis.

use std::collections::HashSet;

use tilepipe_capture::{Call, DrawCall};
use tilepipe_ir::Stage;
use tilepipe_pipe::{Binding, Error, Program, ProgramId, Rect};
use tilepipe_reference::{Device, Invocation};

use crate::blame::{self, Blame};
use crate::case::Disagreement;
use crate::executor::{Gp4, Jit, Job, interpret};
use crate::{Backends, Case, Difference, Isolated, Picture, stage};

pub const JIT: &str = "JIT";
pub const GP4_CORE: &str = "gp4 core";

/// What is known of a difference. `Display` explains it.
pub struct Diagnosis {
    pub(crate) frame: u64,
    pub(crate) pass: u32,
    /// How many draws of the pass come before the one at fault.
    pub(crate) draw: usize,
    pub(crate) case: Case,
    pub(crate) found: Disagreement,
    /// The pixel on the reference device.
    pub(crate) right_pixel: Vec<u8>,
    pub(crate) cause: Cause,
}

pub enum Cause {
    /// One invocation goes wrong in the JIT's code, on the gp4 core, or in both.
    Shader {
        id: ProgramId,
        program: Program,
        invocation: Invocation,
        /// Each executor that disagrees with the interpreter.
        blames: Vec<(&'static str, Blame)>,
    },
    /// The shaders agree, and this stage does not.
    FixedFunction(&'static str),
    /// The pass gives the same pixels on new contexts.
    Unrepeatable,
}

impl Diagnosis {
    /// The image that differs, on `jit` and on `sim`, right after the draw at fault.
    pub fn pictures(&self) -> &[Picture; 2] {
        &self.found.pictures
    }

    /// A frame that holds just that draw, and earlier ones if it needs them.
    pub fn capture(&self) -> Vec<Call> {
        let desc = &self.found.pictures[0].desc;
        let shown = (desc.samples == 1 && desc.format.is_color()).then_some(self.found.image);
        self.case.calls().cloned().chain([Call::EndFrame(shown)]).collect()
    }
}

impl Backends {
    /// Repeats the pass in pieces, on new contexts, to find what makes it differ.
    pub fn diagnose(&self, difference: &mut Difference<'_>) -> Result<Diagnosis, Error> {
        let (frame, pass, whole) = (difference.frame, difference.pass, Case::of(difference));
        if let Some(Isolated { case, draw, found }) = whole.isolate(self)? {
            let (cause, right_pixel) = self.cause(&case, &found)?;
            return Ok(Diagnosis { frame, pass, draw, case, found, right_pixel, cause });
        }
        let Difference { image, pictures, mismatch, .. } = *difference;
        let found = Disagreement { image, pictures: pictures.clone(), mismatch };
        Ok(Diagnosis {
            frame,
            pass,
            draw: 0,
            case: whole,
            found,
            right_pixel: Vec::new(),
            cause: Cause::Unrepeatable,
        })
    }

    fn cause(&self, case: &Case, found: &Disagreement) -> Result<(Cause, Vec<u8>), Error> {
        let pixel = found.mismatch.first;
        let shadow = case.shadow();
        let (last, earlier) =
            case.work.split_last().expect("an isolated case ends with the call at fault");
        let mut reference = Device::default();
        let only_pixel = Rect { x: pixel[0], y: pixel[1], width: 1, height: 1 };
        // The reference device is slow, and other pixels do not matter.
        let confined = |call: &Call| match *call {
            Call::Bind(Binding::Scissor(given)) => Call::Bind(Binding::Scissor(Some(
                given.map_or(only_pixel, |given| given.intersect(only_pixel)),
            ))),
            _ => call.clone(),
        };
        let start = [Call::Bind(Binding::Scissor(None))];
        start
            .iter()
            .chain(&case.setup)
            .chain(earlier)
            .try_for_each(|call| confined(call).apply(&mut reference))?;

        let (mut layers, mut cause) = (0, None);
        if let (Call::Draw(draw), Some(id)) = (last, shadow.bound().program)
            && let Some(program) = shadow.program(id)
        {
            let suspects = suspects(&reference, draw, pixel);
            layers =
                suspects.iter().filter(|invocation| invocation.stage == Stage::Fragment).count();
            cause = self.shader_at_fault(id, program, &shadow.constants(), &reference, suspects)?;
        }
        last.apply(&mut reference)?;
        let desc = shadow.texture(found.image.texture).expect("the image was compared");
        let right_pixel = Picture::inspect(&mut reference, found.image, desc).pixel(pixel).to_vec();
        let fixed = || stage::at_fault(case, layers, &self.unobserved()).map(Cause::FixedFunction);
        Ok((cause.map_or_else(fixed, Ok)?, right_pixel))
    }

    fn shader_at_fault(
        &self,
        id: ProgramId,
        program: &Program,
        constants: &[tilepipe_ir::Vec4],
        reference: &Device,
        suspects: Vec<Invocation>,
    ) -> Result<Option<Cause>, Error> {
        let compile = |shader| {
            Ok::<_, Error>((shader, Jit::compile(shader, self)?, Gp4::compile(id, shader, self)?))
        };
        let (vertex, fragment) = (compile(&program.vertex)?, compile(&program.fragment)?);
        for invocation in suspects {
            let (shader, jit, gp4) =
                if invocation.stage == Stage::Vertex { &vertex } else { &fragment };
            let surroundings = reference.surroundings(invocation.pixel);
            let job = Job { shader, invocation: &invocation, constants, surroundings };
            let (by_jit, by_gp4) = (jit.run(&job), gp4.run(&job, &mut drop));
            if by_jit.agrees_with(&by_gp4, shader) {
                continue;
            }
            let right = interpret(&job, &mut drop);
            let mut blames = Vec::new();
            if !by_jit.agrees_with(&right, shader) {
                blames.push((JIT, blame::jit::find(&job, &by_jit, self)?));
            }
            if !by_gp4.agrees_with(&right, shader) {
                blames.push((GP4_CORE, blame::gp4::find(&job, id, self)?));
            }
            return Ok(Some(Cause::Shader { id, program: program.clone(), invocation, blames }));
        }
        Ok(None)
    }
}

/// The invocations behind a pixel. Then all other vertices, since a wrong one can move its
/// primitive onto the pixel.
fn suspects(reference: &Device, draw: &DrawCall, pixel: [u32; 2]) -> Vec<Invocation> {
    let mut seen = HashSet::new();
    let all = [Some(pixel), None]
        .into_iter()
        .flat_map(|pixel| reference.invocations(&draw.as_draw(), pixel));
    all.filter(|invocation| invocation.stage == Stage::Fragment || seen.insert(invocation.vertex))
        .collect()
}
