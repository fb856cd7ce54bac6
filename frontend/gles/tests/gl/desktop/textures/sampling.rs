//! Enables, borders, biases and depth modes.

use super::*;

#[test]
fn the_greatest_enabled_target_counts_if_it_is_complete() {
    let _client = Client::desktop();
    glTexImage1D(D1, 0, 4, 1, 0, gl::RGBA, BYTES, input(&RED));
    define(D2, 0, 4, &[GREEN; 4]);
    define(RECTANGLE, 0, 4, &[BLACK, BLUE, BLACK, BLACK]);
    glEnable(D1);
    assert_eq!(sampled(1.5, 0.5, 0.0), RED);
    glEnable(D2);
    assert_eq!(sampled(1.5, 0.5, 0.0), WHITE);
    define(D2, 1, 4, &[GREEN]);
    assert_eq!(sampled(1.5, 0.5, 0.0), GREEN);
    glEnable(RECTANGLE);
    assert_eq!(sampled(1.5, 0.5, 0.0), BLUE);
    fails(|| set(RECTANGLE, gl::TEXTURE_WRAP_S, gl::REPEAT), gl::INVALID_ENUM);
    fails(|| set(RECTANGLE, gl::TEXTURE_MIN_FILTER, gl::LINEAR_MIPMAP_LINEAR), gl::INVALID_ENUM);
    fails(|| define(RECTANGLE, 1, 4, &[RED]), gl::INVALID_VALUE);
}

#[test]
fn a_border_has_the_textures_base_format() {
    let _client = Client::desktop();
    glEnable(D2);
    glTexParameterfv(D2, gl::TEXTURE_BORDER_COLOR, input(&[0.8f32, 7.0, -1.0, 0.4]));
    let beyond = |format, wrap, mode| {
        define(D2, 0, format, &[CLEAR]);
        filter(D2, mode);
        set(D2, gl::TEXTURE_WRAP_S, wrap);
        sampled(3.0, 0.5, 0.0)
    };
    assert_eq!(beyond(gl::RGBA16, gl::CLAMP_TO_BORDER, gl::NEAREST), [204, 255, 0, 102]);
    assert_eq!(beyond(gl::RGB, gl::CLAMP_TO_BORDER, gl::LINEAR), [204, 255, 0, 255]);
    assert_eq!(beyond(gl::ALPHA, gl::CLAMP_TO_BORDER, gl::LINEAR), [255, 255, 255, 102]);
    assert_eq!(beyond(gl::LUMINANCE_ALPHA, gl::CLAMP, gl::LINEAR), [102, 102, 102, 51]);
    assert_eq!(beyond(gl::LUMINANCE_ALPHA, gl::CLAMP, gl::NEAREST), CLEAR);
}

#[test]
fn a_1d_texture_has_no_border_above_and_below() {
    let _client = Client::desktop();
    glEnable(D1);
    glTexImage1D(D1, 0, 4, 1, 0, gl::RGBA, BYTES, input(&RED));
    set(D1, gl::TEXTURE_WRAP_T, gl::CLAMP_TO_BORDER);
    assert_eq!(sampled(0.5, 9.0, 0.0), RED);
}

#[test]
fn the_biases_of_a_texture_and_its_unit_add_up() {
    let _client = Client::desktop();
    glEnable(D2);
    for (level, color) in (0..).zip([RED, GREEN, BLUE, BLACK]) {
        define(D2, level, 4, &vec![color; 64 >> (2 * level)]);
    }
    let texel_for_pixel = || {
        glBegin(gl::TRIANGLE_STRIP);
        for &[x, y] in QUAD.as_chunks().0 {
            glTexCoord2f(x / 2.0, y / 2.0);
            glVertex2f(x, y);
        }
        glEnd();
        pixel(0, 0)
    };
    assert_eq!(texel_for_pixel(), RED);
    glTexParameterf(D2, gl::TEXTURE_LOD_BIAS, 2.0);
    assert_eq!(texel_for_pixel(), BLUE);
    glTexEnvf(gl::TEXTURE_FILTER_CONTROL, gl::TEXTURE_LOD_BIAS, -1.0);
    assert_eq!(texel_for_pixel(), GREEN);
}

#[test]
fn a_depth_is_compared_and_then_takes_its_mode() {
    let _client = Client::desktop();
    glEnable(D2);
    const DEPTH: u32 = gl::DEPTH_COMPONENT;
    glTexImage2D(D2, 0, DEPTH as i32, 1, 1, 0, DEPTH, gl::FLOAT, input(&[0.4f32]));
    assert_eq!(sampled(0.5, 0.5, 0.0), [102, 102, 102, 255]);
    set(D2, gl::DEPTH_TEXTURE_MODE, gl::INTENSITY);
    assert_eq!(sampled(0.5, 0.5, 0.0), [102; 4]);
    set(D2, gl::DEPTH_TEXTURE_MODE, gl::ALPHA);
    set(D2, gl::TEXTURE_COMPARE_MODE, gl::COMPARE_R_TO_TEXTURE);
    assert_eq!([0.3, 0.5].map(|r| sampled(0.5, 0.5, r)), [WHITE, [255, 255, 255, 0]]);
}

#[test]
fn a_pop_brings_back_bindings_and_their_parameters() {
    let _client = Client::desktop();
    glBindTexture(D1, 1);
    glBindTexture(D2, 2);
    glPushAttrib(gl::TEXTURE_BIT);
    set(D2, gl::TEXTURE_WRAP_S, gl::CLAMP);
    glBindTexture(D2, 3);
    glEnable(D2);
    glDeleteTextures(1, input(&[1u32]));
    glActiveTexture(gl::TEXTURE1);
    glPopAttrib();
    assert_eq!([gl::TEXTURE_BINDING_1D, gl::TEXTURE_BINDING_2D, D2].map(integer), [0, 2, 0]);
    assert_eq!(answer(|out| glGetTexParameteriv(D2, gl::TEXTURE_WRAP_S, out)), gl::REPEAT as i32);
}
