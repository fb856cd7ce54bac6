//! `glGetTexLevelParameter*`.

use super::{TexelFormat, object::TextureImage};
use crate::{
    Context,
    abi::Out,
    error::{BAD_PARAMETER, Result, invalid_operation},
    gl,
    query::Value,
};

/// The bits of what a `GL_TEXTURE_*_SIZE` or `GL_TEXTURE_*_TYPE` names.
fn bits(format: Option<TexelFormat>, name: u32) -> Option<u32> {
    let (base, [red, green, blue, alpha]) = format.map_or((gl::NONE, [0; 4]), |format| {
        (format.base_format(), if format.is_depth() { [0; 4] } else { format.color_bits() })
    });
    let red_in = |bases: &[u32]| if bases.contains(&base) { red } else { 0 };
    let in_color = |bits| if matches!(base, gl::RG | gl::RGB | gl::RGBA) { bits } else { 0 };
    Some(match name {
        gl::TEXTURE_RED_SIZE | gl::TEXTURE_RED_TYPE_ARB => {
            red_in(&[gl::RED, gl::RG, gl::RGB, gl::RGBA])
        }
        gl::TEXTURE_GREEN_SIZE | gl::TEXTURE_GREEN_TYPE_ARB => in_color(green),
        gl::TEXTURE_BLUE_SIZE | gl::TEXTURE_BLUE_TYPE_ARB => in_color(blue),
        gl::TEXTURE_ALPHA_SIZE | gl::TEXTURE_ALPHA_TYPE_ARB => alpha,
        gl::TEXTURE_LUMINANCE_SIZE | gl::TEXTURE_LUMINANCE_TYPE_ARB => {
            red_in(&[gl::LUMINANCE, gl::LUMINANCE_ALPHA])
        }
        gl::TEXTURE_INTENSITY_SIZE | gl::TEXTURE_INTENSITY_TYPE_ARB => red_in(&[gl::INTENSITY]),
        gl::TEXTURE_DEPTH_SIZE | gl::TEXTURE_DEPTH_TYPE_ARB => {
            format.map_or(0, |format| format.stored.depth_bits())
        }
        gl::TEXTURE_STENCIL_SIZE => format.map_or(0, |it| 8 * u32::from(it.stored.has_stencil())),
        _ => return None,
    })
}

impl Context {
    fn level_parameter(&self, target: u32, level: i32, name: u32) -> Result<Value> {
        let proxied = self.proxied(target);
        let image = if let Some(target) = proxied {
            let key = self.image_key((target, 0), level)?;
            self.units.proxies.get(&(target, key.level)).cloned()
        } else {
            let target = self.any_image_target(target)?;
            let key = self.image_key(target, level)?;
            self.units.on_active(target.0).lock().image(key).cloned()
        };
        let (format, [width, height, depth]) =
            image.map_or((None, [0; 3]), |TextureImage { format, size, .. }| (Some(format), size));
        let blocks = format.and_then(TexelFormat::blocks);
        let number = match name {
            gl::TEXTURE_WIDTH => width,
            gl::TEXTURE_HEIGHT => height,
            gl::TEXTURE_DEPTH => depth,
            // An image is kept without its border.
            gl::TEXTURE_BORDER => 0,
            gl::TEXTURE_INTERNAL_FORMAT => format.map_or(1, TexelFormat::name),
            gl::TEXTURE_COMPRESSED => blocks.is_some().into(),
            gl::TEXTURE_COMPRESSED_IMAGE_SIZE => {
                let blocks = blocks.filter(|_| proxied.is_none());
                let blocks = blocks.ok_or(invalid_operation("the image is not compressed"))?;
                blocks.rect_bytes(width, height) as u32
            }
            gl::TEXTURE_RED_TYPE_ARB..=gl::TEXTURE_DEPTH_TYPE_ARB => match format {
                _ if bits(format, name) == Some(0) => gl::NONE,
                Some(format) if format.stored.is_float() || format.stored.has_float_depth() => {
                    gl::FLOAT
                }
                _ => gl::UNSIGNED_NORMALIZED,
            },
            _ => bits(format, name).ok_or(BAD_PARAMETER)?,
        };
        Ok(number.into())
    }

    pub(crate) fn get_tex_level_parameteriv(
        &mut self,
        target: u32,
        level: i32,
        name: u32,
        out: Out<i32>,
    ) -> Result {
        self.level_parameter(target, level, name).map(|value| value.write_integers(out))
    }

    pub(crate) fn get_tex_level_parameterfv(
        &mut self,
        target: u32,
        level: i32,
        name: u32,
        out: Out<f32>,
    ) -> Result {
        self.level_parameter(target, level, name).map(|value| value.write_floats(out))
    }
}
