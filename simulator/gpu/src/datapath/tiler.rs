//! Puts triangles and clears into tile lists, and fills the parameter buffer.

use std::ops::Range;
use std::sync::Arc;

use tilepipe_pipe::fixed::Triangle;
use tilepipe_pipe::{Clear, Rect};

use super::geometry::{Group, Visible};
use super::render::Render;
use crate::memory::Memory;
use crate::trace::Line;

/// The parameter buffer's records. A vertex also has four bytes for each varying component.
pub const ENTRY_BYTES: u32 = 4;
const POSITION_BYTES: u32 = 16;
const PRIMITIVE_BYTES: u32 = 8;
const CLEAR_BYTES: u32 = 32;
/// A draw's state, without its parameters.
pub const STATE_BYTES: u32 = 64;

/// One place in a tile's list.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    Triangle { group: u32, triangle: u16 },
    Clear(u32),
}

impl Group {
    fn vertex_bytes(&self) -> u32 {
        /// What finds a vertex's attributes again.
        const INDEX_BYTES: u32 = 4;
        let varyings = 4 * self.draw.program.varyings.len() as u32;
        POSITION_BYTES + if self.reshading.is_some() { INDEX_BYTES } else { varyings }
    }

    /// Finds room for it in the parameter buffer.
    pub fn place(&mut self, memory: &mut Memory) {
        let bytes = self.kept_vertices() * self.vertex_bytes()
            + self.triangles.len() as u32 * PRIMITIVE_BYTES;
        self.first_line = memory.reserve(memory.lines(bytes as usize));
    }

    /// The lines of a triangle's record and of its vertices.
    #[inline]
    pub fn lines_of(&self, triangle: u16, line_shift: u32) -> [Range<Line>; 4] {
        let size = self.vertex_bytes();
        let lines = |byte: u32, len: u32| {
            let [first, last] =
                [byte, byte + len - 1].map(|offset| self.first_line + (offset >> line_shift));
            first..last + 1
        };
        let record = self.kept_vertices() * size + u32::from(triangle) * PRIMITIVE_BYTES;
        let [a, b, c] = self.triangles[usize::from(triangle)].corners.map(u32::from);
        [
            lines(record, PRIMITIVE_BYTES),
            lines(a * size, size),
            lines(b * size, size),
            lines(c * size, size),
        ]
    }
}

/// What a triangle added to the parameter buffer.
pub struct Binned {
    pub entries: u32,
    pub bytes: u32,
}

impl Render {
    /// The columns and rows of tiles that a rectangle touches.
    #[inline]
    fn tiles_under(&self, rect: Rect) -> [Range<u32>; 2] {
        let size = self.mode.design.tile_size();
        let span = |start: u32, len: u32| start / size..(start + len - 1) / size + 1;
        [span(rect.x, rect.width), span(rect.y, rect.height)]
    }

    /// Calls `visit` with each tile that a triangle may cover.
    #[inline]
    fn for_tiles_of(&self, triangle: &Triangle, mut visit: impl FnMut(u32)) {
        let [columns, rows] = self.tiles_under(triangle.bounds);
        let edges = (columns.len() > 1 && rows.len() > 1).then(|| triangle.edges());
        for row in rows {
            for tile in columns.clone().map(|column| row * self.columns + column) {
                if edges.is_none_or(|edges| {
                    !edges.iter().any(|edge| edge.excludes(self.tile_rect(tile)))
                }) {
                    visit(tile);
                }
            }
        }
    }

    /// Bins one triangle of a group, unless the parameter buffer has no room for it. An empty one
    /// always has.
    pub fn bin(&mut self, group: &Arc<Group>, triangle: usize) -> Option<Binned> {
        let Visible { triangle: shape, kept, .. } = &group.triangles[triangle];
        let last = self.groups.last();
        let is_new = last.is_none_or(|last| !Arc::ptr_eq(last, group));
        let is_new_draw = is_new && last.is_none_or(|last| !Arc::ptr_eq(&last.draw, &group.draw));
        let kept_before = triangle.checked_sub(1).map_or(0, |at| group.triangles[at].kept);
        let mut bytes = PRIMITIVE_BYTES + u32::from(kept - kept_before) * group.vertex_bytes();
        if is_new_draw {
            bytes += STATE_BYTES + 16 * group.draw.fragment.parameters.len() as u32;
        }

        let mut tiles = std::mem::take(&mut self.touched);
        tiles.clear();
        self.for_tiles_of(shape, |tile| tiles.push(tile));
        let entries = tiles.len() as u32;
        bytes += ENTRY_BYTES * entries;
        if self.bytes + u64::from(bytes) > self.mode.design.capacity() && !self.groups.is_empty() {
            return None;
        }
        if is_new_draw {
            self.note_draw(&group.draw);
        }
        if is_new {
            self.groups.push(Arc::clone(group));
        }
        let entry =
            Entry::Triangle { group: self.groups.len() as u32 - 1, triangle: triangle as u16 };
        tiles.iter().for_each(|&tile| self.lists[tile as usize].push(entry));
        self.touched = tiles;
        self.bytes += u64::from(bytes);
        Some(Binned { entries, bytes })
    }

    /// Bins a clear, and returns its bytes. It is one record, which every tile looks at.
    pub fn bin_clear(&mut self, clear: Clear, rect: Rect) -> u32 {
        let [columns, rows] = self.tiles_under(rect);
        let entry = Entry::Clear(self.clears.len() as u32);
        for row in rows {
            let first = (row * self.columns + columns.start) as usize;
            self.lists[first..first + columns.len()].iter_mut().for_each(|list| list.push(entry));
        }
        self.note_clear(&clear, rect);
        self.clears.push((clear, rect));
        self.bytes += u64::from(CLEAR_BYTES);
        CLEAR_BYTES
    }

    /// Whether the parameter buffer has no room for another clear.
    pub fn is_full(&self) -> bool {
        /// Each clear costs the host an entry in every list.
        const MOST_CLEARS: usize = 1 << 12;
        let is_over = self.bytes + u64::from(CLEAR_BYTES) > self.mode.design.capacity();
        is_over || self.clears.len() >= MOST_CLEARS
    }
}
