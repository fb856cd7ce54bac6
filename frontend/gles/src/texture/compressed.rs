//! The commands that fill texture images from compressed data.
#![expect(clippy::too_many_arguments, reason = "GL's signatures")]

use std::borrow::Cow;

use tilepipe_pipe::Format;

use super::{TexTarget, TexelFormat, define::Region, object::TextureImage};
use crate::{
    Context,
    abi::In,
    device::Driver,
    error::{Result, invalid_enum, invalid_operation, invalid_value, unsigned},
    pixel::{PixelLayout, Unpacked},
};

/// Where the data of a region lies, which the application says is `bytes` long.
fn layout(blocks: Format, region: Region, bytes: i32) -> Result<PixelLayout> {
    let [width, height, depth] = region.size;
    let (len, image_stride) = (unsigned(bytes)?, blocks.rect_bytes(width, height));
    invalid_value("the size of the data does not match the image")
        .unless(image_stride.checked_mul(depth as usize) == Some(len))?;
    let counts = [image_stride, 1, depth as usize];
    Ok(PixelLayout { len, image_stride, counts, ..PixelLayout::default() })
}

fn upload(driver: &mut Driver, image: &TextureImage, region: Region, given: Option<Unpacked<'_>>) {
    let given = given.filter(|given| !given.bytes.is_empty());
    let (Some(surface), Some(blocks), Some(given)) = (&image.surface, image.format.blocks(), given)
    else {
        return;
    };
    surface.note_write();
    let rect = region.rect();
    for (slice, data) in (region.origin[2]..).zip(given.bytes.chunks(given.layout.image_stride)) {
        let texels = match image.format.stored == blocks {
            true => Cow::Borrowed(data),
            false => Cow::Owned(blocks.decode_image(data, rect.width, rect.height)),
        };
        driver.pipe.write_texture(surface.slice(slice).image(), rect, &texels);
    }
    given.recycle(driver);
}

impl Context {
    fn format_and_blocks(&self, target: TexTarget, name: u32) -> Result<(TexelFormat, Format)> {
        let found =
            self.compressed_format(name).and_then(|format| Some((format, format.blocks()?)));
        let (format, blocks) = found.ok_or(invalid_enum("unknown compressed format"))?;
        self.check_target(target, format, 0).map(|()| (format, blocks))
    }

    fn compressed_tex_image(
        &mut self,
        (dimensions, name): (usize, u32),
        shape @ (level, size, border): (i32, [i32; 3], i32),
        format: u32,
        (bytes, pointer): (i32, In<u8>),
    ) -> Result {
        if let Some(target) = self.proxied(name) {
            let format = |context: &Self| Ok(context.format_and_blocks(target, format)?.0);
            return self.define_proxy((target, dimensions), shape, format);
        }
        let (target, face) = self.image_target(dimensions, name)?;
        let (format, blocks) = self.format_and_blocks(target, format)?;
        let (key, region) = self.new_image((target, face), level, size, border)?;
        self.check_target(target, format, border)?;
        let layout = layout(blocks, region, bytes)?;
        let mut driver = self.device.lock()?;
        let data = self.unpacked(&mut driver, pointer, layout, 1)?;
        let image = self.define_image(&mut driver, (target, key), format, region.size)?;
        upload(&mut driver, &image, region, data);
        self.renew_mipmap(&mut driver, target, key)
    }

    fn compressed_tex_sub_image(
        &self,
        (dimensions, name): (usize, u32),
        level: i32,
        [origin, size]: [[i32; 3]; 2],
        format: u32,
        (bytes, pointer): (i32, In<u8>),
    ) -> Result {
        let (target, face) = self.image_target(dimensions, name)?;
        let key = self.image_key((target, face), level)?;
        let (format, blocks) = self.format_and_blocks(target, format)?;
        invalid_operation("an ETC1 image is replaced whole").unless(blocks != Format::Etc1)?;
        let region = Region::new(origin, size)?;
        let mut driver = self.device.lock()?;
        let image = self.existing_image(target, key, region)?;
        invalid_operation("the data is not in the image's format")
            .unless(image.format == format)?;
        region.check_blocks(&image)?;
        let data = self.unpacked(&mut driver, pointer, layout(blocks, region, bytes)?, 1)?;
        upload(&mut driver, &image, region, data);
        self.renew_mipmap(&mut driver, target, key)
    }

    pub(crate) fn compressed_tex_image_1d(
        &mut self,
        target: u32,
        level: i32,
        format: u32,
        width: i32,
        border: i32,
        bytes: i32,
        data: In<u8>,
    ) -> Result {
        let shape = (level, [width, 1, 1], border);
        self.compressed_tex_image((1, target), shape, format, (bytes, data))
    }

    pub(crate) fn compressed_tex_image_2d(
        &mut self,
        target: u32,
        level: i32,
        format: u32,
        width: i32,
        height: i32,
        border: i32,
        bytes: i32,
        data: In<u8>,
    ) -> Result {
        let shape = (level, [width, height, 1], border);
        self.compressed_tex_image((2, target), shape, format, (bytes, data))
    }

    pub(crate) fn compressed_tex_image_3d(
        &mut self,
        target: u32,
        level: i32,
        format: u32,
        width: i32,
        height: i32,
        depth: i32,
        border: i32,
        bytes: i32,
        data: In<u8>,
    ) -> Result {
        let shape = (level, [width, height, depth], border);
        self.compressed_tex_image((3, target), shape, format, (bytes, data))
    }

    pub(crate) fn compressed_tex_sub_image_1d(
        &mut self,
        target: u32,
        level: i32,
        x: i32,
        width: i32,
        format: u32,
        bytes: i32,
        data: In<u8>,
    ) -> Result {
        let region = [[x, 0, 0], [width, 1, 1]];
        self.compressed_tex_sub_image((1, target), level, region, format, (bytes, data))
    }

    pub(crate) fn compressed_tex_sub_image_2d(
        &mut self,
        target: u32,
        level: i32,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
        format: u32,
        bytes: i32,
        data: In<u8>,
    ) -> Result {
        let region = [[x, y, 0], [width, height, 1]];
        self.compressed_tex_sub_image((2, target), level, region, format, (bytes, data))
    }

    pub(crate) fn compressed_tex_sub_image_3d(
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
        bytes: i32,
        data: In<u8>,
    ) -> Result {
        let region = [[x, y, z], [width, height, depth]];
        self.compressed_tex_sub_image((3, target), level, region, format, (bytes, data))
    }
}
