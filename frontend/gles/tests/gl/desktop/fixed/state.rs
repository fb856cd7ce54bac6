//! Errors, queries and the attribute stack.

use super::*;

#[test]
fn bad_arguments_are_refused() {
    let _client = Client::desktop();
    let env = |name, value: u32| glTexEnvi(gl::TEXTURE_ENV, name, value as i32);
    let unknown: [&dyn Fn(); 14] = [
        &|| glMatrixMode(gl::COLOR),
        &|| glLightf(gl::LIGHT7 + 1, gl::SPOT_EXPONENT, 1.0),
        &|| glLightf(gl::LIGHT0, gl::EMISSION, 1.0),
        &|| glMaterialf(gl::FRONT, gl::SPOT_EXPONENT, 1.0),
        &|| glGetMaterialfv(gl::FRONT_AND_BACK, gl::DIFFUSE, no_output()),
        &|| glColorMaterial(gl::FRONT, gl::SHININESS),
        &|| glShadeModel(gl::LINEAR),
        &|| glFogi(gl::FOG_MODE, gl::FLAT as i32),
        &|| glTexGeni(gl::R, gl::TEXTURE_GEN_MODE, gl::SPHERE_MAP as i32),
        &|| env(gl::COMBINE_ALPHA, gl::DOT3_RGB),
        &|| env(gl::OPERAND1_ALPHA, gl::SRC_COLOR),
        &|| env(gl::SRC0_RGB, gl::TEXTURE8),
        &|| glLogicOp(gl::SET + 1),
        &|| glClipPlane(gl::CLIP_PLANE0 + 8, input(&[0.0f64; 4])),
    ];
    unknown.into_iter().for_each(|call| fails(call, gl::INVALID_ENUM));
    let out_of_range: [&dyn Fn(); 10] = [
        &|| glOrtho(0.0, 0.0, 0.0, 1.0, 0.0, 1.0),
        &|| glFrustum(0.0, 1.0, 0.0, 1.0, 0.0, 1.0),
        &|| glLoadMatrixf(offset(0)),
        &|| glLightf(gl::LIGHT0, gl::SPOT_CUTOFF, 91.0),
        &|| glLightf(gl::LIGHT0, gl::LINEAR_ATTENUATION, f32::NAN),
        &|| glMaterialf(gl::BACK, gl::SHININESS, 129.0),
        &|| glFogf(gl::FOG_DENSITY, -1.0),
        &|| env(gl::RGB_SCALE, 3),
        &|| glPointSize(0.0),
        &|| glTexEnvi(gl::POINT_SPRITE, gl::COORD_REPLACE, 2),
    ];
    out_of_range.into_iter().for_each(|call| fails(call, gl::INVALID_VALUE));
}

#[test]
fn units_past_the_coordinates_have_no_matrix_or_generator() {
    let _client = Client::desktop();
    glMatrixMode(gl::TEXTURE);
    glActiveTexture(gl::TEXTURE0 + integer(gl::MAX_TEXTURE_COORDS) as u32);
    fails(|| glLoadIdentity(), gl::INVALID_OPERATION);
    fails(|| glTexGeni(gl::S, gl::TEXTURE_GEN_MODE, gl::EYE_LINEAR as i32), gl::INVALID_OPERATION);
    fails(|| glEnable(gl::TEXTURE_GEN_S), gl::INVALID_OPERATION);
    fails(|| integer(gl::TEXTURE_STACK_DEPTH), gl::INVALID_OPERATION);
    glTexEnvf(gl::TEXTURE_FILTER_CONTROL, gl::TEXTURE_LOD_BIAS, 1.5);
    assert_eq!(
        written(|out| glGetTexEnvfv(gl::TEXTURE_FILTER_CONTROL, gl::TEXTURE_LOD_BIAS, out)),
        [1.5]
    );
}

#[test]
fn matrix_stacks_end() {
    let _client = Client::desktop();
    glMatrixMode(gl::PROJECTION);
    fails(|| glPopMatrix(), gl::STACK_UNDERFLOW);
    (1..integer(gl::MAX_PROJECTION_STACK_DEPTH)).for_each(|_| glPushMatrix());
    fails(|| glPushMatrix(), gl::STACK_OVERFLOW);
    assert_eq!(integer(gl::PROJECTION_STACK_DEPTH), 32);
}

#[test]
fn integers_are_fractions_only_for_colours() {
    let _client = Client::desktop();
    let values = [i32::MAX, 0, i32::MAX / 2, 1];
    glLightiv(gl::LIGHT1, gl::AMBIENT, input(&values));
    assert_near(written(|out| glGetLightfv(gl::LIGHT1, gl::AMBIENT, out)), [1.0, 0.0, 0.5, 0.0]);
    glTranslatef(0.0, 10.0, 0.0);
    glLightiv(gl::LIGHT1, gl::POSITION, input(&[1, 2, 3, 1]));
    let mut found = [0; 4];
    glGetLightiv(gl::LIGHT1, gl::POSITION, output(&mut found));
    assert_eq!(found, [1, 12, 3, 1]);
    glGetLightiv(gl::LIGHT0, gl::DIFFUSE, output(&mut found));
    assert_eq!(found, [i32::MAX; 4]);
}

#[test]
fn each_attribute_group_comes_back_alone() {
    type Group = (u32, fn(bool), u32);
    let groups: [Group; 7] = [
        (gl::TRANSFORM_BIT, |on| set_enabled(gl::CLIP_PLANE2, on), gl::CLIP_PLANE2),
        (
            gl::LIGHTING_BIT,
            |on| glLightModeli(gl::LIGHT_MODEL_TWO_SIDE, on.into()),
            gl::LIGHT_MODEL_TWO_SIDE,
        ),
        (gl::TEXTURE_BIT, |on| set_enabled(gl::TEXTURE_GEN_T, on), gl::TEXTURE_GEN_T),
        (gl::FOG_BIT, |on| glFogi(gl::FOG_START, on.into()), gl::FOG_START),
        (gl::POINT_BIT, |on| glPointParameteri(gl::POINT_SIZE_MIN, on.into()), gl::POINT_SIZE_MIN),
        (gl::COLOR_BUFFER_BIT, |on| glAlphaFunc(gl::LESS, on.into()), gl::ALPHA_TEST_REF),
        (gl::EVAL_BIT, |on| set_enabled(gl::AUTO_NORMAL, on), gl::AUTO_NORMAL),
    ];
    let _client = Client::desktop();
    for (saved, ..) in groups {
        groups.iter().for_each(|(_, set, _)| set(false));
        glPushAttrib(saved);
        groups.iter().for_each(|(_, set, _)| set(true));
        glPopAttrib();
        for (bit, _, name) in groups {
            assert_eq!(floats(name), [f32::from(bit != saved)], "{saved:#x} {bit:#x}");
        }
    }
}

#[test]
fn popped_state_reaches_the_shaders() {
    let _client = Client::desktop();
    glEnable(gl::LIGHTING);
    glPushAttrib(gl::LIGHTING_BIT);
    glEnable(gl::LIGHT0);
    give([0.0; 4], |color| glLightModelfv(gl::LIGHT_MODEL_AMBIENT, color));
    fill_viewport();
    assert_color([0.8, 0.8, 0.8, 1.0], "changed");
    glPopAttrib();
    fill_viewport();
    assert_color([0.04, 0.04, 0.04, 1.0], "popped");
}
