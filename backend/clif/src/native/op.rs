//! Selected instructions, before they have registers.

use cranelift_codegen::ir::Block;
use iced_x86::Mnemonic;
use smallvec::SmallVec;

use super::target::Target;
use crate::dialect::Base;

/// A place in the memory that one of the function's parameters points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub offset: i32,
}

impl Address {
    /// Where one part of the row at this address is.
    pub fn part(self, part: usize, target: Target) -> Self {
        Self { offset: self.offset + part as i32 * target.vector_bytes(), ..self }
    }
}

/// Which terms of `a * b + c` are negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signs {
    pub negate_product: bool,
    pub negate_addend: bool,
}

/// An operation on vectors. Loads and stores move rows if their node is wide, and else 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// These bits in each lane. No code: its users find it in the literal pool.
    Literal(u32),
    /// What this address holds when the trace starts. No code: its users find it there.
    Memory(Address),
    /// The argument may be in memory.
    Unary(Mnemonic, Option<u8>),
    /// The second argument may be in memory.
    Binary(Mnemonic, Option<u8>),
    /// Either argument may be in memory.
    Commutative(Mnemonic),
    /// Shifts by so many bits.
    Shift(Mnemonic, u8),
    /// Rounds to the nearest binary16.
    RoundToHalf,
    /// `a * b + c`; any one argument may be in memory.
    Fma(Signs),
    /// `mask ? a : b`; `a` may be in memory. With AVX-512, `mask` is in a mask register.
    Blend,
    /// `mask ? a : b` in each bit of three vectors, any one of which may be in memory. AVX-512 only.
    BitSelect,
    /// Writes its argument.
    Store(Address),
    /// Reads an array. An argument, if there is one, adds bytes to the address.
    LoadElement(Address),
    /// Writes its first argument to an array. A second adds bytes to the address.
    StoreElement(Address),
    /// Leaves the trace if any lane of its argument is not zero, or else if none is.
    Exit { if_any: bool, target: Block },
}

impl Op {
    /// Whether it stands for a memory operand rather than for an instruction.
    pub fn is_leaf(self) -> bool {
        matches!(self, Self::Literal(_) | Self::Memory(_))
    }

    /// Its instruction, if it is one that needs no special care.
    pub fn mnemonic(self) -> Option<Mnemonic> {
        match self {
            Self::Unary(mnemonic, _) | Self::Binary(mnemonic, _) | Self::Commutative(mnemonic) => {
                Some(mnemonic)
            }
            _ => None,
        }
    }

    /// Roughly the cycles until its result can be used.
    pub fn latency(self, target: Target) -> u32 {
        use Mnemonic::*;
        match (self, self.mnemonic()) {
            (Self::Fma(_), _) => 4,
            (Self::RoundToHalf, _) => 10,
            (_, Some(Vsqrtps)) => 18,
            (_, Some(Vdivps)) => 13,
            (_, Some(Vaddps | Vsubps | Vmulps | Vpmulld | Vroundps | Vcvtdq2ps | Vcvttps2dq)) => 3,
            (_, Some(Vcmpps | Vpcmpeqd | Vpcmpgtd | Vptestmd)) if target.has_masks() => 4,
            _ => 1,
        }
    }

    /// Whether it has to run, and in program order.
    pub fn is_pinned(self) -> bool {
        match self {
            Self::Store(_) | Self::StoreElement(_) | Self::Exit { .. } => true,
            Self::LoadElement(address) => address.base == Base::Frame,
            _ => false,
        }
    }
}

/// The position of a [`Node`] in its trace.
pub type NodeId = u32;

/// An operation on whole values. Its arguments come before it.
#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub args: SmallVec<[NodeId; 3]>,
    /// Whether it runs once for each part, rather than once.
    pub wide: bool,
    /// Whether its result is in a mask register.
    pub is_mask: bool,
    pub line: u32,
}
