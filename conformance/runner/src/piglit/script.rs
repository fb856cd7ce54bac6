//! The commands of the `[test]` section.

use glow::{Program, Shader};
use tilepipe_client::{Array, Gl};
use tilepipe_gles::desktop;
use tilepipe_glsl::{DesktopState, Version};
use tilepipe_text::hint::suggest;

use super::fixed_state::FixedState;
use super::probe::Prober;
use super::sections::{Sections, ShaderSource};
use super::vertex_data::VertexData;
use super::{raw, require, texture};
use crate::outcome::{Result, at_line};
use crate::value::{Value, floats, integers, numeric_type};

/// Where `draw rect` puts its corners and its texture coordinates.
const RECT_LOCATIONS: [(&str, u32); 4] =
    [("piglit_vertex", 0), ("piglit_texcoord", 1), ("gl_Vertex", 0), ("gl_MultiTexCoord0", 1)];

const NOT_ACTIVE: &str = "it is not declared, or no code uses it";

pub struct Script<'a> {
    gl: &'a Gl,
    language: Version,
    shaders: Vec<Shader>,
    /// The program, or its info log.
    program: Result<Program>,
    /// The state that is compiled into `program`.
    linked_with: DesktopState,
    link_error_expected: bool,
    /// Every uniform set so far, to be set again after a new link.
    uniforms: Vec<(&'a str, Value)>,
    vertex_data: VertexData<'a>,
    fixed: FixedState,
    prober: Prober,
    /// What `clear` clears.
    clear_mask: u32,
}

impl<'a> Script<'a> {
    pub fn new(gl: &'a Gl, sections: &Sections<'a>, language: Version) -> Result<Self> {
        let shaders = sections.shaders.iter().map(|source| compile(gl, source, language));
        let shaders = shaders.collect::<Result<Vec<_>>>()?;
        let program = link(gl, &shaders, language);
        let vertex_data = VertexData::parse(&sections.vertex_data)?;
        if let Ok(program) = program {
            vertex_data.check_names(gl, program)?;
        }
        Ok(Self {
            gl,
            language,
            program,
            shaders,
            linked_with: require::initial_state(),
            link_error_expected: false,
            uniforms: Vec::new(),
            vertex_data,
            fixed: FixedState::default(),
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
        if matches!(words, ["draw" | "clear" | "gl", ..]) {
            self.prober.forget_pixels();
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
            ["draw", "rect", ref rest @ ..] => self.draw_rect(rest)?,
            ["draw", "arrays", mode, ref range @ ..] => {
                let ([first, count], program) = (integers(range)?, self.prepare_draw()?);
                if count < 1 {
                    return Err("a draw needs at least one vertex".into());
                }
                let arrays = self.vertex_data.arrays(gl, program, first.saturating_add(count))?;
                gl.draw_once(&arrays, raw::enumerant(mode)?, first, count)?;
            }
            ["probe" | "relative" | "tolerance", ..] => self.prober.execute(gl, words)?,
            ["texture", ref rest @ ..] => texture::create(gl, rest)?,
            ["texparameter", target, name, value] => {
                texture::set_parameter(gl, target, name, value)?
            }
            ["gl", function, ref arguments @ ..] => raw::call(gl, function, arguments)?,
            _ if self.fixed.execute(words, gl.size())? => {
                if self.language.is_es() {
                    return Err(format!("OpenGL ES has no `{}`", words.join(" ")));
                }
            }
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
        } else if self.gl.uniform(program, name).is_none() {
            let active = self.gl.uniforms(program);
            let hint = suggest(name, active.iter().map(|(name, _)| name.as_str()), NOT_ACTIVE);
            return Err(format!("the program has no active uniform `{name}`; {hint}"));
        }
        value.set(self.gl, program, name);
        self.uniforms.push((name, value));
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

    /// Brings the program up to date with desktop OpenGL's state.
    fn prepare_draw(&mut self) -> Result<Program> {
        if self.language.is_es() {
            return self.program();
        }
        if self.linked_with != self.fixed.compiled {
            self.linked_with = self.fixed.compiled;
            desktop::enable(self.linked_with);
            self.program = link(self.gl, &self.shaders, self.language);
            for (name, value) in &self.uniforms {
                value.set(self.gl, self.program()?, name);
            }
        }
        let program = self.program()?;
        self.fixed.apply(self.gl, program);
        Ok(program)
    }

    fn draw_rect(&mut self, words: &[&str]) -> Result {
        let (in_pixels, words) = flag(words, "ortho");
        let (textured, words) = flag(words, "tex");
        let mut rect = floats(words)?;
        if in_pixels {
            let ([x, y, w, h], [width, height]) = (rect, self.gl.size().map(|size| size as f32));
            rect =
                [2.0 * x / width - 1.0, 2.0 * y / height - 1.0, 2.0 * w / width, 2.0 * h / height];
        }
        let mut arrays = vec![corners(0, rect)];
        if textured {
            arrays.push(corners(1, floats(&words[4..])?));
        }
        self.prepare_draw()?;
        self.gl.draw_once(&arrays, glow::TRIANGLE_STRIP, 0, 4)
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

fn corners(location: u32, [x, y, width, height]: [f32; 4]) -> Array {
    let (right, top) = (x + width, y + height);
    Array { location, components: 2, values: vec![x, y, right, y, x, top, right, top] }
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
        _ => &source.text,
    };
    let shader = gl.compile(source.stage, text);
    at_line(source.line, shader.map_err(|log| format!("this shader does not compile:\n{log}")))
}

fn link(gl: &Gl, shaders: &[Shader], language: Version) -> Result<Program> {
    gl.link(shaders, if language.is_es() { &RECT_LOCATIONS[..2] } else { &RECT_LOCATIONS })
}
