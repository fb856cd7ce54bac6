//! The values of numeric literals.

use std::num::IntErrorKind;

use super::lexer::{Kind, Token};
use crate::Version;
use crate::diagnostic::{Result, bail};

pub enum Number {
    Int(u32),
    Uint(u32),
    Float(f32),
}

pub fn read_number(token: &Token<'_>, version: Version) -> Result<Number> {
    let Token { kind, text, location, .. } = *token;
    if let Kind::Computed(value) = kind {
        return Ok(Number::Int(value));
    }
    let malformed = || location.error(format!("`{text}` is not a valid number"));
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        _ if text.contains(['.', 'e', 'E']) => {
            let unsuffixed = text.strip_suffix(['f', 'F']);
            if unsuffixed.is_some() && version == Version::Es100 {
                bail!(location, "{version} has no `f` suffix on numbers");
            }
            return unsuffixed.unwrap_or(text).parse().map(Number::Float).map_err(|_| malformed());
        }
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let value = match digits.strip_suffix(['u', 'U']).filter(|_| version == Version::Es300) {
        Some(digits) => u32::from_str_radix(digits, radix).map(Number::Uint),
        None => u32::from_str_radix(digits, radix).map(Number::Int),
    };
    value.map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow => location.error(format!("`{text}` does not fit in 32 bits")),
        _ => malformed(),
    })
}
