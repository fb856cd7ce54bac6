//! Clears, and the values that they write.

use tilepipe_pipe::{Clear, MAX_COLOR_TARGETS, ir::math::saturate};

use crate::{
    Context,
    abi::In,
    draw::Dirty,
    error::{Error, Result, invalid_enum, invalid_value},
    gl,
};

const BAD_BUFFER: Error = invalid_enum("this command cannot clear that buffer");

/// The first four elements, or zeros.
fn four<T: Copy + Default>(values: In<T>) -> [T; 4] {
    std::array::from_fn(|index| values.get(index).unwrap_or_default())
}

impl Context {
    pub(crate) fn clear_color(&mut self, red: f32, green: f32, blue: f32, alpha: f32) {
        self.state.clear_color = [red, green, blue, alpha];
        if !self.offers("GL_EXT_color_buffer_half_float") && !self.has_es3() {
            self.state.clear_color = self.state.clear_color.map(saturate);
        }
    }

    pub(crate) fn clear_depthf(&mut self, depth: f32) {
        self.state.clear_depth = saturate(depth);
    }

    pub(crate) fn clear_stencil(&mut self, stencil: i32) {
        self.state.clear_stencil = stencil;
    }

    pub(crate) fn clear(&mut self, mask: u32) -> Result {
        let known = gl::COLOR_BUFFER_BIT | gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT;
        let accumulation = if self.is_desktop() { gl::ACCUM_BUFFER_BIT } else { 0 };
        invalid_value("the mask has an unknown bit").unless(mask & !(known | accumulation) == 0)?;
        if mask & accumulation != 0 && self.is_rendering() {
            self.clear_accumulation()?;
        }
        let (state, has) = (&self.state, |bit| mask & bit != 0);
        let color = has(gl::COLOR_BUFFER_BIT).then_some((state.clear_color, 0));
        let depth = has(gl::DEPTH_BUFFER_BIT).then_some(state.clear_depth);
        self.clear_masked(color, depth, has(gl::STENCIL_BUFFER_BIT).then_some(state.clear_stencil))
    }

    fn clear_draw_buffer(&mut self, index: i32, color: [f32; 4]) -> Result {
        invalid_value("there is no such draw buffer")
            .unless((0..MAX_COLOR_TARGETS as i32).contains(&index))?;
        let others = (1 << MAX_COLOR_TARGETS) - 1 - (1 << index);
        // Pixel local storage goes with the only colour that there can be beside it.
        let skipped = match self.framebuffers.pixel_local.is_enabled {
            true if index == 0 => 0,
            true => (1 << MAX_COLOR_TARGETS) - 1,
            false => others,
        };
        self.clear_masked(Some((color, skipped)), None, None)
    }

    fn clear_depth_stencil(
        &mut self,
        index: i32,
        depth: Option<f32>,
        stencil: Option<i32>,
    ) -> Result {
        invalid_value("the draw buffer of depth and stencil is 0").unless(index == 0)?;
        self.clear_masked(None, depth.map(saturate), stencil)
    }

    pub(crate) fn clear_bufferfv(&mut self, buffer: u32, index: i32, value: In<f32>) -> Result {
        match buffer {
            gl::COLOR => self.clear_draw_buffer(index, four(value)),
            gl::DEPTH => self.clear_depth_stencil(index, value.get(0), None),
            _ => Err(BAD_BUFFER),
        }
    }

    pub(crate) fn clear_bufferiv(&mut self, buffer: u32, index: i32, value: In<i32>) -> Result {
        match buffer {
            gl::COLOR => self.clear_draw_buffer(index, bytemuck::cast(four(value))),
            gl::STENCIL => self.clear_depth_stencil(index, None, value.get(0)),
            _ => Err(BAD_BUFFER),
        }
    }

    pub(crate) fn clear_bufferuiv(&mut self, buffer: u32, index: i32, value: In<u32>) -> Result {
        BAD_BUFFER.unless(buffer == gl::COLOR)?;
        self.clear_draw_buffer(index, bytemuck::cast(four(value)))
    }

    pub(crate) fn clear_bufferfi(
        &mut self,
        buffer: u32,
        index: i32,
        depth: f32,
        stencil: i32,
    ) -> Result {
        BAD_BUFFER.unless(buffer == gl::DEPTH_STENCIL)?;
        self.clear_depth_stencil(index, Some(depth), Some(stencil))
    }

    /// Clears what the write masks allow. A colour comes with the targets that it skips.
    fn clear_masked(
        &mut self,
        color: Option<([f32; 4], u8)>,
        depth: Option<f32>,
        stencil: Option<i32>,
    ) -> Result {
        let state = &self.state;
        let clear = Clear {
            color: color.map_or(state.clear_color, |(color, _)| color),
            color_mask: color.map_or(0, |_| state.color_mask),
            skipped_targets: color.map_or(0, |(_, skipped)| skipped),
            depth: depth.filter(|_| state.depth_mask),
            stencil: stencil.unwrap_or(state.clear_stencil) as u8,
            stencil_mask: stencil.map_or(0, |_| state.stencil[0].write_mask as u8),
        };
        if state.discards() || !self.is_rendering() {
            return self.draw_target().map(drop);
        }
        let mut driver = self.device.lock()?;
        self.dirty |= self.claim(&mut driver);
        self.validated.has_images = self.bind_target(&mut driver, self.dirty, Some(&clear))?;
        self.dirty -= Dirty::FRAMEBUFFER | Dirty::SCISSOR;
        if self.framebuffers.integer_targets.get() != 0 {
            // The next draw has yet to hold its outputs against these targets.
            self.dirty |= Dirty::PROGRAM;
        }
        if self.validated.has_images {
            driver.clear(&clear);
        }
        Ok(())
    }
}
