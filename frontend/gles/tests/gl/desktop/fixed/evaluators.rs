//! Curves, surfaces and their meshes.

use glam::Vec3;

use super::*;

/// The corners of the viewport, with `v` upwards.
const SQUARE: [[f32; 3]; 4] =
    [[-1.0, -1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0]];

fn set_surface<T>(target: u32, size: i32, points: &[T; 4]) {
    glMap2f(target, 0.0, 1.0, 2 * size, 2, 0.0, 1.0, size, 2, input(points));
    glEnable(target);
}

fn draw_large_point(evaluate: impl FnOnce()) {
    glPointSize(2.0 * SIDE as f32);
    glBegin(gl::POINTS);
    evaluate();
    glEnd();
}

#[test]
fn a_curve_has_bernstein_weights_and_leaves_the_current_colour() {
    let _client = Client::desktop();
    let colors = glam::DMat4::IDENTITY.to_cols_array();
    glMap1d(gl::MAP1_COLOR_4, 2.0, 6.0, 4, 4, input(&colors));
    glEnable(gl::MAP1_COLOR_4);
    draw_large_point(|| glEvalCoord1f(3.0));
    assert_color([0.0; 4], "without a map for vertices");
    glEnable(gl::MAP1_VERTEX_4);
    draw_large_point(|| glEvalCoord1f(3.0));
    assert_color([27.0, 27.0, 9.0, 1.0].map(|it| it / 64.0), "a quarter along");
    glMapGrid1f(4, 2.0, 6.0);
    draw_large_point(|| glEvalPoint1(2));
    assert_color([1.0, 3.0, 3.0, 1.0].map(|it| it / 8.0), "half way");
    assert_eq!(floats(gl::CURRENT_COLOR), [1.0; 4]);
}

#[test]
fn a_mesh_covers_its_part_of_the_grid() {
    let _client = Client::desktop();
    set_surface(gl::MAP2_VERTEX_3, 3, &SQUARE);
    set_surface(gl::MAP2_TEXTURE_COORD_1, 1, &[9.0f32; 4]);
    set_surface(gl::MAP2_TEXTURE_COORD_2, 2, &[[0.0f32, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]);
    show("gl_TexCoord[0]");
    glMapGrid2f(4, 0.0, 1.0, 2, 0.0, 1.0);
    glEvalMesh2(gl::FILL, 1, 3, 1, 2);
    for (x, y) in (0..SIDE * SIDE).map(|at| (at % SIDE, at / SIDE)) {
        assert_eq!(pixel(x, y) != CLEAR, (2..6).contains(&x) && y >= 4, "{x}, {y}");
    }
    assert_color([4.5 / 8.0, 4.5 / 8.0, 0.0, 1.0], "the larger map");
}

#[test]
fn a_mesh_can_be_lines_or_points() {
    let _client = Client::desktop();
    set_surface(gl::MAP2_VERTEX_3, 3, &SQUARE);
    let (first, last) = (1.5 / 8.0, 5.5 / 8.0);
    glMapGrid2f(1, first, last, 1, first, last);
    let drawn = || [(1, 1), (3, 1), (5, 3), (3, 3)].map(|(x, y)| pixel(x, y) != CLEAR);
    glEvalMesh2(gl::POINT, 0, 1, 0, 1);
    assert_eq!(drawn(), [true, false, false, false]);
    glEvalMesh2(gl::LINE, 0, 1, 0, 1);
    assert_eq!(drawn(), [true, true, true, false]);
}

#[test]
fn automatic_normals_hold_for_rational_surfaces() {
    let _client = Client::desktop();
    // Any weights keep the surface in the plane z = -x / 2.
    let mut weights = [1.0, 3.0, 0.5, 2.0].into_iter();
    let points =
        SQUARE.map(|[x, y, _]| Vec3::new(x, y, -x / 2.0).extend(1.0) * weights.next().unwrap());
    set_surface(gl::MAP2_VERTEX_4, 4, &points);
    glEnable(gl::AUTO_NORMAL);
    use_stage(
        gl::VERTEX_SHADER,
        "gl_Position = vec4(0, 0, 0, 1); gl_FrontColor = vec4(gl_Normal, 1);",
    );
    draw_large_point(|| glEvalCoord2f(0.3, 0.6));
    assert_color(Vec3::new(1.0, 0.0, 2.0).normalize().extend(1.0), "the plane's normal");
}

#[test]
fn maps_read_back_without_their_strides() {
    let _client = Client::desktop();
    let target = gl::MAP2_INDEX;
    glMap2f(target, 1.0, 2.0, 1, 2, 3.0, 4.0, 3, 2, input(&[1.0f32, 2.0, 0.0, 3.0, 4.0]));
    assert_eq!(written(|out| glGetMapfv(target, gl::COEFF, out)), [1.0, 3.0, 2.0, 4.0]);
    assert_eq!(written(|out| glGetMapfv(target, gl::DOMAIN, out)), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(answer(|out| glGetMapiv(gl::MAP1_NORMAL, gl::ORDER, out)), 1);
}

#[test]
fn bad_maps_and_meshes_are_refused() {
    let _client = Client::desktop();
    let map = |target, end, stride, order| glMap1f(target, 0.0, end, stride, order, input(&SQUARE));
    fails(|| map(gl::MAP2_VERTEX_3, 1.0, 3, 2), gl::INVALID_ENUM);
    fails(|| map(gl::MAP1_VERTEX_3, 0.0, 3, 2), gl::INVALID_VALUE);
    fails(|| map(gl::MAP1_VERTEX_3, 1.0, 2, 2), gl::INVALID_VALUE);
    fails(|| map(gl::MAP1_VERTEX_3, 1.0, 3, integer(gl::MAX_EVAL_ORDER) + 1), gl::INVALID_VALUE);
    fails(|| glMapGrid1f(0, 0.0, 1.0), gl::INVALID_VALUE);
    fails(|| glEvalMesh1(gl::FILL, 0, 1), gl::INVALID_ENUM);
    fails(|| glEvalMesh2(gl::FILL, i32::MIN, i32::MAX, 0, i32::MAX), gl::OUT_OF_MEMORY);
    glActiveTexture(gl::TEXTURE1);
    fails(|| map(gl::MAP1_VERTEX_3, 1.0, 3, 2), gl::INVALID_OPERATION);
}
