//! The one table of texture targets, and the type of a sampler.

use crate::Opcode;

/// One row of the table of targets.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TargetInfo {
    /// The name in TGSI text.
    pub name: &'static str,
    /// How many components of the coordinate operand, from `x` on, say where to sample. Each has a
    /// gradient.
    pub axes: usize,
    /// Whether those are a direction, which takes no offset and names no texel.
    pub is_cube: bool,
    /// The component of the coordinate operand that holds an array's layer, if there is one.
    pub layer: Option<usize>,
    /// The component of the coordinate operand that holds the depth reference, if there is one.
    pub reference: Option<usize>,
}

macro_rules! targets {
    ($($variant:ident $name:literal, $axes:literal, $is_cube:literal, $layer:expr, $reference:expr, $meaning:literal;)*) => {
        /// What kind of texture a sampler reads.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TextureTarget {
            $(#[doc = $meaning] $variant,)*
        }

        impl TextureTarget {
            /// Every target, indexed by its number in a token stream.
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            /// This target's row of the table.
            pub const fn info(self) -> &'static TargetInfo {
                const TABLE: &[TargetInfo] = &[$(TargetInfo {
                    name: $name,
                    axes: $axes,
                    is_cube: $is_cube,
                    layer: $layer,
                    reference: $reference,
                },)*];
                &TABLE[self as usize]
            }
        }
    };
}

// Captures store these numbers, so new targets go at the end.
targets! {
    D2 "2D", 2, false, None, None, "Addressed by `xy`.";
    D3 "3D", 3, false, None, None, "Addressed by `xyz`.";
    Cube "CUBE", 3, true, None, None, "Addressed by the direction `xyz`.";
    Shadow2D "SHADOW2D", 2, false, None, Some(2), "Addressed by `xy`, and compared with `z`.";
    D2Array "2D_ARRAY", 2, false, Some(2), None, "Addressed by `xy` in layer `z`.";
    Shadow2DArray "SHADOW2D_ARRAY", 2, false, Some(2), Some(3), "`2D_ARRAY`, compared with `w`.";
    ShadowCube "SHADOWCUBE", 3, true, None, Some(3), "`CUBE`, compared with `w`.";
}

impl TextureTarget {
    /// How many components of the coordinate operand are read, with the layer and the reference.
    pub const fn coordinates(self) -> usize {
        match (self.info().reference, self.info().layer) {
            (Some(last), _) | (None, Some(last)) => last + 1,
            (None, None) => self.info().axes,
        }
    }

    /// The row's [`reference`](TargetInfo::reference).
    pub const fn reference_axis(self) -> Option<usize> {
        self.info().reference
    }

    /// Whether a texture instruction with this opcode may read it.
    pub const fn takes(self, opcode: Opcode) -> bool {
        let (info, w_is_free) = (self.info(), self.coordinates() < 4);
        match opcode {
            Opcode::Txb | Opcode::Txl => w_is_free,
            Opcode::Txb2 => !w_is_free,
            Opcode::Txp => w_is_free && info.layer.is_none(),
            Opcode::Txf => !info.is_cube && info.reference.is_none(),
            _ => true,
        }
    }

    /// How many components of an instruction's offset may be other than zero.
    pub const fn offset_axes(self) -> usize {
        if self.info().is_cube { 0 } else { self.info().axes }
    }
}

/// What the components of a sample are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ReturnType {
    /// Floats.
    #[default]
    Float,
    /// Signed integers.
    Signed,
    /// Unsigned integers.
    Unsigned,
}

impl ReturnType {
    /// Every type, indexed by its number in a token stream.
    pub const ALL: [Self; 3] = [Self::Float, Self::Signed, Self::Unsigned];

    /// The name in TGSI text.
    pub const fn name(self) -> &'static str {
        ["FLOAT", "SINT", "UINT"][self as usize]
    }
}

/// The declaration of one `SAMP` register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerType {
    /// What it reads.
    pub target: TextureTarget,
    /// What it gives. A shadow target gives floats.
    pub returns: ReturnType,
}

impl SamplerType {
    /// A sampler that gives floats.
    pub const fn float(target: TextureTarget) -> Self {
        Self { target, returns: ReturnType::Float }
    }
}
