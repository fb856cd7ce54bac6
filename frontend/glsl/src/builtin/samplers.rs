//! The table of sampler types. A new type is a row here, and rows for its functions in
//! [`texture`](super::texture).

use std::fmt;

use tilepipe_ir::{Stage, TextureTarget};

use super::Offered::{self, Always, Desktop, Either, With};
use crate::Extension;
use crate::preprocess::Dialect;
use crate::types::Precision::{self, Low};
use crate::types::Scalar::{self, Float};

pub(super) const VOLUMES: Offered = Either(&Desktop, &With(Extension::Texture3D));

/// How a coordinate in the source becomes one of the target's.
#[derive(Clone, Copy)]
pub enum Addressing {
    Direct,
    /// The texture has one row, so a zero goes after the first component.
    FirstRow,
}
use Addressing::{Direct, FirstRow};

/// One row of the table.
pub struct SamplerType {
    name: &'static str,
    target: TextureTarget,
    /// The components of a coordinate, with the reference depth and without a divisor.
    pub coordinates: u8,
    pub addressing: Addressing,
    /// The type of a sample's components.
    pub texel: Scalar,
    /// What GLSL ES assumes until a `precision` statement says otherwise.
    pub default_precision: Option<Precision>,
    offered: Offered,
}

macro_rules! sampler_types {
    ($($kind:ident: $name:literal, $target:ident, $coordinates:literal, $addressing:ident,
        $texel:ident, $precision:expr, $offered:expr;)*) => {
        /// A sampler type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum SamplerKind {
            $(#[doc = concat!("`", $name, "`.")] $kind,)*
        }

        impl SamplerKind {
            pub(crate) const ALL: &[Self] = &[$(Self::$kind),*];

            pub(crate) const fn row(self) -> SamplerType {
                match self {
                    $(Self::$kind => SamplerType {
                        name: $name,
                        target: TextureTarget::$target,
                        coordinates: $coordinates,
                        addressing: $addressing,
                        texel: $texel,
                        default_precision: $precision,
                        offered: $offered,
                    },)*
                }
            }
        }
    };
}

sampler_types! {
    D1:       "sampler1D",       D2,       1, FirstRow, Float, None,      Desktop;
    D2:       "sampler2D",       D2,       2, Direct,   Float, Some(Low), Always;
    D3:       "sampler3D",       D3,       3, Direct,   Float, Some(Low), VOLUMES;
    Cube:     "samplerCube",     Cube,     3, Direct,   Float, Some(Low), Always;
    Shadow1D: "sampler1DShadow", Shadow2D, 3, FirstRow, Float, None,      Desktop;
    Shadow2D: "sampler2DShadow", Shadow2D, 3, Direct,   Float, None,      Desktop;
}

impl SamplerKind {
    /// The kind of texture that it reads. That of a 1D sampler is 2D, with one row.
    pub const fn target(self) -> TextureTarget {
        self.row().target
    }

    /// The sampler type that `word` names in `dialect`.
    pub(crate) fn named(word: &str, dialect: &Dialect) -> Option<Self> {
        let kind = *Self::ALL.iter().find(|kind| kind.row().name == word)?;
        // All stages have the same types.
        kind.row().offered.to(Stage::Fragment, dialect).then_some(kind)
    }
}

impl fmt::Display for SamplerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row().name)
    }
}
