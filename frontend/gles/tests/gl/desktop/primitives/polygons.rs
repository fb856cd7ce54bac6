//! Polygon modes and the polygon stipple.

use super::*;

const OUTLINE: [&str; 5] = [".#####..", ".#...#..", ".#...#..", ".#...#..", ".#####.."];
const CORNERS: [&str; 5] = [".#...#..", "........", "........", "........", ".#...#.."];
const NOTHING: [&str; 5] = ["........"; 5];

#[test]
fn polygons_are_outlined_without_diagonals() {
    on_every_device(|| {
        glPolygonMode(gl::FRONT_AND_BACK, gl::LINE);
        let [a, b, c, d] = SQUARE;
        for (mode, points) in
            [(gl::QUADS, SQUARE), (gl::POLYGON, SQUARE), (gl::QUAD_STRIP, [a, b, d, c])]
        {
            draw(mode, &points);
            assert_eq!(take_picture(), OUTLINE);
        }
        draw(gl::TRIANGLE_FAN, &SQUARE);
        assert_eq!(take_picture()[2], ".#.#.#..");
    });
}

#[test]
fn each_face_has_its_mode_and_may_be_culled() {
    let _client = client();
    glPolygonMode(gl::FRONT, gl::LINE);
    glPolygonMode(gl::BACK, gl::POINT);
    assert_eq!(floats(gl::POLYGON_MODE), [gl::LINE as f32, gl::POINT as f32]);
    draw(gl::QUADS, &reversed(SQUARE));
    assert_eq!(take_picture(), CORNERS);
    glEnable(gl::CULL_FACE);
    draw(gl::QUADS, &reversed(SQUARE));
    assert_eq!(take_picture(), NOTHING);
    glFrontFace(gl::CW);
    draw(gl::QUADS, &reversed(SQUARE));
    assert_eq!(take_picture(), OUTLINE);
    fails(|| glPolygonMode(gl::LEFT, gl::LINE), gl::INVALID_ENUM);
    fails(|| glPolygonMode(gl::FRONT, gl::LINES), gl::INVALID_ENUM);
}

#[test]
fn filled_and_outlined_faces_keep_their_order() {
    let _client = client();
    glPolygonMode(gl::BACK, gl::LINE);
    let lower = [[0.0, 0.0], [8.0, 0.0], [8.0, 3.0], [0.0, 3.0]];
    let upper = lower.map(|[x, y]| [x, y + 4.0]);
    glBegin(gl::QUADS);
    for (color, points) in [(RED, lower), (GREEN, reversed(SQUARE)), (BLUE, upper)] {
        glColor4ubv(input(&color));
        points.iter().for_each(|&[x, y]| glVertex2f(x, y));
    }
    glEnd();
    assert_eq!(take_picture(), ["bbbbbbbb", "bbbbbbbb", ".g...g..", "rgrrrgrr", "rgggggrr"]);
}

#[test]
fn edge_flags_hide_edges_but_not_those_of_strips() {
    let _client = client();
    glPolygonMode(gl::FRONT_AND_BACK, gl::LINE);
    glVertexPointer(2, gl::FLOAT, 0, input(&SQUARE));
    glEdgeFlagPointer(0, input(&[1u8, 0, 1, 0]));
    glEnableClientState(gl::VERTEX_ARRAY);
    glEnableClientState(gl::EDGE_FLAG_ARRAY);
    glDrawArrays(gl::QUADS, 0, 4);
    assert_eq!(take_picture(), ["..####..", "........", "........", "........", ".####..."]);
    glEdgeFlag(0);
    draw(gl::POLYGON, &SQUARE);
    assert_eq!(take_picture(), NOTHING);
    draw(gl::TRIANGLE_FAN, &SQUARE);
    assert_eq!(take_picture()[2], ".#.#.#..");
}

#[test]
fn a_flat_outline_has_the_colour_of_the_polygon() {
    let _client = client();
    glPolygonMode(gl::FRONT_AND_BACK, gl::LINE);
    glShadeModel(gl::FLAT);
    for (mode, expected) in [(gl::POLYGON, "r"), (gl::QUADS, "b")] {
        glBegin(mode);
        for (color, [x, y]) in [RED, GREEN, GREEN, BLUE].into_iter().zip(SQUARE) {
            glColor4ubv(input(&color));
            glVertex2f(x, y);
        }
        glEnd();
        assert_eq!(take_picture(), OUTLINE.map(|row| row.replace('#', expected)));
    }
}

#[test]
fn the_edges_of_a_back_face_face_back() {
    on_every_device(|| {
        use_program(
            "void main() { gl_Position = ftransform(); }",
            "void main() { gl_FragColor = vec4(gl_FrontFacing, !gl_FrontFacing, 0, 1); }",
        );
        glPolygonMode(gl::FRONT_AND_BACK, gl::LINE);
        draw(gl::QUADS, &SQUARE);
        assert_eq!(take_picture()[2], ".r...r..");
        draw(gl::QUADS, &reversed(SQUARE));
        assert_eq!(take_picture()[2], ".g...g..");

        glEnable(gl::STENCIL_TEST);
        glStencilFuncSeparate(gl::BACK, gl::NEVER, 0, 0);
        draw(gl::QUADS, &reversed(SQUARE));
        assert_eq!(take_picture(), NOTHING);
        draw(gl::LINE_LOOP, &SQUARE);
        assert_eq!(take_picture()[2], ".r...r..");
    });
}

#[test]
fn a_clip_plane_leaves_an_edge_and_the_window_leaves_none() {
    let _client = client();
    glPolygonMode(gl::FRONT_AND_BACK, gl::LINE);
    draw(gl::QUADS, &[[1.5, 1.5], [900.0, 1.5], [900.0, 5.5], [1.5, 5.5]]);
    assert_eq!(take_picture(), [".#######", ".#......", ".#......", ".#......", ".#######"]);
    glClipPlane(gl::CLIP_PLANE0, input(&[-1.0, 0.0, 0.0, 3.5]));
    glEnable(gl::CLIP_PLANE0);
    draw(gl::QUADS, &SQUARE);
    assert_eq!(take_picture()[1..4], [".#.#...."; 3]);
}

#[test]
fn lines_and_points_have_their_own_offset_switches() {
    let _client = client();
    glEnable(gl::DEPTH_TEST);
    glPolygonOffset(-1.0, 0.0);
    let depth_at_corner = |mode| {
        glClear(gl::DEPTH_BUFFER_BIT);
        glPolygonMode(gl::FRONT_AND_BACK, mode);
        glBegin(gl::QUADS);
        SQUARE.iter().for_each(|&[x, y]| glVertex3f(x, y, x / 8.0));
        glEnd();
        let mut depth = [0f32];
        glReadPixels(5, 1, 1, 1, gl::DEPTH_COMPONENT, gl::FLOAT, output(&mut depth));
        (depth[0] * 80.0).round() / 10.0
    };
    glEnable(gl::POLYGON_OFFSET_FILL);
    assert_eq!([gl::LINE, gl::POINT].map(depth_at_corner), [5.5, 5.5]);
    glEnable(gl::POLYGON_OFFSET_LINE);
    assert_eq!([gl::LINE, gl::POINT].map(depth_at_corner), [4.5, 5.5]);
    glEnable(gl::POLYGON_OFFSET_POINT);
    assert_eq!([gl::LINE, gl::POINT].map(depth_at_corner), [4.5, 4.5]);
}

#[test]
fn an_outline_carries_more_varyings_than_there_are_attributes() {
    on_every_device(|| {
        use_program(
            "varying vec4 many[24]; void main() { gl_Position = ftransform();
                for (int i = 0; i < 24; i++) many[i] = sin(gl_Color * float(i + 1) + gl_Normal.xyzx); }",
            "varying vec4 many[24]; void main() { vec4 sum = vec4(0);
                for (int i = 0; i < 24; i++) sum += many[i] * many[i]; gl_FragColor = sum / 24.0; }",
        );
        glColor4f(0.01, 0.02, 0.03, 0.04);
        draw(gl::LINE_LOOP, &SQUARE);
        let expected = pixel(3, 1);
        assert_ne!(expected, CLEAR);
        clear_to(CLEAR);
        glPolygonMode(gl::FRONT_AND_BACK, gl::LINE);
        // More vertices than one uniform buffer holds.
        let mut points = [[-9.0, -9.0], [-8.0, -9.0], [-8.0, -8.0], [-9.0, -8.0]].repeat(50);
        points.extend(SQUARE);
        draw(gl::QUADS, &points);
        assert_eq!(pixel(3, 1), expected);
    });
}

#[test]
fn a_vertex_shader_on_the_host_samples_and_knows_its_instance() {
    let _client = client();
    new_texture(2, GREEN);
    use_program(
        "#extension GL_ARB_draw_instanced : require
        uniform sampler2D image; void main() {
            gl_Position = ftransform() + vec4(0.25 * float(gl_InstanceIDARB), 0, 0, 0);
            gl_FrontColor = texture2DLod(image, vec2(0.75), 0.0); }",
        "void main() { gl_FragColor = gl_Color; }",
    );
    glPolygonMode(gl::FRONT_AND_BACK, gl::POINT);
    glVertexPointer(2, gl::FLOAT, 0, input(&SQUARE));
    glEnableClientState(gl::VERTEX_ARRAY);
    glDrawArraysInstanced(gl::QUADS, 0, 4, 2);
    assert_eq!(row(1), ".gg..gg.");
}

#[test]
fn a_list_is_drawn_in_the_mode_of_its_call() {
    let _client = client();
    glNewList(1, gl::COMPILE);
    draw(gl::QUADS, &SQUARE);
    glEndList();
    glCallList(1);
    assert_eq!(take_picture()[2], ".####...");
    glPolygonMode(gl::FRONT_AND_BACK, gl::LINE);
    glCallList(1);
    assert_eq!(take_picture(), OUTLINE);
}

#[test]
fn the_polygon_stipple_masks_fills_alone() {
    let _client = client();
    let pattern: [u8; 128] = std::array::from_fn(|byte| [0b1011_0000, 0b0100_0001][byte / 4 % 2]);
    glPolygonStipple(input(&pattern));
    let mut stored = [0u8; 128];
    glGetPolygonStipple(output(&mut stored));
    assert_eq!(stored, pattern);
    glEnable(gl::POLYGON_STIPPLE);
    glRectf(0.0, 0.0, 8.0, 8.0);
    assert_eq!(take_picture()[..2], [".#.....#", "#.##...."]);
    glPolygonMode(gl::FRONT_AND_BACK, gl::LINE);
    draw(gl::QUADS, &SQUARE);
    assert_eq!(take_picture(), OUTLINE);
}
