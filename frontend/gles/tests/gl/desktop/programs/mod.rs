//! OpenGL 2.1: programs, their variants, and the state that becomes code.

mod lowering;
mod objects;
mod variants;

use crate::client::*;

const WHITE: [u8; 4] = [255; 4];

const PASS_ON: &str = "void main() {
    gl_Position = ftransform();
    gl_FrontColor = gl_Color;
    gl_BackColor = gl_Color.bgra;
    gl_TexCoord[0] = gl_MultiTexCoord0;
}";
const COLORED: &str = "void main() { gl_FragColor = gl_Color; }";
const UNIFORM: &str = "uniform vec4 color; void main() { gl_FragColor = color; }";

fn link_stages(vertex: &[&str], fragment: &[&str]) -> u32 {
    let program = glCreateProgram();
    for (stage, sources) in [(gl::VERTEX_SHADER, vertex), (gl::FRAGMENT_SHADER, fragment)] {
        for source in sources {
            let shader = glCreateShader(stage);
            set_source(shader, source);
            glCompileShader(shader);
            glAttachShader(program, shader);
            glDeleteShader(shader);
        }
    }
    glLinkProgram(program);
    program
}

#[track_caller]
fn use_stages(vertex: &[&str], fragment: &[&str]) -> u32 {
    let program = link_stages(vertex, fragment);
    assert!(is_linked(program), "{vertex:?}\n{fragment:?}");
    glUseProgram(program);
    program
}

/// Covers the surface, with texture coordinates from 0 to 1.
fn cover() {
    glBegin(gl::QUADS);
    for [s, t] in [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]] {
        glTexCoord2f(s, t);
        glVertex2f(2.0 * s - 1.0, 2.0 * t - 1.0);
    }
    glEnd();
}

/// Which pixels of a row have any colour, as `#`.
fn row(y: i32) -> String {
    (0..SIDE).map(|x| if pixel(x, y) == CLEAR { '.' } else { '#' }).collect()
}
