//! The types that generated programs use.

use std::fmt;

/// The declaration of [`Type::Struct`].
pub const STRUCT: &str = "struct Pair { vec3 place; float weight; ivec2 count; };";

/// Its members.
pub const MEMBERS: [(&str, Type); 3] =
    [("place", Type::Float(3)), ("weight", Type::Float(1)), ("count", Type::Int(2))];

/// A scalar or vector of so many components, a square matrix, or the one struct.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Float(u32),
    Int(u32),
    Uint(u32),
    Bool(u32),
    Matrix(u32),
    Struct,
}

impl Type {
    /// The components of a vector, or of a matrix's column.
    pub fn width(self) -> u32 {
        match self {
            Self::Float(width) | Self::Bool(width) | Self::Matrix(width) => width,
            Self::Int(width) | Self::Uint(width) => width,
            Self::Struct => 1,
        }
    }

    /// The same kind of type, with another width.
    pub fn with_width(self, width: u32) -> Self {
        match self {
            Self::Float(_) => Self::Float(width),
            Self::Int(_) => Self::Int(width),
            Self::Uint(_) => Self::Uint(width),
            Self::Bool(_) => Self::Bool(width),
            Self::Matrix(_) => Self::Matrix(width),
            Self::Struct => Self::Struct,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int(_) | Self::Uint(_))
    }

    /// Whether it is a scalar or a vector.
    pub fn is_simple(self) -> bool {
        !matches!(self, Self::Matrix(_) | Self::Struct)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Float(1) => out.write_str("float"),
            Self::Int(1) => out.write_str("int"),
            Self::Uint(1) => out.write_str("uint"),
            Self::Bool(1) => out.write_str("bool"),
            Self::Float(width) => write!(out, "vec{width}"),
            Self::Int(width) => write!(out, "ivec{width}"),
            Self::Uint(width) => write!(out, "uvec{width}"),
            Self::Bool(width) => write!(out, "bvec{width}"),
            Self::Matrix(width) => write!(out, "mat{width}"),
            Self::Struct => out.write_str("Pair"),
        }
    }
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// How many elements, if it is an array.
    pub length: Option<u32>,
    pub writable: bool,
}

impl Variable {
    pub fn read_only(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, length: None, writable: false }
    }
}

/// As it is declared.
impl fmt::Display for Variable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.ty, self.name)?;
        self.length.map_or(Ok(()), |length| write!(out, "[{length}]"))
    }
}
