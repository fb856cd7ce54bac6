//! Sync objects.

use std::sync::Arc;

use crate::{
    Context, Fence, FrameEnd,
    abi::Out,
    error::{BAD_PARAMETER, Error, Result, invalid_enum, invalid_value, unsigned},
    gl,
};

/// A `GLsync` is its name times this, so that it is aligned like the pointer that C takes it for.
const HANDLE_STEP: usize = 16;

const TIMEOUT_IGNORED: u64 = u64::MAX;

pub(crate) const NO_SUCH_SYNC: Error = invalid_value("that is not a sync object");
const BAD_FLAGS: Error = invalid_value("the flags have an unknown bit");

/// The name behind a `GLsync`, or 0, which no object has.
pub(crate) fn sync_name(handle: usize) -> u32 {
    let name = u32::try_from(handle / HANDLE_STEP).ok();
    name.filter(|_| handle.is_multiple_of(HANDLE_STEP)).unwrap_or(0)
}

impl Context {
    fn sync(&self, handle: usize) -> Result<Arc<Fence>> {
        self.shared.syncs.lock().get(sync_name(handle)).cloned().ok_or(NO_SUCH_SYNC)
    }

    pub(crate) fn fence_sync(&mut self, condition: u32, flags: u32) -> Result<usize> {
        invalid_enum("unknown condition").unless(condition == gl::SYNC_GPU_COMMANDS_COMPLETE)?;
        BAD_FLAGS.unless(flags == 0)?;
        self.offer_frame_end(&mut *self.device.lock()?, FrameEnd::Fence);
        let fence = Arc::new(Fence::new(self.device.clone()));
        let mut syncs = self.shared.syncs.lock();
        let name = syncs.reserve();
        syncs.get_or_create(name, || fence);
        Ok(name as usize * HANDLE_STEP)
    }

    pub(crate) fn is_sync(&mut self, handle: usize) -> bool {
        self.sync(handle).is_ok()
    }

    pub(crate) fn delete_sync(&mut self, handle: usize) -> Result {
        let deleted = self.shared.syncs.lock().remove(sync_name(handle));
        NO_SUCH_SYNC.unless(deleted.is_some() || handle == 0)
    }

    /// Any timeout but zero waits for as long as it takes, so that no host's speed shows.
    fn wait_on_client(&self, handle: usize, flags: u32, timeout: u64) -> Result<u32> {
        let fence = self.sync(handle)?;
        BAD_FLAGS.unless(flags & !gl::SYNC_FLUSH_COMMANDS_BIT == 0)?;
        let is_first_look = !fence.has_been_looked_at();
        if fence.is_signaled() {
            return Ok(gl::ALREADY_SIGNALED);
        }
        if timeout > 0 {
            fence.wait_for_no_more();
            return Ok(gl::CONDITION_SATISFIED);
        }
        // A later flush would only cut short passes that came after the fence.
        if flags != 0 && is_first_look {
            self.device.lock()?.pipe.flush();
        }
        Ok(gl::TIMEOUT_EXPIRED)
    }

    pub(crate) fn client_wait_sync(&mut self, handle: usize, flags: u32, timeout: u64) -> u32 {
        self.wait_on_client(handle, flags, timeout).unwrap_or_else(|error| {
            self.record("glClientWaitSync", error);
            gl::WAIT_FAILED
        })
    }

    /// One stream holds the work of all contexts, so later work waits anyway.
    pub(crate) fn wait_sync(&mut self, handle: usize, flags: u32, timeout: u64) -> Result {
        self.sync(handle)?;
        BAD_FLAGS.unless(flags == 0)?;
        invalid_value("the timeout is not GL_TIMEOUT_IGNORED").unless(timeout == TIMEOUT_IGNORED)
    }

    pub(crate) fn get_synciv(
        &mut self,
        handle: usize,
        name: u32,
        capacity: i32,
        length: Out<i32>,
        out: Out<i32>,
    ) -> Result {
        let (fence, capacity): (_, usize) = (self.sync(handle)?, unsigned(capacity)?);
        let value = match name {
            gl::OBJECT_TYPE => gl::SYNC_FENCE,
            gl::SYNC_STATUS if fence.is_signaled() => gl::SIGNALED,
            gl::SYNC_STATUS => gl::UNSIGNALED,
            gl::SYNC_CONDITION => gl::SYNC_GPU_COMMANDS_COMPLETE,
            gl::SYNC_FLAGS => 0,
            _ => return Err(BAD_PARAMETER),
        };
        out.fill([value as i32].into_iter().take(capacity));
        length.set(capacity.min(1) as i32);
        Ok(())
    }
}
