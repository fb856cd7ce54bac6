//! The commands that fill texture images from the framebuffer.

use tilepipe_pipe::{ChannelType, Format, Rect};

use super::{
    ClientFormat, TexTarget, TexelFormat, define::Region, is_srgb, object::TextureImage,
    return_type,
};
use crate::{
    Context,
    device::Driver,
    error::{Error, Result, invalid_enum, invalid_operation},
    framebuffer::readable_part,
    gl,
    pixel::Contents,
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

    /// The image that a copy to such a format reads.
    fn copy_source(&self, format: TexelFormat) -> Result<Surface> {
        if !self.is_desktop() {
            let source = self.read_surface()?;
            return check_copy(&source, format).map(|()| source);
        }
        self.source_of(match format.base() {
            gl::DEPTH_COMPONENT => Contents::Depth,
            gl::DEPTH_STENCIL => Contents::DepthStencil,
            _ => Contents::Color,
        })
    }

    /// Whether a driver's copy gives the texels. It neither moves channels nor transfers pixels.
    fn is_driver_copy(&self, source: &Surface, format: TexelFormat) -> bool {
        let (from, to) = (source.format(), format.stored);
        [0, 1, 2, 3].starts_with(format.channels())
            && from.converts_to(to)
            && self.pixel_path.transfer.keeps(to)
    }

    /// Fills `region` of `image` from the pixels of `source` that start at `[x, y]`.
    fn copy_region(
        &self,
        driver: &mut Driver,
        (image, region): (&TextureImage, Region),
        source: &Surface,
        [x, y]: [i32; 2],
    ) -> Result {
        let wanted = [x, y, region.size[0] as i32, region.size[1] as i32];
        let (Some(surface), Some((rect, skipped))) =
            (&image.surface, readable_part(source, wanted))
        else {
            return Ok(());
        };
        let (to, format) = (surface.slice(region.origin[2]), image.format);
        self.zero_spare_channels(driver, source);
        to.note_write();
        let origin @ [x, y] = [0, 1].map(|axis| region.origin[axis] + skipped[axis]);
        if self.is_driver_copy(source, format) {
            return driver.copy(&to, origin, source, rect);
        }
        let from = if self.is_desktop() { source.format() } else { Format::Rgba8 };
        let (pixels, plain) = (driver.read_as(source, rect, from)?, format.stored.decoded());
        let texels =
            self.pixel_path.transfer.convert_texels(from, &pixels, plain, format.channels());
        if !format.stored.is_compressed() {
            driver.pipe.write_texture(to.image(), Rect { x, y, ..rect }, &texels);
            return Ok(());
        }
        // Only the whole region is made of whole blocks.
        let ([width, height, _], bytes) = (region.size.map(|side| side as usize), plain.bytes());
        let mut whole = vec![0; width * height * bytes];
        let rows = whole.chunks_exact_mut(width * bytes).skip(skipped[1] as usize);
        for (row, read) in rows.zip(texels.chunks_exact(rect.width as usize * bytes)) {
            row[skipped[0] as usize * bytes..][..read.len()].copy_from_slice(read);
        }
        driver.pipe.write_texture(
            to.image(),
            region.rect(),
            &format.encoded(whole.into(), [width, height]),
        );
        Ok(())
    }

    /// What an image holds that `glCopyTexImage*` defines.
    fn format_to_copy(&self, target: TexTarget, name: u32) -> Result<TexelFormat> {
        const UNKNOWN: Error = invalid_enum("unknown internal format");
        if self.is_desktop() {
            // A count of components is no name here.
            return self.desktop_format(target, name).filter(|_| name > 4).ok_or(UNKNOWN);
        }
        let sized = self.sized_format(name);
        let base = sized.map_or(name, TexelFormat::base);
        UNKNOWN.unless(self.is_pixel_format(base))?;
        invalid_enum("a copy cannot make a BGRA or a depth image").unless(
            self.has_es3()
                || !matches!(base, gl::BGRA_EXT | gl::DEPTH_COMPONENT | gl::DEPTH_STENCIL),
        )?;
        self.copied_format(base, sized, self.read_surface()?.format())
    }

    pub(super) fn copy_tex_image(
        &self,
        (dimensions, name): (usize, u32),
        (level, size, border): (i32, [i32; 3], i32),
        internal_format: u32,
        from: [i32; 2],
    ) -> Result {
        let (target, face) = self.image_target(dimensions, name)?;
        let (key, region) = self.new_image((target, face), level, size, border)?;
        let mut driver = self.device.lock()?;
        let format = self.format_to_copy(target, internal_format)?;
        let source = self.copy_source(format)?;
        self.check_target(target, format, border)?;
        self.resolve_for_use(&mut driver, [&source]);
        let image = self.define_image(&mut driver, (target, key), format, region.size)?;
        let inside =
            [0, 1].map(|axis| from[axis].saturating_add_unsigned(target.border(border)[axis]));
        self.copy_region(&mut driver, (&image, region), &source, inside)?;
        self.renew_mipmap(&mut driver, target, key)
    }

    pub(super) fn copy_tex_sub_image(
        &self,
        (dimensions, name): (usize, u32),
        level: i32,
        [origin, size]: [[i32; 3]; 2],
        from: [i32; 2],
    ) -> Result {
        let (target, face) = self.image_target(dimensions, name)?;
        let region = Region::new(origin, size)?;
        let key = self.image_key((target, face), level)?;
        let mut driver = self.device.lock()?;
        self.readable_target()?;
        let image = self.existing_image(target, key, region)?;
        let source = self.copy_source(image.format)?;
        region.check_blocks(&image)?;
        self.resolve_for_use(&mut driver, image.surface.iter().chain([&source]));
        self.copy_region(&mut driver, (&image, region), &source, from)?;
        self.renew_mipmap(&mut driver, target, key)
    }
}
