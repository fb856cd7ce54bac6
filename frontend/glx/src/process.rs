//! What the whole process shares: displays, contexts and drawables.
//!
//! A thread that has locked its Xlib connection may call GLX. So nothing calls Xlib while it holds
//! this lock.

use std::{
    collections::BTreeMap,
    mem,
    sync::{Arc, MutexGuard},
};

use tilepipe_gles::Device;
use tilepipe_winsys::{Inherited, ProcessWide, x11::XlibDisplay};

use crate::{
    context::Context,
    display::Objects,
    error::{Error, Result},
    thread,
};

pub(crate) struct Process {
    pub displays: BTreeMap<XlibDisplay, Objects>,
    /// By handle. Programs use a context with other connections than the one that made it.
    pub contexts: BTreeMap<usize, Arc<Context>>,
}

impl Process {
    pub fn lock() -> MutexGuard<'static, Self> {
        static PROCESS: ProcessWide<Process> =
            ProcessWide::new(Process { displays: BTreeMap::new(), contexts: BTreeMap::new() });
        PROCESS.lock()
    }
}

impl Inherited for Process {
    fn forget_parent(&mut self) {
        mem::forget(mem::take(&mut self.contexts));
        self.displays.values_mut().for_each(Objects::forget_parent);
        thread::with(|thread| mem::forget(thread.current.take()));
    }
}

/// The device, which is opened on first use.
pub(crate) fn device() -> Result<Arc<Device>> {
    tilepipe_winsys::device().ok_or(Error::BadAlloc)
}
