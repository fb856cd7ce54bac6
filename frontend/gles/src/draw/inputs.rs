//! What a program reads besides textures: attributes and uniforms.

use tilepipe_pipe::{Attribute, Binding};

use super::{Dirty, client_arrays::ClientArrays};
use crate::{Context, device::Driver, error::Result, program::Executable};

/// What holds while the attributes and the program stay as they are.
#[derive(Default)]
pub(super) struct Inputs {
    pub client_arrays: ClientArrays,
    /// Kept from draw to draw, to save allocating it.
    pub scratch: Vec<u8>,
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
            let array = &self.arrays.current.attributes[usize::from(location)];
            let attribute = match &array.buffer {
                _ if !array.enabled => {
                    Attribute::Constant(self.arrays.values[usize::from(location)].map(f32::to_bits))
                }
                Some(buffer) => match buffer.lock().source()? {
                    None => Attribute::default(),
                    buffer => Attribute::Array {
                        buffer,
                        offset: array.pointer.address().try_into().unwrap_or(u32::MAX),
                        stride: array.step(),
                        format: array.format,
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
