//! Draws, and the commands that wait for them.

mod capture;
mod client_arrays;
mod inputs;
mod validate;

use inputs::Inputs;
use tilepipe_pipe::{Binding, Draw, IndexType, Indices, Topology};
pub(crate) use validate::{Dirty, Validated};

use crate::{
    Context, FrameEnd,
    abi::In,
    error::{Result, invalid_operation, invalid_value, out_of_memory, unsigned},
    state::GlEnum,
};

/// The most vertices or indices in one draw, over all its instances.
pub(crate) const MAX_VERTICES: u32 = 1 << 26;

/// Which vertices a command names.
#[derive(Clone, Copy)]
enum Vertices {
    From(u32),
    /// An offset into the element buffer, if there is one.
    Indexed(IndexType, In<u8>),
}

impl Context {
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
        let (topology, first) = (Topology::from_gl(mode)?, unsigned(first)?);
        self.draw(topology, unsigned(count)?, unsigned(instances)?, Vertices::From(first))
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
        let (topology, index_type) = (Topology::from_gl(mode)?, IndexType::from_gl(index_type)?);
        let vertices = Vertices::Indexed(index_type, indices);
        self.draw(topology, unsigned(count)?, unsigned(instances)?, vertices)
    }

    fn draw(
        &mut self,
        topology: Topology,
        count: u32,
        instances: u32,
        vertices: Vertices,
    ) -> Result {
        let total = u64::from(count) * u64::from(instances);
        out_of_memory("the draw has more than 2^26 vertices")
            .unless(total <= MAX_VERTICES.into())?;
        if let Some(capture) = self.feedback.current.capture() {
            capture.admit(topology, vertices)?;
        }
        let Some(program) = self.program.as_ref().filter(|_| total > 0) else {
            return self.draw_target().map(drop);
        };
        let (executable, mut driver) = (&*program.executable, self.device.lock()?);
        self.dirty |= self.claim(&mut driver);
        if self.dirty.intersects(Dirty::TEXTURES | Dirty::PROGRAM) {
            self.bind_textures(&mut driver, executable)?;
            // A texture that is attached may have been resolved, or moved as it was gathered.
            self.dirty |= self.claim(&mut driver);
        }
        if self.dirty.intersects(Dirty::FRAMEBUFFER | Dirty::SCISSOR) {
            self.validated.has_images = self.bind_target(&mut driver, self.dirty, None)?;
        }
        if self.dirty.intersects(Dirty::FRAMEBUFFER | Dirty::TEXTURES | Dirty::PROGRAM) {
            self.match_outputs(&mut driver, executable)?;
        }
        if self.dirty.intersects(Dirty::ATTRIBUTES | Dirty::PROGRAM) {
            self.validated.inputs.client_arrays = self.bind_attributes(&mut driver, executable)?;
            driver.bind(Binding::Program(executable.id));
        }
        if self.dirty.intersects(Dirty::UNIFORM_BUFFERS | Dirty::PROGRAM) {
            self.bind_uniform_buffers(&mut driver, executable)?;
        }
        self.bind_fixed_function(&mut driver, self.dirty);
        self.bind_constants(&mut driver, executable, self.dirty);
        self.dirty = Dirty::empty();

        let (indices, count) = match (vertices, &self.arrays.objects.current.elements) {
            (Vertices::From(first), _) => (Indices::From(first), count),
            (Vertices::Indexed(ty, pointer), None) => {
                let bytes = pointer.bytes(count as usize * ty as usize);
                (Indices::User(ty, bytes.ok_or(invalid_operation("there are no indices"))?), count)
            }
            (Vertices::Indexed(ty, offset), Some(buffer)) => {
                let elements = buffer.lock();
                let Some(id) = elements.source()? else { return Ok(()) };
                // Indices past the end of the buffer are dropped.
                let held = elements.size.saturating_sub(offset.address()) >> (ty as u32).ilog2();
                (Indices::Buffer(ty, id, offset.address() as u32), held.min(count as usize) as u32)
            }
        };
        let restart = self.state.restarts() && matches!(vertices, Vertices::Indexed(..));
        let draw = Draw { indices, instances, restart, ..Draw::new(topology, count) };
        let is_seen = self.validated.has_images && !self.state.discards();
        let capture = self.feedback.current.capture();
        if count == 0 || !is_seen && capture.is_none() {
            return Ok(());
        }
        let Some(draw) = self.validated.inputs.complete(&mut driver, draw)? else { return Ok(()) };
        if let Some(capture) = capture {
            self.queries.add_primitives(capture.append(&mut driver, executable, &draw)?);
        }
        if is_seen {
            self.queries.before_draw(&mut driver)?;
            driver.draw(&draw);
        }
        Ok(())
    }

    pub(crate) fn flush(&mut self) -> Result {
        let mut driver = self.device.lock()?;
        self.end_samples(&mut driver);
        self.offer_frame_end(&mut driver, FrameEnd::Flush);
        driver.pipe.flush();
        Ok(())
    }

    pub(crate) fn finish(&mut self) -> Result {
        let mut driver = self.device.lock()?;
        self.end_samples(&mut driver);
        self.offer_frame_end(&mut driver, FrameEnd::Finish);
        driver.finish();
        Ok(())
    }
}
