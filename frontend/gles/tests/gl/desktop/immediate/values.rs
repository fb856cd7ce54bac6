//! Current values.

use super::*;

fn generic(index: u32) -> [f32; 4] {
    let mut value = [f32::NAN; 4];
    glGetVertexAttribfv(index, gl::CURRENT_VERTEX_ATTRIB, output(&mut value));
    value
}

#[test]
fn they_start_as_the_state_tables_say() {
    let _client = Client::desktop();
    assert_eq!(floats(gl::CURRENT_COLOR), [1.0; 4]);
    assert_eq!(floats(gl::CURRENT_SECONDARY_COLOR), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(floats(gl::CURRENT_NORMAL), [0.0, 0.0, 1.0]);
    assert_eq!(floats(gl::CURRENT_TEXTURE_COORDS), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!([gl::CURRENT_FOG_COORD, gl::CURRENT_INDEX, gl::EDGE_FLAG].map(integer), [0, 1, 1]);
}

#[test]
fn integers_are_fractions_only_in_colours_normals_and_normalised_attributes() {
    let _client = Client::desktop();
    glColor3us(0, u16::MAX, u16::MAX / 5);
    assert_eq!(floats(gl::CURRENT_COLOR), [0.0, 1.0, 0.2, 1.0]);
    glColor4iv(input(&[i32::MIN, i32::MAX, i32::MAX, i32::MIN]));
    assert_eq!(floats(gl::CURRENT_COLOR), [-1.0, 1.0, 1.0, -1.0]);
    glNormal3b(-128, 25, 127);
    assert_eq!(floats(gl::CURRENT_NORMAL), [-1.0, 0.2, 1.0]);
    glTexCoord3s(-7, 8, 9);
    assert_eq!(floats(gl::CURRENT_TEXTURE_COORDS), [-7.0, 8.0, 9.0, 1.0]);
    glVertexAttrib4ubv(1, input(&[0u8, 51, 255, 255]));
    glVertexAttrib4Nub(2, 0, 51, 255, 255);
    assert_eq!([generic(1), generic(2)], [[0.0, 51.0, 255.0, 255.0], [0.0, 0.2, 1.0, 1.0]]);
}

#[test]
fn each_texture_unit_has_its_own_coordinates() {
    let _client = Client::desktop();
    glActiveTexture(gl::TEXTURE7);
    glMultiTexCoord2dv(gl::TEXTURE7, input(&[0.5f64, 3.0]));
    glTexCoord1f(9.0);
    assert_eq!(floats(gl::CURRENT_TEXTURE_COORDS), [0.5, 3.0, 0.0, 1.0]);
    glActiveTexture(gl::TEXTURE0);
    assert_eq!(floats(gl::CURRENT_TEXTURE_COORDS), [9.0, 0.0, 0.0, 1.0]);
    fails(|| glMultiTexCoord1f(gl::TEXTURE8, 0.0), gl::INVALID_ENUM);
    fails(|| glVertexAttrib1s(16, 0), gl::INVALID_VALUE);
}

#[test]
fn attribute_0_makes_a_vertex() {
    let _client = Client::desktop();
    color(GREEN);
    glBegin(gl::QUADS);
    corners(1).into_iter().for_each(|[x, y]| glVertexAttrib2f(0, x, y));
    glEnd();
    assert_eq!(columns(), [CLEAR, GREEN, CLEAR, CLEAR]);
}
