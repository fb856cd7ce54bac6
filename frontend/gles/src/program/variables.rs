//! Questions about a linked program's attributes, uniforms, outputs and captured varyings.
#![expect(clippy::too_many_arguments, reason = "GL's signatures")]

use tilepipe_glsl::{Numeric, SamplerKind, Scalar, UniformType};

use super::{Executable, executable::split_index};
use crate::{
    Context,
    abi::{In, Out},
    error::{Error, Result, invalid_value, unsigned},
    gl,
};

pub(super) const NO_SUCH_VARIABLE: Error = invalid_value("no active variable has that index");

/// A variable as `glGetActive*` describes it.
pub(super) struct Variable {
    pub name: String,
    pub size: u32,
    pub ty: UniformType,
}

pub(super) type Lookup = fn(&Executable, usize) -> Option<Variable>;

pub(super) fn attribute(executable: &Executable, index: usize) -> Option<Variable> {
    const INT: Numeric = Numeric { scalar: Scalar::Int, columns: 1, rows: 1 };
    let declared = executable.attributes.iter().map(|attribute| (&attribute.name, attribute.ty));
    let built_in = executable.built_in_attributes.iter().map(|name| (name, INT));
    let (name, ty) = declared.chain(built_in).nth(index)?;
    Some(Variable { name: name.clone(), size: 1, ty: UniformType::Numeric(ty) })
}

pub(super) fn uniform(executable: &Executable, index: usize) -> Option<Variable> {
    let (name, array_len, ty) = match executable.uniforms.get(index) {
        Some(uniform) => (&uniform.name, uniform.array_len, uniform.ty),
        None => {
            let member = executable.block_member(index)?;
            (&member.name, member.array_len, UniformType::Numeric(member.ty))
        }
    };
    let name = name.clone() + if array_len.is_some() { "[0]" } else { "" };
    Some(Variable { name, size: array_len.unwrap_or(1), ty })
}

pub(super) fn captured_varying(executable: &Executable, index: usize) -> Option<Variable> {
    let varying = executable.feedback.as_ref()?.varyings.get(index)?;
    let ty = UniformType::Numeric(varying.ty);
    Some(Variable { name: varying.name.clone(), size: varying.size, ty })
}

fn numeric_name(Numeric { scalar, columns, rows }: Numeric) -> u32 {
    const FLOATS: [[u32; 4]; 4] = [
        [gl::FLOAT, gl::FLOAT_VEC2, gl::FLOAT_VEC3, gl::FLOAT_VEC4],
        [gl::NONE, gl::FLOAT_MAT2, gl::FLOAT_MAT2x3, gl::FLOAT_MAT2x4],
        [gl::NONE, gl::FLOAT_MAT3x2, gl::FLOAT_MAT3, gl::FLOAT_MAT3x4],
        [gl::NONE, gl::FLOAT_MAT4x2, gl::FLOAT_MAT4x3, gl::FLOAT_MAT4],
    ];
    const UNSIGNED: [u32; 4] =
        [gl::UNSIGNED_INT, gl::UNSIGNED_INT_VEC2, gl::UNSIGNED_INT_VEC3, gl::UNSIGNED_INT_VEC4];
    let by_rows = match scalar {
        Scalar::Float => FLOATS[usize::from(columns) - 1],
        Scalar::Int => [gl::INT, gl::INT_VEC2, gl::INT_VEC3, gl::INT_VEC4],
        Scalar::Uint => UNSIGNED,
        Scalar::Bool => [gl::BOOL, gl::BOOL_VEC2, gl::BOOL_VEC3, gl::BOOL_VEC4],
    };
    by_rows[usize::from(rows) - 1]
}

fn sampler_name(kind: SamplerKind) -> u32 {
    match kind {
        SamplerKind::D1 => gl::SAMPLER_1D,
        SamplerKind::D2 => gl::SAMPLER_2D,
        SamplerKind::Rect => gl::SAMPLER_2D_RECT_ARB,
        SamplerKind::D3 => gl::SAMPLER_3D,
        SamplerKind::Cube => gl::SAMPLER_CUBE,
        SamplerKind::D2Array => gl::SAMPLER_2D_ARRAY,
        SamplerKind::Shadow1D => gl::SAMPLER_1D_SHADOW,
        SamplerKind::Shadow2D => gl::SAMPLER_2D_SHADOW,
        SamplerKind::ShadowRect => gl::SAMPLER_2D_RECT_SHADOW_ARB,
        SamplerKind::ShadowCube => gl::SAMPLER_CUBE_SHADOW,
        SamplerKind::Shadow2DArray => gl::SAMPLER_2D_ARRAY_SHADOW,
        SamplerKind::IntD2 => gl::INT_SAMPLER_2D,
        SamplerKind::IntD3 => gl::INT_SAMPLER_3D,
        SamplerKind::IntCube => gl::INT_SAMPLER_CUBE,
        SamplerKind::IntD2Array => gl::INT_SAMPLER_2D_ARRAY,
        SamplerKind::UintD2 => gl::UNSIGNED_INT_SAMPLER_2D,
        SamplerKind::UintD3 => gl::UNSIGNED_INT_SAMPLER_3D,
        SamplerKind::UintCube => gl::UNSIGNED_INT_SAMPLER_CUBE,
        SamplerKind::UintD2Array => gl::UNSIGNED_INT_SAMPLER_2D_ARRAY,
    }
}

pub(super) fn type_name(ty: UniformType) -> u32 {
    match ty {
        UniformType::Numeric(numeric) => numeric_name(numeric),
        UniformType::Sampler(kind) => sampler_name(kind),
    }
}

/// The colour target of an output, or of an element as in `colors[1]`.
fn output_location(executable: &Executable, name: &str) -> Option<usize> {
    let (name, index) = split_index(name).map_or((name, None), |(it, index)| (it, Some(index)));
    let output = executable.outputs.iter().find(|output| output.name == name)?;
    let exists = index.is_none_or(|index| index < output.array_len.unwrap_or(0));
    exists.then(|| (output.location + index.unwrap_or(0)) as usize)
}

impl Context {
    fn get_active(
        &self,
        program: u32,
        (lookup, index): (Lookup, u32),
        capacity: i32,
        (length, size, ty, name): (Out<i32>, Out<i32>, Out<u32>, Out<u8>),
    ) -> Result {
        let executable = self.shared.programs.lock().executable_if_linked(program)?;
        let variable = executable.and_then(|executable| lookup(&executable, index as usize));
        let variable = variable.ok_or(NO_SUCH_VARIABLE)?;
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

    pub(crate) fn get_transform_feedback_varying(
        &mut self,
        program: u32,
        index: u32,
        capacity: i32,
        length: Out<i32>,
        size: Out<i32>,
        ty: Out<u32>,
        name: Out<u8>,
    ) -> Result {
        self.get_active(program, (captured_varying, index), capacity, (length, size, ty, name))
    }

    fn get_location(
        &self,
        program: u32,
        name: In<u8>,
        find: impl FnOnce(&Executable, &str) -> Option<usize>,
    ) -> Result<i32> {
        let executable = self.shared.programs.lock().executable(program)?;
        let name = Some(name.terminated()).filter(|name| !name.starts_with(b"gl_"));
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

    pub(crate) fn get_frag_data_location(&mut self, program: u32, name: In<u8>) -> Result<i32> {
        self.get_location(program, name, output_location)
    }
}
