//! Blits into a multisampled image, which only OpenGL 2.1 has. Drivers take no such call for a
//! part of an image, so the texels pass through the host.

use tilepipe_pipe::{Aspect, Rect};

use super::transfer::{Corners, Transfer, edges, named_bytes};
use crate::{device::Driver, error::Result};

impl Corners {
    /// Whether the two rectangles are of one size, though perhaps mirrored.
    pub(super) fn keeps_size(self) -> bool {
        let sides =
            |[left, bottom, right, top]: [i32; 4]| [left.abs_diff(right), bottom.abs_diff(top)];
        sides(self.from) == sides(self.to)
    }

    /// The source's column or row for one of the destination, if the blit writes that.
    fn source(self, axis: usize, along: u32) -> Option<i64> {
        let [from, to] = [self.from, self.to].map(|it| [it[axis], it[axis + 2]].map(i64::from));
        let step = i64::from(along) - to[0].min(to[1]);
        let is_mirrored = (from[0] > from[1]) != (to[0] > to[1]);
        (0..(to[1] - to[0]).abs()).contains(&step).then(|| match is_mirrored {
            true => from[0].max(from[1]) - 1 - step,
            false => from[0].min(from[1]) + step,
        })
    }
}

impl Transfer<'_> {
    /// Gives each sample within `bounds` that of the source, or the source's only one.
    pub(super) fn write_samples(
        &self,
        driver: &mut Driver,
        corners: Corners,
        bounds: Rect,
    ) -> Result {
        let (to, format) = (self.to, self.to.format());
        let is_all = corners.from == corners.to
            && corners.to.map(i64::from) == edges(to.rect())
            && bounds == to.rect()
            && self.from.rect() == to.rect();
        let converted = (self.from.format().bytes() != format.bytes()
            || !self.from.is_multisampled() && self.from.format() != format)
            .then(|| driver.converted(self.from, self.from.rect(), format))
            .transpose()?;
        let from = converted.as_ref().unwrap_or(self.from);
        let part = match self.aspect {
            Aspect::Color | Aspect::DepthStencil => 0..format.bytes(),
            Aspect::Depth | Aspect::Stencil => named_bytes(format, self.aspect),
        };
        if is_all && !from.is_multisampled() && part.len() == format.bytes() {
            driver.copy_whole(to, from);
            return Ok(());
        }
        let (source, mut texels) =
            (driver.pipe.inspect(from.image()), driver.pipe.inspect(to.image()));
        let [from_bytes, to_bytes] =
            [from, to].map(|it| format.bytes() * usize::from(it.storage.desc.samples));
        let within = |axis, along, side: u32| {
            corners
                .source(axis, along)
                .filter(|it| (0..side.into()).contains(it))
                .map(|it| it as usize)
        };
        for y in bounds.y..bounds.y + bounds.height {
            let Some(row) = within(1, y, from.rect().height) else { continue };
            for x in bounds.x..bounds.x + bounds.width {
                let Some(column) = within(0, x, from.rect().width) else { continue };
                let read = (row * from.rect().width as usize + column) * from_bytes;
                let written = (y as usize * to.rect().width as usize + x as usize) * to_bytes;
                let new = source[read..][..from_bytes].chunks_exact(format.bytes()).cycle();
                let old = texels[written..][..to_bytes].chunks_exact_mut(format.bytes());
                old.zip(new)
                    .for_each(|(old, new)| old[part.clone()].copy_from_slice(&new[part.clone()]));
            }
        }
        driver.pipe.write_texture(to.image(), to.rect(), &texels);
        Ok(())
    }
}
