//! Clears, and the values that they write.

use tilepipe_pipe::{Clear, ir::math::saturate};

use crate::{
    Context,
    draw::Dirty,
    error::{Result, invalid_value},
    gl,
};

impl Context {
    pub(crate) fn clear_color(&mut self, red: f32, green: f32, blue: f32, alpha: f32) {
        self.state.clear_color = [red, green, blue, alpha].map(saturate);
    }

    pub(crate) fn clear_depthf(&mut self, depth: f32) {
        self.state.clear_depth = saturate(depth);
    }

    pub(crate) fn clear_stencil(&mut self, stencil: i32) {
        self.state.clear_stencil = stencil;
    }

    pub(crate) fn clear(&mut self, mask: u32) -> Result {
        let known = gl::COLOR_BUFFER_BIT | gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT;
        invalid_value("the mask has an unknown bit").unless(mask & !known == 0)?;
        let (state, has) = (&self.state, |bit| mask & bit != 0);
        let stencil_mask = state.stencil[0].write_mask as u8;
        let clear = Clear {
            color: state.clear_color,
            skipped_targets: 0,
            color_mask: if has(gl::COLOR_BUFFER_BIT) { state.color_mask } else { 0 },
            depth: (has(gl::DEPTH_BUFFER_BIT) && state.depth_mask).then_some(state.clear_depth),
            stencil: state.clear_stencil as u8,
            stencil_mask: if has(gl::STENCIL_BUFFER_BIT) { stencil_mask } else { 0 },
        };
        let mut driver = self.device.lock()?;
        self.dirty |= self.claim(&mut driver);
        self.validated.has_images = self.bind_target(&mut driver, self.dirty, Some(&clear))?;
        self.dirty -= Dirty::FRAMEBUFFER | Dirty::SCISSOR;
        if self.validated.has_images && !self.state.discards() {
            driver.clear(&clear);
        }
        Ok(())
    }
}
