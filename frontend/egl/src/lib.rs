//! EGL on top of any `pipe` driver: displays, configs, contexts, X11 windows, pbuffers, images and
//! fences.
//!
//! A driver library names its device, and exports the C symbols. It can then stand in for
//! `libEGL.so.1` and `libGLESv2.so.2`, or be loaded by libglvnd as a vendor:
//!
//! ```no_run
//! # fn open_screen() -> tilepipe_egl::OpenedScreen { unimplemented!() }
//! /// Runs at the start of every exported function.
//! fn prepare() {
//!     static ONCE: std::sync::Once = std::sync::Once::new();
//!     ONCE.call_once(|| tilepipe_egl::install(tilepipe_egl::Setup::new(open_screen)));
//! }
//!
//! tilepipe_egl::export_entry_points!(prepare);
//! # fn main() {}
//! ```
//!
//! Link such a library with `-Bsymbolic`, so that it finds its own symbols and not libglvnd's, and
//! with `-z nodelete`, since drivers have threads that outlive `dlclose`.

#[doc(hidden)]
pub mod abi;
mod attributes;
mod choose;
mod config;
mod context;
mod device;
mod display;
mod error;
mod image;
mod process;
mod refused;
mod surface;
mod sync;
mod thread;

pub use abi::entry::get_proc_address;
pub use tilepipe_winsys::{OpenedScreen, Setup, install, shutdown};

/// Exports every `egl*` and `gl*` function, and libglvnd's `__egl_Main`. Each first calls
/// `$prepare`, which must [`install`] a driver if none is installed yet.
#[macro_export]
macro_rules! export_entry_points {
    ($prepare:expr) => {
        $crate::export_egl_symbols!($prepare);
        $crate::abi::export_gl_symbols!($prepare);

        #[allow(unsafe_code)]
        const _: () = {
            use $crate::abi::glvnd::{Exports, Imports};

            #[unsafe(no_mangle)]
            extern "C" fn __egl_Main(
                version: u32,
                exports: &'static Exports,
                vendor: usize,
                imports: &mut Imports,
            ) -> u32 {
                $prepare();
                $crate::abi::glvnd::glvnd_main(version, exports, vendor, imports)
            }
        };
    };
}

/// The registry's enumerants, without `EGL_`.
#[allow(dead_code, non_upper_case_globals, reason = "generated")]
mod egl {
    use std::ffi::CStr;

    pub const DONT_CARE: i32 = -1;
    pub const UNKNOWN: i32 = -1;

    include!(concat!(env!("OUT_DIR"), "/enums.rs"));
}
