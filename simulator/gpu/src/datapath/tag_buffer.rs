//! Hidden-surface removal: remembers, for each sample, the last opaque triangle that passed.

use bit_iter::BitIter;

use super::fragments::{QUAD_SAMPLES, Quad};
use super::rasterizer::{Samples, Stamp};
use super::tile_buffer::{Layout, STAMP};

#[derive(Default)]
pub struct TagBuffer {
    /// For each stamp and sample, the places of triangles in the tile's list.
    pub tags: Vec<[u32; STAMP]>,
    /// For each stamp, the samples that have a tag.
    pub occupied: Vec<Samples>,
    pub samples: usize,
    pub keeps_stale_tags: bool,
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
    pub fn drain(&mut self, layout: &Layout, quads: &mut Vec<Quad>) {
        self.drain_by(layout, quads, |tags, entry| {
            let tags = (0..).zip(tags.as_flattened());
            tags.fold(0, |same, (bit, &tag)| same | Samples::from(tag == entry) << bit)
        });
    }

    /// The same, where `tagged` finds the samples of a stamp that have a tag.
    #[inline(always)]
    pub fn drain_by(
        &mut self,
        layout: &Layout,
        quads: &mut Vec<Quad>,
        tagged: impl Fn(&[[u32; STAMP]], u32) -> Samples,
    ) {
        for (row, occupied) in self.occupied.chunks_exact_mut(layout.columns as usize).enumerate() {
            for (column, occupied) in occupied.iter_mut().enumerate() {
                let mut left = std::mem::take(occupied);
                while let Some(first) = BitIter::from(left).next() {
                    let number = row * layout.columns as usize + column;
                    let tags = &self.tags[number * self.samples..][..self.samples];
                    let entry = tags[first / STAMP][first % STAMP];
                    let passed = left & tagged(tags, entry);
                    let (x, y) =
                        (layout.rect.x + 4 * column as u32, layout.rect.y + 4 * row as u32);
                    let (index, corner) = ((number * STAMP) as u32, [x as u16, y as u16]);
                    split_into(&Stamp { index, corner, covered: 0, passed }, entry, quads);
                    left ^= passed;
                }
            }
        }
    }
}

#[inline(always)]
fn quad_of(stamp: &Stamp, number: u16, entry: u32) -> Quad {
    let samples = stamp.passed >> (4 * number) & QUAD_SAMPLES;
    let corner = [stamp.corner[0] + number % 2 * 2, stamp.corner[1] + number / 2 * 2];
    Quad { samples, index: stamp.index + 4 * u32::from(number), entry, corner }
}

/// Passes on each quad of a stamp that has samples left.
#[inline(always)]
pub fn split(stamp: &Stamp, entry: u32, take: impl FnMut(Quad)) {
    (0..4)
        .map(|number| quad_of(stamp, number, entry))
        .filter(|quad| quad.samples != 0)
        .for_each(take);
}

/// Appends them, with no branch on which they are.
#[inline(always)]
pub fn split_into(stamp: &Stamp, entry: u32, quads: &mut Vec<Quad>) {
    let (start, mut count) = (quads.len(), 0);
    quads.extend_from_slice(&[Quad::default(); 4]);
    let room = &mut quads[start..start + 4];
    for number in 0..4 {
        let quad = quad_of(stamp, number, entry);
        room[count % 4] = quad;
        count += usize::from(quad.samples != 0);
    }
    quads.truncate(start + count);
}
