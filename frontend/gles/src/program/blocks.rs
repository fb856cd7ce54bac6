//! Uniform blocks: their layout, and their binding points.

use std::sync::Arc;

use tilepipe_glsl::BlockMember;

use super::{
    Executable,
    variables::{NO_SUCH_VARIABLE, type_name, uniform},
};
use crate::{
    Context,
    abi::{In, Out},
    buffer::UNIFORM_BINDINGS,
    draw::Dirty,
    error::{BAD_PARAMETER, Result, invalid_value, unsigned},
    gl,
};

impl Executable {
    /// The uniform with this index, if it is in a block.
    pub(super) fn block_member(&self, index: usize) -> Option<&BlockMember> {
        self.block_members.get(index.checked_sub(self.uniforms.len())?)
    }

    fn uniform_index(&self, name: &[u8]) -> Option<usize> {
        let loose = self.uniforms.iter().map(|it| (&it.name, it.array_len));
        let members = self.block_members.iter().map(|it| (&it.name, it.array_len));
        loose.chain(members).position(|(own, array_len)| {
            let rest = name.strip_prefix(own.as_bytes());
            rest.is_some_and(|rest| rest.is_empty() || rest == b"[0]" && array_len.is_some())
        })
    }

    fn uniform_property(&self, index: usize, name: u32) -> Result<i32> {
        let variable = uniform(self, index).ok_or(NO_SUCH_VARIABLE)?;
        let member = self.block_member(index);
        let in_block = |field: fn(&BlockMember) -> u32| member.map_or(-1, |it| field(it) as i32);
        Ok(match name {
            gl::UNIFORM_TYPE => type_name(variable.ty) as i32,
            gl::UNIFORM_SIZE => variable.size as i32,
            gl::UNIFORM_NAME_LENGTH => variable.name.len() as i32 + 1,
            gl::UNIFORM_BLOCK_INDEX => in_block(|it| it.block as u32),
            gl::UNIFORM_OFFSET => in_block(|it| it.offset),
            gl::UNIFORM_ARRAY_STRIDE => in_block(|it| it.array_stride),
            gl::UNIFORM_MATRIX_STRIDE => in_block(|it| it.matrix_stride),
            gl::UNIFORM_IS_ROW_MAJOR => member.is_some_and(|it| it.row_major).into(),
            _ => return Err(BAD_PARAMETER),
        })
    }
}

impl Context {
    /// A program that has a block of this index.
    fn with_block(&self, program: u32, index: u32) -> Result<Arc<Executable>> {
        let executable = self.shared.programs.lock().executable_if_linked(program)?;
        (executable.filter(|it| (index as usize) < it.blocks.len()))
            .ok_or(invalid_value("no active uniform block has that index"))
    }

    pub(crate) fn get_uniform_indices(
        &mut self,
        program: u32,
        count: i32,
        names: In<In<u8>>,
        out: Out<u32>,
    ) -> Result {
        let executable = self.shared.programs.lock().executable_if_linked(program)?;
        let find = |name: In<u8>| executable.as_ref()?.uniform_index(name.terminated());
        let indices = names.take(unsigned(count)?).map(find);
        out.fill(indices.map(|index| index.map_or(gl::INVALID_INDEX, |index| index as u32)));
        Ok(())
    }

    pub(crate) fn get_active_uniformsiv(
        &mut self,
        program: u32,
        count: i32,
        indices: In<u32>,
        name: u32,
        out: Out<i32>,
    ) -> Result {
        let executable = self.shared.programs.lock().executable_if_linked(program)?;
        BAD_PARAMETER.unless((gl::UNIFORM_TYPE..=gl::UNIFORM_IS_ROW_MAJOR).contains(&name))?;
        let values = indices.take(unsigned(count)?).map(|index| {
            executable.as_ref().ok_or(NO_SUCH_VARIABLE)?.uniform_property(index as usize, name)
        });
        // Nothing is written unless all is well.
        out.copy_from(&values.collect::<Result<Vec<_>>>()?);
        Ok(())
    }

    pub(crate) fn get_uniform_block_index(&mut self, program: u32, name: In<u8>) -> u32 {
        let executable = self.shared.programs.lock().executable_if_linked(program);
        let executable = executable.map_err(|error| self.record("glGetUniformBlockIndex", error));
        // An array's own name means its first element.
        let is_named = |own: &str| {
            matches!(own.as_bytes().strip_prefix(name.terminated()), Some(b"" | b"[0]"))
        };
        let find = |it: Arc<Executable>| it.blocks.iter().position(|block| is_named(&block.name));
        executable.ok().flatten().and_then(find).map_or(gl::INVALID_INDEX, |index| index as u32)
    }

    pub(crate) fn get_active_uniform_block_name(
        &mut self,
        program: u32,
        index: u32,
        capacity: i32,
        length: Out<i32>,
        out: Out<u8>,
    ) -> Result {
        let block = &self.with_block(program, index)?.blocks[index as usize];
        out.set_string(block.name.as_bytes(), unsigned(capacity)?, length);
        Ok(())
    }

    pub(crate) fn get_active_uniform_blockiv(
        &mut self,
        program: u32,
        index: u32,
        name: u32,
        out: Out<i32>,
    ) -> Result {
        let (executable, index) = (self.with_block(program, index)?, index as usize);
        let block = &executable.blocks[index];
        out.set(match name {
            gl::UNIFORM_BLOCK_BINDING => executable.values.lock().block_bindings[index].into(),
            gl::UNIFORM_BLOCK_DATA_SIZE => block.size as i32,
            gl::UNIFORM_BLOCK_NAME_LENGTH => block.name.len() as i32 + 1,
            gl::UNIFORM_BLOCK_ACTIVE_UNIFORMS => block.members.len() as i32,
            gl::UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER => block.in_vertex.into(),
            gl::UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER => block.in_fragment.into(),
            gl::UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES => {
                let first = executable.uniforms.len();
                out.fill(block.members.clone().map(|member| (first + member) as i32));
                return Ok(());
            }
            _ => return Err(BAD_PARAMETER),
        });
        Ok(())
    }

    pub(crate) fn uniform_block_binding(&mut self, program: u32, index: u32, point: u32) -> Result {
        let executable = self.with_block(program, index)?;
        invalid_value("the binding point is not below GL_MAX_UNIFORM_BUFFER_BINDINGS")
            .unless((point as usize) < UNIFORM_BINDINGS)?;
        executable.values.lock().block_bindings[index as usize] = point as u8;
        self.dirty |= Dirty::UNIFORM_BUFFERS;
        Ok(())
    }
}
