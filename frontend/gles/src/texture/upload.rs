//! The commands that fill texture images from the application's memory, or from a buffer.
#![expect(clippy::too_many_arguments, reason = "GL's signatures")]

use super::{ImageKey, TexTarget, define::Region, object::TextureImage, source::GivenPixels};
use crate::{
    Context,
    abi::In,
    device::Driver,
    error::{Result, invalid_operation},
    resource::Surface,
};

impl Context {
    fn upload(
        &self,
        driver: &mut Driver,
        (target, key): (TexTarget, ImageKey),
        (image, region): (&TextureImage, Region),
        pixels: Option<GivenPixels<'_>>,
    ) -> Result {
        if let (Some(surface), Some(pixels)) = (&image.surface, pixels) {
            surface.note_write();
            for slice in 0..region.size[2] {
                let texels = self.texels_of(&pixels, (region, slice), image.format);
                let to = surface.slice(region.origin[2] + slice).image();
                driver.pipe.write_texture(to, region.rect(), &texels);
            }
            pixels.recycle(driver);
        }
        self.renew_mipmap(driver, target, key)
    }

    fn tex_image(
        &mut self,
        (dimensions, name): (usize, u32),
        shape @ (level, size, border): (i32, [i32; 3], i32),
        internal_format: u32,
        format_and_type: [u32; 2],
        pointer: In<u8>,
    ) -> Result {
        if let Some(target) = self.proxied(name) {
            return self.define_proxy((target, dimensions), shape, |context| {
                context.image_format(
                    target,
                    internal_format,
                    context.given_format(format_and_type)?,
                )
            });
        }
        let (target, face) = self.image_target(dimensions, name)?;
        let (key, region) = self.new_image((target, face), level, size, border)?;
        let given = self.given_format(format_and_type)?;
        let format = self.image_format(target, internal_format, given)?;
        self.check_target(target, format, border)?;
        let mut driver = self.device.lock()?;
        let format = self.units.on_active(target).lock().storing(format);
        let pixels = self.given_pixels(
            &mut driver,
            (target, given, format),
            (region, target.border(border)),
            pointer,
        )?;
        let old = self.units.on_active(target).lock().surface(key).map(Surface::image);
        let image = self.define_image(&mut driver, (target, key), format, region.size)?;
        // An image that keeps its storage must not be loaded, or copied, for its old contents.
        if let Some(kept) = image.surface.as_ref().filter(|new| Some(new.image()) == old)
            && pixels.is_none()
        {
            (0..region.size[2]).for_each(|slice| driver.pipe.invalidate(kept.slice(slice).image()));
        }
        self.upload(&mut driver, (target, key), (&image, region), pixels)
    }

    fn tex_sub_image(
        &self,
        (dimensions, name): (usize, u32),
        level: i32,
        [origin, size]: [[i32; 3]; 2],
        format_and_type: [u32; 2],
        pointer: In<u8>,
    ) -> Result {
        let (target, face) = self.image_target(dimensions, name)?;
        let region = Region::new(origin, size)?;
        let key = self.image_key((target, face), level)?;
        let given = self.given_format(format_and_type)?;
        let mut driver = self.device.lock()?;
        let image = self.existing_image(target, key, region)?;
        invalid_operation("the pixels are not in the image's format")
            .unless(self.can_fill(image.format, given))?;
        region.check_blocks(&image)?;
        let pixels = self.given_pixels(
            &mut driver,
            (target, given, image.format),
            (region, [0; 3]),
            pointer,
        )?;
        self.resolve_for_use(&mut driver, &image.surface);
        self.upload(&mut driver, (target, key), (&image, region), pixels)
    }

    pub(crate) fn tex_image_1d(
        &mut self,
        target: u32,
        level: i32,
        internal: i32,
        width: i32,
        border: i32,
        format: u32,
        data_type: u32,
        pixels: In<u8>,
    ) -> Result {
        let shape = (level, [width, 1, 1], border);
        self.tex_image((1, target), shape, internal as u32, [format, data_type], pixels)
    }

    pub(crate) fn tex_image_2d(
        &mut self,
        target: u32,
        level: i32,
        internal: i32,
        width: i32,
        height: i32,
        border: i32,
        format: u32,
        data_type: u32,
        pixels: In<u8>,
    ) -> Result {
        let shape = (level, [width, height, 1], border);
        self.tex_image((2, target), shape, internal as u32, [format, data_type], pixels)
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
        let shape = (level, [width, height, depth], border);
        self.tex_image((3, target), shape, internal, [format, data_type], pixels)
    }

    pub(crate) fn tex_sub_image_1d(
        &mut self,
        target: u32,
        level: i32,
        x: i32,
        width: i32,
        format: u32,
        data_type: u32,
        pixels: In<u8>,
    ) -> Result {
        let region = [[x, 0, 0], [width, 1, 1]];
        self.tex_sub_image((1, target), level, region, [format, data_type], pixels)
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
        let region = [[x, y, 0], [width, height, 1]];
        self.tex_sub_image((2, target), level, region, [format, data_type], pixels)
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
        let region = [[x, y, z], [width, height, depth]];
        self.tex_sub_image((3, target), level, region, [format, data_type], pixels)
    }
}
