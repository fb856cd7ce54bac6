//! What a link tells about a program's interface.

use std::fmt;
use std::ops::Range;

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

/// A varying that a shader's code names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Varying {
    /// Its name, which may be a built-in one.
    pub name: String,
    /// The type of one element.
    pub ty: Numeric,
    /// How many elements, if it is an array.
    pub array_len: Option<u32>,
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

/// An active uniform block. Each element of an array of blocks is one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UniformBlock {
    /// As in `Lights`, or `Lights[1]` for an element.
    pub name: String,
    /// The shaders read it as `CONST[slot]`. Slots start at 1.
    pub slot: u32,
    /// Its size in bytes, a multiple of 16.
    pub size: u32,
    /// Its part of [`Linked::block_members`]. The elements of an array of blocks share one.
    pub members: Range<usize>,
    /// Whether the vertex shader refers to it.
    pub in_vertex: bool,
    /// Whether the fragment shader refers to it.
    pub in_fragment: bool,
}

/// A uniform within a block, with structs taken apart. Distances are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockMember {
    /// As in `color`, or `Lights.color` if the block has an instance name. An array's name has no
    /// `[0]` at its end.
    pub name: String,
    /// The type of one element.
    pub ty: Numeric,
    /// How many elements, if it is an array.
    pub array_len: Option<u32>,
    /// Its block's index in [`Linked::blocks`]: that of the first element, in an array of blocks.
    pub block: usize,
    /// From the block's start.
    pub offset: u32,
    /// From one element to the next; zero unless it is an array.
    pub array_stride: u32,
    /// From one column to the next, or row if `row_major`; zero unless it is a matrix.
    pub matrix_stride: u32,
    /// Whether it is a matrix that is stored row by row.
    pub row_major: bool,
}

/// An `out` variable of a fragment shader.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FragmentOutput {
    /// An array's name has no `[0]` at its end.
    pub name: String,
    /// The type of one element.
    pub ty: Numeric,
    /// How many elements, if it is an array.
    pub array_len: Option<u32>,
    /// The colour target of its first element.
    pub location: u32,
}

/// An output of the vertex shader that transform feedback captures.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FeedbackVarying {
    /// As [`LinkOptions::feedback_varyings`](crate::LinkOptions::feedback_varyings) spells it.
    pub name: String,
    /// The type of one element.
    pub ty: Numeric,
    /// How many elements are captured.
    pub size: u32,
}

/// A second program that computes what transform feedback captures. It has the first one's
/// attributes, uniforms, samplers and blocks, but may read some that the first does not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Feedback {
    /// It writes the captured words to `GENERIC[0]` and on, four to a register, with one buffer's
    /// after another's.
    pub vertex: ValidShader,
    /// It declares those words as flat inputs, and is not meant to run.
    pub fragment: ValidShader,
    /// The vertex shader as it was lowered.
    pub unoptimized_vertex: ValidShader,
    /// What is captured, in order.
    pub varyings: Vec<FeedbackVarying>,
    /// For each buffer, the words that one vertex adds to it.
    pub words: Vec<u32>,
}

/// A vertex stage alone, for a caller that runs it and goes on from its outputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HostShader {
    /// The optimised code.
    pub shader: ValidShader,
    /// As in [`Linked`].
    pub attributes: Vec<Attribute>,
    /// As in [`Linked`].
    pub uniforms: Vec<Uniform>,
    /// As in [`Linked`].
    pub constants: Vec<Vec4>,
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
    /// `gl_VertexID` and `gl_InstanceID`, if the code reaches them. OpenGL ES lists them among the
    /// active attributes, as `int`s without a location.
    pub built_in_attributes: Vec<String>,
    /// The active uniforms, samplers included. The shaders may read a `SAMP` register that none of
    /// them has, but nothing depends on what they find there.
    pub uniforms: Vec<Uniform>,
    /// The whole `CONST` file as it starts: zeros, uniform initialisers, and the constant arrays
    /// that the code indexes at run time.
    pub constants: Vec<Vec4>,
    /// The active uniform blocks, in the order of their slots.
    pub blocks: Vec<UniformBlock>,
    /// The uniforms within those. They are not among [`Self::uniforms`].
    pub block_members: Vec<BlockMember>,
    /// The fragment shader's `out` variables. `gl_FragColor` and `gl_FragData` are not among them.
    pub outputs: Vec<FragmentOutput>,
    /// What transform feedback runs, if the link was asked to capture anything.
    pub feedback: Option<Feedback>,
    /// Whether the fragment shader declares pixel local storage, which it keeps in `COLOR[1]`.
    pub pixel_local_storage: bool,
}
