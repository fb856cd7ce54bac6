//! Sampler objects, and the parameters that textures gain.

use crate::{
    client::*,
    random::{Action, Dice},
};

pub const ACTIONS: &[Action] = &[
    (1, "bind sampler", |dice| {
        let name = if dice.one_in(2) { 0 } else { sampler(dice) };
        let unit = dice.below(2) as u32;
        glBindSampler(dice.mostly(unit, &[32, u32::MAX], gl::INVALID_VALUE), name);
    }),
    (1, "delete sampler", |dice| {
        glDeleteSamplers(dice.size(2), input(&[integer(gl::SAMPLER_BINDING)]));
    }),
    (3, "sampler parameter", sampler_parameter),
    (3, "later texture parameter", texture_parameter),
];

/// The bound sampler, a new one, or one that may be gone.
fn sampler(dice: &mut Dice) -> u32 {
    let name = match integer(gl::SAMPLER_BINDING) as u32 {
        _ if dice.one_in(8) => dice.name() + 1,
        0 => generate(glGenSamplers),
        bound => bound,
    };
    dice.fails_if(!glIsSampler(name), gl::INVALID_OPERATION);
    name
}

fn parameter(dice: &mut Dice) -> (u32, f32) {
    let filters = [gl::NEAREST, gl::LINEAR, gl::NEAREST_MIPMAP_NEAREST, gl::LINEAR_MIPMAP_LINEAR];
    let (name, values) = match dice.below(8) {
        0 => return (gl::TEXTURE_MIN_LOD, dice.float()),
        1 => return (gl::TEXTURE_MAX_LOD, 3.0 * dice.float()),
        2 => {
            let taps = dice.pick(&[1.0, 2.5, 16.0, 1e9]);
            return (gl::TEXTURE_MAX_ANISOTROPY_EXT, dice.mostly(taps, &[0.0], gl::INVALID_VALUE));
        }
        3 => (gl::TEXTURE_COMPARE_MODE, &[gl::NONE, gl::COMPARE_REF_TO_TEXTURE][..]),
        4 => (gl::TEXTURE_COMPARE_FUNC, &[gl::LESS, gl::GEQUAL][..]),
        5 => (gl::TEXTURE_MAG_FILTER, &filters[..2]),
        _ => (gl::TEXTURE_MIN_FILTER, &filters[..]),
    };
    (name, dice.enumerant(values) as f32)
}

fn sampler_parameter(dice: &mut Dice) {
    let (sampler, (name, value)) = (sampler(dice), parameter(dice));
    match dice.below(4) {
        0 => glSamplerParameterf(sampler, name, value),
        1 => glSamplerParameterfv(sampler, name, input(&[value])),
        2 => glSamplerParameteri(sampler, name, value as i32),
        _ => glSamplerParameteriv(sampler, name, input(&[value as i32])),
    }
    glGetSamplerParameterfv(sampler, name, output(&mut [0f32]));
    glGetSamplerParameteriv(sampler, name, output(&mut [0i32]));
}

fn texture_parameter(dice: &mut Dice) {
    let (name, value) = match dice.below(6) {
        0 => (gl::TEXTURE_BASE_LEVEL, dice.pick(&[0.0, 0.0, 0.0, 1.0, 2.0, 1e9])),
        1 => (gl::TEXTURE_MAX_LEVEL, dice.size(5) as f32),
        2 => (gl::TEXTURE_SWIZZLE_R, dice.enumerant(&[gl::RED, gl::ALPHA, gl::ONE]) as f32),
        _ => parameter(dice),
    };
    let kinds = [gl::TEXTURE_2D, gl::TEXTURE_2D, gl::TEXTURE_CUBE_MAP, gl::TEXTURE_2D_ARRAY];
    glTexParameterf(dice.enumerant(&kinds), name, value);
}
