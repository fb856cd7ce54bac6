//! Values as instructions read them.

use std::ops::Neg;

use smallvec::SmallVec;
use tilepipe_ir::{Src, Swizzle, Vec4, eval};

use crate::types::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Constant(Vec4),
    Register(Src),
}

/// A scalar or a vector. Its last component repeats to fill four, so that a scalar combines with a
/// vector of any width as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    pub source: Source,
    pub scalar: Scalar,
    pub width: u8,
}

/// A value of any type: one operand for each scalar, vector and matrix column in it.
pub type Value = SmallVec<[Operand; 4]>;

impl Operand {
    /// The first `width` components of `source`.
    pub fn new(source: Source, scalar: Scalar, width: u8) -> Self {
        Self { source, scalar, width }.first(width)
    }

    pub fn register(src: Src, scalar: Scalar, width: u8) -> Self {
        Self::new(Source::Register(src), scalar, width)
    }

    pub fn zero(scalar: Scalar, width: u8) -> Self {
        Self { source: Source::Constant([0; 4]), scalar, width }
    }

    pub fn zeros(ty: &Type) -> Value {
        let mut value = Value::new();
        ty.for_each_register(&mut |scalar, width| value.push(Self::zero(scalar, width)));
        value
    }

    pub fn floats(values: [f32; 4], width: u8) -> Self {
        Self::new(Source::Constant(values.map(f32::to_bits)), Scalar::Float, width)
    }

    pub fn float(value: f32) -> Self {
        Self::floats([value; 4], 1)
    }

    pub fn int(value: u32) -> Self {
        Self::new(Source::Constant([value; 4]), Scalar::Int, 1)
    }

    pub fn uint(value: u32) -> Self {
        Self { scalar: Scalar::Uint, ..Self::int(value) }
    }

    pub fn bool(value: bool) -> Self {
        Self::new(Source::Constant([u32::from(value).wrapping_neg(); 4]), Scalar::Bool, 1)
    }

    pub fn one(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Float => Self::float(1.0),
            Scalar::Int => Self::int(1),
            Scalar::Uint => Self::uint(1),
            Scalar::Bool => Self::bool(true),
        }
    }

    pub fn bits(self) -> Option<Vec4> {
        match self.source {
            Source::Constant(bits) => Some(bits),
            Source::Register(_) => None,
        }
    }

    /// The first component, if this is a constant of integers.
    pub fn integer(self) -> Option<i64> {
        let bits = self.bits()?[0];
        match self.scalar {
            Scalar::Int => Some(bits.cast_signed().into()),
            Scalar::Uint => Some(bits.into()),
            Scalar::Float | Scalar::Bool => None,
        }
    }

    /// The components that the first `width` of `swizzle` name.
    pub fn swizzled(self, swizzle: Swizzle, width: u8) -> Self {
        let lanes = [0, 1, 2, 3].map(|lane: u8| swizzle.0[usize::from(lane.min(width - 1))]);
        let source = match self.source {
            Source::Constant(bits) => Source::Constant(lanes.map(|lane| bits[usize::from(lane)])),
            Source::Register(src) => Source::Register(src.swizzled(Swizzle(lanes))),
        };
        Self { source, width, ..self }
    }

    /// `count` components from `start` on.
    pub fn slice(self, start: u8, count: u8) -> Self {
        self.swizzled(Swizzle([0, 1, 2, 3].map(|lane| (start + lane).min(3))), count)
    }

    /// Shortens a vector, or repeats a scalar.
    pub fn first(self, count: u8) -> Self {
        self.swizzled(Swizzle::XYZW, count)
    }

    pub fn component(self, index: u8) -> Self {
        self.slice(index, 1)
    }

    pub fn components(self) -> impl Iterator<Item = Self> {
        (0..self.width).map(move |index| self.component(index))
    }

    /// A float's absolute value.
    pub fn abs(self) -> Self {
        self.modified(|bits| eval::modify(bits, true, false), Src::abs)
    }

    fn modified(self, constant: fn(u32) -> u32, register: fn(Src) -> Src) -> Self {
        let source = match self.source {
            Source::Constant(bits) => Source::Constant(bits.map(constant)),
            Source::Register(src) => Source::Register(register(src)),
        };
        Self { source, ..self }
    }
}

/// Negates a float.
impl Neg for Operand {
    type Output = Self;

    fn neg(self) -> Self {
        self.modified(|bits| eval::modify(bits, false, true), Src::neg)
    }
}
