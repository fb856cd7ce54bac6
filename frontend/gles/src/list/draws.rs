//! Array draws in display lists. The arrays are read as the list is compiled.

use super::Step;
use crate::{
    Context,
    abi::In,
    draw::{Geometry, Mode},
    error::{Result, invalid_value, unsigned},
    immediate::Slots,
    state::GlEnum,
};

impl Context {
    fn compile_geometry(&mut self, geometry: &Geometry) -> Result {
        let vertices = self.read_geometry(geometry)?;
        let slots = vertices.slots().map(|(slot, _)| slot).collect();
        let value = |position: usize, slot| {
            vertices.get(slot, vertices.indices[position], 0).unwrap_or([0.0, 0.0, 0.0, 1.0])
        };
        if let Some(recorder) = &mut self.lists.recorder {
            recorder.draw(geometry.mode, vertices.indices.len(), slots, value);
        }
        Ok(())
    }

    /// An error waits for the list to be called.
    fn compile_draw(&mut self, draw: impl FnOnce(&mut Self) -> Result) {
        if let (Err(error), Some(recorder)) = (draw(self), &mut self.lists.recorder) {
            recorder.push(Step::Fail(error));
        }
    }

    /// One draw for each count, or none at all if any is negative.
    fn compile_draws(
        &mut self,
        mode: u32,
        (counts, draws): (In<i32>, i32),
        draw: impl Fn(&mut Self, usize, i32) -> Result,
    ) {
        self.compile_draw(|context| {
            let mode = Mode::from_gl(mode)?;
            let counts = counts.take(unsigned(draws)?);
            counts.clone().try_for_each(|count| unsigned::<u32, _>(count).map(drop))?;
            if let Some(recorder) = context.lists.recorder.as_mut().filter(|_| draws == 0) {
                // It is still an error between `glBegin` and `glEnd`.
                recorder.draw(mode, 0, Slots::default(), |_, _| [0.0; 4]);
            }
            counts.enumerate().try_for_each(|(index, count)| draw(context, index, count))
        });
    }

    fn add_arrays(&mut self, mode: u32, first: i32, count: i32) -> Result {
        let geometry = self.arrays_geometry(mode, first, count, 1)?;
        self.compile_geometry(&geometry)
    }

    fn add_elements(&mut self, mode: u32, count: i32, index_type: u32, indices: In<u8>) -> Result {
        let geometry = self.elements_geometry(mode, count, index_type, indices, 1)?;
        self.compile_geometry(&geometry)
    }

    pub(crate) fn compile_draw_arrays(&mut self, mode: u32, first: i32, count: i32) {
        self.compile_draw(|context| context.add_arrays(mode, first, count));
    }

    pub(crate) fn compile_draw_elements(
        &mut self,
        mode: u32,
        count: i32,
        index_type: u32,
        indices: In<u8>,
    ) {
        self.compile_draw(|context| context.add_elements(mode, count, index_type, indices));
    }

    pub(crate) fn compile_draw_range_elements(
        &mut self,
        mode: u32,
        start: u32,
        end: u32,
        count: i32,
        index_type: u32,
        indices: In<u8>,
    ) {
        self.compile_draw(|context| {
            invalid_value("the range ends before it starts").unless(start <= end)?;
            context.add_elements(mode, count, index_type, indices)
        });
    }

    pub(crate) fn compile_multi_draw_arrays(
        &mut self,
        mode: u32,
        firsts: In<i32>,
        counts: In<i32>,
        draws: i32,
    ) {
        self.compile_draws(mode, (counts, draws), |context, index, count| {
            context.add_arrays(mode, firsts.get(index).unwrap_or(0), count)
        });
    }

    pub(crate) fn compile_multi_draw_elements(
        &mut self,
        mode: u32,
        counts: In<i32>,
        index_type: u32,
        indices: In<In<u8>>,
        draws: i32,
    ) {
        self.compile_draws(mode, (counts, draws), |context, index, count| {
            context.add_elements(mode, count, index_type, indices.get(index).unwrap_or(In::NULL))
        });
    }
}
