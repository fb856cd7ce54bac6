//! Draws that wait to be shaded, and the later ones that hide them.

use tilepipe_pipe::Format::*;
use tilepipe_pipe::*;

use crate::harness::{Script, check};
use crate::shaders::PASS_ON;

fn fragment(body: &str) -> String {
    format!(
        "FRAG
        DCL IN[0], GENERIC[0], PERSPECTIVE
        DCL OUT[0], COLOR
        DCL TEMP[0]
        IMM[0] FLT32 {{-0.4, 0.0, 0.0, 0.0}}
        {body}
        END"
    )
}

fn blend(script: &mut Script, is_on: bool) {
    let (src, dst) = (BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha);
    let equations = is_on.then_some([BlendEquation { op: BlendOp::Add, src, dst }; 2]);
    script.bind(Binding::Blend(Blend { equations, color_mask: 0xf }));
}

#[test]
fn opaque_blended_and_discarding_draws_in_any_order() {
    check(12, |script| {
        script.targets([70, 66], 1, &[Rgba8, Z16]);
        script.context.clear(&Clear { depth: Some(1.0), ..Clear::default() });
        let bodies = [
            "MOV OUT[0], IN[0]",
            "ADD TEMP[0], IN[0].xxxx, IMM[0].xxxx\nKILL_IF TEMP[0]\nMOV OUT[0], IN[0]",
            "DDX TEMP[0], IN[0]\nADD OUT[0], TEMP[0], IN[0]",
        ];
        let programs = bodies.map(|body| script.program(PASS_ON, &fragment(body)));
        for _ in 0..16 {
            let (program, blends) = (script.pick(&programs), script.one_in(2));
            let depth_func = script.pick(&[CompareFunc::Less, CompareFunc::Always]);
            let depth_write = !blends || script.one_in(6);
            script.bind(Binding::Program(program));
            script.bind(Binding::DepthStencil(DepthStencil {
                depth_func,
                depth_write,
                stencil: None,
            }));
            blend(script, blends);
            script.triangles();
        }
    });
}

#[test]
fn more_layers_than_can_wait() {
    check(2, |script| {
        script.targets([64, 64], 1, &[Rgba8]);
        script.program(PASS_ON, &fragment("MOV OUT[0], IN[0]"));
        for (blends, triangles, spread) in [(true, 150, 4.0), (false, 9, 0.3), (true, 30, 4.0)] {
            blend(script, blends);
            let mut vertices = script.vertices(3 * triangles, spread);
            for [position, color, _] in &mut vertices {
                // Faint, so that every layer shows; and at one depth, so that none is clipped.
                (position[2], color[3]) = (0.0, 0.03);
            }
            script.draw(Topology::Triangles, &vertices);
        }
    });
}
