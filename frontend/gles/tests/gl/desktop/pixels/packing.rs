//! Formats, types and storage modes, in both directions.

use super::*;

/// Each of these layouts gives the colour another value, in all of its bits.
const COLOR: [u8; 4] = [0xff, 0x00, 0x55, 0xaa];

#[test]
fn packed_types_have_their_components_where_the_specification_puts_them() {
    let _client = Client::desktop();
    let cases: [(u32, u32, usize, u32, [u8; 4]); 13] = [
        (gl::RGB, gl::UNSIGNED_BYTE_3_3_2, 1, 0xe1, [0xff, 0, 0x55, 0xff]),
        (gl::RGB, gl::UNSIGNED_BYTE_2_3_3_REV, 1, 0x47, [0xff, 0, 0x55, 0xff]),
        (gl::RGB, gl::UNSIGNED_SHORT_5_6_5, 2, 0xfaa0, [0xff, 0x55, 0, 0xff]),
        (gl::RGB, gl::UNSIGNED_SHORT_5_6_5_REV, 2, 0x02bf, [0xff, 0x55, 0, 0xff]),
        (gl::RGBA, gl::UNSIGNED_SHORT_4_4_4_4, 2, 0xf05a, COLOR),
        (gl::BGRA, gl::UNSIGNED_SHORT_4_4_4_4_REV, 2, 0xaf05, COLOR),
        (gl::RGBA, gl::UNSIGNED_SHORT_5_5_5_1, 2, 0xf801, RED),
        (gl::BGRA, gl::UNSIGNED_SHORT_1_5_5_5_REV, 2, 0xfc00, RED),
        (gl::RGBA, gl::UNSIGNED_INT_8_8_8_8, 4, 0xff00_55aa, COLOR),
        (gl::ABGR_EXT, gl::UNSIGNED_INT_8_8_8_8, 4, 0xaa55_00ff, COLOR),
        (gl::BGRA, gl::UNSIGNED_INT_8_8_8_8_REV, 4, 0xaaff_0055, COLOR),
        (gl::RGBA, gl::UNSIGNED_INT_10_10_10_2, 4, 0xffc0_0556, COLOR),
        (gl::RGBA, gl::UNSIGNED_INT_2_10_10_10_REV, 4, 0x9550_03ff, COLOR),
    ];
    for swaps in [false, true] {
        glPixelStorei(gl::PACK_SWAP_BYTES, swaps.into());
        glPixelStorei(gl::UNPACK_SWAP_BYTES, swaps.into());
        for (format, data_type, size, word, color) in cases {
            let mut bytes = word.to_le_bytes();
            if swaps {
                bytes[..size].reverse();
            }
            clear_to(color);
            assert_eq!(read::<u8, 4>(1, format, data_type), bytes, "{data_type:#x}");
            clear_to(CLEAR);
            draw_row(1, format, data_type, &bytes);
            assert_eq!(pixel(0, 0), color, "{data_type:#x}");
        }
    }
}

#[test]
fn colours_are_read_in_any_type() {
    let _client = Client::desktop();
    clear_to([0xff, 0, 0x33, 0x66]);
    reads_as(1, gl::RGBA, gl::FLOAT, [1.0f32, 0.0, 0.2, 0.4]);
    reads_as(1, gl::BGR, gl::UNSIGNED_BYTE, [0x33u8, 0, 0xff]);
    reads_as(1, gl::ABGR_EXT, gl::UNSIGNED_SHORT, [0x6666u16, 0x3333, 0, 0xffff]);
    reads_as(1, gl::RG, gl::UNSIGNED_INT, [u32::MAX, 0]);
    reads_as(1, gl::RGB, gl::BYTE, [127i8, 0, 25]);
    reads_as(1, gl::RED, gl::INT, [i32::MAX]);
    reads_as(1, gl::RG, gl::HALF_FLOAT, [0x3c00u16, 0]);
    reads_as(1, gl::LUMINANCE_ALPHA, gl::FLOAT, [1.0f32, 0.4]);
    clear_to([1, 2, 4, 8]);
    reads_as(1, gl::LUMINANCE, gl::UNSIGNED_BYTE, [7u8]);
}

#[test]
fn missing_components_are_black_and_opaque() {
    let _client = Client::desktop();
    for (format, color) in [
        (gl::GREEN, [0, 0x33, 0, 0xff]),
        (gl::ALPHA, [0, 0, 0, 0x33]),
        (gl::LUMINANCE, [0x33, 0x33, 0x33, 0xff]),
        (gl::LUMINANCE_ALPHA, [0x33, 0x33, 0x33, 0x66]),
        (gl::BGR, [0, 0x66, 0x33, 0xff]),
    ] {
        draw_row(1, format, gl::UNSIGNED_BYTE, &[0x33u8, 0x66, 0]);
        assert_eq!(pixel(0, 0), color);
        clear_to(CLEAR);
        draw_row(1, format, gl::FLOAT, &[0.2f32, 0.4, -3.0]);
        assert_eq!(pixel(0, 0), color);
    }
}

#[test]
fn depth_and_stencil_are_read_in_any_type() {
    let _client = Client::desktop();
    glClearDepth(0.2);
    glClearStencil(0xa5);
    glClear(gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT);
    reads_as(1, gl::DEPTH_COMPONENT, gl::FLOAT, [0.2f32]);
    reads_as(1, gl::DEPTH_COMPONENT, gl::UNSIGNED_INT, [0x3333_3333u32]);
    reads_as(1, gl::DEPTH_STENCIL, gl::UNSIGNED_INT_24_8, [0x3333_33a5u32]);
    reads_as(1, gl::DEPTH_STENCIL, gl::FLOAT_32_UNSIGNED_INT_24_8_REV, [0.2f32.to_bits(), 0xa5]);
    reads_as(1, gl::STENCIL_INDEX, gl::FLOAT, [165f32]);
    reads_as(1, gl::STENCIL_INDEX, gl::BYTE, [0x25i8]);
}

#[test]
fn packed_bits_leave_their_neighbours_alone() {
    let _client = Client::desktop();
    draw_row(3, gl::STENCIL_INDEX, gl::UNSIGNED_BYTE, &[3u8, 2, 2]);
    glPixelStorei(gl::PACK_SKIP_PIXELS, 6);
    for (is_lsb_first, expected) in [(0, [0xfe, 0x7f]), (1, [0x7f, 0xfe])] {
        let mut bytes = [0xffu8; 2];
        glPixelStorei(gl::PACK_LSB_FIRST, is_lsb_first);
        glReadPixels(0, 0, 3, 1, gl::STENCIL_INDEX, gl::BITMAP, output(&mut bytes));
        assert_eq!(bytes, expected);
    }
}

#[test]
fn a_read_writes_only_the_pixels_that_the_framebuffer_has() {
    let _client = Client::desktop();
    clear_to(WHITE);
    glPixelStorei(gl::PACK_SKIP_ROWS, 1);
    let mut reds = [[7u8; 4]; 4];
    glReadPixels(-1, SIDE - 2, 3, 3, gl::RED, gl::UNSIGNED_BYTE, output(&mut reds));
    assert_eq!(reds, [[7; 4], [7, 255, 255, 7], [7, 255, 255, 7], [7; 4]]);
}

#[test]
fn pixels_pass_through_buffers_that_hold_them() {
    let _client = Client::desktop();
    new_buffer(gl::PIXEL_UNPACK_BUFFER, &[RED, GREEN, BLUE]);
    glDrawPixels(2, 1, gl::BGRA, gl::UNSIGNED_BYTE, offset(4));
    fails(|| glDrawPixels(3, 1, gl::BGRA, gl::UNSIGNED_BYTE, offset(4)), gl::INVALID_OPERATION);
    fails(|| glDrawPixels(1, 1, gl::RED, gl::FLOAT, offset(2)), gl::INVALID_OPERATION);
    fails(|| glBitmap(8, 4, 0.0, 0.0, 0.0, 0.0, offset(0)), gl::INVALID_OPERATION);
    shows(&["gr......"]);
    new_buffer(gl::PIXEL_PACK_BUFFER, &[9f32; 3]);
    glReadPixels(0, 0, 2, 1, gl::RED, gl::FLOAT, output_at(4));
    fails(|| glReadPixels(0, 0, 3, 1, gl::RED, gl::FLOAT, output_at(4)), gl::INVALID_OPERATION);
    assert_eq!(contents::<f32>(gl::PIXEL_PACK_BUFFER), [9.0, 0.0, 1.0]);
}

#[test]
fn formats_and_types_that_do_not_go_together_are_refused() {
    let _client = Client::desktop();
    for (format, data_type, error) in [
        (gl::INTENSITY, gl::FLOAT, gl::INVALID_ENUM),
        (gl::RGBA, gl::DOUBLE, gl::INVALID_ENUM),
        (gl::RGBA, gl::BITMAP, gl::INVALID_ENUM),
        (gl::DEPTH_STENCIL, gl::FLOAT, gl::INVALID_ENUM),
        (gl::RG, gl::UNSIGNED_INT_24_8, gl::INVALID_OPERATION),
        (gl::BGR, gl::UNSIGNED_SHORT_5_6_5, gl::INVALID_OPERATION),
        (gl::RGB, gl::UNSIGNED_INT_8_8_8_8, gl::INVALID_OPERATION),
    ] {
        fails(|| read::<u8, 32>(1, format, data_type), error);
        fails(|| draw_row(1, format, data_type, &[0u8; 32]), error);
    }
    fails(|| read::<u8, 1>(1, gl::COLOR_INDEX, gl::UNSIGNED_BYTE), gl::INVALID_OPERATION);
    draw_into_renderbuffer(gl::RGBA8, &[gl::COLOR_ATTACHMENT0]);
    for format in [gl::DEPTH_COMPONENT, gl::STENCIL_INDEX] {
        fails(|| read::<u8, 1>(1, format, gl::UNSIGNED_BYTE), gl::INVALID_OPERATION);
        fails(|| draw_row(1, format, gl::UNSIGNED_BYTE, &[0u8]), gl::INVALID_OPERATION);
    }
}

#[test]
fn storage_modes_take_floats_and_belong_to_the_desktop() {
    let client = Client::desktop();
    glPixelStoref(gl::PACK_IMAGE_HEIGHT, 2.6);
    glPixelStoref(gl::UNPACK_LSB_FIRST, 0.1);
    assert_eq!([gl::PACK_IMAGE_HEIGHT, gl::UNPACK_LSB_FIRST].map(integer), [3, 1]);
    drop(client);
    let _client = Client::es3();
    for name in [gl::PACK_IMAGE_HEIGHT, gl::UNPACK_LSB_FIRST] {
        fails(|| glPixelStorei(name, 1), gl::INVALID_ENUM);
    }
}
