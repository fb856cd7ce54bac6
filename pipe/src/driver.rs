//! The two traits that a driver implements.

use tilepipe_ir::{Stage, Vec4};

use crate::{
    Binding, Blit, BufferId, BufferRange, Caps, Clear, Draw, Image, Program, ProgramId, QueryId,
    QueryKind, Rect, StreamTarget, TextureDesc, TextureId,
};

/// Why a driver could not do something.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device has no room for a resource.
    #[error("out of memory")]
    OutOfMemory,
    /// A back end refused a shader.
    #[error("{0}")]
    Compile(String),
    /// An invocation passed [`MAX_LOOP_ITERATIONS`](tilepipe_ir::MAX_LOOP_ITERATIONS).
    #[error("the {} shader of program {} never ends, so its draw was abandoned", .1.name(), .0.0)]
    Runaway(ProgramId, Stage),
    /// The call needs what the driver's [`Caps`] lack.
    #[error("the driver cannot {0}")]
    Unsupported(&'static str),
    /// Anything else.
    #[error("{0}")]
    Device(String),
}

/// Stands for the work that a context had been given at some moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fence(pub u64);

/// How far the work before a [`Fence`] has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FenceState {
    /// Its pixels exist.
    Done,
    /// It will be done without another call.
    Running,
    /// It goes on only when the caller waits for it or ends the frame.
    Pending,
}

/// A device.
pub trait Screen: Send + Sync {
    /// A short name, which follows `tilepipe` in `GL_RENDERER`.
    fn name(&self) -> String;

    /// Its limits and abilities.
    fn caps(&self) -> Caps {
        Caps::default()
    }

    /// A context with no resources and the default [`BoundState`](crate::BoundState).
    fn create_context(&self) -> Result<Box<dyn Context>, Error>;
}

/// An ordered stream of work, and the resources that it uses.
///
/// Every call takes effect as if all earlier ones had finished, so a write or a destruction never
/// changes an earlier draw. The caller chooses ids, never reuses one, names only live resources
/// and keeps ranges and rectangles inside them; only vertex and index fetches may reach outside.
///
/// A *pass* is a run of clears and draws into one framebuffer. Binding another framebuffer ends
/// it, and so does each method that says so. A draw that samples an image of its own framebuffer
/// sees the contents from before that draw.
///
/// The device holds the only copy of each resource. A method with a body is optional: the
/// [`Features`](crate::Features) in [`Caps`] say which of them a driver has.
pub trait Context: Send {
    /// Creates a buffer of zeros.
    fn create_buffer(&mut self, id: BufferId, size: usize) -> Result<(), Error>;
    /// Replaces a range of a buffer.
    fn write_buffer(&mut self, id: BufferId, offset: usize, data: &[u8]);
    /// Reads a range of a buffer at no cost in simulated time, as when the caller needs it to do
    /// its own work.
    fn inspect_buffer(
        &mut self,
        _id: BufferId,
        _offset: usize,
        _data: &mut [u8],
    ) -> Result<(), Error> {
        Err(Error::Unsupported("read buffers back"))
    }
    /// Reads a range of a buffer for the application, which waits for the work that writes it.
    fn read_buffer(&mut self, id: BufferId, offset: usize, data: &mut [u8]) -> Result<(), Error> {
        self.inspect_buffer(id, offset, data)
    }
    /// Copies `src` to `offset` in `dst`. The two may overlap.
    fn copy_buffer(&mut self, dst: BufferId, offset: usize, src: BufferRange) -> Result<(), Error> {
        let mut data = vec![0; src.size];
        self.inspect_buffer(src.buffer, src.offset, &mut data)?;
        self.write_buffer(dst, offset, &data);
        Ok(())
    }
    /// Frees a buffer. A binding that still names it is replaced before the next draw.
    fn destroy_buffer(&mut self, id: BufferId);

    /// Creates a texture of zeros.
    fn create_texture(&mut self, id: TextureId, desc: &TextureDesc) -> Result<(), Error>;
    /// Replaces a rectangle with tightly packed rows in the image's format. A multisampled image
    /// is written whole, as [`Context::inspect`] returns it. In a compressed image, rows are of
    /// blocks, and every rectangle is whole blocks, less what lies outside the image.
    fn write_texture(&mut self, image: Image, rect: Rect, data: &[u8]);
    /// Ends the pass, and reads a rectangle of a single-sampled image as
    /// [`Context::write_texture`] takes it.
    fn read_texture(&mut self, image: Image, rect: Rect, data: &mut [u8]);
    /// Ends the pass, and copies `rect` of `src` to `origin` in `dst`. Formats are
    /// [converted](crate::Format::converts_to), and a multisampled `src` is resolved.
    ///
    /// `dst` is single-sampled, with one exception for a driver that has
    /// [`Features::COPY_TO_SAMPLES`](crate::Features::COPY_TO_SAMPLES): all of a single-sampled
    /// image may go to a multisampled one of the same format and size, and each sample then takes
    /// its pixel's value.
    fn copy_texture(&mut self, dst: Image, origin: [u32; 2], src: Image, rect: Rect);
    /// Ends the pass, and copies with scaling.
    fn blit(&mut self, _blit: &Blit) -> Result<(), Error> {
        Err(Error::Unsupported("scale a copy"))
    }
    /// Ends the pass, and fills every level after the first.
    fn generate_mipmap(&mut self, id: TextureId);
    /// Says that an image's contents are not needed. They become zero.
    fn invalidate(&mut self, image: Image);
    /// Frees a texture. A binding that still names it is replaced before the next draw or clear.
    fn destroy_texture(&mut self, id: TextureId);

    /// Compiles a program.
    fn create_program(&mut self, id: ProgramId, program: &Program) -> Result<(), Error>;
    /// Frees a program. Another is bound before the next draw.
    fn destroy_program(&mut self, id: ProgramId);

    /// Changes one piece of state.
    fn bind(&mut self, binding: &Binding);
    /// Replaces the `CONST` file. Registers past its end are zero.
    fn set_constants(&mut self, constants: &[Vec4]);
    /// Clears the bound framebuffer within the scissor.
    fn clear(&mut self, clear: &Clear);
    /// Draws with the bound state.
    fn draw(&mut self, draw: &Draw<'_>);
    /// Runs the bound vertex shader for each corner of each primitive of a draw, in order, and
    /// stores its outputs in buffers. Nothing is rasterised, and no query counts it.
    ///
    /// Word `n` of a vertex is component `n % 4` of the output `Generic(n / 4)`, or zero. The draw
    /// has no indices, and everything that it reads is as it was before the call. If the shader
    /// never ends, what the ranges hold is not specified.
    fn stream_out(&mut self, _draw: &Draw<'_>, _targets: &[StreamTarget]) -> Result<(), Error> {
        Err(Error::Unsupported("store a vertex shader's outputs"))
    }

    /// Creates a query, which counts later draws on from `start`. Several may count at once.
    fn begin_query(&mut self, _id: QueryId, _kind: QueryKind, _start: u64) -> Result<(), Error> {
        Err(Error::Unsupported("count for queries"))
    }
    /// Stops a query. A fence after this call tells when its result is at hand.
    fn end_query(&mut self, _id: QueryId) {}
    /// What a query has counted so far, once that work is done. It may end the pass.
    fn read_query(&mut self, _id: QueryId) -> Result<u64, Error> {
        Err(Error::Unsupported("count for queries"))
    }
    /// [`Context::read_query`] at no cost in simulated time.
    fn inspect_query(&mut self, id: QueryId) -> Result<u64, Error> {
        self.read_query(id)
    }
    /// Frees a query.
    fn destroy_query(&mut self, _id: QueryId) {}

    /// Ends the pass, and starts all recorded work.
    fn flush(&mut self);
    /// Ends the pass, and returns when all pixels exist.
    fn finish(&mut self);
    /// Marks all the work so far.
    fn fence(&mut self) -> Fence {
        Fence::default()
    }
    /// Says how far marked work has got, without waiting.
    fn look_at(&mut self, _fence: Fence) -> FenceState {
        FenceState::Pending
    }
    /// Ends the pass and the frame. `picture`, single-sampled, is what the frame shows.
    fn end_frame(&mut self, picture: Option<Image>);
    /// Reads a whole image as the calls so far leave it, at no cost in simulated time: tightly
    /// packed rows, each pixel's samples together.
    fn inspect(&mut self, image: Image) -> Vec<u8>;
    /// [`Context::inspect`] for presenting: writes a single-sampled `Rgba8` or `Rgbx8` image of
    /// `width` pixels a row into `bgra`, top row first.
    fn scan_out(&mut self, image: Image, width: u32, bgra: &mut [u8]) {
        let pixels = self.inspect(image);
        let row = (width as usize * 4).max(4);
        for (from, to) in pixels.rchunks_exact(row).zip(bgra.chunks_exact_mut(row)) {
            for (from, to) in from.chunks_exact(4).zip(to.chunks_exact_mut(4)) {
                to.copy_from_slice(&[from[2], from[1], from[0], from[3]]);
            }
        }
    }
    /// The errors of finished work since the last call.
    fn take_errors(&mut self) -> Vec<Error>;
}
