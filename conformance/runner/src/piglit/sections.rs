//! The sections of a `.shader_test` file.

use tilepipe_ir::Stage;

use crate::outcome::Result;

const PASSTHROUGH: &str = "\
#if __VERSION__ >= 130
in vec4 piglit_vertex;
#else
attribute vec4 piglit_vertex;
#endif
void main() { gl_Position = piglit_vertex; }";

/// A line that is not blank, without its comment.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl<'a> Line<'a> {
    /// Parentheses, commas and semicolons only separate words.
    pub fn words(self) -> Vec<&'a str> {
        let separates = |c: char| c.is_whitespace() || "(),;".contains(c);
        self.text.split(separates).filter(|word| !word.is_empty()).collect()
    }
}

pub struct ShaderSource {
    pub stage: Stage,
    /// The line of its header.
    pub line: usize,
    pub text: String,
}

#[derive(Default)]
pub struct Sections<'a> {
    pub require: Vec<Line<'a>>,
    pub shaders: Vec<ShaderSource>,
    pub vertex_data: Vec<Line<'a>>,
    pub test: Vec<Line<'a>>,
    /// The first section that cannot be run, and its line.
    pub unsupported: Option<(usize, &'a str)>,
}

impl<'a> Sections<'a> {
    pub fn split(text: &'a str) -> Result<Self> {
        let (mut all, mut section, mut has_requirements) = (Self::default(), "", false);
        for (number, line) in (1..).zip(text.lines()) {
            if let Some(header) = header(line) {
                section = header;
                has_requirements |= header == "[require]";
                all.open(header, number);
                continue;
            }
            let text = line.split('#').next().unwrap_or_default().trim();
            let command = (!text.is_empty()).then_some(Line { number, text });
            match (section, all.shaders.last_mut()) {
                ("[require]", _) => all.require.extend(command),
                ("[vertex data]", _) => all.vertex_data.extend(command),
                ("[test]", _) => all.test.extend(command),
                ("[vertex shader]" | "[fragment shader]", Some(shader)) => {
                    shader.text.extend([line, "\n"])
                }
                _ => {}
            }
        }
        if has_requirements { Ok(all) } else { Err("the file has no [require] section".into()) }
    }

    fn open(&mut self, header: &'a str, line: usize) {
        let mut shader = |stage, text: &str| {
            self.shaders.push(ShaderSource { stage, line, text: text.to_owned() });
        };
        match header {
            "[vertex shader]" => shader(Stage::Vertex, ""),
            "[vertex shader passthrough]" => shader(Stage::Vertex, PASSTHROUGH),
            "[fragment shader]" => shader(Stage::Fragment, ""),
            "[require]" | "[vertex data]" | "[test]" | "[description]" => {}
            _ => _ = self.unsupported.get_or_insert((line, header)),
        }
    }
}

fn header(line: &str) -> Option<&str> {
    line.starts_with('[').then(|| line.split_inclusive(']').next()).flatten()
}
