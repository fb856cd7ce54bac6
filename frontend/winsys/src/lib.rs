//! What EGL and GLX have in common: the process's one driver, each thread's current context,
//! surfaces and the X11 windows that show them, and what a program is told when it asks for more
//! than we have.
//!
//! A driver library needs only [`Setup`], [`install`] and [`shutdown`], which `tilepipe-egl` passes
//! on.

mod context;
mod driver;
mod fork;
mod hooks;
mod lack;
mod request;
mod rule;
mod surface;
mod thread;
pub mod x11;

pub use context::{Busy, Context, flush_current, unbind, vendor_gl_address};
pub use driver::{OpenedScreen, Setup, caps, device, device_if_open, install, shutdown};
pub use fork::{Inherited, ProcessWide};
pub use hooks::ThreadExit;
pub use lack::Lack;
pub use request::{Api, Refusal, Request};
pub use rule::Rule;
pub use surface::Surface;
pub use thread::enter;
