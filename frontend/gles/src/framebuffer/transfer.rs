//! One image's part in a blit, as calls to the driver.

use std::ops::Range;

use tilepipe_pipe::{Aspect, Blit, Features, Field, Filter, Format, Rect};

use crate::{Context, device::Driver, error::Result, resource::Surface};

pub(super) struct Transfer<'a> {
    pub from: &'a Surface,
    pub to: &'a Surface,
    pub aspect: Aspect,
}

/// The rectangles of a blit as the command names them, each as left, bottom, right and top.
#[derive(Clone, Copy)]
pub(super) struct Corners {
    pub from: [i32; 4],
    pub to: [i32; 4],
}

/// The same for a blit that neither scales nor flips, with left before right and bottom before top.
#[derive(Clone, Copy)]
pub(super) struct Shift {
    pub from: [i64; 4],
    pub to: [i64; 4],
}

pub(super) fn edges(rect: Rect) -> [i64; 4] {
    let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(i64::from);
    [x, y, x + width, y + height]
}

impl Corners {
    /// Both rectangles may be reversed along an axis.
    pub fn as_shift(self) -> Option<Shift> {
        let mut shift = Shift { from: self.from.map(i64::from), to: self.to.map(i64::from) };
        for (start, end) in [(0, 2), (1, 3)] {
            if self.from[start] > self.from[end] {
                shift.from.swap(start, end);
                shift.to.swap(start, end);
            }
        }
        (shift.shift(0) == shift.shift(2) && shift.shift(1) == shift.shift(3)).then_some(shift)
    }
}

impl Shift {
    fn shift(self, edge: usize) -> i64 {
        self.to[edge] - self.from[edge]
    }

    /// What is left of the source within `readable` and `writable`, and where that goes.
    fn clip(self, readable: Rect, writable: Rect) -> Option<(Rect, [u32; 2])> {
        let limits = |i| [self.from[i], edges(readable)[i], edges(writable)[i] - self.shift(i)];
        let [x, y] = [0, 1].map(|edge| limits(edge).into_iter().fold(i64::MIN, i64::max));
        let [right, top] = [2, 3].map(|edge| limits(edge).into_iter().fold(i64::MAX, i64::min));
        let origin = [x + self.shift(0), y + self.shift(1)].map(|along| along as u32);
        let [left, bottom, width, height] = [x, y, right - x, top - y].map(|value| value as u32);
        (x < right && y < top).then_some((Rect { x: left, y: bottom, width, height }, origin))
    }
}

/// The bytes of a packed texel that hold stencil, or depth.
pub(super) fn named_bytes(format: Format, aspect: Aspect) -> Range<usize> {
    let Field { shift, bits } = format.depth_field();
    let depth = shift as usize / 8..(shift + bits) as usize / 8;
    if aspect == Aspect::Stencil { 0..1 } else { depth }
}

impl Transfer<'_> {
    /// Whether a copy of whole texels does what it must.
    fn takes_whole_texels(&self, driver: &mut Driver) -> bool {
        let blank = &mut driver.blank_stencils;
        let is_whole = match self.aspect {
            Aspect::Color | Aspect::DepthStencil => true,
            Aspect::Depth => blank.is_depth_alone(self.from) && blank.is_depth_alone(self.to),
            Aspect::Stencil => !self.to.has_depth_and_stencil(),
        };
        if matches!(self.aspect, Aspect::Stencil | Aspect::DepthStencil)
            && !blank.is_depth_alone(self.from)
        {
            blank.note_write(Some(self.to.image()));
        }
        is_whole
    }

    /// Copies depth or stencil alone, on a driver whose copies take whole texels.
    fn merge(&self, driver: &mut Driver, rect: Rect, [x, y]: [u32; 2]) {
        let part = named_bytes(self.to.format(), self.aspect);
        let (written, size) = (Rect { x, y, ..rect }, self.to.format().bytes());
        let [new, mut merged] = [(self.from, rect), (self.to, written)].map(|(surface, rect)| {
            let mut texels = vec![0; size * rect.area()];
            driver.pipe.read_texture(surface.image(), rect, &mut texels);
            texels
        });
        for (new, merged) in new.chunks_exact(size).zip(merged.chunks_exact_mut(size)) {
            merged[part.clone()].copy_from_slice(&new[part.clone()]);
        }
        driver.pipe.write_texture(self.to.image(), written, &merged);
    }
}

impl Context {
    /// Writes within `bounds`, and says whether there may have been anything to write.
    pub(super) fn transfer(
        &self,
        driver: &mut Driver,
        transfer: &Transfer<'_>,
        (corners, bounds): (Corners, Rect),
        filter: Filter,
    ) -> Result<bool> {
        let &Transfer { from, to, aspect } = transfer;
        let copy = corners.as_shift().map(|shift| shift.clip(from.rect(), bounds));
        if bounds.area() == 0 || copy == Some(None) {
            return Ok(false);
        }
        self.resolve_for_use(driver, [from, to]);
        self.zero_spare_channels(driver, from);
        to.note_write();
        let is_whole = transfer.takes_whole_texels(driver);
        match copy.flatten() {
            _ if to.is_multisampled() => transfer.write_samples(driver, corners, bounds)?,
            Some((rect, origin)) if is_whole => driver.copy(to, origin, from, rect)?,
            Some((rect, origin)) if !self.device.caps.features.contains(Features::BLIT) => {
                transfer.merge(driver, rect, origin);
            }
            _ => {
                let pairs = |[left, bottom, right, top]: [i32; 4]| [[left, bottom], [right, top]];
                let (src, dst) = (from.image(), to.image());
                let (from, to) = (pairs(corners.from), pairs(corners.to));
                let blit = Blit { src, from, dst, to, bounds, filter, aspect };
                let outcome = driver.pipe.blit(&blit);
                driver.accept(outcome, "the driver cannot blit")?;
            }
        }
        Ok(true)
    }
}
