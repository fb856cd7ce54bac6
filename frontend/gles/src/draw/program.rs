//! The program that a draw runs, and its constants.

use std::sync::Arc;

use tilepipe_pipe::Binding;

use super::{Dirty, Mode};
use crate::{Context, device::Driver, error::Result, program::Executable, vertex_array::Slot};

impl Executable {
    /// Each attribute location that is read, and what feeds it.
    pub(crate) fn input_slots(&self) -> impl Iterator<Item = (u8, Slot)> {
        self.inputs.iter().map(|&location| (location, Slot(location)))
    }
}

impl Context {
    /// What a draw of OpenGL 2.1 runs.
    pub(crate) fn executable_for_draw(&mut self, _mode: Mode) -> Result<Option<Arc<Executable>>> {
        Ok(self.program.as_ref().map(|program| program.executable.clone()))
    }

    pub(crate) fn bind_textures(&self, driver: &mut Driver, executable: &Executable) -> Result {
        let values = executable.values.lock();
        executable.check_units(&values)?;
        self.units.has_copies.set(false);
        for (slot, (kind, unit)) in executable.samplers.iter().zip(values.units).enumerate() {
            // Code that was not optimised may still sample an inactive one, so none is left stale.
            let view = match kind {
                Some(kind) => self.sampler_view(driver, unit.into(), kind.declaration())?,
                None => None,
            };
            driver.bind(Binding::Sampler(slot as u8, view));
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn bind_constants(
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
