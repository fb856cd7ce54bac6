//! A `.shader_test` file, in parts that can be dropped or shrunk.

use std::fmt::Write;
use std::rc::Rc;

use tilepipe_gles::Version;
use tilepipe_glsl::{LinkOptions, Linked, OptimizerOptions, Options, Scalar, Stage};
use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{Rect, Viewport};

use crate::commands::words;
use crate::glsl::Source;
use crate::target::Target;
use crate::texture::Texture;

/// One value for each of [`TestFile::columns`].
pub type Vertex = Vec<Vec4>;

#[derive(Clone)]
pub enum Step {
    /// A line that needs no further thought.
    Command(String),
    /// A line that sets this element of this uniform. It is left out if that is not active.
    Uniform(String, u32, String),
    Viewport(Viewport),
    Scissor(Rect),
    Texture(Rc<Texture>),
    /// Separate primitives of this GL mode.
    Draw(&'static str, Vec<Rc<[Vertex]>>),
}

#[derive(Clone)]
pub struct TestFile {
    pub api: Version,
    pub target: Target,
    /// The part of the original render target that the window shows.
    pub window: Rect,
    /// The pixel that differed, in the original render target.
    pub pixel: [u32; 2],
    /// The vertex shader, then the fragment shader.
    pub sources: [Source; 2],
    /// Each attribute's name and matrix column.
    pub columns: Vec<(String, u8)>,
    pub steps: Vec<Step>,
}

impl TestFile {
    pub fn glsl_lines(&self) -> usize {
        self.sources.iter().map(|source| source.to_string().lines().count()).sum()
    }

    pub fn link(&self) -> Option<Linked> {
        link(&self.sources, &self.target)
    }

    /// The file, up to its probe. `None` if the shaders do not link.
    pub fn text(&self) -> Option<String> {
        let [vertex, fragment] = self.sources.each_ref().map(Source::to_string);
        let linked = self.link()?;
        let Rect { x, y, width, height } = self.window;
        let (x, y) = (i64::from(x), i64::from(y));
        let mut commands = self.target.prologue([width, height])?;
        let pixel_local = |switch| {
            let line = format!("gl {switch} GL_SHADER_PIXEL_LOCAL_STORAGE_EXT\n");
            if linked.pixel_local_storage && linked.feedback.is_none() {
                line
            } else {
                String::new()
            }
        };
        commands += &pixel_local("Enable");
        let mut vertices = Vec::new();
        for step in &self.steps {
            match step {
                Step::Uniform(name, element, _) if !is_active(&linked, name, *element) => Ok(()),
                Step::Command(line) | Step::Uniform(.., line) => writeln!(commands, "{line}"),
                Step::Texture(texture) => write!(commands, "{texture}"),
                Step::Viewport(view) => {
                    let (left, bottom) = (i64::from(view.x) - x, i64::from(view.y) - y);
                    writeln!(commands, "gl Viewport {left} {bottom} {} {}", view.width, view.height)
                }
                Step::Scissor(rect) => {
                    let (left, bottom) = (i64::from(rect.x) - x, i64::from(rect.y) - y);
                    writeln!(commands, "gl Scissor {left} {bottom} {} {}", rect.width, rect.height)
                }
                Step::Draw(_, primitives) if primitives.is_empty() => Ok(()),
                Step::Draw(mode, primitives) => {
                    let first = vertices.len();
                    vertices.extend(primitives.iter().flat_map(|primitive| primitive.iter()));
                    let count = vertices.len() - first;
                    if let Some(feedback) = &linked.feedback {
                        let bytes = 4 * count * feedback.words.iter().sum::<u32>() as usize;
                        write!(commands, "xfb buffer object 0 {bytes}\nxfb ").ok()?;
                    }
                    writeln!(commands, "draw arrays {mode} {first} {count}")
                }
            }
            .ok()?;
        }
        commands += &pixel_local("Disable");
        let language = if self.sources[0].is_es3() { "3.00" } else { "1.00" };
        let versions = match self.api {
            Version::Gl21 => "GLSL >= 1.20".to_owned(),
            Version::Es2 => format!("GL ES >= 2.0\nGLSL ES >= {language}"),
            _ => format!("GL ES >= 3.0\nGLSL ES >= {language}"),
        };
        let data = self.vertex_data(&linked, &vertices);
        Some(format!(
            "[require]\n{versions}\nSIZE {width} {height}\n\n\
             [vertex shader]\n{vertex}\n[fragment shader]\n{fragment}\n{data}[test]\n{commands}"
        ))
    }

    fn vertex_data(&self, linked: &Linked, vertices: &[&Vertex]) -> String {
        let active = self.columns.iter().enumerate().filter_map(|(at, (name, column))| {
            let ty = linked.attributes.iter().find(|attribute| attribute.name == *name)?.ty;
            let suffix = if ty.columns > 1 { format!("/{column}") } else { String::new() };
            let scalar = match ty.scalar {
                Scalar::Float => "float",
                Scalar::Int | Scalar::Bool => "int",
                Scalar::Uint => "uint",
            };
            Some(((at, ty), format!("{name}/{scalar}/{}{suffix}", ty.rows)))
        });
        let (columns, headers): (Vec<_>, Vec<_>) = active.unzip();
        if columns.is_empty() {
            return String::new();
        }
        let row = |vertex: &&Vertex| {
            let cells =
                columns.iter().map(|&(at, ty)| words(ty.scalar, &vertex[at][..ty.rows.into()]));
            cells.collect::<Vec<_>>().join("  ") + "\n"
        };
        format!(
            "[vertex data]\n{}\n{}\n",
            headers.join("  "),
            vertices.iter().map(row).collect::<String>()
        )
    }
}

fn is_active(linked: &Linked, name: &str, element: u32) -> bool {
    let plain = linked.uniforms.iter().map(|uniform| (&uniform.name, uniform.array_len));
    let members = linked.block_members.iter().map(|member| (&member.name, member.array_len));
    plain.chain(members).any(|(active, len)| active == name && element < len.unwrap_or(1))
}

pub fn link([vertex, fragment]: &[Source; 2], target: &Target) -> Option<Linked> {
    let mut languages = Options::default();
    languages.es_only = false;
    let compile = |source: &Source, stage| {
        tilepipe_glsl::compile(&source.to_string(), stage, &languages).ok()
    };
    let units = [compile(vertex, Stage::Vertex)?, compile(fragment, Stage::Fragment)?];
    let mut options = LinkOptions::default();
    options.optimizer = OptimizerOptions::none();
    if let Target::Stream(output) = target {
        options.feedback_varyings = vec![output.clone()];
    }
    tilepipe_glsl::link(&units.each_ref(), &options).ok()
}
