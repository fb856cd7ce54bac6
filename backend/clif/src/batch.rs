//! The data that a kernel works on: rows of lanes, and what each row of a batch holds.

use bytemuck::{Pod, Zeroable};

/// How many invocations a batch holds.
pub const LANES: usize = 32;

/// A set of lanes; bit `i` stands for lane `i`.
pub type LaneMask = u32;

/// Each lane's bit. A table, since older vector units cannot shift each lane by its own count.
const LANE_BITS: [LaneMask; LANES] = {
    let (mut bits, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// One 32-bit component of every lane of a batch.
///
/// Where quads matter, lanes `4q..4q + 4` are the pixels (x, y), (x + 1, y), (x, y + 1) and
/// (x + 1, y + 1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [u32; LANES]);

impl Row {
    /// The lanes, read as floats.
    #[inline]
    pub fn floats(&self) -> &[f32; LANES] {
        bytemuck::cast_ref(&self.0)
    }

    /// The lanes, to be written as floats.
    #[inline]
    pub fn floats_mut(&mut self) -> &mut [f32; LANES] {
        bytemuck::cast_mut(&mut self.0)
    }

    /// All ones in the lanes of `mask`, and zero in the others.
    #[inline(always)]
    pub(crate) fn from_mask(mask: LaneMask) -> Self {
        Self(LANE_BITS.map(|bit| if mask & bit == 0 { 0 } else { !0 }))
    }

    /// The inverse of [`Row::from_mask`].
    #[inline(always)]
    pub(crate) fn to_mask(self) -> LaneMask {
        self.0.iter().zip(LANE_BITS).fold(0, |mask, (lane, bit)| mask | lane & bit)
    }
}

/// What the caller puts in an input row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    /// A component of `IN[register]`.
    Register {
        /// The index into the shader's `inputs`.
        register: u32,
        /// 0 to 3.
        component: u8,
    },
    /// A component of the colour, as a float or an integer, in the target that `OUT[register]` is bound to.
    Framebuffer {
        /// The index into the shader's `outputs`.
        register: u32,
        /// 0 to 3.
        component: u8,
    },
    /// The index of the vertex.
    VertexId,
    /// The number of the instance, which may differ from lane to lane.
    InstanceId,
}

/// The rows of one batch, and what else the caller has to know about a kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// How many rows a batch has; at least one.
    pub rows: usize,
    /// What the first rows hold, in ascending order. Only components that are read have a row,
    /// and the kernel leaves these rows as they are.
    pub inputs: Vec<Input>,
    /// The row that holds each component of each `OUT` register after the run; `None` where the
    /// component is always zero. Equal components share a row, which may be an input's.
    pub outputs: Vec<[Option<usize>; 4]>,
    /// Whether the kernel may discard lanes.
    pub discards: bool,
    /// Whether it takes derivatives itself, so that lanes have to come in whole quads.
    pub derivatives: bool,
    /// The samplers that it reads at an implicit level of detail. Lanes have to come in whole
    /// quads if the state of one of these makes the level matter.
    pub implicit_lod_samplers: Vec<u32>,
    /// How many registers [`Kernel::prepare`](crate::Kernel::prepare) writes. If none, it need
    /// not be called.
    pub derived: usize,
}
