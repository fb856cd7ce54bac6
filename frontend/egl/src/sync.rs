//! Fences, and the commands that wait.
//!
//! All contexts feed one ordered stream, so only the host ever has to wait.

use std::sync::Arc;

use tilepipe_gles::Fence;
use tilepipe_winsys::flush_current;

use crate::{
    abi::{In, Out},
    attributes::{Word, pairs},
    egl,
    error::{Error, Result},
    process::{self, Process},
    thread::Thread,
};

/// A timeout of fewer nanoseconds is a look at the fence. A longer one is waited out, whatever the
/// work takes, so that the speed of the host decides nothing.
const SHORTEST_WAIT: u64 = 100_000;

fn find(display: usize, fence: usize) -> Result<Arc<Fence>> {
    let mut process = Process::lock();
    let objects = process.objects(display).map_err(|_| Error::BadDisplay)?;
    objects.fences.get(&fence).cloned().ok_or(Error::BadParameter)
}

impl Thread {
    fn check_current_on(&self, display: usize) -> Result {
        Error::BadMatch
            .unless(self.current.as_ref().is_some_and(|current| current.display == display))
    }

    pub fn create_sync<T: Word>(
        &mut self,
        display: usize,
        kind: i32,
        attributes: In<T>,
    ) -> Result<usize> {
        let mut process = Process::lock();
        process.objects(display).map_err(|_| Error::BadDisplay)?;
        Error::BadAttribute
            .unless(kind == egl::SYNC_FENCE && pairs(attributes).next().is_none())?;
        self.check_current_on(display)?;
        flush_current();
        let fence = Fence::new(process::device()?);
        let handle = process.new_handle();
        process.objects(display)?.fences.insert(handle, Arc::new(fence));
        Ok(handle)
    }

    pub fn destroy_sync(&mut self, display: usize, fence: usize) -> Result {
        find(display, fence)?;
        Process::lock().objects(display)?.fences.remove(&fence);
        Ok(())
    }

    pub fn client_wait_sync(
        &mut self,
        display: usize,
        fence: usize,
        _flags: i32,
        timeout: u64,
    ) -> Result<i32> {
        let fence = find(display, fence)?;
        if timeout >= SHORTEST_WAIT {
            fence.wait();
        }
        Ok(if fence.is_signaled() { egl::CONDITION_SATISFIED } else { egl::TIMEOUT_EXPIRED })
    }

    pub fn wait_sync(&mut self, display: usize, fence: usize, flags: i32) -> Result {
        find(display, fence)?;
        self.check_current_on(display)?;
        Error::BadParameter.unless(flags == 0)
    }

    pub fn get_sync_attrib<T: Word>(
        &mut self,
        display: usize,
        fence: usize,
        name: i32,
        out: Out<T>,
    ) -> Result {
        let fence = find(display, fence)?;
        let value = match name {
            egl::SYNC_TYPE => egl::SYNC_FENCE,
            egl::SYNC_CONDITION => egl::SYNC_PRIOR_COMMANDS_COMPLETE,
            egl::SYNC_STATUS if fence.is_signaled() => egl::SIGNALED,
            egl::SYNC_STATUS => egl::UNSIGNALED,
            _ => return Err(Error::BadAttribute),
        };
        Error::BadParameter.unless(!out.is_null()).map(|()| out.set(T::widen(value)))
    }

    pub fn wait_client(&mut self) -> Result {
        if self.current.is_some() {
            flush_current();
            process::device()?.finish();
        }
        Ok(())
    }

    pub fn wait_gl(&mut self) -> Result {
        self.wait_client()
    }

    /// Nothing native draws into our surfaces.
    pub fn wait_native(&mut self, engine: i32) -> Result {
        Error::BadParameter.unless(engine == egl::CORE_NATIVE_ENGINE || self.current.is_none())
    }
}
