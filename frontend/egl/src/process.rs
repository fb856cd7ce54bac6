//! What the whole process shares: the displays.

use std::sync::{Arc, MutexGuard};

use tilepipe_gles::Device;
use tilepipe_winsys::{Inherited, ProcessWide};

use crate::{
    display::Display,
    error::{Error, Result},
    thread,
};

pub(crate) struct Process {
    pub displays: Vec<Display>,
    last_handle: usize,
}

impl Process {
    pub fn lock() -> MutexGuard<'static, Self> {
        static PROCESS: ProcessWide<Process> =
            ProcessWide::new(Process { displays: Vec::new(), last_handle: 0x1000 });
        PROCESS.lock()
    }

    /// A handle that no object of any kind has had.
    pub fn new_handle(&mut self) -> usize {
        self.last_handle += 8;
        self.last_handle
    }
}

impl Inherited for Process {
    fn forget_parent(&mut self) {
        self.displays.iter_mut().for_each(Display::forget_objects);
        thread::forget_current();
    }
}

/// The device, which is opened on first use.
pub(crate) fn device() -> Result<Arc<Device>> {
    tilepipe_winsys::device().ok_or(Error::NotInitialized)
}
