//! Listening to a context.

use tilepipe_pipe::ir::Vec4;
use tilepipe_pipe::{
    Binding, Blit, BufferId, BufferRange, Clear, Context, Draw, Error, Fence, FenceState, Image,
    Program, ProgramId, QueryId, QueryKind, Rect, StreamTarget, TextureDesc, TextureId,
};

use crate::Call;

/// Something that sits in front of a context and hears of its calls.
pub trait Listener: Send {
    /// The context that does the work.
    fn device(&mut self) -> &mut dyn Context;

    /// Hears of a call that the device has just taken. Calls that it refused are left out.
    fn heard(&mut self, call: &Call<&[u8]>);

    /// Whether it has the memory to follow a new buffer or texture of so many bytes.
    fn has_room_for(&mut self, _bytes: u64) -> bool {
        true
    }

    /// Another program that the device takes, and the listener hears of, in place of this one.
    fn substitute(&mut self, _id: ProgramId, _program: &Program) -> Option<Program> {
        None
    }

    /// What the caller is told of a query, for which the device gave `result`.
    fn answer(&mut self, _id: QueryId, result: u64) -> u64 {
        result
    }

    /// The listener's own errors since the last call, which are added to the device's.
    fn take_errors(&mut self) -> Vec<Error> {
        Vec::new()
    }

    /// Hears of the errors that the caller is given.
    fn heard_errors(&self, _errors: &[Error]) {}
}

/// Makes a [`Context`] of a [`Listener`].
pub struct Tap<L>(pub L);

impl<L: Listener> Tap<L> {
    fn try_pass(&mut self, call: Call<&[u8]>) -> Result<(), Error> {
        call.apply(self.0.device())?;
        self.0.heard(&call);
        Ok(())
    }

    fn create(&mut self, bytes: u64, call: Call<&[u8]>) -> Result<(), Error> {
        if self.0.has_room_for(bytes) { self.try_pass(call) } else { Err(Error::OutOfMemory) }
    }

    fn pass(&mut self, call: Call<&[u8]>) {
        self.try_pass(call).expect("the method of this call cannot fail");
    }
}

impl<L: Listener> Context for Tap<L> {
    fn create_buffer(&mut self, id: BufferId, size: usize) -> Result<(), Error> {
        self.create(size as u64, Call::CreateBuffer { id, size })
    }

    fn write_buffer(&mut self, id: BufferId, offset: usize, data: &[u8]) {
        self.pass(Call::WriteBuffer { id, offset, data });
    }

    fn inspect_buffer(
        &mut self,
        id: BufferId,
        offset: usize,
        data: &mut [u8],
    ) -> Result<(), Error> {
        self.0.device().inspect_buffer(id, offset, data)
    }

    fn read_buffer(&mut self, id: BufferId, offset: usize, data: &mut [u8]) -> Result<(), Error> {
        self.0.device().read_buffer(id, offset, data)?;
        self.0.heard(&Call::ReadBuffer(BufferRange { buffer: id, offset, size: data.len() }));
        Ok(())
    }

    fn copy_buffer(&mut self, dst: BufferId, offset: usize, src: BufferRange) -> Result<(), Error> {
        self.try_pass(Call::CopyBuffer { dst, offset, src })
    }

    fn destroy_buffer(&mut self, id: BufferId) {
        self.pass(Call::DestroyBuffer(id));
    }

    fn create_texture(&mut self, id: TextureId, desc: &TextureDesc) -> Result<(), Error> {
        self.create(desc.bytes(), Call::CreateTexture { id, desc: *desc })
    }

    fn write_texture(&mut self, image: Image, rect: Rect, data: &[u8]) {
        self.pass(Call::WriteTexture { image, rect, data });
    }

    fn read_texture(&mut self, image: Image, rect: Rect, data: &mut [u8]) {
        self.0.device().read_texture(image, rect, data);
        self.0.heard(&Call::ReadTexture { image, rect, bytes: data.len() });
    }

    fn copy_texture(&mut self, dst: Image, origin: [u32; 2], src: Image, rect: Rect) {
        self.pass(Call::CopyTexture { dst, origin, src, rect });
    }

    fn blit(&mut self, blit: &Blit) -> Result<(), Error> {
        self.try_pass(Call::Blit(*blit))
    }

    fn generate_mipmap(&mut self, id: TextureId) {
        self.pass(Call::GenerateMipmap(id));
    }

    fn invalidate(&mut self, image: Image) {
        self.pass(Call::Invalidate(image));
    }

    fn destroy_texture(&mut self, id: TextureId) {
        self.pass(Call::DestroyTexture(id));
    }

    fn create_program(&mut self, id: ProgramId, program: &Program) -> Result<(), Error> {
        let program = self.0.substitute(id, program).unwrap_or_else(|| program.clone());
        self.try_pass(Call::CreateProgram { id, program })
    }

    fn destroy_program(&mut self, id: ProgramId) {
        self.pass(Call::DestroyProgram(id));
    }

    fn bind(&mut self, binding: &Binding) {
        self.pass(Call::Bind(*binding));
    }

    fn set_constants(&mut self, constants: &[Vec4]) {
        self.0.device().set_constants(constants);
        self.0.heard(&Call::SetConstants(bytemuck::cast_slice(constants)));
    }

    fn clear(&mut self, clear: &Clear) {
        self.pass(Call::Clear(*clear));
    }

    fn draw(&mut self, draw: &Draw<'_>) {
        self.pass(Call::Draw(draw.into()));
    }

    fn stream_out(&mut self, draw: &Draw<'_>, targets: &[StreamTarget]) -> Result<(), Error> {
        self.try_pass(Call::StreamOut { draw: draw.into(), targets: targets.to_vec() })
    }

    fn begin_query(&mut self, id: QueryId, kind: QueryKind, start: u64) -> Result<(), Error> {
        self.try_pass(Call::BeginQuery { id, kind, start })
    }

    fn end_query(&mut self, id: QueryId) {
        self.pass(Call::EndQuery(id));
    }

    fn inspect_query(&mut self, id: QueryId) -> Result<u64, Error> {
        let result = self.0.device().inspect_query(id)?;
        Ok(self.0.answer(id, result))
    }

    fn read_query(&mut self, id: QueryId) -> Result<u64, Error> {
        let result = self.0.device().read_query(id)?;
        self.0.heard(&Call::ReadQuery(id));
        Ok(self.0.answer(id, result))
    }

    fn destroy_query(&mut self, id: QueryId) {
        self.pass(Call::DestroyQuery(id));
    }

    fn flush(&mut self) {
        self.pass(Call::Flush);
    }

    fn finish(&mut self) {
        self.pass(Call::Finish);
    }

    fn end_frame(&mut self, picture: Option<Image>) {
        self.pass(Call::EndFrame(picture));
    }

    fn inspect(&mut self, image: Image) -> Vec<u8> {
        self.0.device().inspect(image)
    }

    fn scan_out(&mut self, image: Image, width: u32, bgra: &mut [u8]) {
        self.0.device().scan_out(image, width, bgra);
    }

    fn fence(&mut self) -> Fence {
        self.0.device().fence()
    }

    fn look_at(&mut self, fence: Fence) -> FenceState {
        self.0.device().look_at(fence)
    }

    fn take_errors(&mut self) -> Vec<Error> {
        let mut errors = self.0.device().take_errors();
        errors.extend(self.0.take_errors());
        self.0.heard_errors(&errors);
        errors
    }
}
