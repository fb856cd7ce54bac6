//! The commands that attach images to a framebuffer object.

use super::{Attachment, DEPTH, Sampling, attachment_points, is_for_reading};
use crate::{
    Context,
    draw::Dirty,
    error::{BAD_TARGET, Result, invalid_operation, invalid_value, unsigned},
    gl,
    names::Shared,
    texture::{TexTarget, Texture},
};

impl Context {
    /// Attaches what `find` makes of the object `name`, or nothing if that is 0.
    fn attach(
        &mut self,
        [target, point]: [u32; 2],
        name: u32,
        find: impl FnOnce(&Self) -> Result<Attachment>,
    ) -> Result {
        let (read, points) = (is_for_reading(target)?, attachment_points(point, self.has_es3())?);
        let framebuffer = self.framebuffers.binding(read);
        invalid_operation("framebuffer 0 is bound").unless(framebuffer != 0)?;
        if framebuffer == self.framebuffers.bound {
            self.framebuffers.pixel_local.check_disabled()?;
        }
        let attachment = (name != 0).then(|| find(self)).transpose()?;
        if let Some(Attachment::Texture { texture, .. }) = &attachment
            && self.is_desktop()
            && points.start < DEPTH
        {
            let mut driver = self.device.lock()?;
            texture.lock().become_color_target(&mut driver)?;
        }
        self.break_attachment(framebuffer, attachment.is_none());
        self.framebuffers.object_mut(read).attachments[points].fill(attachment);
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

    fn texture_named(&self, name: u32) -> Result<Shared<Texture>> {
        self.shared.textures.lock().get(name).cloned().ok_or(invalid_operation("no such texture"))
    }

    fn texture_attachment(
        &self,
        target: (TexTarget, u8),
        name: u32,
        level: i32,
        slice: u32,
        sampling: Sampling,
    ) -> Result<Attachment> {
        let texture = self.texture_named(name)?;
        invalid_operation("the texture is of another kind")
            .unless(texture.lock().target == target.0)?;
        invalid_value("no texture has that slice")
            .unless(slice < self.max_texture_size(target.0.kind())[2])?;
        Ok(Attachment::Texture { texture, key: self.image_key(target, level)?, slice, sampling })
    }

    /// The texture and the face that a command of so many dimensions names.
    fn attached_image(&self, dimensions: usize, name: u32) -> Result<(TexTarget, u8)> {
        self.image_target(dimensions, name).map_err(|error| match self.is_desktop() {
            true => invalid_operation("the command cannot attach an image of that target"),
            false => error,
        })
    }

    pub(crate) fn framebuffer_texture_1d(
        &mut self,
        target: u32,
        point: u32,
        texture_target: u32,
        name: u32,
        level: i32,
    ) -> Result {
        self.attach([target, point], name, |context| {
            let target = context.attached_image(1, texture_target)?;
            context.texture_attachment(target, name, level, 0, Sampling::Single)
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
            context.texture_attachment(
                context.attached_image(2, texture_target)?,
                name,
                level,
                0,
                Sampling::Single,
            )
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
        let sampling = self.resolved_sampling(samples)?;
        self.attach([target, point], name, |context| {
            context.texture_attachment(
                context.attached_image(2, texture_target)?,
                name,
                level,
                0,
                sampling,
            )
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
            let target = context.attached_image(3, texture_target)?;
            context.texture_attachment(target, name, level, unsigned(slice)?, Sampling::Single)
        })
    }

    pub(crate) fn framebuffer_texture_layer(
        &mut self,
        target: u32,
        point: u32,
        name: u32,
        level: i32,
        layer: i32,
    ) -> Result {
        self.attach([target, point], name, |context| {
            let kind = context.texture_named(name)?.lock().target;
            invalid_operation("the texture has no layers").unless(kind.dimensions() == 3)?;
            context.texture_attachment((kind, 0), name, level, unsigned(layer)?, Sampling::Single)
        })
    }
}
