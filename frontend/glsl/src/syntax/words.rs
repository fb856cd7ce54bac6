//! Which words are keywords, types or reserved, in each version.

use crate::diagnostic::{Result, bail};
use crate::preprocess::{Dialect, Kind, Token};
use crate::types::{Scalar, Type};
use crate::{Extension, SamplerKind, Version};

/// How the grammar spells `token`.
pub fn spelling<'s>(token: &Token<'s>, dialect: &Dialect) -> Result<&'s str> {
    let Token { kind, text, location, .. } = *token;
    let version = dialect.version;
    match (kind, text) {
        (Kind::Number | Kind::Computed(_), _) | (_, "true" | "false") => Ok("LITERAL"),
        (
            _,
            "%" | "&" | "|" | "^" | "~" | "<<" | ">>" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=",
        ) => {
            bail!(location, "the operator `{text}` is reserved in {version}")
        }
        (Kind::Punctuation, _) => Ok(text),
        _ if is_keyword(text, version) => Ok(text),
        _ if basic_type(text, dialect).is_some() => Ok("TYPE"),
        (_, "sampler3D") => bail!(location, "`{text}` needs `{}`", Extension::Texture3D.name()),
        _ if is_reserved(text, version) => bail!(location, "`{text}` is reserved in {version}"),
        _ => Ok("NAME"),
    }
}

fn is_keyword(word: &str, version: Version) -> bool {
    match word {
        "attribute" | "const" | "uniform" | "varying" | "in" | "out" | "inout" | "struct"
        | "if" | "else" | "for" | "while" | "do" | "break" | "continue" | "discard" | "return" => {
            true
        }
        "lowp" | "mediump" | "highp" | "precision" => version.is_es(),
        "invariant" => version != Version::Desktop110,
        "centroid" => version == Version::Desktop120,
        _ => false,
    }
}

fn is_reserved(word: &str, version: Version) -> bool {
    match word {
        "asm"
        | "class"
        | "union"
        | "enum"
        | "typedef"
        | "template"
        | "this"
        | "packed"
        | "goto"
        | "switch"
        | "default"
        | "inline"
        | "noinline"
        | "volatile"
        | "public"
        | "static"
        | "extern"
        | "external"
        | "interface"
        | "long"
        | "short"
        | "double"
        | "half"
        | "fixed"
        | "unsigned"
        | "input"
        | "output"
        | "hvec2"
        | "hvec3"
        | "hvec4"
        | "dvec2"
        | "dvec3"
        | "dvec4"
        | "fvec2"
        | "fvec3"
        | "fvec4"
        | "sampler1D"
        | "sampler1DShadow"
        | "sampler2DShadow"
        | "sampler2DRect"
        | "sampler3DRect"
        | "sampler2DRectShadow"
        | "sizeof"
        | "cast"
        | "namespace"
        | "using" => true,
        "flat" | "superp" => version.is_es(),
        "lowp" | "mediump" | "highp" | "precision" => version == Version::Desktop120,
        _ => false,
    }
}

/// The built-in type that `word` names.
pub fn basic_type(word: &str, dialect: &Dialect) -> Option<Type> {
    Some(match *word.as_bytes() {
        [b'v', b'e', b'c', n @ b'2'..=b'4'] => Type::vector(Scalar::Float, n - b'0'),
        [b'i', b'v', b'e', b'c', n @ b'2'..=b'4'] => Type::vector(Scalar::Int, n - b'0'),
        [b'u', b'v', b'e', b'c', n @ b'2'..=b'4'] if dialect.unsigned => {
            Type::vector(Scalar::Uint, n - b'0')
        }
        [b'b', b'v', b'e', b'c', n @ b'2'..=b'4'] => Type::vector(Scalar::Bool, n - b'0'),
        [b'm', b'a', b't', n @ b'2'..=b'4'] => Type::matrix(n - b'0', n - b'0'),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4']
            if dialect.version == Version::Desktop120 =>
        {
            Type::matrix(columns - b'0', rows - b'0')
        }
        _ => match word {
            "void" => Type::Void,
            "float" => Type::FLOAT,
            "int" => Type::INT,
            "uint" if dialect.unsigned => Type::UINT,
            "bool" => Type::BOOL,
            _ => Type::Sampler(SamplerKind::named(word, dialect)?),
        },
    })
}
