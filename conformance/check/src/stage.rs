//! Names the fixed-function stage at fault, by repeating the draws with ever more stages in play.

use std::sync::Arc;

use tilepipe_capture::Call;
use tilepipe_ir::{Builder, Opcode, Port, Semantic, Stage, ValidShader};
use tilepipe_pipe::{
    Binding, Blend, BlendEquation, BlendFactor, BlendOp, DepthStencil, Error, Program, Screen,
};

use crate::Case;

/// Gives each fragment a dim colour plus a hash of these inputs.
fn stand_in(inputs: &[Port]) -> ValidShader {
    let mut builder = Builder::new(Stage::Fragment);
    let (sum, color) = (builder.temp(), builder.output(Port::new(Semantic::Color(0))));
    let (step, scale) = (builder.float(1.0 / 15.0), builder.float(97.0));
    builder.emit(Opcode::Mov, Some(sum), &[step]);
    for &port in inputs {
        let input = builder.input(port);
        builder.emit(Opcode::Mad, Some(sum.masked(port.mask)), &[input, scale, sum.as_src()]);
    }
    builder.emit(Opcode::Frc, Some(color), &[sum.as_src()]);
    builder.finish().expect("the inputs come from a valid shader")
}

#[derive(Default)]
struct Experiment {
    fragment: Option<fn(&ValidShader) -> ValidShader>,
    blend: Option<Blend>,
    depth_stencil: Option<DepthStencil>,
    unbind_textures: bool,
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
            _ => call.clone(),
        }
    }

    fn differs(&self, case: &Case, screens: &[Arc<dyn Screen>; 2]) -> Result<bool, Error> {
        let defaults =
            [Binding::Blend(Blend::default()), Binding::DepthStencil(DepthStencil::default())]
                .map(Call::Bind);
        let changed = Case {
            setup: defaults.iter().chain(&case.setup).map(|call| self.change(call)).collect(),
            work: case.work.iter().map(|call| self.change(call)).collect(),
        };
        Ok(changed.compare(screens)?.is_some())
    }
}

/// `layers` is how many of the last draw's primitives cover the pixel that differs.
pub fn at_fault(
    case: &Case,
    layers: usize,
    screens: &[Arc<dyn Screen>; 2],
) -> Result<&'static str, Error> {
    match case.work.last() {
        Some(Call::Clear(_)) => return Ok("clearing"),
        Some(Call::CopyTexture { .. }) => return Ok("copying or resolving"),
        Some(Call::GenerateMipmap(_)) => return Ok("mipmap generation"),
        _ => {}
    }
    let differs = |experiment: Experiment| experiment.differs(case, screens);
    let constant: Option<fn(&ValidShader) -> ValidShader> = Some(|_| stand_in(&[]));
    let hashing: Option<fn(&ValidShader) -> ValidShader> = Some(|shader| stand_in(&shader.inputs));
    let (opaque, no_tests) = (Some(Blend::default()), Some(DepthStencil::default()));
    let add = BlendEquation { op: BlendOp::Add, src: BlendFactor::One, dst: BlendFactor::One };
    let counting = Some(Blend { equations: Some([add; 2]), ..Blend::default() });
    let plain = Experiment::default;

    if differs(Experiment {
        fragment: constant,
        blend: counting,
        depth_stencil: no_tests,
        ..plain()
    })? {
        let without_blending =
            Experiment { fragment: constant, blend: opaque, depth_stencil: no_tests, ..plain() };
        return Ok(if differs(without_blending)? {
            "vertex fetch, clipping or rasterisation"
        } else {
            "blending"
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
    Ok(if differs(Experiment { unbind_textures: true, ..plain() })? {
        "writing the render target"
    } else {
        "texture sampling"
    })
}
