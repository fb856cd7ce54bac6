//! The commands that fill texture images from the application's memory, or from a buffer.
#![expect(clippy::too_many_arguments, reason = "GL's signatures")]

use tilepipe_pipe::TextureKind;

use super::{
    ClientFormat, TexelFormat,
    define::{Region, check_kind},
    encode::Encoder,
    object::TextureImage,
    pixel_store::{PixelLayout, Unpacked},
    target_2d,
};
use crate::{
    Context,
    abi::In,
    device::Driver,
    error::{Result, invalid_operation, invalid_value},
    gl,
    resource::Surface,
};

impl Context {
    fn upload(
        &self,
        driver: &mut Driver,
        (image, region): (&TextureImage, Region),
        client: ClientFormat,
        pixels: Option<Unpacked<'_>>,
    ) {
        let pixels = pixels.filter(|pixels| !pixels.bytes.is_empty());
        let (Some(surface), Some(pixels)) = (&image.surface, pixels) else { return };
        surface.note_write();
        let size = [region.size[0] as usize, region.size[1] as usize];
        let compression = self.compression(image.format, client);
        for slice in 0..region.size[2] {
            let rows = &pixels.bytes[slice as usize * pixels.layout.image_stride..];
            let texels = |format| client.texels(rows, size, pixels.layout.row_stride, format);
            let texels = match compression {
                Some((plain, encoder)) => encoder.encode(plain.stored, &texels(plain), size).into(),
                None => texels(image.format),
            };
            let to = surface.slice(region.origin[2] + slice).image();
            driver.pipe.write_texture(to, region.rect(), &texels);
        }
        pixels.recycle(driver);
    }

    /// If these pixels can be compressed into the format: their own format, and what does it.
    fn compression(&self, to: TexelFormat, pixels: ClientFormat) -> Option<(TexelFormat, Encoder)> {
        let encoder = Encoder::of(to).filter(|_| matches!(pixels.base, gl::RGB | gl::RGBA))?;
        Some((self.unsized_format(pixels)?, encoder))
    }

    /// What an image holds that `glTexImage*` defines.
    fn image_format(&self, name: u32, pixels: ClientFormat) -> Result<TexelFormat> {
        let compressed = self.compressed_format(name).filter(|&to| Encoder::of(to).is_some());
        let format = match self.sized_format(name) {
            None if compressed.is_some() => {
                compressed.filter(|&to| self.compression(to, pixels).is_some())
            }
            Some(sized) if self.has_es3() => Some(sized).filter(|sized| sized.takes(pixels)),
            // OpenGL ES 2.0 keeps all the bits that it is given.
            Some(sized) => self.unsized_format(pixels).filter(|_| sized.takes(pixels)),
            None => {
                invalid_value("unknown internal format").unless(self.is_pixel_format(name))?;
                self.unsized_format(pixels).filter(|_| name == pixels.base)
            }
        };
        format.ok_or(invalid_operation(
            "the internal format does not go with the pixels' format and type",
        ))
    }

    fn unpack_layout(
        &self,
        kind: TextureKind,
        region: Region,
        client: ClientFormat,
    ) -> Result<PixelLayout> {
        let store = self.pixels.unpack;
        if kind.fixed_layers().is_some() { store.flat() } else { store }.layout(region.size, client)
    }

    fn tex_image(
        &self,
        target @ (kind, _): (TextureKind, u8),
        level: i32,
        internal_format: u32,
        size: [i32; 3],
        border: i32,
        [format, data_type]: [u32; 2],
        pointer: In<u8>,
    ) -> Result {
        let (key, region) = self.new_image(target, level, size, border)?;
        let client = self.client_format(format, data_type)?;
        let format = self.image_format(internal_format, client)?;
        check_kind(kind, format, self.has_es3())?;
        let layout = self.unpack_layout(kind, region, client)?;
        let mut driver = self.device.lock()?;
        let pixels = self.unpacked(&mut driver, pointer, layout, client.element_bytes)?;
        let old = self.units.on_active(kind).lock().surface(key).map(Surface::image);
        let image = self.define_image(&mut driver, (kind, key), format, region.size)?;
        // An image that keeps its storage must not be loaded, or copied, for its old contents.
        if let Some(kept) = image.surface.as_ref().filter(|new| Some(new.image()) == old)
            && pixels.is_none()
        {
            (0..region.size[2]).for_each(|slice| driver.pipe.invalidate(kept.slice(slice).image()));
        }
        self.upload(&mut driver, (&image, region), client, pixels);
        Ok(())
    }

    fn tex_sub_image(
        &self,
        target @ (kind, _): (TextureKind, u8),
        level: i32,
        region: Region,
        [format, data_type]: [u32; 2],
        pointer: In<u8>,
    ) -> Result {
        let key = self.image_key(target, level)?;
        let client = self.client_format(format, data_type)?;
        let mut driver = self.device.lock()?;
        let image = self.existing_image(kind, key, region)?;
        let is_any_type = !image.format.is_sized && self.unsized_format(client).is_some();
        let is_taken = image.format.takes(client) || is_any_type && format == image.format.base();
        invalid_operation("the pixels are not in the image's format")
            .unless(is_taken || self.compression(image.format, client).is_some())?;
        region.check_blocks(&image)?;
        let layout = self.unpack_layout(kind, region, client)?;
        let pixels = self.unpacked(&mut driver, pointer, layout, client.element_bytes)?;
        self.resolve_for_use(&mut driver, &image.surface);
        self.upload(&mut driver, (&image, region), client, pixels);
        Ok(())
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
        self.note_texture_change();
        let (target, size) = (target_2d(target)?, [width, height, 1]);
        self.tex_image(
            target,
            level,
            internal_format as u32,
            size,
            border,
            [format, data_type],
            pixels,
        )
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
        let (target, size) = (self.target_3d(target)?, [width, height, depth]);
        self.tex_image(target, level, internal, size, border, [format, data_type], pixels)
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
            (self.target_3d(target)?, Region::new([x, y, z], [width, height, depth])?);
        self.tex_sub_image(target, level, region, [format, data_type], pixels)
    }
}
