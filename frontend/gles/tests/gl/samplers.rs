//! Which samplers are active, and so may clash on a texture unit. No choice of passes changes that.

use tilepipe_gles::{DeviceOptions, SurfaceFormat};
use tilepipe_reference::Reference;

use crate::client::*;

/// Runs `test` on a program that draws a green 2D texture from unit 0, once for each of several
/// choices of passes. Each stage's `main` ends with the given code, in which `SKY` samples a cube map.
fn with_program(vertex: &str, fragment: &str, test: impl Fn(&str)) {
    let shared = "precision highp float;
        #define SKY textureCube(sky, vec3(1))
        struct Light { vec4 color; samplerCube shadow; };
        uniform samplerCube sky, skies[3]; uniform Light light; uniform bool never; varying vec4 passed;
        vec4 look(bool up) { if (up) return SKY; return vec4(0); }";
    let vertex_source = format!(
        "{shared} attribute vec4 position; void main() {{ gl_Position = position; {vertex} }}"
    );
    let fragment_source = format!(
        "{shared} uniform sampler2D image;
        void main() {{ gl_FragColor = texture2D(image, vec2(0)); {fragment} }}"
    );
    for passes in ["all", "none", "-dce,-sccp"] {
        let mut options = DeviceOptions::default();
        options.compiler = passes.parse().unwrap();
        let _client = Client::on(&Reference, options, SurfaceFormat::default());
        glUseProgram(link(&vertex_source, &fragment_source));
        glVertexAttribPointer(0, 2, gl::FLOAT, 0, 0, input(&QUAD));
        glEnableVertexAttribArray(0);
        new_texture(1, GREEN);
        test(&format!("`{vertex}` and `{fragment}` with the passes {passes}"));
    }
}

/// Whether the program in use is valid, the error of a draw, and a pixel afterwards.
fn outcome() -> (bool, u32, [u8; 4]) {
    let program = integer(gl::CURRENT_PROGRAM) as u32;
    glValidateProgram(program);
    let valid = answer(|out| glGetProgramiv(program, gl::VALIDATE_STATUS, out)) != 0;
    draw_quad();
    (valid, glGetError(), pixel(0, 0))
}

const DRAWS: (bool, u32, [u8; 4]) = (true, gl::NO_ERROR, GREEN);
const CLASHES: (bool, u32, [u8; 4]) = (false, gl::INVALID_OPERATION, CLEAR);

#[test]
fn a_sampler_that_cannot_change_a_pixel_is_not_active() {
    for (vertex, fragment) in [
        ("", ""),
        ("", "vec4 unread = SKY;"),
        ("", "vec4 a = SKY; a = vec4(0); gl_FragColor += a;"),
        ("", "vec4 a[2]; a[0] = SKY; a[1] = vec4(0); gl_FragColor += a[1];"),
        ("", "look(true);"),
        ("", "gl_FragColor += look(false);"),
        ("", "if (false) gl_FragColor += SKY;"),
        ("", "bool off = false; if (never && off) gl_FragColor += SKY;"),
        ("", "for (int i = 0; i < 3; i++) if (i == 5) gl_FragColor += SKY;"),
        ("", "vec4 unread = textureCube(skies[1], vec3(1));"),
        ("", "gl_FragColor += light.color;"),
        ("vec4 unread = SKY;", ""),
        ("passed = SKY;", ""),
        ("passed = SKY;", "vec4 unread = passed;"),
    ] {
        with_program(vertex, fragment, |case| {
            assert_eq!(outcome(), DRAWS, "{case}");
            assert_eq!([c"sky", c"skies", c"light.shadow"].map(location), [-1; 3], "{case}");
        });
    }
}

#[test]
fn a_sampler_that_can_needs_a_unit_of_its_own() {
    for (vertex, fragment) in [
        ("", "gl_FragColor += SKY;"),
        ("", "gl_FragColor += look(never);"),
        ("", "if (SKY.x > 0.5) discard;"),
        ("gl_Position.z = SKY.x;", ""),
        ("passed = SKY;", "gl_FragColor += passed;"),
    ] {
        with_program(vertex, fragment, |case| {
            assert_eq!(outcome(), CLASHES, "{case}");
            glUniform1i(location(c"sky"), 1);
            assert_eq!(outcome(), DRAWS, "{case}");
        });
    }
}

#[test]
fn an_array_is_active_up_to_the_last_element_that_is_read() {
    with_program("", "gl_FragColor += textureCube(skies[1], vec3(1));", |case| {
        assert_eq!(location(c"skies[2]"), -1, "{case}");
        glUniform1i(location(c"skies[1]"), 1);
        assert_eq!(outcome(), CLASHES, "{case}");
        glUniform1iv(location(c"skies"), 3, input(&[1, 1, 0]));
        assert_eq!(outcome(), DRAWS, "{case}");
    });
}
