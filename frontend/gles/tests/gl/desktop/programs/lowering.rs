//! State that the linker turns into code.

use super::*;

/// With the fixed function, with each stage of a program alone, and with both.
fn with_any_stages(test: impl Fn()) {
    for (vertex, fragment) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
        let _client = Client::desktop();
        use_stages(&[PASS_ON][..vertex], &[COLORED][..fragment]);
        test();
    }
}

fn draw_point() {
    clear_to(CLEAR);
    glBegin(gl::POINTS);
    glVertex2f(0.0, 0.0);
    glEnd();
}

#[test]
fn the_alpha_test_has_every_comparison() {
    with_any_stages(|| {
        glEnable(gl::ALPHA_TEST);
        for func in gl::NEVER..=gl::ALWAYS {
            // The enumerants have a bit each for less, equal and greater.
            for (bit, reference) in [(1, 0.75), (2, 0.5), (4, 0.25)] {
                clear_to(CLEAR);
                glAlphaFunc(func, reference);
                glColor4f(1.0, 1.0, 1.0, 0.5);
                cover();
                assert_eq!(pixel(3, 3) != CLEAR, func & bit != 0, "{func:#x} {reference}");
            }
        }
    });
}

#[test]
fn clip_planes_are_in_eye_space() {
    with_any_stages(|| {
        glMatrixMode(gl::PROJECTION);
        glScalef(-1.0, 1.0, 1.0);
        glClipPlane(gl::CLIP_PLANE5, input(&[1.0, 0.0, 0.0, -0.5]));
        glEnable(gl::CLIP_PLANE5);
        cover();
        assert_eq!(row(3), "##......");
    });
}

#[test]
fn a_written_clip_vertex_takes_the_place_of_the_position() {
    let _client = Client::desktop();
    let vertex = "void main() { gl_Position = gl_Vertex; gl_ClipVertex = -gl_Vertex; }";
    use_stages(&[vertex], &["void main() { gl_FragColor = vec4(1); }"]);
    glClipPlane(gl::CLIP_PLANE0, input(&[1.0, 0.0, 0.0, 0.0]));
    glEnable(gl::CLIP_PLANE0);
    cover();
    assert_eq!(row(3), "####....");
}

#[test]
fn logic_operations_follow_their_truth_tables() {
    with_any_stages(|| {
        let (source, target) = (0b1100_0011, 0b1010_0101);
        glEnable(gl::COLOR_LOGIC_OP);
        for table in 0..16 {
            clear_to([target; 4]);
            glLogicOp(gl::CLEAR + table);
            glColor4ub(source, source, source, source);
            cover();
            let cases = [source & target, source & !target, !source & target, !source & !target];
            let chosen = (0..4).filter(|case| table >> case & 1 != 0);
            assert_eq!(pixel(1, 1), [chosen.map(|case| cases[case]).sum::<u8>(); 4], "{table}");
        }
    });
}

#[test]
fn a_logic_operation_works_on_the_bits_of_its_target() {
    let _client = Client::desktop();
    glEnable(gl::COLOR_LOGIC_OP);
    glLogicOp(gl::XOR);
    glColor4f(1.0 / 15.0, 0.0, 0.0, 0.0);
    cover();
    draw_into_renderbuffer(gl::RGBA4, &[gl::COLOR_ATTACHMENT0]);
    clear_to([0x33, 0, 0, 0]);
    cover();
    assert_eq!(pixel(1, 1), [0x22, 0, 0, 0]);
}

#[test]
fn the_stipple_masks_polygons_alone() {
    with_any_stages(|| {
        let mut rows = [[0u8; 4]; 32];
        (rows[0][0], rows[1][0]) = (0b1100_0001, 0b0101_0000);
        glPolygonStipple(input(rows.as_flattened()));
        glEnable(gl::POLYGON_STIPPLE);
        cover();
        assert_eq!([0, 1, 2].map(row), ["##.....#", ".#.#....", "........"]);
        glPointSize(2.0);
        draw_point();
        assert_eq!(row(3), "...##...");
    });
}

#[test]
fn flat_colours_come_from_the_last_vertex() {
    with_any_stages(|| {
        glShadeModel(gl::FLAT);
        glBegin(gl::TRIANGLES);
        for (color, [x, y]) in [(RED, [-1.0, -1.0]), (BLUE, [3.0, -1.0]), (GREEN, [-1.0, 3.0])] {
            glColor4ubv(input(&color));
            glVertex2f(x, y);
        }
        glEnd();
        assert_eq!([pixel(0, 0), pixel(7, 0)], [GREEN; 2]);
    });
}

#[test]
fn back_colours_need_their_switch() {
    let _client = Client::desktop();
    use_stages(&[PASS_ON], &[]);
    glColor3f(1.0, 0.0, 0.0);
    glFrontFace(gl::CW);
    cover();
    assert_eq!(pixel(1, 1), RED);
    glEnable(gl::VERTEX_PROGRAM_TWO_SIDE);
    cover();
    assert_eq!(pixel(1, 1), BLUE);
}

#[test]
fn colours_are_clamped_between_the_stages() {
    let _client = Client::desktop();
    use_stages(&[PASS_ON], &["void main() { gl_FragColor = gl_Color * 0.2; }"]);
    glColor4f(5.0, 1.0, -1.0, 5.0);
    cover();
    assert_eq!(pixel(1, 1), [51, 51, 0, 51]);
}

#[test]
fn a_shader_sizes_points_only_if_that_is_enabled() {
    let _client = Client::desktop();
    let vertex = "void main() { gl_Position = gl_Vertex; gl_PointSize = 6.0; }";
    use_stages(&[vertex], &["void main() { gl_FragColor = vec4(1); }"]);
    glPointSize(2.0);
    draw_point();
    assert_eq!(row(3), "...##...");
    glEnable(gl::VERTEX_PROGRAM_POINT_SIZE);
    draw_point();
    assert_eq!(row(3), ".######.");
}

#[test]
fn smooth_points_are_discs() {
    with_any_stages(|| {
        glPointSize(6.0);
        glEnable(gl::POINT_SMOOTH);
        draw_point();
        assert_eq!([pixel(3, 3), pixel(1, 1)], [WHITE, CLEAR]);
        // Its centre is 2.92 pixels from the point's, so the edge leaves it 0.58.
        assert_eq!(pixel(2, 1), [255, 255, 255, 149]);
    });
}

#[test]
fn sprites_replace_coordinates_from_either_origin() {
    let _client = Client::desktop();
    let fragment = "#version 120\nvoid main() {
        gl_FragColor = step(0.5, vec4(gl_TexCoord[0].st, gl_PointCoord.t, gl_TexCoord[0].q));
    }";
    use_stages(&[], &[fragment]);
    glPointSize(8.0);
    glEnable(gl::POINT_SPRITE);
    draw_point();
    assert_eq!(pixel(7, 0), BLUE);
    glTexEnvi(gl::POINT_SPRITE, gl::COORD_REPLACE, 1);
    draw_point();
    assert_eq!([pixel(7, 0), pixel(0, 7)], [WHITE, BLACK]);
    glPointParameteri(gl::POINT_SPRITE_COORD_ORIGIN, gl::LOWER_LEFT as i32);
    draw_point();
    assert_eq!([pixel(7, 0), pixel(0, 7)], [RED, [0, 255, 255, 255]]);
}

#[test]
fn one_colour_reaches_every_draw_buffer() {
    with_any_stages(|| {
        let points = [gl::COLOR_ATTACHMENT0, gl::COLOR_ATTACHMENT1];
        draw_into(new_texture(SIDE, CLEAR));
        let second = new_texture(SIDE, CLEAR);
        glFramebufferTexture2D(gl::FRAMEBUFFER, points[1], gl::TEXTURE_2D, second, 0);
        glDrawBuffers(2, input(&points));
        cover();
        for point in points {
            glReadBuffer(point);
            assert_eq!(pixel(1, 1), WHITE);
        }
    });
}

#[test]
fn a_plane_and_its_opposite_share_no_pixel() {
    let _client = Client::desktop();
    glEnable(gl::CLIP_PLANE0);
    for (side, kept) in [(1.0, "....####"), (-1.0, "####....")] {
        clear_to(CLEAR);
        // Through the centres of column 4.
        glClipPlane(gl::CLIP_PLANE0, input(&[side, 0.0, 0.0, -0.125 * side]));
        cover();
        assert_eq!(row(3), kept);
    }
}
