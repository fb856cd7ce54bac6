//! `glRasterPos` and `glWindowPos`.

use super::*;

fn is_valid() -> bool {
    integer(gl::CURRENT_RASTER_POSITION_VALID) != 0
}

#[test]
fn the_raster_position_is_a_vertex() {
    let _client = client();
    glTranslatef(1.0, 0.0, 0.0);
    glColor4f(2.0, 0.5, 0.25, 1.0);
    glActiveTexture(gl::TEXTURE3);
    glMatrixMode(gl::TEXTURE);
    glScalef(2.0, 4.0, 1.0);
    glMultiTexCoord2f(gl::TEXTURE3, 1.0, 1.0);
    glRasterPos4f(2.0, 6.0, 0.5, 2.0);
    assert_eq!(floats(gl::CURRENT_RASTER_POSITION), [2.0, 3.0, 0.25, 2.0]);
    assert_eq!(floats(gl::CURRENT_RASTER_COLOR), [1.0, 0.5, 0.25, 1.0]);
    assert_eq!(floats(gl::CURRENT_RASTER_TEXTURE_COORDS), [2.0, 4.0, 0.0, 1.0]);

    glRasterPos3f(-1.0, 0.0, 0.75);
    assert_eq!(floats(gl::CURRENT_RASTER_DISTANCE), [0.75]);
    glEnable(gl::LIGHTING);
    glLightModelfv(gl::LIGHT_MODEL_AMBIENT, input(&[0.0f32; 4]));
    glMaterialfv(gl::FRONT, gl::EMISSION, input(&[0.0f32, 0.5, 1.0, 1.0]));
    glRasterPos2sv(input(&[1i16, 1]));
    assert_eq!(floats(gl::CURRENT_RASTER_COLOR), [0.0, 0.5, 1.0, 1.0]);
}

#[test]
fn a_clipped_raster_position_is_invalid() {
    let _client = client();
    for (place, expected) in [([8.0, 8.0], true), ([8.1, 1.0], false), ([f32::NAN, 1.0], false)] {
        glRasterPos2fv(input(&place));
        assert_eq!(is_valid(), expected);
    }
    glClipPlane(gl::CLIP_PLANE2, input(&[1.0, 0.0, 0.0, -4.0]));
    glEnable(gl::CLIP_PLANE2);
    for (x, expected) in [(5, true), (3, false)] {
        glRasterPos2i(x, 1);
        assert_eq!(is_valid(), expected);
    }
}

#[test]
fn a_vertex_shader_makes_the_raster_position() {
    let _client = client();
    use_program(
        "uniform vec4 color; void main() {
            gl_Position = gl_Vertex.yxzw; gl_FrontColor = color; gl_FogFragCoord = 3.0; }",
        "void main() { gl_FragColor = vec4(1); }",
    );
    set_color(BLUE);
    glRasterPos2d(0.5, -0.5);
    assert_eq!(floats(gl::CURRENT_RASTER_POSITION), [2.0, 6.0, 0.5, 1.0]);
    assert_eq!(floats(gl::CURRENT_RASTER_COLOR), [0.0, 0.0, 1.0, 1.0]);
    assert_eq!(floats(gl::CURRENT_RASTER_DISTANCE), [3.0]);
}

#[test]
fn a_window_position_is_neither_transformed_nor_clipped() {
    let _client = client();
    glRasterPos2i(-1, 0);
    glDepthRange(0.5, 1.0);
    glEnable(gl::LIGHTING);
    glColor4f(-1.0, 0.5, 3.0, 1.0);
    glFogCoordf(7.0);
    glWindowPos3f(-20.0, 100.0, 0.5);
    assert!(is_valid());
    assert_eq!(floats(gl::CURRENT_RASTER_POSITION), [-20.0, 100.0, 0.75, 1.0]);
    assert_eq!(floats(gl::CURRENT_RASTER_COLOR), [0.0, 0.5, 1.0, 1.0]);
    assert_eq!(floats(gl::CURRENT_RASTER_DISTANCE), [0.0]);
    glFogi(gl::FOG_COORD_SRC, gl::FOG_COORD as i32);
    glWindowPos3i(0, 0, 9);
    assert_eq!(floats(gl::CURRENT_RASTER_POSITION), [0.0, 0.0, 1.0, 1.0]);
    assert_eq!(floats(gl::CURRENT_RASTER_DISTANCE), [7.0]);
}
