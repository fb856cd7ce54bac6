//! A driver that draws nothing, and counts what it is asked for.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use tilepipe_gles::{DeviceOptions, SurfaceFormat};
use tilepipe_pipe::{
    Binding, BufferId, Caps, Clear, Context, Draw, Error, Fence, FenceState, Image, Program,
    ProgramId, Rect, Screen, TextureDesc, TextureId, ir::Vec4,
};

use crate::client::Client;

/// All the memory that the spy has.
pub const MEMORY: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub draws: usize,
    pub bindings: usize,
    pub constants: usize,
    pub frames: usize,
    pub invalidations: usize,
    pub live_resources: isize,
}

#[derive(Clone, Default)]
pub struct Spy(Arc<Mutex<Counts>>, Arc<Mutex<Vec<FenceState>>>);

impl Spy {
    pub fn client() -> (Self, Client) {
        let spy = Self::default();
        let client = Client::on(&spy, DeviceOptions::default(), SurfaceFormat::default());
        (spy, client)
    }

    /// The counts since the last call.
    pub fn take(&self) -> Counts {
        std::mem::take(&mut self.0.lock())
    }

    /// What the next looks at fences find, last first. After those, the work is pending.
    pub fn fence_states(&self) -> MutexGuard<'_, Vec<FenceState>> {
        self.1.lock()
    }

    fn create(&self) -> Result<(), Error> {
        self.0.lock().live_resources += 1;
        Ok(())
    }

    fn destroy(&self) {
        self.0.lock().live_resources -= 1;
    }
}

impl Screen for Spy {
    fn name(&self) -> String {
        "spy".into()
    }

    fn caps(&self) -> Caps {
        let mut caps = Caps::default();
        caps.max_memory = MEMORY;
        caps
    }

    fn create_context(&self) -> Result<Box<dyn Context>, Error> {
        Ok(Box::new(self.clone()))
    }
}

impl Context for Spy {
    fn create_buffer(&mut self, _: BufferId, _: usize) -> Result<(), Error> {
        self.create()
    }
    fn write_buffer(&mut self, _: BufferId, _: usize, _: &[u8]) {}
    fn destroy_buffer(&mut self, _: BufferId) {
        self.destroy();
    }
    fn create_texture(&mut self, _: TextureId, _: &TextureDesc) -> Result<(), Error> {
        self.create()
    }
    fn write_texture(&mut self, _: Image, _: Rect, _: &[u8]) {}
    fn read_texture(&mut self, _: Image, _: Rect, _: &mut [u8]) {}
    fn copy_texture(&mut self, _: Image, _: [u32; 2], _: Image, _: Rect) {}
    fn generate_mipmap(&mut self, _: TextureId) {}
    fn invalidate(&mut self, _: Image) {
        self.0.lock().invalidations += 1;
    }
    fn destroy_texture(&mut self, _: TextureId) {
        self.destroy();
    }
    fn create_program(&mut self, _: ProgramId, _: &Program) -> Result<(), Error> {
        self.create()
    }
    fn destroy_program(&mut self, _: ProgramId) {
        self.destroy();
    }
    fn bind(&mut self, _: &Binding) {
        self.0.lock().bindings += 1;
    }
    fn set_constants(&mut self, _: &[Vec4]) {
        self.0.lock().constants += 1;
    }
    fn clear(&mut self, _: &Clear) {}
    fn draw(&mut self, _: &Draw<'_>) {
        self.0.lock().draws += 1;
    }
    fn flush(&mut self) {}
    fn finish(&mut self) {}
    fn look_at(&mut self, _: Fence) -> FenceState {
        self.fence_states().pop().unwrap_or(FenceState::Pending)
    }
    fn end_frame(&mut self, _: Option<Image>) {
        self.0.lock().frames += 1;
    }
    fn inspect(&mut self, _: Image) -> Vec<u8> {
        Vec::new()
    }
    fn take_errors(&mut self) -> Vec<Error> {
        Vec::new()
    }
}
