//! `glGetFramebufferAttachmentParameteriv`.

use tilepipe_pipe::{ChannelType, Format, TextureKind};

use super::{Attachment, STENCIL, attachment_points, is_for_reading};
use crate::{
    Context,
    abi::Out,
    drawable::BACK_IMAGE,
    error::{BAD_PARAMETER, Result, invalid_operation},
    gl,
    texture::{TexelFormat, is_srgb},
};

/// The bits of red, green, blue, alpha, depth and stencil.
pub(super) fn part_bits(format: Format) -> [u32; 6] {
    let [red, green, blue, alpha] = format.color_bits();
    [red, green, blue, alpha, format.depth_bits(), 8 * u32::from(format.has_stencil())]
}

/// What the queries see of an attached image.
#[derive(Clone, Copy)]
struct Contents {
    format: Format,
    bits: [u32; 6],
}

impl From<Format> for Contents {
    fn from(format: Format) -> Self {
        Self { format, bits: part_bits(format) }
    }
}

impl From<TexelFormat> for Contents {
    fn from(format: TexelFormat) -> Self {
        let mut contents = Self::from(format.stored);
        contents.bits[..4].copy_from_slice(&format.color_bits());
        contents
    }
}

fn component_type(format: Format, is_stencil: bool) -> u32 {
    match format.info().channel_type {
        _ if is_stencil => gl::UNSIGNED_INT,
        ChannelType::Unorm | ChannelType::Srgb => gl::UNSIGNED_NORMALIZED,
        ChannelType::Snorm => gl::SIGNED_NORMALIZED,
        ChannelType::Float => gl::FLOAT,
        ChannelType::Signed => gl::INT,
        ChannelType::Unsigned => gl::UNSIGNED_INT,
    }
}

impl Context {
    fn describe_contents(
        &self,
        contents: Option<Contents>,
        is_stencil: bool,
        name: u32,
    ) -> Result<u32> {
        Ok(match name {
            gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE
                if self.has_es3() || self.offers("GL_EXT_color_buffer_half_float") =>
            {
                contents.map_or(gl::NONE, |contents| component_type(contents.format, is_stencil))
            }
            _ if !self.has_es3() => return Err(BAD_PARAMETER),
            gl::FRAMEBUFFER_ATTACHMENT_RED_SIZE..=gl::FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE => {
                let part = (name - gl::FRAMEBUFFER_ATTACHMENT_RED_SIZE) as usize;
                contents.map_or(0, |contents| contents.bits[part])
            }
            gl::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING => {
                if contents.is_some_and(|contents| is_srgb(contents.format)) {
                    gl::SRGB
                } else {
                    gl::LINEAR
                }
            }
            _ => return Err(BAD_PARAMETER),
        })
    }

    fn describe_nothing(&self, name: u32) -> Result<u32> {
        match name {
            gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE => Ok(gl::NONE),
            _ if !self.has_es3() => Err(BAD_PARAMETER),
            gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME => Ok(0),
            _ => Err(invalid_operation("nothing is attached there")),
        }
    }

    fn describe_drawable(&self, read: bool, point: u32, name: u32) -> Result<u32> {
        let target = self.target(read).unwrap_or_default();
        let surface = match point {
            gl::BACK if !self.is_desktop() => &target.colors[BACK_IMAGE],
            // The front image is like the back one, which is always at hand.
            gl::FRONT_LEFT if self.is_desktop() => &target.colors[BACK_IMAGE],
            gl::BACK_LEFT if self.is_desktop() && self.framebuffers.is_double_buffered(read) => {
                &target.colors[BACK_IMAGE]
            }
            gl::FRONT_RIGHT..=gl::BACK_RIGHT | gl::AUX0..=gl::AUX3 if self.is_desktop() => &None,
            gl::DEPTH => &target.depth,
            gl::STENCIL => &target.stencil,
            _ => return Err(invalid_operation("framebuffer 0 has no such attachment")),
        };
        match (surface, name) {
            (None, _) => self.describe_nothing(name),
            (Some(_), gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) => Ok(gl::FRAMEBUFFER_DEFAULT),
            (Some(surface), _) => {
                self.describe_contents(Some(surface.format().into()), point == gl::STENCIL, name)
            }
        }
    }

    fn describe_attachment(&self, read: bool, point: u32, name: u32) -> Result<u32> {
        use Attachment::{Renderbuffer, Texture};
        let points = attachment_points(point, self.has_es3())?;
        invalid_operation("framebuffer 0 is bound").unless(self.framebuffers.binding(read) != 0)?;
        let attachments = &self.framebuffers.object(read).attachments[points.clone()];
        invalid_operation("depth and stencil are different images")
            .unless(attachments.first() == attachments.last())?;
        invalid_operation("depth and stencil have no type in common")
            .unless(points.len() == 1 || name != gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE)?;
        let Some(attachment) = &attachments[0] else { return self.describe_nothing(name) };
        Ok(match (name, attachment) {
            (gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, Renderbuffer(_)) => gl::RENDERBUFFER,
            (gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, Texture { .. }) => gl::TEXTURE,
            (gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, Renderbuffer(object)) => object.name(),
            (gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, Texture { texture, .. }) => texture.name(),
            (gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL, Texture { key, .. }) => key.level.into(),
            (gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER, Texture { slice, .. }) => *slice,
            (gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_SAMPLES_EXT, Texture { sampling, .. })
                if self.can_draw_samples() =>
            {
                sampling.count()
            }
            (gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE, Texture { texture, key, .. }) => {
                match texture.lock().kind {
                    TextureKind::Cube => gl::TEXTURE_CUBE_MAP_POSITIVE_X + u32::from(key.face),
                    TextureKind::D2 | TextureKind::D3 | TextureKind::D2Array => gl::NONE,
                }
            }
            _ => {
                let contents = attachment.image().map(|(format, _)| format.into());
                self.describe_contents(contents, points.start == STENCIL, name)?
            }
        })
    }

    pub(crate) fn get_framebuffer_attachment_parameteriv(
        &mut self,
        target: u32,
        point: u32,
        name: u32,
        out: Out<i32>,
    ) -> Result {
        let read = is_for_reading(target)?;
        let value = match self.framebuffers.binding(read) {
            0 if self.has_es3() => self.describe_drawable(read, point, name)?,
            _ => self.describe_attachment(read, point, name)?,
        };
        out.set(value as i32);
        Ok(())
    }
}
