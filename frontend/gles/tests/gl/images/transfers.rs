//! Pixel store state, pixel buffers and reading.

use super::*;

#[test]
fn an_upload_skips_images_only_if_it_has_three_dimensions() {
    let _client = Client::es3();
    let texels: [u8; 64] = std::array::from_fn(|index| index as u8);
    new_buffer(gl::PIXEL_UNPACK_BUFFER, &texels);
    glPixelStorei(gl::UNPACK_IMAGE_HEIGHT, 3);
    glPixelStorei(gl::UNPACK_SKIP_IMAGES, 1);
    glPixelStorei(gl::UNPACK_SKIP_ROWS, 1);
    let (array, red, byte) = (gl::TEXTURE_2D_ARRAY, gl::RED_INTEGER, gl::UNSIGNED_BYTE);
    new_empty(array);
    let upload = |start| glTexImage3D(array, 0, gl::R8UI, 1, 1, 2, 0, red, byte, offset(start));
    // The last pixel is the last byte.
    upload(35);
    fails!(INVALID_OPERATION: upload(36));
    let layers = "texture(image, vec3(0)).x, texture(image, vec3(1)).x, 0, 0";
    assert_eq!(evaluate("usampler2DArray", layers), [51.0, 63.0, 0.0, 0.0]);
    new_empty(D2);
    glTexImage2D(D2, 0, gl::R8UI as i32, 1, 1, 0, red, byte, offset(0));
    assert_eq!(evaluate("usampler2D", "texture(image, uv)")[0], 4.0);
    fails!(INVALID_OPERATION: glTexImage2D(D2, 0, gl::R16UI as i32, 1, 1, 0, red, gl::UNSIGNED_SHORT, offset(1)));
}

#[test]
fn skips_beyond_all_memory_are_refused() {
    let _client = Client::es3();
    for name in [gl::UNPACK_ROW_LENGTH, gl::UNPACK_IMAGE_HEIGHT, gl::UNPACK_SKIP_IMAGES] {
        glPixelStorei(name, i32::MAX);
    }
    let (rgba, byte) = (gl::RGBA, gl::UNSIGNED_BYTE);
    fails!(INVALID_OPERATION: glTexImage3D(gl::TEXTURE_3D, 0, rgba, 1, 1, 1, 0, rgba, byte, input(&RED)));
}

#[test]
fn a_read_into_a_buffer_leaves_the_gaps_between_its_rows() {
    let _client = Client::es3();
    clear_to(RED);
    let buffer = new_buffer(gl::PIXEL_PACK_BUFFER, &[BLUE; 4]);
    glPixelStorei(gl::PACK_ROW_LENGTH, 2);
    glPixelStorei(gl::PACK_SKIP_PIXELS, 1);
    let read_column =
        |height| glReadPixels(0, 0, 1, height, gl::RGBA, gl::UNSIGNED_BYTE, no_output());
    fails!(INVALID_OPERATION: read_column(3));
    read_column(2);
    glBindBuffer(gl::PIXEL_PACK_BUFFER, 0);
    glPixelStorei(gl::PACK_SKIP_PIXELS, 0);
    let texture = new_texture(2, CLEAR);
    glBindBuffer(gl::PIXEL_UNPACK_BUFFER, buffer);
    glTexSubImage2D(D2, 0, 0, 0, 2, 2, gl::RGBA, gl::UNSIGNED_BYTE, offset(0));
    draw_into(texture);
    assert_eq!([pixel(0, 0), pixel(1, 0), pixel(0, 1), pixel(1, 1)], [BLUE, RED, BLUE, RED]);
}

#[test]
fn each_kind_of_image_is_read_in_a_general_format_or_in_its_own() {
    let _client = Client::es3();
    let chosen = || {
        [gl::IMPLEMENTATION_COLOR_READ_FORMAT, gl::IMPLEMENTATION_COLOR_READ_TYPE]
            .map(|name| integer(name) as u32)
    };
    new_target(gl::RG16I, 1);
    glClearBufferiv(gl::COLOR, 0, input(&[-5, 6, 7, 8]));
    assert_eq!(read::<i32>(gl::RGBA_INTEGER, gl::INT), [-5, 6, 0, 1]);
    assert_eq!(chosen(), [gl::RG_INTEGER, gl::SHORT]);
    assert_eq!(read::<i16>(gl::RG_INTEGER, gl::SHORT), [-5, 6, 0, 0]);
    fails!(INVALID_OPERATION: read::<u32>(gl::RGBA_INTEGER, gl::UNSIGNED_INT));

    glClearColor(0.5, 2.0, -1.0, 0.0);
    new_target(gl::RGB16F, 1);
    glClear(gl::COLOR_BUFFER_BIT);
    assert_eq!(read::<f32>(gl::RGBA, gl::FLOAT), [0.5, 2.0, -1.0, 1.0]);
    fails!(INVALID_OPERATION: pixel(0, 0));
    new_target(gl::SRGB8_ALPHA8, 1);
    glClear(gl::COLOR_BUFFER_BIT);
    assert_eq!(pixel(0, 0), [188, 255, 0, 0]);
    new_target(gl::RGB10_A2, 1);
    glClear(gl::COLOR_BUFFER_BIT);
    assert_eq!(read::<u32>(gl::RGBA, gl::UNSIGNED_INT_2_10_10_10_REV)[0], 1023 << 10 | 512);
}

#[test]
fn es2_draws_to_half_floats_but_not_to_floats() {
    let _client = Client::new();
    draw_into(new_texture(1, CLEAR));
    let define =
        |data_type| glTexImage2D(D2, 0, gl::RGBA as i32, 1, 1, 0, gl::RGBA, data_type, offset(0));
    define(gl::FLOAT);
    assert_eq!(status(), gl::FRAMEBUFFER_INCOMPLETE_ATTACHMENT);
    define(gl::HALF_FLOAT_OES);
    glClearColor(0.5, 2.0, -1.0, 0.0);
    glClear(gl::COLOR_BUFFER_BIT);
    assert_eq!(read::<f32>(gl::RGBA, gl::FLOAT), [0.5, 2.0, -1.0, 0.0]);
    for (format, blue) in [(gl::RGB, -1.0), (gl::RG, 0.0)] {
        glTexImage2D(D2, 0, format as i32, 1, 1, 0, format, gl::HALF_FLOAT_OES, offset(0));
        glClear(gl::COLOR_BUFFER_BIT);
        assert_eq!(read::<f32>(gl::RGBA, gl::FLOAT), [0.5, 2.0, blue, 1.0]);
    }
}
