//! Textures, and reading the surface.

use glow::{HasContext, PixelPackData, PixelUnpackData, Texture};

use crate::{Gl, Result};

/// `GL_ETC1_RGB8_OES`.
const ETC1: i32 = 0x8d64;

/// One level of a texture.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    /// A kind of texture, or a cube's face.
    pub target: u32,
    /// The mipmap level.
    pub level: i32,
    /// Width, height and depth.
    pub size: [i32; 3],
    /// A sized format such as `GL_RGBA16F`, unless `format` and `ty` choose one.
    pub sized: Option<u32>,
    /// Such as `GL_RGBA`.
    pub format: u32,
    /// Such as `GL_UNSIGNED_BYTE`.
    pub ty: u32,
    /// Tightly packed rows; none for an image that will be drawn into.
    pub bytes: Option<&'a [u8]>,
}

impl<'a> Image<'a> {
    /// The first level of a square 2D texture of RGBA8.
    pub fn square(side: i32, bytes: Option<&'a [u8]>) -> Self {
        let (target, format, ty) = (glow::TEXTURE_2D, glow::RGBA, glow::UNSIGNED_BYTE);
        Self { target, level: 0, size: [side, side, 1], sized: None, format, ty, bytes }
    }

    /// The kind of its texture.
    pub fn kind(&self) -> u32 {
        kind(self.target).0
    }

    fn has_layers(&self) -> bool {
        matches!(self.target, glow::TEXTURE_3D | glow::TEXTURE_2D_ARRAY)
    }

    fn check(&self) -> Result {
        let Self { size: size @ [width, height, depth], bytes: Some(bytes), .. } = *self else {
            return Ok(());
        };
        let texels: u128 = size.map(|side| u128::from(side.cast_unsigned())).iter().product();
        let needed = texels * texel_bytes(self.format, self.ty)?;
        if needed != bytes.len() as u128 || depth != 1 && !self.has_layers() {
            return Err(format!("a {width}×{height}×{depth} image is not {} bytes", bytes.len()));
        }
        Ok(())
    }
}

/// The kind of texture that has an image of this target, and the query for the one that is bound.
fn kind(target: u32) -> (u32, u32) {
    match target {
        glow::TEXTURE_1D => (target, glow::TEXTURE_BINDING_1D),
        glow::TEXTURE_RECTANGLE => (target, glow::TEXTURE_BINDING_RECTANGLE),
        glow::TEXTURE_2D => (target, glow::TEXTURE_BINDING_2D),
        glow::TEXTURE_3D => (target, glow::TEXTURE_BINDING_3D),
        glow::TEXTURE_2D_ARRAY => (target, glow::TEXTURE_BINDING_2D_ARRAY),
        _ => (glow::TEXTURE_CUBE_MAP, glow::TEXTURE_BINDING_CUBE_MAP),
    }
}

impl Gl {
    /// Fills one level of the active unit's texture.
    pub fn upload(&self, image: &Image<'_>) -> Result {
        image.check()?;
        let Image { target, level, size: [width, height, depth], sized, format, ty, bytes } =
            *image;
        let (gl, pixels) = (&self.context, PixelUnpackData::Slice(bytes));
        let stored = sized.unwrap_or(format).cast_signed();
        // SAFETY: see the crate's documentation.
        unsafe {
            if image.has_layers() {
                gl.tex_image_3d(target, level, stored, width, height, depth, 0, format, ty, pixels);
            } else if target == glow::TEXTURE_1D && height == 1 {
                gl.tex_image_1d(target, level, stored, width, 0, format, ty, pixels);
            } else {
                gl.tex_image_2d(target, level, stored, width, height, 0, format, ty, pixels);
            }
        }
        Ok(())
    }

    /// Sets a parameter of the active unit's texture, such as its border colour.
    pub fn tex_parameter_4_f32(&self, target: u32, name: u32, values: [f32; 4]) {
        // SAFETY: see the crate's documentation; no parameter has more than four values.
        unsafe { self.context.tex_parameter_f32_slice(target, name, &values) }
    }

    /// The active unit's texture that has images of this target, unless it is the default one.
    pub fn bound_texture(&self, target: u32) -> Option<Texture> {
        // SAFETY: see the crate's documentation; a binding has one value.
        unsafe { self.context.get_parameter_texture(kind(target).1) }
    }

    fn bind_new_texture(&self, target: u32) -> Result<Texture> {
        // SAFETY: see the crate's documentation.
        let texture = unsafe { self.context.create_texture()? };
        self.bind_texture(kind(target).0, Some(texture));
        Ok(texture)
    }

    /// Binds a new texture that has this one image.
    pub fn new_texture(&self, image: &Image<'_>) -> Result<Texture> {
        let texture = self.bind_new_texture(image.target)?;
        self.upload(image).map(|()| texture)
    }

    /// Binds a new texture with immutable storage, in a sized format. Only a 3D or array texture
    /// has a depth.
    pub fn new_storage(
        &self,
        target: u32,
        levels: i32,
        format: u32,
        [width, height, depth]: [i32; 3],
    ) -> Result<Texture> {
        let (gl, texture) = (&self.context, self.bind_new_texture(target)?);
        // SAFETY: see the crate's documentation.
        unsafe {
            match target {
                glow::TEXTURE_3D | glow::TEXTURE_2D_ARRAY => {
                    gl.tex_storage_3d(target, levels, format, width, height, depth)
                }
                _ => gl.tex_storage_2d(target, levels, format, width, height),
            }
        }
        Ok(texture)
    }

    /// Binds a new square texture, with `texel` of each column and row.
    pub fn square_texture(
        &self,
        side: u32,
        texel: impl Fn(u32, u32) -> [u8; 4],
    ) -> Result<Texture> {
        let bytes: Vec<u8> = (0..side * side).flat_map(|at| texel(at % side, at / side)).collect();
        self.new_texture(&Image::square(side as i32, Some(&bytes)))
    }

    /// Fills one level of the active unit's texture with ETC1 blocks, row by row.
    pub fn upload_etc1(
        &self,
        target: u32,
        level: i32,
        [width, height]: [i32; 2],
        blocks: &[[u8; 8]],
    ) -> Result {
        let count = |side: i32| u64::from(side.cast_unsigned().div_ceil(4));
        let bytes = i32::try_from(size_of_val(blocks)).ok();
        let bytes = bytes.filter(|_| count(width) * count(height) == blocks.len() as u64);
        let bytes = bytes
            .ok_or_else(|| format!("a {width}×{height} image is not {} blocks", blocks.len()))?;
        let (gl, data) = (&self.context, blocks.as_flattened());
        // SAFETY: see the crate's documentation.
        unsafe { gl.compressed_tex_image_2d(target, level, ETC1, width, height, 0, bytes, data) };
        Ok(())
    }

    /// Binds a new square ETC1 texture, with `block` of each column and row of blocks.
    pub fn etc1_texture(&self, side: u32, block: impl Fn(u32, u32) -> [u8; 8]) -> Result<Texture> {
        let across = side.div_ceil(4);
        let blocks: Vec<_> = (0..across * across).map(|i| block(i % across, i / across)).collect();
        let texture = self.bind_new_texture(glow::TEXTURE_2D)?;
        self.upload_etc1(glow::TEXTURE_2D, 0, [side as i32; 2], &blocks).map(|()| texture)
    }

    /// The whole surface, bottom row first.
    pub fn read_colors(&self) -> Vec<[u8; 4]> {
        self.read_colors_of(self.size)
    }

    /// The same for a framebuffer of this size.
    pub fn read_colors_of(&self, size: [i32; 2]) -> Vec<[u8; 4]> {
        self.read(size, glow::RGBA, glow::UNSIGNED_BYTE)
    }

    /// The same for a framebuffer of `GL_INT`, `GL_UNSIGNED_INT` or `GL_FLOAT`, as bits.
    pub fn read_words(&self, size: [i32; 2], ty: u32) -> Vec<[u32; 4]> {
        match ty {
            glow::INT | glow::UNSIGNED_INT => self.read(size, glow::RGBA_INTEGER, ty),
            _ => self.read(size, glow::RGBA, glow::FLOAT),
        }
    }

    /// The surface's depths, in a context of OpenGL.
    pub fn read_depths(&self) -> Vec<f32> {
        self.read(self.size, glow::DEPTH_COMPONENT, glow::FLOAT)
    }

    fn read<P: bytemuck::Pod>(&self, size: [i32; 2], format: u32, ty: u32) -> Vec<P> {
        let [width, height] = size.map(|side| side.max(0));
        let mut pixels = vec![P::zeroed(); width as usize * height as usize];
        let out = PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut pixels)));
        // SAFETY: see the crate's documentation; each caller's `P` is one pixel.
        unsafe { self.context.read_pixels(0, 0, width, height, format, ty, out) };
        pixels
    }
}

fn texel_bytes(format: u32, ty: u32) -> Result<u128> {
    let channels = match format {
        glow::ALPHA | glow::LUMINANCE | glow::RED | glow::RED_INTEGER | glow::DEPTH_COMPONENT => 1,
        glow::LUMINANCE_ALPHA | glow::RG | glow::RG_INTEGER => 2,
        glow::RGB | glow::RGB_INTEGER => 3,
        _ => 4,
    };
    Ok(match ty {
        glow::BYTE | glow::UNSIGNED_BYTE => channels,
        glow::SHORT | glow::UNSIGNED_SHORT | glow::HALF_FLOAT | glow::HALF_FLOAT_OES => {
            2 * channels
        }
        glow::INT | glow::UNSIGNED_INT | glow::FLOAT => 4 * channels,
        glow::UNSIGNED_SHORT_5_6_5
        | glow::UNSIGNED_SHORT_4_4_4_4
        | glow::UNSIGNED_SHORT_5_5_5_1 => 2,
        glow::UNSIGNED_INT_24_8
        | glow::UNSIGNED_INT_2_10_10_10_REV
        | glow::UNSIGNED_INT_10F_11F_11F_REV
        | glow::UNSIGNED_INT_5_9_9_9_REV => 4,
        glow::FLOAT_32_UNSIGNED_INT_24_8_REV => 8,
        _ => return Err(format!("{ty:#x} is not a type of texel")),
    })
}
