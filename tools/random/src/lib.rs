//! Seeded random TGSI shaders and operands, for the property tests of the optimiser and both back
//! ends.
//!
//! Every shader ends, and reads `GENERIC[0]` to `GENERIC[2]` and `CONST[0]` to `CONST[4]`. A vertex
//! shader writes what a fragment shader reads. It may read system values too. Its third output is
//! raw, and has to match in every bit; in the others, any NaN stands for another.
//!
//! ```
//! use tilepipe_ir::Stage;
//! use tilepipe_random::{Flavour, shader};
//!
//! let [first, again, other] = [7, 7, 8].map(|seed| shader(seed, Stage::Fragment, Flavour::Any));
//! assert!(first == again && first != other);
//! ```
#![forbid(unsafe_code)]

mod idioms;
mod mixed;
mod samples;
mod texels;
mod values;
mod writer;

pub use mixed::{with_halves, with_uniform_buffer};
pub use texels::texel;
pub use values::{FLOATS, INTEGERS, Operands};
pub use writer::shader;

/// What a shader is made of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    /// Every opcode, with branches, loops, subroutines, arrays, textures and discards.
    Any,
    /// The same, and the first output is invariant.
    Invariant,
    /// A few sums and products of small numbers, so that no order of them rounds.
    WholeNumbers,
}
