//! Operands: register files, swizzles and write masks.

use std::ops::{BitAnd, BitOr, Neg};

/// A file of four-component registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum File {
    /// `IN`: read-only attributes or varyings.
    Input,
    /// `OUT`: write-only results, which start as zero.
    Output,
    /// `TEMP`: variables, which start as zero.
    Temp,
    /// `CONST`: the uniforms and the uniform buffers, shared by both stages of a program.
    Const,
    /// `IMM`: literals.
    Imm,
    /// `ADDR`: integer offsets for indirect addressing.
    Addr,
    /// `SAMP`: samplers, shared by both stages of a program.
    Sampler,
    /// `SV`: system values.
    SystemValue,
}

impl File {
    /// Every file, indexed by its number in a token stream.
    pub const ALL: [Self; 8] = [
        Self::Input,
        Self::Output,
        Self::Temp,
        Self::Const,
        Self::Imm,
        Self::Addr,
        Self::Sampler,
        Self::SystemValue,
    ];

    /// How many registers a shader may declare.
    pub const fn limit(self) -> usize {
        match self {
            Self::Temp | Self::Imm => 1 << 20,
            Self::Const | Self::Addr => 1 << 16,
            Self::Output => 1 << 12,
            Self::Input => 1 << 8,
            Self::Sampler | Self::SystemValue => 32,
        }
    }
}

/// For each component of a source, the component of the register (0 to 3) that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle(pub [u8; 4]);

impl Swizzle {
    /// The identity.
    pub const XYZW: Self = Self([0, 1, 2, 3]);

    /// Reads one component four times.
    pub const fn splat(component: u8) -> Self {
        Self([component; 4])
    }

    /// The swizzle that applies `self` first and `outer` to the result.
    pub fn then(self, outer: Self) -> Self {
        Self(outer.0.map(|component| self.0[usize::from(component)]))
    }
}

/// A set of components; bit 0 is `x`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WriteMask(pub u8);

impl WriteMask {
    /// No component.
    pub const NONE: Self = Self(0);
    /// The first component.
    pub const X: Self = Self(1);
    /// All four components.
    pub const XYZW: Self = Self(0xf);

    /// The first `count` components.
    pub const fn first(count: usize) -> Self {
        Self((1 << count) - 1)
    }

    /// One component.
    pub const fn only(component: usize) -> Self {
        Self(1 << component)
    }

    /// Whether `component` is in the set.
    pub const fn contains(self, component: usize) -> bool {
        self.0 >> component & 1 != 0
    }

    /// The members, in ascending order.
    pub fn components(self) -> impl Iterator<Item = usize> + Clone {
        (0..4).filter(move |&component| self.contains(component))
    }
}

impl BitOr for WriteMask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for WriteMask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// A run-time offset added to a `TEMP` or `CONST` index. The sum, counted from the start of the
/// [`Array`](crate::Array) that holds the operand's own index, wraps as an `i32` and is then
/// clamped to that array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Indirect {
    /// The `ADDR` register.
    pub register: u16,
    /// Its component.
    pub component: u8,
}

/// A source operand. Modifiers act on the sign bit, and only float sources may have them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Src {
    /// The register file.
    pub file: File,
    /// For `CONST`, the first of Mesa's two indices: 0 for the constants, or a uniform buffer's
    /// slot. Otherwise 0.
    pub buffer: u8,
    /// The register within it.
    pub index: u32,
    /// An offset to `index`.
    pub indirect: Option<Indirect>,
    /// Which components are read.
    pub swizzle: Swizzle,
    /// Clears the sign, before `negate`.
    pub absolute: bool,
    /// Flips the sign.
    pub negate: bool,
}

impl Src {
    /// A whole register, unmodified.
    pub const fn new(file: File, index: u32) -> Self {
        Self {
            file,
            buffer: 0,
            index,
            indirect: None,
            swizzle: Swizzle::XYZW,
            absolute: false,
            negate: false,
        }
    }

    /// This operand with a further swizzle.
    pub fn swizzled(self, swizzle: Swizzle) -> Self {
        Self { swizzle: self.swizzle.then(swizzle), ..self }
    }

    /// This operand's absolute value.
    pub const fn abs(self) -> Self {
        Self { absolute: true, negate: false, ..self }
    }
}

impl Neg for Src {
    type Output = Self;

    fn neg(self) -> Self {
        Self { negate: !self.negate, ..self }
    }
}

/// A destination operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dst {
    /// `OUT`, `TEMP` or `ADDR`.
    pub file: File,
    /// The register within the file.
    pub index: u32,
    /// An offset to `index`.
    pub indirect: Option<Indirect>,
    /// Which components are written.
    pub mask: WriteMask,
}

impl Dst {
    /// A whole register.
    pub const fn new(file: File, index: u32) -> Self {
        Self { file, index, indirect: None, mask: WriteMask::XYZW }
    }

    /// The same register with another mask.
    pub const fn masked(self, mask: WriteMask) -> Self {
        Self { mask, ..self }
    }

    /// The same register as a source.
    pub const fn as_src(self) -> Src {
        Src { indirect: self.indirect, ..Src::new(self.file, self.index) }
    }
}
