//! `EXT_shader_pixel_local_storage`.

use crate::{Context, draw::Dirty, error::Result};

impl Context {
    pub(crate) fn set_pixel_local(&mut self, on: bool) -> Result {
        self.framebuffers.has_pixel_local = on;
        self.dirty |= Dirty::FRAMEBUFFER;
        Ok(())
    }
}
