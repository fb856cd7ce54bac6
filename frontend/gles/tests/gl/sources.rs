//! The strings of `glShaderSource`.

use crate::client::*;

/// Whether a vertex shader of these strings compiles, and the source that it then has.
fn compile(strings: &[&str]) -> (bool, String) {
    let shader = glCreateShader(gl::VERTEX_SHADER);
    let (starts, lengths): (Vec<_>, Vec<_>) =
        strings.iter().map(|string| (string.as_ptr(), string.len() as i32)).unzip();
    glShaderSource(shader, strings.len() as i32, input(&starts), input(&lengths));
    glCompileShader(shader);
    let capacity = answer(|out| glGetShaderiv(shader, gl::SHADER_SOURCE_LENGTH, out));
    let mut source = vec![0u8; capacity as usize];
    glGetShaderSource(shader, capacity, no_output(), output(&mut source));
    assert_eq!(source.pop(), Some(0));
    let compiled = answer(|out| glGetShaderiv(shader, gl::COMPILE_STATUS, out)) != 0;
    (compiled, String::from_utf8(source).unwrap())
}

#[test]
fn a_source_ends_at_its_first_nul() {
    let _client = Client::new();
    let cases: [&[&str]; 5] = [
        &["int a;\0"],
        &["int a;\0\0\0"],
        &["int a;\0 not GLSL"],
        &["int ", "a;\0"],
        &["int a;\0", "int b;\0"],
    ];
    for strings in cases {
        assert_eq!(compile(strings), (true, "int a;".into()), "{strings:?}");
    }
    assert_eq!(compile(&["int a\0", ";"]), (false, "int a".into()));
}

#[test]
fn a_line_continues_across_strings() {
    let _client = Client::new();
    assert!(compile(&["const int to\\", "\r", "\ntal = 1; int a[total];"]).0);
}
