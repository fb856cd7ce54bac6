//! One SIMD layer for the `jit` device, the simulator's datapath and its cores.
//!
//! A kernel is written once, generic over [`Lanes`], and asks that for its width. An
//! [`InstructionSet`] runs it with the lanes that suit the processor. [`kernels`] holds those that
//! both devices use.
//!
//! ```
//! use tilepipe_simd::{InstructionSet, Job, Lanes, kernel};
//!
//! struct Halve<'a>(&'a mut [f32; 32]);
//!
//! impl Job for Halve<'_> {
//!     type Output = ();
//!
//!     fn run<V: Lanes>(self) {
//!         kernel!(V, {
//!             for group in 0..32 / V::COUNT {
//!                 V::load(self.0, group).fmul(V::float(0.5)).store(self.0, group);
//!             }
//!         })
//!     }
//! }
//!
//! let mut values = [3.0; 32];
//! InstructionSet::best().run(Halve(&mut values));
//! assert_eq!(values, [1.5; 32]);
//! ```
//!
//! A kernel and everything that it calls is `#[inline(always)]`, so that it is compiled inside
//! [`kernel!`] with the right target features. A closure that uses lanes needs that attribute too.
//!
//! # Another instruction set
//!
//! Implement [`Lanes`] as `avx2.rs` does, and give it an arm in `dispatch.rs`. Kernels take 8 or
//! 16 lanes. AVX2 has 8; AVX-512 has 16, and so have the portable lanes on x86-64. So a processor
//! without AVX-512 tests both widths too.
//!
//! # Why no other crate
//!
//! The filters are exact and fast through a rounding 16-bit multiplication (`pmulhrsw`), dot
//! products of bytes, and gathers. `wide` chooses its instructions when it is compiled, not when it
//! runs. `fearless_simd` 1.4 has neither that multiplication nor gathers. `pulp` 0.22 has the
//! multiplication only on each instruction set's own type, so this layer would remain on top of it.

mod array;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod dispatch;
pub mod kernels;
mod lanes;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use array::Array;
pub use dispatch::{InstructionSet, Job, has_avx2};
pub use lanes::{BATCH_LANES, FEWEST_LANES, Lanes, MOST_LANES};
pub use portable::{Portable8, Portable16};
