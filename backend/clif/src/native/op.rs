//! Selected instructions, before they have registers.

use cranelift_codegen::ir::Block;
use iced_x86::{Code, Mnemonic};
use smallvec::SmallVec;

use crate::dialect::{Base, ROW_BYTES};

/// The size of a register.
pub const VECTOR_BYTES: i32 = 32;

/// How many registers a wide value fills.
pub const PARTS: usize = (ROW_BYTES / VECTOR_BYTES) as usize;

/// A place in the memory that one of the function's parameters points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub offset: i32,
}

impl Address {
    /// Where one part of the row at this address is.
    pub fn part(self, part: usize) -> Self {
        Self { offset: self.offset + part as i32 * VECTOR_BYTES, ..self }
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
    Unary(Code, Option<u8>),
    /// The second argument may be in memory.
    Binary(Code, Option<u8>),
    /// Either argument may be in memory.
    Commutative(Code),
    /// Shifts by so many bits.
    Shift(Code, u8),
    /// Rounds to the nearest binary16.
    RoundToHalf,
    /// `a * b + c`; any one argument may be in memory.
    Fma(Signs),
    /// `mask ? a : b`; `a` may be in memory.
    Blend,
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

    /// Roughly the cycles until its result can be used.
    pub fn latency(self) -> u32 {
        use Mnemonic::*;
        match self {
            Self::Fma(_) => 4,
            Self::RoundToHalf => 10,
            Self::Unary(code, _) | Self::Binary(code, _) | Self::Commutative(code) => {
                match code.mnemonic() {
                    Vsqrtps => 18,
                    Vdivps => 13,
                    Vaddps | Vsubps | Vmulps | Vpmulld | Vroundps | Vcvtdq2ps | Vcvttps2dq => 3,
                    _ => 1,
                }
            }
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
    pub line: u32,
}
