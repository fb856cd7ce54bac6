//! The commands of the `[test]` section.

mod draws;

use glow::{Program, Shader};
use tilepipe_client::Gl;
use tilepipe_glsl::Version;
use tilepipe_text::hint::suggest;

use super::blocks::Blocks;
use super::feedback::Feedback;
use super::fixed_state;
use super::framebuffers::Framebuffers;
use super::probe::Prober;
use super::raw;
use super::sections::{Sections, ShaderSource};
use super::texture::{self, Textures};
use super::vertex_data::VertexData;
use crate::outcome::{Result, at_line};
use crate::value::{Value, numeric_type, unsigned};

/// Where `draw rect` puts its corners and its texture coordinates.
const RECT_LOCATIONS: [(&str, u32); 2] = [("piglit_vertex", 0), ("piglit_texcoord", 1)];

const NOT_ACTIVE: &str = "it is not declared, or no code uses it";

pub struct Script<'a> {
    gl: &'a Gl,
    /// The program, or its info log.
    program: Result<Program>,
    link_error_expected: bool,
    /// Every uniform set so far, to be set again after a new link.
    uniforms: Vec<(&'a str, Value)>,
    blocks: Blocks,
    vertex_data: VertexData<'a>,
    textures: Textures,
    framebuffers: Framebuffers,
    feedback: Feedback,
    prober: Prober,
    /// What `clear` clears.
    clear_mask: u32,
}

impl<'a> Script<'a> {
    pub fn new(gl: &'a Gl, sections: &Sections<'a>, language: Version) -> Result<Self> {
        let shaders = sections.shaders.iter().map(|source| compile(gl, source, language));
        let shaders = shaders.collect::<Result<Vec<_>>>()?;
        let program = gl.link(&shaders, &RECT_LOCATIONS);
        let vertex_data = VertexData::parse(&sections.vertex_data)?;
        let mut blocks = Blocks::default();
        if let Ok(program) = program {
            blocks.bind(gl, program)?;
            vertex_data.check_names(gl, program)?;
        }
        Ok(Self {
            gl,
            program,
            link_error_expected: false,
            uniforms: Vec::new(),
            blocks,
            vertex_data,
            textures: Textures::default(),
            framebuffers: Framebuffers::new(gl),
            feedback: Feedback::default(),
            prober: Prober::default(),
            clear_mask: 0,
        })
    }

    pub fn finish(self) -> Result {
        if self.link_error_expected { Ok(()) } else { self.program().map(drop) }
    }

    fn program(&self) -> Result<Program> {
        self.program.clone().map_err(|log| format!("the program does not link:\n{log}"))
    }

    pub fn execute(&mut self, words: &[&'a str]) -> Result {
        let gl = self.gl;
        if matches!(words, ["draw" | "clear" | "gl" | "fb" | "blit" | "xfb" | "texture", ..]) {
            self.prober.forget_pixels();
        }
        if !gl.is_es3() && needs_es3(words, gl.is_desktop()) {
            return Err(format!("`{}` needs `GL ES >= 3.0`", words.join(" ")));
        }
        match *words {
            [] => {}
            ["hint", target, mode, ..] => check_hint(target, mode)?,
            ["link", "success"] => drop(self.program()?),
            ["link", "error"] if self.program.is_ok() => return Err("the program links".into()),
            ["link", "error"] => self.link_error_expected = true,
            ["uniform", ty, name, ref values @ ..] => {
                // As in piglit, missing values are zero.
                let values = [values, &["0"; 16]].concat();
                self.set_uniform(name, Value::parse(numeric_type(ty)?, &values)?)?;
            }
            ["clear", ref what @ ..] => self.clear(what)?,
            ["ubo", "array", "index", index] => self.blocks.array_index = unsigned(index)?,
            ["divisor", name, divisor] => self.vertex_data.set_divisor(name, unsigned(divisor)?)?,
            ["draw", "rect", ref rest @ ..] => self.draw_rect(rest, false)?,
            ["draw", "instanced", "rect", ref rest @ ..] => self.draw_rect(rest, true)?,
            ["draw", "arrays", ref rest @ ..] => self.draw_arrays(rest, false)?,
            ["xfb", "draw", "arrays", ref rest @ ..] => self.draw_arrays(rest, true)?,
            ["xfb", "buffer", "object", ref rest @ ..] => self.feedback.create(gl, rest)?,
            ["xfb", "varyings", ref rest @ ..] => self.capture_outputs(rest)?,
            ["probe", "xfb", "buffer", ref rest @ ..] => {
                self.feedback.probe(gl, rest, self.prober.tolerance[0])?
            }
            ["probe" | "relative" | "tolerance", ..] => {
                self.prober.execute(gl, self.framebuffers.read, words)?
            }
            ["fb", ref rest @ ..] => self.framebuffers.bind(gl, &self.textures, rest)?,
            ["blit", buffer, filter] => self.framebuffers.blit(gl, buffer, filter)?,
            ["texture", ref rest @ ..] => self.textures.create(gl, rest)?,
            ["texparameter", target, name, value] => {
                texture::set_parameter(gl, target, name, value)?
            }
            ["gl", function, ref arguments @ ..] => raw::call(gl, function, arguments)?,
            _ if fixed_state::is_command(words) => fixed_state::execute(gl, words)?,
            ["enable", capability] => gl.enable(raw::enumerant(capability)?),
            ["disable", capability] => gl.disable(raw::enumerant(capability)?),
            _ => return Err(format!("`{}` is not a supported command", words.join(" "))),
        }
        gl.check_error()
    }

    fn set_uniform(&mut self, name: &'a str, value: Value) -> Result {
        let program = self.program()?;
        if name.starts_with("gl_") {
            return Err(format!("`{name}` is built in, so `uniform` cannot set it"));
        } else if self.blocks.set(self.gl, program, name, &value)? {
            return Ok(());
        } else if self.gl.uniform(program, name).is_none() {
            let active = self.gl.uniforms(program);
            let hint = suggest(name, active.iter().map(|(name, _)| name.as_str()), NOT_ACTIVE);
            return Err(format!("the program has no active uniform `{name}`; {hint}"));
        }
        value.set(self.gl, program, name);
        self.uniforms.push((name, value));
        Ok(())
    }

    /// Links again, so that transform feedback captures these outputs.
    fn capture_outputs(&mut self, words: &[&str]) -> Result {
        let (separate, names) = flag(words, "separate");
        let mode = if separate { glow::SEPARATE_ATTRIBS } else { glow::INTERLEAVED_ATTRIBS };
        let program = self.program()?;
        self.program = self.gl.capture_outputs(program, names, mode).map(|()| program);
        if self.program.is_ok() {
            self.vertex_data.check_names(self.gl, program)?;
            self.uniforms.iter().for_each(|(name, value)| value.set(self.gl, program, name));
            self.blocks.bind(self.gl, program)?;
        }
        Ok(())
    }

    fn clear(&mut self, words: &[&str]) -> Result {
        match words {
            [] => self.gl.clear(self.clear_mask),
            ["color", color @ ..] => {
                raw::call(self.gl, "ClearColor", color)?;
                self.clear_mask |= glow::COLOR_BUFFER_BIT;
            }
            ["depth", depth @ ..] => {
                raw::call(self.gl, "ClearDepthf", depth)?;
                self.clear_mask |= glow::DEPTH_BUFFER_BIT;
            }
            _ => return Err("expected `clear`, `clear color` or `clear depth`".into()),
        }
        Ok(())
    }
}

fn needs_es3(words: &[&str], is_desktop: bool) -> bool {
    match words {
        ["xfb", ..] | ["probe", "xfb", ..] => true,
        ["blit" | "divisor", ..]
        | ["draw", "instanced", ..]
        | ["draw", "arrays", "instanced", ..]
        | ["fb", "draw" | "read" | "ms" | "depth", ..]
        | ["fb", "tex", "slice", ..] => !is_desktop,
        _ => false,
    }
}

/// No hint changes a pixel, so only its spelling matters.
fn check_hint(target: &str, mode: &str) -> Result {
    const TARGETS: [&str; 4] = [
        "GL_FRAGMENT_SHADER_DERIVATIVE_HINT",
        "GL_LINE_SMOOTH_HINT",
        "GL_POLYGON_SMOOTH_HINT",
        "GL_TEXTURE_COMPRESSION_HINT",
    ];
    if TARGETS.contains(&target) && matches!(mode, "GL_FASTEST" | "GL_NICEST" | "GL_DONT_CARE") {
        Ok(())
    } else {
        Err(format!("`{target} {mode}` is not a hint"))
    }
}

fn flag<'w>(words: &'w [&'w str], name: &str) -> (bool, &'w [&'w str]) {
    let present = words.first() == Some(&name);
    (present, &words[usize::from(present)..])
}

fn compile(gl: &Gl, source: &ShaderSource, language: Version) -> Result<Shader> {
    let is_version = |line: &str| {
        line.trim_start()
            .strip_prefix('#')
            .is_some_and(|rest| rest.trim_start().starts_with("version"))
    };
    let text = match language {
        Version::Desktop120 if !source.text.lines().any(is_version) => {
            &format!("#version 120\n#line 0\n{}", source.text)
        }
        Version::Es300 if !source.text.lines().any(is_version) => {
            &format!("#version 300 es\n{}", source.text)
        }
        _ => &source.text,
    };
    let shader = gl.compile(source.stage, text);
    at_line(source.line, shader.map_err(|log| format!("this shader does not compile:\n{log}")))
}
