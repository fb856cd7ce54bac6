//! Generated programs through every executor.
//!
//! A seed gives a [`Case`]: a GLSL program, the same program in other words, a scene and settings
//! for the devices. [`Case::run`] draws it in each way, and compares the pictures.
//! `docs/fuzzing.md` says what is compared with what.
//!
//! ```
//! use tilepipe_check::Backends;
//! use tilepipe_fuzz::{Case, Language};
//!
//! let case = Case::new(1).in_language(Language::Es100);
//! assert!(case.sources().fragment.contains("gl_FragColor"));
//! if let Err(finding) = case.run(&Backends::default(), None) {
//!     panic!("{finding}");
//! }
//! ```

mod case;
mod dice;
mod execute;
mod finding;
mod llvmpipe;
mod program;
mod scene;
mod settings;

pub use case::Case;
pub use finding::{Executor, Finding, Problem, Subject};
pub use llvmpipe::{Llvmpipe, LlvmpipeError};
pub use program::{Language, Sources};
