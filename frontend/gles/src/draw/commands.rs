//! The commands that draw from vertex arrays.

use tilepipe_pipe::{IndexType, Topology};

use super::{Geometry, Indices, Mode, Vertices};
use crate::{
    Context,
    abi::In,
    error::{Result, invalid_value, unsigned},
    state::GlEnum,
};

impl Context {
    #[inline]
    fn mode(&self, name: u32) -> Result<Mode> {
        if !self.is_desktop() {
            Topology::from_gl(name)?;
        }
        Mode::from_gl(name)
    }

    /// The arguments of `glDrawArraysInstanced`, checked.
    #[inline]
    pub(crate) fn arrays_geometry(
        &self,
        mode: u32,
        first: i32,
        count: i32,
        instances: i32,
    ) -> Result<Geometry<'static>> {
        let (mode, indices) = (self.mode(mode)?, Indices::From(unsigned(first)?));
        let (count, instances) = (unsigned(count)?, unsigned(instances)?);
        Ok(Geometry { mode, count, instances, indices, vertices: Vertices::Arrays })
    }

    /// The arguments of `glDrawElementsInstanced`, checked.
    #[inline]
    pub(crate) fn elements_geometry(
        &self,
        mode: u32,
        count: i32,
        index_type: u32,
        indices: In<u8>,
        instances: i32,
    ) -> Result<Geometry<'static>> {
        let mode = self.mode(mode)?;
        let indices = Indices::Elements(IndexType::from_gl(index_type)?, indices);
        let (count, instances) = (unsigned(count)?, unsigned(instances)?);
        Ok(Geometry { mode, count, instances, indices, vertices: Vertices::Arrays })
    }

    pub(crate) fn draw_arrays(&mut self, mode: u32, first: i32, count: i32) -> Result {
        self.draw_arrays_instanced(mode, first, count, 1)
    }

    pub(crate) fn draw_arrays_instanced(
        &mut self,
        mode: u32,
        first: i32,
        count: i32,
        instances: i32,
    ) -> Result {
        self.draw_batch(&self.arrays_geometry(mode, first, count, instances)?)
    }

    pub(crate) fn draw_elements(
        &mut self,
        mode: u32,
        count: i32,
        index_type: u32,
        indices: In<u8>,
    ) -> Result {
        self.draw_elements_instanced(mode, count, index_type, indices, 1)
    }

    /// The range is only a hint, and is not trusted.
    pub(crate) fn draw_range_elements(
        &mut self,
        mode: u32,
        start: u32,
        end: u32,
        count: i32,
        index_type: u32,
        indices: In<u8>,
    ) -> Result {
        invalid_value("the range ends before it starts").unless(start <= end)?;
        self.draw_elements(mode, count, index_type, indices)
    }

    pub(crate) fn draw_elements_instanced(
        &mut self,
        mode: u32,
        count: i32,
        index_type: u32,
        indices: In<u8>,
        instances: i32,
    ) -> Result {
        self.draw_batch(&self.elements_geometry(mode, count, index_type, indices, instances)?)
    }

    /// Draws nothing unless the arguments of every draw are good.
    fn multi_draw(
        &mut self,
        (counts, draws): (In<i32>, i32),
        geometry: impl Fn(&Self, usize, i32) -> Result<Geometry<'static>>,
    ) -> Result {
        let draws = counts.take(unsigned(draws)?).enumerate();
        draws.clone().try_for_each(|(index, count)| geometry(self, index, count).map(drop))?;
        draws
            .into_iter()
            .try_for_each(|(index, count)| self.draw_batch(&geometry(self, index, count)?))
    }

    pub(crate) fn multi_draw_arrays(
        &mut self,
        mode: u32,
        firsts: In<i32>,
        counts: In<i32>,
        draws: i32,
    ) -> Result {
        self.mode(mode)?;
        self.multi_draw((counts, draws), |context, index, count| {
            let first = firsts.get(index).ok_or(invalid_value("there are no first vertices"))?;
            context.arrays_geometry(mode, first, count, 1)
        })
    }

    pub(crate) fn multi_draw_elements(
        &mut self,
        mode: u32,
        counts: In<i32>,
        index_type: u32,
        indices: In<In<u8>>,
        draws: i32,
    ) -> Result {
        self.elements_geometry(mode, 0, index_type, In::NULL, 1)?;
        self.multi_draw((counts, draws), |context, index, count| {
            let indices = indices.get(index).ok_or(invalid_value("there are no indices"))?;
            context.elements_geometry(mode, count, index_type, indices, 1)
        })
    }
}
