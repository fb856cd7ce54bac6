//! Sized and compressed formats.

use bytemuck::cast_slice;

use super::*;

fn define(internal: u32, format: u32, data_type: u32, texel: &[u8]) {
    glTexImage2D(D2, 0, internal as i32, 1, 1, 0, format, data_type, input(texel));
}

#[test]
fn pixels_are_converted_to_the_sized_format() {
    let _client = Client::es3();
    new_empty(D2);
    let (byte, float, wide) = (gl::UNSIGNED_BYTE, gl::FLOAT, gl::UNSIGNED_INT_2_10_10_10_REV);
    let floats = cast_slice(&[0.5f32, 2.0, -4.0]);
    let depth_and_stencil = [0.25f32.to_bits(), 7];
    let cases: [(_, _, _, &[u8], _); 14] = [
        (gl::RGBA4, gl::RGBA, byte, &[250, 0, 5, 255], [1.0, 0.0, 0.0, 1.0]),
        (gl::RGB5_A1, gl::RGBA, wide, cast_slice(&[0xc000_03ffu32]), [1.0, 0.0, 0.0, 1.0]),
        (gl::RGB10_A2, gl::RGBA, wide, cast_slice(&[0x3ff0_0000u32]), [0.0, 0.0, 1.0, 0.0]),
        (gl::SRGB8, gl::RGB, byte, &[255, 0, 188], [1.0, 0.0, 0.502_886_5, 1.0]),
        (gl::RGB8_SNORM, gl::RGB, gl::BYTE, &[127, 0x81, 0], [1.0, -1.0, 0.0, 1.0]),
        (gl::R16F, gl::RED, float, floats, [0.5, 0.0, 0.0, 1.0]),
        (
            gl::RG16F,
            gl::RG,
            gl::HALF_FLOAT,
            cast_slice(&[0x3c00u16, 0xc000]),
            [1.0, -2.0, 0.0, 1.0],
        ),
        (gl::RGB16F, gl::RGB, float, floats, [0.5, 2.0, -4.0, 1.0]),
        (gl::RGB32F, gl::RGB, float, floats, [0.5, 2.0, -4.0, 1.0]),
        (gl::R11F_G11F_B10F, gl::RGB, float, floats, [0.5, 2.0, 0.0, 1.0]),
        (gl::RGB9_E5, gl::RGB, float, floats, [0.5, 2.0, 0.0, 1.0]),
        (gl::DEPTH_COMPONENT32F, gl::DEPTH_COMPONENT, float, &floats[4..], [1.0, 0.0, 0.0, 1.0]),
        (
            gl::DEPTH_COMPONENT16,
            gl::DEPTH_COMPONENT,
            gl::UNSIGNED_INT,
            &[255; 4],
            [1.0, 0.0, 0.0, 1.0],
        ),
        (
            gl::DEPTH32F_STENCIL8,
            gl::DEPTH_STENCIL,
            gl::FLOAT_32_UNSIGNED_INT_24_8_REV,
            cast_slice(&depth_and_stencil),
            [0.25, 0.0, 0.0, 1.0],
        ),
    ];
    for (internal, format, data_type, texel, expected) in cases {
        define(internal, format, data_type, texel);
        assert_eq!(evaluate("sampler2D", "texture(image, uv)"), expected, "{internal:#x}");
    }
}

#[test]
fn integers_keep_their_values_and_a_missing_alpha_is_one() {
    let _client = Client::es3();
    new_empty(D2);
    define(gl::RGB16I, gl::RGB_INTEGER, gl::SHORT, cast_slice(&[-300i16, 2, 3]));
    assert_eq!(evaluate("isampler2D", "texture(image, uv)"), [-300.0, 2.0, 3.0, 1.0]);
    define(gl::RG8UI, gl::RG_INTEGER, gl::UNSIGNED_BYTE, &[200, 9]);
    assert_eq!(evaluate("usampler2D", "texture(image, uv)"), [200.0, 9.0, 0.0, 1.0]);
    for other in ["isampler2D", "sampler2D"] {
        assert_eq!(evaluate(other, "texture(image, uv)"), [0.0, 0.0, 0.0, 1.0], "{other}");
    }
    set(D2, gl::TEXTURE_MAG_FILTER, gl::LINEAR);
    assert_eq!(evaluate("usampler2D", "texture(image, uv)"), [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_sized_format_refuses_other_pixels_and_es2_refuses_the_new_ones() {
    let client = Client::es3();
    fails!(INVALID_OPERATION: define(gl::RGBA32UI, gl::RGBA_INTEGER, gl::INT, &[0; 16]));
    fails!(INVALID_OPERATION: define(gl::RGBA32F, gl::RGBA, gl::HALF_FLOAT, &[0; 16]));
    fails!(INVALID_OPERATION: define(gl::RGBA, gl::RGBA, gl::BYTE, &[0; 4]));
    define(gl::R32F, gl::RED, gl::FLOAT, &[0; 4]);
    fails!(INVALID_OPERATION: glTexSubImage2D(D2, 0, 0, 0, 1, 1, gl::RED, gl::UNSIGNED_BYTE, input(&RED)));
    drop(client);
    let _client = Client::new();
    fails!(INVALID_VALUE: define(gl::SRGB8_ALPHA8, gl::RGBA, gl::UNSIGNED_BYTE, &RED));
    fails!(INVALID_ENUM: define(gl::RGBA, gl::RGBA, gl::HALF_FLOAT, &[0; 8]));
    fails!(INVALID_ENUM: glBindTexture(gl::TEXTURE_2D_ARRAY, 0));
    fails!(INVALID_ENUM: set(D2, gl::TEXTURE_BASE_LEVEL, 0));
    fails!(INVALID_ENUM: glCompressedTexImage2D(D2, 0, gl::COMPRESSED_RGB8_ETC2, 4, 4, 0, 8, offset(0)));
}

#[test]
fn every_listed_compressed_format_can_be_stored() {
    let _client = Client::es3();
    let mut formats = vec![0u32; integer(gl::NUM_COMPRESSED_TEXTURE_FORMATS) as usize];
    glGetIntegerv(gl::COMPRESSED_TEXTURE_FORMATS, output(&mut formats));
    assert_eq!(formats.len(), 1 + 10 + 8 + 28);
    for format in formats.into_iter().filter(|&format| format != gl::ETC1_RGB8_OES) {
        new_empty(gl::TEXTURE_2D_ARRAY);
        fails!(NO_ERROR: glTexStorage3D(gl::TEXTURE_2D_ARRAY, 2, format, 13, 7, 2));
        new_empty(gl::TEXTURE_3D);
        fails!(INVALID_OPERATION: glTexStorage3D(gl::TEXTURE_3D, 1, format, 4, 4, 4));
    }
}

#[test]
fn a_compressed_array_is_changed_in_whole_blocks() {
    let _client = Client::es3();
    let (array, format) = (gl::TEXTURE_2D_ARRAY, gl::COMPRESSED_RGB_S3TC_DXT1_EXT);
    let block = |color: u16| [color, 0, 0, 0];
    new_empty(array);
    set(array, gl::TEXTURE_MAX_LEVEL, 0);
    glCompressedTexImage3D(array, 0, format, 6, 4, 2, 0, 32, input(&[block(0xf800); 4]));
    let green = block(0x07e0);
    let change = |x, width| {
        glCompressedTexSubImage3D(array, 0, x, 0, 1, width, 4, 1, format, 8, input(&green))
    };
    fails!(INVALID_OPERATION: change(0, 2));
    fails!(INVALID_OPERATION: change(2, 4));
    fails!(INVALID_VALUE: change(4, 4));
    change(4, 2);
    let texel =
        |at| bytes(evaluate("sampler2DArray", &format!("texelFetch(image, ivec3({at}), 0)")));
    assert_eq!(["5, 0, 0", "3, 0, 1", "5, 3, 1"].map(texel), [RED, RED, GREEN]);
}

#[test]
fn a_copy_needs_the_framebuffers_bits_and_kind_of_numbers() {
    let _client = Client::es3();
    new_empty(D2);
    let copy = |format| glCopyTexImage2D(D2, 0, format, 0, 0, 1, 1, 0);
    for format in [
        gl::RGB565,
        gl::RGBA8UI,
        gl::SRGB8_ALPHA8,
        gl::RGBA8_SNORM,
        gl::RGBA16F,
        gl::DEPTH_COMPONENT16,
    ] {
        fails!(INVALID_OPERATION: copy(format));
    }
    new_target(gl::RGB10_A2, 1);
    fails!(INVALID_OPERATION: copy(gl::RGBA));
    new_target(gl::RGBA16I, 1);
    glClearBufferiv(gl::COLOR, 0, input(&[-1, 2, 3, 4]));
    copy(gl::RGB16I);
    assert_eq!(evaluate("isampler2D", "texture(image, uv)"), [-1.0, 2.0, 3.0, 1.0]);
}

#[test]
fn plain_pixels_are_compressed_into_s3tc_alone() {
    let _client = Client::es3();
    new_empty(D2);
    set(D2, gl::TEXTURE_MAX_LEVEL, 0);
    let (clear_red, green) = ([[255u8, 0, 0, 0]; 24], [[0u8, 255, 0, 255]; 8]);
    let define = |format: u32| {
        glTexImage2D(D2, 0, format as i32, 6, 4, 0, gl::RGBA, gl::UNSIGNED_BYTE, input(&clear_red))
    };
    let change = |x| glTexSubImage2D(D2, 0, x, 0, 2, 4, gl::RGBA, gl::UNSIGNED_BYTE, input(&green));
    let texel = |x| bytes(evaluate("sampler2D", &format!("texelFetch(image, ivec2({x}, 3), 0)")));
    fails!(INVALID_VALUE: define(gl::COMPRESSED_RGB8_ETC2));
    for (format, first) in [
        (gl::COMPRESSED_RGB_S3TC_DXT1_EXT, RED),
        (gl::COMPRESSED_RGBA_S3TC_DXT1_EXT, [0; 4]),
        (gl::COMPRESSED_RGBA_S3TC_DXT3_EXT, clear_red[0]),
    ] {
        define(format);
        fails!(INVALID_OPERATION: change(2));
        change(4);
        assert_eq!([3, 5].map(texel), [first, GREEN]);
    }
}
