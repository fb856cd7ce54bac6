//! The types that operators take and give, and implicit conversions.

use smallvec::smallvec;

use super::Checker;
use crate::Version;
use crate::diagnostic::{Location, Result, bail};
use crate::emit::{BinaryOperator, Operand, Operation};
use crate::preprocess::Token;
use crate::tree::{Direction, Effect, ExpressionId, ExpressionKind};
use crate::types::{Numeric, Scalar, Type};

impl Checker<'_> {
    fn ty(&self, id: ExpressionId) -> &Type {
        &self.module[id].ty
    }

    /// What an implicit conversion makes of `ty`.
    fn promoted(&self, ty: &Type) -> Option<Type> {
        let numeric = ty.numeric().filter(|numeric| numeric.scalar == Scalar::Int)?;
        (self.version() == Version::Desktop120).then(|| Type::vector(Scalar::Float, numeric.rows))
    }

    pub(super) fn converts(&self, from: &Type, to: &Type) -> bool {
        from == to || self.promoted(from).as_ref() == Some(to)
    }

    pub(super) fn convert(&mut self, value: ExpressionId, to: &Type) -> Result<ExpressionId> {
        let (from, location) = (self.ty(value), self.module[value].location);
        if from == to {
            return Ok(value);
        } else if !self.converts(from, to) {
            bail!(location, "expected `{to}`, found `{from}`");
        }
        self.add(
            ExpressionKind::Apply(Operation::Construct, smallvec![value]),
            to.clone(),
            location,
        )
    }

    pub(super) fn boolean(&mut self, value: ExpressionId) -> Result<ExpressionId> {
        self.convert(value, &Type::BOOL)
    }

    /// Converts `value` to floats if it holds integers and `other` holds floats.
    fn balance(&mut self, value: ExpressionId, other: ExpressionId) -> Result<ExpressionId> {
        let floats = self.ty(other).numeric().is_some_and(|other| other.scalar == Scalar::Float);
        match self.promoted(self.ty(value)) {
            Some(promoted) if floats => self.convert(value, &promoted),
            _ => Ok(value),
        }
    }

    /// Refuses the types that cannot be copied or compared as a whole.
    pub(super) fn check_whole_value(
        &self,
        ty: &Type,
        location: Location,
        verb: &str,
    ) -> Result<()> {
        if *ty == Type::Void || ty.contains_sampler() || ty.is_unsized() || ty.block().is_some() {
            bail!(location, "cannot {verb} a `{ty}`");
        }
        let version = self.version();
        match version {
            Version::Es100 if ty.contains_array() => {
                bail!(location, "{version} cannot {verb} an array or a struct that has one")
            }
            Version::Desktop110 if ty.is_array() => {
                bail!(location, "{version} cannot {verb} an array")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn prefix(
        &mut self,
        token: &Token<'_>,
        value: ExpressionId,
    ) -> Result<ExpressionId> {
        let operation = match token.text {
            "++" | "--" => return self.increment(token, value, false),
            "!" => {
                self.boolean(value)?;
                Operation::Not
            }
            "~" if self.ty(value).holds_integers() => Operation::Complement,
            "~" => bail!(token.location, "`~` cannot take `{}`", self.ty(value)),
            sign => {
                self.arithmetic_operand(token, value)?;
                if sign == "-" { Operation::Negate } else { Operation::Construct }
            }
        };
        let ty = self.ty(value).clone();
        self.add(ExpressionKind::Apply(operation, smallvec![value]), ty, token.location)
    }

    fn arithmetic_operand(&self, operator: &Token<'_>, value: ExpressionId) -> Result<Scalar> {
        match self.ty(value) {
            Type::Numeric(numeric) if numeric.scalar != Scalar::Bool => Ok(numeric.scalar),
            ty => bail!(operator.location, "`{}` cannot take `{ty}`", operator.text),
        }
    }

    pub(super) fn increment(
        &mut self,
        token: &Token<'_>,
        target: ExpressionId,
        yields_old_value: bool,
    ) -> Result<ExpressionId> {
        let scalar = self.arithmetic_operand(token, target)?;
        self.note_write(target, Direction::InOut)?;
        let operator = BinaryOperator::from_symbol(&token.text[1..]);
        let value = self.scalar(Operand::one(scalar), token.location)?;
        let kind = ExpressionKind::Assign { target, operator, value, yields_old_value };
        self.add(kind, self.ty(target).clone(), token.location)
    }

    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) -> Result<ExpressionId> {
        let (left, right) = (self.balance(left, right)?, self.balance(right, left)?);
        let ty = self.binary_type(operator, left, right, location)?;
        let short_circuits = self.module[right].effect != Effect::None;
        let kind = match operator {
            BinaryOperator::And if short_circuits => {
                let reject = self.scalar(Operand::bool(false), location)?;
                ExpressionKind::Select { condition: left, accept: right, reject }
            }
            BinaryOperator::Or if short_circuits => {
                let accept = self.scalar(Operand::bool(true), location)?;
                ExpressionKind::Select { condition: left, accept, reject: right }
            }
            _ => ExpressionKind::Apply(Operation::Binary(operator), smallvec![left, right]),
        };
        self.add(kind, ty, location)
    }

    fn binary_type(
        &self,
        operator: BinaryOperator,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) -> Result<Type> {
        use BinaryOperator::*;
        let (a, b) = (self.ty(left), self.ty(right));
        let result = match operator {
            Add | Subtract | Multiply | Divide => arithmetic_type(operator, a, b),
            Remainder | BitAnd | BitOr | BitXor => {
                arithmetic_type(operator, a, b).filter(Type::holds_integers)
            }
            ShiftLeft | ShiftRight => shift_type(a, b),
            _ if a != b => None,
            Less | LessEqual | Greater | GreaterEqual => {
                (*a == Type::FLOAT || a.is_integer()).then_some(Type::BOOL)
            }
            And | Or | Xor => (*a == Type::BOOL).then_some(Type::BOOL),
            Equal | NotEqual => {
                self.check_whole_value(a, location, "compare")?;
                Some(Type::BOOL)
            }
        };
        result.ok_or_else(|| location.error(format!("there is no `{a} {} {b}`", operator.symbol())))
    }

    pub(super) fn assignment(
        &mut self,
        operator: Option<BinaryOperator>,
        target: ExpressionId,
        value: ExpressionId,
        location: Location,
    ) -> Result<ExpressionId> {
        self.note_write(target, operator.map_or(Direction::Out, |_| Direction::InOut))?;
        let ty = self.ty(target).clone();
        self.check_whole_value(&ty, location, "assign")?;
        let value = self.balance(value, target)?;
        let result = match operator {
            Some(operator) => self.binary_type(operator, target, value, location)?,
            None => self.ty(value).clone(),
        };
        if result != ty {
            bail!(location, "cannot assign `{result}` to `{ty}`");
        }
        let kind = ExpressionKind::Assign { target, operator, value, yields_old_value: false };
        self.add(kind, ty, location)
    }

    pub(super) fn select(
        &mut self,
        condition: ExpressionId,
        accept: ExpressionId,
        reject: ExpressionId,
        location: Location,
    ) -> Result<ExpressionId> {
        self.boolean(condition)?;
        let (accept, reject) = (self.balance(accept, reject)?, self.balance(reject, accept)?);
        let (ty, other) = (self.ty(accept).clone(), self.ty(reject));
        if ty != *other {
            bail!(location, "the two results of `?:` are `{ty}` and `{other}`");
        } else if ty != Type::Void {
            self.check_whole_value(&ty, location, "select")?;
        }
        self.add(ExpressionKind::Select { condition, accept, reject }, ty, location)
    }

    pub(super) fn sequence(
        &mut self,
        first: ExpressionId,
        second: ExpressionId,
        location: Location,
    ) -> Result<ExpressionId> {
        if self.ty(second).is_unsized() {
            bail!(location, "an array without a size cannot follow `,`");
        }
        let has_sampler = [first, second].iter().any(|&side| self.ty(side).contains_sampler());
        self.need(!(self.is_es300() && has_sampler), location, "a sampler beside `,`")?;
        self.add(ExpressionKind::Sequence(first, second), self.ty(second).clone(), location)
    }
}

fn arithmetic_type(operator: BinaryOperator, a: &Type, b: &Type) -> Option<Type> {
    let (a, b) = (a.numeric()?, b.numeric()?);
    let result = if a.scalar != b.scalar || a.scalar == Scalar::Bool {
        None
    } else if a.is_scalar() || b.is_scalar() {
        Some(if a.is_scalar() { b } else { a })
    } else if operator == BinaryOperator::Multiply && a.is_matrix() {
        (a.columns == b.rows).then_some(Numeric { columns: b.columns, ..a })
    } else if operator == BinaryOperator::Multiply && b.is_matrix() {
        (a.rows == b.rows).then_some(Numeric { rows: b.columns, ..a })
    } else {
        (a == b).then_some(a)
    };
    result.map(Type::Numeric)
}

/// The two sides may differ in sign, and a scalar may shift each component of a vector.
fn shift_type(value: &Type, count: &Type) -> Option<Type> {
    let fits = count.is_integer() || value.numeric()?.rows == count.numeric()?.rows;
    (value.holds_integers() && count.holds_integers() && fits).then(|| value.clone())
}
