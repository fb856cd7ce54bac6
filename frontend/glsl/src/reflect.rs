//! What a link tells about a program's interface.

use std::fmt;

use tilepipe_ir::{ValidShader, Vec4};

use crate::{SamplerKind, types};

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// IEEE binary32.
    Float,
    /// A signed 32-bit integer.
    Int,
    /// Zero for false and all ones for true.
    Bool,
}

/// A scalar, vector or matrix. Each column takes one register, from `x` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    /// The type of its components.
    pub scalar: Scalar,
    /// 1 unless it is a matrix.
    pub columns: u8,
    /// The components in a column.
    pub rows: u8,
}

impl From<types::Numeric> for Numeric {
    fn from(types::Numeric { scalar, columns, rows }: types::Numeric) -> Self {
        let scalar = match scalar {
            types::Scalar::Float => Scalar::Float,
            // No accepted language has `uint`, so no caller has to tell the two apart.
            types::Scalar::Int | types::Scalar::Uint => Scalar::Int,
            types::Scalar::Bool => Scalar::Bool,
        };
        Self { scalar, columns, rows }
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar = match self.scalar {
            Scalar::Float => types::Scalar::Float,
            Scalar::Int => types::Scalar::Int,
            Scalar::Bool => types::Scalar::Bool,
        };
        types::Numeric { scalar, columns: self.columns, rows: self.rows }.fmt(f)
    }
}

/// The type of one element of a [`Uniform`]. It displays as GLSL spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UniformType {
    /// It lives in `CONST` registers.
    Numeric(Numeric),
    /// It lives in a `SAMP` register.
    Sampler(SamplerKind),
}

impl fmt::Display for UniformType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numeric(numeric) => numeric.fmt(f),
            Self::Sampler(kind) => kind.fmt(f),
        }
    }
}

/// An active attribute. Desktop GLSL's built-in ones are among them, under their own names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attribute {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Numeric,
    /// The location of its first column.
    pub location: u32,
}

/// An active uniform, with structs taken apart. Built-in ones are among them, under their own
/// names: whoever draws sets `gl_DepthRange.near`, `.far` and `.diff`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Uniform {
    /// As in `lights[1].color`; an array's name has no `[0]` at its end.
    pub name: String,
    /// The type of one element.
    pub ty: UniformType,
    /// How many elements, if it is an array.
    pub array_len: Option<u32>,
    /// Its first `CONST` or `SAMP` register. Each column of each element takes the next one.
    pub register: u32,
}

/// A linked program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Linked {
    /// The optimised vertex shader.
    pub vertex: ValidShader,
    /// The optimised fragment shader.
    pub fragment: ValidShader,
    /// The vertex shader as it was lowered.
    pub unoptimized_vertex: ValidShader,
    /// The fragment shader as it was lowered.
    pub unoptimized_fragment: ValidShader,
    /// The vertex stage's GLSL.
    pub vertex_source: String,
    /// The fragment stage's GLSL.
    pub fragment_source: String,
    /// The active attributes.
    pub attributes: Vec<Attribute>,
    /// The active uniforms, samplers included. The shaders may read a `SAMP` register that none of
    /// them has, but nothing depends on what they find there.
    pub uniforms: Vec<Uniform>,
    /// The whole `CONST` file as it starts: zeros and uniform initialisers.
    pub constants: Vec<Vec4>,
}
