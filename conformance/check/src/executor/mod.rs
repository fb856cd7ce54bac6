//! Three ways to run one invocation of a shader.

mod gp4;
mod interpreter;
mod jit;

use tilepipe_ir::{ValidShader, Vec4, math};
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
    /// The bound range of each uniform buffer.
    pub buffers: &'a [&'a [u8]],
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

fn is_nan(bits: u32) -> bool {
    f32::from_bits(bits).is_nan()
}

/// Whether a value is the interpreter's. That computes just one NaN, for which any may stand; other
/// such bits are those of an integer or a copy.
pub fn same(right: u32, other: u32) -> bool {
    right == other || right << 1 == math::NAN_BITS << 1 && is_nan(other)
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
        components.map(|(out, c)| (out, c, [ours[out][c], theirs[out][c]])).find(
            |&(out, _, [a, b])| a != b && (shader.outputs[out].raw || !is_nan(a) || !is_nan(b)),
        )
    }

    pub fn agrees_with(&self, other: &Self, shader: &ValidShader) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && self.first_difference(other, shader).is_none()
    }
}

impl Job<'_> {
    /// A word of the uniform buffer in a slot; zero unless it is wholly inside the range.
    fn buffer_word(&self, slot: usize, word: usize) -> u32 {
        let words = self.buffers.get(slot).map_or(&[][..], |bytes| bytes.as_chunks().0);
        words.get(word).copied().map_or(0, u32::from_le_bytes)
    }

    /// The lanes of the first quad that run.
    fn mask(&self) -> u8 {
        if self.shader.needs_quads() { 0xf } else { 1 << self.invocation.lane() }
    }
}
