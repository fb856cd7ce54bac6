//! Runs piglit's `.shader_test`, `.vert` and `.frag` files and dEQP's `.test` files through the
//! entry points of OpenGL ES and OpenGL. `docs/testing.md` describes the formats.
//!
//! ```
//! use tilepipe_gles::{Device, DeviceOptions};
//! use tilepipe_runner::{Outcome, run_shader_test};
//!
//! let device = Device::new(&tilepipe_reference::Reference, DeviceOptions::default())?;
//! let test = "[require]
//! GLSL >= 1.10
//! SIZE 2 2
//! [fragment shader]
//! void main() { gl_FragColor = vec4(0, 1, 0, 1); }
//! [test]
//! draw rect -1 -1 2 2
//! probe all rgb 0 1 0";
//! assert_eq!(run_shader_test(test, &device), Outcome::Pass);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For many files, [`find_cases`] lists the cases, a [`Pool`] hands them to processes that call
//! [`serve`], and a [`Report`] gathers the results.

mod case;
mod child;
mod context;
mod deqp;
mod junit;
mod outcome;
mod piglit;
mod pool;
mod report;
mod value;

pub use case::{Case, FindError, Loader, find_cases};
pub use child::{Child, Ended};
pub use outcome::{Outcome, Record};
pub use piglit::run_shader_test;
pub use pool::{Pool, in_parallel, serve};
pub use report::Report;
