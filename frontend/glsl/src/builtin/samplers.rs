//! The table of sampler types. A new type is a row here, and rows for its functions in
//! [`texture`](super::texture).

use std::fmt;

use tilepipe_ir::{ReturnType, SamplerType, Stage, TextureTarget};

use super::Offered::{self, Always, Desktop, Either, Es300, With};
use crate::preprocess::Dialect;
use crate::types::Precision::{self, Low};
use crate::types::Scalar::{self, Float, Int, Uint};
use crate::{Extension, Version};

pub(super) const VOLUMES: Offered = Either(&Desktop, &With(Extension::Texture3D));
pub(super) const RECTANGLES: Offered = With(Extension::ArbTextureRectangle);

/// How a coordinate in the source becomes one of the target's.
#[derive(Clone, Copy)]
pub enum Addressing {
    Direct,
    /// The texture has one row, whose middle goes after the first component.
    FirstRow,
    /// It counts texels, so it is divided by the texture's size.
    Texels,
}
use Addressing::{Direct, FirstRow, Texels};

/// One row of the table.
pub struct Row {
    name: &'static str,
    target: TextureTarget,
    /// The components of a coordinate, with the layer and the reference depth, and without a divisor.
    pub coordinates: u8,
    pub addressing: Addressing,
    texel: Scalar,
    default_precision: Option<Precision>,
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

            pub(crate) const fn row(self) -> Row {
                match self {
                    $(Self::$kind => Row {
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
    D1:            "sampler1D",            D2,            1, FirstRow, Float, None,      Desktop;
    D2:            "sampler2D",            D2,            2, Direct,   Float, Some(Low), Always;
    D3:            "sampler3D",            D3,            3, Direct,   Float, Some(Low), Either(&VOLUMES, &Es300);
    Cube:          "samplerCube",          Cube,          3, Direct,   Float, Some(Low), Always;
    D2Array:       "sampler2DArray",       D2Array,       3, Direct,   Float, None,      Es300;
    Shadow1D:      "sampler1DShadow",      Shadow2D,      3, FirstRow, Float, None,      Desktop;
    Shadow2D:      "sampler2DShadow",      Shadow2D,      3, Direct,   Float, None,      Either(&Desktop, &Es300);
    ShadowCube:    "samplerCubeShadow",    ShadowCube,    4, Direct,   Float, None,      Es300;
    Shadow2DArray: "sampler2DArrayShadow", Shadow2DArray, 4, Direct,   Float, None,      Es300;
    IntD2:         "isampler2D",           D2,            2, Direct,   Int,   None,      Es300;
    IntD3:         "isampler3D",           D3,            3, Direct,   Int,   None,      Es300;
    IntCube:       "isamplerCube",         Cube,          3, Direct,   Int,   None,      Es300;
    IntD2Array:    "isampler2DArray",      D2Array,       3, Direct,   Int,   None,      Es300;
    UintD2:        "usampler2D",           D2,            2, Direct,   Uint,  None,      Es300;
    UintD3:        "usampler3D",           D3,            3, Direct,   Uint,  None,      Es300;
    UintCube:      "usamplerCube",         Cube,          3, Direct,   Uint,  None,      Es300;
    UintD2Array:   "usampler2DArray",      D2Array,       3, Direct,   Uint,  None,      Es300;
    Rect:          "sampler2DRect",        D2,            2, Texels,   Float, None,      RECTANGLES;
    ShadowRect:    "sampler2DRectShadow",  Shadow2D,      3, Texels,   Float, None,      RECTANGLES;
}

impl SamplerKind {
    /// The kind of texture that it reads. That of a 1D or rectangle sampler is 2D.
    pub const fn target(self) -> TextureTarget {
        self.row().target
    }

    /// The type of a sample's components.
    pub const fn texel(self) -> Scalar {
        self.row().texel
    }

    /// How TGSI declares it.
    pub const fn declaration(self) -> SamplerType {
        let returns = match self.texel() {
            Float => ReturnType::Float,
            Int => ReturnType::Signed,
            Uint | Scalar::Bool => ReturnType::Unsigned,
        };
        SamplerType { target: self.target(), returns }
    }

    /// What GLSL ES assumes until a `precision` statement says otherwise.
    pub(crate) fn default_precision(self, version: Version) -> Option<Precision> {
        // Only the extension to GLSL ES 1.00 gives `sampler3D` one.
        self.row().default_precision.filter(|_| (self, version) != (Self::D3, Version::Es300))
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
