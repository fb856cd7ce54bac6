//! Shaders, programs and uniforms.

use glow::{HasContext, Program, Shader, UniformLocation};
use tilepipe_ir::Stage;

use crate::{Gl, Result};

impl Gl {
    /// The error is the info log.
    pub fn compile(&self, stage: Stage, source: &str) -> Result<Shader> {
        let gl = &self.context;
        let kind = match stage {
            Stage::Vertex => glow::VERTEX_SHADER,
            Stage::Fragment => glow::FRAGMENT_SHADER,
        };
        // SAFETY: see the crate's documentation.
        unsafe {
            let shader = gl.create_shader(kind)?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            let compiled = gl.get_shader_compile_status(shader).then_some(shader);
            compiled.ok_or_else(|| gl.get_shader_info_log(shader).trim_end().to_owned())
        }
    }

    /// Links a program with its attributes at these locations, and uses it. The error is the info
    /// log.
    pub fn link(&self, shaders: &[Shader], locations: &[(&str, u32)]) -> Result<Program> {
        // SAFETY: see the crate's documentation.
        let program = unsafe {
            let program = self.context.create_program()?;
            shaders.iter().for_each(|&shader| self.context.attach_shader(program, shader));
            program
        };
        self.check_error().map_err(|_| "a program has one shader for each stage")?;
        self.link_attached(program, locations.iter().copied())
    }

    /// Compiles, links and uses a program. Its `attributes` get the locations from 0 on.
    pub fn program(&self, vertex: &str, fragment: &str, attributes: &[&str]) -> Result<Program> {
        // SAFETY: see the crate's documentation.
        unsafe {
            let program = self.context.create_program()?;
            for (stage, source) in [(Stage::Vertex, vertex), (Stage::Fragment, fragment)] {
                let shader = self.compile(stage, source)?;
                self.context.attach_shader(program, shader);
                self.context.delete_shader(shader);
            }
            self.link_attached(program, attributes.iter().copied().zip(0..))
        }
    }

    fn link_attached<'a>(
        &self,
        program: Program,
        locations: impl Iterator<Item = (&'a str, u32)>,
    ) -> Result<Program> {
        let gl = &self.context;
        // SAFETY: see the crate's documentation.
        unsafe {
            locations.for_each(|(name, location)| gl.bind_attrib_location(program, location, name));
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(gl.get_program_info_log(program).trim_end().to_owned());
            }
            gl.use_program(Some(program));
        }
        Ok(program)
    }

    /// Links a program again, so that transform feedback captures these outputs: into one buffer,
    /// or into one each, as `mode` says.
    pub fn capture_outputs(&self, program: Program, names: &[&str], mode: u32) -> Result {
        if names.iter().any(|name| name.contains('\0')) {
            return Err("a name has a null character".into());
        }
        // SAFETY: see the crate's documentation.
        unsafe { self.context.transform_feedback_varyings(program, names, mode) };
        self.link_attached(program, std::iter::empty()).map(drop)
    }

    /// Uses a program again.
    pub fn use_program(&self, program: Program) {
        // SAFETY: see the crate's documentation.
        unsafe { self.context.use_program(Some(program)) }
    }

    /// The location of an attribute, if it is active.
    pub fn attribute(&self, program: Program, name: &str) -> Option<u32> {
        if name.contains('\0') {
            return None;
        }
        // SAFETY: see the crate's documentation.
        unsafe { self.context.get_attrib_location(program, name) }
    }

    /// The names and lengths of the active uniforms; an array's name has no `[0]`.
    pub fn uniforms(&self, program: Program) -> Vec<(String, i32)> {
        let gl = &self.context;
        // SAFETY: see the crate's documentation.
        let all = unsafe {
            let count = gl.get_active_uniforms(program);
            (0..count).filter_map(|index| gl.get_active_uniform(program, index))
        };
        all.map(|active| (active.name.trim_end_matches("[0]").to_owned(), active.size)).collect()
    }

    /// The location of a uniform, if it is active.
    pub fn uniform(&self, program: Program, name: &str) -> Option<UniformLocation> {
        if name.contains('\0') {
            return None;
        }
        // SAFETY: see the crate's documentation.
        unsafe { self.context.get_uniform_location(program, name) }
    }

    /// Sets a uniform of the program in use, or an array of them, from so many rows each.
    pub fn set_ints(&self, location: Option<UniformLocation>, rows: u8, values: &[i32]) {
        let (gl, at) = (&self.context, location.as_ref());
        // SAFETY: see the crate's documentation; glow counts the elements from the slice's length.
        unsafe {
            match rows {
                1 => gl.uniform_1_i32_slice(at, values),
                2 => gl.uniform_2_i32_slice(at, values),
                3 => gl.uniform_3_i32_slice(at, values),
                _ => gl.uniform_4_i32_slice(at, values),
            }
        }
    }

    /// The same for unsigned integers.
    pub fn set_uints(&self, location: Option<UniformLocation>, rows: u8, values: &[u32]) {
        let (gl, at) = (&self.context, location.as_ref());
        // SAFETY: see the crate's documentation; glow counts the elements from the slice's length.
        unsafe {
            match rows {
                1 => gl.uniform_1_u32_slice(at, values),
                2 => gl.uniform_2_u32_slice(at, values),
                3 => gl.uniform_3_u32_slice(at, values),
                _ => gl.uniform_4_u32_slice(at, values),
            }
        }
    }

    /// The same for floats, in a `shape` of columns and rows. Matrices are by columns.
    pub fn set_floats(&self, location: Option<UniformLocation>, shape: [u8; 2], values: &[f32]) {
        let (gl, at) = (&self.context, location.as_ref());
        // SAFETY: see the crate's documentation; glow counts the elements from the slice's length.
        unsafe {
            match shape {
                [1, 1] => gl.uniform_1_f32_slice(at, values),
                [1, 2] => gl.uniform_2_f32_slice(at, values),
                [1, 3] => gl.uniform_3_f32_slice(at, values),
                [1, _] => gl.uniform_4_f32_slice(at, values),
                [2, 2] => gl.uniform_matrix_2_f32_slice(at, false, values),
                [2, 3] => gl.uniform_matrix_2x3_f32_slice(at, false, values),
                [2, _] => gl.uniform_matrix_2x4_f32_slice(at, false, values),
                [3, 2] => gl.uniform_matrix_3x2_f32_slice(at, false, values),
                [3, 3] => gl.uniform_matrix_3_f32_slice(at, false, values),
                [3, _] => gl.uniform_matrix_3x4_f32_slice(at, false, values),
                [_, 2] => gl.uniform_matrix_4x2_f32_slice(at, false, values),
                [_, 3] => gl.uniform_matrix_4x3_f32_slice(at, false, values),
                _ => gl.uniform_matrix_4_f32_slice(at, false, values),
            }
        }
    }

    /// The same for `vec4`s.
    pub fn set_vec4(&self, location: Option<UniformLocation>, values: &[[f32; 4]]) {
        self.set_floats(location, [1, 4], values.as_flattened());
    }
}
