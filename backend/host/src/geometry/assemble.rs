//! Finds the distinct vertices of a run of primitives, so that each is shaded once.

use std::ops::Range;

use tilepipe_pipe::{IndexType, Topology};
use tilepipe_simd::{Array, Lanes};

use crate::batch::{DrawCall, IndexSource, Sources};

const CACHE_SIZE: usize = 4096;

/// A *slot* is a vertex's place in the order of shading.
pub struct Assembly {
    /// The index of the vertex in each slot, padded to whole vectors with the last.
    indices: Vec<u32>,
    count: usize,
    /// The slots of each primitive's corners, padded to whole vectors with slot 0.
    corners: Vec<u32>,
    pub primitives: usize,
    /// The slot of each of the draw's vertices that the run takes.
    slots: Vec<u32>,
    /// The slot that an index last went to. An entry counts only if that slot agrees.
    cache: Box<[u16; CACHE_SIZE]>,
}

impl Default for Assembly {
    fn default() -> Self {
        Self {
            indices: Vec::new(),
            count: 0,
            corners: Vec::new(),
            primitives: 0,
            slots: Vec::new(),
            cache: Box::new([0; CACHE_SIZE]),
        }
    }
}

impl Assembly {
    #[inline(always)]
    pub fn vertices(&self) -> &[u32] {
        &self.indices[..self.count]
    }

    #[inline(always)]
    pub fn vertex_groups<V: Lanes>(&self) -> &[V::PerLane<u32>] {
        Array::chunks(&self.indices)
    }

    /// The slots of each primitive's corners, and then padding.
    #[inline(always)]
    pub fn corners(&self) -> &[[u32; 3]] {
        self.corners.as_chunks().0
    }

    #[inline(always)]
    pub fn corner_groups<V: Lanes>(&self) -> &[V::PerLane<[u32; 3]>] {
        Array::chunks(self.corners())
    }

    #[inline(always)]
    pub fn assemble<V: Lanes>(
        &mut self,
        call: &DrawCall,
        sources: &Sources,
        primitives: Range<u32>,
    ) {
        let (topology, count) = (call.topology, call.count);
        // Fans and loops also come back to the draw's first vertex; it then goes last.
        let returns = matches!(topology, Topology::TriangleFan | Topology::LineLoop);
        let step = if is_list(topology) { topology.corners() } else { 1 };
        let first = primitives.start * step;
        let end = ((primitives.end - 1) * step).saturating_add(topology.corners()).min(count);
        let positions = [first..end, 0..u32::from(returns && first > 0)];

        self.indices.clear();
        self.slots.clear();
        match &call.indices {
            &IndexSource::From(base) => {
                for run in positions {
                    self.indices.extend(run.map(|position| base.wrapping_add(position)));
                }
                self.slots.extend(0..self.indices.len() as u32);
            }
            &IndexSource::Buffer(kind, buffer, offset) => {
                let bytes = sources.buffers[buffer].get(offset as usize..).unwrap_or_default();
                self.share(kind, bytes, positions);
            }
            IndexSource::User(kind, range) => {
                self.share(*kind, &sources.bytes[range.clone()], positions)
            }
        }
        self.count = self.indices.len();
        self.indices.resize(self.count.next_multiple_of(V::COUNT), self.indices[self.count - 1]);

        self.corners.clear();
        if topology == Topology::Triangles {
            std::mem::swap(&mut self.corners, &mut self.slots);
        } else {
            let last = self.slots.len() - 1;
            let slot = |position: u32| self.slots[last.min(position.wrapping_sub(first) as usize)];
            self.corners.extend(primitives.flat_map(|n| topology.primitive(n, count).map(slot)));
        }
        self.primitives = self.corners.len() / 3;
        self.corners.resize(3 * self.primitives.next_multiple_of(V::COUNT), 0);
    }

    #[inline(always)]
    fn share(&mut self, kind: IndexType, bytes: &[u8], positions: [Range<u32>; 2]) {
        for run in positions {
            match kind {
                IndexType::U8 => read(bytes, run, u8::from_le_bytes, &mut self.slots),
                IndexType::U16 => read(bytes, run, u16::from_le_bytes, &mut self.slots),
                IndexType::U32 => read(bytes, run, u32::from_le_bytes, &mut self.slots),
            }
        }
        for entry in &mut self.slots {
            let cached = &mut self.cache[*entry as usize % CACHE_SIZE];
            if self.indices.get(usize::from(*cached)) != Some(entry) {
                *cached = self.indices.len() as u16;
                self.indices.push(*entry);
            }
            *entry = u32::from(*cached);
        }
    }
}

/// Appends a run of indices as [`fetch_index`](tilepipe_pipe::fixed::fetch_index) gives them.
#[inline(always)]
fn read<const SIZE: usize, Index: Into<u32>>(
    bytes: &[u8],
    run: Range<u32>,
    decode: impl Fn([u8; SIZE]) -> Index,
    indices: &mut Vec<u32>,
) {
    let rest = bytes.as_chunks().0.get(run.start as usize..).unwrap_or_default();
    let end = indices.len() + run.len();
    indices.extend(rest.iter().take(run.len()).map(|&index| decode(index).into()));
    indices.resize(end, 0);
}

fn is_list(topology: Topology) -> bool {
    matches!(topology, Topology::Points | Topology::Lines | Topology::Triangles)
}

#[cfg(test)]
mod tests {
    use tilepipe_pipe::fixed::fetch_index;

    use super::*;

    #[test]
    fn runs_of_indices_follow_the_definition_past_the_end() {
        let bytes: Vec<u8> = (1..=11).collect();
        for run in [0..0, 0..3, 3..5, 4..9, 5..6, 70..72, u32::MAX - 2..u32::MAX] {
            let mut indices = vec![7];
            read(&bytes, run.clone(), u16::from_le_bytes, &mut indices);
            let expected = run.map(|position| fetch_index(IndexType::U16, &bytes, position));
            assert_eq!(indices, [7].into_iter().chain(expected).collect::<Vec<_>>());
        }
    }
}
