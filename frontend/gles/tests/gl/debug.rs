//! Errors and their messages.

use crate::client::*;

fn next_message() -> Option<String> {
    let (mut text, mut length) = ([0u8; 256], [0i32]);
    let [source, kind, id, severity] = [no_output(); 4];
    let (length_out, text_out) = (output(&mut length), output(&mut text));
    let count = glGetDebugMessageLogKHR(1, 256, source, kind, id, severity, length_out, text_out);
    (count == 1).then(|| String::from_utf8_lossy(&text[..length[0] as usize - 1]).into_owned())
}

#[test]
fn the_first_error_is_kept_and_each_is_logged_with_its_reason() {
    let _client = Client::new();
    glEnable(gl::DEBUG_OUTPUT_KHR);
    glLineWidth(0.0);
    glCullFace(0);
    assert_eq!([glGetError(), glGetError()], [gl::INVALID_VALUE, gl::NO_ERROR]);
    assert_eq!(
        next_message().unwrap(),
        "glLineWidth: the width is not positive (GL_INVALID_VALUE)"
    );
    assert_eq!(next_message().unwrap(), "glCullFace: unknown face (GL_INVALID_ENUM)");
    assert_eq!(next_message(), None);
}

#[test]
fn a_filter_ends_with_its_group() {
    let _client = Client::new();
    glEnable(gl::DEBUG_OUTPUT_KHR);
    glPushDebugGroupKHR(gl::DEBUG_SOURCE_APPLICATION, 1, -1, input(b"quiet\0"));
    glDebugMessageControlKHR(gl::DONT_CARE, gl::DONT_CARE, gl::DONT_CARE, 0, offset(0), 0);
    glCullFace(0);
    glPopDebugGroupKHR();
    assert_eq!(glGetError(), gl::INVALID_ENUM);
    assert_eq!(std::iter::from_fn(next_message).collect::<Vec<_>>(), ["quiet", "quiet"]);
}

#[test]
fn a_function_that_we_lack_is_an_error() {
    let _client = Client::new();
    assert!(get_proc_address("glDispatchCompute").is_null());
    unsupported();
    assert_eq!(glGetError(), gl::INVALID_OPERATION);
}
