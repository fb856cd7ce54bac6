//! The state as an application's shader sees it.

use glam::Vec3;

use super::*;

#[track_caller]
fn assert_shows(expression: &str, expected: [f32; 4]) {
    show(expression);
    splash(Vec3::ZERO);
    assert_color(expected, expression);
}

#[test]
fn matrices_come_in_every_form() {
    let _client = Client::desktop();
    glTranslatef(0.2, 0.0, 0.0);
    glScalef(0.5, 0.5, 0.5);
    glActiveTexture(gl::TEXTURE5);
    glMatrixMode(gl::TEXTURE);
    glTranslatef(0.0, -0.4, 0.0);
    assert_shows("gl_ModelViewMatrix[3]", [0.2, 0.0, 0.0, 1.0]);
    assert_shows("gl_ModelViewMatrixTranspose[0]", [0.5, 0.0, 0.0, 0.2]);
    assert_shows("-gl_ModelViewMatrixInverse[3]", [0.4, 0.0, 0.0, 0.0]);
    assert_shows("abs(gl_ModelViewMatrixInverseTranspose[0]) / 4.0", [0.5, 0.0, 0.0, 0.1]);
    assert_shows("gl_NormalMatrix[1] / 5.0, gl_NormalScale", [0.0, 0.4, 0.0, 0.5]);
    assert_shows("gl_TextureMatrixInverse[5][3]", [0.0, 0.4, 0.0, 1.0]);
    assert_shows("gl_ModelViewProjectionMatrix[3]", [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn lights_and_materials_come_with_their_products() {
    let _client = Client::desktop();
    give([0.5, 1.0, 0.0, 1.0], |color| glLightfv(gl::LIGHT6, gl::DIFFUSE, color));
    give([3.0, 0.0, 0.0, 0.0], |position| glLightfv(gl::LIGHT6, gl::POSITION, position));
    glLightf(gl::LIGHT6, gl::SPOT_CUTOFF, 60.0);
    give([0.1, 0.0, 0.0, 0.0], |color| glMaterialfv(gl::BACK, gl::EMISSION, color));
    let root = 0.5f32.sqrt();
    assert_shows(
        "gl_LightSource[6].halfVector.xyz, gl_LightSource[6].spotCosCutoff",
        [root, 0.0, root, 0.5],
    );
    assert_shows("gl_BackLightModelProduct.sceneColor", [0.14, 0.04, 0.04, 1.0]);
    assert_shows("gl_FrontLightProduct[6].diffuse", [0.4, 0.8, 0.0, 1.0]);

    glEnable(gl::COLOR_MATERIAL);
    for green in [0.2, 0.6] {
        glColor3f(1.0, green, 1.0);
        splash(Vec3::ZERO);
        assert_color([0.5, green, 0.0, 1.0], "the current colour");
    }
}

#[test]
fn fog_points_planes_and_environments_are_there() {
    let _client = Client::desktop();
    glFogf(gl::FOG_START, 0.2);
    glFogf(gl::FOG_END, 4.2);
    glPointParameterf(gl::POINT_FADE_THRESHOLD_SIZE, 0.6);
    glClipPlane(gl::CLIP_PLANE0 + 7, input(&[0.2f64, 0.4, 0.6, 0.8]));
    glActiveTexture(gl::TEXTURE3);
    give([0.2, 0.0, 0.4, 0.0], |color| glTexEnvfv(gl::TEXTURE_ENV, gl::TEXTURE_ENV_COLOR, color));
    give([0.0, 0.6, 0.0, 0.0], |plane| glTexGenfv(gl::R, gl::OBJECT_PLANE, plane));
    assert_shows(
        "gl_Fog.start, gl_Fog.scale, gl_Point.fadeThresholdSize, gl_Point.size / 10.0",
        [0.2, 0.25, 0.6, 0.8],
    );
    assert_shows("gl_ClipPlane[7]", [0.2, 0.4, 0.6, 0.8]);
    assert_shows("gl_TextureEnvColor[3] + gl_ObjectPlaneR[3]", [0.2, 0.6, 0.4, 0.0]);
}
