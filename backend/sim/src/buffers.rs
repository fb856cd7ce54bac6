//! Writes, reads and copies of buffers, and the batches that each must wait for.

use tilepipe_gpu::{Bytes, Command};
use tilepipe_pipe::{BufferId, BufferRange};

use crate::context::Context;

impl Context {
    pub fn bytes(&self, BufferRange { buffer, offset, size }: BufferRange) -> Bytes {
        Bytes { block: self.buffers[&buffer], offset, size }
    }

    fn flush_writers(&mut self, id: BufferId) {
        self.flush_if(|batch| batch.captured.contains(&id));
        self.select_none();
    }

    pub fn upload_bytes(&mut self, id: BufferId, offset: usize, data: &[u8]) {
        self.flush_writers(id);
        let block = self.buffers[&id];
        self.gpu.await_writes(block);
        self.gpu.write_range(block, offset..offset + data.len()).copy_from_slice(data);
    }

    pub fn read_bytes(&mut self, buffer: BufferId, offset: usize, data: &mut [u8]) {
        self.flush_writers(buffer);
        let bytes = self.bytes(BufferRange { buffer, offset, size: data.len() });
        data.copy_from_slice(self.gpu.read_bytes(bytes));
    }

    pub fn copy_bytes(&mut self, dst: BufferId, offset: usize, src: BufferRange) {
        self.flush_unless_reordering();
        self.flush_if(|batch| batch.captured.contains(&src.buffer) || batch.needs_buffer(dst));
        let [from, to] = [src, BufferRange { buffer: dst, offset, ..src }].map(|at| self.bytes(at));
        self.submit_alone(Command::CopyBytes { from, to });
    }
}
