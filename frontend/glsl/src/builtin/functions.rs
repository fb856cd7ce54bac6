//! The table of built-in functions, apart from those that sample.

use std::f32::consts::{LN_2, LOG2_E, PI};

use smallvec::{SmallVec, smallvec};
use tilepipe_ir::{Opcode, Stage};

use super::Offered::{self, Always, Desktop, Desktop120, Either, Es300, In, With};
use super::packing::{SNORM_PAIR, UNORM_PAIR};
use super::{formulas, matrices};
use crate::Extension;
use crate::emit::{BinaryOperator, Emitter, Operand, Value};
use crate::preprocess::Dialect;
use crate::types::Precision::{self, High, Medium};
use crate::types::{Scalar, Type};

/// A type in a signature. Those of one signature share their numbers of rows and columns.
#[derive(Clone, Copy, Debug)]
enum Slot {
    /// A scalar or a vector.
    Generic(Scalar),
    /// A vector of two or more.
    Vector(Scalar),
    Fixed(Scalar, u8),
    Matrix,
    Square,
    Transposed,
    /// A vector as long as the matrix's rows.
    Row,
}

impl Slot {
    fn instantiate(self, columns: u8, rows: u8) -> Option<Type> {
        match self {
            Self::Generic(scalar) => Some(Type::vector(scalar, rows)),
            Self::Fixed(scalar, rows) => Some(Type::vector(scalar, rows)),
            Self::Vector(scalar) => (rows > 1).then(|| Type::vector(scalar, rows)),
            Self::Matrix => (rows > 1 && columns > 1).then(|| Type::matrix(columns, rows)),
            Self::Square => (rows == columns).then(|| Type::matrix(columns, rows)),
            Self::Transposed => Some(Type::matrix(rows, columns)),
            Self::Row => Some(Type::vector(Scalar::Float, columns)),
        }
    }
}

/// The result, then the parameters.
type Signatures = &'static [&'static [Slot]];

const GEN: Slot = Slot::Generic(Scalar::Float);
const IGEN: Slot = Slot::Generic(Scalar::Int);
const UGEN: Slot = Slot::Generic(Scalar::Uint);
const BGEN: Slot = Slot::Generic(Scalar::Bool);
const INT: Slot = Slot::Fixed(Scalar::Int, 1);
const UINT: Slot = Slot::Fixed(Scalar::Uint, 1);
const VEC2: Slot = Slot::Fixed(Scalar::Float, 2);
const FLOAT: Slot = Slot::Fixed(Scalar::Float, 1);
const VEC3: Slot = Slot::Fixed(Scalar::Float, 3);
const VEC: Slot = Slot::Vector(Scalar::Float);
const IVEC: Slot = Slot::Vector(Scalar::Int);
const UVEC: Slot = Slot::Vector(Scalar::Uint);
const BVEC: Slot = Slot::Vector(Scalar::Bool);
const MAT: Slot = Slot::Matrix;

const UNARY: Signatures = &[&[GEN, GEN]];
const BINARY: Signatures = &[&[GEN, GEN, GEN]];
const BINARY_OR_SCALAR: Signatures = &[&[GEN, GEN, GEN], &[GEN, GEN, FLOAT]];
const TERNARY: &[Slot] = &[GEN, GEN, GEN, GEN];
const SIGNED: Signatures = &[&[GEN, GEN], &[IGEN, IGEN]];
const EXTREME: Signatures = &[
    &[GEN, GEN, GEN],
    &[GEN, GEN, FLOAT],
    &[IGEN, IGEN, IGEN],
    &[IGEN, IGEN, INT],
    &[UGEN, UGEN, UGEN],
    &[UGEN, UGEN, UINT],
];
const CLAMP: Signatures = &[
    TERNARY,
    &[GEN, GEN, FLOAT, FLOAT],
    &[IGEN, IGEN, IGEN, IGEN],
    &[IGEN, IGEN, INT, INT],
    &[UGEN, UGEN, UGEN, UGEN],
    &[UGEN, UGEN, UINT, UINT],
];
const MIX: Signatures = &[TERNARY, &[GEN, GEN, GEN, FLOAT], &[GEN, GEN, GEN, BGEN]];
const PACK: Signatures = &[&[UINT, VEC2]];
const UNPACK: Signatures = &[&[VEC2, UINT]];
const ORDERING: Signatures = &[&[BVEC, VEC, VEC], &[BVEC, IVEC, IVEC], &[BVEC, UVEC, UVEC]];
const EQUALITY: Signatures =
    &[&[BVEC, VEC, VEC], &[BVEC, IVEC, IVEC], &[BVEC, UVEC, UVEC], &[BVEC, BVEC, BVEC]];
const REDUCTION: Signatures = &[&[Slot::Fixed(Scalar::Bool, 1), BVEC]];

const DERIVATIVES: Offered =
    In(Stage::Fragment, &Either(&Either(&Desktop, &Es300), &With(Extension::StandardDerivatives)));
/// GLSL 1.10 and 1.20 have these for floats alone, but programs rely on Mesa offering more.
const WITH_INTEGERS: Offered = Either(&Desktop, &Es300);
const ANY_MATRIX: Offered = Either(&Desktop120, &Es300);

#[derive(Clone, Copy, Debug)]
enum Body {
    /// One instruction on the arguments in order.
    Op(Opcode),
    Compare(BinaryOperator),
    /// The argument's bits as this type.
    Bits(Scalar),
    Vectors(fn(&mut Emitter, &[Operand]) -> Operand),
    Matrices(fn(&mut Emitter, &[Value]) -> Value),
}
use Body::{Bits, Compare, Matrices, Op, Vectors};

#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    signatures: Signatures,
    body: Body,
    offered: Offered,
    /// That of the result, if it does not depend on the arguments.
    pub precision: Option<Precision>,
}

const fn row(name: &'static str, signatures: Signatures, body: Body) -> BuiltIn {
    BuiltIn { name, signatures, body, offered: Always, precision: None }
}

const fn es300(name: &'static str, signatures: Signatures, body: Body) -> BuiltIn {
    row(name, signatures, body).only(Es300)
}

/// Of the rows with one name, a shader has the first that it is offered.
static TABLE: &[BuiltIn] = &[
    es300("sinh", UNARY, Vectors(formulas::sinh)),
    es300("cosh", UNARY, Vectors(formulas::cosh)),
    es300("tanh", UNARY, Vectors(formulas::tanh)),
    es300("asinh", UNARY, Vectors(formulas::asinh)),
    es300("acosh", UNARY, Vectors(formulas::acosh)),
    es300("atanh", UNARY, Vectors(formulas::atanh)),
    row("abs", SIGNED, Vectors(formulas::abs)).only(WITH_INTEGERS),
    row("sign", SIGNED, Vectors(formulas::sign)).only(WITH_INTEGERS),
    es300("trunc", UNARY, Op(Opcode::Trunc)),
    es300("round", UNARY, Op(Opcode::Round)),
    es300("roundEven", UNARY, Op(Opcode::Round)),
    es300("modf", BINARY, Vectors(formulas::fraction)),
    row("min", EXTREME, Vectors(formulas::min)).only(WITH_INTEGERS),
    row("max", EXTREME, Vectors(formulas::max)).only(WITH_INTEGERS),
    row("clamp", CLAMP, Vectors(formulas::clamp)).only(WITH_INTEGERS),
    es300("mix", MIX, Vectors(formulas::mix)),
    es300("isnan", &[&[BGEN, GEN]], Vectors(|e, x| e.op(Opcode::Fsne, &[x[0], x[0]]))),
    es300("isinf", &[&[BGEN, GEN]], Vectors(formulas::is_infinite)),
    es300("floatBitsToInt", &[&[IGEN, GEN]], Bits(Scalar::Int)).at(High),
    es300("floatBitsToUint", &[&[UGEN, GEN]], Bits(Scalar::Uint)).at(High),
    es300("intBitsToFloat", &[&[GEN, IGEN]], Bits(Scalar::Float)).at(High),
    es300("uintBitsToFloat", &[&[GEN, UGEN]], Bits(Scalar::Float)).at(High),
    es300("packSnorm2x16", PACK, Vectors(|e, x| SNORM_PAIR.pack(e, x[0]))).at(High),
    es300("packUnorm2x16", PACK, Vectors(|e, x| UNORM_PAIR.pack(e, x[0]))).at(High),
    es300("packHalf2x16", PACK, Op(Opcode::Pk2h)).at(High),
    es300("unpackSnorm2x16", UNPACK, Vectors(|e, x| SNORM_PAIR.unpack(e, x[0]))).at(High),
    es300("unpackUnorm2x16", UNPACK, Vectors(|e, x| UNORM_PAIR.unpack(e, x[0]))).at(High),
    es300("unpackHalf2x16", UNPACK, Op(Opcode::Up2h)).at(Medium),
    es300("determinant", &[&[FLOAT, Slot::Square]], Matrices(matrices::determinant)),
    es300("inverse", &[&[Slot::Square, Slot::Square]], Matrices(matrices::inverse)),
    row("radians", UNARY, Vectors(|e, x| e.mul(x[0], Operand::float(PI / 180.0)))),
    row("degrees", UNARY, Vectors(|e, x| e.mul(x[0], Operand::float(180.0 / PI)))),
    row("sin", UNARY, Op(Opcode::Sin)),
    row("cos", UNARY, Op(Opcode::Cos)),
    row("tan", UNARY, Vectors(formulas::tan)),
    row("asin", UNARY, Vectors(formulas::asin)),
    row("acos", UNARY, Vectors(formulas::acos)),
    row("atan", &[&[GEN, GEN], &[GEN, GEN, GEN]], Vectors(formulas::atan)),
    row("pow", BINARY, Op(Opcode::Pow)),
    row("exp", UNARY, Vectors(|e, x| formulas::scale_then(e, x[0], LOG2_E, Opcode::Ex2))),
    row("log", UNARY, Vectors(|e, x| formulas::then_scale(e, Opcode::Lg2, x[0], LN_2))),
    row("exp2", UNARY, Op(Opcode::Ex2)),
    row("log2", UNARY, Op(Opcode::Lg2)),
    row("sqrt", UNARY, Op(Opcode::Sqrt)),
    row("inversesqrt", UNARY, Op(Opcode::Rsq)),
    row("abs", UNARY, Vectors(|_, x| x[0].abs())),
    row("sign", UNARY, Op(Opcode::Ssg)),
    row("floor", UNARY, Op(Opcode::Flr)),
    row("ceil", UNARY, Op(Opcode::Ceil)),
    row("fract", UNARY, Op(Opcode::Frc)),
    row("mod", BINARY_OR_SCALAR, Vectors(formulas::modulo)),
    row("min", BINARY_OR_SCALAR, Op(Opcode::Min)),
    row("max", BINARY_OR_SCALAR, Op(Opcode::Max)),
    row("clamp", &[TERNARY, &[GEN, GEN, FLOAT, FLOAT]], Vectors(formulas::clamp)),
    row("mix", &[TERNARY, &[GEN, GEN, GEN, FLOAT]], Vectors(formulas::mix)),
    row("step", &[&[GEN, GEN, GEN], &[GEN, FLOAT, GEN]], Vectors(formulas::step)),
    row("smoothstep", &[TERNARY, &[GEN, FLOAT, FLOAT, GEN]], Vectors(formulas::smoothstep)),
    row("length", &[&[FLOAT, GEN]], Vectors(formulas::length)),
    row("distance", &[&[FLOAT, GEN, GEN]], Vectors(formulas::distance)),
    row("dot", &[&[FLOAT, GEN, GEN]], Vectors(|e, x| e.dot(x[0], x[1]))),
    row("cross", &[&[VEC3, VEC3, VEC3]], Vectors(formulas::cross)),
    row("normalize", UNARY, Vectors(formulas::normalize)),
    row("faceforward", &[TERNARY], Vectors(formulas::faceforward)),
    row("reflect", BINARY, Vectors(formulas::reflect)),
    row("refract", &[&[GEN, GEN, GEN, FLOAT]], Vectors(formulas::refract)),
    row("matrixCompMult", &[&[MAT, MAT, MAT]], Matrices(matrices::component_product)),
    row("outerProduct", &[&[MAT, VEC, Slot::Row]], Matrices(matrices::outer)).only(ANY_MATRIX),
    row("transpose", &[&[Slot::Transposed, MAT]], Matrices(matrices::transpose)).only(ANY_MATRIX),
    row("lessThan", ORDERING, Compare(BinaryOperator::Less)),
    row("lessThanEqual", ORDERING, Compare(BinaryOperator::LessEqual)),
    row("greaterThan", ORDERING, Compare(BinaryOperator::Greater)),
    row("greaterThanEqual", ORDERING, Compare(BinaryOperator::GreaterEqual)),
    row("equal", EQUALITY, Compare(BinaryOperator::Equal)),
    row("notEqual", EQUALITY, Compare(BinaryOperator::NotEqual)),
    row("any", REDUCTION, Vectors(|e, x| e.reduce(Opcode::Or, x))),
    row("all", REDUCTION, Vectors(|e, x| e.reduce(Opcode::And, x))),
    row("not", &[&[BVEC, BVEC]], Op(Opcode::Not)),
    row("dFdx", UNARY, Op(Opcode::Ddx)).only(DERIVATIVES),
    row("dFdy", UNARY, Op(Opcode::Ddy)).only(DERIVATIVES),
    row("fwidth", UNARY, Vectors(formulas::fwidth)).only(DERIVATIVES),
    noise::<1>("noise1"),
    noise::<2>("noise2"),
    noise::<3>("noise3"),
    noise::<4>("noise4"),
];

const fn noise<const WIDTH: u8>(name: &'static str) -> BuiltIn {
    let signatures: Signatures = const { &[&[Slot::Fixed(Scalar::Float, WIDTH), GEN]] };
    row(name, signatures, Vectors(|e, x| formulas::noise(e, x[0], WIDTH))).only(Desktop)
}

impl BuiltIn {
    const fn only(self, offered: Offered) -> Self {
        Self { offered, ..self }
    }

    const fn at(self, precision: Precision) -> Self {
        Self { precision: Some(precision), ..self }
    }

    pub fn find(name: &str, stage: Stage, dialect: &Dialect) -> Option<&'static Self> {
        TABLE.iter().find(|row| row.name == name && row.offered.to(stage, dialect))
    }

    /// Each overload with `arity` parameters: its result, then those.
    pub fn overloads(&self, arity: usize) -> impl Iterator<Item = SmallVec<[Type; 4]>> {
        let signatures = self.signatures.iter().filter(move |slots| slots.len() == arity + 1);
        let columns = if matches!(self.body, Matrices(_)) { 2..=4 } else { 1..=1 };
        signatures.flat_map(move |slots| {
            let shapes = columns.clone().flat_map(|c| (1..=4).map(move |rows| (c, rows)));
            shapes.filter_map(|(c, rows)| slots.iter().map(|s| s.instantiate(c, rows)).collect())
        })
    }

    /// Its steps are precise, so that it gives one value as a constant, at `-O0` and optimised.
    pub fn emit(&self, emitter: &mut Emitter, arguments: &[Value]) -> Value {
        let vectors: Value = arguments.iter().map(|argument| argument[0]).collect();
        emitter.precise = true;
        let result = match self.body {
            Op(opcode) => smallvec![emitter.op(opcode, &vectors)],
            Compare(operator) => smallvec![emitter.per_component(operator, vectors[0], vectors[1])],
            Bits(scalar) => smallvec![emitter.reinterpret(vectors[0], scalar)],
            Vectors(formula) => smallvec![formula(emitter, &vectors)],
            Matrices(formula) => formula(emitter, arguments),
        };
        emitter.precise = false;
        result
    }
}
