//! The table of built-in functions, apart from those that sample.

use std::f32::consts::{LN_2, LOG2_E, PI};

use smallvec::{SmallVec, smallvec};
use tilepipe_ir::{Opcode, Stage};

use super::Offered::{self, Always, Desktop, Desktop120, Either, In, With};
use super::formulas;
use crate::Extension;
use crate::emit::{BinaryOperator, Emitter, Operand, Value};
use crate::preprocess::Dialect;
use crate::types::{Scalar, Type};

/// A type in a signature. Those of one signature share their numbers of rows and columns.
#[derive(Clone, Copy, Debug)]
enum Slot {
    /// `float` or a vector of floats.
    Generic,
    /// A vector of two or more.
    Vector(Scalar),
    Fixed(Scalar, u8),
    Matrix,
    Transposed,
    /// A vector as long as the matrix's rows.
    Row,
}

impl Slot {
    fn instantiate(self, columns: u8, rows: u8) -> Option<Type> {
        match self {
            Self::Generic => Some(Type::vector(Scalar::Float, rows)),
            Self::Fixed(scalar, rows) => Some(Type::vector(scalar, rows)),
            Self::Vector(scalar) => (rows > 1).then(|| Type::vector(scalar, rows)),
            Self::Matrix => (rows > 1 && columns > 1).then(|| Type::matrix(columns, rows)),
            Self::Transposed => Some(Type::matrix(rows, columns)),
            Self::Row => Some(Type::vector(Scalar::Float, columns)),
        }
    }
}

/// The result, then the parameters.
type Signatures = &'static [&'static [Slot]];

const GEN: Slot = Slot::Generic;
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
const ORDERING: Signatures = &[&[BVEC, VEC, VEC], &[BVEC, IVEC, IVEC], &[BVEC, UVEC, UVEC]];
const EQUALITY: Signatures =
    &[&[BVEC, VEC, VEC], &[BVEC, IVEC, IVEC], &[BVEC, UVEC, UVEC], &[BVEC, BVEC, BVEC]];
const REDUCTION: Signatures = &[&[Slot::Fixed(Scalar::Bool, 1), BVEC]];

const DERIVATIVES: Offered =
    In(Stage::Fragment, &Either(&Desktop, &With(Extension::StandardDerivatives)));

#[derive(Clone, Copy, Debug)]
enum Body {
    /// One instruction on the arguments in order.
    Op(Opcode),
    Compare(BinaryOperator),
    Vectors(fn(&mut Emitter, &[Operand]) -> Operand),
    Matrices(fn(&mut Emitter, &[Value]) -> Value),
}
use Body::{Compare, Matrices, Op, Vectors};

#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    signatures: Signatures,
    body: Body,
    offered: Offered,
}

const fn row(name: &'static str, signatures: Signatures, body: Body) -> BuiltIn {
    BuiltIn { name, signatures, body, offered: Always }
}

static TABLE: &[BuiltIn] = &[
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
    row("matrixCompMult", &[&[MAT, MAT, MAT]], Matrices(formulas::matrix_comp_mult)),
    row("outerProduct", &[&[MAT, VEC, Slot::Row]], Matrices(formulas::outer)).only(Desktop120),
    row("transpose", &[&[Slot::Transposed, MAT]], Matrices(formulas::transpose)).only(Desktop120),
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
            Vectors(formula) => smallvec![formula(emitter, &vectors)],
            Matrices(formula) => formula(emitter, arguments),
        };
        emitter.precise = false;
        result
    }
}
