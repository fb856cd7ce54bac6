//! What the whole process shares: the installed driver, and the displays.

use std::{
    cell::Cell,
    error::Error as StdError,
    mem::{self, ManuallyDrop},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use tilepipe_gles::{Device, DeviceOptions, abi::warn};
use tilepipe_pipe::Screen;

use crate::{
    abi::hooks,
    display::Display,
    error::{Error, Result},
    thread,
};

/// A device, or why there is none.
pub type OpenedScreen = std::result::Result<Box<dyn Screen>, Box<dyn StdError + Send + Sync>>;

/// The driver behind every display.
pub struct Setup {
    open: Box<dyn Fn() -> OpenedScreen + Send + Sync>,
    /// The state tracker's options.
    pub options: DeviceOptions,
}

impl Setup {
    /// `open` is called at the first `eglInitialize`, and again in a forked child that draws.
    pub fn new(open: impl Fn() -> OpenedScreen + Send + Sync + 'static) -> Self {
        Self { open: Box::new(open), options: DeviceOptions::default() }
    }

    fn open(&self) -> std::result::Result<Driver, Box<dyn StdError + Send + Sync>> {
        let screen = (self.open)()?;
        let device = Device::new(&*screen, self.options.clone())?;
        Ok(Driver::Open { device, _screen: screen })
    }
}

static SETUP: OnceLock<Setup> = OnceLock::new();

/// Chooses the driver. Only the first call counts.
pub fn install(setup: Setup) {
    if SETUP.set(setup).is_ok() {
        hooks::around_fork(before_fork, after_fork_in_parent, after_fork_in_child);
    }
}

/// Finishes all work, then drops the driver's context and its screen, if this process opened them.
///
/// It does nothing on a thread that is in the middle of a command, as when a signal handler exits.
pub fn shutdown() {
    if thread::is_in_command() || tilepipe_gles::is_in_command() {
        return;
    }
    let driver = mem::replace(&mut Process::lock().driver, Driver::Closed);
    if let Driver::Open { device, .. } = &driver {
        device.explain_missing_frames();
        device.shutdown();
    }
}

enum Driver {
    Unopened,
    Open { device: Arc<Device>, _screen: Box<dyn Screen> },
    Closed,
}

pub(crate) struct Process {
    driver: Driver,
    pub displays: Vec<Display>,
    last_handle: usize,
}

/// The standard library's lock, which unlike `parking_lot`'s keeps no queue of other threads that
/// a forked child would have to wake.
static PROCESS: Mutex<Process> =
    Mutex::new(Process { driver: Driver::Unopened, displays: Vec::new(), last_handle: 0x1000 });

impl Process {
    pub fn lock() -> MutexGuard<'static, Self> {
        PROCESS.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A handle that no object of any kind has had.
    pub fn new_handle(&mut self) -> usize {
        self.last_handle += 8;
        self.last_handle
    }

    /// The device, which is opened on first use.
    pub fn device(&mut self) -> Result<Arc<Device>> {
        if let (Driver::Unopened, Some(setup)) = (&self.driver, SETUP.get()) {
            self.driver = setup.open().unwrap_or_else(|error| {
                warn(format_args!("error: {error}"));
                Driver::Closed
            });
        }
        match &self.driver {
            Driver::Open { device, .. } => Ok(device.clone()),
            _ => Err(Error::NotInitialized),
        }
    }
}

thread_local! {
    /// Held across `fork`, so that the child finds the state whole.
    static FORK_GUARD: Cell<ManuallyDrop<Option<MutexGuard<'static, Process>>>> =
        const { Cell::new(ManuallyDrop::new(None)) };
}

fn take_fork_guard() -> Option<MutexGuard<'static, Process>> {
    ManuallyDrop::into_inner(FORK_GUARD.take())
}

extern "C" fn before_fork() {
    // A driver that starts a program while it opens has the lock already.
    FORK_GUARD.set(ManuallyDrop::new((!thread::is_in_command()).then(Process::lock)));
}

extern "C" fn after_fork_in_parent() {
    take_fork_guard();
}

/// The driver's threads are gone, and its files and sockets are the parent's. So the child keeps
/// its displays, and forgets everything else without running a single destructor.
extern "C" fn after_fork_in_child() {
    if let Some(mut process) = take_fork_guard() {
        mem::forget(mem::replace(&mut process.driver, Driver::Unopened));
        process.displays.iter_mut().for_each(Display::forget_objects);
        thread::forget_current();
    }
}
