//! Puts triangles and clears into tile lists, and fills the parameter buffer.

use std::ops::Range;
use std::sync::Arc;

use tilepipe_pipe::fixed::Triangle;
use tilepipe_pipe::{Clear, Rect};

use super::attachment::Attachment;
use super::geometry::Group;
use super::mode::Mode;
use super::parameters::{CLEAR_BYTES, Novelty};
use super::render::Render;
use crate::Surface;
use crate::trace::Class;

/// One place in a tile's list.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    Triangle { group: u32, triangle: u16 },
    Clear(u32),
}

/// What a triangle added to the parameter buffer.
pub struct Binned {
    pub entries: u32,
    /// By section.
    pub bytes: [u32; 3],
}

impl Render {
    /// The columns and rows of tiles that a rectangle touches.
    #[inline]
    fn tiles_under(&self, rect: Rect) -> [Range<u32>; 2] {
        let [width, height] = self.mode.design.tile_size();
        let span = |start: u32, len: u32, size: u32| start / size..(start + len - 1) / size + 1;
        [span(rect.x, rect.width, width), span(rect.y, rect.height, height)]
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
        let novelty = match self.groups.last() {
            Some(last) if Arc::ptr_eq(last, group) => Novelty::Triangle,
            Some(last) if Arc::ptr_eq(&last.draw, &group.draw) => Novelty::Group,
            _ => Novelty::Draw,
        };
        let mut tiles = std::mem::take(&mut self.touched);
        tiles.clear();
        self.for_tiles_of(&group.triangles[triangle].triangle, |tile| tiles.push(tile));
        let bytes = self.parameters.cost(group, triangle, novelty, &tiles);
        if !self.has_room_for(bytes.iter().sum()) && !self.groups.is_empty() {
            return None;
        }
        self.parameters.add((group, triangle), novelty, &tiles, bytes);
        if novelty == Novelty::Draw {
            self.note_draw(&group.draw);
        }
        if novelty != Novelty::Triangle {
            self.groups.push(Arc::clone(group));
        }
        let entries = tiles.len() as u32;
        let entry =
            Entry::Triangle { group: self.groups.len() as u32 - 1, triangle: triangle as u16 };
        tiles.iter().for_each(|&tile| self.lists[tile as usize].push(entry));
        self.touched = tiles;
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
        self.parameters.add_clear();
        CLEAR_BYTES
    }

    /// Takes one more colour target, which its clears and draws so far leave alone. Says whether
    /// that changed its tiles, which only a render without triangles may do.
    pub fn attach(&mut self, target: usize, surface: Surface) -> bool {
        self.targets.colors[target] = Some(surface);
        self.attachments[target] = Some(Attachment::new(surface, Class::Color));
        self.places[target] = Some(target);
        self.clears.iter_mut().for_each(|(clear, _)| clear.skipped_targets |= 1 << target);
        let design = self.mode.design.fitted(self.targets.pixel_bytes());
        if design.tile_size() == self.mode.design.tile_size() {
            return false;
        }
        assert!(self.groups.is_empty(), "triangles are binned for one size of tile");
        let empty = Self::new(&self.targets, Mode { design, ..self.mode }, self.account);
        let Self { attachments, clears, sampled, counted, .. } = std::mem::replace(self, empty);
        clears.into_iter().for_each(|(clear, rect)| _ = self.bin_clear(clear, rect));
        (self.attachments, self.sampled, self.counted) = (attachments, sampled, counted);
        true
    }

    /// Whether the parameter buffer has no room for another clear.
    pub fn is_full(&self) -> bool {
        /// Each clear costs the host an entry in every list.
        const MOST_CLEARS: usize = 1 << 12;
        !self.has_room_for(CLEAR_BYTES) || self.clears.len() >= MOST_CLEARS
    }

    #[inline]
    fn has_room_for(&self, bytes: u32) -> bool {
        self.parameters.bytes() + u64::from(bytes) <= self.mode.design.capacity()
    }
}
