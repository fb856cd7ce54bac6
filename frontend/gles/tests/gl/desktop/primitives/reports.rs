//! Selection and feedback.

use super::*;

/// `GL_2D` and `GL_4D_COLOR_TEXTURE`.
const FLAT_VERTICES: u32 = 0x600;
const WHOLE_VERTICES: u32 = 0x604;

fn selected(scene: impl FnOnce()) -> (i32, [u32; 16]) {
    let mut records = [0; 16];
    glSelectBuffer(15, output(&mut records));
    assert_eq!(glRenderMode(gl::SELECT), 0);
    scene();
    (glRenderMode(gl::RENDER), records)
}

fn fed_back(vertex_type: u32, scene: impl FnOnce()) -> Vec<f32> {
    let mut values = vec![0.0; 64];
    glFeedbackBuffer(64, vertex_type, output(&mut values));
    glRenderMode(gl::FEEDBACK);
    scene();
    values.truncate(glRenderMode(gl::RENDER).try_into().unwrap());
    values
}

#[test]
fn hits_carry_the_names_and_the_clipped_depths() {
    let _client = client();
    let (hits, records) = selected(|| {
        glPushName(7);
        draw(gl::POINTS, &[[-1.0, 1.0]]);
        glLoadName(8);
        glPushName(9);
        glBegin(gl::LINES);
        glVertex3f(1.0, 1.0, 0.25);
        glVertex3f(1.0, 1.0, 3.0);
        glEnd();
        glPopName();
        // Its outline is all outside, but selection takes the polygon itself.
        glPolygonMode(gl::FRONT_AND_BACK, gl::LINE);
        glRectf(-9.0, -9.0, 20.0, 20.0);
        glInitNames();
        glEnable(gl::CULL_FACE);
        draw(gl::QUADS, &reversed(SQUARE));
        glInitNames();
        glRasterPos3f(1.0, 1.0, 1.0);
    });
    assert_eq!(hits, 3);
    assert_eq!(records[..5], [2, 1 << 30, u32::MAX, 8, 9]);
    assert_eq!(records[5..12], [1, 0, 0, 8, 0, u32::MAX, u32::MAX]);
    assert_eq!(pixel(1, 1), CLEAR);
}

#[test]
fn a_full_array_is_not_overrun() {
    let _client = client();
    let (hits, records) = selected(|| {
        (1..=13).for_each(|name| glPushName(name));
        draw(gl::QUADS, &SQUARE);
    });
    assert_eq!((hits, &records[14..]), (-1, &[12, 0][..]));

    let mut values = [0f32; 3];
    glFeedbackBuffer(2, FLAT_VERTICES, output(&mut values));
    glRenderMode(gl::FEEDBACK);
    draw(gl::POINTS, &[[1.0, 2.0]]);
    assert_eq!(glRenderMode(gl::FEEDBACK), -1);
    assert_eq!(values, [gl::POINT_TOKEN as f32, 1.0, 0.0]);
    glPassThrough(4.0);
    assert_eq!(glRenderMode(gl::RENDER), 2);
}

#[test]
fn misuse_is_refused() {
    let _client = client();
    fails(|| glRenderMode(gl::SELECT), gl::INVALID_OPERATION);
    fails(|| glRenderMode(gl::FEEDBACK), gl::INVALID_OPERATION);
    fails(|| glRenderMode(gl::FILL), gl::INVALID_ENUM);
    fails(|| glSelectBuffer(-1, no_output()), gl::INVALID_VALUE);
    fails(|| glFeedbackBuffer(0, WHOLE_VERTICES + 1, no_output()), gl::INVALID_ENUM);
    // Outside selection, names are ignored.
    glPopName();
    selected(|| {
        fails(|| glSelectBuffer(0, no_output()), gl::INVALID_OPERATION);
        fails(|| glPopName(), gl::STACK_UNDERFLOW);
        fails(|| glLoadName(1), gl::INVALID_OPERATION);
        (0..integer(gl::MAX_NAME_STACK_DEPTH)).for_each(|_| glPushName(1));
        fails(|| glPushName(1), gl::STACK_OVERFLOW);
    });
    assert_eq!(integer(gl::NAME_STACK_DEPTH), 0);
}

#[test]
fn feedback_gives_each_primitive_after_clipping_and_polygon_modes() {
    let _client = client();
    let [reset, line, polygon, marker] =
        [gl::LINE_RESET_TOKEN, gl::LINE_TOKEN, gl::POLYGON_TOKEN, gl::PASS_THROUGH_TOKEN]
            .map(|it| it as f32);
    let strip = fed_back(FLAT_VERTICES, || {
        draw(gl::LINE_STRIP, &[[1.0, 1.0], [2.0, 1.0], [2.0, 15.0]]);
        glPassThrough(42.0);
    });
    assert_eq!(strip, [reset, 1.0, 1.0, 2.0, 1.0, line, 2.0, 1.0, 2.0, 8.0, marker, 42.0]);
    let triangle = || draw(gl::TRIANGLES, &[[4.0, 0.0], [12.0, 0.0], [4.0, 4.0]]);
    let filled = fed_back(FLAT_VERTICES, triangle);
    assert_eq!(filled, [polygon, 4.0, 4.0, 0.0, 8.0, 0.0, 8.0, 2.0, 4.0, 4.0]);
    glPolygonMode(gl::FRONT, gl::LINE);
    let outlined = fed_back(FLAT_VERTICES, triangle);
    let edges =
        [[reset, 4.0, 0.0, 8.0, 0.0], [line, 8.0, 2.0, 4.0, 4.0], [line, 4.0, 4.0, 4.0, 0.0]];
    assert_eq!(outlined, edges.as_flattened());
}

#[test]
fn feedback_clips_colours_and_texture_coordinates() {
    let _client = client();
    let line = || {
        glBegin(gl::LINES);
        glColor3f(1.0, 0.0, 0.0);
        glTexCoord2f(0.0, 0.0);
        glVertex3f(4.0, 2.0, 0.5);
        glColor3f(0.0, 1.0, 0.0);
        glTexCoord2f(2.0, 6.0);
        glVertex3f(12.0, 2.0, 0.5);
        glEnd();
    };
    let cut = [[8.0, 2.0, 0.5, 1.0], [0.5, 0.5, 0.0, 1.0], [1.0, 3.0, 0.0, 1.0]];
    assert_eq!(fed_back(WHOLE_VERTICES, line)[13..], *cut.as_flattened());
    glShadeModel(gl::FLAT);
    assert_eq!(fed_back(WHOLE_VERTICES, line)[5..9], [0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn feedback_gives_the_colour_of_the_face_that_is_seen() {
    let _client = client();
    glEnable(gl::LIGHTING);
    glLightModeli(gl::LIGHT_MODEL_TWO_SIDE, 1);
    glLightModelfv(gl::LIGHT_MODEL_AMBIENT, input(&[0.0f32; 4]));
    glMaterialfv(gl::BACK, gl::EMISSION, input(&[0.0f32, 0.5, 0.0, 1.0]));
    let color = |points: [_; 4]| fed_back(WHOLE_VERTICES, || draw(gl::QUADS, &points))[7];
    assert_eq!([SQUARE, reversed(SQUARE)].map(color), [0.0, 0.5]);
}

#[test]
fn feedback_gives_bitmaps_at_the_raster_position() {
    let _client = client();
    let values = fed_back(FLAT_VERTICES, || {
        glWindowPos2i(2, 3);
        (0..2).for_each(|_| glBitmap(1, 1, 0.0, 0.0, 4.0, 0.0, input(&[255u8; 4])));
        glClear(gl::COLOR_BUFFER_BIT);
    });
    let token = gl::BITMAP_TOKEN as f32;
    assert_eq!(values, [token, 2.0, 3.0, token, 6.0, 3.0]);
    assert_eq!(pixel(2, 3), CLEAR);
}
