//! Turns dirty bits into `pipe` bindings, just before a clear or draw.

use tilepipe_pipe::{Binding, Blend, Clear};

use super::Inputs;
use crate::{
    Context,
    device::Driver,
    error::{Result, invalid_operation},
    framebuffer::Sampling,
    program::Executable,
};

bitflags::bitflags! {
    /// The bindings that may no longer match the context's state.
    #[derive(Clone, Copy)]
    pub(crate) struct Dirty: u16 {
        const FRAMEBUFFER = 1 << 0;
        const SCISSOR = 1 << 1;
        const VIEWPORT = 1 << 2;
        const RASTERIZER = 1 << 3;
        const DEPTH_STENCIL = 1 << 4;
        const BLEND = 1 << 5;
        const ATTRIBUTES = 1 << 6;
        const TEXTURES = 1 << 7;
        const PROGRAM = 1 << 8;
        const UNIFORM_BUFFERS = 1 << 9;
        /// State of OpenGL 2.1 that chooses the shaders that run.
        const SHADER_KEY = 1 << 10;
        /// State of OpenGL 2.1 that shaders read as built-in uniforms.
        const BUILT_INS = 1 << 11;
    }
}

/// What the last validation found, and holds while nothing is dirty.
#[derive(Default)]
pub(crate) struct Validated {
    pub has_images: bool,
    /// The sets of texture coordinates whose `q` may not be 1; bit 0 is set 0.
    pub projective: u8,
    pub(super) inputs: Inputs,
}

impl Context {
    /// Everything is dirty if another context has drawn, or storage has changed, since we drew.
    #[inline]
    pub(crate) fn claim(&self, driver: &mut Driver) -> Dirty {
        if driver.owner.replace(self.id) == Some(self.id) { Dirty::empty() } else { Dirty::all() }
    }

    /// Binds what a clear needs, and says whether there is any image to draw to.
    pub(crate) fn bind_target(
        &self,
        driver: &mut Driver,
        dirty: Dirty,
        clear: Option<&Clear>,
    ) -> Result<bool> {
        driver.bind(Binding::Scissor(self.state.pipe_scissor()));
        if !dirty.contains(Dirty::FRAMEBUFFER) {
            return Ok(self.validated.has_images);
        }
        let framebuffer = self.begin_drawing(driver, clear)?;
        let has_images = framebuffer.images().next().is_some();
        if has_images {
            driver.bind(Binding::Framebuffer(framebuffer));
        }
        Ok(has_images)
    }

    pub(super) fn bind_fixed_function(&self, driver: &mut Driver, dirty: Dirty) {
        let state = &self.state;
        if dirty.contains(Dirty::VIEWPORT) {
            driver.bind(Binding::Viewport(state.pipe_viewport()));
        }
        if dirty.contains(Dirty::RASTERIZER) {
            driver.bind(Binding::Rasterizer(state.pipe_rasterizer(&self.device.caps)));
        }
        if dirty.contains(Dirty::DEPTH_STENCIL) {
            driver.bind(Binding::DepthStencil(state.pipe_depth_stencil()));
        }
        let has_pixel_local = self.framebuffers.pixel_local.is_enabled;
        if dirty.contains(Dirty::BLEND) || has_pixel_local && dirty.contains(Dirty::PROGRAM) {
            let executable = self.program.as_ref().map(|program| &program.executable);
            // The colour mask is for colours, and such a program writes none.
            let blend = match executable.filter(|it| it.uses_pixel_local && it.outputs.is_empty()) {
                Some(_) => Blend { equations: None, color_mask: 0xf },
                // A logic operation takes the place of blending, and is the shader's work.
                None if self.fixed.logic_op().is_some() => {
                    Blend { equations: None, ..state.pipe_blend() }
                }
                None => state.pipe_blend(),
            };
            driver.bind(Binding::Blend(blend));
            driver.bind(Binding::BlendColor(state.blend_color));
        }
    }

    /// Binds the textures and the target, and says whether there is any image to draw to.
    /// `dirty` gains what turns out to be stale on the way.
    #[inline]
    pub(super) fn bind_images(
        &self,
        driver: &mut Driver,
        executable: &Executable,
        dirty: &mut Dirty,
    ) -> Result<bool> {
        *dirty |= self.claim(driver);
        if dirty.intersects(Dirty::TEXTURES | Dirty::PROGRAM) {
            self.bind_textures(driver, executable)?;
            // A texture that is attached may have been resolved, or moved as it was gathered.
            *dirty |= self.claim(driver);
        }
        let mut has_images = self.validated.has_images;
        if dirty.intersects(Dirty::FRAMEBUFFER | Dirty::SCISSOR) {
            has_images = self.bind_target(driver, *dirty, None)?;
        }
        if dirty.intersects(Dirty::FRAMEBUFFER | Dirty::TEXTURES | Dirty::PROGRAM) {
            self.match_outputs(driver, executable)?;
        }
        Ok(has_images)
    }

    /// Binds all that a draw needs but its program and attributes, which stay dirty. Says whether
    /// there is any image to draw to.
    pub(crate) fn bind_draw_state(
        &mut self,
        driver: &mut Driver,
        executable: &Executable,
    ) -> Result<bool> {
        let mut dirty = self.dirty;
        let has_images = self.bind_images(driver, executable, &mut dirty);
        self.dirty = dirty;
        self.validated.has_images = has_images?;
        self.bind_fixed_function(driver, dirty);
        self.bind_constants(driver, executable, dirty);
        self.dirty = Dirty::ATTRIBUTES;
        Ok(self.validated.has_images)
    }

    /// Holds the program's outputs against the bound framebuffer.
    fn match_outputs(&self, driver: &mut Driver, executable: &Executable) -> Result {
        invalid_operation("the program uses pixel local storage, which is not enabled")
            .unless(!executable.uses_pixel_local || self.framebuffers.pixel_local.is_enabled)?;
        // What a float leaves in an integer target is undefined, and devices could differ on it.
        let refused = self.framebuffers.integer_targets.get() & executable.float_targets;
        if refused != 0 {
            let mut framebuffer = driver.framebuffer();
            for (color, index) in framebuffer.colors.iter_mut().zip(0..) {
                color.take_if(|_| refused >> index & 1 != 0);
            }
            if framebuffer.images().next().is_none() {
                framebuffer =
                    self.framebuffers.with_stand_in(driver, framebuffer, Sampling::Single)?;
            }
            driver.bind(Binding::Framebuffer(framebuffer));
        }
        // Neither holds for the next draw.
        if refused != 0 || self.units.has_copies.get() {
            driver.distrust_bindings();
        }
        Ok(())
    }
}
