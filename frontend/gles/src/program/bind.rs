//! Hands a driver the textures and constants of the executable that a draw runs.

use tilepipe_glsl::SamplerKind;
use tilepipe_pipe::{Binding, TextureKind};

use super::Executable;
use crate::{Context, device::Driver, draw::Dirty, error::Result, texture::TexTarget};

/// The binding of a texture unit that a sampler reads.
pub(crate) fn sampled_target(kind: SamplerKind) -> TexTarget {
    match kind {
        SamplerKind::D1 | SamplerKind::Shadow1D => TexTarget::D1,
        SamplerKind::Rect | SamplerKind::ShadowRect => TexTarget::Rectangle,
        _ => TextureKind::of(kind.target()).into(),
    }
}

impl Context {
    pub(crate) fn bind_textures(&self, driver: &mut Driver, executable: &Executable) -> Result {
        let values = executable.values.lock();
        executable.check_units(&values)?;
        self.units.has_copies.set(false);
        for (slot, (&kind, unit)) in executable.samplers.iter().zip(values.units).enumerate() {
            // Code that was not optimised may still sample an inactive one, so none is left stale.
            let view = match kind {
                Some(kind) => {
                    self.unit_view(driver, (unit.into(), sampled_target(kind)), kind.declaration())?
                }
                None if executable.feeds.rectangle_sampler == Some(slot) => self.pixel_view(),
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
            executable.depth_range.set(&mut values, self.state.depth_range);
        }
        if dirty.intersects(Dirty::BUILT_INS | Dirty::PROGRAM) && self.is_desktop() {
            executable.feeds.read_state(self, &mut values);
        }
        let other_program = driver.constants_of.replace(executable.id) != Some(executable.id);
        if std::mem::take(&mut values.changed) || other_program {
            driver.pipe.set_constants(&values.constants);
        }
    }
}
