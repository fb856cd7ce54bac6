//! Targets of every type, their clears, blits and reads, and pixel local storage.

use super::{
    is_capturing,
    textures::{ARRAY, bind_pixel_buffer},
};
use crate::{
    client::*,
    random::{
        Action, Dice,
        drawing::arrays,
        framebuffers::{attachment_point, needs_framebuffer},
        textures::side,
    },
};

const INTEGERS: [u32; 3] = [gl::RGBA8UI, gl::RG16I, gl::RGBA32UI];
const COLORS: [u32; 6] =
    [gl::RGBA8, gl::SRGB8_ALPHA8, gl::RGB10_A2, gl::R11F_G11F_B10F, gl::RGBA16F, gl::RG32F];

pub const ACTIONS: &[Action] = &[
    (2, "multisampled storage", multisampled_storage),
    (2, "new target", new_target),
    (2, "attach layer", attach_layer),
    (1, "choose read buffer", choose_read_buffer),
    (4, "clear buffer", clear_buffer),
    (1, "invalidate", invalidate),
    (4, "scaled blit", blit),
    (5, "read any pixels", read_pixels),
    (2, "pixel local storage", pixel_local_storage),
];

fn multisampled_storage(dice: &mut Dice) {
    dice.fails_if(integer(gl::RENDERBUFFER_BINDING) == 0, gl::INVALID_OPERATION);
    let format = dice.pick(&[&INTEGERS[..], &COLORS, &[gl::DEPTH32F_STENCIL8]].concat());
    let most = answer(|out| glGetInternalformativ(gl::RENDERBUFFER, format, gl::SAMPLES, 1, out));
    let (samples, side) = (dice.size(6), side(dice));
    dice.fails_if(samples > most, gl::INVALID_OPERATION);
    glRenderbufferStorageMultisample(
        gl::RENDERBUFFER,
        samples,
        dice.enumerant(&[format]),
        side,
        side,
    );
}

/// A complete framebuffer, which single calls seldom add up to.
fn new_target(dice: &mut Dice) {
    let name = dice.name() + 1;
    glDeleteFramebuffers(1, input(&[name]));
    glBindFramebuffer(gl::FRAMEBUFFER, name);
    let samples = dice.pick(&[0, 0, 4]);
    let colors = [&COLORS[..], if samples == 0 { &INTEGERS } else { &[] }].concat();
    let points = [gl::COLOR_ATTACHMENT0, gl::COLOR_ATTACHMENT1, gl::DEPTH_STENCIL_ATTACHMENT];
    let formats = [dice.pick(&colors), dice.pick(&colors), gl::DEPTH32F_STENCIL8];
    for (point, format) in points.into_iter().zip(formats).take(dice.below(3) as usize + 1) {
        let (renderbuffer, side) = (generate(glGenRenderbuffers), dice.pick(&[5, 8, 8]));
        glBindRenderbuffer(gl::RENDERBUFFER, renderbuffer);
        glRenderbufferStorageMultisample(gl::RENDERBUFFER, samples, format, side, side);
        glFramebufferRenderbuffer(gl::FRAMEBUFFER, point, gl::RENDERBUFFER, renderbuffer);
    }
    glDrawBuffers(dice.below(2) + 1, input(&points));
}

fn attach_layer(dice: &mut Dice) {
    // Of the other names, 4 is a 3D texture's and 1 a 2D texture's.
    let name = dice.pick(&[0, 1, 4, ARRAY, ARRAY]);
    dice.fails_if(name == 1 || name != 0 && !glIsTexture(name), gl::INVALID_OPERATION);
    let layer = if name == 0 { 0 } else { dice.size(3) };
    glFramebufferTextureLayer(gl::FRAMEBUFFER, attachment_point(dice), name, 0, layer);
}

fn choose_read_buffer(dice: &mut Dice) {
    let buffer =
        dice.pick(&[gl::BACK, gl::BACK, gl::COLOR_ATTACHMENT0, gl::COLOR_ATTACHMENT1, gl::NONE]);
    let suits = (buffer == gl::BACK) == (integer(gl::READ_FRAMEBUFFER_BINDING) == 0);
    dice.fails_if(buffer != gl::NONE && !suits, gl::INVALID_OPERATION);
    glReadBuffer(dice.enumerant(&[buffer]));
}

fn clear_buffer(dice: &mut Dice) {
    needs_framebuffer(dice);
    let buffer = dice.enumerant(&[gl::COLOR, gl::COLOR, gl::DEPTH, gl::STENCIL, gl::DEPTH_STENCIL]);
    let index = if buffer == gl::COLOR { dice.below(2) } else { 0 };
    let index = dice.mostly(index, &[-1, 4], gl::INVALID_VALUE);
    match (buffer, dice.below(3)) {
        (gl::DEPTH_STENCIL, _) => glClearBufferfi(buffer, index, dice.float(), dice.coordinate()),
        (gl::DEPTH, _) | (gl::COLOR, 0) => glClearBufferfv(buffer, index, input(dice.data())),
        (gl::STENCIL, _) | (gl::COLOR, 1) => glClearBufferiv(buffer, index, input(dice.data())),
        _ => glClearBufferuiv(buffer, index, input(dice.data())),
    }
}

fn invalidate(dice: &mut Dice) {
    let points = match integer(gl::FRAMEBUFFER_BINDING) {
        0 => [gl::COLOR, gl::DEPTH, gl::STENCIL],
        _ => [gl::COLOR_ATTACHMENT0, gl::COLOR_ATTACHMENT1, gl::DEPTH_STENCIL_ATTACHMENT],
    };
    let target = dice.enumerant(&[gl::DRAW_FRAMEBUFFER, gl::READ_FRAMEBUFFER]);
    let points = [dice.enumerant(&points), dice.enumerant(&points)];
    if dice.one_in(2) {
        glInvalidateFramebuffer(target, 2, input(&points));
    } else {
        let (x, width) = (dice.coordinate(), dice.size(20));
        glInvalidateSubFramebuffer(target, 2, input(&points), x, 0, width, i32::MAX);
    }
}

fn blit(dice: &mut Dice) {
    needs_framebuffer(dice);
    glBindFramebuffer(gl::READ_FRAMEBUFFER, dice.name());
    let status = glCheckFramebufferStatus(gl::READ_FRAMEBUFFER);
    dice.fails_if(status != gl::FRAMEBUFFER_COMPLETE, gl::INVALID_FRAMEBUFFER_OPERATION);
    // The formats or the samples may not go together.
    dice.may_fail(gl::INVALID_OPERATION);
    let others = gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT;
    let mask =
        dice.pick(&[gl::COLOR_BUFFER_BIT, gl::COLOR_BUFFER_BIT, gl::DEPTH_BUFFER_BIT, others]);
    let filter = dice.enumerant(&[gl::NEAREST, gl::NEAREST, gl::LINEAR]);
    dice.fails_if(filter == gl::LINEAR && mask & others != 0, gl::INVALID_OPERATION);
    let from = [(); 4].map(|()| dice.coordinate());
    let to = if dice.one_in(3) { from } else { [(); 4].map(|()| dice.coordinate()) };
    glBlitFramebuffer(from[0], from[1], from[2], from[3], to[0], to[1], to[2], to[3], mask, filter);
    glBindFramebuffer(gl::READ_FRAMEBUFFER, integer(gl::FRAMEBUFFER_BINDING) as u32);
}

fn read_pixels(dice: &mut Dice) {
    needs_framebuffer(dice);
    let [format, ty] = [gl::IMPLEMENTATION_COLOR_READ_FORMAT, gl::IMPLEMENTATION_COLOR_READ_TYPE]
        .map(|name| integer(name) as u32);
    if glGetError() != gl::NO_ERROR {
        dice.fails_if(true, gl::INVALID_OPERATION);
        return glReadPixels(0, 0, 1, 1, gl::RGBA, gl::UNSIGNED_BYTE, output(&mut [0u8; 4]));
    }
    if integer(gl::FRAMEBUFFER_BINDING) != 0 && integer(gl::SAMPLES) > 0 {
        // Unless they are the samples of `EXT_multisampled_render_to_texture`.
        dice.may_fail(gl::INVALID_OPERATION);
    }
    let (x, y, width, height) = (dice.coordinate(), dice.coordinate(), dice.size(9), dice.size(9));
    if dice.one_in(3) {
        bind_pixel_buffer(dice, gl::PIXEL_PACK_BUFFER);
        // It may be too small.
        dice.may_fail(gl::INVALID_OPERATION);
        glReadPixels(x, y, width, height, format, ty, no_output());
        glBindBuffer(gl::PIXEL_PACK_BUFFER, 0);
    } else {
        glReadPixels(x, y, width, height, format, ty, output(&mut [[0u32; 4]; 64]));
    }
}

fn pixel_local_storage(dice: &mut Dice) {
    const FRAGMENT: &str = "#version 300 es
        #extension GL_EXT_shader_pixel_local_storage : require
        __pixel_local_inEXT Old { layout(rgba8) highp vec4 tint; layout(r32ui) highp uint count; };
        in highp vec2 uv; out highp vec4 result;
        void main() { result = tint + vec4(uv, count, 0); }";
    const WRITER: &str = "#version 300 es
        #extension GL_EXT_shader_pixel_local_storage : require
        __pixel_localEXT Both { layout(rgba8) highp vec4 tint; layout(r32ui) highp uint count; };
        in highp vec2 uv;
        void main() { tint += uv.xyxy; count++; }";
    const VERTEX: &str = "#version 300 es
        in vec4 position; out vec2 uv; void main() { gl_Position = position; uv = position.zy; }";
    if is_capturing(dice) {
        return;
    }
    // The framebuffer may have samples, or several colours.
    dice.may_fail(gl::INVALID_OPERATION);
    let previous = integer(gl::CURRENT_PROGRAM) as u32;
    glEnable(gl::SHADER_PIXEL_LOCAL_STORAGE_EXT);
    for fragment in [WRITER, FRAGMENT] {
        let program = link(VERTEX, fragment);
        assert!(is_linked(program));
        glUseProgram(program);
        glDeleteProgram(program);
        let (mode, first, count) = arrays(dice, 1);
        glDrawArrays(mode, first, count);
    }
    glDisable(gl::SHADER_PIXEL_LOCAL_STORAGE_EXT);
    glUseProgram(if glIsProgram(previous) { previous } else { 0 });
}
