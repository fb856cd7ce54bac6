//! Choosing configs.

use crate::client::*;

/// The colour, depth and stencil bits and the samples of the best match.
fn best(attributes: &[i32]) -> Option<[i32; 4]> {
    let client = Client::surfaceless();
    let config = *client.choose(attributes).first()?;
    let names = [egl::BUFFER_SIZE, egl::DEPTH_SIZE, egl::STENCIL_SIZE, egl::SAMPLES];
    Some(names.map(|name| answer(|out| eglGetConfigAttrib(client.display, config, name, out))))
}

#[test]
fn colour_that_is_asked_for_sorts_deepest_first_and_all_else_smallest_first() {
    assert_eq!(best(&[]), Some([16, 0, 0, 0]));
    assert_eq!(best(&[egl::RED_SIZE, 1]), Some([24, 0, 0, 0]));
    assert_eq!(best(&[egl::ALPHA_SIZE, 1, egl::DEPTH_SIZE, 1]), Some([32, 16, 0, 0]));
    assert_eq!(best(&[egl::STENCIL_SIZE, 1, egl::SAMPLES, 2]), Some([16, 24, 8, 4]));
}

#[test]
fn an_id_overrides_every_other_wish() {
    assert_eq!(best(&[egl::RED_SIZE, 99, egl::CONFIG_ID, 2]), Some([32, 16, 0, 0]));
}

#[test]
fn what_we_lack_matches_nothing() {
    assert_eq!(best(&[egl::RENDERABLE_TYPE, egl::OPENVG_BIT]), None);
    assert_eq!(best(&[egl::RENDERABLE_TYPE, egl::OPENGL_ES_BIT]), None);
    assert_eq!(best(&[egl::SURFACE_TYPE, egl::WINDOW_BIT]), None);
}

#[test]
fn a_program_that_names_no_api_gets_every_config() {
    let client = Client::surfaceless();
    let count = |attributes: &[i32]| {
        answer(|count| eglChooseConfig(client.display, input(attributes), no_output(), 0, count))
    };
    let all = client.choose(&[egl::RENDERABLE_TYPE, egl::OPENGL_ES3_BIT]).len() as i32;
    assert_eq!((count(&[egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::NONE]), all), (24, 24));
}

#[test]
fn an_unknown_attribute_is_an_error() {
    let client = Client::surfaceless();
    client.choose(&[egl::WIDTH, 1]);
    assert_eq!([eglGetError(), eglGetError()], [egl::BAD_ATTRIBUTE, egl::SUCCESS]);
}
