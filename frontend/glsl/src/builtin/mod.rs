//! The built-in sampler types, functions and variables. They are tables, so a compilation parses no library.

mod formulas;
mod functions;
mod matrices;
mod packing;
mod samplers;
mod texture;
mod variables;

pub use functions::BuiltIn;
pub use packing::PackedFormat;
pub use samplers::SamplerKind;
pub use texture::TextureFunction;
pub use variables::{CLIP_PLANES, TEXTURE_COORDS, structure, variable};

use tilepipe_ir::Stage;

use crate::preprocess::Dialect;
use crate::{Extension, Version};

/// Which shaders have a built-in.
#[derive(Clone, Copy, Debug)]
enum Offered {
    Always,
    Es,
    Es100,
    Es300,
    /// Every version but GLSL ES 3.00.
    Older,
    Desktop,
    Desktop120,
    With(Extension),
    In(Stage, &'static Offered),
    Either(&'static Offered, &'static Offered),
    Both(&'static Offered, &'static Offered),
}

impl Offered {
    fn to(self, stage: Stage, dialect: &Dialect) -> bool {
        match self {
            Self::Always => true,
            Self::Es => dialect.version.is_es(),
            Self::Es100 => dialect.version == Version::Es100,
            Self::Es300 => dialect.version == Version::Es300,
            Self::Older => dialect.version != Version::Es300,
            Self::Desktop => !dialect.version.is_es(),
            Self::Desktop120 => dialect.version == Version::Desktop120,
            Self::With(extension) => {
                dialect.extensions.contains(extension) && extension.extends(dialect.version)
            }
            Self::In(only, condition) => stage == only && condition.to(stage, dialect),
            Self::Either(a, b) => a.to(stage, dialect) || b.to(stage, dialect),
            Self::Both(a, b) => a.to(stage, dialect) && b.to(stage, dialect),
        }
    }
}

/// Whether `name` is a built-in variable or function of such a shader.
pub fn exists(name: &str, stage: Stage, dialect: &Dialect) -> bool {
    BuiltIn::find(name, stage, dialect).is_some()
        || TextureFunction::find(name, stage, dialect).is_some()
        || variable(name, stage, dialect, &crate::Options::default()).is_some()
}
