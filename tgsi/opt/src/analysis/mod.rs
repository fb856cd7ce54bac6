//! What passes need to know about a program.

mod constants;
mod divergence;
mod instructions;
mod range;
mod slice;
mod uniform;

pub use constants::{Constants, Known};
pub use divergence::{Divergence, Parting};
pub use instructions::Instructions;
pub use range::{is_normalising, range};
pub use slice::Dependences;
pub use uniform::Uniformity;
