//! What a file requires, and the context that it gets.

use std::cmp::Ordering;
use std::sync::Arc;

use tilepipe_client::{Gl, Limit};
use tilepipe_gles::{Device, Version as Api};
use tilepipe_glsl::Version;

use super::sections::Line;
use crate::context;
use crate::outcome::{Result, at_line};
use crate::value::{float, integers};

enum Need<'a> {
    /// A version or a limit, and the results of a comparison with `bound` that will do.
    Number {
        subject: String,
        accepted: &'static [Ordering],
        bound: f32,
    },
    Extension {
        name: &'a str,
        present: bool,
    },
    Impossible,
}

pub struct Requirements<'a> {
    /// The language of a shader without `#version`.
    pub language: Version,
    api: Api,
    size: [i32; 2],
    needs: Vec<(&'a str, Need<'a>)>,
}

impl<'a> Requirements<'a> {
    /// As in piglit, a line that is no requirement is a comment.
    pub fn parse(lines: &[Line<'a>]) -> Result<Self> {
        let mut all = Self {
            language: Version::Desktop110,
            api: Api::Gl21,
            size: [250; 2],
            needs: Vec::new(),
        };
        for line in lines {
            let need = at_line(line.number, all.read(line))?;
            all.needs.extend(need.map(|need| (line.text, need)));
        }
        Ok(all)
    }

    fn read(&mut self, line: &Line<'a>) -> Result<Option<Need<'a>>> {
        Ok(match line.words()[..] {
            ["SIZE", ref size @ ..] => {
                self.size = integers(size)?;
                None
            }
            ["SSO", "ENABLED"] | ["SPIRV", "ONLY"] => Some(Need::Impossible),
            [first, ..] if first.starts_with("GL") && line.text.contains(['<', '=', '>']) => {
                Some(self.comparison(line.text)?)
            }
            ["INT", ..] => Some(self.comparison(&line.text["INT".len()..])?),
            [word, ..] if word.starts_with("GL_") || word.starts_with("!GL_") => {
                let name = word.trim_start_matches('!');
                Some(Need::Extension { name, present: name == word })
            }
            [first, ..] if first.starts_with("GL") => {
                return Err(format!("`{}` is not a comparison like `GLSL >= 1.10`", line.text));
            }
            _ => None,
        })
    }

    fn comparison(&mut self, text: &str) -> Result<Need<'a>> {
        use Ordering::{Equal, Greater, Less};
        let is_operator = |c| "<=>!".contains(c);
        let (subject, rest) = text.split_at(text.find(is_operator).unwrap_or(text.len()));
        let bound = rest.trim_start_matches(is_operator);
        let accepted: &[_] = match &rest[..rest.len() - bound.len()] {
            ">=" => &[Greater, Equal],
            ">" => &[Greater],
            "<=" => &[Less, Equal],
            "<" => &[Less],
            "==" => &[Equal],
            "!=" => &[Less, Greater],
            other => return Err(format!("`{other}` is not a comparison")),
        };
        let subject = subject.split_whitespace().collect::<Vec<_>>().join(" ");
        let bound = float(bound.split_whitespace().next().unwrap_or_default())?;
        if subject.ends_with(" ES") {
            let earliest = if subject == "GLSL ES" { 1f32 } else { 2.0 };
            let needs_es3 = !accepted.contains(&earliest.total_cmp(&bound));
            if needs_es3 {
                self.api = Api::Es3;
            } else if self.api == Api::Gl21 {
                self.api = Api::Es2;
            }
            if needs_es3 && subject == "GLSL ES" {
                self.language = Version::Es300;
            } else if !self.language.is_es() {
                self.language = Version::Es100;
            }
        } else if subject == "GLSL" && accepted.contains(&Equal) && bound >= 1.2 {
            self.language = Version::Desktop120;
        }
        Ok(Need::Number { subject, accepted, bound })
    }

    /// `None` if the device cannot back the version.
    pub fn context(&self, device: &Arc<Device>) -> Result<Option<Gl>> {
        context::new(device, self.size, self.api)
    }

    /// The name of the API that the file gets.
    pub fn api_name(&self) -> &'static str {
        if self.api == Api::Gl21 { "OpenGL 2.1" } else { "OpenGL ES 3.0" }
    }

    /// Why the file is skipped, if it is.
    pub fn unmet(&self, gl: &Gl) -> Option<String> {
        let is_met = |need: &Need<'_>| match *need {
            Need::Number { ref subject, accepted, bound } => offered(gl, subject)
                .is_some_and(|value| accepted.contains(&value.total_cmp(&bound))),
            Need::Extension { name, present } => has_extension(gl, name) == present,
            Need::Impossible => false,
        };
        self.needs
            .iter()
            .find(|(_, need)| !is_met(need))
            .map(|(text, _)| format!("requires {text}"))
    }
}

/// Some of piglit's files spell a name in lower case.
pub fn has_extension(gl: &Gl, name: &str) -> bool {
    gl.extensions().any(|offered| offered.eq_ignore_ascii_case(name))
}

fn offered(gl: &Gl, subject: &str) -> Option<f32> {
    let (limit, scale) = match subject {
        "GL" | "GL COMPAT" => return Some(2.1),
        "GL ES" | "GLSL ES" if gl.is_es3() => return Some(3.0),
        "GL ES" => return Some(2.0),
        "GLSL" => return Some(1.2),
        "GLSL ES" => return Some(1.0),
        "GL_MAX_VERTEX_ATTRIBS" => (Limit::Attributes, 1),
        "GL_MAX_VERTEX_UNIFORM_COMPONENTS" => (Limit::VertexUniforms, 4),
        "GL_MAX_FRAGMENT_UNIFORM_COMPONENTS" => (Limit::FragmentUniforms, 4),
        "GL_MAX_VARYING_COMPONENTS" => (Limit::Varyings, 4),
        "GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS" => (Limit::VertexTextures, 1),
        "GL_MAX_TEXTURE_IMAGE_UNITS" => (Limit::FragmentTextures, 1),
        "GL_MAX_DRAW_BUFFERS" => (Limit::DrawBuffers, 1),
        "GL_MAX_SAMPLES" if gl.is_es3() || gl.is_desktop() => (Limit::Samples, 1),
        _ if !gl.is_es3() => return None,
        "GL_MAX_ARRAY_TEXTURE_LAYERS" => (Limit::ArrayLayers, 1),
        "GL_MAX_VERTEX_UNIFORM_BLOCKS" => (Limit::VertexBlocks, 1),
        "GL_MAX_FRAGMENT_UNIFORM_BLOCKS" => (Limit::FragmentBlocks, 1),
        "GL_MAX_UNIFORM_BLOCK_SIZE" => (Limit::BlockBytes, 1),
        _ => return None,
    };
    Some((gl.limit(limit) * scale) as f32)
}
