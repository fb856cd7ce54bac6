//! One decoded instruction.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Dst, Opcode, Src};

/// What kind of texture a sampler reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextureTarget {
    /// Addressed by `xy`.
    D2,
    /// Addressed by `xyz`.
    D3,
    /// Addressed by the direction `xyz`.
    Cube,
    /// Addressed by `xy`, and compared with `z`.
    Shadow2D,
}

impl TextureTarget {
    pub(crate) const ALL: [Self; 4] = [Self::D2, Self::D3, Self::Cube, Self::Shadow2D];

    /// The component of the coordinate operand that holds the depth reference, if there is one.
    pub const fn reference_axis(self) -> Option<usize> {
        match self {
            Self::D2 | Self::D3 | Self::Cube => None,
            Self::Shadow2D => Some(2),
        }
    }
}

/// An operation and its operands. All sources are read before the destination is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// The operation.
    pub opcode: Opcode,
    /// Clamps a float result to [0, 1].
    pub saturate: bool,
    /// Forbids rewrites that change this instruction's rounding.
    pub precise: bool,
    /// Where the result goes, if the opcode has one.
    pub dst: Option<Dst>,
    /// The operands.
    pub src: SmallVec<[Src; 3]>,
    /// For `CAL`, which subroutine, counting `BGNSUB`s from 0. Otherwise 0.
    pub callee: u32,
    /// The GLSL line that it came from, or 0.
    pub line: u32,
}

impl Instruction {
    /// An instruction with no modifier and no line.
    pub fn new(opcode: Opcode, dst: Option<Dst>, src: &[Src]) -> Self {
        Self { opcode, saturate: false, precise: false, dst, src: src.into(), callee: 0, line: 0 }
    }
}
