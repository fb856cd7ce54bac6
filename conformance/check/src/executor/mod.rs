//! Three ways to run one invocation of a shader.

mod gp4;
mod interpreter;
mod jit;

use tilepipe_ir::{ValidShader, Vec4};
use tilepipe_reference::{Invocation, Surroundings};

pub use gp4::{Gp4, Issued};
pub use interpreter::{Step, interpret};
pub use jit::Jit;

/// An invocation, with all that it can read.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub shader: &'a ValidShader,
    pub invocation: &'a Invocation,
    pub constants: &'a [Vec4],
    pub surroundings: Surroundings<'a>,
}

/// How an invocation ended.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// The `OUT` registers.
    Finished(Vec<Vec4>),
    Discarded,
    NeverEnds,
}

/// Whether two components are equal, with all NaNs as one.
pub fn same(a: u32, b: u32) -> bool {
    a == b || f32::from_bits(a).is_nan() && f32::from_bits(b).is_nan()
}

impl Outcome {
    /// The first register and component in which two finished invocations differ.
    pub fn first_difference(
        &self,
        other: &Self,
        shader: &ValidShader,
    ) -> Option<(usize, usize, [u32; 2])> {
        let (Self::Finished(ours), Self::Finished(theirs)) = (self, other) else { return None };
        let ports = shader.outputs.iter().enumerate();
        let components =
            ports.flat_map(|(out, port)| port.mask.components().map(move |c| (out, c)));
        components
            .map(|(out, c)| (out, c, [ours[out][c], theirs[out][c]]))
            .find(|&(.., [a, b])| !same(a, b))
    }

    pub fn agrees_with(&self, other: &Self, shader: &ValidShader) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && self.first_difference(other, shader).is_none()
    }
}

impl Job<'_> {
    /// The lanes of the first quad that run.
    fn mask(&self) -> u8 {
        if self.shader.needs_quads() { 0xf } else { 1 << self.invocation.lane() }
    }
}
