//! What one draw takes: a mode, vertices and their order.

use std::ops::Range;

use tilepipe_pipe::{BufferId, IndexType};

use super::Mode;
use crate::{abi::In, vertex_array::Slot};

/// Where each attribute lies in a vertex of interleaved floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    /// By slot, the first float and the number of floats; none for a slot that is absent.
    places: [[u8; 2]; Slot::COUNT],
    floats: u8,
}

impl Layout {
    /// Appends an attribute of 1 to 4 floats, which must not be there yet.
    pub fn push(&mut self, slot: Slot, size: u8) {
        self.places[slot.index()] = [self.floats, size];
        self.floats += size;
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Option<Range<usize>> {
        let [first, size] = self.places[slot.index()].map(usize::from);
        (size > 0).then_some(first..first + size)
    }

    /// The size of a vertex.
    #[inline]
    pub fn floats(&self) -> usize {
        self.floats.into()
    }

    /// The attributes, in the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, Range<usize>)> {
        Slot::all().filter_map(|slot| Some((slot, self.get(slot)?)))
    }

    /// What a shader's input reads.
    pub(super) fn source_of(&self, slot: Slot) -> Option<Range<usize>> {
        if slot.is_position() {
            self.get(Slot::GENERIC_POSITION).or(self.get(Slot::POSITION))
        } else {
            self.get(slot)
        }
    }
}

impl FromIterator<(Slot, u8)> for Layout {
    fn from_iter<I: IntoIterator<Item = (Slot, u8)>>(attributes: I) -> Self {
        let mut layout = Self::default();
        attributes.into_iter().for_each(|(slot, size)| layout.push(slot, size));
        layout
    }
}

/// Where attributes come from. The others have their current values.
#[derive(Clone, Copy)]
pub(crate) enum Vertices<'a> {
    /// The enabled arrays.
    Arrays,
    Host(&'a Layout, &'a [f32]),
    /// From this byte on, in a buffer that the caller keeps alive.
    Device(&'a Layout, BufferId, u32),
}

/// Which vertices a draw takes.
#[derive(Clone, Copy)]
pub(crate) enum Indices<'a> {
    /// Consecutive ones, from this one on.
    From(u32),
    User(IndexType, &'a [u8]),
    /// From this byte on, in a buffer that the caller keeps alive.
    Buffer(IndexType, BufferId, u32),
    /// As `glDrawElements` names them: an offset into the element buffer, if there is one.
    Elements(IndexType, In<u8>),
}

#[derive(Clone, Copy)]
pub(crate) struct Geometry<'a> {
    pub mode: Mode,
    pub count: u32,
    pub instances: u32,
    pub indices: Indices<'a>,
    pub vertices: Vertices<'a>,
}

impl<'a> Geometry<'a> {
    /// One instance of the first `count` vertices.
    pub const fn new(mode: Mode, count: u32, vertices: Vertices<'a>) -> Self {
        Self { mode, count, instances: 1, indices: Indices::From(0), vertices }
    }
}
