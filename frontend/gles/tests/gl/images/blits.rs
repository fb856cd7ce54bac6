//! Blits that scale, flip and convert, and multisampled renderbuffers.

use super::*;

const WHOLE: [i32; 4] = [0, 0, SIDE, SIDE];

fn blit([a, b, c, d]: [i32; 4], [e, f, g, h]: [i32; 4], mask: u32, filter: u32) {
    glBlitFramebuffer(a, b, c, d, e, f, g, h, mask, filter);
}

fn blit_color(from: [i32; 4], to: [i32; 4]) {
    blit(from, to, gl::COLOR_BUFFER_BIT, gl::NEAREST);
}

#[test]
fn a_blit_scales_flips_and_converts_from_the_read_buffer() {
    let _client = Client::es3();
    let texture = new_empty(D2);
    glTexImage2D(
        D2,
        0,
        gl::RGB565 as i32,
        2,
        1,
        0,
        gl::RGB,
        gl::UNSIGNED_SHORT_5_6_5,
        input(&[0xf800u16, 0x1f]),
    );
    draw_into(0);
    glFramebufferTexture2D(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT2, D2, texture, 0);
    glReadBuffer(gl::COLOR_ATTACHMENT2);
    glBindFramebuffer(gl::DRAW_FRAMEBUFFER, 0);
    glEnable(gl::SCISSOR_TEST);
    glScissor(0, 0, SIDE - 1, SIDE);
    blit_color([2, 0, 0, 1], WHOLE);
    glBindFramebuffer(gl::FRAMEBUFFER, 0);
    assert_eq!([3, 4, 6, 7].map(|x| pixel(x, 5)), [BLUE, RED, RED, CLEAR]);
}

#[test]
fn a_blit_refuses_what_it_cannot_mix_or_convert() {
    let _client = Client::es3();
    fails!(INVALID_OPERATION: blit_color([0, 0, 1, 1], [2, 2, 3, 3]));
    let source = new_target(gl::RGBA8UI, SIDE);
    attach_new(gl::DEPTH_ATTACHMENT, gl::DEPTH_COMPONENT16, SIDE, 0);
    glBindFramebuffer(gl::DRAW_FRAMEBUFFER, 0);
    fails!(INVALID_OPERATION: blit_color(WHOLE, WHOLE));
    fails!(INVALID_OPERATION: blit(WHOLE, WHOLE, gl::DEPTH_BUFFER_BIT, gl::NEAREST));
    new_target(gl::R32UI, SIDE);
    glBindFramebuffer(gl::READ_FRAMEBUFFER, source);
    fails!(NO_ERROR: blit_color([i32::MIN, 0, i32::MAX, 1], WHOLE));
    fails!(INVALID_OPERATION: blit(WHOLE, WHOLE, gl::COLOR_BUFFER_BIT, gl::LINEAR));
}

#[test]
fn a_part_of_stencil_is_blitted_without_its_depth() {
    let _client = Client::es3();
    glClearBufferfi(gl::DEPTH_STENCIL, 0, 1.0, 0);
    draw_into(0);
    attach_new(gl::DEPTH_STENCIL_ATTACHMENT, gl::DEPTH24_STENCIL8, 1, 0);
    glClearBufferfi(gl::DEPTH_STENCIL, 0, 0.0, 7);
    glBindFramebuffer(gl::DRAW_FRAMEBUFFER, 0);
    blit([0, 0, 1, 1], [0, 0, 2, 2], gl::STENCIL_BUFFER_BIT, gl::NEAREST);
    glBindFramebuffer(gl::FRAMEBUFFER, 0);
    glEnable(gl::DEPTH_TEST);
    glEnable(gl::STENCIL_TEST);
    glStencilFunc(gl::EQUAL, 7, 0xff);
    use_fragment(FLAT);
    set_color(GREEN);
    draw_quad();
    assert_eq!([pixel(1, 1), pixel(2, 2)], [GREEN, CLEAR]);
}

#[test]
fn a_multisampled_renderbuffer_keeps_its_samples_and_only_a_blit_resolves_them() {
    for client in [Client::new, Client::es3] {
        let _client = client();
        draw_into(0);
        attach_new(gl::COLOR_ATTACHMENT0, gl::RGBA8, SIDE, 2);
        let sampled = integer(gl::FRAMEBUFFER_BINDING) as u32;
        assert_eq!(integer(gl::SAMPLES), 4);
        use_fragment(FLAT);
        set_color(GREEN);
        clear_to(RED);
        // Had the edge been resolved in between, the second draw would make it greener.
        for _ in 0..2 {
            glBindFramebuffer(gl::FRAMEBUFFER, sampled);
            glDrawArrays(gl::TRIANGLES, 0, 3);
            fails!(INVALID_OPERATION: pixel(0, 0));
            glBindFramebuffer(gl::DRAW_FRAMEBUFFER, 0);
            fails!(INVALID_OPERATION: blit_color([0, 0, 2, 2], [1, 1, 3, 3]));
            blit_color(WHOLE, WHOLE);
        }
        glBindFramebuffer(gl::FRAMEBUFFER, 0);
        assert_eq!([pixel(0, 0), pixel(3, 4), pixel(7, 7)], [GREEN, [128, 128, 0, 255], RED]);
        glBindFramebuffer(gl::DRAW_FRAMEBUFFER, sampled);
        fails!(INVALID_OPERATION: blit_color(WHOLE, WHOLE));
    }
}
