//! The C boundary. It is public only for the macro that exports symbols.

pub mod entry;
pub mod glvnd;
mod memory;

pub use memory::VisualInfo;
pub(crate) use memory::{handle_list, pairs};
pub use tilepipe_gles::abi::{In, Out};
