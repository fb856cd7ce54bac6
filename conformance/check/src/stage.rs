//! Names the fixed-function stage at fault, by repeating the draws with ever more stages in play.

use std::sync::Arc;

use tilepipe_capture::{Call, DrawCall};
use tilepipe_ir::{Builder, Interpolation, Opcode, Port, Semantic, Stage, ValidShader};
use tilepipe_pipe::{
    Binding, Blend, BlendEquation, BlendFactor, BlendOp, DepthStencil, Error, Program, QueryKind,
    Screen,
};

use crate::case::Disagreement;
use crate::{Case, Subject};

/// Gives each colour output of `shader` a dim colour plus a hash of these inputs.
fn stand_in(shader: &ValidShader, inputs: &[Port]) -> ValidShader {
    let mut builder = Builder::new(Stage::Fragment);
    let (sum, part) = (builder.temp(), builder.temp());
    let (step, scale) = (builder.float(1.0 / 15.0), builder.float(97.0));
    let (prime, fraction) = (builder.float(f32::from_bits(8191)), builder.float(1.0 / 8191.0));
    builder.emit(Opcode::Mov, Some(sum), &[step]);
    for &port in inputs {
        let (mut input, mut scale) = (builder.input(port), scale);
        if port.interpolation == Interpolation::Constant {
            // It may hold integers, which as floats are next to nothing.
            builder.emit(Opcode::Umod, Some(part.masked(port.mask)), &[input, prime]);
            builder.emit(Opcode::U2f, Some(part.masked(port.mask)), &[part.as_src()]);
            (input, scale) = (part.as_src(), fraction);
        }
        builder.emit(Opcode::Mad, Some(sum.masked(port.mask)), &[input, scale, sum.as_src()]);
    }
    let colors = shader.outputs.iter().filter(|port| matches!(port.semantic, Semantic::Color(_)));
    let mut colors: Vec<_> =
        colors.map(|port| Port { raw: port.raw, ..Port::new(port.semantic) }).collect();
    if colors.is_empty() {
        colors.push(Port::new(Semantic::Color(0)));
    }
    for port in colors {
        let color = builder.output(port);
        builder.emit(Opcode::Frc, Some(color), &[sum.as_src()]);
    }
    builder.finish().expect("the ports come from a valid shader")
}

#[derive(Default)]
struct Experiment {
    fragment: Option<fn(&ValidShader) -> ValidShader>,
    blend: Option<Blend>,
    depth_stencil: Option<DepthStencil>,
    unbind_textures: bool,
    first_instance_alone: bool,
}

impl Experiment {
    fn change(&self, call: &Call) -> Call {
        match *call {
            Call::CreateProgram { id, ref program } => {
                let fragment = self
                    .fragment
                    .map_or_else(|| program.fragment.clone(), |make| make(&program.fragment));
                Call::CreateProgram { id, program: Program { fragment, ..program.clone() } }
            }
            Call::Bind(Binding::Blend(blend)) => {
                Call::Bind(Binding::Blend(self.blend.unwrap_or(blend)))
            }
            Call::Bind(Binding::DepthStencil(tests)) => {
                Call::Bind(Binding::DepthStencil(self.depth_stencil.unwrap_or(tests)))
            }
            Call::Bind(Binding::Sampler(slot, _)) if self.unbind_textures => {
                Call::Bind(Binding::Sampler(slot, None))
            }
            Call::Draw(ref draw) if self.first_instance_alone => {
                Call::Draw(DrawCall { instances: draw.instances.min(1), ..draw.clone() })
            }
            _ => call.clone(),
        }
    }

    fn differs(&self, case: &Case, screens: &[Arc<dyn Screen>; 2]) -> Result<bool, Error> {
        Ok(self.run(case, screens)?.is_some())
    }

    fn run(
        &self,
        case: &Case,
        screens: &[Arc<dyn Screen>; 2],
    ) -> Result<Option<Disagreement>, Error> {
        let defaults =
            [Binding::Blend(Blend::default()), Binding::DepthStencil(DepthStencil::default())]
                .map(Call::Bind);
        let changed = Case {
            setup: defaults.iter().chain(&case.setup).map(|call| self.change(call)).collect(),
            work: case.work.iter().map(|call| self.change(call)).collect(),
        };
        changed.compare(screens)
    }
}

/// A pixel that differs once colours are written, which a draw for a query mostly masks.
pub fn unmasked_pixel(
    case: &Case,
    screens: &[Arc<dyn Screen>; 2],
) -> Result<Option<[u32; 2]>, Error> {
    let opaque = Experiment { blend: Some(Blend::default()), ..Experiment::default() };
    let found =
        opaque.run(case, screens)?.filter(|found| matches!(found.subject, Subject::Image(..)));
    Ok(found.map(|found| found.mismatch.first))
}

/// `layers` is how many of the last draw's primitives cover the pixel that differs.
pub fn at_fault(
    case: &Case,
    subject: Subject,
    layers: usize,
    screens: &[Arc<dyn Screen>; 2],
) -> Result<&'static str, Error> {
    match case.work.last() {
        Some(Call::Clear(_)) => return Ok("clearing"),
        Some(Call::CopyTexture { .. }) => return Ok("copying or resolving"),
        Some(Call::Blit(_)) => return Ok("blitting"),
        Some(Call::CopyBuffer { .. }) => return Ok("copying between buffers"),
        Some(Call::StreamOut { .. }) => return Ok("vertex fetch or storing streamed vertices"),
        Some(Call::GenerateMipmap(_)) => return Ok("mipmap generation"),
        _ => {}
    }
    let differs = |experiment: Experiment| experiment.differs(case, screens);
    let constant: Option<fn(&ValidShader) -> ValidShader> = Some(|shader| stand_in(shader, &[]));
    let hashing: Option<fn(&ValidShader) -> ValidShader> =
        Some(|shader| stand_in(shader, &shader.inputs));
    let (opaque, no_tests) = (Some(Blend::default()), Some(DepthStencil::default()));
    let add = BlendEquation { op: BlendOp::Add, src: BlendFactor::One, dst: BlendFactor::One };
    let counting = Some(Blend { equations: Some([add; 2]), ..Blend::default() });
    let plain = Experiment::default;

    let covering =
        |blend| Experiment { fragment: constant, blend, depth_stencil: no_tests, ..plain() };

    if let Subject::Count(_, kind) = subject {
        return Ok(match kind {
            QueryKind::Primitives | QueryKind::Timestamp => "counting primitives",
            QueryKind::SamplesPassed if differs(covering(opaque))? => "counting covered samples",
            QueryKind::SamplesPassed if differs(Experiment { fragment: constant, ..plain() })? => {
                "counting the samples that pass the depth and stencil test"
            }
            QueryKind::SamplesPassed => "counting the samples that the fragment shader keeps",
        });
    }
    if differs(covering(counting))? {
        return Ok(if !differs(covering(opaque))? {
            "blending"
        } else if differs(Experiment { first_instance_alone: true, ..covering(opaque) })? {
            "vertex fetch, clipping or rasterisation"
        } else {
            "vertex fetch, clipping or rasterisation of an instance after the first"
        });
    }
    if differs(Experiment { fragment: constant, blend: opaque, ..plain() })? {
        return Ok("the depth and stencil test");
    }
    if differs(Experiment { fragment: hashing, blend: opaque, ..plain() })? {
        return Ok(if layers > 1 || case.draws() > 1 {
            "hidden-surface removal"
        } else {
            "interpolation"
        });
    }
    let shadow = case.shadow();
    if shadow.bound().blend != Blend::default()
        && !differs(Experiment { blend: opaque, ..plain() })?
    {
        return Ok("blending");
    }
    if case.draws() > 1 {
        return Ok("hidden-surface removal");
    }
    if !differs(Experiment { unbind_textures: true, ..plain() })? {
        return Ok("texture sampling");
    }
    let program = shadow.bound().program.and_then(|id| shadow.program(id));
    Ok(if program.is_some_and(|program| !program.fragment.uniform_buffers.is_empty()) {
        "reading uniform buffers, or writing the render target"
    } else {
        "writing the render target"
    })
}
