//! Scales, biases and maps.

use super::*;

#[test]
fn colours_are_scaled_then_mapped_on_every_way() {
    let _client = Client::desktop();
    glPixelTransferf(gl::RED_SCALE, 0.5);
    glPixelTransferf(gl::GREEN_BIAS, 0.2);
    draw_colors(1, &[[200, 0, 9, 255]]);
    glWindowPos2i(1, 0);
    glCopyPixels(0, 0, 1, 1, gl::COLOR);
    assert_eq!([pixel(0, 0), pixel(1, 0)], [[50, 102, 9, 255], [25, 153, 9, 255]]);
    glPixelTransferi(gl::MAP_COLOR, 1);
    glPixelMapusv(gl::PIXEL_MAP_G_TO_G, 3, input(&[0u16, 0x1111, 0xffff]));
    assert_eq!(pixel(0, 0), [0, 0x11, 0, 0]);
}

#[test]
fn depths_are_scaled_and_clamped() {
    let _client = Client::desktop();
    glEnable(gl::DEPTH_TEST);
    glDepthFunc(gl::ALWAYS);
    glPixelTransferf(gl::DEPTH_SCALE, -2.0);
    glPixelTransferf(gl::DEPTH_BIAS, 1.0);
    draw_row(3, gl::DEPTH_COMPONENT, gl::FLOAT, &[0.0f32, 0.4, 0.9]);
    reads_as(3, gl::DEPTH_COMPONENT, gl::UNSIGNED_BYTE, [0u8, 153, 255]);
}

#[test]
fn stencil_is_shifted_then_mapped() {
    let _client = Client::desktop();
    glPixelTransferi(gl::INDEX_SHIFT, 1);
    glPixelTransferi(gl::INDEX_OFFSET, -1);
    draw_row(3, gl::STENCIL_INDEX, gl::UNSIGNED_BYTE, &[0u8, 1, 2]);
    reads_as(3, gl::STENCIL_INDEX, gl::UNSIGNED_SHORT, [509u16, 1, 5]);
    glPixelTransferi(gl::INDEX_SHIFT, -40);
    glPixelTransferi(gl::MAP_STENCIL, 1);
    glPixelMapuiv(gl::PIXEL_MAP_S_TO_S, 2, input(&[10u32, 20]));
    reads_as(1, gl::STENCIL_INDEX, gl::UNSIGNED_BYTE, [20u8]);
}

#[test]
fn colour_indices_are_looked_up() {
    let _client = Client::desktop();
    glPixelMapfv(gl::PIXEL_MAP_I_TO_R, 2, input(&[1f32, 0.0]));
    glPixelMapfv(gl::PIXEL_MAP_I_TO_B, 2, input(&[0f32, 1.0]));
    glPixelMapfv(gl::PIXEL_MAP_I_TO_A, 1, input(&[1f32]));
    draw_row(3, gl::COLOR_INDEX, gl::UNSIGNED_SHORT, &[0u16, 1, 258]);
    glWindowPos2i(4, 0);
    draw_row(4, gl::COLOR_INDEX, gl::BITMAP, &[0b1101_0000u8]);
    shows(&["rbr.bbrb"]);
}

#[test]
fn maps_are_checked_and_read_back_in_any_type() {
    let _client = Client::desktop();
    glPixelMapfv(gl::PIXEL_MAP_A_TO_A, 3, input(&[-1f32, 0.2, 7.0]));
    glPixelMapusv(gl::PIXEL_MAP_I_TO_I, 2, input(&[300u16, 4]));
    assert_eq!([gl::PIXEL_MAP_A_TO_A_SIZE, gl::PIXEL_MAP_I_TO_I_SIZE].map(integer), [3, 2]);
    let (mut fractions, mut indices) = ([0u16; 3], [0f32; 2]);
    glGetPixelMapusv(gl::PIXEL_MAP_A_TO_A, output(&mut fractions));
    glGetPixelMapfv(gl::PIXEL_MAP_I_TO_I, output(&mut indices));
    assert_eq!((fractions, indices), ([0, 0x3333, 0xffff], [300.0, 4.0]));

    let table = [0f32; 3];
    for size in [-1, 0, 3, 2 * integer(gl::MAX_PIXEL_MAP_TABLE)] {
        fails(|| glPixelMapfv(gl::PIXEL_MAP_I_TO_A, size, input(&table)), gl::INVALID_VALUE);
    }
    fails(|| glPixelMapfv(gl::RED, 1, input(&table)), gl::INVALID_ENUM);
    fails(|| glPixelTransferf(gl::ZOOM_X, 1.0), gl::INVALID_ENUM);

    let buffer = new_buffer(gl::PIXEL_PACK_BUFFER, &[0u32; 3]);
    glGetPixelMapuiv(gl::PIXEL_MAP_I_TO_I, output_at(4));
    fails(|| glGetPixelMapuiv(gl::PIXEL_MAP_I_TO_I, output_at(8)), gl::INVALID_OPERATION);
    glBindBuffer(gl::PIXEL_UNPACK_BUFFER, buffer);
    glPixelMapuiv(gl::PIXEL_MAP_S_TO_S, 1, offset(8));
    glGetPixelMapuiv(gl::PIXEL_MAP_S_TO_S, output_at(0));
    assert_eq!(contents::<u32>(gl::PIXEL_PACK_BUFFER), [4, 300, 4]);
}
