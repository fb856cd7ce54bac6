//! GLX 1.4 on top of any `pipe` driver: visuals, configs, contexts, windows, pixmaps and pbuffers.
//!
//! All rendering is direct, and no GLX request reaches the X server. The driver is the one that
//! `tilepipe-egl` has: a library installs it once, and exports both sets of symbols. It can then be
//! loaded by libglvnd as a vendor, or stand in for `libGL.so.1`:
//!
//! ```no_run
//! # fn prepare() {}
//! tilepipe_glx::export_entry_points!(prepare);
//! # fn main() {}
//! ```

#[doc(hidden)]
pub mod abi;
mod choose;
mod config;
mod context;
mod current;
mod display;
mod drawable;
mod error;
mod font;
mod process;
mod screen;
mod strings;
mod swap;
mod thread;

pub use abi::entry::get_proc_address;

/// Exports every `glX*` function, and libglvnd's `__glx_Main`. Each first calls `$prepare`, which
/// must install a driver if none is installed yet.
#[macro_export]
macro_rules! export_entry_points {
    ($prepare:expr) => {
        $crate::export_glX_symbols!($prepare);

        #[allow(unsafe_code)]
        const _: () = {
            use $crate::abi::glvnd::{Exports, Imports};

            #[unsafe(no_mangle)]
            extern "C" fn __glx_Main(
                version: u32,
                exports: &'static Exports,
                _vendor: usize,
                imports: &mut Imports,
            ) -> i32 {
                $prepare();
                $crate::abi::glvnd::glvnd_main(version, exports, imports)
            }
        };
    };
}

/// The registry's enumerants, without `GLX_`.
#[allow(dead_code, non_upper_case_globals, reason = "generated")]
mod glx {
    use std::ffi::CStr;

    pub const DONT_CARE: i32 = -1;
    /// What X11 calls these.
    pub const SUCCESS: i32 = 0;
    pub const END_OF_LIST: i32 = 0;

    include!(concat!(env!("OUT_DIR"), "/enums.rs"));
}
