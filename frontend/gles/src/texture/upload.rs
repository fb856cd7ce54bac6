//! The commands that fill texture images from the application's memory.
#![expect(clippy::too_many_arguments, reason = "GL's signatures")]

use tilepipe_pipe::{Rect, TextureKind, fixed};

use super::{
    ClientFormat, ImageKey, TexelFormat,
    format::{convert_depths, unsize},
    object::TextureImage,
    target_2d, target_3d,
};
use crate::{
    Context,
    abi::In,
    device::Driver,
    error::{Result, invalid_operation, invalid_value, unsigned},
    resource::Surface,
};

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

    fn rect(self) -> Rect {
        Rect { x: self.origin[0], y: self.origin[1], width: self.size[0], height: self.size[1] }
    }
}

impl Context {
    /// Checks the shape of a new image.
    pub(super) fn new_image(
        &self,
        target: (TextureKind, u8),
        level: i32,
        size: [i32; 3],
        border: i32,
    ) -> Result<(ImageKey, Region)> {
        let (key, region) = (self.image_key(target, level)?, Region::new([0; 3], size)?);
        let limit = self.max_texture_size(target.0) >> key.level;
        invalid_value("the image is larger than its level may be")
            .unless(region.size.iter().all(|&side| side <= limit))?;
        let is_shaped = match target.0 {
            TextureKind::Cube => size[0] == size[1],
            TextureKind::D2 | TextureKind::D3 | TextureKind::D2Array => true,
        };
        invalid_value("a cube face must be square").unless(is_shaped)?;
        invalid_value("the border is not 0").unless(border == 0)?;
        Ok((key, region))
    }

    /// Replaces an image of a bound texture by one whose contents are undefined.
    pub(super) fn define_image(
        &self,
        driver: &mut Driver,
        (kind, key): (TextureKind, ImageKey),
        format: TexelFormat,
        size: [u32; 3],
    ) -> Result<TextureImage> {
        let mut texture = self.units.on_active(kind).lock();
        self.resolve_for_use(driver, texture.surface(key));
        texture.define(driver, key, format, size)
    }

    /// An image of a bound texture, which must contain `region`.
    pub(super) fn existing_image(
        &self,
        kind: TextureKind,
        key: ImageKey,
        region: Region,
    ) -> Result<TextureImage> {
        let image = self.units.on_active(kind).lock().image(key).cloned();
        let image = image.ok_or(invalid_operation("the image has not been defined"))?;
        invalid_value("the region reaches outside the image")
            .unless((0..3).all(|i| region.origin[i] + region.size[i] <= image.size[i]))?;
        Ok(image)
    }

    fn upload(
        &self,
        driver: &mut Driver,
        image: &TextureImage,
        region: Region,
        client: ClientFormat,
        pixels: In<u8>,
    ) -> Result {
        let Some(surface) = image.surface.as_ref().filter(|_| !region.size.contains(&0)) else {
            return Ok(());
        };
        let rect @ Rect { width, height, .. } = region.rect();
        for slice in 0..region.size[2] {
            let Some(data) = client.unpack(pixels, self.pixels.unpack, [width, height], slice)
            else {
                break;
            };
            let to = surface.slice(region.origin[2] + slice).image();
            let (given, stored) = (client.texel.stored, image.format.stored);
            let texels = match image.format {
                _ if given == stored => data,
                format if format.is_depth() => convert_depths(&data, given, stored).into(),
                _ => fixed::convert_pixels(given, &data, stored).into(),
            };
            driver.pipe.write_texture(to, rect, &texels);
        }
        Ok(())
    }

    fn tex_image(
        &self,
        target: (TextureKind, u8),
        level: i32,
        internal_format: i32,
        size: [i32; 3],
        border: i32,
        [format, data_type]: [u32; 2],
        pixels: In<u8>,
    ) -> Result {
        let (key, region) = self.new_image(target, level, size, border)?;
        let client = ClientFormat::new(format, data_type)?;
        let internal = unsize(internal_format as u32);
        let (base, types) = internal.ok_or(invalid_value("unknown internal format"))?;
        invalid_operation("the internal format does not go with the pixels' format and type")
            .unless(base == format && types.is_none_or(|types| types.contains(&data_type)))?;
        let takes_depth = match target.0 {
            TextureKind::D2 | TextureKind::D2Array => true,
            TextureKind::D3 | TextureKind::Cube => false,
        };
        invalid_operation("only a 2D texture can hold depth")
            .unless(takes_depth || !client.texel.is_depth())?;
        let mut driver = self.device.lock()?;
        let old = self.units.on_active(target.0).lock().surface(key).map(Surface::image);
        let image = self.define_image(&mut driver, (target.0, key), client.texel, region.size)?;
        // An image that keeps its storage must not be loaded, or copied, for its old contents.
        if let Some(kept) = image.surface.as_ref().filter(|new| Some(new.image()) == old)
            && pixels.is_null()
        {
            (0..region.size[2]).for_each(|slice| driver.pipe.invalidate(kept.slice(slice).image()));
        }
        self.upload(&mut driver, &image, region, client, pixels)
    }

    fn tex_sub_image(
        &self,
        target: (TextureKind, u8),
        level: i32,
        region: Region,
        [format, data_type]: [u32; 2],
        pixels: In<u8>,
    ) -> Result {
        let key = self.image_key(target, level)?;
        let client = ClientFormat::new(format, data_type)?;
        let mut driver = self.device.lock()?;
        let image = self.existing_image(target.0, key, region)?;
        invalid_operation("the pixels are not in the image's format")
            .unless(format == image.format.base)?;
        self.resolve_for_use(&mut driver, &image.surface);
        self.upload(&mut driver, &image, region, client, pixels)
    }

    pub(crate) fn tex_image_2d(
        &mut self,
        target: u32,
        level: i32,
        internal_format: i32,
        width: i32,
        height: i32,
        border: i32,
        format: u32,
        data_type: u32,
        pixels: In<u8>,
    ) -> Result {
        let (target, size) = (target_2d(target)?, [width, height, 1]);
        self.tex_image(target, level, internal_format, size, border, [format, data_type], pixels)
    }

    pub(crate) fn tex_image_3d(
        &mut self,
        target: u32,
        level: i32,
        internal: u32,
        width: i32,
        height: i32,
        depth: i32,
        border: i32,
        format: u32,
        data_type: u32,
        pixels: In<u8>,
    ) -> Result {
        let (target, size) = (target_3d(target)?, [width, height, depth]);
        self.tex_image(target, level, internal as i32, size, border, [format, data_type], pixels)
    }

    pub(crate) fn tex_sub_image_2d(
        &mut self,
        target: u32,
        level: i32,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
        format: u32,
        data_type: u32,
        pixels: In<u8>,
    ) -> Result {
        let (target, region) = (target_2d(target)?, Region::new([x, y, 0], [width, height, 1])?);
        self.tex_sub_image(target, level, region, [format, data_type], pixels)
    }

    pub(crate) fn tex_sub_image_3d(
        &mut self,
        target: u32,
        level: i32,
        x: i32,
        y: i32,
        z: i32,
        width: i32,
        height: i32,
        depth: i32,
        format: u32,
        data_type: u32,
        pixels: In<u8>,
    ) -> Result {
        let (target, region) =
            (target_3d(target)?, Region::new([x, y, z], [width, height, depth])?);
        self.tex_sub_image(target, level, region, [format, data_type], pixels)
    }
}
