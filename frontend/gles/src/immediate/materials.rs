//! `glMaterial` between two vertices of one primitive.
//!
//! Materials are uniforms. Those that change within a primitive become attributes for its draw,
//! in generic slots, which the fixed function does not otherwise read. A program's vertex shader
//! sees them only after the primitive's `glEnd`.

use super::{Batch, attributes_of};
use crate::{
    Context,
    draw::Dirty,
    error::{Result, out_of_memory},
    vertex_array::Slot,
};

/// Each property of each face.
type Materials = [[f32; 4]; 10];

/// The most changes in one batch.
const MAX_CHANGES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct VaryingMaterials {
    /// How many vertices the batch had at each change, and the materials before it.
    earlier: Vec<(u32, Materials)>,
    /// What a program is to see in the open primitive, if that has changed since.
    at_begin: Option<Materials>,
    /// The batch with its materials. It is kept to save allocating it.
    spread: Batch,
    /// Bit `i` is set while a draw's vertices have value `i` in slot `1 + i`.
    pub in_draw: u16,
}

impl VaryingMaterials {
    pub fn is_empty(&self) -> bool {
        self.earlier.is_empty()
    }

    /// Fills `spread`, and returns the values that are not `current` in some vertex.
    fn spread(&mut self, batch: &Batch, current: Materials) -> Result<u16> {
        let differs = |&index: &usize| self.earlier.iter().any(|it| it.1[index] != current[index]);
        let varying = (0..current.len()).filter(differs).fold(0, |set, index| set | 1 << index);
        let (mut values, mut spans) = (batch.first.clone(), self.earlier.iter().peekable());
        self.spread.clear();
        for vertex in 0..batch.count() {
            while spans.next_if(|&&(end, _)| end <= vertex).is_some() {}
            let materials = spans.peek().map_or(&current, |(_, materials)| materials);
            let carried = (0..).zip(materials).filter(|(index, _)| varying >> index & 1 != 0);
            let carried = carried.map(|(index, &value)| (Slot(1 + index), value));
            let given = attributes_of(&batch.layout, &batch.floats, vertex);
            for (slot, value) in given.filter(|&(slot, _)| slot >= Slot::POSITION).chain(carried) {
                values.set(slot, value);
                self.spread.note_change(slot);
            }
            self.spread.push(&values)?;
        }
        self.spread.runs.clone_from(&batch.runs);
        Ok(varying)
    }
}

impl Context {
    /// Comes before each `glMaterial`.
    pub(crate) fn settle_material(&mut self) -> Result {
        if !self.is_inside_begin() {
            self.flush_vertices();
            return Ok(());
        }
        if self.immediate.materials.is_empty() {
            self.draw_closed_runs();
        }
        let (values, count) = (self.material_values(), self.immediate.batch.count());
        let is_lit = self.fixed.is_lit() && !self.has_own_vertex_stage();
        let VaryingMaterials { earlier, at_begin, .. } = &mut self.immediate.materials;
        if !is_lit {
            at_begin.get_or_insert(values);
        } else if count > earlier.last().map_or(0, |&(end, _)| end) {
            out_of_memory("the material changes too often in one primitive")
                .unless(earlier.len() < MAX_CHANGES)?;
            earlier.push((count, values));
        }
        Ok(())
    }

    /// Follows each `glEnd`, which may have dropped the vertices of an unfinished primitive.
    pub(super) fn close_materials(&mut self) {
        let count = self.immediate.batch.count();
        let dropped = self.immediate.materials.earlier.iter_mut().rev();
        dropped.take_while(|(end, _)| *end > count).for_each(|(end, _)| *end = count);
        if let Some(at_begin) = self.immediate.materials.at_begin.take() {
            let at_end = self.material_values();
            self.set_material_values(at_begin);
            self.flush_vertices();
            self.set_material_values(at_end);
        }
    }

    pub(super) fn draw_with_materials(&mut self, batch: &Batch) -> Result {
        let mut materials = std::mem::take(&mut self.immediate.materials);
        let drawn = materials.spread(batch, self.material_values()).and_then(|varying| {
            self.immediate.materials.in_draw = varying;
            self.dirty |= Dirty::SHADER_KEY;
            self.draw_gathered(&materials.spread)
        });
        self.dirty |= Dirty::SHADER_KEY;
        materials.earlier.clear();
        self.immediate.materials = materials;
        drawn
    }
}
