//! Random fixed-function state, which lets most fragments through.

use tilepipe_capture::Call;
use tilepipe_pipe::{
    Binding, Blend, BlendEquation, BlendFactor, BlendOp, Clear, CompareFunc, DepthStencil,
    Rasterizer, Rect, StencilFace, StencilOp, Viewport,
};

use crate::dice::Dice;

pub fn clear(dice: &mut Dice, whole: bool) -> Clear {
    Clear {
        color: [0; 4].map(|_| dice.within(1.0).abs()),
        color_mask: if whole { 0xf } else { dice.byte() & 0xf },
        depth: (whole || dice.one_in(2)).then(|| dice.pick(&[1.0, 1.0, 0.5])),
        skipped_targets: 0,
        stencil: dice.byte() & 3,
        stencil_mask: if whole { 0xff } else { dice.byte() },
    }
}

/// Changes some of the state, and leaves the rest as it is.
pub fn bind_all(dice: &mut Dice, size: [u32; 2], calls: &mut Vec<Call>) {
    let choices = [
        (3, Binding::DepthStencil(depth_stencil(dice))),
        (4, Binding::Blend(blend(dice))),
        (2, Binding::BlendColor([0; 4].map(|_| dice.within(1.0).abs()))),
        (4, Binding::Rasterizer(rasterizer(dice))),
        (8, Binding::Viewport(viewport(dice, size))),
        (8, Binding::Scissor(Some(scissor(dice, size)))),
    ];
    let chosen = choices.into_iter().filter(|&(rarity, _)| dice.one_in(rarity));
    calls.extend(chosen.map(|(_, binding)| Call::Bind(binding)));
}

pub fn comparison(dice: &mut Dice) -> CompareFunc {
    use CompareFunc::*;
    let any = dice.pick(&[Never, Equal, Greater, NotEqual, GreaterEqual]);
    dice.pick(&[Less, Less, LessEqual, LessEqual, Always, Always, any])
}

fn depth_stencil(dice: &mut Dice) -> DepthStencil {
    let stencil = dice.one_in(3).then(|| [0; 2].map(|_| stencil_face(dice)));
    DepthStencil { depth_func: comparison(dice), depth_write: !dice.one_in(4), stencil }
}

fn stencil_face(dice: &mut Dice) -> StencilFace {
    use StencilOp::*;
    let operations =
        [Keep, Zero, Replace, Increment, Decrement, Invert, IncrementWrap, DecrementWrap];
    let [fail, depth_fail, pass] = [0; 3].map(|_| dice.pick(&operations));
    let [value_mask, write_mask] = [0; 2].map(|_| dice.pick(&[0xff, 0xff, 1, 0xfe]));
    let (func, reference) = (comparison(dice), dice.byte() & 3);
    StencilFace { func, reference, value_mask, write_mask, fail, depth_fail, pass }
}

fn blend(dice: &mut Dice) -> Blend {
    let first = equation(dice);
    let equations = [first, if dice.one_in(2) { first } else { equation(dice) }];
    let color_mask = if dice.one_in(4) { dice.byte() & 0xf } else { 0xf };
    Blend { equations: (!dice.one_in(4)).then_some(equations), color_mask }
}

fn equation(dice: &mut Dice) -> BlendEquation {
    use BlendFactor::*;
    let plain = [Zero, One, SrcColor, SrcAlpha, DstColor, DstAlpha, ConstantColor, ConstantAlpha];
    let inverse = [OneMinusSrcColor, OneMinusSrcAlpha, OneMinusDstColor, OneMinusDstAlpha];
    let factors = [&plain[..], &inverse, &[OneMinusConstantColor, OneMinusConstantAlpha]].concat();
    let usual = [(SrcAlpha, OneMinusSrcAlpha), (One, One), (SrcAlphaSaturate, One)];
    let (src, dst) =
        if dice.one_in(2) { dice.pick(&usual) } else { (dice.pick(&factors), dice.pick(&factors)) };
    let rare =
        dice.pick(&[BlendOp::Subtract, BlendOp::ReverseSubtract, BlendOp::Min, BlendOp::Max]);
    BlendEquation { op: dice.pick(&[BlendOp::Add, BlendOp::Add, rare]), src, dst }
}

fn rasterizer(dice: &mut Dice) -> Rasterizer {
    Rasterizer {
        front_ccw: dice.one_in(2),
        cull_front: dice.one_in(6),
        cull_back: dice.one_in(4),
        offset_factor: dice.pick(&[0.0, 0.0, -1.5, 0.25]),
        offset_units: dice.pick(&[0.0, 0.0, 4.0, -1000.0]),
        line_width: dice.pick(&[1.0, 1.0, 2.0, 3.5]),
        sample_mask: dice.pick(&[0xf, 0xf, 0x6]),
        alpha_to_coverage: dice.one_in(3),
    }
}

fn viewport(dice: &mut Dice, size: [u32; 2]) -> Viewport {
    let [x, y] = [0; 2].map(|_| dice.between(0..=4).cast_signed() - 3);
    let [width, height] = size.map(|side| dice.between(side / 2..=side + 6));
    let [near, far] = dice.pick(&[[0.0, 1.0], [1.0, 0.0], [0.25, 0.5]]);
    Viewport { x, y, width, height, near, far }
}

fn scissor(dice: &mut Dice, size: [u32; 2]) -> Rect {
    let [x, y] = size.map(|side| dice.between(0..=side / 2));
    let [width, height] = size.map(|side| dice.between(side / 3..=side));
    Rect { x, y, width, height }
}
