//! The commands that set fixed-function state.

use tilepipe_pipe::ir::math::saturate;
use tilepipe_pipe::{BlendFactor, BlendOp, CompareFunc, StencilOp};

use super::{GlEnum, Stencil};

use crate::{
    Context, Version,
    draw::Dirty,
    error::{Error, Result, invalid_enum, invalid_value},
    gl,
};

const BAD_FACE: Error = invalid_enum("unknown face");
const NEGATIVE_SIZE: Error = invalid_value("the width or height is negative");

impl Context {
    pub(crate) fn viewport(&mut self, x: i32, y: i32, width: i32, height: i32) -> Result {
        NEGATIVE_SIZE.unless(width >= 0 && height >= 0)?;
        let limit = self.device.caps.max_texture_size as i32;
        let viewport = [x, y, width.min(limit), height.min(limit)];
        // A new viewport is how a program shows that it has seen its window change size.
        if let Some(drawable) = self.framebuffers.drawable()
            && viewport != self.state.viewport
            && drawable.size() != [width as u32, height as u32]
        {
            drawable.fit_window();
        }
        self.state.viewport = viewport;
        self.dirty |= Dirty::VIEWPORT;
        Ok(())
    }

    pub(crate) fn depth_rangef(&mut self, near: f32, far: f32) {
        self.state.depth_range = [near, far].map(saturate);
        self.dirty |= Dirty::VIEWPORT;
    }

    pub(crate) fn depth_range(&mut self, near: f64, far: f64) {
        self.depth_rangef(near as f32, far as f32);
    }

    pub(crate) fn clear_depth(&mut self, depth: f64) {
        self.clear_depthf(depth as f32);
    }

    pub(crate) fn scissor(&mut self, x: i32, y: i32, width: i32, height: i32) -> Result {
        NEGATIVE_SIZE.unless(width >= 0 && height >= 0)?;
        self.state.scissor = [x, y, width, height];
        self.dirty |= Dirty::SCISSOR;
        Ok(())
    }

    pub(crate) fn line_width(&mut self, width: f32) -> Result {
        invalid_value("the width is not positive").unless(width > 0.0)?;
        self.state.line_width = width;
        self.dirty |= Dirty::RASTERIZER;
        Ok(())
    }

    pub(crate) fn cull_face(&mut self, face: u32) -> Result {
        BAD_FACE.unless(matches!(face, gl::FRONT | gl::BACK | gl::FRONT_AND_BACK))?;
        self.state.cull_face = face;
        self.dirty |= Dirty::RASTERIZER;
        Ok(())
    }

    pub(crate) fn front_face(&mut self, winding: u32) -> Result {
        invalid_enum("unknown winding").unless(matches!(winding, gl::CW | gl::CCW))?;
        self.state.front_face = winding;
        self.dirty |= Dirty::RASTERIZER;
        Ok(())
    }

    pub(crate) fn polygon_offset(&mut self, factor: f32, units: f32) {
        self.state.polygon_offset = [factor, units];
        self.dirty |= Dirty::RASTERIZER;
    }

    pub(crate) fn sample_coverage(&mut self, value: f32, invert: bool) {
        (self.state.coverage_value, self.state.coverage_invert) = (saturate(value), invert);
        self.dirty |= Dirty::RASTERIZER;
    }

    pub(crate) fn depth_func(&mut self, func: u32) -> Result {
        self.state.depth_func = CompareFunc::from_gl(func)?;
        self.dirty |= Dirty::DEPTH_STENCIL;
        Ok(())
    }

    pub(crate) fn depth_mask(&mut self, write: bool) {
        self.state.depth_mask = write;
        self.dirty |= Dirty::DEPTH_STENCIL;
    }

    fn edit_stencil(&mut self, face: u32, edit: impl Fn(&mut Stencil)) -> Result {
        let faces = match face {
            gl::FRONT => 0..1,
            gl::BACK => 1..2,
            gl::FRONT_AND_BACK => 0..2,
            _ => return Err(BAD_FACE),
        };
        self.state.stencil[faces].iter_mut().for_each(edit);
        self.dirty |= Dirty::DEPTH_STENCIL;
        Ok(())
    }

    pub(crate) fn stencil_func(&mut self, func: u32, reference: i32, mask: u32) -> Result {
        self.stencil_func_separate(gl::FRONT_AND_BACK, func, reference, mask)
    }

    pub(crate) fn stencil_func_separate(
        &mut self,
        face: u32,
        func: u32,
        reference: i32,
        value_mask: u32,
    ) -> Result {
        let func = CompareFunc::from_gl(func)?;
        self.edit_stencil(face, |old| *old = Stencil { func, reference, value_mask, ..*old })
    }

    pub(crate) fn stencil_op(&mut self, fail: u32, depth_fail: u32, pass: u32) -> Result {
        self.stencil_op_separate(gl::FRONT_AND_BACK, fail, depth_fail, pass)
    }

    pub(crate) fn stencil_op_separate(
        &mut self,
        face: u32,
        fail: u32,
        depth_fail: u32,
        pass: u32,
    ) -> Result {
        let op = StencilOp::from_gl;
        let ops = [op(fail)?, op(depth_fail)?, op(pass)?];
        self.edit_stencil(face, |stencil| stencil.ops = ops)
    }

    pub(crate) fn stencil_mask(&mut self, mask: u32) -> Result {
        self.stencil_mask_separate(gl::FRONT_AND_BACK, mask)
    }

    pub(crate) fn stencil_mask_separate(&mut self, face: u32, mask: u32) -> Result {
        self.edit_stencil(face, |stencil| stencil.write_mask = mask)
    }

    pub(crate) fn blend_equation(&mut self, op: u32) -> Result {
        self.blend_equation_separate(op, op)
    }

    pub(crate) fn blend_equation_separate(&mut self, color_op: u32, alpha_op: u32) -> Result {
        let [color, alpha] = &mut self.state.blend;
        (color.op, alpha.op) = (BlendOp::from_gl(color_op)?, BlendOp::from_gl(alpha_op)?);
        self.dirty |= Dirty::BLEND;
        Ok(())
    }

    pub(crate) fn blend_func(&mut self, src: u32, dst: u32) -> Result {
        self.blend_func_separate(src, dst, src, dst)
    }

    pub(crate) fn blend_func_separate(
        &mut self,
        src_color: u32,
        dst_color: u32,
        src_alpha: u32,
        dst_alpha: u32,
    ) -> Result {
        invalid_enum("GL_SRC_ALPHA_SATURATE is not a destination factor").unless(
            self.version == Version::Es3
                || ![dst_color, dst_alpha].contains(&gl::SRC_ALPHA_SATURATE),
        )?;
        let factor = BlendFactor::from_gl;
        let [color, alpha] = &mut self.state.blend;
        (color.src, color.dst, alpha.src, alpha.dst) =
            (factor(src_color)?, factor(dst_color)?, factor(src_alpha)?, factor(dst_alpha)?);
        self.dirty |= Dirty::BLEND;
        Ok(())
    }

    pub(crate) fn blend_color(&mut self, red: f32, green: f32, blue: f32, alpha: f32) {
        // Float targets take it as it is, and the others clamp it as they blend.
        let color = [red, green, blue, alpha];
        self.state.blend_color = if self.has_es3() { color } else { color.map(saturate) };
        self.dirty |= Dirty::BLEND;
    }

    pub(crate) fn color_mask(&mut self, red: bool, green: bool, blue: bool, alpha: bool) {
        let channels = [alpha, blue, green, red].into_iter();
        self.state.color_mask = channels.fold(0, |mask, on| mask << 1 | u8::from(on));
        self.dirty |= Dirty::BLEND;
    }

    pub(crate) fn index_mask(&mut self, mask: u32) {
        self.state.index_mask = mask;
    }

    pub(crate) fn clear_index(&mut self, index: f32) {
        self.state.clear_index = index;
    }
}
