//! The accumulation buffer.

use tilepipe_gles::{DeviceOptions, SurfaceFormat, Version};
use tilepipe_reference::Reference;

use super::*;

fn accumulating(samples: u8) -> Client {
    let mut format = SurfaceFormat::default();
    (format.accumulation, format.samples) = (true, samples);
    Client::with_version(&Reference, DeviceOptions::default(), format, Version::Gl21)
}

#[test]
fn frames_are_weighted_and_summed() {
    for samples in [1, 4] {
        let _client = accumulating(samples);
        assert_eq!(integer(gl::ACCUM_RED_BITS), 16);
        clear_to([200, 0, 40, 255]);
        glAccum(gl::LOAD, 0.25);
        clear_to([0, 100, 80, 255]);
        glAccum(gl::ACCUM, 0.75);
        glAccum(gl::RETURN, 1.0);
        assert_eq!(pixel(5, 6), [50, 75, 70, 255]);
    }
}

#[test]
fn sums_may_be_negative() {
    let _client = accumulating(1);
    glClearAccum(-0.2, -5.0, 0.4, 0.0);
    glClear(gl::ACCUM_BUFFER_BIT);
    glAccum(gl::MULT, 0.5);
    glAccum(gl::ADD, -0.1);
    glAccum(gl::RETURN, -1.0);
    assert_eq!(pixel(0, 0)[..3], [51, 153, 0]);
}

#[test]
fn only_the_scissor_and_the_colour_mask_apply() {
    let _client = accumulating(1);
    glClearAccum(1.0, 1.0, 1.0, 1.0);
    glColorMask(0, 1, 0, 1);
    glEnable(gl::BLEND);
    glBlendFunc(gl::ZERO, gl::ZERO);
    glEnable(gl::DEPTH_TEST);
    glDepthFunc(gl::NEVER);
    glEnable(gl::SCISSOR_TEST);
    glScissor(1, 0, 5, 1);
    glClear(gl::ACCUM_BUFFER_BIT);
    glScissor(3, 0, 1, 1);
    glAccum(gl::MULT, 0.0);
    glScissor(0, 0, 5, 1);
    glAccum(gl::RETURN, 1.0);
    glColorMask(1, 1, 1, 1);
    glScissor(4, 0, 4, 1);
    glAccum(gl::RETURN, 1.0);
    shows(&["........", ".gg.ww.."]);
}

#[test]
fn only_a_drawable_that_asked_for_one_has_it() {
    let client = accumulating(1);
    fails(|| glAccum(gl::RED, 1.0), gl::INVALID_ENUM);
    draw_into_renderbuffer(gl::RGBA8, &[gl::COLOR_ATTACHMENT0]);
    fails(|| glAccum(gl::LOAD, 1.0), gl::INVALID_OPERATION);
    glBindFramebuffer(gl::DRAW_FRAMEBUFFER, 0);
    fails(|| glAccum(gl::LOAD, 1.0), gl::INVALID_OPERATION);
    drop(client);
    let _client = Client::desktop();
    assert_eq!(integer(gl::ACCUM_RED_BITS), 0);
    glClear(gl::ACCUM_BUFFER_BIT);
    fails(|| glAccum(gl::RETURN, 1.0), gl::INVALID_OPERATION);
}
