//! TGSI to Cranelift IR to host code.
//!
//! A [`Kernel`] runs a shader over batches of [`LANES`] invocations, with one [`Row`] for each
//! component. `docs/jit.md` describes the translation and the two generators.
//!
//! ```
//! use tilepipe_clif::{Kernel, NoTextures, Options, Row, Scratch, Uniforms};
//!
//! let shader = "FRAG
//!     DCL IN[0], GENERIC[0], PERSPECTIVE
//!     DCL OUT[0].x, COLOR
//!     MUL OUT[0].x, IN[0].xxxx, IN[0].xxxx
//!     END".parse()?;
//! let kernel = Kernel::compile(&shader, &Options::default())?;
//!
//! let mut batch = vec![Row::default(); kernel.layout().rows];
//! batch[0].floats_mut().fill(3.0);
//! let mut scratch = Scratch::default();
//! kernel.bind(Uniforms::default(), &mut batch, &mut scratch, NoTextures).run(!0)?;
//!
//! let red = kernel.layout().outputs[0][0].expect("the shader writes it");
//! assert_eq!(batch[red].floats()[7], 9.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod bound;
mod dialect;
mod executable;
mod function;
mod isa;
mod kernel;
mod listing;
mod module;
mod native;
mod portable;
mod service;
mod texture;
mod translate;

pub use batch::{Input, LANES, LaneMask, Layout, Row};
pub use bound::Bound;
pub use kernel::{CompileError, Generator, Kernel, Options, Scratch, Uniforms};
pub use listing::{Listing, listing};
pub use texture::{NoTextures, Sample, Tap, Taps, Textures};
pub use translate::faults::FAULTS;
