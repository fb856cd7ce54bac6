//! Variables, and where they are stored.

use super::{Constant, Direction};
use crate::types::{Precision, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Plain,
    Const,
    Uniform,
    Attribute,
    Varying,
    /// A fragment shader's colour: `out`, or `inout` to start with what the target holds.
    Output(Direction),
    /// A uniform block, or an array of them.
    Block,
    /// A block of pixel local storage.
    PixelLocal(Direction),
    /// A built-in variable that the fixed-function stages write or read.
    Special(Special),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    Position,
    PointSize,
    ClipVertex,
    VertexId,
    InstanceId,
    FragCoord,
    FrontFacing,
    PointCoord,
    LastFragData,
    FragColor,
    FragData,
    FragDepth,
}

impl Special {
    pub fn is_input(self) -> bool {
        match self {
            Self::VertexId
            | Self::InstanceId
            | Self::FragCoord
            | Self::FrontFacing
            | Self::PointCoord
            | Self::LastFragData => true,
            Self::Position
            | Self::PointSize
            | Self::ClipVertex
            | Self::FragColor
            | Self::FragData
            | Self::FragDepth => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Initializer {
    None,
    Constant(Constant),
    Computed,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub storage: Storage,
    /// `None` for booleans and structs, and only for them.
    pub precision: Option<Precision>,
    pub initializer: Initializer,
    pub global: bool,
    pub invariant: bool,
    pub centroid: bool,
    pub flat: bool,
    /// What a layout qualifier asks for.
    pub location: Option<u32>,
    /// Whether the code names it, even where that never runs.
    pub used: bool,
    /// How many places in the code assign to it, even where that never runs.
    pub writes: u32,
    /// How many of an array's first elements the code's subscripts can reach.
    pub reach: u32,
    /// In pixel local storage, a bit for each field that the code assigns to.
    pub written_fields: u32,
}

impl Variable {
    /// It is `highp`, if its type has a precision.
    pub fn new(name: &str, ty: Type, storage: Storage) -> Self {
        Self {
            name: name.to_owned(),
            precision: ty.precision_class().map(|_| Precision::High),
            ty,
            storage,
            initializer: Initializer::None,
            global: false,
            invariant: false,
            centroid: false,
            flat: false,
            location: None,
            used: false,
            writes: 0,
            reach: 0,
            written_fields: 0,
        }
    }

    pub fn is_built_in(&self) -> bool {
        self.name.starts_with("gl_")
    }

    /// The registers that the code can reach; it reaches them all by naming an array alone.
    pub fn reached_registers(&self) -> u32 {
        if self.reach > 0 { self.reach } else { self.ty.extent().registers }
    }

    /// Makes an array that still has no length just long enough.
    pub fn settle_length(&mut self) {
        if let Type::Array(_, len @ None) = &mut self.ty {
            *len = Some(self.reach.max(1));
        }
    }
}
