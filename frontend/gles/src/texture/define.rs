//! What the commands that define and fill texture images all check.

use parking_lot::MutexGuard;
use tilepipe_pipe::{Format, Rect};

use super::{ImageKey, TexTarget, TexelFormat, Texture, object::TextureImage};
use crate::{
    Context,
    device::Driver,
    error::{Error, Result, invalid_enum, invalid_operation, invalid_value, unsigned},
};

pub(super) const TOO_LARGE: Error = invalid_value("the image is larger than its level may be");

/// A box of texels within an image.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub origin: [u32; 3],
    pub size: [u32; 3],
}

impl Region {
    pub fn new(origin: [i32; 3], size: [i32; 3]) -> Result<Self> {
        let checked =
            |[x, y, z]: [i32; 3]| Result::<_>::Ok([unsigned(x)?, unsigned(y)?, unsigned(z)?]);
        Ok(Self { origin: checked(origin)?, size: checked(size)? })
    }

    /// Fails if the image is compressed, and an edge of the region lies within a block.
    pub fn check_blocks(self, image: &TextureImage) -> Result {
        let Some(block) = image.format.blocks().map(|blocks| blocks.info().block) else {
            return Ok(());
        };
        let is_whole = [block.width, block.height].into_iter().enumerate().all(|(axis, side)| {
            let (start, end) = (self.origin[axis], self.origin[axis] + self.size[axis]);
            start % side == 0 && (end % side == 0 || end == image.size[axis])
        });
        invalid_operation("the region cuts through a block").unless(is_whole)
    }

    pub fn rect(self) -> Rect {
        Rect { x: self.origin[0], y: self.origin[1], width: self.size[0], height: self.size[1] }
    }
}

impl Context {
    /// Fails unless an image of this target, with such a border, can hold the format.
    pub(super) fn check_target(
        &self,
        target: TexTarget,
        format: TexelFormat,
        border: i32,
    ) -> Result {
        let (takes_depth, takes_blocks) = match target {
            TexTarget::D1 | TexTarget::Rectangle => (true, false),
            TexTarget::D2 => (true, true),
            TexTarget::Cube => (self.has_es3(), true),
            TexTarget::D2Array => (true, format.blocks() != Some(Format::Etc1)),
            TexTarget::D3 => (false, false),
        };
        invalid_operation("this kind of texture cannot hold depth")
            .unless(takes_depth || !format.is_depth())?;
        let refusal = if self.is_desktop() { invalid_enum } else { invalid_operation };
        refusal("this kind of texture cannot hold that compressed format")
            .unless(takes_blocks || format.blocks().is_none())?;
        invalid_operation("a compressed image has no border")
            .unless(border == 0 || format.blocks().is_none())
    }

    /// Checks the shape of a new image, and returns it without its border, which is not kept.
    pub(super) fn new_image(
        &self,
        (target, face): (TexTarget, u8),
        level: i32,
        size: [i32; 3],
        border: i32,
    ) -> Result<(ImageKey, Region)> {
        let (key, kind) = (self.image_key((target, face), level)?, target.kind());
        let may_have_border = self.is_desktop() && target != TexTarget::Rectangle;
        invalid_value("the image cannot have such a border")
            .unless((0..=i32::from(may_have_border)).contains(&border))?;
        let inner = [0, 1, 2]
            .map(|axis| size[axis].saturating_sub_unsigned(2 * target.border(border)[axis]));
        let region = Region::new([0; 3], inner)?;
        invalid_value("a cube face must be square")
            .unless(target != TexTarget::Cube || size[0] == size[1])?;
        let limit = kind.level_size(self.max_texture_size(kind), key.level);
        TOO_LARGE.unless((0..3).all(|axis| region.size[axis] <= limit[axis]))?;
        Ok((key, region))
    }

    /// A bound texture, if its images may be replaced.
    pub(super) fn texture_to_define(&self, target: TexTarget) -> Result<MutexGuard<'_, Texture>> {
        let texture = self.units.on_active(target);
        self.framebuffers.check_storage_change(|attached| attached.is_texture(texture))?;
        let texture = texture.lock();
        invalid_operation("the texture is immutable").unless(texture.immutable_levels.is_none())?;
        Ok(texture)
    }

    /// Replaces an image of a bound texture by one whose contents are undefined.
    pub(super) fn define_image(
        &self,
        driver: &mut Driver,
        (target, key): (TexTarget, ImageKey),
        format: TexelFormat,
        size: [u32; 3],
    ) -> Result<TextureImage> {
        let mut texture = self.texture_to_define(target)?;
        self.resolve_for_use(driver, texture.surface(key));
        texture.define(driver, key, format, size)
    }

    /// An image of a bound texture, which must contain `region`.
    pub(super) fn existing_image(
        &self,
        target: TexTarget,
        key: ImageKey,
        region: Region,
    ) -> Result<TextureImage> {
        let image = self.units.on_active(target).lock().image(key).cloned();
        let image = image.ok_or(invalid_operation("the image has not been defined"))?;
        invalid_value("the region reaches outside the image")
            .unless((0..3).all(|i| region.origin[i] + region.size[i] <= image.size[i]))?;
        Ok(image)
    }
}
