//! The C boundary. It is public only for the macro that exports symbols.

pub mod entry;
pub mod glvnd;
pub(crate) mod platform;

pub use tilepipe_gles::{
    abi::{In, Out},
    export_gl_symbols,
};
