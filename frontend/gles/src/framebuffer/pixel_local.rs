//! `EXT_shader_pixel_local_storage`: a hidden colour target, which shaders fetch and write.
//!
//! It starts as zeros and is invalidated at the end, so a tiler neither loads nor stores it.

use tilepipe_pipe::{self as pipe, Format, TextureDesc};

use super::{Attachment, DEPTH, Framebuffers, Sampling, Target, hidden::HiddenImage};
use crate::{
    Context,
    device::Driver,
    draw::Dirty,
    error::{Result, invalid_operation},
    gl,
};

pub(super) const FORMAT: Format = Format::Rgba32ui;

/// The colour target where the compiler keeps the block.
const TARGET: usize = 1;

#[derive(Default)]
pub(crate) struct PixelLocal {
    pub is_enabled: bool,
    image: HiddenImage,
}

impl PixelLocal {
    /// Fails for a change to the draw framebuffer, while the storage belongs to that.
    pub(super) fn check_disabled(&self) -> Result {
        invalid_operation("pixel local storage is enabled").unless(!self.is_enabled)
    }

    /// The colour targets that it takes; bit 0 is target 0.
    pub(super) fn targets(&self) -> u8 {
        u8::from(self.is_enabled) << TARGET
    }

    /// Adds the storage, if it is enabled, to the framebuffer that is made of `target`'s images.
    pub(super) fn attach(
        &self,
        driver: &mut Driver,
        target: &Target,
        mut framebuffer: pipe::Framebuffer,
    ) -> Result<pipe::Framebuffer> {
        // Another context, or another surface, can have brought samples since it was enabled.
        if !self.is_enabled || target.sampling != Sampling::Single {
            return Ok(framebuffer);
        }
        let shape = TextureDesc::flat(FORMAT, framebuffer.width, framebuffer.height);
        framebuffer.colors[TARGET] = Some(self.image.with_shape(driver, shape)?);
        Ok(framebuffer)
    }
}

impl Framebuffers {
    /// Fails for new storage of an object that is drawn to along with pixel local storage.
    pub fn check_storage_change(&self, is_changed: impl Fn(&Attachment) -> bool) -> Result {
        let is_attached = || self.object(false).attachments.iter().flatten().any(is_changed);
        invalid_operation("the object is attached, and pixel local storage is enabled")
            .unless(!self.pixel_local.is_enabled || !is_attached())
    }
}

impl Context {
    pub(crate) fn set_pixel_local(&mut self, on: bool) -> Result {
        if on == self.framebuffers.pixel_local.is_enabled {
            return Ok(());
        }
        if on {
            invalid_operation("the framebuffer is multisampled")
                .unless(self.draw_target()?.sampling == Sampling::Single)?;
            let object = self.framebuffers.object(false);
            invalid_operation("the framebuffer has more than one colour").unless(
                (1..DEPTH).all(|index| {
                    object.attachments[index].is_none() && object.draw_buffers[index] == gl::NONE
                }),
            )?;
        } else {
            self.framebuffers.pixel_local.image.invalidate(&mut *self.device.lock()?);
        }
        self.framebuffers.pixel_local.is_enabled = on;
        self.dirty |= Dirty::FRAMEBUFFER | Dirty::PROGRAM | Dirty::BLEND;
        Ok(())
    }
}
