//! Matrices, generated coordinates, clip planes and point sizes.

use glam::{Mat4, Vec3, Vec4};
use rand::{Rng, SeedableRng, rngs::StdRng};

use super::*;

fn model_view() -> Mat4 {
    Mat4::from_cols_array(&floats(gl::MODELVIEW_MATRIX))
}

fn covered_pixels() -> usize {
    (0..SIDE * SIDE).filter(|at| pixel(at % SIDE, at / SIDE) != CLEAR).count()
}

#[test]
fn later_matrices_apply_first() {
    let _client = Client::desktop();
    glTranslatef(1.0, 2.0, 3.0);
    glPushMatrix();
    glRotated(90.0, 0.0, 0.0, 5.0);
    glRotatef(30.0, 0.0, 0.0, 0.0);
    glScalef(2.0, 3.0, 4.0);
    assert_near(model_view().transform_point3(Vec3::ONE).into(), [-2.0, 4.0, 7.0]);
    assert_eq!(integer(gl::MODELVIEW_STACK_DEPTH), 2);
    glPopMatrix();
    assert_eq!(model_view(), Mat4::from_translation(Vec3::new(1.0, 2.0, 3.0)));

    let numbers: [f64; 16] = std::array::from_fn(|index| index as f64);
    glLoadIdentity();
    glMultTransposeMatrixd(input(&numbers));
    assert_eq!(floats(gl::TRANSPOSE_MODELVIEW_MATRIX), numbers.map(|it| it as f32));
    assert_eq!(model_view().x_axis, Vec4::new(0.0, 4.0, 8.0, 12.0));
}

#[test]
fn projections_map_their_volumes_to_the_cube() {
    let _client = Client::desktop();
    let corner = |x, y, z| model_view().project_point3(Vec3::new(x, y, z)).to_array();
    glOrtho(1.0, 3.0, -4.0, 2.0, 1.0, 5.0);
    assert_near(corner(1.0, -4.0, -1.0), [-1.0; 3]);
    assert_near(corner(3.0, 2.0, -5.0), [1.0; 3]);
    glLoadIdentity();
    glFrustum(1.0, 3.0, -4.0, 2.0, 1.0, 5.0);
    assert_near(corner(1.0, -4.0, -1.0), [-1.0; 3]);
    assert_near(corner(15.0, 10.0, -5.0), [1.0; 3]);
}

#[test]
fn random_generators_follow_the_equations() {
    let _client = Client::desktop();
    let modes =
        [gl::OBJECT_LINEAR, gl::EYE_LINEAR, gl::REFLECTION_MAP, gl::NORMAL_MAP, gl::SPHERE_MAP];
    show("gl_TexCoord[2] * 0.2 + 0.5");
    glActiveTexture(gl::TEXTURE2);
    glEnable(gl::NORMALIZE);
    for seed in 0..60 {
        let dice = &mut StdRng::seed_from_u64(seed);
        let [texture, for_planes, for_vertex] =
            [gl::TEXTURE, gl::MODELVIEW, gl::MODELVIEW].map(|_| {
                let turn = Mat4::from_axis_angle(random_vector(dice).normalize(), 1.0);
                let moved = Mat4::from_translation(random_vector(dice)) * turn;
                one_of(dice, &[Mat4::IDENTITY, moved, moved])
            });
        let (vertex, normal, given) =
            (random_vector(dice), random_vector(dice), random_color(dice));
        let eye = for_vertex * vertex.extend(1.0);
        let (toward, eye_normal) =
            (eye.truncate().normalize(), for_vertex.transform_vector3(normal).normalize());
        let reflected = toward - 2.0 * eye_normal * eye_normal.dot(toward);
        glMatrixMode(gl::TEXTURE);
        glLoadMatrixf(input(&texture.to_cols_array()));
        glMatrixMode(gl::MODELVIEW);
        glLoadMatrixf(input(&for_planes.to_cols_array()));
        let coordinates = std::array::from_fn(|lane| {
            let (name, is_on) = (gl::S + lane as u32, dice.random_bool(0.7));
            let (mode, plane) =
                (one_of(dice, &modes[..[5, 5, 4, 2][lane]]), random_color(dice) - 0.5);
            set_enabled(gl::TEXTURE_GEN_S + lane as u32, is_on);
            glTexGeni(name, gl::TEXTURE_GEN_MODE, mode as i32);
            give(plane, |plane| glTexGenfv(name, gl::OBJECT_PLANE, plane));
            give(-plane, |plane| glTexGenfv(name, gl::EYE_PLANE, plane));
            match mode {
                _ if !is_on => given[lane],
                gl::OBJECT_LINEAR => plane.dot(vertex.extend(1.0)),
                gl::EYE_LINEAR => -plane.dot(for_planes.inverse() * eye),
                gl::REFLECTION_MAP => reflected[lane],
                gl::NORMAL_MAP => eye_normal[lane],
                _ => reflected[lane] / (2.0 * (reflected + Vec3::Z).length()) + 0.5,
            }
        });
        glLoadMatrixf(input(&for_vertex.to_cols_array()));
        glNormal3f(normal.x, normal.y, normal.z);
        give(given, |given| glMultiTexCoord4fv(gl::TEXTURE2, given));
        splash(vertex);
        assert_color(texture * Vec4::from_array(coordinates) * 0.2 + 0.5, seed);
    }
}

#[test]
fn a_clip_plane_stays_where_the_matrix_put_it() {
    let _client = Client::desktop();
    glTranslatef(0.5, 0.0, 0.0);
    glClipPlane(gl::CLIP_PLANE3, input(&[1.0f64, 0.0, 0.0, 0.0]));
    glLoadIdentity();
    let mut plane = [0.0f64; 4];
    glGetClipPlane(gl::CLIP_PLANE3, output(&mut plane));
    assert_eq!(plane, [1.0, 0.0, 0.0, -0.5]);
    glEnable(gl::CLIP_PLANE3);
    fill_viewport();
    assert_eq!((pixel(5, 0), pixel(6, 0)), (CLEAR, [255; 4]));
}

#[test]
fn points_shrink_with_depth_within_their_limits() {
    let _client = Client::desktop();
    let covered_at = |depth: f32| {
        clear_to(CLEAR);
        splash(Vec3::new(0.6, 0.0, -1.0) * depth);
        covered_pixels()
    };
    assert_eq!(covered_at(4.0), 64);
    glPointParameterfv(gl::POINT_DISTANCE_ATTENUATION, input(&[4.0f32, 1.0, 0.5]));
    assert_eq!((covered_at(0.0), covered_at(4.0)), (16, 4));
    glPointParameterf(gl::POINT_SIZE_MAX, 2.0);
    assert_eq!(covered_at(0.0), 4);
    glPointParameteri(gl::POINT_SIZE_MAX, 8);
    glPointParameteri(gl::POINT_SIZE_MIN, 6);
    assert_eq!(covered_at(4.0), 36);
}
