//! The commands that read texture images back.

use tilepipe_pipe::Channel;

use super::{TexTarget, TexelFormat, object::TextureImage};
use crate::{
    Context,
    abi::Out,
    device::Driver,
    error::{Result, invalid_enum, invalid_operation},
    gl,
    pixel::{Contents, PixelFormat},
    resource::Surface,
};

impl Driver {
    /// All of an image, as it is stored.
    pub(super) fn read_stored(&mut self, surface: &Surface) -> Vec<u8> {
        let rect = surface.rect();
        let mut bytes = vec![0; surface.format().rect_bytes(rect.width, rect.height)];
        self.pipe.read_texture(surface.image(), rect, &mut bytes);
        self.report_errors();
        bytes
    }

    /// The same as texels of the decoded format.
    pub(super) fn read_decoded(&mut self, surface: &Surface) -> Vec<u8> {
        let (bytes, format, rect) = (self.read_stored(surface), surface.format(), surface.rect());
        if format.is_compressed() {
            format.decode_image(&bytes, rect.width, rect.height)
        } else {
            bytes
        }
    }
}

/// Unlike a sample, a read has luminance and intensity in red alone.
fn read_swizzle(format: TexelFormat) -> [Channel; 4] {
    let sampled @ [red, _, _, alpha] = format.swizzle();
    match format.base() {
        gl::LUMINANCE | gl::LUMINANCE_ALPHA => [red, Channel::Zero, Channel::Zero, alpha],
        gl::INTENSITY => [red, Channel::Zero, Channel::Zero, Channel::One],
        _ => sampled,
    }
}

impl Context {
    fn image_to_read(&self, target: u32, level: i32) -> Result<(TexTarget, Option<TextureImage>)> {
        let target = self.any_image_target(target)?;
        let key = self.image_key(target, level)?;
        Ok((target.0, self.units.on_active(target.0).lock().image(key).cloned()))
    }

    pub(crate) fn get_tex_image(
        &mut self,
        target: u32,
        level: i32,
        format: u32,
        data_type: u32,
        out: Out<u8>,
    ) -> Result {
        let (target, image) = self.image_to_read(target, level)?;
        let pixels = PixelFormat::new(format, data_type)?;
        invalid_enum("a texture holds no indices")
            .unless(!matches!(pixels.contents, Contents::ColorIndex | Contents::Stencil))?;
        let Some(TextureImage { format, size, surface }) = image else { return Ok(()) };
        invalid_operation("the image does not hold such pixels").unless(
            pixels.contents.has_depth() == format.is_depth()
                && (!pixels.contents.has_stencil() || format.stored.has_stencil()),
        )?;
        let store = self.pixels.pack;
        let store = if target.dimensions() < 3 { store.flat() } else { store };
        let sink = self.pixel_sink(pixels, size, store, out)?;
        let Some(surface) = surface else { return Ok(()) };
        let mut driver = self.device.lock()?;
        (0..size[2]).try_for_each(|slice| {
            let from = surface.slice(slice);
            self.resolve_for_use(&mut driver, [&from]);
            let (texels, plain) = (driver.read_decoded(&from), format.stored.decoded());
            sink.write_texture(&mut driver, slice, plain, &texels, read_swizzle(format))
        })
    }

    pub(crate) fn get_compressed_tex_image(
        &mut self,
        target: u32,
        level: i32,
        out: Out<u8>,
    ) -> Result {
        let image =
            self.image_to_read(target, level)?.1.filter(|it| it.format.stored.is_compressed());
        let image = image.ok_or(invalid_operation("the image is not compressed"))?;
        let Some(surface) = &image.surface else { return Ok(()) };
        let blocks = self.device.lock()?.read_stored(surface);
        self.pack_bytes(&blocks, 1, out)
    }
}
