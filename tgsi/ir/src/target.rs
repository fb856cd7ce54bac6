//! The one table of texture targets.

/// One row of the table of targets.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TargetInfo {
    /// The name in TGSI text.
    pub name: &'static str,
    /// How many components of the coordinate operand, from `x` on, say where to sample. Each has a
    /// gradient.
    pub axes: usize,
    /// The component of the coordinate operand that holds the depth reference, if there is one.
    pub reference: Option<usize>,
}

macro_rules! targets {
    ($($variant:ident $name:literal, $axes:literal, $reference:expr, $meaning:literal;)*) => {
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
                const TABLE: &[TargetInfo] =
                    &[$(TargetInfo { name: $name, axes: $axes, reference: $reference },)*];
                &TABLE[self as usize]
            }
        }

        $(const _: () = assert!(
            TextureTarget::$variant.coordinates() <= 3,
            "`TXP`, `TXB` and `TXL` keep their own operand in `w`, so the validator, the SSA form \
             and the back ends have room for three coordinates",
        );)*
    };
}

// Captures store these numbers, so new targets go at the end.
targets! {
    D2 "2D", 2, None, "Addressed by `xy`.";
    D3 "3D", 3, None, "Addressed by `xyz`.";
    Cube "CUBE", 3, None, "Addressed by the direction `xyz`.";
    Shadow2D "SHADOW2D", 2, Some(2), "Addressed by `xy`, and compared with `z`.";
}

impl TextureTarget {
    /// How many components of the coordinate operand are read, the depth reference included.
    pub const fn coordinates(self) -> usize {
        match self.reference_axis() {
            Some(axis) => axis + 1,
            None => self.info().axes,
        }
    }

    /// The row's [`reference`](TargetInfo::reference).
    pub const fn reference_axis(self) -> Option<usize> {
        self.info().reference
    }
}
