//! The accumulation buffer: an image of signed fractions, which draws of ours update.

use std::sync::Arc;

use tilepipe_pipe::{Binding, Clear, DepthStencil, Format, Framebuffer, Rect};

use super::fill::{Fill, Shader};
use crate::{
    Context,
    device::Driver,
    draw::Dirty,
    error::{Result, invalid_enum, invalid_operation},
    gl,
    resource::Surface,
};

const FORMAT: Format = Format::Rgba16Snorm;

impl Context {
    fn accumulation(&self, driver: &mut Driver) -> Result<Option<Surface>> {
        self.framebuffers.drawable().map_or(Ok(None), |window| window.accumulation(driver, FORMAT))
    }

    /// Makes clears and draws go to the accumulation buffer, within the scissor.
    fn bind_accumulation(&self, driver: &mut Driver, image: &Surface) {
        let Rect { width, height, .. } = image.rect();
        let mut framebuffer = Framebuffer { width, height, ..Framebuffer::default() };
        framebuffer.colors[0] = Some(image.image());
        driver.resolve_samples();
        driver.distrust_bindings();
        driver.bind(Binding::Framebuffer(framebuffer));
        driver.bind(Binding::Scissor(self.state.pipe_scissor()));
    }

    /// `glClear` of `GL_ACCUM_BUFFER_BIT`.
    pub(crate) fn clear_accumulation(&self) -> Result {
        let mut driver = self.device.lock()?;
        if let Some(image) = self.accumulation(&mut driver)? {
            self.bind_accumulation(&mut driver, &image);
            let color = self.pixel_path.clear_accumulation;
            driver.clear(&Clear { color, color_mask: 0xf, ..Clear::default() });
        }
        Ok(())
    }

    pub(crate) fn clear_accum(&mut self, red: f32, green: f32, blue: f32, alpha: f32) {
        let color = [red, green, blue, alpha];
        self.pixel_path.clear_accumulation = color.map(|channel| channel.clamp(-1.0, 1.0));
    }

    pub(crate) fn accum(&mut self, operation: u32, value: f32) -> Result {
        let (shader, factors) = match operation {
            gl::ACCUM => (Shader::Accumulate, [value, 1.0, 0.0, 0.0]),
            gl::LOAD => (Shader::Accumulate, [value, 0.0, 0.0, 0.0]),
            gl::MULT => (Shader::Accumulate, [0.0, value, 0.0, 0.0]),
            gl::ADD => (Shader::Accumulate, [0.0, 1.0, value, 0.0]),
            gl::RETURN => (Shader::Return, [value; 4]),
            _ => return Err(invalid_enum("unknown accumulation operation")),
        };
        let sum = self.accumulation(&mut *self.device.lock()?)?;
        let sum = sum.ok_or(invalid_operation("the framebuffer has no accumulation buffer"))?;
        let is_also_read = self.framebuffers.bound_for_reading == 0
            && self.framebuffers.drawables.iter().all(|[draw, read]| Arc::ptr_eq(draw, read));
        invalid_operation("different framebuffers are drawn to and read").unless(is_also_read)?;
        if !self.is_rendering() {
            return Ok(());
        }
        let program = self.fill_program(shader)?;
        let mut driver = self.device.lock()?;
        let window = sum.rect();
        let whole = Fill {
            program: &program,
            window,
            image: None,
            mapping: [1.0 / window.width as f32, 1.0 / window.height as f32, 0.0, 0.0],
            factors,
            depth_stencil: DepthStencil::default(),
            color_mask: 0xf,
        };
        if operation == gl::RETURN {
            self.bind_target(&mut driver, Dirty::all(), None)?;
            driver.fill(&Fill { image: Some(&sum), color_mask: self.state.color_mask, ..whole });
            return Ok(());
        }
        let mut color =
            matches!(operation, gl::ACCUM | gl::LOAD).then(|| self.read_surface()).transpose()?;
        if let Some(samples) = color.as_mut().filter(|color| color.is_multisampled()) {
            *samples = driver.converted(samples, window, samples.format())?;
        }
        self.bind_accumulation(&mut driver, &sum);
        driver.fill(&Fill { image: color.as_ref(), ..whole });
        Ok(())
    }
}
