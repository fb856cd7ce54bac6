//! The commands of ARB_shader_objects that take a shader or a program alike.

use crate::{
    Context,
    abi::Out,
    error::{BAD_PARAMETER, Result},
    gl,
};

impl Context {
    fn names_program(&self, handle: u32) -> Result<bool> {
        let mut objects = self.shared.programs.lock();
        objects.object(handle)?;
        Ok(objects.program(handle).is_ok())
    }

    pub(crate) fn delete_object(&mut self, handle: u32) -> Result {
        match handle == 0 || self.names_program(handle)? {
            true => self.delete_program(handle),
            false => self.delete_shader(handle),
        }
    }

    pub(crate) fn get_handle(&mut self, name: u32) -> Result<u32> {
        BAD_PARAMETER.unless(name == gl::PROGRAM_OBJECT_ARB)?;
        Ok(self.program.as_ref().map_or(0, |program| program.name))
    }

    fn object_parameter(&self, handle: u32, name: u32) -> Result<i32> {
        match (self.names_program(handle)?, name) {
            (true, gl::OBJECT_TYPE_ARB) => Ok(gl::PROGRAM_OBJECT_ARB as i32),
            (false, gl::OBJECT_TYPE_ARB) => Ok(gl::SHADER_OBJECT_ARB as i32),
            (true, _) => self.program_parameter(handle, name),
            (false, _) => self.shader_parameter(handle, name),
        }
    }

    pub(crate) fn get_object_parameteriv(
        &mut self,
        handle: u32,
        name: u32,
        out: Out<i32>,
    ) -> Result {
        self.object_parameter(handle, name).map(|value| out.set(value))
    }

    pub(crate) fn get_object_parameterfv(
        &mut self,
        handle: u32,
        name: u32,
        out: Out<f32>,
    ) -> Result {
        self.object_parameter(handle, name).map(|value| out.set(value as f32))
    }

    pub(crate) fn get_attached_objects(
        &mut self,
        program: u32,
        capacity: i32,
        count: Out<i32>,
        out: Out<u32>,
    ) -> Result {
        self.get_attached_shaders(program, capacity, count, out)
    }
}
