//! Alpha and luminance images as colour attachments.

use super::*;

const COLOR: [u8; 4] = [51, 102, 153, 204];

/// Each format, and what a read gives for `COLOR`.
const FORMATS: [(u32, [u8; 4]); 7] = [
    (gl::ALPHA8, [0, 0, 0, 204]),
    (gl::ALPHA16F_ARB, [0, 0, 0, 204]),
    (gl::LUMINANCE8, [51, 0, 0, 255]),
    (gl::SLUMINANCE8, [51, 0, 0, 255]),
    (gl::LUMINANCE8_ALPHA8, [51, 0, 0, 204]),
    (gl::LUMINANCE16_ALPHA16, [51, 0, 0, 204]),
    (gl::LUMINANCE_ALPHA32F_ARB, [51, 0, 0, 204]),
];

fn fill([red, green, blue, alpha]: [u8; 4]) {
    glColor4ub(red, green, blue, alpha);
    glRectf(-1.0, -1.0, 1.0, 1.0);
}

fn color_bits() -> [i32; 4] {
    [gl::RED_BITS, gl::GREEN_BITS, gl::BLUE_BITS, gl::ALPHA_BITS].map(integer)
}

#[test]
fn attaching_keeps_every_level_and_later_ones_match() {
    let _client = Client::desktop();
    for (format, read) in FORMATS {
        let texture = new_texture(2, BLACK);
        define(D2, 0, format, &[COLOR; 4]);
        define(D2, 1, format, &[COLOR]);
        draw_into(texture);
        assert_eq!([pixel(1, 1), texels(D2, 1)[0]], [read; 2], "{format:#x}");
        assert_eq!(color_bits().map(|bits| bits > 0), [read[0] > 0, false, false, read[3] < 255]);
    }
    let pair = [9_u8, 7];
    let format = gl::LUMINANCE_ALPHA;
    glTexImage2D(D2, 0, format as i32, 1, 1, 0, format, BYTES, input(&pair));
    assert_eq!(pixel(0, 0), [9, 0, 0, 7]);
    define(D2, 0, gl::INTENSITY8, &[COLOR]);
    assert_eq!(glCheckFramebufferStatus(gl::FRAMEBUFFER), gl::FRAMEBUFFER_UNSUPPORTED);
}

#[test]
fn reads_copies_and_blits_see_only_the_formats_channels() {
    let _client = Client::desktop();
    for (format, read) in FORMATS {
        draw_into(new_texture(SIDE, BLACK));
        let plain = integer(gl::FRAMEBUFFER_BINDING) as u32;
        draw_into(new_texture(SIDE, BLACK));
        let legacy = integer(gl::FRAMEBUFFER_BINDING) as u32;
        define(D2, 0, format, &[BLACK; 4]);
        fill(COLOR);
        assert_eq!([texels(D2, 0)[0], pixel(0, 0)], [read; 2], "{format:#x}");

        fill(COLOR);
        new_texture(1, BLACK);
        glCopyTexImage2D(D2, 0, gl::RGBA8, 0, 0, 1, 1, 0);
        assert_eq!(texels(D2, 0), [read], "{format:#x}");

        let blit = || glBlitFramebuffer(0, 0, 1, 1, 0, 0, 2, 2, gl::COLOR_BUFFER_BIT, gl::NEAREST);
        let copy = || glCopyPixels(0, 0, 1, 1, gl::COLOR);
        for transfer in [&blit as &dyn Fn(), &copy] {
            glBindFramebuffer(gl::FRAMEBUFFER, legacy);
            fill(COLOR);
            glBindFramebuffer(gl::DRAW_FRAMEBUFFER, plain);
            clear_to(GREEN);
            transfer();
            glBindFramebuffer(gl::FRAMEBUFFER, plain);
            assert_eq!(pixel(0, 0), read, "{format:#x}");
        }
    }
}

#[test]
fn a_renderbuffer_blends_with_its_own_alpha() {
    let _client = Client::desktop();
    draw_into(new_texture(SIDE, BLACK));
    glBindRenderbuffer(gl::RENDERBUFFER, 1);
    glFramebufferRenderbuffer(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT0, gl::RENDERBUFFER, 1);
    glEnable(gl::BLEND);
    glBlendFunc(gl::DST_ALPHA, gl::ZERO);
    for (format, bits, blended) in [
        (gl::ALPHA8, [0, 0, 0, 8], [0, 0, 0, 204]),
        (gl::LUMINANCE8, [8, 0, 0, 0], [255, 0, 0, 255]),
        (gl::LUMINANCE8_ALPHA8, [8, 0, 0, 8], [204, 0, 0, 204]),
    ] {
        glRenderbufferStorage(gl::RENDERBUFFER, format, SIDE, SIDE);
        let sizes = [0, 1, 2, 3].map(|part| {
            let name = gl::RENDERBUFFER_RED_SIZE + part;
            answer(|out| glGetRenderbufferParameteriv(gl::RENDERBUFFER, name, out))
        });
        assert_eq!([sizes, color_bits()], [bits; 2]);
        clear_to(COLOR);
        fill(WHITE);
        assert_eq!(pixel(0, 0), blended);
    }
}

#[test]
fn a_drawn_texture_is_sampled_as_its_format() {
    let _client = Client::desktop();
    for (format, sample) in [(gl::ALPHA8, [255, 255, 255, 204]), (2, [51, 51, 51, 204])] {
        let texture = new_texture(1, BLACK);
        define(D2, 0, format, &[BLACK]);
        draw_into(texture);
        clear_to(COLOR);
        draw_into(new_texture(SIDE, BLACK));
        glBindTexture(D2, texture);
        glEnable(D2);
        assert_eq!(sampled(0.5, 0.5, 0.0), sample);
    }
}
