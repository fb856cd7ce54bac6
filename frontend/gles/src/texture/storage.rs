//! `glTexStorage*`: all of a texture's levels at once, and for good.

use super::{TexTarget, levels::Levels};
use crate::{
    Context,
    error::{BAD_TARGET, Result, invalid_enum, invalid_operation, invalid_value},
    gl,
};

impl Context {
    fn tex_storage(&self, target: TexTarget, levels: i32, name: u32, size: [i32; 3]) -> Result {
        let format = self.sized_format(name).or_else(|| self.compressed_format(name));
        let format = format.filter(|_| name != gl::ETC1_RGB8_OES);
        let format =
            format.ok_or(invalid_enum("the internal format is unknown, or has no size"))?;
        invalid_value("the levels or a side are less than 1")
            .unless(levels > 0 && size.iter().all(|&side| side > 0))?;
        let size = self.new_image((target, 0), 0, size, 0)?.1.size;
        invalid_operation("a texture of that size has fewer levels")
            .unless(levels <= target.kind().full_chain(size).into())?;
        self.check_target(target, format, 0)?;
        invalid_operation("texture 0 is bound").unless(self.units.on_active(target).name() != 0)?;
        let mut driver = self.device.lock()?;
        let mut texture = self.texture_to_define(target)?;
        self.resolve_for_use(&mut driver, texture.surfaces());
        let levels = Levels { first: 0, count: levels as u8 };
        let home = driver.create_texture(texture.shape(format, size, levels.count))?;
        texture.empty(&mut driver);
        texture.settle(levels, format, size, &home);
        texture.immutable_levels = Some(levels.count);
        Ok(())
    }

    pub(crate) fn tex_storage_2d(
        &mut self,
        target: u32,
        levels: i32,
        format: u32,
        width: i32,
        height: i32,
    ) -> Result {
        let target = self.bind_point(target)?;
        BAD_TARGET.unless(target.dimensions() == 2)?;
        self.tex_storage(target, levels, format, [width, height, 1])
    }

    pub(crate) fn tex_storage_3d(
        &mut self,
        target: u32,
        levels: i32,
        format: u32,
        width: i32,
        height: i32,
        depth: i32,
    ) -> Result {
        self.tex_storage(self.image_target(3, target)?.0, levels, format, [width, height, depth])
    }
}
