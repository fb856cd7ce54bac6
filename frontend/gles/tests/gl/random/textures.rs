//! Textures.

use super::{Action, Dice, framebuffers::needs_framebuffer};
use crate::client::*;

/// Each name is only ever bound to one of these, so that its kind is known.
const KINDS: [u32; 5] =
    [gl::TEXTURE_2D, gl::TEXTURE_2D, gl::TEXTURE_2D, gl::TEXTURE_CUBE_MAP, gl::TEXTURE_3D_OES];
pub const IMAGE_TARGETS: &[u32] =
    &[gl::TEXTURE_2D, gl::TEXTURE_2D, gl::TEXTURE_CUBE_MAP_NEGATIVE_Y];
const FORMATS: &[(u32, u32)] = &[
    (gl::RGBA, gl::UNSIGNED_BYTE),
    (gl::RGBA, gl::UNSIGNED_BYTE),
    (gl::RGB, gl::UNSIGNED_BYTE),
    (gl::LUMINANCE_ALPHA, gl::UNSIGNED_BYTE),
    (gl::RGB, gl::UNSIGNED_SHORT_5_6_5),
    (gl::RGBA, gl::UNSIGNED_SHORT_5_5_5_1),
    (gl::RGBA, gl::FLOAT),
    (gl::ALPHA, gl::HALF_FLOAT_OES),
    (gl::DEPTH_COMPONENT, gl::UNSIGNED_SHORT),
    (gl::DEPTH_STENCIL_OES, gl::UNSIGNED_INT_24_8_OES),
];

pub const ACTIONS: &[Action] = &[
    (2, "active texture", |dice| {
        glActiveTexture(dice.enumerant(&[gl::TEXTURE0, gl::TEXTURE0, gl::TEXTURE1]))
    }),
    (5, "bind texture", bind_texture),
    (1, "delete texture", |dice| glDeleteTextures(dice.size(2), input(&[dice.name()]))),
    (5, "texture parameter", parameter),
    (6, "texture image", image_2d),
    (1, "cube map", cube_map),
    (1, "3D image", image_3d),
    (1, "compressed image", compressed_image),
    (3, "texture sub-image", sub_image),
    (2, "copy sub-image", copy_sub_image),
    (3, "generate mipmap", generate_mipmap),
    (1, "unpack alignment", unpack_alignment),
];

/// OpenGL ES 3.0 has other rules for these.
pub const ES2_ACTIONS: &[Action] = &[(2, "copy image", copy_image)];

pub fn named(dice: &mut Dice) -> (u32, u32) {
    let name = dice.name();
    (name, KINDS[name as usize])
}

pub fn kind_of(image_target: u32) -> u32 {
    if image_target == gl::TEXTURE_2D { image_target } else { gl::TEXTURE_CUBE_MAP }
}

pub fn side(dice: &mut Dice) -> i32 {
    let good = dice.pick(&[0, 1, 2, 4, 5, 8, 8, 8, 8]);
    dice.mostly(good, &[-1, 8193, i32::MAX], gl::INVALID_VALUE)
}

/// Notes that a command which defines an image fails for a texture from `glTexStorage*`.
pub fn needs_mutable(dice: &mut Dice, kind: u32) {
    let ask = |out| glGetTexParameteriv(kind, gl::TEXTURE_IMMUTABLE_FORMAT, out);
    dice.fails_if(dice.is_es3 && answer(ask) != 0, gl::INVALID_OPERATION);
}

pub fn level(dice: &mut Dice) -> i32 {
    let good = dice.pick(&[0, 0, 0, 0, 1, 2, 3]);
    dice.mostly(good, &[-1, 14, i32::MAX], gl::INVALID_VALUE)
}

fn is_depth(format: u32) -> bool {
    matches!(format, gl::DEPTH_COMPONENT | gl::DEPTH_STENCIL_OES)
}

/// A target, a level and a size for a new 2D image.
pub fn shape(dice: &mut Dice) -> (u32, i32, i32, i32) {
    let (target, width) = (dice.enumerant(IMAGE_TARGETS), side(dice));
    let height = if dice.one_in(4) { side(dice) } else { width };
    dice.fails_if(target != gl::TEXTURE_2D && width != height, gl::INVALID_VALUE);
    needs_mutable(dice, kind_of(target));
    (target, level(dice), width, height)
}

fn bind_texture(dice: &mut Dice) {
    let (name, kind) = named(dice);
    let other = if kind == gl::TEXTURE_2D { gl::TEXTURE_CUBE_MAP } else { gl::TEXTURE_2D };
    let target =
        if glIsTexture(name) { dice.mostly(kind, &[other], gl::INVALID_OPERATION) } else { kind };
    glBindTexture(dice.enumerant(&[target]), name);
}

fn parameter(dice: &mut Dice) {
    let wraps = &[gl::REPEAT, gl::CLAMP_TO_EDGE, gl::MIRRORED_REPEAT][..];
    let filters = [gl::NEAREST, gl::LINEAR, gl::NEAREST_MIPMAP_NEAREST, gl::LINEAR_MIPMAP_LINEAR];
    let (name, values) = dice.pick(&[
        (gl::TEXTURE_MIN_FILTER, &filters[..]),
        (gl::TEXTURE_MIN_FILTER, &filters[..2]),
        (gl::TEXTURE_MAG_FILTER, &filters[..2]),
        (gl::TEXTURE_WRAP_S, wraps),
        (gl::TEXTURE_WRAP_T, wraps),
    ]);
    glTexParameteri(dice.enumerant(&KINDS), dice.enumerant(&[name]), dice.enumerant(values) as i32);
}

fn image_2d(dice: &mut Dice) {
    let ((target, level, width, height), (format, data_type)) = (shape(dice), dice.pick(FORMATS));
    dice.fails_if(
        is_depth(format) && target != gl::TEXTURE_2D && !dice.is_es3,
        gl::INVALID_OPERATION,
    );
    let internal = dice.mostly(format, &[gl::LUMINANCE], gl::INVALID_OPERATION) as i32;
    let (border, data_type) =
        (dice.mostly(0, &[1], gl::INVALID_VALUE), dice.enumerant(&[data_type]));
    let pixels = if dice.one_in(6) { offset(0) } else { input(dice.data()) };
    glTexImage2D(target, level, internal, width, height, border, format, data_type, pixels);
}

fn cube_map(dice: &mut Dice) {
    let (side, (format, data_type)) = (side(dice), dice.pick(FORMATS));
    dice.fails_if(is_depth(format) && !dice.is_es3, gl::INVALID_OPERATION);
    needs_mutable(dice, gl::TEXTURE_CUBE_MAP);
    for face in gl::TEXTURE_CUBE_MAP_POSITIVE_X..=gl::TEXTURE_CUBE_MAP_NEGATIVE_Z {
        glTexImage2D(face, 0, format as i32, side, side, 0, format, data_type, input(dice.data()));
    }
}

fn image_3d(dice: &mut Dice) {
    let ([width, height, depth], (format, data_type)) =
        ([(); 3].map(|()| side(dice)), dice.pick(FORMATS));
    dice.fails_if(is_depth(format), gl::INVALID_OPERATION);
    needs_mutable(dice, gl::TEXTURE_3D);
    let (target, level, pixels) =
        (dice.enumerant(&[gl::TEXTURE_3D_OES]), level(dice), input(dice.data()));
    glTexImage3DOES(target, level, format, width, height, depth, 0, format, data_type, pixels);
}

fn compressed_image(dice: &mut Dice) {
    let (target, level, width, height) = shape(dice);
    let blocks = |side: i32| (side.clamp(0, 8) + 3) / 4;
    let bytes = dice.mostly(8 * blocks(width) * blocks(height), &[-8, 3], gl::INVALID_VALUE);
    let format = dice.enumerant(&[gl::ETC1_RGB8_OES]);
    glCompressedTexImage2D(target, level, format, width, height, 0, bytes, input(dice.data()));
}

/// A target, level and region in an image whose size and format cannot be queried.
fn region(dice: &mut Dice) -> (u32, i32, [i32; 4]) {
    dice.may_fail(gl::INVALID_OPERATION);
    dice.may_fail(gl::INVALID_VALUE);
    let [x, y, width, height] = [(); 4].map(|()| dice.size(4));
    (
        dice.enumerant(IMAGE_TARGETS),
        level(dice),
        [dice.mostly(x, &[i32::MAX], gl::INVALID_VALUE), y, width, height],
    )
}

fn sub_image(dice: &mut Dice) {
    let ((target, level, [x, y, width, height]), (format, data_type)) =
        (region(dice), dice.pick(FORMATS));
    glTexSubImage2D(target, level, x, y, width, height, format, data_type, input(dice.data()));
}

fn copy_image(dice: &mut Dice) {
    needs_framebuffer(dice);
    let (target, level, width, height) = shape(dice);
    let (format, needed) = dice.pick(&[
        (gl::RGBA, gl::ALPHA_BITS),
        (gl::ALPHA, gl::ALPHA_BITS),
        (gl::RGB, gl::BLUE_BITS),
        (gl::LUMINANCE, gl::RED_BITS),
    ]);
    dice.fails_if(integer(needed) == 0, gl::INVALID_OPERATION);
    glCopyTexImage2D(target, level, format, dice.coordinate(), dice.coordinate(), width, height, 0);
}

fn copy_sub_image(dice: &mut Dice) {
    needs_framebuffer(dice);
    let (target, level, [x, y, width, height]) = region(dice);
    glCopyTexSubImage2D(target, level, x, y, dice.coordinate(), dice.coordinate(), width, height);
}

fn generate_mipmap(dice: &mut Dice) {
    dice.may_fail(gl::INVALID_OPERATION);
    glGenerateMipmap(dice.enumerant(&KINDS));
}

fn unpack_alignment(dice: &mut Dice) {
    let good = dice.pick(&[1, 2, 4, 8]);
    glPixelStorei(gl::UNPACK_ALIGNMENT, dice.mostly(good, &[0, 3, -4], gl::INVALID_VALUE));
}
