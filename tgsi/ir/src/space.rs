//! The memories that a shader can index.

use std::fmt::{self, Display, Formatter};

use crate::{Array, Dst, File, Shader, Src};

/// Where a load or a store goes. Two spaces never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AddressSpace {
    /// `CONST[i]`: the uniforms that are in no buffer.
    Constants,
    /// `CONST[n][i]`: the buffer that is bound to slot `n`, counted from 1.
    UniformBuffer(u8),
    /// `TEMP[i]`: each invocation's own.
    Private,
}

impl AddressSpace {
    /// Whether it stays the same throughout a draw.
    pub const fn is_read_only(self) -> bool {
        match self {
            Self::Constants | Self::UniformBuffer(_) => true,
            Self::Private => false,
        }
    }

    /// One of its registers, as a source.
    pub const fn register(self, index: u32) -> Src {
        match self {
            Self::Constants => Src::new(File::Const, index),
            Self::UniformBuffer(buffer) => Src { buffer, ..Src::new(File::Const, index) },
            Self::Private => Src::new(File::Temp, index),
        }
    }
}

impl Display for AddressSpace {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constants => f.write_str("the constants"),
            Self::UniformBuffer(slot) => write!(f, "uniform buffer {slot}"),
            Self::Private => f.write_str("private memory"),
        }
    }
}

impl Src {
    /// The space that it reads, if its file is one that can be indexed.
    pub const fn space(self) -> Option<AddressSpace> {
        match self.file {
            File::Const if self.buffer == 0 => Some(AddressSpace::Constants),
            File::Const => Some(AddressSpace::UniformBuffer(self.buffer)),
            File::Temp => Some(AddressSpace::Private),
            File::Input | File::Output | File::Imm | File::Addr => None,
            File::Sampler | File::SystemValue => None,
        }
    }
}

impl Shader {
    /// The spaces that the code reads or writes, once for each operand.
    pub fn address_spaces(&self) -> impl Iterator<Item = AddressSpace> {
        let operands = self
            .instructions
            .iter()
            .flat_map(|code| code.src.iter().copied().chain(code.dst.map(Dst::as_src)));
        operands.filter_map(Src::space)
    }

    /// The array with this number in a space. A uniform buffer is one array, number 0.
    pub fn array(&self, space: AddressSpace, number: usize) -> Option<Array> {
        match space {
            AddressSpace::Constants => self.constant_arrays.get(number).copied(),
            AddressSpace::Private => self.temp_arrays.get(number).copied(),
            AddressSpace::UniformBuffer(slot) => {
                let &len = self.uniform_buffers.get(usize::from(slot).checked_sub(1)?)?;
                (number == 0 && len > 0).then_some(Array { first: 0, len })
            }
        }
    }

    /// The array that holds an operand's own register.
    pub(crate) fn array_around(&self, operand: Src) -> Option<Array> {
        let space = operand.space()?;
        let mut arrays = (0..).map_while(|number| self.array(space, number));
        arrays.find(|array| operand.index.wrapping_sub(array.first) < array.len)
    }
}
