//! `glBlitFramebuffer`. In OpenGL ES 2.0 it has the limits of `ANGLE_framebuffer_blit`.

use tilepipe_pipe::{Aspect, Filter, Format, Rect};

use super::{
    Sampling, Target,
    transfer::{Corners, Shift, Transfer, edges},
};
use crate::{
    Context,
    error::{Result, invalid_enum, invalid_operation, invalid_value},
    gl,
    resource::Surface,
    state::GlEnum,
    texture::is_integer,
};

impl Transfer<'_> {
    /// A window often lacks the alpha of what is blitted to it, and other drivers let that pass.
    fn check_same_format(&self) -> Result {
        let with_alpha = |format| if format == Format::Rgbx8 { Format::Rgba8 } else { format };
        invalid_operation("the source and the destination differ in format")
            .unless(with_alpha(self.from.format()) == with_alpha(self.to.format()))
    }

    fn check_es2(&self, shift: Shift, writable: Rect, is_from_object: bool) -> Result {
        let (from, to) = (self.from, self.to);
        let is_whole = [shift.from, shift.to] == [from.rect(), to.rect()].map(edges);
        self.check_same_format()?;
        invalid_operation("the destination is multisampled").unless(!to.is_multisampled())?;
        invalid_operation("a multisampled renderbuffer is resolved whole")
            .unless(is_whole || !is_from_object || !from.is_multisampled())?;
        invalid_operation("depth and stencil are copied whole, and with one sample").unless(
            self.aspect == Aspect::Color
                || is_whole && writable == to.rect() && !from.is_multisampled(),
        )
    }

    fn check_desktop(&self) -> Result {
        let (from, to) = (self.from.format(), self.to.format());
        match self.aspect {
            Aspect::Color if self.from.is_multisampled() && self.to.is_multisampled() => {
                self.check_same_format()
            }
            Aspect::Color => Ok(()),
            // Depth with and without stencil beside it has the same bits.
            Aspect::Depth
                if from.bytes() == to.bytes() && from.depth_field() == to.depth_field() =>
            {
                Ok(())
            }
            Aspect::Depth | Aspect::Stencil | Aspect::DepthStencil => self.check_same_format(),
        }
    }

    fn check_es3(&self, filter: Filter) -> Result {
        let (from, to) = (self.from, self.to);
        if self.aspect != Aspect::Color || from.is_multisampled() {
            self.check_same_format()?;
        }
        invalid_operation("the source and the destination hold different kinds of numbers")
            .unless(from.format().converts_to(to.format()))?;
        invalid_operation("integers cannot be filtered")
            .unless(filter == Filter::Nearest || !is_integer(from.format()))?;
        invalid_operation("the destination is multisampled").unless(!to.is_multisampled())?;
        invalid_operation("the source is the destination").unless(from.image() != to.image())
    }
}

impl Context {
    #[expect(clippy::too_many_arguments, reason = "GL's signature")]
    pub(crate) fn blit_framebuffer(
        &mut self,
        from_left: i32,
        from_bottom: i32,
        from_right: i32,
        from_top: i32,
        to_left: i32,
        to_bottom: i32,
        to_right: i32,
        to_top: i32,
        mask: u32,
        filter: u32,
    ) -> Result {
        let known = gl::COLOR_BUFFER_BIT | gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT;
        invalid_value("the mask has an unknown bit").unless(mask & !known == 0)?;
        invalid_enum("the filter is not GL_NEAREST")
            .unless(filter == gl::NEAREST || self.has_es3())?;
        let filter = Filter::from_gl(filter)?;
        invalid_operation("depth and stencil cannot be filtered")
            .unless(filter == Filter::Nearest || mask & !gl::COLOR_BUFFER_BIT == 0)?;
        let from = [from_left, from_bottom, from_right, from_top];
        self.blit(Corners { from, to: [to_left, to_bottom, to_right, to_top] }, mask, filter)
    }

    /// The pairs of images that a mask names and that both framebuffers have.
    fn transfers<'a>(&self, read: &'a Target, draw: &'a Target, mask: u32) -> Vec<Transfer<'a>> {
        let drawn = draw.drawn(self.framebuffers.draw_buffers());
        let colors = drawn
            .into_iter()
            .map(|to| (gl::COLOR_BUFFER_BIT, Aspect::Color, self.read_color(read), to));
        let others = [
            (gl::DEPTH_BUFFER_BIT, Aspect::Depth, read.depth.as_ref(), draw.depth.as_ref()),
            (gl::STENCIL_BUFFER_BIT, Aspect::Stencil, read.stencil.as_ref(), draw.stencil.as_ref()),
        ];
        let wanted = colors.chain(others).filter(|&(bit, ..)| mask & bit != 0);
        let mut transfers: Vec<_> = wanted
            .filter_map(|(_, aspect, from, to)| Some(Transfer { from: from?, to: to?, aspect }))
            .collect();
        // Packed depth and stencil go in one copy.
        transfers.dedup_by(|later, earlier| {
            let images = |it: &Transfer<'_>| (it.from.image(), it.to.image());
            let is_same = images(later) == images(earlier) && later.aspect != Aspect::Color;
            if is_same {
                earlier.aspect = Aspect::DepthStencil;
            }
            is_same
        });
        transfers
    }

    fn blit(&self, corners: Corners, mask: u32, filter: Filter) -> Result {
        let shift = corners.as_shift();
        invalid_operation("a blit can neither scale nor flip")
            .unless(shift.is_some() || self.has_es3())?;
        let mut driver = self.device.lock()?;
        let (read, draw) = (self.read_target()?, self.draw_target()?);
        let transfers = self.transfers(&read, &draw, mask);
        let scissor = self.state.pipe_scissor();
        let writable =
            |to: &Surface| scissor.map_or(to.rect(), |scissor| scissor.intersect(to.rect()));
        if self.is_desktop() {
            invalid_operation("the rectangles differ in size, and a framebuffer is multisampled")
                .unless(
                corners.keeps_size() || [read.sampling, draw.sampling] == [Sampling::Single; 2],
            )?;
        } else if self.has_es3() {
            invalid_operation("the destination is multisampled")
                .unless(draw.sampling != Sampling::Kept)?;
            invalid_operation("the rectangles differ, and the source is multisampled")
                .unless(read.sampling != Sampling::Kept || corners.from == corners.to)?;
        }
        let is_from_object = self.framebuffers.bound_for_reading != 0;
        transfers.iter().try_for_each(|transfer| match shift {
            Some(shift) if !self.has_es3() => {
                transfer.check_es2(shift, writable(transfer.to), is_from_object)
            }
            _ if self.is_desktop() => transfer.check_desktop(),
            _ => transfer.check_es3(filter),
        })?;
        if !self.is_rendering() {
            return Ok(());
        }
        // What is written is limited to the pixels that all the destinations have.
        let bounds = transfers.iter().map(|transfer| writable(transfer.to)).reduce(Rect::intersect);
        for transfer in &transfers {
            if self.transfer(
                &mut driver,
                transfer,
                (corners, bounds.unwrap_or_default()),
                filter,
            )? {
                driver.note_drawing();
                self.framebuffers
                    .drawable()
                    .inspect(|drawable| drawable.begin_drawing(self.framebuffers.draw_buffers()));
            }
        }
        Ok(())
    }
}
