//! dEQP's shader library format: groups of cases, each with shader templates and values.

mod parse;
mod template;

use std::sync::Arc;

use glow::Program;
use tilepipe_client::{Array, Gl};
use tilepipe_gles::Device;
use tilepipe_glsl::{Numeric, Scalar, Version};
use tilepipe_ir::Stage;

pub use parse::parse;

use crate::context;
use crate::outcome::{Outcome, Result};
use crate::value::Value;

const SIZE: [i32; 2] = [8, 8];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Expectation {
    #[default]
    Pass,
    Builds,
    CompileFails,
    LinkFails,
    CompileOrLinkFails,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Input,
    Output,
    Uniform,
}

#[derive(Clone)]
struct Variable {
    role: Role,
    ty: Numeric,
    name: String,
    /// One for each draw, or one for them all.
    values: Vec<Value>,
}

#[derive(Clone, Default)]
struct ExtensionNeed {
    /// Any one will do.
    names: Vec<String>,
    /// The shaders that get an `#extension` line.
    stages: Vec<Stage>,
}

#[derive(Clone, Default)]
pub struct Case {
    /// With its groups, as in `datatypes.float_vertex`.
    pub name: String,
    language: Version,
    expectation: Expectation,
    /// What it requires that is never offered.
    unsupported: Option<String>,
    extensions: Vec<ExtensionNeed>,
    variables: Vec<Variable>,
    /// A `both` case has one of the two.
    vertex: Option<String>,
    fragment: Option<String>,
}

impl Variable {
    fn is_float(&self) -> bool {
        self.ty.scalar == Scalar::Float
    }

    fn value(&self, draw: usize) -> &Value {
        &self.values[draw.min(self.values.len() - 1)]
    }
}

impl Case {
    pub fn run(&self, device: &Arc<Device>) -> Result<Outcome> {
        use Expectation::{Builds, CompileFails, CompileOrLinkFails, LinkFails, Pass};
        let Some(gl) = context::for_language(device, SIZE, self.language)? else {
            return Ok(Outcome::Skip("requires GLSL 300 es".into()));
        };
        let missing = self.extensions.iter().find(|need| need.offered(&gl).is_none());
        if let Some(what) = self.unsupported.clone().or(missing.map(|need| need.names.join(" or ")))
        {
            return Ok(Outcome::Skip(format!("requires {what}")));
        }
        let [vertex, fragment] = [Stage::Vertex, Stage::Fragment].map(|stage| {
            let name = stage.name();
            let shader = gl.compile(stage, &template::source(self, stage, &gl)?);
            Ok::<_, String>(
                shader.map_err(|log| format!("the {name} shader does not compile:\n{log}")),
            )
        });
        let shaders = [vertex?, fragment?].into_iter().collect::<Result<Vec<_>>>();
        let program = shaders.map(|shaders| gl.link(&shaders, &[("dEQP_Position", 0)]));
        match (program, self.expectation) {
            (Err(_), CompileFails | CompileOrLinkFails)
            | (Ok(Err(_)), LinkFails | CompileOrLinkFails)
            | (Ok(Ok(_)), Builds) => {}
            (Err(log), _) => return Err(log),
            (Ok(_), CompileFails) => return Err("the shaders compile, but should not".into()),
            (Ok(Err(log)), _) => return Err(format!("the program does not link:\n{log}")),
            (Ok(Ok(program)), Pass) => {
                let draws =
                    self.variables.iter().map(|variable| variable.values.len()).max().unwrap_or(1);
                (0..draws).try_for_each(|draw| self.draw(&gl, program, draw))?;
            }
            (Ok(Ok(_)), _) => return Err("the program links, but should not".into()),
        }
        Ok(Outcome::Pass)
    }

    /// The fragment shader draws white where every output is right.
    fn draw(&self, gl: &Gl, program: Program, draw: usize) -> Result {
        let corners = vec![-1.0, -1.0, 1.0, -1.0, -1.0, 1.0, 1.0, 1.0];
        let mut arrays = vec![Array { location: 0, components: 2, values: corners }];
        for variable in &self.variables {
            let value = variable.value(draw);
            match variable.role {
                Role::Uniform => value.set(gl, program, &variable.name),
                Role::Output => value.set(gl, program, &format!("ref_{}", variable.name)),
                Role::Input => {
                    let first = gl.attribute(program, &template::attribute(self, variable));
                    let (floats, components) = (value.to_floats(), variable.ty.rows.into());
                    let columns =
                        first.into_iter().flat_map(|first| first..).zip(floats.chunks(components));
                    let array = |(location, column): (u32, &[f32])| Array {
                        location,
                        components,
                        values: column.repeat(4),
                    };
                    arrays.extend(columns.map(array));
                }
            }
        }
        gl.clear(glow::COLOR_BUFFER_BIT);
        gl.draw_once(&arrays, glow::TRIANGLE_STRIP, 0, 4)?;
        gl.check_error()?;
        if gl.read_colors().iter().all(|pixel| pixel[..3] == [255; 3]) {
            return Ok(());
        }
        let show = |variable: &Variable| {
            format!("{} = {:?}", variable.name, variable.value(draw).to_floats())
        };
        let values: Vec<_> = self.variables.iter().map(show).collect();
        Err(format!("the outputs are not as in: {}", values.join(", ")))
    }
}

impl ExtensionNeed {
    fn offered(&self, gl: &Gl) -> Option<&String> {
        self.names.iter().find(|name| gl.has_extension(name))
    }
}
