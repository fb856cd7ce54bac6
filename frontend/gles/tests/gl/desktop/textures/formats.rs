//! Internal formats, and what reads, samples and queries give for them.

use super::*;

const GIVEN: [u8; 4] = [51, 102, 153, 204];

#[test]
fn a_base_format_keeps_its_channels() {
    let _client = Client::desktop();
    use_fragment(
        "uniform sampler2D image; void main() { gl_FragColor = texture2D(image, vec2(0.5)); }",
    );
    let cases: [(&[u32], _, _); 8] = [
        (&[gl::ALPHA, gl::ALPHA16, gl::ALPHA32F_ARB], [0, 0, 0, 204], [0, 0, 0, 204]),
        (&[1, gl::LUMINANCE12, gl::COMPRESSED_LUMINANCE], [51, 0, 0, 255], [51, 51, 51, 255]),
        (
            &[2, gl::LUMINANCE4_ALPHA4, gl::LUMINANCE_ALPHA16F_ARB],
            [51, 0, 0, 204],
            [51, 51, 51, 204],
        ),
        (&[gl::INTENSITY, gl::INTENSITY16], [51, 0, 0, 255], [51; 4]),
        (&[gl::RG, gl::RG16, gl::RG32F], [51, 102, 0, 255], [51, 102, 0, 255]),
        (&[3, gl::RGB16, gl::RGB32F], [51, 102, 153, 255], [51, 102, 153, 255]),
        (&[4, gl::RGBA4, gl::RGBA16, gl::RGBA16F], GIVEN, GIVEN),
        (&[gl::SLUMINANCE8_ALPHA8], [51, 0, 0, 204], [8, 8, 8, 204]),
    ];
    for (formats, read, drawn) in cases {
        for &format in formats {
            define(D2, 0, format, &[GIVEN]);
            draw_quad();
            assert_eq!((texels(D2, 0)[0], pixel(0, 0)), (read, drawn), "{format:#x}");
        }
    }
}

#[test]
fn a_level_tells_its_format_and_bits() {
    let _client = Client::desktop();
    let described = |format| {
        define(D2, 0, format, &[GIVEN]);
        [
            gl::TEXTURE_INTERNAL_FORMAT,
            gl::TEXTURE_GREEN_SIZE,
            gl::TEXTURE_ALPHA_SIZE,
            gl::TEXTURE_LUMINANCE_SIZE,
            gl::TEXTURE_INTENSITY_SIZE,
            gl::TEXTURE_ALPHA_TYPE_ARB,
        ]
        .map(|name| level_parameter(D2, 0, name))
    };
    assert_eq!(described(gl::RGB5), [gl::RGB5, 6, 0, 0, 0, gl::NONE]);
    assert_eq!(described(2), [2, 0, 8, 8, 0, gl::UNSIGNED_NORMALIZED]);
    assert_eq!(described(gl::ALPHA16F_ARB), [gl::ALPHA16F_ARB, 0, 16, 0, 0, gl::FLOAT]);
    assert_eq!(described(gl::COMPRESSED_INTENSITY), [gl::INTENSITY, 0, 0, 0, 8, gl::NONE]);
    assert_eq!(level_parameter(D2, 1, gl::TEXTURE_INTERNAL_FORMAT), 1);
    fails(|| level_parameter(D2, 0, gl::TEXTURE_COMPRESSED_IMAGE_SIZE), gl::INVALID_OPERATION);
    fails(|| level_parameter(gl::TEXTURE_CUBE_MAP, 0, gl::TEXTURE_WIDTH), gl::INVALID_ENUM);
}

#[test]
fn pixels_are_compressed_and_their_blocks_can_be_given_back() {
    let _client = Client::desktop();
    define(D2, 0, gl::COMPRESSED_RGBA, &[[255, 0, 0, 0]; 16]);
    let format = level_parameter(D2, 0, gl::TEXTURE_INTERNAL_FORMAT);
    assert_eq!(format, gl::COMPRESSED_RGBA_S3TC_DXT5_EXT);
    assert_eq!(level_parameter(D2, 0, gl::TEXTURE_COMPRESSED_IMAGE_SIZE), 16);
    let mut block = [0u8; 16];
    glGetCompressedTexImage(D2, 0, output(&mut block));
    glCompressedTexImage2D(D2, 1, format, 2, 2, 0, 16, input(&block));
    assert_eq!(texels(D2, 1), [[255, 0, 0, 0]; 4]);

    glGenerateMipmap(D2);
    assert_eq!(level_parameter(D2, 2, gl::TEXTURE_COMPRESSED), 1);
    assert_eq!(texels(D2, 2), [[255, 0, 0, 0]]);
    fails(
        || glTexSubImage2D(D2, 0, 1, 0, 1, 1, gl::RGBA, BYTES, input(&RED)),
        gl::INVALID_OPERATION,
    );
    fails(|| define(RECTANGLE, 0, format, &[RED; 16]), gl::INVALID_ENUM);
    define(RECTANGLE, 0, gl::COMPRESSED_RGBA, &[RED; 16]);
    assert_eq!(level_parameter(RECTANGLE, 0, gl::TEXTURE_INTERNAL_FORMAT), gl::RGBA);
}

#[test]
fn formats_that_do_not_go_together_are_refused() {
    let _client = Client::desktop();
    for unknown in [5, gl::BGRA, gl::RGBA8UI, gl::ETC1_RGB8_OES, gl::STENCIL_INDEX8] {
        fails(|| define(D2, 0, unknown, &[RED]), gl::INVALID_VALUE);
    }
    fails(|| define(D2, 0, gl::DEPTH_COMPONENT, &[RED]), gl::INVALID_OPERATION);
    define(D2, 0, gl::RGBA, &[RED]);
    let mut depth = [0f32];
    fails(
        || glGetTexImage(D2, 0, gl::DEPTH_COMPONENT, gl::FLOAT, output(&mut depth)),
        gl::INVALID_OPERATION,
    );
    fails(|| glGetCompressedTexImage(D2, 0, output(&mut depth)), gl::INVALID_OPERATION);
    fails(|| glCopyTexImage2D(D2, 0, 3, 0, 0, 1, 1, 0), gl::INVALID_ENUM);
    fails(|| glBindTexture(gl::TEXTURE_2D_ARRAY, 0), gl::INVALID_ENUM);
}

#[test]
fn opengl_es_has_none_of_this() {
    let _client = Client::es3();
    fails(|| glBindTexture(RECTANGLE, 0), gl::INVALID_ENUM);
    fails(|| glEnable(D2), gl::INVALID_ENUM);
    fails(|| set(D2, gl::TEXTURE_WRAP_S, gl::CLAMP), gl::INVALID_ENUM);
    fails(|| set(D2, gl::GENERATE_MIPMAP, 1), gl::INVALID_ENUM);
    fails(|| glTexParameterfv(D2, gl::TEXTURE_BORDER_COLOR, input(&[0f32; 4])), gl::INVALID_ENUM);
    fails(|| define(gl::PROXY_TEXTURE_2D, 0, gl::RGBA, &[RED]), gl::INVALID_ENUM);
    fails(|| define(D2, 0, 4, &[RED]), gl::INVALID_VALUE);
}

#[test]
fn only_samples_and_mipmaps_have_the_srgb_curve() {
    let _client = Client::desktop();
    glBindTexture(D2, 1);
    define(D2, 0, gl::SRGB8, &[WHITE, BLACK, WHITE, BLACK]);
    glGenerateMipmap(D2);
    assert_eq!(texels(D2, 1), [[188, 188, 188, 255]]);
    glBindFramebuffer(gl::FRAMEBUFFER, generate(glGenFramebuffers));
    glFramebufferTexture2D(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT0, D2, 1, 0);
    clear_to([188, 0, 255, 0]);
    assert_eq!(texels(D2, 0)[0], [188, 0, 255, 255]);
    glBindFramebuffer(gl::FRAMEBUFFER, 0);
    glEnable(D2);
    assert_eq!(sampled(0.5, 0.5, 0.0), [128, 0, 255, 255]);
}

#[test]
fn pixels_that_are_texels_are_still_swapped_and_transferred() {
    let _client = Client::desktop();
    let stored = || {
        let packed = gl::UNSIGNED_SHORT_5_6_5;
        glTexImage2D(
            D2,
            0,
            gl::RGB5 as i32,
            1,
            2,
            0,
            gl::RGB,
            packed,
            input(&[0xf800u16, 7, 0x1f]),
        );
        texels(D2, 0)
    };
    assert_eq!(stored(), [RED, BLUE]);
    glPixelTransferf(gl::RED_SCALE, 0.0);
    assert_eq!(stored(), [BLACK, BLUE]);
    glPixelTransferf(gl::RED_SCALE, 1.0);
    glPixelStorei(gl::UNPACK_SWAP_BYTES, 1);
    assert_eq!(stored()[0], [0, 28, 197, 255]);
}

#[test]
fn a_float_depth_keeps_every_bit() {
    let _client = Client::desktop();
    let (given, mut read) = ([1e-20f32], [0f32]);
    let (sized, depth) = (gl::DEPTH_COMPONENT32F as i32, gl::DEPTH_COMPONENT);
    glTexImage2D(D2, 0, sized, 1, 1, 0, depth, gl::FLOAT, input(&given));
    glGetTexImage(D2, 0, depth, gl::FLOAT, output(&mut read));
    assert_eq!((read, level_parameter(D2, 0, gl::TEXTURE_DEPTH_TYPE_ARB)), (given, gl::FLOAT));
}
