//! A `.shader_test` file, in parts that can be dropped or shrunk.

use std::fmt::Write;
use std::rc::Rc;

use tilepipe_glsl::{LinkOptions, Linked, OptimizerOptions, Options, Stage};
use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{Rect, Viewport};

use crate::commands::{float, floats};
use crate::glsl::Source;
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

    /// The file, up to its probe. `None` if the shaders do not link.
    pub fn text(&self) -> Option<String> {
        let [vertex, fragment] = self.sources.each_ref().map(Source::to_string);
        let linked = link(&vertex, &fragment)?;
        let Rect { x, y, width, height } = self.window;
        let (x, y) = (i64::from(x), i64::from(y));
        let mut commands = String::new();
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
                    writeln!(commands, "draw arrays {mode} {first} {}", vertices.len() - first)
                }
            }
            .ok()?;
        }
        let data = self.vertex_data(&linked, &vertices);
        Some(format!(
            "[require]\nGL ES >= 2.0\nGLSL ES >= 1.00\nSIZE {width} {height}\n\n\
             [vertex shader]\n{vertex}\n[fragment shader]\n{fragment}\n{data}[test]\n{commands}"
        ))
    }

    fn vertex_data(&self, linked: &Linked, vertices: &[&Vertex]) -> String {
        let active = self.columns.iter().enumerate().filter_map(|(at, (name, column))| {
            let ty = linked.attributes.iter().find(|attribute| attribute.name == *name)?.ty;
            let suffix = if ty.columns > 1 { format!("/{column}") } else { String::new() };
            Some(((at, usize::from(ty.rows)), format!("{name}/float/{}{suffix}", ty.rows)))
        });
        let (columns, headers): (Vec<_>, Vec<_>) = active.unzip();
        if columns.is_empty() {
            return String::new();
        }
        let row = |vertex: &&Vertex| {
            let cells =
                columns.iter().map(|&(at, rows)| floats(&vertex[at].map(f32::from_bits)[..rows]));
            cells.collect::<Vec<_>>().join("  ") + "\n"
        };
        format!(
            "[vertex data]\n{}\n{}\n",
            headers.join("  "),
            vertices.iter().map(row).collect::<String>()
        )
    }
}

/// The line that compares one pixel with a colour.
pub fn probe([x, y]: [u32; 2], color: [f32; 4]) -> String {
    format!(
        "probe rgba {x} {y} {}\n",
        color.map(|channel| float((channel * 1e3).round() / 1e3)).join(" ")
    )
}

fn is_active(linked: &Linked, name: &str, element: u32) -> bool {
    linked
        .uniforms
        .iter()
        .any(|uniform| uniform.name == name && element < uniform.array_len.unwrap_or(1))
}

fn link(vertex: &str, fragment: &str) -> Option<Linked> {
    let compile = |source, stage| tilepipe_glsl::compile(source, stage, &Options::default()).ok();
    let units = [compile(vertex, Stage::Vertex)?, compile(fragment, Stage::Fragment)?];
    let mut options = LinkOptions::default();
    options.optimizer = OptimizerOptions::none();
    tilepipe_glsl::link(&units.each_ref(), &options).ok()
}
