//! Questions about shaders and programs.
#![expect(clippy::too_many_arguments, reason = "GL's signatures")]

use tilepipe_glsl::{Numeric, SamplerKind, Scalar, Stage, UniformType};

use super::{Executable, stage};
use crate::{
    Context,
    abi::{In, Out},
    error::{BAD_PARAMETER, Result, invalid_enum, invalid_value, unsigned},
    gl,
};

/// An attribute or uniform as `glGetActive*` describes it.
struct Variable {
    name: String,
    size: u32,
    ty: UniformType,
}

fn attribute(executable: &Executable, index: usize) -> Option<Variable> {
    let attribute = executable.attributes.get(index)?;
    Some(Variable { name: attribute.name.clone(), size: 1, ty: UniformType::Numeric(attribute.ty) })
}

fn uniform(executable: &Executable, index: usize) -> Option<Variable> {
    let uniform = executable.uniforms.get(index)?;
    let name = uniform.name.clone() + if uniform.array_len.is_some() { "[0]" } else { "" };
    Some(Variable { name, size: uniform.array_len.unwrap_or(1), ty: uniform.ty })
}

type Lookup = fn(&Executable, usize) -> Option<Variable>;

fn type_name(ty: UniformType) -> u32 {
    const FLOATS: [[u32; 4]; 4] = [
        [gl::FLOAT, gl::FLOAT_VEC2, gl::FLOAT_VEC3, gl::FLOAT_VEC4],
        [gl::NONE, gl::FLOAT_MAT2, gl::FLOAT_MAT2x3_NV, gl::FLOAT_MAT2x4_NV],
        [gl::NONE, gl::FLOAT_MAT3x2_NV, gl::FLOAT_MAT3, gl::FLOAT_MAT3x4_NV],
        [gl::NONE, gl::FLOAT_MAT4x2_NV, gl::FLOAT_MAT4x3_NV, gl::FLOAT_MAT4],
    ];
    /// `GL_UNSIGNED_INT_VEC2` and its neighbours are not in OpenGL ES 2.0's registry.
    const UNSIGNED: [u32; 4] = [gl::UNSIGNED_INT, 0x8dc6, 0x8dc7, 0x8dc8];
    match ty {
        UniformType::Numeric(Numeric { scalar, columns, rows }) => {
            (match scalar {
                Scalar::Float => FLOATS[usize::from(columns) - 1],
                Scalar::Int => [gl::INT, gl::INT_VEC2, gl::INT_VEC3, gl::INT_VEC4],
                Scalar::Uint => UNSIGNED,
                Scalar::Bool => [gl::BOOL, gl::BOOL_VEC2, gl::BOOL_VEC3, gl::BOOL_VEC4],
            })[usize::from(rows) - 1]
        }
        UniformType::Sampler(SamplerKind::D1 | SamplerKind::D2) => gl::SAMPLER_2D,
        UniformType::Sampler(SamplerKind::D3) => gl::SAMPLER_3D_OES,
        UniformType::Sampler(SamplerKind::Cube) => gl::SAMPLER_CUBE,
        UniformType::Sampler(SamplerKind::Shadow1D | SamplerKind::Shadow2D) => {
            gl::SAMPLER_2D_SHADOW_EXT
        }
    }
}

/// The room that a log needs: none if it is empty.
fn log_length(log: &str) -> usize {
    if log.is_empty() { 0 } else { log.len() + 1 }
}

impl Context {
    pub(crate) fn get_shaderiv(&mut self, shader: u32, name: u32, out: Out<i32>) -> Result {
        let mut objects = self.shared.programs.lock();
        let it = objects.shader(shader)?;
        out.set(match name {
            gl::SHADER_TYPE if it.stage == Stage::Vertex => gl::VERTEX_SHADER as i32,
            gl::SHADER_TYPE => gl::FRAGMENT_SHADER as i32,
            gl::COMPILE_STATUS => it.unit.is_some().into(),
            gl::SHADER_SOURCE_LENGTH => it.source.as_ref().map_or(0, |text| text.len() + 1) as i32,
            gl::DELETE_STATUS => objects.object(shader)?.deleted.into(),
            gl::INFO_LOG_LENGTH => log_length(&objects.object(shader)?.info_log) as i32,
            _ => return Err(BAD_PARAMETER),
        });
        Ok(())
    }

    pub(crate) fn get_programiv(&mut self, program: u32, name: u32, out: Out<i32>) -> Result {
        let mut objects = self.shared.programs.lock();
        let it = objects.program(program)?;
        let executable = it.executable.as_deref();
        let longest = |lookup: Lookup| {
            let variables = (0..).map_while(|index| lookup(executable?, index));
            variables.map(|variable| variable.name.len() + 1).max().unwrap_or(0)
        };
        out.set(match name {
            gl::LINK_STATUS => executable.is_some().into(),
            gl::VALIDATE_STATUS => it.validated.into(),
            gl::ATTACHED_SHADERS => it.shaders.len(),
            gl::ACTIVE_ATTRIBUTES => executable.map_or(0, |linked| linked.attributes.len()),
            gl::ACTIVE_UNIFORMS => executable.map_or(0, |linked| linked.uniforms.len()),
            gl::ACTIVE_ATTRIBUTE_MAX_LENGTH => longest(attribute),
            gl::ACTIVE_UNIFORM_MAX_LENGTH => longest(uniform),
            gl::DELETE_STATUS => objects.object(program)?.deleted.into(),
            gl::INFO_LOG_LENGTH => log_length(&objects.object(program)?.info_log),
            _ => return Err(BAD_PARAMETER),
        } as i32);
        Ok(())
    }

    pub(crate) fn get_shader_source(
        &mut self,
        shader: u32,
        capacity: i32,
        length: Out<i32>,
        out: Out<u8>,
    ) -> Result {
        let source = self.shared.programs.lock().shader(shader)?.source.clone();
        out.set_string(&source.unwrap_or_default(), unsigned(capacity)?, length);
        Ok(())
    }

    fn get_info_log(&self, name: u32, capacity: i32, length: Out<i32>, out: Out<u8>) -> Result {
        let mut objects = self.shared.programs.lock();
        out.set_string(objects.object(name)?.info_log.as_bytes(), unsigned(capacity)?, length);
        Ok(())
    }

    pub(crate) fn get_shader_info_log(
        &mut self,
        shader: u32,
        capacity: i32,
        length: Out<i32>,
        out: Out<u8>,
    ) -> Result {
        self.shared.programs.lock().shader(shader)?;
        self.get_info_log(shader, capacity, length, out)
    }

    pub(crate) fn get_program_info_log(
        &mut self,
        program: u32,
        capacity: i32,
        length: Out<i32>,
        out: Out<u8>,
    ) -> Result {
        self.shared.programs.lock().program(program)?;
        self.get_info_log(program, capacity, length, out)
    }

    pub(crate) fn get_attached_shaders(
        &mut self,
        program: u32,
        capacity: i32,
        count: Out<i32>,
        out: Out<u32>,
    ) -> Result {
        let mut objects = self.shared.programs.lock();
        let shaders = &objects.program(program)?.shaders;
        let shaders = &shaders[..shaders.len().min(unsigned(capacity)?)];
        out.copy_from(shaders);
        count.set(shaders.len() as i32);
        Ok(())
    }

    /// Every precision is the highest.
    pub(crate) fn get_shader_precision_format(
        &mut self,
        shader_type: u32,
        precision_type: u32,
        range: Out<i32>,
        precision: Out<i32>,
    ) -> Result {
        stage(shader_type)?;
        let (exponents, bits) = match precision_type {
            gl::LOW_FLOAT..=gl::HIGH_FLOAT => ([127, 127], 23),
            gl::LOW_INT..=gl::HIGH_INT => ([31, 30], 0),
            _ => return Err(invalid_enum("unknown precision")),
        };
        range.fill(exponents);
        precision.set(bits);
        Ok(())
    }

    fn get_active(
        &self,
        program: u32,
        (lookup, index): (Lookup, u32),
        capacity: i32,
        (length, size, ty, name): (Out<i32>, Out<i32>, Out<u32>, Out<u8>),
    ) -> Result {
        let executable = self.shared.programs.lock().program(program)?.executable.clone();
        let variable = executable.and_then(|executable| lookup(&executable, index as usize));
        let variable = variable.ok_or(invalid_value("no active variable has that index"))?;
        name.set_string(variable.name.as_bytes(), unsigned(capacity)?, length);
        size.set(variable.size as i32);
        ty.set(type_name(variable.ty));
        Ok(())
    }

    pub(crate) fn get_active_attrib(
        &mut self,
        program: u32,
        index: u32,
        capacity: i32,
        length: Out<i32>,
        size: Out<i32>,
        ty: Out<u32>,
        name: Out<u8>,
    ) -> Result {
        self.get_active(program, (attribute, index), capacity, (length, size, ty, name))
    }

    pub(crate) fn get_active_uniform(
        &mut self,
        program: u32,
        index: u32,
        capacity: i32,
        length: Out<i32>,
        size: Out<i32>,
        ty: Out<u32>,
        name: Out<u8>,
    ) -> Result {
        self.get_active(program, (uniform, index), capacity, (length, size, ty, name))
    }

    fn get_location(
        &self,
        program: u32,
        name: In<u8>,
        find: impl FnOnce(&Executable, &str) -> Option<usize>,
    ) -> Result<i32> {
        let executable = self.shared.programs.lock().executable(program)?;
        let name = Some(name.terminated()).filter(|name| self.language.may_name(name));
        let location = name.and_then(|name| find(&executable, str::from_utf8(name).ok()?));
        Ok(location.map_or(-1, |location| location as i32))
    }

    pub(crate) fn get_attrib_location(&mut self, program: u32, name: In<u8>) -> Result<i32> {
        self.get_location(program, name, |executable, name| {
            Some(
                executable.attributes.iter().find(|attribute| attribute.name == name)?.location
                    as usize,
            )
        })
    }

    pub(crate) fn get_uniform_location(&mut self, program: u32, name: In<u8>) -> Result<i32> {
        self.get_location(program, name, Executable::location)
    }
}
