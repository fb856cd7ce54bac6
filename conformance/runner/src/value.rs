//! GLSL types and numbers as test files spell them.

use glow::Program;
use tilepipe_client::Gl;
use tilepipe_glsl::{Numeric, Scalar};

use crate::outcome::Result;

/// A uniform's value. Matrices are by columns.
#[derive(Clone, Debug)]
pub enum Value {
    Floats(Numeric, Vec<f32>),
    /// One integer or boolean vector.
    Ints(Vec<i32>),
    Uints(Vec<u32>),
}

impl Value {
    /// Reads as many of `words` as `ty` has components.
    pub fn parse(ty: Numeric, words: &[&str]) -> Result<Self> {
        let words = first(words, usize::from(ty.columns * ty.rows))?.iter().copied();
        Ok(match ty.scalar {
            Scalar::Float => Self::Floats(ty, words.map(float).collect::<Result<_>>()?),
            Scalar::Int | Scalar::Bool => Self::Ints(words.map(integer).collect::<Result<_>>()?),
            Scalar::Uint => Self::Uints(words.map(unsigned).collect::<Result<_>>()?),
        })
    }

    /// Gives it to a uniform of the program in use, if that is active.
    pub fn set(&self, gl: &Gl, program: Program, name: &str) {
        let location = gl.uniform(program, name);
        match self {
            Self::Floats(ty, values) => gl.set_floats(location, [ty.columns, ty.rows], values),
            Self::Ints(values) => gl.set_ints(location, values.len() as u8, values),
            Self::Uints(values) if gl.is_es3() => {
                gl.set_uints(location, values.len() as u8, values)
            }
            // Before there were any, piglit sets booleans with them.
            Self::Uints(values) => {
                gl.set_ints(location, values.len() as u8, bytemuck::cast_slice(values))
            }
        }
    }

    /// The bits of each column.
    pub fn columns(&self) -> impl Iterator<Item = &[u32]> {
        let (words, rows) = match self {
            Self::Floats(ty, values) => (bytemuck::cast_slice(values), ty.rows.into()),
            Self::Ints(values) => (bytemuck::cast_slice(values), values.len()),
            Self::Uints(values) => (&values[..], values.len()),
        };
        words.chunks(rows)
    }

    pub fn to_floats(&self) -> Vec<f32> {
        match self {
            Self::Floats(_, values) => values.clone(),
            Self::Ints(values) => values.iter().map(|&value| value as f32).collect(),
            Self::Uints(values) => values.iter().map(|&value| value as f32).collect(),
        }
    }
}

/// A scalar, vector or matrix type.
pub fn numeric_type(name: &str) -> Result<Numeric> {
    let size = |digit: u8| matches!(digit, b'2'..=b'4').then(|| digit - b'0');
    let (scalar, columns, rows) = match *name.as_bytes() {
        [b'v', b'e', b'c', n] => (Scalar::Float, Some(1), size(n)),
        [b'i', b'v', b'e', b'c', n] => (Scalar::Int, Some(1), size(n)),
        [b'u', b'v', b'e', b'c', n] => (Scalar::Uint, Some(1), size(n)),
        [b'b', b'v', b'e', b'c', n] => (Scalar::Bool, Some(1), size(n)),
        [b'm', b'a', b't', n] => (Scalar::Float, size(n), size(n)),
        [b'm', b'a', b't', columns, b'x', rows] => (Scalar::Float, size(columns), size(rows)),
        _ if name == "bool" => (Scalar::Bool, Some(1), Some(1)),
        _ if name == "int" => (Scalar::Int, Some(1), Some(1)),
        _ if name == "uint" => (Scalar::Uint, Some(1), Some(1)),
        _ => (Scalar::Float, Some(1), (name == "float").then_some(1)),
    };
    let shape = columns.zip(rows).ok_or_else(|| format!("`{name}` is not a supported type"));
    shape.map(|(columns, rows)| Numeric { scalar, columns, rows })
}

/// A decimal number, `inf`, `nan`, or a float's bits after `0x`.
pub fn float(word: &str) -> Result<f32> {
    let value = match word.strip_prefix("0x") {
        Some(bits) => u32::from_str_radix(bits, 16).ok().map(f32::from_bits),
        None => word.parse().ok().or_else(|| word.strip_suffix('f')?.parse().ok()),
    };
    value.ok_or_else(|| format!("`{word}` is not a number"))
}

/// A decimal or hexadecimal integer, signed or not, or a boolean.
pub fn integer(word: &str) -> Result<i32> {
    let number = word.strip_suffix(['u', 'U']).unwrap_or(word);
    let value = match (word, number.strip_prefix("0x")) {
        ("true" | "false", _) => Some(i64::from(word == "true")),
        (_, Some(digits)) => i64::from_str_radix(digits, 16).ok(),
        _ => number.strip_suffix(".0").unwrap_or(number).parse().ok(),
    };
    let value = value.filter(|value| (i32::MIN.into()..=u32::MAX.into()).contains(value));
    value.map(|value| value as i32).ok_or_else(|| format!("`{word}` is not a 32-bit integer"))
}

pub fn unsigned(word: &str) -> Result<u32> {
    integer(word).map(i32::cast_unsigned)
}

pub fn floats<const N: usize>(words: &[&str]) -> Result<[f32; N]> {
    several(words, float)
}

pub fn integers<const N: usize>(words: &[&str]) -> Result<[i32; N]> {
    several(words, integer)
}

/// Reads the first `N` words. As in piglit, further ones are ignored.
pub fn several<T: Copy + Default, const N: usize>(
    words: &[&str],
    read: fn(&str) -> Result<T>,
) -> Result<[T; N]> {
    let mut values = [T::default(); N];
    for (value, word) in values.iter_mut().zip(first(words, N)?) {
        *value = read(word)?;
    }
    Ok(values)
}

fn first<'a>(words: &'a [&'a str], count: usize) -> Result<&'a [&'a str]> {
    words.get(..count).ok_or_else(|| format!("expected {count} values, found {}", words.len()))
}
