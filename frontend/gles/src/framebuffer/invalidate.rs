//! The commands that say which attached images' contents are not needed.

use std::ops::Range;

use tilepipe_pipe::Rect;

use super::{BAD_ATTACHMENT, DEPTH, STENCIL, attachment_points, is_for_reading};
use crate::{
    Context,
    abi::In,
    error::{BAD_TARGET, Result, invalid_value, unsigned},
    gl,
    resource::Surface,
    state::visible_part,
};

/// The names that these commands have for the images of framebuffer 0.
fn drawable_points(name: u32) -> Result<Range<usize>> {
    match name {
        gl::COLOR => Ok(0..1),
        gl::DEPTH => Ok(DEPTH..STENCIL),
        gl::STENCIL => Ok(STENCIL..STENCIL + 1),
        _ => Err(BAD_ATTACHMENT),
    }
}

impl Context {
    /// An image that reaches outside `region` keeps all its contents.
    fn invalidate(&self, target: u32, count: i32, points: In<u32>, region: Option<Rect>) -> Result {
        let read = is_for_reading(target)?;
        let mut named = [false; STENCIL + 1];
        for point in points.take(unsigned(count)?) {
            let points = match self.framebuffers.binding(read) {
                0 => drawable_points(point)?,
                _ => attachment_points(point, self.has_es3())?,
            };
            named[points].fill(true);
        }
        let mut driver = self.device.lock()?;
        let Ok(target) = self.target(read) else { return Ok(()) };
        let colors = target.colors.iter().zip(named).filter(|(_, named)| *named);
        let colors = colors.flat_map(|(color, _)| color);
        let others = target.discardable(named[DEPTH], named[STENCIL], &driver.blank_stencils);
        let is_covered =
            |it: &&Surface| region.is_none_or(|region| region.intersect(it.rect()) == it.rect());
        let images = colors.chain(others.into_iter().flatten());
        images.filter(is_covered).for_each(|surface| driver.discard(surface));
        Ok(())
    }

    pub(crate) fn discard_framebuffer(
        &mut self,
        target: u32,
        count: i32,
        points: In<u32>,
    ) -> Result {
        BAD_TARGET.unless(target == gl::FRAMEBUFFER)?;
        self.invalidate(target, count, points, None)
    }

    pub(crate) fn invalidate_framebuffer(
        &mut self,
        target: u32,
        count: i32,
        points: In<u32>,
    ) -> Result {
        self.invalidate(target, count, points, None)
    }

    #[expect(clippy::too_many_arguments, reason = "GL's signature")]
    pub(crate) fn invalidate_sub_framebuffer(
        &mut self,
        target: u32,
        count: i32,
        points: In<u32>,
        x: i32,
        y: i32,
        width: i32,
        height: i32,
    ) -> Result {
        invalid_value("the width or the height is negative").unless(width >= 0 && height >= 0)?;
        self.invalidate(target, count, points, Some(visible_part([x, y, width, height])))
    }
}
