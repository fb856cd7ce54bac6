//! Vertices that are gathered one at a time, to be drawn at once.

use std::ops::Range;

use tilepipe_pipe::IndexType;

use super::attributes::completed;
use crate::{
    draw::{Layout, Mode},
    error::{Result, out_of_memory},
    vertex_array::{CurrentValues, Slot},
};

/// The most floats in a batch, and so in one primitive: 256 MiB.
const MAX_FLOATS: usize = 1 << 26;

/// A set of slots.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Slots(u32);

impl Slots {
    #[inline]
    pub fn insert(&mut self, slot: Slot) {
        self.0 |= 1 << slot.0;
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Slot> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let slot = (left != 0).then_some(Slot(left.trailing_zeros() as u8))?;
            left &= left - 1;
            Some(slot)
        })
    }
}

impl FromIterator<Slot> for Slots {
    fn from_iter<I: IntoIterator<Item = Slot>>(slots: I) -> Self {
        Self(slots.into_iter().fold(0, |set, slot| set | 1 << slot.0))
    }
}

/// Consecutive vertices that form whole primitives of one mode.
#[derive(Clone)]
pub(crate) struct Run {
    pub mode: Mode,
    pub vertices: Range<u32>,
}

/// Interleaved vertices, which hold only the slots and components that differ among them.
#[derive(Default)]
pub(crate) struct Batch {
    pub layout: Layout,
    pub floats: Vec<f32>,
    /// All of points, all of lines or all of polygons.
    pub runs: Vec<Run>,
    /// The first vertex. All have its values in the slots that the layout lacks.
    pub first: CurrentValues,
    count: u32,
    /// The slots of the layout, which lie in their own order.
    held: Slots,
    /// The slots that may have changed since the last vertex.
    changed: Slots,
}

/// How many components it takes, given that the rest read as those of `(0, 0, 0, 1)`.
#[inline]
fn size_of_value(value: [f32; 4]) -> usize {
    match value.map(f32::to_bits) {
        [.., w] if w != 1f32.to_bits() => 4,
        [_, 0, 0, _] => 1,
        [_, _, 0, _] => 2,
        _ => 3,
    }
}

impl Batch {
    #[inline]
    pub fn count(&self) -> u32 {
        self.count
    }

    /// Keeps its memory.
    pub fn clear(&mut self) {
        self.runs.clear();
        self.truncate(0);
    }

    /// Keeps only the vertices that follow the last run.
    pub fn drop_runs(&mut self) {
        let end = self.runs.last().map_or(0, |run| run.vertices.end);
        self.floats.drain(..end as usize * self.layout.floats());
        self.count -= end;
        self.runs.clear();
    }

    /// Whether primitives of this mode can be in the same draw as those that it has.
    pub fn admits(&self, mode: Mode) -> bool {
        self.runs.last().is_none_or(|run| run.mode.corners() == mode.corners())
    }

    /// Must hear of every change to the values that [`Batch::push`] is given.
    #[inline]
    pub fn note_change(&mut self, slot: Slot) {
        self.changed.insert(slot);
    }

    /// Appends a vertex.
    pub fn push(&mut self, values: &CurrentValues) -> Result {
        if self.count == 0 {
            let size = size_of_value(values.floats(Slot::POSITION));
            self.layout = Layout::from_iter([(Slot::POSITION, size as u8)]);
            self.held = Slots::from_iter([Slot::POSITION]);
            self.first.clone_from(values);
        }
        for slot in self.changed.iter() {
            let size = size_of_value(values.floats(slot));
            match self.layout.get(slot) {
                Some(held) if held.len() < size => self.widen(slot, size)?,
                None if values[slot.index()] != self.first[slot.index()] => {
                    self.widen(slot, size.max(size_of_value(self.first.floats(slot))))?;
                }
                _ => {}
            }
        }
        self.make_room(self.floats.len() + self.layout.floats())?;
        for slot in self.held.iter() {
            self.floats.extend_from_slice(&values.floats(slot)[..self.size_of(slot)]);
        }
        self.changed = Slots::default();
        self.count += 1;
        Ok(())
    }

    #[inline]
    fn size_of(&self, slot: Slot) -> usize {
        self.layout.get(slot).map_or(0, |place| place.len())
    }

    fn make_room(&mut self, floats: usize) -> Result {
        let has_room =
            floats <= MAX_FLOATS && self.floats.try_reserve(floats - self.floats.len()).is_ok();
        out_of_memory("the vertices of one primitive take more than 256 MiB").unless(has_room)
    }

    /// Gives a slot more components in every vertex.
    fn widen(&mut self, slot: Slot, size: usize) -> Result {
        let added = &self.first.floats(slot)[self.size_of(slot)..size];
        let before: usize =
            self.held.iter().filter(|&it| it <= slot).map(|it| self.size_of(it)).sum();
        let (from, to) = (self.layout.floats(), self.layout.floats() + added.len());
        self.make_room(self.count as usize * to)?;
        self.floats.resize(self.count as usize * to, 0.0);
        // The last vertex moves first, so that none is overwritten before it has moved.
        for vertex in (0..self.count as usize).rev() {
            let (source, gap) = (vertex * from, vertex * to + before);
            self.floats.copy_within(source + before..source + from, gap + added.len());
            self.floats.copy_within(source..source + before, vertex * to);
            self.floats[gap..][..added.len()].copy_from_slice(added);
        }
        self.held.insert(slot);
        let size_of = |it| if it == slot { size } else { self.size_of(it) };
        self.layout = self.held.iter().map(|it| (it, size_of(it) as u8)).collect();
        Ok(())
    }

    fn truncate(&mut self, count: u32) {
        self.count = count;
        self.floats.truncate(count as usize * self.layout.floats());
    }

    /// Makes a run of the vertices since the last one, less those of an unfinished primitive.
    pub fn close_run(&mut self, mode: Mode) {
        let start = self.runs.last().map_or(0, |run| run.vertices.end);
        let end = start + mode.whole(self.count - start);
        self.truncate(end);
        let is_separate = mode == mode.independent() || mode == Mode::Quads;
        match self.runs.last_mut() {
            _ if start == end => {}
            Some(last) if last.mode == mode && is_separate => last.vertices.end = end,
            _ => self.runs.push(Run { mode, vertices: start..end }),
        }
    }
}

/// What one of some interleaved vertices holds.
pub(crate) fn attributes_of<'a>(
    layout: &'a Layout,
    floats: &'a [f32],
    vertex: u32,
) -> impl Iterator<Item = (Slot, [f32; 4])> + 'a {
    let vertex = &floats[vertex as usize * layout.floats()..];
    layout.iter().map(|(slot, place)| (slot, completed(vertex[place].iter().copied())))
}

/// The vertices of separate points, lines or triangles that draw the same as `runs`.
pub(crate) fn decompose(runs: &[Run]) -> impl Iterator<Item = u32> {
    runs.iter().flat_map(|Run { mode, vertices }| {
        mode.decompose(vertices.len() as u32).map(|position| vertices.start + position)
    })
}

/// Fills `bytes` with indices of the smaller type that can name so many vertices.
pub(crate) fn pack_indices(
    indices: impl Iterator<Item = u32>,
    vertices: u32,
    bytes: &mut Vec<u8>,
) -> IndexType {
    bytes.clear();
    if vertices <= u16::MAX.into() {
        indices.for_each(|index| bytes.extend((index as u16).to_le_bytes()));
        IndexType::U16
    } else {
        indices.for_each(|index| bytes.extend(index.to_le_bytes()));
        IndexType::U32
    }
}
