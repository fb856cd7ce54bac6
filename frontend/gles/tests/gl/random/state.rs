//! Fixed-function state.

use super::{Action, Dice};
use crate::client::*;

const CAPABILITIES: &[u32] = &[
    gl::BLEND,
    gl::CULL_FACE,
    gl::DEPTH_TEST,
    gl::DITHER,
    gl::POLYGON_OFFSET_FILL,
    gl::SAMPLE_ALPHA_TO_COVERAGE,
    gl::SAMPLE_COVERAGE,
    gl::SCISSOR_TEST,
    gl::STENCIL_TEST,
];
const FACES: &[u32] = &[gl::FRONT, gl::BACK, gl::FRONT_AND_BACK];
const COMPARISONS: &[u32] =
    &[gl::NEVER, gl::LESS, gl::EQUAL, gl::LEQUAL, gl::NOTEQUAL, gl::GEQUAL, gl::ALWAYS];
const STENCIL_OPS: &[u32] = &[gl::KEEP, gl::ZERO, gl::REPLACE, gl::INCR, gl::INVERT, gl::DECR_WRAP];
const EQUATIONS: &[u32] =
    &[gl::FUNC_ADD, gl::FUNC_SUBTRACT, gl::FUNC_REVERSE_SUBTRACT, gl::MIN_EXT];
const FACTORS: &[u32] = &[
    gl::ZERO,
    gl::ONE,
    gl::SRC_ALPHA,
    gl::ONE_MINUS_SRC_COLOR,
    gl::DST_COLOR,
    gl::ONE_MINUS_DST_ALPHA,
    gl::CONSTANT_COLOR,
    gl::SRC_ALPHA_SATURATE,
];
const QUERIES: &[u32] =
    &[gl::VIEWPORT, gl::BLEND_COLOR, gl::DEPTH_BITS, gl::STENCIL_BACK_REF, gl::LINE_WIDTH];

pub const ACTIONS: &[Action] = &[
    (4, "enable", |dice| glEnable(capability(dice))),
    (8, "disable", |dice| glDisable(capability(dice))),
    (3, "viewport", |dice| rectangle(dice, glViewport)),
    (2, "scissor", |dice| rectangle(dice, glScissor)),
    (1, "depth range", |dice| glDepthRangef(dice.float(), dice.float())),
    (1, "depth func", |dice| glDepthFunc(dice.enumerant(COMPARISONS))),
    (1, "depth mask", |dice| glDepthMask(dice.flag())),
    (1, "cull face", |dice| glCullFace(dice.enumerant(FACES))),
    (1, "front face", |dice| glFrontFace(dice.enumerant(&[gl::CW, gl::CCW]))),
    (1, "polygon offset", |dice| glPolygonOffset(dice.float(), dice.float())),
    (1, "sample coverage", |dice| glSampleCoverage(dice.float(), dice.flag())),
    (1, "line width", line_width),
    (1, "stencil func", stencil_func),
    (1, "stencil op", stencil_op),
    (1, "stencil mask", |dice| glStencilMask(dice.coordinate() as u32)),
    (1, "blend equation", |dice| glBlendEquation(dice.enumerant(EQUATIONS))),
    (2, "blend func", blend_func),
    (1, "blend colour", |dice| glBlendColor(dice.float(), dice.float(), 0.5, dice.float())),
    (1, "colour mask", |dice| glColorMask(dice.flag(), dice.flag(), dice.flag(), dice.flag())),
    (1, "clear colour", |dice| glClearColor(dice.float(), 0.5, dice.float(), dice.float())),
    (1, "clear depth", |dice| glClearDepthf(dice.float())),
    (1, "clear stencil", |dice| glClearStencil(dice.coordinate())),
    (1, "get", |dice| glGetIntegerv(dice.enumerant(QUERIES), output(&mut [0i32; 4]))),
];

fn capability(dice: &mut Dice) -> u32 {
    let later = [gl::PRIMITIVE_RESTART_FIXED_INDEX, gl::RASTERIZER_DISCARD];
    if dice.one_in(3) {
        dice.enumerant_of_version(CAPABILITIES, &later)
    } else {
        dice.enumerant(CAPABILITIES)
    }
}

fn rectangle(dice: &mut Dice, set: extern "C" fn(i32, i32, i32, i32)) {
    let [width, height] = [(); 2].map(|()| if dice.one_in(8) { i32::MAX } else { dice.size(20) });
    set(dice.coordinate(), dice.coordinate(), width, height);
}

fn line_width(dice: &mut Dice) {
    let width = dice.float() * 4.0;
    dice.fails_if(width <= 0.0 || width.is_nan(), gl::INVALID_VALUE);
    glLineWidth(width);
}

fn stencil_func(dice: &mut Dice) {
    let (face, func) = (dice.enumerant(FACES), dice.enumerant(COMPARISONS));
    glStencilFuncSeparate(face, func, dice.coordinate(), dice.coordinate() as u32);
}

fn stencil_op(dice: &mut Dice) {
    let [fail, depth_fail, pass] = [(); 3].map(|()| dice.enumerant(STENCIL_OPS));
    glStencilOpSeparate(dice.enumerant(FACES), fail, depth_fail, pass);
}

fn blend_func(dice: &mut Dice) {
    let [src, dst, src_alpha, dst_alpha] = [(); 4].map(|()| dice.enumerant(FACTORS));
    let saturates = [dst, dst_alpha].contains(&gl::SRC_ALPHA_SATURATE);
    dice.fails_if(saturates && !dice.is_es3, gl::INVALID_ENUM);
    glBlendFuncSeparate(src, dst, src_alpha, dst_alpha);
}
