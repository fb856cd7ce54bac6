//! The commands that attach images to a framebuffer object, and ask what is attached.

use super::{Attachment, SAMPLES, is_for_reading};
use crate::{
    Context,
    abi::Out,
    draw::Dirty,
    error::{BAD_PARAMETER, BAD_TARGET, Result, invalid_operation, invalid_value, unsigned},
    gl,
    texture::{target_2d, target_3d},
};
use tilepipe_pipe::TextureKind;

impl Context {
    /// Attaches what `find` makes of the object `name`, or nothing if that is 0.
    fn attach(
        &mut self,
        [target, point]: [u32; 2],
        name: u32,
        find: impl FnOnce(&Self) -> Result<Attachment>,
    ) -> Result {
        self.framebuffers.slot(target, point)?;
        let attachment = (name != 0).then(|| find(self)).transpose()?;
        let name = self.framebuffers.binding(is_for_reading(target)?);
        self.break_attachment(name, attachment.is_none());
        *self.framebuffers.slot(target, point)? = attachment;
        Ok(())
    }

    /// Prepares for a framebuffer to lose an image. The storage of its samples stays only if
    /// another image takes the place.
    fn break_attachment(&mut self, framebuffer: u32, leaves_gap: bool) {
        if framebuffer == self.framebuffers.bound {
            self.leave_framebuffer();
        }
        if let Some(object) = self.framebuffers.objects.get(framebuffer).filter(|_| leaves_gap) {
            object.samples.take();
        }
        self.dirty |= Dirty::FRAMEBUFFER;
    }

    /// Takes a deleted object out of the bound framebuffers.
    pub(crate) fn detach(&mut self, is_deleted: impl Fn(&Attachment) -> bool) {
        for name in [self.framebuffers.bound, self.framebuffers.bound_for_reading] {
            let object = self.framebuffers.objects.get_mut(name);
            let slots = object.into_iter().flat_map(|object| &mut object.attachments);
            if slots.filter_map(|slot| slot.take_if(|it| is_deleted(it))).count() > 0 {
                self.break_attachment(name, true);
            }
        }
    }

    pub(crate) fn framebuffer_renderbuffer(
        &mut self,
        target: u32,
        point: u32,
        renderbuffer_target: u32,
        name: u32,
    ) -> Result {
        self.attach([target, point], name, |context| {
            BAD_TARGET.unless(renderbuffer_target == gl::RENDERBUFFER)?;
            let found = context.shared.renderbuffers.lock().get(name).cloned();
            found.map(Attachment::Renderbuffer).ok_or(invalid_operation("no such renderbuffer"))
        })
    }

    fn texture_attachment(
        &self,
        target: (TextureKind, u8),
        name: u32,
        level: i32,
        slice: u32,
        is_multisampled: bool,
    ) -> Result<Attachment> {
        let texture = self.shared.textures.lock().get(name).cloned();
        let texture = texture.ok_or(invalid_operation("no such texture"))?;
        invalid_operation("the texture is of another kind")
            .unless(texture.lock().kind == target.0)?;
        invalid_value("no texture has that slice")
            .unless(slice < self.max_texture_size(target.0))?;
        Ok(Attachment::Texture {
            texture,
            key: self.image_key(target, level)?,
            slice,
            is_multisampled,
        })
    }

    pub(crate) fn framebuffer_texture_2d(
        &mut self,
        target: u32,
        point: u32,
        texture_target: u32,
        name: u32,
        level: i32,
    ) -> Result {
        self.attach([target, point], name, |context| {
            context.texture_attachment(target_2d(texture_target)?, name, level, 0, false)
        })
    }

    pub(crate) fn framebuffer_texture_2d_multisample(
        &mut self,
        target: u32,
        point: u32,
        texture_target: u32,
        name: u32,
        level: i32,
        samples: i32,
    ) -> Result {
        let is_multisampled = self.wants_samples(samples)?;
        self.attach([target, point], name, |context| {
            context.texture_attachment(target_2d(texture_target)?, name, level, 0, is_multisampled)
        })
    }

    pub(crate) fn framebuffer_texture_3d(
        &mut self,
        target: u32,
        point: u32,
        texture_target: u32,
        name: u32,
        level: i32,
        slice: i32,
    ) -> Result {
        self.attach([target, point], name, |context| {
            let target = target_3d(texture_target)?;
            context.texture_attachment(target, name, level, unsigned(slice)?, false)
        })
    }

    pub(crate) fn get_framebuffer_attachment_parameteriv(
        &mut self,
        target: u32,
        point: u32,
        name: u32,
        out: Out<i32>,
    ) -> Result {
        use Attachment::{Renderbuffer, Texture};
        let knows_samples = self.can_draw_samples();
        let value = match (name, &*self.framebuffers.slot(target, point)?) {
            (gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, None) => gl::NONE,
            (gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, Some(Renderbuffer(_))) => gl::RENDERBUFFER,
            (gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, Some(Renderbuffer(object))) => object.name(),
            (_, Some(Texture { texture, key, slice, is_multisampled })) => match name {
                gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE => gl::TEXTURE,
                gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME => texture.name(),
                gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL => key.level.into(),
                gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_3D_ZOFFSET_OES => *slice,
                gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_SAMPLES_EXT if knows_samples => {
                    u32::from(SAMPLES) * u32::from(*is_multisampled)
                }
                gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE => match texture.lock().kind {
                    TextureKind::Cube => gl::TEXTURE_CUBE_MAP_POSITIVE_X + u32::from(key.face),
                    TextureKind::D2 | TextureKind::D3 | TextureKind::D2Array => gl::NONE,
                },
                _ => return Err(BAD_PARAMETER),
            },
            _ => return Err(BAD_PARAMETER),
        };
        out.set(value as i32);
        Ok(())
    }
}
