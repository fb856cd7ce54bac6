//! Quads, polygons, and the commands that draw several times.

use super::*;

const COLORS: [[u8; 4]; 4] = [RED, GREEN, BLUE, WHITE];

#[test]
fn flat_quads_take_the_last_colour_and_a_polygon_the_first() {
    let _client = Client::desktop();
    glShadeModel(gl::FLAT);
    glEnable(gl::CULL_FACE);
    use_colors(&COLORS);
    for (mode, positions, expected) in
        [(gl::QUADS, &CORNERS, WHITE), (gl::QUAD_STRIP, &QUAD, WHITE), (gl::POLYGON, &CORNERS, RED)]
    {
        use_positions(positions);
        glDrawArrays(mode, 0, 4);
        assert_eq!(take_color(), Some(expected), "{mode}");
    }
}

#[test]
fn an_unfinished_quad_is_dropped() {
    let _client = Client::desktop();
    use_positions(&CORNERS);
    for (mode, count) in [(gl::QUADS, 3), (gl::QUAD_STRIP, 3), (gl::POLYGON, 2)] {
        glDrawArrays(mode, 0, count);
        assert_eq!(take_color(), Some(CLEAR));
    }
}

#[test]
fn quads_follow_indices_of_every_type_from_either_place() {
    let _client = Client::desktop();
    glShadeModel(gl::FLAT);
    use_positions(&CORNERS);
    use_colors(&COLORS);
    let (bytes, shorts, ints) = ([2u8, 3, 0, 1], [2u16, 3, 0, 1], [2u32, 3, 0, 1]);
    for (ty, indices) in [
        (gl::UNSIGNED_BYTE, &bytes[..]),
        (gl::UNSIGNED_SHORT, bytemuck::cast_slice(&shorts)),
        (gl::UNSIGNED_INT, bytemuck::cast_slice(&ints)),
    ] {
        glDrawElements(gl::QUADS, 4, ty, input(indices));
        assert_eq!(take_color(), Some(GREEN));
        new_buffer(gl::ELEMENT_ARRAY_BUFFER, &[&[0; 4], indices].concat());
        // The second quad is past the end of the buffer.
        glDrawElements(gl::QUADS, 8, ty, offset(4));
        assert_eq!(take_color(), Some(GREEN));
        glBindBuffer(gl::ELEMENT_ARRAY_BUFFER, 0);
    }
}

#[test]
fn quads_reach_vertices_that_16_bits_cannot_name() {
    let _client = Client::desktop();
    let first = (1 << 16) - 2;
    let positions = [&vec![0.0; 2 * first][..], &CORNERS].concat();
    use_positions(&positions);
    glDrawArrays(gl::QUADS, first as i32, 4);
    assert_eq!(take_color(), Some(WHITE));
}

#[test]
fn opengl_es_has_no_quads() {
    let _client = Client::es3();
    fails(|| glDrawArrays(gl::QUADS, 0, 4), gl::INVALID_ENUM);
}

#[test]
fn the_fixed_function_draws_nothing_without_positions() {
    let _client = Client::desktop();
    glPointSize(64.0);
    use_colors(&COLORS);
    glDrawArrays(gl::POINTS, 0, 4);
    assert_eq!(take_color(), Some(CLEAR));
}

#[test]
fn several_draws_are_all_checked_before_the_first() {
    let _client = Client::desktop();
    let positions = [CORNERS[..6].to_vec(), CORNERS[4..].to_vec(), CORNERS[..2].to_vec()].concat();
    use_positions(&positions);
    let draw =
        |counts: [i32; 2]| glMultiDrawArrays(gl::TRIANGLES, input(&[0, 3]), input(&counts), 2);
    fails(|| draw([3, -1]), gl::INVALID_VALUE);
    assert_eq!(take_color(), Some(CLEAR));
    draw([3, 3]);
    assert_eq!(take_color(), Some(WHITE));

    let indices = [[3u8, 4, 5], [0, 1, 2]];
    let starts = indices.each_ref().map(|it| it.as_ptr());
    glMultiDrawElements(gl::TRIANGLES, input(&[3, 3]), gl::UNSIGNED_BYTE, input(&starts), 2);
    assert_eq!(take_color(), Some(WHITE));
    fails(|| glMultiDrawArrays(gl::BLEND, offset(0), offset(0), 0), gl::INVALID_ENUM);
}

#[test]
fn instances_of_quads_step_through_their_arrays() {
    let _client = Client::desktop();
    let vertex = "attribute vec4 position; attribute vec4 tint;
        void main() { gl_Position = position; gl_FrontColor = tint; }";
    let program = link(vertex, "void main() { gl_FragColor = gl_Color; }");
    glUseProgram(program);
    let tint = glGetAttribLocation(program, input(b"tint\0")) as u32;
    let tints = [1.0f64, 0.0, 0.0, 0.0, 0.0, 1.0];
    glVertexAttribPointer(tint, 3, gl::DOUBLE, 0, 0, input(&tints));
    glVertexAttribDivisorARB(tint, 1);
    glEnableVertexAttribArray(tint);
    // The conventional positions feed generic attribute 0.
    use_positions(&CORNERS);
    glEnable(gl::BLEND);
    glBlendFunc(gl::ONE, gl::ONE);
    glDrawArraysInstancedARB(gl::QUADS, 0, 4, 2);
    assert_eq!(take_color(), Some([255, 0, 255, 255]));
}

#[test]
fn arrays_are_bound_again_after_other_vertices() {
    let _client = Client::desktop();
    use_positions(&CORNERS);
    new_buffer(gl::ARRAY_BUFFER, &[GREEN; 4]);
    glColorPointer(4, gl::UNSIGNED_BYTE, 0, offset(0));
    glEnableClientState(gl::COLOR_ARRAY);
    glColor3f(1.0, 0.0, 0.0);
    for _ in 0..2 {
        glDrawArrays(gl::QUADS, 0, 4);
        assert_eq!(take_color(), Some(GREEN));
        glRectf(-1.0, -1.0, 1.0, 1.0);
        assert_eq!(take_color(), Some(RED));
    }
}
