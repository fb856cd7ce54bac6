//! Immediate mode: vertices between `glBegin` and `glEnd`, gathered into batches.
//!
//! `glEnd` draws nothing. The next command that gives no vertices draws all primitives since the
//! last such command at once, under the state that they were given in.

mod attributes;
mod batch;
mod materials;

pub(crate) use batch::{Batch, Run, Slots, attributes_of, decompose, pack_indices};
use materials::VaryingMaterials;
use smallvec::SmallVec;

use crate::{
    Context,
    draw::{Dirty, Geometry, Indices, Mode, Vertices},
    error::{Error, Result, invalid_operation},
    state::GlEnum,
    vertex_array::Slot,
};

/// A batch of this many vertices takes no further primitive.
pub(crate) const FULL_BATCH: u32 = 1 << 15;

pub(crate) const INSIDE_BEGIN: Error =
    invalid_operation("the command is not allowed between glBegin and glEnd");

#[derive(Default)]
pub(crate) struct Immediate {
    /// What `glBegin` has begun.
    open: Option<Mode>,
    batch: Batch,
    /// Kept from draw to draw, to save allocating it.
    indices: Vec<u8>,
    /// Whether there is an open primitive or a vertex: all that other commands need look at.
    is_busy: bool,
    materials: VaryingMaterials,
}

impl Immediate {
    pub fn has_vertices(&self) -> bool {
        self.batch.count() > 0
    }

    /// Bit `i` says that the vertices being drawn carry material value `i` in slot `1 + i`.
    pub fn varying_materials(&self) -> u16 {
        self.materials.in_draw
    }

    #[inline]
    pub fn note_change(&mut self, slot: Slot) {
        self.batch.note_change(slot);
    }
}

impl Context {
    #[inline]
    pub(crate) fn is_inside_begin(&self) -> bool {
        self.immediate.open.is_some()
    }

    /// Comes before each command that is not allowed between `glBegin` and `glEnd`.
    #[inline]
    pub(crate) fn settle_vertices(&mut self) -> Result {
        if self.immediate.is_busy {
            INSIDE_BEGIN.unless(!self.is_inside_begin())?;
            self.flush_vertices();
        }
        Ok(())
    }

    /// What `glColor` and its kind do. The position makes a vertex.
    pub(crate) fn set_attribute(&mut self, slot: Slot, value: [f32; 4]) {
        if let Some(recorder) = &mut self.lists.recorder {
            recorder.attribute(slot, value);
        }
        if self.lists.executes() {
            self.apply_attribute(slot, value);
        }
    }

    #[inline]
    fn apply_attribute(&mut self, slot: Slot, value: [f32; 4]) {
        if slot.is_position() && self.is_inside_begin() {
            self.store_attribute(Slot::POSITION, value);
            if let Err(error) = self.immediate.batch.push(&self.arrays.values) {
                self.record("glVertex", error);
            }
        } else {
            self.store_attribute(slot, value);
        }
    }

    pub(crate) fn begin(&mut self, mode: u32) -> Result {
        let mode = match Mode::from_gl(mode) {
            Ok(mode) => mode,
            Err(error) => return self.refuse(error),
        };
        if let Some(recorder) = &mut self.lists.recorder {
            recorder.begin(mode);
        }
        if self.lists.executes() { self.open_primitive(mode) } else { Ok(()) }
    }

    pub(crate) fn open_primitive(&mut self, mode: Mode) -> Result {
        INSIDE_BEGIN.unless(!self.is_inside_begin())?;
        let batch = &self.immediate.batch;
        if !batch.admits(mode) || batch.count() >= FULL_BATCH {
            self.flush_vertices();
        }
        if !self.immediate.is_busy && self.dirty.contains(Dirty::FRAMEBUFFER) {
            self.draw_target()?;
        }
        (self.immediate.open, self.immediate.is_busy) = (Some(mode), true);
        Ok(())
    }

    pub(crate) fn end(&mut self) -> Result {
        if let Some(recorder) = &mut self.lists.recorder {
            recorder.end();
        }
        if self.lists.executes() { self.close_primitive() } else { Ok(()) }
    }

    fn close_primitive(&mut self) -> Result {
        let mode = self.immediate.open.take().ok_or(invalid_operation("there is no glBegin"))?;
        self.immediate.batch.close_run(mode);
        self.close_materials();
        Ok(())
    }

    fn draw_rect(&mut self, [x1, y1, x2, y2]: [f32; 4]) -> Result {
        let corners = [[x1, y1], [x2, y1], [x2, y2], [x1, y2]].map(|[x, y]| [x, y, 0.0, 1.0]);
        if let Some(recorder) = &mut self.lists.recorder {
            let slots = Slots::from_iter([Slot::POSITION]);
            recorder.draw(Mode::Quads, corners.len(), slots, |vertex, _| corners[vertex]);
        }
        if !self.lists.executes() {
            return Ok(());
        }
        self.open_primitive(Mode::Quads)?;
        corners.into_iter().for_each(|corner| self.apply_attribute(Slot::POSITION, corner));
        self.close_primitive()
    }

    /// Draws what has been gathered, unless a primitive is open.
    pub(crate) fn flush_vertices(&mut self) {
        if !self.is_inside_begin() && std::mem::take(&mut self.immediate.is_busy) {
            self.draw_closed_runs();
        }
    }

    /// Leaves only the vertices of the open primitive.
    fn draw_closed_runs(&mut self) {
        if self.immediate.batch.runs.is_empty() && self.immediate.materials.is_empty() {
            return;
        }
        let mut batch = std::mem::take(&mut self.immediate.batch);
        let drawn = if self.immediate.materials.is_empty() {
            self.draw_gathered(&batch)
        } else {
            self.draw_with_materials(&batch)
        };
        batch.drop_runs();
        self.immediate.batch = batch;
        drawn.unwrap_or_else(|error| self.record("glEnd", error));
    }

    fn draw_gathered(&mut self, batch: &Batch) -> Result {
        // A value that was set after the last vertex is for later draws.
        let outdated = Slot::all().filter(|&slot| {
            batch.first[slot.index()] != self.arrays.values[slot.index()]
                && batch.layout.get(slot).is_none()
        });
        let constants: Constants = outdated.map(|slot| (slot, batch.first.floats(slot))).collect();
        let mut bytes = std::mem::take(&mut self.immediate.indices);
        let drawn = self.with_attributes(&constants, |it| it.draw_runs(batch, &mut bytes));
        self.immediate.indices = bytes;
        drawn
    }

    /// Draws with other current values.
    pub(crate) fn with_attributes(
        &mut self,
        values: &[(Slot, [f32; 4])],
        draw: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let saved: Constants =
            values.iter().map(|&(slot, _)| (slot, self.attribute_value(slot))).collect();
        values.iter().for_each(|&(slot, value)| self.store_attribute(slot, value));
        let drawn = draw(self);
        saved.into_iter().for_each(|(slot, value)| self.store_attribute(slot, value));
        drawn
    }

    /// Whether these must be drawn as they were given. Polygon modes, line stipple and feedback
    /// can tell a strip or polygon from its pieces.
    pub(crate) fn keeps_runs_apart(&self, runs: &[Run]) -> bool {
        runs.iter().any(|run| self.draws_on_host(run.mode))
    }

    fn draw_runs(&mut self, batch: &Batch, bytes: &mut Vec<u8>) -> Result {
        let geometry = |mode, count: usize, indices| Geometry {
            indices,
            ..Geometry::new(mode, count as u32, Vertices::Host(&batch.layout, &batch.floats))
        };
        if batch.runs.len() < 2 || self.keeps_runs_apart(&batch.runs) {
            return batch.runs.iter().try_for_each(|Run { mode, vertices }| {
                self.draw_batch(&geometry(*mode, vertices.len(), Indices::From(vertices.start)))
            });
        }
        let index_type = pack_indices(decompose(&batch.runs), batch.count(), bytes);
        let (mode, count) = (batch.runs[0].mode.independent(), bytes.len() / index_type as usize);
        self.draw_batch(&geometry(mode, count, Indices::User(index_type, bytes)))
    }
}

type Constants = SmallVec<[(Slot, [f32; 4]); 8]>;
