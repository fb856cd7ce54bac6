//! What a link tells about a program's interface.

use std::fmt;

use tilepipe_ir::{ValidShader, Vec4};

use crate::{Numeric, SamplerKind};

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
