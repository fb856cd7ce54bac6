//! The channels that an alpha or luminance target stores but does not have. Draws leave colours in
//! them, which no sample sees, and which reads must see as zero.

use tilepipe_pipe::{Binding, Clear, Framebuffer, Rect};

use super::describe::part_bits;
use crate::{Context, device::Driver, resource::Surface, texture::TexelFormat};

/// One of the [`part_bits`] of an image that has this format, if it is not a window's.
pub(super) fn visible_bits(surface: &Surface, format: Option<TexelFormat>, part: usize) -> u32 {
    let is_spare = format.is_some_and(|format| format.spare_channels() >> part & 1 != 0);
    if is_spare { 0 } else { part_bits(surface.format())[part] }
}

impl Context {
    /// Readies `source` to be read, if it is the read buffer's image.
    pub(crate) fn zero_spare_channels(&self, driver: &mut Driver, source: &Surface) {
        let attachments = &self.framebuffers.object(true).attachments;
        let index = self.framebuffers.read_buffer().filter(|_| self.is_desktop());
        let Some((format, Some(surface))) = index.and_then(|it| attachments[it].as_ref()?.image())
        else {
            return;
        };
        let color_mask = format.spare_channels();
        if color_mask == 0 || surface.image() != source.image() {
            return;
        }
        let Rect { width, height, .. } = surface.rect();
        let mut framebuffer = Framebuffer { width, height, ..Framebuffer::default() };
        framebuffer.colors[0] = Some(surface.image());
        driver.resolve_samples();
        driver.distrust_bindings();
        driver.bind(Binding::Framebuffer(framebuffer));
        driver.bind(Binding::Scissor(None));
        driver.pipe.clear(&Clear { color: [0.0; 4], color_mask, ..Clear::default() });
    }
}
