//! What a program reads besides textures: attributes and uniforms.

use tilepipe_pipe::{Attribute, Binding, BufferRange, Draw};

use super::{
    Dirty,
    client_arrays::{ClientArrays, vertex_range},
};
use crate::{Context, device::Driver, error::Result, program::Executable};

/// What holds while the attributes and the program stay as they are.
#[derive(Default)]
pub(super) struct Inputs {
    pub client_arrays: ClientArrays,
    /// Kept from draw to draw, to save allocating it.
    scratch: Vec<u8>,
}

impl Inputs {
    /// A draw of at least one vertex, with what it needs of the application's arrays; `None` if
    /// all its indices turn out to be restarts.
    #[inline]
    pub fn complete<'a>(
        &'a mut self,
        driver: &mut Driver,
        draw: Draw<'a>,
    ) -> Result<Option<Draw<'a>>> {
        if self.client_arrays.is_empty() {
            return Ok(Some(draw));
        }
        let Some(vertices) = vertex_range(driver, &draw)? else { return Ok(None) };
        let first_user_vertex = vertices.start as u32;
        let user_vertices =
            self.client_arrays.bind(driver, vertices, draw.instances, &mut self.scratch)?;
        Ok(Some(Draw { user_vertices, first_user_vertex, ..draw }))
    }
}

impl Context {
    /// Binds the attributes that need no copy, and returns the others.
    pub(super) fn bind_attributes(
        &self,
        driver: &mut Driver,
        executable: &Executable,
    ) -> Result<ClientArrays> {
        let mut client_arrays = ClientArrays::default();
        for &location in &executable.inputs {
            let array = &self.arrays.objects.current.attributes[usize::from(location)];
            let attribute = match &array.buffer {
                _ if !array.enabled => {
                    Attribute::Constant(self.arrays.values[usize::from(location)].bits)
                }
                Some(buffer) => match buffer.lock().source()? {
                    None => Attribute::default(),
                    buffer => Attribute::Array {
                        buffer,
                        offset: array.pointer.address().try_into().unwrap_or(u32::MAX),
                        stride: array.step(),
                        format: array.format,
                        divisor: array.divisor,
                    },
                },
                None if array.pointer.is_null() => Attribute::default(),
                None => {
                    client_arrays.add(location, array);
                    continue;
                }
            };
            driver.bind(Binding::Attribute(location, attribute));
        }
        Ok(client_arrays)
    }

    /// What a block's buffer lacks reads as zero.
    pub(super) fn bind_uniform_buffers(
        &self,
        driver: &mut Driver,
        executable: &Executable,
    ) -> Result {
        for (index, block) in executable.blocks.iter().enumerate() {
            let point = executable.values.lock().block_bindings[index];
            let range = self.buffers.uniform_ranges[usize::from(point)].range()?;
            let read = range.map(|it| BufferRange { size: it.size.min(block.size as usize), ..it });
            driver.bind(Binding::UniformBuffer(block.slot as u8 - 1, read));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn bind_constants(
        &self,
        driver: &mut Driver,
        executable: &Executable,
        dirty: Dirty,
    ) {
        let mut values = executable.values.lock();
        if dirty.intersects(Dirty::VIEWPORT | Dirty::PROGRAM) {
            executable.set_depth_range(&mut values, self.state.depth_range);
        }
        let other_program = driver.constants_of.replace(executable.id) != Some(executable.id);
        if std::mem::take(&mut values.changed) || other_program {
            driver.pipe.set_constants(&values.constants);
        }
    }
}
