//! The commands that fill texture images from compressed data.
#![expect(clippy::too_many_arguments, reason = "GL's signatures")]

use std::borrow::Cow;

use super::{TexelFormat, target_2d, target_3d};
use crate::{
    Context,
    abi::In,
    error::{Error, Result, invalid_enum, invalid_operation, invalid_value, unsigned},
    gl,
};
use tilepipe_pipe::{Format, TextureKind};

const BAD_COMPRESSED_FORMAT: Error = invalid_enum("unknown compressed format");
const ETC1_IS_WHOLE_AND_2D: Error = invalid_operation("an ETC1 image is 2D and replaced whole");

impl Context {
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
        let target = target_2d(target)?;
        BAD_COMPRESSED_FORMAT.unless(format == gl::ETC1_RGB8_OES)?;
        let (key, region) = self.new_image(target, level, [width, height, 1], border)?;
        let (width, height, bytes) = (width as u32, height as u32, unsigned(bytes)?);
        invalid_value("the size of the data does not match the image")
            .unless(bytes == Format::Etc1.rect_bytes(width, height))?;
        let format = TexelFormat::etc1(self.device.caps.formats);
        let pixels = data.bytes(bytes).map(|blocks| match format.stored.is_compressed() {
            true => Cow::Borrowed(blocks),
            false => Cow::Owned(Format::Etc1.decode_image(blocks, width, height)),
        });
        let mut driver = self.device.lock()?;
        let image = self.define_image(&mut driver, (target.0, key), format, region.size)?;
        if let (Some(surface), Some(pixels)) = (image.surface, pixels) {
            driver.pipe.write_texture(surface.image(), surface.rect(), &pixels);
        }
        Ok(())
    }

    /// The error of a command that does not apply to ETC1, our one compressed format.
    fn refuse_compressed(&self, target: (TextureKind, u8), level: i32, format: u32) -> Result {
        self.image_key(target, level)?;
        BAD_COMPRESSED_FORMAT.unless(format == gl::ETC1_RGB8_OES)?;
        Err(ETC1_IS_WHOLE_AND_2D)
    }

    pub(crate) fn compressed_tex_sub_image_2d(
        &mut self,
        target: u32,
        level: i32,
        _x: i32,
        _y: i32,
        _width: i32,
        _height: i32,
        format: u32,
        _bytes: i32,
        _data: In<u8>,
    ) -> Result {
        self.refuse_compressed(target_2d(target)?, level, format)
    }

    pub(crate) fn compressed_tex_image_3d(
        &mut self,
        target: u32,
        level: i32,
        format: u32,
        _width: i32,
        _height: i32,
        _depth: i32,
        _border: i32,
        _bytes: i32,
        _data: In<u8>,
    ) -> Result {
        self.refuse_compressed(target_3d(target)?, level, format)
    }

    pub(crate) fn compressed_tex_sub_image_3d(
        &mut self,
        target: u32,
        level: i32,
        _x: i32,
        _y: i32,
        _z: i32,
        _width: i32,
        _height: i32,
        _depth: i32,
        format: u32,
        _bytes: i32,
        _data: In<u8>,
    ) -> Result {
        self.refuse_compressed(target_3d(target)?, level, format)
    }
}
