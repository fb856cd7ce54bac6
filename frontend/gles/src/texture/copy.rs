//! The commands that fill texture images from the framebuffer.
#![expect(clippy::too_many_arguments, reason = "GL's signatures")]

use tilepipe_pipe::{ChannelType, Format, Rect, TextureKind};

use super::{
    ClientFormat, TexelFormat, define::Region, is_srgb, object::TextureImage, return_type,
    target_2d,
};
use crate::{
    Context,
    device::Driver,
    error::{Result, invalid_enum, invalid_operation},
    framebuffer::readable_part,
    gl,
    resource::Surface,
};

fn check_copy(source: &Surface, format: TexelFormat) -> Result {
    let (from, to) = (source.format(), format.stored);
    let is_writable = match to.info().channel_type {
        ChannelType::Unorm | ChannelType::Srgb | ChannelType::Signed | ChannelType::Unsigned => {
            true
        }
        ChannelType::Float => format.is_sized || from.is_float() && format.base() == gl::RGBA,
        ChannelType::Snorm => false,
    };
    invalid_operation("no framebuffer can be copied to the texture's format")
        .unless(format.is_written_color() && is_writable)?;
    invalid_operation("the framebuffer and the texture hold different kinds of numbers")
        .unless(return_type(from) == return_type(to))?;
    invalid_operation("only one of the framebuffer and the texture is sRGB")
        .unless(is_srgb(from) == is_srgb(to))?;
    invalid_operation("the framebuffer lacks a channel that the texture has")
        .unless(format.channels().iter().all(|&channel| from.color_bits()[channel] > 0))
}

/// Fills `region` of `image` from the pixels of `source` that start at `[x, y]`.
fn copy(
    driver: &mut Driver,
    image: &TextureImage,
    region: Region,
    source: &Surface,
    [x, y]: [i32; 2],
) -> Result {
    let wanted = [x, y, region.size[0] as i32, region.size[1] as i32];
    let (Some(surface), Some((rect, skipped))) = (&image.surface, readable_part(source, wanted))
    else {
        return Ok(());
    };
    let to = surface.slice(region.origin[2]);
    to.note_write();
    let origin @ [x, y] = [0, 1].map(|axis| region.origin[axis] + skipped[axis]);
    if matches!(image.format.base(), gl::ALPHA | gl::LUMINANCE_ALPHA) {
        // A driver's copy cannot move alpha to another channel.
        let channels = image.format.channels();
        let pixels = driver.read_as(source, rect, Format::Rgba8)?;
        let stored =
            pixels.chunks_exact(4).flat_map(|pixel| channels.iter().map(|&channel| pixel[channel]));
        driver.pipe.write_texture(to.image(), Rect { x, y, ..rect }, &stored.collect::<Vec<_>>());
        return Ok(());
    }
    driver.copy(&to, origin, source, rect)
}

impl Driver {
    /// Copies `rect` of `from` to `origin` in `to`, which may be the same image.
    pub fn copy(&mut self, to: &Surface, origin: [u32; 2], from: &Surface, rect: Rect) -> Result {
        if to.image() == from.image() {
            let apart = self.converted(from, rect, from.format())?;
            self.pipe.copy_texture(to.image(), origin, apart.image(), apart.rect());
        } else {
            self.pipe.copy_texture(to.image(), origin, from.image(), rect);
        }
        Ok(())
    }
}

impl Context {
    /// What an image holds that is copied from `source`. `sized` is the format that was asked
    /// for, if any.
    fn copied_format(
        &self,
        base: u32,
        sized: Option<TexelFormat>,
        source: Format,
    ) -> Result<TexelFormat> {
        let bits = source.color_bits();
        let matches_source = |format: &TexelFormat| {
            format.channels().iter().all(|&channel| format.color_bits()[channel] == bits[channel])
        };
        let of_type = |data_type| self.unsized_format(ClientFormat::new(base, data_type).ok()?);
        let format = match sized {
            _ if !self.has_es3() => of_type(gl::UNSIGNED_BYTE),
            Some(sized) => Some(sized).filter(matches_source),
            None if bits.iter().any(|&bits| bits > 8) => None,
            None => {
                [gl::UNSIGNED_SHORT_5_6_5, gl::UNSIGNED_SHORT_4_4_4_4, gl::UNSIGNED_SHORT_5_5_5_1]
                    .into_iter()
                    .filter_map(of_type)
                    .find(matches_source)
                    .or_else(|| of_type(gl::UNSIGNED_BYTE))
            }
        };
        format.ok_or(invalid_operation("the internal format does not have the framebuffer's bits"))
    }

    pub(crate) fn copy_tex_image_2d(
        &mut self,
        target: u32,
        level: i32,
        internal_format: u32,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
        border: i32,
    ) -> Result {
        let target = target_2d(target)?;
        let (key, region) = self.new_image(target, level, [width, height, 1], border)?;
        let sized = self.sized_format(internal_format);
        let base = sized.map_or(internal_format, TexelFormat::base);
        invalid_enum("unknown internal format").unless(self.is_pixel_format(base))?;
        invalid_enum("a copy cannot make a BGRA or a depth image").unless(
            self.has_es3()
                || !matches!(base, gl::BGRA_EXT | gl::DEPTH_COMPONENT | gl::DEPTH_STENCIL),
        )?;
        let mut driver = self.device.lock()?;
        let source = self.read_surface()?;
        let format = self.copied_format(base, sized, source.format())?;
        check_copy(&source, format)?;
        self.resolve_for_use(&mut driver, [&source]);
        let image = self.define_image(&mut driver, (target.0, key), format, region.size)?;
        copy(&mut driver, &image, region, &source, [x, y])
    }

    fn copy_tex_sub_image(
        &self,
        target: (TextureKind, u8),
        level: i32,
        region: Region,
        from: [i32; 2],
    ) -> Result {
        let key = self.image_key(target, level)?;
        let mut driver = self.device.lock()?;
        let source = self.read_surface()?;
        let image = self.existing_image(target.0, key, region)?;
        check_copy(&source, image.format)?;
        self.resolve_for_use(&mut driver, image.surface.iter().chain([&source]));
        copy(&mut driver, &image, region, &source, from)
    }

    pub(crate) fn copy_tex_sub_image_2d(
        &mut self,
        target: u32,
        level: i32,
        to_x: i32,
        to_y: i32,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
    ) -> Result {
        let target = target_2d(target)?;
        let region = Region::new([to_x, to_y, 0], [width, height, 1])?;
        self.copy_tex_sub_image(target, level, region, [x, y])
    }

    pub(crate) fn copy_tex_sub_image_3d(
        &mut self,
        target: u32,
        level: i32,
        to_x: i32,
        to_y: i32,
        to_z: i32,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
    ) -> Result {
        let target = self.target_3d(target)?;
        let region = Region::new([to_x, to_y, to_z], [width, height, 1])?;
        self.copy_tex_sub_image(target, level, region, [x, y])
    }
}
