//! Which words are keywords, types or reserved, in each version.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::diagnostic::{Result, bail};
use crate::preprocess::{Dialect, Kind, Token};
use crate::types::{Scalar, Type};
use crate::{Extension, SamplerKind, Version};

const PIXEL_LOCAL: [&str; 3] = ["__pixel_localEXT", "__pixel_local_inEXT", "__pixel_local_outEXT"];

/// Reserved in every version that does not use them.
const RESERVED: &str = "asm class union enum typedef template this goto switch default inline \
    noinline volatile public static extern external interface long short double half fixed \
    unsigned input output hvec2 hvec3 hvec4 dvec2 dvec3 dvec4 fvec2 fvec3 fvec4 sampler1D \
    sampler1DShadow sampler2DShadow sampler2DRect sampler3DRect sampler2DRectShadow sizeof cast \
    namespace using";

const RESERVED_IN_ES_300: &str = "attribute varying coherent restrict readonly writeonly resource \
    atomic_uint noperspective patch sample subroutine common partition active filter image1D \
    image2D image3D imageCube iimage1D iimage2D iimage3D iimageCube uimage1D uimage2D uimage3D \
    uimageCube image1DArray image2DArray iimage1DArray iimage2DArray uimage1DArray uimage2DArray \
    imageBuffer iimageBuffer uimageBuffer sampler1DArray sampler1DArrayShadow isampler1D \
    isampler1DArray usampler1D usampler1DArray isampler2DRect usampler2DRect samplerBuffer \
    isamplerBuffer usamplerBuffer sampler2DMS isampler2DMS usampler2DMS sampler2DMSArray \
    isampler2DMSArray usampler2DMSArray";

/// How the grammar spells `token`.
pub fn spelling<'s>(token: &Token<'s>, dialect: &Dialect) -> Result<&'s str> {
    let Token { kind, text, location, .. } = *token;
    let version = dialect.version;
    match (kind, text) {
        (Kind::Number | Kind::Computed(_), _) | (_, "true" | "false") => Ok("LITERAL"),
        (
            _,
            "%" | "&" | "|" | "^" | "~" | "<<" | ">>" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=",
        ) if version != Version::Es300 => {
            bail!(location, "the operator `{text}` is reserved in {version}")
        }
        (Kind::Punctuation, _) => Ok(text),
        _ if is_keyword(text, dialect) => Ok(text),
        _ if basic_type(text, dialect).is_some() => Ok("TYPE"),
        (_, "sampler3D") => bail!(location, "`{text}` needs `{}`", Extension::Texture3D.name()),
        _ if PIXEL_LOCAL.contains(&text) && version == Version::Es300 => {
            bail!(location, "`{text}` needs `{}`", Extension::PixelLocalStorage.name())
        }
        _ if is_reserved(text, version) => bail!(location, "`{text}` is reserved in {version}"),
        _ => Ok("NAME"),
    }
}

fn is_keyword(word: &str, &Dialect { version, extensions, .. }: &Dialect) -> bool {
    match word {
        "const" | "uniform" | "in" | "out" | "inout" | "struct" | "if" | "else" | "for"
        | "while" | "do" | "break" | "continue" | "discard" | "return" => true,
        "attribute" | "varying" => version != Version::Es300,
        "layout" | "flat" | "smooth" | "switch" | "case" | "default" => version == Version::Es300,
        "lowp" | "mediump" | "highp" | "precision" => version.is_es(),
        "invariant" => version != Version::Desktop110,
        "centroid" => matches!(version, Version::Desktop120 | Version::Es300),
        _ => extensions.contains(Extension::PixelLocalStorage) && PIXEL_LOCAL.contains(&word),
    }
}

fn is_reserved(word: &str, version: Version) -> bool {
    static SETS: LazyLock<[FxHashSet<&str>; 2]> =
        LazyLock::new(|| [RESERVED, RESERVED_IN_ES_300].map(|words| words.split(' ').collect()));
    match word {
        "flat" | "superp" => version.is_es(),
        "packed" => version != Version::Es300,
        "lowp" | "mediump" | "highp" | "precision" => version == Version::Desktop120,
        _ => SETS[0].contains(word) || version == Version::Es300 && SETS[1].contains(word),
    }
}

/// The built-in type that `word` names.
pub fn basic_type(word: &str, dialect: &Dialect) -> Option<Type> {
    Some(match *word.as_bytes() {
        [b'v', b'e', b'c', n @ b'2'..=b'4'] => Type::vector(Scalar::Float, n - b'0'),
        [b'i', b'v', b'e', b'c', n @ b'2'..=b'4'] => Type::vector(Scalar::Int, n - b'0'),
        [b'u', b'v', b'e', b'c', n @ b'2'..=b'4'] if dialect.version == Version::Es300 => {
            Type::vector(Scalar::Uint, n - b'0')
        }
        [b'b', b'v', b'e', b'c', n @ b'2'..=b'4'] => Type::vector(Scalar::Bool, n - b'0'),
        [b'm', b'a', b't', n @ b'2'..=b'4'] => Type::matrix(n - b'0', n - b'0'),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4']
            if dialect.version.has_array_values() =>
        {
            Type::matrix(columns - b'0', rows - b'0')
        }
        _ => match word {
            "void" => Type::Void,
            "float" => Type::FLOAT,
            "int" => Type::INT,
            "uint" if dialect.version == Version::Es300 => Type::UINT,
            "bool" => Type::BOOL,
            _ => Type::Sampler(SamplerKind::named(word, dialect)?),
        },
    })
}
