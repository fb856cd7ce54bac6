//! Reads expressions: precedence, and terms with their prefixes and postfixes.

use smallvec::SmallVec;
use tilepipe_ir::Swizzle;

use super::Checker;
use super::scope::Symbol;
use super::type_specifier::within_limit;
use crate::builtin;
use crate::diagnostic::{Location, Result, bail};
use crate::emit::{BinaryOperator, Operand};
use crate::limits::recurse;
use crate::preprocess::{Number, Token, read_number};
use crate::syntax::{Children, Node, Nodes, Rule};
use crate::tree::{
    Direction, Effect, Expression, ExpressionId, ExpressionKind, Initializer, Storage, VariableId,
};
use crate::types::Type;

#[derive(Clone, Copy)]
enum Infix {
    Comma,
    Assign(Option<BinaryOperator>),
    /// `? accept :`
    Select(ExpressionId),
    Binary(BinaryOperator),
}

impl Infix {
    fn precedence(self) -> u8 {
        use BinaryOperator::*;
        match self {
            Self::Comma => 0,
            Self::Assign(_) | Self::Select(_) => 1,
            Self::Binary(Or) => 2,
            Self::Binary(Xor) => 3,
            Self::Binary(And) => 4,
            Self::Binary(BitOr) => 5,
            Self::Binary(BitXor) => 6,
            Self::Binary(BitAnd) => 7,
            Self::Binary(Equal | NotEqual) => 8,
            Self::Binary(Less | LessEqual | Greater | GreaterEqual) => 9,
            Self::Binary(ShiftLeft | ShiftRight) => 10,
            Self::Binary(Add | Subtract) => 11,
            Self::Binary(Multiply | Divide | Remainder) => 12,
        }
    }

    /// Whether this operator takes the operand between it and `next`.
    fn binds_before(self, next: Self) -> bool {
        let groups_rightwards = matches!(self, Self::Assign(_) | Self::Select(_));
        self.precedence() >= next.precedence() + u8::from(groups_rightwards)
    }
}

impl<'a> Checker<'a> {
    /// Checks an `expression` or `assignment`. Operators wait on a stack, so that a long chain of
    /// them needs no recursion.
    pub(super) fn expression(&mut self, node: Node<'a>) -> Result<ExpressionId> {
        let mut parts = node.into_inner();
        let mut waiting = SmallVec::<[(ExpressionId, Infix, &Token<'_>); 4]>::new();
        loop {
            let mut operand = recurse(|| self.term(parts.required()))?;
            let next = parts.next().map(|node| self.infix(node)).transpose()?;
            while let Some(&(left, operator, token)) = waiting.last()
                && next.is_none_or(|(next, _)| operator.binds_before(next))
            {
                waiting.pop();
                operand = match operator {
                    Infix::Comma => self.sequence(left, operand, token.location)?,
                    Infix::Assign(op) => self.assignment(op, left, operand, token.location)?,
                    Infix::Select(accept) => self.select(left, accept, operand, token.location)?,
                    Infix::Binary(op) => self.binary(op, left, operand, token.location)?,
                };
            }
            match next {
                Some((operator, token)) => waiting.push((operand, operator, token)),
                None => return Ok(operand),
            }
        }
    }

    fn infix(&mut self, node: Node<'a>) -> Result<(Infix, &'a Token<'a>)> {
        let token = self.token(&node);
        let operator = match (token.text, BinaryOperator::from_symbol(token.text)) {
            (_, Some(operator)) => Infix::Binary(operator),
            (",", _) => Infix::Comma,
            ("?", _) => Infix::Select(recurse(|| self.expression(node.into_inner().required()))?),
            (text, _) => Infix::Assign(BinaryOperator::from_symbol(text.trim_end_matches('='))),
        };
        Ok((operator, token))
    }

    fn term(&mut self, node: Node<'a>) -> Result<ExpressionId> {
        let mut parts = node.into_inner();
        let prefixes: SmallVec<[_; 2]> = std::iter::from_fn(|| parts.optional(Rule::prefix))
            .map(|node| self.token(&node))
            .collect();
        let mut value = self.primary(&mut parts)?;
        while let Some(node) = parts.next() {
            let token = self.token(&node);
            value = match (node.as_rule(), node.into_inner().next()) {
                (Rule::increment, _) => self.increment(token, value, true)?,
                (Rule::field, Some(name)) => match parts.optional(Rule::arguments) {
                    Some(arguments) => self.method(value, self.token(&name), arguments)?,
                    None => self.field(value, self.token(&name))?,
                },
                (Rule::subscript, Some(index)) => {
                    let index = self.expression(index)?;
                    self.subscript(value, index, token.location)?
                }
                (Rule::subscript, None) => bail!(token.location, "`[]` needs an index"),
                _ => bail!(token.location, "only a function or a type can be called"),
            };
        }
        prefixes.into_iter().rev().try_fold(value, |value, prefix| self.prefix(prefix, value))
    }

    /// Reads a primary expression, with the arguments that make it a call.
    fn primary(&mut self, parts: &mut Nodes<'a>) -> Result<ExpressionId> {
        let node = parts.required();
        let token = self.token(&node);
        match node.as_rule() {
            Rule::expression => return self.expression(node),
            Rule::literal => return self.literal(token),
            _ => {}
        }
        if let Some(ty) = self.type_named(&node) {
            let ty = self.sized(ty, parts.optional(Rule::subscript))?;
            let Some(arguments) = parts.optional(Rule::arguments) else {
                bail!(token.location, "`{ty}` is a type, not a variable");
            };
            return self.constructor(ty, arguments, token.location);
        }
        if let Some(arguments) = parts.optional(Rule::arguments) {
            return self.call(token, arguments);
        }
        if let Some(&Symbol::Member(block, position)) = self.declared(token.text) {
            let ty = self.module[block].ty.fields()[position].ty.clone();
            let block = self.variable(block, token.location)?;
            return self.add(ExpressionKind::Field(block, position), ty, token.location);
        }
        let variable = self.look_up_variable(token.text, token.location)?;
        self.variable(variable, token.location)
    }

    fn literal(&mut self, token: &Token<'a>) -> Result<ExpressionId> {
        let operand = match token.text {
            "true" | "false" => Operand::bool(token.text == "true"),
            _ => match read_number(token, self.version())? {
                Number::Int(value) => Operand::int(value),
                Number::Uint(value) => Operand::uint(value),
                Number::Float(value) => Operand::float(value),
            },
        };
        self.scalar(operand, token.location)
    }

    pub(super) fn scalar(&mut self, value: Operand, location: Location) -> Result<ExpressionId> {
        self.add(ExpressionKind::Constant([value].into()), Type::vector(value.scalar, 1), location)
    }

    pub(super) fn variable(&mut self, id: VariableId, location: Location) -> Result<ExpressionId> {
        let variable = &mut self.module[id];
        variable.used = true;
        let kind = match (variable.storage, &variable.initializer) {
            (Storage::Const, Initializer::Constant(value)) => {
                ExpressionKind::Constant(value.clone())
            }
            _ => ExpressionKind::Variable(id),
        };
        let (ty, precision) = (variable.ty.clone(), variable.precision);
        let expression = self.add(kind, ty, location)?;
        // Unlike a literal, a named constant has a precision.
        self.module[expression].precision = precision;
        if self.module[id].storage == Storage::PixelLocal(Direction::Out) {
            self.unassigned.push(expression);
        }
        Ok(expression)
    }

    fn method(
        &mut self,
        base: ExpressionId,
        name: &Token<'a>,
        list: Node<'a>,
    ) -> Result<ExpressionId> {
        self.need(self.version().has_array_values(), name.location, "methods")?;
        let ty = &self.module[base].ty;
        let (&Type::Array(_, Some(len)), "length", 0) = (ty, name.text, list.into_inner().len())
        else {
            bail!(name.location, "the only method is `length()`, of an array with a size");
        };
        let len = self.scalar(Operand::int(len), name.location)?;
        if self.module[base].effect == Effect::Writes {
            return self.sequence(base, len, name.location);
        }
        Ok(len)
    }

    fn field(&mut self, base: ExpressionId, name: &Token<'a>) -> Result<ExpressionId> {
        let ty = &self.module[base].ty;
        let found = match ty {
            Type::Struct(structure) => structure.position(name.text).map(|position| {
                (ExpressionKind::Field(base, position), structure.fields[position].ty.clone())
            }),
            Type::Numeric(vector) if ty.is_vector() => {
                swizzle(name.text, vector.rows).map(|swizzle| {
                    let ty = Type::vector(vector.scalar, name.text.len() as u8);
                    (ExpressionKind::Swizzle(base, swizzle), ty)
                })
            }
            _ => None,
        };
        match found {
            Some((kind, ty)) => self.add(kind, ty, name.location),
            None => bail!(name.location, "`{ty}` has no field `{}`", name.text),
        }
    }

    fn subscript(
        &mut self,
        base: ExpressionId,
        index: ExpressionId,
        at: Location,
    ) -> Result<ExpressionId> {
        let (ty, index_type) = (&self.module[base].ty, &self.module[index].ty);
        let Some((element, len)) = ty.subscripted() else { bail!(at, "`{ty}` cannot be indexed") };
        if !index_type.is_integer() {
            bail!(at, "an index must be an `int`, not a `{index_type}`");
        }
        let reach = match (self.constant_integer(index), len) {
            (Some(index), _) if index < 0 || len.is_some_and(|len| index >= len.into()) => {
                bail!(at, "the index {index} is out of range for `{ty}`")
            }
            (Some(index), _) => (index as u32).saturating_add(1),
            (None, _) if self.needs_constant_index(base) => {
                bail!(at, "an array of samplers, blocks or outputs takes only constant indices")
            }
            (None, Some(len)) => len,
            (None, None) => bail!(at, "an array without a size takes only constant indices"),
        };
        if let ExpressionKind::Variable(variable) = self.module[base].kind {
            let variable = &mut self.module[variable];
            variable.reach = variable.reach.max(reach);
            if len.is_none() {
                within_limit(element.clone().array(Some(reach)), at)?;
                if variable.name == "gl_TexCoord" && reach > builtin::TEXTURE_COORDS {
                    bail!(at, "the index is not below `gl_MaxTextureCoords`");
                }
            }
        }
        self.add(ExpressionKind::Subscript(base, index), element, at)
    }

    fn needs_constant_index(&self, base: ExpressionId) -> bool {
        let Expression { kind, ty, .. } = &self.module[base];
        let is_output = matches!(*kind, ExpressionKind::Variable(variable)
            if matches!(self.module[variable].storage, Storage::Output(_)));
        self.is_es300()
            && ty.is_array()
            && (is_output || ty.contains_sampler() || ty.block().is_some())
    }
}

fn swizzle(letters: &str, width: u8) -> Option<Swizzle> {
    let first = letters.chars().next().filter(|_| letters.len() <= 4)?;
    let set = ["xyzw", "rgba", "stpq"].into_iter().find(|set| set.contains(first))?;
    let mut lanes = [0; 4];
    for (lane, letter) in lanes.iter_mut().zip(letters.chars()) {
        *lane = set[..width.into()].find(letter)? as u8;
    }
    Some(Swizzle(lanes))
}
