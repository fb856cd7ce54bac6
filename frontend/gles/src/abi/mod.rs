//! The C boundary. It is public only for `tilepipe-egl` and for the macro that exports symbols.

pub mod entry;
mod pointer;

pub use entry::flush_current_vertices;
pub(crate) use pointer::Copied;
pub use pointer::{In, Out};

pub use crate::error::warn;

/// `GLDEBUGPROC`: source, type, id, severity, length, message and the application's own pointer.
pub type DebugCallback = extern "C" fn(u32, u32, u32, u32, i32, *const u8, In<u8>);
