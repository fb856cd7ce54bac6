//! What it takes to interpolate a draw's entries, in tables that an entry's number indexes.

use bytemuck::cast;
use tilepipe_pipe::ir::Vec4;

use super::entry::Entry;

/// Three times four floats.
pub type Triple = [Vec4; 3];

/// The first table has each entry's planes. Each further one has four of its varyings: their values
/// at the first vertex, and the differences from those to the second and to the third.
#[derive(Default)]
pub struct Interpolants {
    /// Never shrinks.
    triples: Vec<Triple>,
    entries: usize,
    /// The numbers of the entries that are filled in. It never shrinks either.
    seen: Vec<u32>,
}

impl Interpolants {
    /// For so many `varyings`, in the tile that starts at `origin`.
    #[inline(always)]
    pub fn fill(&mut self, entries: &[Entry<'_>], varyings: usize, origin: [u32; 2]) {
        let needed = entries.len() * (1 + varyings.div_ceil(4));
        if self.triples.len() < needed {
            self.triples.resize(needed, Triple::default());
        }
        self.entries = entries.len();
        if self.seen.len() < entries.len() {
            self.seen.resize(entries.len(), 0);
        }
        let mut count = 0;
        for (number, entry) in (0..).zip(entries) {
            self.seen[count] = number;
            count += usize::from(entry.is_seen);
        }
        let seen = self.seen[..count].iter().map(|&number| number as usize);
        let (planes, others) = self.triples[..needed].split_at_mut(entries.len());
        let [x, y] = origin.map(|along| along as f32 + 0.5);
        for number in seen.clone() {
            let &[first, second, third, _] = entries[number].primitive.plane_words();
            // Places are multiples of a sub-pixel, and so their sums are exact in any order.
            let [left, bottom, base, slope]: [f32; 4] = cast(first);
            planes[number] = [cast([x - left, y - bottom, base, slope]), second, third];
        }
        for (index, table) in others.chunks_exact_mut(entries.len()).enumerate() {
            for number in seen.clone() {
                let [&a, &b, &c] = entries[number].corners(index);
                table[number] = [a, difference(b, a), difference(c, a)];
            }
        }
    }

    /// Each entry's words: from its origin to the centre of the tile's first pixel, and then the
    /// planes of `1 / w` and of two weights.
    #[inline(always)]
    pub fn planes(&self) -> &[Triple] {
        &self.triples[..self.entries]
    }

    /// The table of the varyings from `4 * index` on.
    #[inline(always)]
    pub fn varyings(&self, index: usize) -> &[Triple] {
        &self.triples[(1 + index) * self.entries..][..self.entries]
    }
}

#[inline(always)]
fn difference(to: Vec4, from: Vec4) -> Vec4 {
    let [to, from]: [[f32; 4]; 2] = cast([to, from]);
    cast([to[0] - from[0], to[1] - from[1], to[2] - from[2], to[3] - from[3]])
}
