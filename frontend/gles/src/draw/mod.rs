//! Draws, and the commands that wait for them.

mod client_arrays;
mod inputs;
mod validate;

use client_arrays::index_range;
use inputs::Inputs;
use tilepipe_pipe::{Binding, Draw, IndexType, Indices, Topology};
pub(crate) use validate::{Dirty, Validated};

use crate::{
    Context, FrameEnd,
    abi::In,
    device::Driver,
    error::{Result, invalid_operation, out_of_memory, unsigned},
    state::GlEnum,
};

/// The most vertices or indices in one draw.
const MAX_COUNT: u32 = 1 << 26;

/// Which vertices a command names.
#[derive(Clone, Copy)]
enum Vertices {
    From(u32),
    /// An offset into the element buffer, if there is one.
    Indexed(IndexType, In<u8>),
}

impl Context {
    pub(crate) fn draw_arrays(&mut self, mode: u32, first: i32, count: i32) -> Result {
        self.draw(Topology::from_gl(mode)?, unsigned(count)?, Vertices::From(unsigned(first)?))
    }

    pub(crate) fn draw_elements(
        &mut self,
        mode: u32,
        count: i32,
        index_type: u32,
        indices: In<u8>,
    ) -> Result {
        let (topology, index_type) = (Topology::from_gl(mode)?, IndexType::from_gl(index_type)?);
        self.draw(topology, unsigned(count)?, Vertices::Indexed(index_type, indices))
    }

    fn draw(&mut self, topology: Topology, count: u32, vertices: Vertices) -> Result {
        out_of_memory("the draw has more than 2^26 vertices").unless(count <= MAX_COUNT)?;
        let Some(program) = self.program.as_ref().filter(|_| count > 0) else {
            return self.framebuffers.draw_target().map(drop);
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
        if self.dirty.intersects(Dirty::ATTRIBUTES | Dirty::PROGRAM) {
            self.validated.inputs.client_arrays = self.bind_attributes(&mut driver, executable)?;
            driver.bind(Binding::Program(executable.id));
        }
        self.bind_fixed_function(&mut driver, self.dirty);
        self.bind_constants(&mut driver, executable, self.dirty);
        self.dirty = Dirty::empty();

        let (indices, count) = match (vertices, &self.arrays.current.elements) {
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
        let draw = Draw { topology, count, indices, user_vertices: &[], first_user_vertex: 0 };
        self.validated.submit(&mut driver, draw)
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

impl Validated {
    /// Gives a draw to the driver, with what it needs of the application's arrays.
    #[inline]
    fn submit(&mut self, driver: &mut Driver, draw: Draw<'_>) -> Result {
        let mut draw = draw;
        if draw.count == 0 || !self.has_images {
            return Ok(());
        }
        if !self.inputs.client_arrays.is_empty() {
            let vertices = match draw.indices {
                Indices::From(first) => first as usize..first as usize + draw.count as usize,
                Indices::User(ty, bytes) => index_range(ty, bytes),
                Indices::Buffer(ty, id, offset) => {
                    let bytes = driver.buffer_bytes(
                        id,
                        offset as usize,
                        draw.count as usize * ty as usize,
                    )?;
                    let range = index_range(ty, &bytes);
                    driver.recycle(bytes);
                    range
                }
            };
            draw.first_user_vertex = vertices.start as u32;
            draw.user_vertices =
                self.inputs.client_arrays.bind(driver, vertices, &mut self.inputs.scratch)?;
        }
        driver.draw(&draw);
        Ok(())
    }
}
