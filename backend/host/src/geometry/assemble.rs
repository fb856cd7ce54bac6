//! Finds the distinct vertices of a run of primitives, so that each is shaded once.
//!
//! The primitives may span many instances, whose vertices then share vectors.

use std::ops::Range;

use tilepipe_pipe::{Draw, IndexType, Indices, Topology};
use tilepipe_simd::{Array, Lanes};

use crate::batch::{DrawCall, IndexSource, Run, Sources};

const CACHE_SIZE: usize = 4096;

/// A *slot* is a vertex's place in the order of shading.
pub struct Assembly {
    /// The index of the vertex in each slot, padded to whole vectors with the last.
    indices: Vec<u32>,
    /// Its instance, padded likewise.
    instances: Vec<u32>,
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
            instances: Vec::new(),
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

    #[inline(always)]
    pub fn instance_groups<V: Lanes>(&self) -> &[V::PerLane<u32>] {
        Array::chunks(&self.instances)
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

    /// `primitives` count on from one instance to the next.
    #[inline(always)]
    pub fn assemble<V: Lanes>(
        &mut self,
        call: &DrawCall,
        sources: &Sources,
        primitives: Range<u64>,
    ) {
        self.indices.clear();
        self.instances.clear();
        self.corners.clear();
        let each = u64::from(call.primitives);
        let (mut instance, mut first) = (primitives.start / each, primitives.start % each);
        let mut left = primitives.end - primitives.start;
        // The slots and corners of a whole instance, which later ones copy.
        let mut model: Option<[Range<usize>; 2]> = None;
        while left > 0 {
            let taken = left.min(each - first);
            let (floor, corner) = (self.indices.len(), self.corners.len());
            if let Some([slots, corners]) = model.clone().filter(|_| taken == each) {
                let distance = (floor - slots.start) as u32;
                self.indices.extend_from_within(slots);
                self.corners.extend_from_within(corners);
                self.corners[corner..].iter_mut().for_each(|slot| *slot += distance);
            } else {
                self.add_instance(call, sources, first as u32..(first + taken) as u32);
                let added = [floor..self.indices.len(), corner..self.corners.len()];
                model = (taken == each).then_some(added);
            }
            self.instances.resize(self.indices.len(), instance as u32);
            (instance, first, left) = (instance + 1, 0, left - taken);
        }
        self.count = self.indices.len();
        for list in [&mut self.indices, &mut self.instances] {
            list.resize(self.count.next_multiple_of(V::COUNT), list[self.count - 1]);
        }
        self.primitives = self.corners.len() / 3;
        self.corners.resize(3 * self.primitives.next_multiple_of(V::COUNT), 0);
    }

    /// Adds some primitives of one instance.
    #[inline(always)]
    fn add_instance(&mut self, call: &DrawCall, sources: &Sources, wanted: Range<u32>) {
        let whole = [Run { positions: 0..call.count, primitives: 0..call.primitives }];
        let runs = if call.runs.is_empty() { &whole } else { &sources.runs[call.runs.clone()] };
        let runs = &runs[runs.partition_point(|run| run.primitives.end <= wanted.start)..];
        let floor = self.indices.len();
        for run in runs.iter().take_while(|run| run.primitives.start < wanted.end) {
            let Range { start, end } = run.primitives;
            let own = wanted.start.max(start) - start..wanted.end.min(end) - start;
            self.add_run((call, sources), &run.positions, own, floor);
        }
    }

    /// Adds some primitives of a run. Its instance's slots start at `floor`.
    #[inline(always)]
    fn add_run(
        &mut self,
        (call, sources): (&DrawCall, &Sources),
        run: &Range<u32>,
        primitives: Range<u32>,
        floor: usize,
    ) {
        let (topology, count) = (call.topology, run.end - run.start);
        // Fans and loops also come back to the run's first vertex; it then goes last.
        let returns = matches!(topology, Topology::TriangleFan | Topology::LineLoop);
        let step = if is_list(topology) { topology.corners() } else { 1 };
        let first = primitives.start * step;
        let end = ((primitives.end - 1) * step).saturating_add(topology.corners()).min(count);
        let hub = run.start..run.start + u32::from(returns && first > 0);
        let positions = [run.start + first..run.start + end, hub];

        self.slots.clear();
        match &call.indices {
            &IndexSource::From(base) => {
                let before = self.indices.len();
                for run in positions {
                    self.indices.extend(run.map(|position| base.wrapping_add(position)));
                }
                self.slots.extend(before as u32..self.indices.len() as u32);
            }
            &IndexSource::Buffer(kind, buffer, offset) => {
                let bytes = sources.buffers[buffer].get(offset as usize..).unwrap_or_default();
                self.share(kind, bytes, positions, (floor, call.runs.is_empty()));
            }
            IndexSource::User(kind, range) => self.share(
                *kind,
                &sources.bytes[range.clone()],
                positions,
                (floor, call.runs.is_empty()),
            ),
        }

        if topology == Topology::Triangles && self.corners.is_empty() {
            std::mem::swap(&mut self.corners, &mut self.slots);
        } else {
            let last = self.slots.len() - 1;
            let slot = |position: u32| self.slots[last.min(position.wrapping_sub(first) as usize)];
            self.corners.extend(primitives.flat_map(|n| topology.primitive(n, count).map(slot)));
        }
    }

    #[inline(always)]
    fn share(
        &mut self,
        kind: IndexType,
        bytes: &[u8],
        positions: [Range<u32>; 2],
        (floor, is_only_run): (usize, bool),
    ) {
        for run in positions {
            match kind {
                IndexType::U8 => read(bytes, run, u8::from_le_bytes, &mut self.slots),
                IndexType::U16 => read(bytes, run, u16::from_le_bytes, &mut self.slots),
                IndexType::U32 => read(bytes, run, u32::from_le_bytes, &mut self.slots),
            }
        }
        let least = self.slots.iter().fold(u32::MAX, |least, &index| least.min(index));
        let range = self.slots.iter().fold(0, |range, &index| (index - least).max(range)) as usize;
        if range < CACHE_SIZE.min(4 * self.slots.len()) && is_only_run {
            return self.share_dense(least, range + 1);
        }
        for entry in &mut self.slots {
            let cached = &mut self.cache[*entry as usize % CACHE_SIZE];
            let slot = usize::from(*cached);
            if self.indices.get(slot) != Some(entry) || slot < floor {
                *cached = self.indices.len() as u16;
                self.indices.push(*entry);
            }
            *entry = u32::from(*cached);
        }
    }

    /// The same without a branch, for indices among the `count` from `least` on.
    #[inline(always)]
    fn share_dense(&mut self, least: u32, count: usize) {
        let (table, first) = (&mut *self.cache, self.indices.len());
        table[..count].fill(0);
        for &index in &self.slots {
            table[(index - least) as usize % CACHE_SIZE] = 1;
        }
        let mut used = 0;
        for entry in &mut table[..count] {
            used += std::mem::replace(entry, used);
        }
        self.indices.resize(first + usize::from(used), 0);
        let indices = &mut self.indices[first..];
        for entry in &mut self.slots {
            let slot = table[(*entry - least) as usize % CACHE_SIZE];
            indices[usize::from(slot)] = std::mem::replace(entry, first as u32 + u32::from(slot));
        }
    }
}

/// Whether one of a draw's indices is the largest of its type. WebGL 2 asks for restarts in every
/// draw, and few have one.
pub fn has_restart(draw: &Draw<'_>, bytes: &[u8]) -> bool {
    fn has_ones<const SIZE: usize>(bytes: &[u8], count: u32) -> bool {
        let indices = bytes.as_chunks::<SIZE>().0.iter().take(count as usize);
        // Without an early exit, this is a vector loop.
        indices.fold(false, |found, index| found | (*index == [0xff; SIZE]))
    }
    match draw.indices {
        Indices::From(_) => false,
        Indices::Buffer(kind, ..) | Indices::User(kind, _) => match kind {
            IndexType::U8 => has_ones::<1>(bytes, draw.count),
            IndexType::U16 => has_ones::<2>(bytes, draw.count),
            IndexType::U32 => has_ones::<4>(bytes, draw.count),
        },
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
