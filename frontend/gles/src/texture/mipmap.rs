//! Making the levels after the base, on command or whenever the base changes.

use tilepipe_pipe::{TextureDesc, fixed};

use super::{ImageKey, TexTarget, TexelFormat, Texture, levels::Levels};
use crate::{
    Context,
    device::Driver,
    error::{BAD_TARGET, Result, invalid_operation},
    resource::Surface,
};

/// Makes the levels after `home` on the host, since a driver neither filters into blocks nor
/// knows of a curve that only samples have.
fn fill_on_host(driver: &mut Driver, format: TexelFormat, home: &Surface, shape: TextureDesc) {
    let shape = TextureDesc { format: format.sampled().decoded(), ..shape };
    let bytes = shape.format.bytes();
    let mut finer: Vec<_> =
        (0..shape.layers).map(|layer| driver.read_decoded(&home.slice(layer))).collect();
    for level in 1..shape.levels {
        let (columns, [width, height, layers]) =
            (shape.level_size(level - 1)[0], shape.level_size(level));
        let fetch = |[x, y, z]: [u32; 3]| &finer[z as usize][(y * columns + x) as usize * bytes..];
        let slice = |layer| {
            let mut texels = vec![0; shape.image_bytes(level)];
            for (texel, at) in texels.chunks_exact_mut(bytes).zip(0..) {
                fixed::downsample(&shape, level, [at % width, at / width, layer], fetch, texel);
            }
            texels
        };
        finer = (0..layers).map(slice).collect();
        for (layer, texels) in (0..).zip(&finer) {
            let stored = format.encoded(texels.into(), [width as usize, height as usize]);
            let to = home.further(level, layer);
            driver.pipe.write_texture(to.image(), to.rect(), &stored);
        }
    }
}

impl Texture {
    fn has_whole_base(&self) -> bool {
        self.base().is_some_and(|(base, levels)| self.is_complete(base, levels.first_alone()))
    }

    fn generate_mipmap(&mut self, driver: &mut Driver) -> Result {
        if !self.has_whole_base() {
            return invalid_operation("the cube map's faces differ, or are empty")
                .unless(self.faces() == 1);
        }
        self.leave_siblings(driver)?;
        let Some((base, levels @ Levels { count: 2.., .. })) = self.base() else { return Ok(()) };
        let base = base.clone();
        let (home, _) = self.gather(driver, &base, levels.first_alone(), levels.count)?;
        self.settle(levels, base.format, base.size, &home);
        self.gathered = Some((levels, home.clone()));
        driver.distrust_bindings();
        let shape = self.shape(base.format, base.size, levels.count);
        if shape.format.is_compressed() || base.format.sampled() != shape.format {
            fill_on_host(driver, base.format, &home, shape);
            return Ok(());
        }
        if (home.level, home.storage.desc.levels) == (0, levels.count) {
            driver.pipe.generate_mipmap(home.storage.id);
            return Ok(());
        }
        // A driver fills every level of a texture, and the others must keep their contents.
        let apart = driver.create_texture(shape)?;
        driver.copy_slices(&apart, &home, shape.layers);
        driver.pipe.generate_mipmap(apart.storage.id);
        for step in 1..levels.count {
            let layers = shape.level_size(step)[2];
            driver.copy_slices(&home.further(step, 0), &apart.further(step, 0), layers);
        }
        Ok(())
    }
}

impl Context {
    fn can_make_levels_of(&self, format: TexelFormat) -> bool {
        if self.is_desktop() {
            return !format.stored.has_stencil();
        }
        format.is_written_color()
            && format.stored.info().is_filterable
            && (!format.is_sized || self.can_draw_to(format))
    }

    pub(crate) fn generate_mipmap(&mut self, target: u32) -> Result {
        let target = self.bind_point(target)?;
        BAD_TARGET.unless(target != TexTarget::Rectangle)?;
        let mut driver = self.device.lock()?;
        let mut texture = self.units.on_active(target).lock();
        match texture.base_format() {
            Some(format) => {
                invalid_operation("the base level's format cannot be filtered and drawn to")
                    .unless(self.can_make_levels_of(format))?
            }
            None => invalid_operation("the base level has not been defined")
                .unless(!self.has_es3() || self.is_desktop())?,
        }
        self.resolve_for_use(&mut driver, texture.surfaces());
        texture.generate_mipmap(&mut driver)
    }

    /// Does what `GL_GENERATE_MIPMAP` asks for, after an image has been written. A cube map waits
    /// for all its faces.
    pub(super) fn renew_mipmap(
        &self,
        driver: &mut Driver,
        target: TexTarget,
        written: ImageKey,
    ) -> Result {
        let mut texture = self.units.on_active(target).lock();
        let is_due = texture.generates_mipmap
            && target != TexTarget::Rectangle
            && u32::from(written.level) == texture.base_level
            && texture.has_whole_base();
        if !is_due {
            return Ok(());
        }
        self.resolve_for_use(driver, texture.surfaces());
        texture.generate_mipmap(driver)
    }
}
