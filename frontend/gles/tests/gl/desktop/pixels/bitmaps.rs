//! `glBitmap`.

use super::*;

#[test]
fn set_bits_take_the_raster_colour_and_the_position_moves_on() {
    let _client = Client::desktop();
    glColor3f(1.0, 0.0, 0.0);
    glWindowPos2f(1.9, 1.0);
    glColor3f(0.0, 1.0, 0.0);
    glPixelZoom(2.0, 2.0);
    let rows = [[0b1010_1111u8, 0, 0, 0], [0b0111_1111, 0, 0, 0]];
    glBitmap(3, 2, 2.0, 1.0, 4.0, 0.0, input(&rows));
    glBitmap(0, 0, 0.0, 0.0, 1.0, 1.0, offset(0));
    glBitmap(3, 2, 2.0, 1.0, 4.0, 0.0, input(&rows));
    shows(&[".....rr.", "rr..r.r.", ".r......"]);
    fails(|| glBitmap(-1, 0, 0.0, 0.0, 0.0, 0.0, offset(0)), gl::INVALID_VALUE);
}

#[test]
fn storage_modes_count_bits() {
    let _client = Client::desktop();
    glPixelStorei(gl::UNPACK_ALIGNMENT, 1);
    glPixelStorei(gl::UNPACK_ROW_LENGTH, 17);
    glPixelStorei(gl::UNPACK_SKIP_ROWS, 1);
    glPixelStorei(gl::UNPACK_SKIP_PIXELS, 13);
    let rows = [[0xffu8; 3], [0xff, 0b1100_0001, 0b1000_0000]];
    glBitmap(4, 1, 0.0, 0.0, 4.0, 0.0, input(&rows));
    glPixelStorei(gl::UNPACK_LSB_FIRST, 1);
    glBitmap(4, 1, 0.0, 0.0, 4.0, 0.0, input(&rows));
    shows(&["..ww.ww."]);
}

#[test]
fn each_of_many_glyphs_keeps_its_own_shape() {
    let _client = Client::desktop();
    glPixelStorei(gl::UNPACK_ALIGNMENT, 1);
    for glyph in (0..1100u16).chain(0..9) {
        let (rows, mut reds) = (glyph.to_le_bytes(), [[0u8; 8]; 2]);
        clear_to(CLEAR);
        glBitmap(8, 2, 0.0, 0.0, 0.0, 0.0, input(&rows));
        glReadPixels(0, 0, 8, 2, gl::RED, gl::UNSIGNED_BYTE, output(&mut reds));
        assert_eq!(reds.map(|row| row.iter().fold(0, |bits, red| bits << 1 | red & 1)), rows);
    }
}
