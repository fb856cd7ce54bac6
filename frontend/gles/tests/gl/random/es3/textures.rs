//! Sized and compressed formats, arrays, immutable storage, and uploads from buffers.

use crate::{
    client::*,
    random::{
        Action, Dice,
        framebuffers::needs_framebuffer,
        textures::{level, needs_mutable, shape, side},
    },
};

/// The one array texture's name; lower ones are of other kinds.
pub const ARRAY: u32 = 5;

/// An internal format, and the format and type of pixels for it.
const FORMATS: &[[u32; 3]] = &[
    [gl::RGBA8, gl::RGBA, gl::UNSIGNED_BYTE],
    [gl::SRGB8_ALPHA8, gl::RGBA, gl::UNSIGNED_BYTE],
    [gl::RG8_SNORM, gl::RG, gl::BYTE],
    [gl::RGB10_A2, gl::RGBA, gl::UNSIGNED_INT_2_10_10_10_REV],
    [gl::R11F_G11F_B10F, gl::RGB, gl::FLOAT],
    [gl::RGB9_E5, gl::RGB, gl::HALF_FLOAT],
    [gl::RGBA16F, gl::RGBA, gl::HALF_FLOAT],
    [gl::R32F, gl::RED, gl::FLOAT],
    [gl::RGBA8I, gl::RGBA_INTEGER, gl::BYTE],
    [gl::RGB16UI, gl::RGB_INTEGER, gl::UNSIGNED_SHORT],
    [gl::RG32UI, gl::RG_INTEGER, gl::UNSIGNED_INT],
    [gl::DEPTH_COMPONENT32F, gl::DEPTH_COMPONENT, gl::FLOAT],
    [gl::DEPTH32F_STENCIL8, gl::DEPTH_STENCIL, gl::FLOAT_32_UNSIGNED_INT_24_8_REV],
];

/// A format, the side of its blocks, and their bytes.
const COMPRESSED: &[(u32, i32, i32)] = &[
    (gl::COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2, 4, 8),
    (gl::COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, 4, 16),
    (gl::COMPRESSED_SIGNED_RG11_EAC, 4, 16),
    (gl::COMPRESSED_RGBA_S3TC_DXT5_EXT, 4, 16),
    (gl::COMPRESSED_RGBA_ASTC_5x5_KHR, 5, 16),
];

pub const ACTIONS: &[Action] = &[
    (2, "bind array", |dice| glBindTexture(gl::TEXTURE_2D_ARRAY, dice.pick(&[0, ARRAY, ARRAY]))),
    (1, "delete array", |dice| glDeleteTextures(dice.size(2), input(&[ARRAY]))),
    (5, "sized image", sized_image),
    (2, "layered image", layered_image),
    (2, "compressed layers", compressed_layers),
    (1, "storage", storage),
    (2, "layered sub-image", layered_sub_image),
    (2, "copy to a sized image", copy_image),
    (2, "upload from a buffer", upload_from_buffer),
];

fn is_depth(format: u32) -> bool {
    matches!(format, gl::DEPTH_COMPONENT | gl::DEPTH_STENCIL)
}

fn layered_target(dice: &mut Dice, format: u32) -> u32 {
    let target = dice.pick(&[gl::TEXTURE_2D_ARRAY, gl::TEXTURE_2D_ARRAY, gl::TEXTURE_3D]);
    dice.fails_if(target == gl::TEXTURE_3D && is_depth(format), gl::INVALID_OPERATION);
    needs_mutable(dice, target);
    target
}

fn sized_image(dice: &mut Dice) {
    let ((target, level, width, height), [internal, format, ty]) =
        (shape(dice), dice.pick(FORMATS));
    let internal = dice.mostly(internal, &[gl::R8UI], gl::INVALID_OPERATION) as i32;
    glTexImage2D(target, level, internal, width, height, 0, format, ty, input(dice.data()));
}

fn layered_image(dice: &mut Dice) {
    let ([width, height, depth], [internal, format, ty]) =
        ([(); 3].map(|()| side(dice)), dice.pick(FORMATS));
    let (target, level, pixels) = (layered_target(dice, format), level(dice), input(dice.data()));
    glTexImage3D(target, level, internal, width, height, depth, 0, format, ty, pixels);
}

fn compressed_layers(dice: &mut Dice) {
    let ((format, block, block_bytes), layers) = (dice.pick(COMPRESSED), dice.below(3) + 1);
    let (target, side, blocks) = (gl::TEXTURE_2D_ARRAY, dice.pick(&[1, 4, 8]), input(dice.data()));
    let bytes = ((side + block - 1) / block).pow(2) * block_bytes * layers;
    needs_mutable(dice, target);
    let given = dice.mostly(bytes, &[-16, 3], gl::INVALID_VALUE);
    glCompressedTexImage3D(target, 0, format, side, side, layers, 0, given, blocks);
    let blocks = input(dice.data());
    glCompressedTexSubImage3D(
        target,
        0,
        0,
        0,
        layers - 1,
        side,
        side,
        1,
        format,
        bytes / layers,
        blocks,
    );
}

fn storage(dice: &mut Dice) {
    let [internal, format, _] = dice.pick(FORMATS);
    let is_flat = dice.one_in(2);
    let target = if is_flat { gl::TEXTURE_2D } else { layered_target(dice, format) };
    let binding = match target {
        gl::TEXTURE_2D => gl::TEXTURE_BINDING_2D,
        gl::TEXTURE_3D => gl::TEXTURE_BINDING_3D,
        _ => gl::TEXTURE_BINDING_2D_ARRAY,
    };
    needs_mutable(dice, target);
    let (levels, side) =
        (dice.pick(&[1, 1, 2, 4, 5]), dice.mostly(8, &[0, 8193], gl::INVALID_VALUE));
    dice.fails_if(integer(binding) == 0 || levels > 4, gl::INVALID_OPERATION);
    let internal = dice.mostly(internal, &[gl::RGBA, 0], gl::INVALID_ENUM);
    if is_flat {
        glTexStorage2D(target, levels, internal, side, side);
    } else {
        glTexStorage3D(target, levels, internal, side, side, 3);
    }
}

/// The image's size and format cannot be queried.
fn layered_sub_image(dice: &mut Dice) {
    dice.may_fail(gl::INVALID_OPERATION);
    dice.may_fail(gl::INVALID_VALUE);
    let target = dice.enumerant(&[gl::TEXTURE_2D_ARRAY, gl::TEXTURE_3D]);
    let ([x, z, width], level) = ([(); 3].map(|()| dice.size(3)), level(dice));
    if dice.one_in(3) {
        needs_framebuffer(dice);
        glCopyTexSubImage3D(target, level, x, 0, z, dice.coordinate(), 0, width, 2);
    } else {
        let ([_, format, ty], pixels) = (dice.pick(FORMATS), input(dice.data()));
        glTexSubImage3D(target, level, x, 0, z, width, 2, dice.size(3), format, ty, pixels);
    }
}

fn copy_image(dice: &mut Dice) {
    needs_framebuffer(dice);
    // The format may not go with the framebuffer's.
    dice.may_fail(gl::INVALID_OPERATION);
    let (target, level, width, height) = shape(dice);
    let format = dice.pick(&[gl::RGBA, gl::LUMINANCE, gl::RG8, gl::RGBA8I, gl::SRGB8_ALPHA8]);
    glCopyTexImage2D(target, level, format, dice.coordinate(), dice.coordinate(), width, height, 0);
}

/// Binds a buffer for pixels, and returns its size.
pub fn bind_pixel_buffer(dice: &mut Dice, target: u32) -> usize {
    glBindBuffer(target, dice.name() + 1);
    answer(|out| glGetBufferParameteriv(target, gl::BUFFER_SIZE, out)) as usize
}

fn upload_from_buffer(dice: &mut Dice) {
    let size = bind_pixel_buffer(dice, gl::PIXEL_UNPACK_BUFFER);
    let (start, skipped) = (dice.pick(&[0, 0, 4, 300, usize::MAX]), dice.pick(&[0, 1, i32::MAX]));
    dice.fails_if(start.saturating_add(16 * (skipped as usize + 4)) > size, gl::INVALID_OPERATION);
    needs_mutable(dice, gl::TEXTURE_2D);
    let (rgba, bytes) = (gl::RGBA, gl::UNSIGNED_BYTE);
    glPixelStorei(gl::UNPACK_SKIP_ROWS, skipped);
    glTexImage2D(gl::TEXTURE_2D, 0, rgba as i32, 4, 4, 0, rgba, bytes, offset(start));
    glPixelStorei(gl::UNPACK_SKIP_ROWS, 0);
    glBindBuffer(gl::PIXEL_UNPACK_BUFFER, 0);
}
