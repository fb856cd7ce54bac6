//! Hidden-surface removal: remembers, for each sample, the last opaque triangle that passed.

use bit_iter::BitIter;

use super::fragments::{QUAD_SAMPLES, Quad};
use super::rasterizer::{Samples, Stamp};
use super::tile_buffer::{Layout, STAMP};

#[derive(Default)]
pub struct TagBuffer {
    /// For each stamp and sample, the places of triangles in the tile's list.
    tags: Vec<[u32; STAMP]>,
    /// For each stamp, the samples that have a tag.
    occupied: Vec<Samples>,
    samples: usize,
    keeps_stale_tags: bool,
}

impl TagBuffer {
    pub fn open(&mut self, layout: &Layout) {
        self.tags.resize(layout.pixels / STAMP * layout.samples, [0; STAMP]);
        self.occupied.clear();
        self.occupied.resize(layout.pixels / STAMP, 0);
        self.samples = layout.samples;
        self.keeps_stale_tags = crate::faults::STALE_TAG.injected();
    }

    #[inline(always)]
    pub fn write(&mut self, stamp: &Stamp, entry: u32) {
        let number = stamp.index as usize / STAMP;
        let kept = if self.keeps_stale_tags { self.occupied[number] } else { 0 };
        let mut written = stamp.passed & !kept;
        for tags in &mut self.tags[number * self.samples..][..self.samples] {
            let mask = written as u32;
            *tags = std::array::from_fn(|at| if mask & 1 << at != 0 { entry } else { tags[at] });
            written >>= STAMP;
        }
        self.occupied[number] |= stamp.passed;
    }

    /// Forgets the tags under a quad's samples, which a later fragment has replaced.
    #[inline]
    pub fn remove(&mut self, quad: &Quad, samples: Samples) {
        self.occupied[quad.index as usize / STAMP] &= !(samples << (quad.index as usize % STAMP));
    }

    /// Empties it into quads, each of one triangle.
    #[inline(always)]
    pub fn drain(&mut self, layout: &Layout, quads: &mut Vec<Quad>) {
        let rows = self.occupied.chunks_exact_mut(layout.columns as usize);
        let mut stamps = self.tags.chunks_exact(self.samples).enumerate();
        for (y, row) in (layout.rect.y..).step_by(4).zip(rows) {
            for ((x, occupied), (number, tags)) in
                (layout.rect.x..).step_by(4).zip(row).zip(&mut stamps)
            {
                let (index, corner) = ((number * STAMP) as u32, [x as u16, y as u16]);
                let mut left = std::mem::take(occupied);
                while let Some(first) = BitIter::from(left).next() {
                    let entry = tags[first / STAMP][first % STAMP];
                    let same = tags.iter().rev().fold(0, |same, tags| {
                        let equal = |at: usize| u32::from(tags[at] == entry) << at;
                        same << STAMP | u64::from((0..STAMP).fold(0, |bits, at| bits | equal(at)))
                    });
                    let stamp = Stamp { index, corner, covered: 0, passed: left & same };
                    split(&stamp, entry, |quad| quads.push(quad));
                    left &= !same;
                }
            }
        }
    }
}

/// Passes on each quad of a stamp that has samples left.
#[inline(always)]
pub fn split(stamp: &Stamp, entry: u32, mut take: impl FnMut(Quad)) {
    for number in 0..4 {
        let samples = stamp.passed >> (4 * number) & QUAD_SAMPLES;
        if samples != 0 {
            let corner = [stamp.corner[0] + number % 2 * 2, stamp.corner[1] + number / 2 * 2];
            take(Quad { samples, index: stamp.index + 4 * u32::from(number), entry, corner });
        }
    }
}
