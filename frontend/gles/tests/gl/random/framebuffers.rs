//! Framebuffers and renderbuffers. Any texture may be attached while it is sampled.

use super::{Action, Dice, textures};
use crate::client::*;

const POINTS: &[u32] = &[
    gl::COLOR_ATTACHMENT0,
    gl::COLOR_ATTACHMENT0,
    gl::COLOR_ATTACHMENT0,
    gl::COLOR_ATTACHMENT1_EXT,
    gl::DEPTH_ATTACHMENT,
    gl::STENCIL_ATTACHMENT,
];
const FORMATS: &[u32] = &[
    gl::RGBA8_OES,
    gl::RGB565,
    gl::RGBA4,
    gl::R8_EXT,
    gl::DEPTH_COMPONENT16,
    gl::DEPTH24_STENCIL8_OES,
    gl::STENCIL_INDEX8,
];

pub const ACTIONS: &[Action] = &[
    (3, "bind framebuffer", |dice| {
        glBindFramebuffer(dice.enumerant(&[gl::FRAMEBUFFER]), dice.name())
    }),
    (2, "leave framebuffer", |_| glBindFramebuffer(gl::FRAMEBUFFER, 0)),
    (1, "delete framebuffer", |dice| glDeleteFramebuffers(dice.size(2), input(&[dice.name()]))),
    (1, "bind renderbuffer", |dice| {
        glBindRenderbuffer(dice.enumerant(&[gl::RENDERBUFFER]), dice.name())
    }),
    (1, "delete renderbuffer", |dice| glDeleteRenderbuffers(dice.size(2), input(&[dice.name()]))),
    (2, "renderbuffer storage", renderbuffer_storage),
    (1, "attach renderbuffer", attach_renderbuffer),
    (2, "attach texture", attach_texture),
    (2, "feedback loop", feedback_loop),
    (1, "choose draw buffers", choose_draw_buffers),
    (1, "discard", discard),
];

/// OpenGL ES 3.0 has other rules for these.
pub const ES2_ACTIONS: &[Action] = &[(2, "blit", blit), (3, "read pixels", read_pixels)];

pub fn needs_framebuffer(dice: &mut Dice) {
    let status = glCheckFramebufferStatus(gl::FRAMEBUFFER);
    dice.fails_if(status != gl::FRAMEBUFFER_COMPLETE, gl::INVALID_FRAMEBUFFER_OPERATION);
}

pub fn attachment_point(dice: &mut Dice) -> u32 {
    dice.fails_if(integer(gl::FRAMEBUFFER_BINDING) == 0, gl::INVALID_OPERATION);
    dice.enumerant(POINTS)
}

/// `None` for the command that takes no samples.
fn samples(dice: &mut Dice) -> Option<i32> {
    let samples = dice.pick(&[None, None, None, Some(0), Some(1), Some(4)])?;
    Some(dice.mostly(samples, &[-1, 5], gl::INVALID_VALUE))
}

fn attach(point: u32, target: u32, name: u32, level: i32, samples: Option<i32>) {
    match samples {
        Some(samples) => glFramebufferTexture2DMultisampleEXT(
            gl::FRAMEBUFFER,
            point,
            target,
            name,
            level,
            samples,
        ),
        None => glFramebufferTexture2D(gl::FRAMEBUFFER, point, target, name, level),
    }
}

fn renderbuffer_storage(dice: &mut Dice) {
    dice.fails_if(integer(gl::RENDERBUFFER_BINDING) == 0, gl::INVALID_OPERATION);
    let side = textures::side(dice);
    let format = dice.enumerant(FORMATS);
    match samples(dice) {
        Some(samples) => {
            glRenderbufferStorageMultisampleEXT(gl::RENDERBUFFER, samples, format, side, side)
        }
        None => glRenderbufferStorage(gl::RENDERBUFFER, format, side, side),
    }
}

fn attach_renderbuffer(dice: &mut Dice) {
    let name = dice.name();
    dice.fails_if(name != 0 && !glIsRenderbuffer(name), gl::INVALID_OPERATION);
    glFramebufferRenderbuffer(gl::FRAMEBUFFER, attachment_point(dice), gl::RENDERBUFFER, name);
}

fn attach_texture(dice: &mut Dice) {
    let (name, kind) = textures::named(dice);
    let target = dice.pick(textures::IMAGE_TARGETS);
    let suits = glIsTexture(name) && kind == textures::kind_of(target);
    dice.fails_if(name != 0 && !suits, gl::INVALID_OPERATION);
    let level = dice.pick(&[0, 0, 0, 1]);
    attach(attachment_point(dice), target, name, level, samples(dice));
}

/// Draws from now on go into the very texture that the active unit samples.
fn feedback_loop(dice: &mut Dice) {
    let framebuffer = dice.name() + 1;
    glDeleteFramebuffers(1, input(&[framebuffer]));
    glBindFramebuffer(gl::FRAMEBUFFER, framebuffer);
    textures::needs_mutable(dice, gl::TEXTURE_2D);
    fill_level(0, 8, GREEN);
    let texture = integer(gl::TEXTURE_BINDING_2D) as u32;
    attach(gl::COLOR_ATTACHMENT0, gl::TEXTURE_2D, texture, 0, samples(dice));
}

fn choose_draw_buffers(dice: &mut Dice) {
    let buffers = [gl::COLOR_ATTACHMENT0, gl::COLOR_ATTACHMENT1_EXT]
        .map(|buffer| dice.enumerant(&[buffer, buffer, gl::NONE]));
    dice.fails_if(integer(gl::FRAMEBUFFER_BINDING) == 0, gl::INVALID_OPERATION);
    glDrawBuffersEXT(dice.mostly(2, &[-1, 5], gl::INVALID_VALUE), input(&buffers));
}

fn discard(dice: &mut Dice) {
    let of_surface = [gl::COLOR_EXT, gl::DEPTH_EXT, gl::STENCIL_EXT];
    let points = if integer(gl::FRAMEBUFFER_BINDING) == 0 { &of_surface } else { POINTS };
    glDiscardFramebufferEXT(
        gl::FRAMEBUFFER,
        2,
        input(&[dice.enumerant(points), dice.enumerant(points)]),
    );
}

fn blit(dice: &mut Dice) {
    needs_framebuffer(dice);
    glBindFramebuffer(gl::READ_FRAMEBUFFER_ANGLE, dice.name());
    let status = glCheckFramebufferStatus(gl::READ_FRAMEBUFFER_ANGLE);
    dice.fails_if(status != gl::FRAMEBUFFER_COMPLETE, gl::INVALID_FRAMEBUFFER_OPERATION);
    dice.may_fail(gl::INVALID_OPERATION);
    let mask = dice.pick(&[gl::COLOR_BUFFER_BIT, gl::DEPTH_BUFFER_BIT, gl::STENCIL_BUFFER_BIT]);
    let [x, y] = [(); 2].map(|()| dice.coordinate() * i32::from(mask == gl::COLOR_BUFFER_BIT));
    let [right, top] = [x, y].map(|start| start.saturating_add(SIDE));
    glBlitFramebufferANGLE(
        0,
        0,
        SIDE,
        SIDE,
        x,
        y,
        right,
        top,
        mask,
        dice.enumerant(&[gl::NEAREST]),
    );
    glBindFramebuffer(gl::READ_FRAMEBUFFER_ANGLE, integer(gl::FRAMEBUFFER_BINDING) as u32);
}

fn read_pixels(dice: &mut Dice) {
    needs_framebuffer(dice);
    dice.fails_if(integer(gl::RED_BITS) == 0, gl::INVALID_OPERATION);
    let (x, y, width, height) =
        (dice.coordinate(), dice.coordinate(), dice.size(12), dice.size(12));
    let data_type = dice.mostly(gl::UNSIGNED_BYTE, &[gl::FLOAT], gl::INVALID_OPERATION);
    // Exactly enough room, so that valgrind sees a byte too many.
    let mut pixels = vec![CLEAR; (width.max(0) * height.max(0)) as usize];
    glReadPixels(x, y, width, height, dice.enumerant(&[gl::RGBA]), data_type, output(&mut pixels));
}
