//! The driver that the whole process draws with.

use std::{
    error::Error as StdError,
    mem,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use tilepipe_gles::{Device, DeviceOptions, abi::warn};
use tilepipe_pipe::{Caps, Screen};

use crate::{
    context,
    fork::{self, Inherited},
    thread,
};

/// A device, or why there is none.
pub type OpenedScreen = Result<Box<dyn Screen>, Box<dyn StdError + Send + Sync>>;

/// The driver behind every display.
pub struct Setup {
    open: Box<dyn Fn() -> OpenedScreen + Send + Sync>,
    /// The state tracker's options.
    pub options: DeviceOptions,
    /// Tells what the driver will have at least, without opening it. Toolkits look at GLX's configs
    /// in every process, and most of those never draw.
    pub preview: Option<fn() -> Caps>,
}

impl Setup {
    /// `open` is called at the first `eglInitialize` or the first use of GLX, and again in a forked
    /// child that draws.
    pub fn new(open: impl Fn() -> OpenedScreen + Send + Sync + 'static) -> Self {
        Self { open: Box::new(open), options: DeviceOptions::default(), preview: None }
    }

    fn open(&self) -> Result<Driver, Box<dyn StdError + Send + Sync>> {
        let screen = (self.open)()?;
        let device = Device::new(&*screen, self.options.clone())?;
        Ok(Driver::Open { device, _screen: screen })
    }
}

pub(crate) enum Driver {
    Unopened,
    Open { device: Arc<Device>, _screen: Box<dyn Screen> },
    Closed,
}

static SETUP: OnceLock<Setup> = OnceLock::new();

impl Driver {
    /// No other lock of the process is taken after this one.
    pub fn lock() -> MutexGuard<'static, Self> {
        static DRIVER: Mutex<Driver> = Mutex::new(Driver::Unopened);
        DRIVER.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn device(&self) -> Option<Arc<Device>> {
        match self {
            Self::Open { device, .. } => Some(device.clone()),
            Self::Unopened | Self::Closed => None,
        }
    }
}

impl Inherited for Driver {
    fn forget_parent(&mut self) {
        mem::forget(mem::replace(self, Self::Unopened));
        context::forget_current();
    }
}

/// Chooses the driver. Only the first call counts.
pub fn install(setup: Setup) {
    if SETUP.set(setup).is_ok() {
        fork::watch();
    }
}

/// The device, which is opened on first use. If that fails, the reason has been printed.
pub fn device() -> Option<Arc<Device>> {
    let mut driver = Driver::lock();
    if let (Driver::Unopened, Some(setup)) = (&*driver, SETUP.get()) {
        *driver = setup.open().unwrap_or_else(|error| {
            warn(format_args!("error: {error}"));
            Driver::Closed
        });
    }
    driver.device()
}

/// What the driver has. This opens it only if there is no [`Setup::preview`].
pub fn caps() -> Option<Caps> {
    let preview = SETUP.get()?.preview;
    preview.map(|preview| preview()).or_else(|| Some(device()?.caps()))
}

/// The device, for a command that is no reason to open it.
pub fn device_if_open() -> Option<Arc<Device>> {
    Driver::lock().device()
}

/// Finishes all work, then drops the driver's context and its screen, if this process opened them.
///
/// It does nothing on a thread that is in the middle of a command, as when a signal handler exits.
pub fn shutdown() {
    if thread::is_in_command() || tilepipe_gles::is_in_command() {
        return;
    }
    let driver = mem::replace(&mut *Driver::lock(), Driver::Closed);
    if let Driver::Open { device, .. } = &driver {
        device.explain_missing_frames();
        device.shutdown();
    }
}
