//! Statements.

use tilepipe_ir::Stage;

use super::Checker;
use super::qualifier::Subject;
use crate::diagnostic::{Location, Result, bail};
use crate::emit::{BinaryOperator, Operand, Operation};
use crate::limits::recurse;
use crate::syntax::{Children, Node, Nodes, Rule};
use crate::tree::{
    Block, ExpressionId, ExpressionKind, Initializer, Loop, StatementKind, VariableId,
};
use crate::types::{Scalar, Type};

/// The most iterations of a loop that is [`Loop::counted`].
const FEW_ITERATIONS: f64 = 256.0;

impl<'a> Checker<'a> {
    /// Checks one statement and appends it to `out`.
    pub(super) fn statement(&mut self, node: Node<'a>, out: &mut Block) -> Result<()> {
        let result = match node.as_rule() {
            Rule::block => return self.scoped(|this| this.body(node, out)),
            Rule::empty => return Ok(()),
            // Going on after a faulty declaration would fault each use of its name.
            Rule::default_precision
            | Rule::invariant_list
            | Rule::default_layout
            | Rule::interface_block
            | Rule::declaration => {
                return self.declaration_statement(node, out);
            }
            Rule::expression if self.starts_with_bare_type(&node) => {
                return self.declaration_statement(self.source.as_declaration(&node)?, out);
            }
            _ => recurse(|| self.scoped(|this| this.action(node, out))),
        };
        self.recover(result)
    }

    /// Whether an expression is really a declaration whose first declarator is empty, as in `S;`,
    /// `S, a;` and `float[2], a;`.
    fn starts_with_bare_type(&mut self, expression: &Node<'a>) -> bool {
        let mut parts = expression.clone().into_inner();
        let mut term = parts.required().into_inner();
        let first = term.required();
        term.optional(Rule::subscript);
        matches!(first.as_rule(), Rule::name | Rule::basic_type)
            && term.next().is_none()
            && parts.next().is_none_or(|next| next.as_rule() == Rule::comma)
            && self.type_named(&first).is_some()
    }

    /// A statement whose braces open no scope of their own.
    pub(super) fn body(&mut self, node: Node<'a>, out: &mut Block) -> Result<()> {
        match node.as_rule() {
            Rule::block => node.into_inner().try_for_each(|n| recurse(|| self.statement(n, out))),
            _ => self.statement(node, out),
        }
    }

    fn action(&mut self, node: Node<'a>, out: &mut Block) -> Result<()> {
        let token = self.token(&node);
        let kind = match node.as_rule() {
            Rule::if_statement => self.if_statement(node)?,
            Rule::switch_statement => return self.switch(node, out),
            Rule::for_loop => StatementKind::Loop(self.for_loop(node.into_inner(), out)?),
            Rule::while_loop => StatementKind::Loop(self.loop_rest(node.into_inner())?),
            Rule::do_loop => StatementKind::Loop(self.do_loop(node.into_inner())?),
            Rule::jump => self.jump(token.text, token.location)?,
            Rule::return_statement => self.return_statement(node, token.location)?,
            _ => StatementKind::Evaluate(self.expression(node)?),
        };
        out.push(token.location.line, kind);
        Ok(())
    }

    fn branch(&mut self, node: Node<'a>) -> Result<Block> {
        let mut block = Block::default();
        self.scoped(|this| this.body(node, &mut block))?;
        Ok(block)
    }

    fn if_statement(&mut self, node: Node<'a>) -> Result<StatementKind> {
        let (mut parts, mut arms) = (node.into_inner(), Vec::new());
        while let Some(arm) = parts.optional(Rule::arm) {
            let mut parts = arm.into_inner();
            let condition = self.expression(parts.required())?;
            arms.push((self.boolean(condition)?, self.branch(parts.required())?));
        }
        let otherwise = parts.next().map(|node| self.branch(node)).transpose()?;
        Ok(StatementKind::If(arms, otherwise.unwrap_or_default()))
    }

    fn for_loop(&mut self, mut parts: Nodes<'a>, out: &mut Block) -> Result<Loop> {
        let first_variable = self.module.variables.len();
        self.statement(parts.required(), out)?;
        let counter = self.module.variables.len() > first_variable;
        let counter = counter.then_some(VariableId(first_variable as u32));
        let mut repeated = self.loop_rest(parts)?;
        repeated.counted = counter
            .and_then(|counter| self.iterations(counter, &repeated))
            .is_some_and(|iterations| (0.0..=FEW_ITERATIONS).contains(&iterations));
        Ok(repeated)
    }

    /// The condition, step and body of a `for` or `while`, of which the first two may be missing.
    fn loop_rest(&mut self, mut parts: Nodes<'a>) -> Result<Loop> {
        let mut repeated = Loop::default();
        if let Some(condition) = parts.optional(Rule::condition) {
            repeated.entry_condition = Some(self.condition(condition)?);
        }
        if let Some(step) = parts.optional(Rule::step) {
            repeated.step = Some(self.expression(step.into_inner().required())?);
        }
        self.loop_body(parts.required(), &mut repeated.body)?;
        Ok(repeated)
    }

    fn do_loop(&mut self, mut parts: Nodes<'a>) -> Result<Loop> {
        let mut body = Block::default();
        self.scoped(|this| this.loop_body(parts.required(), &mut body))?;
        let condition = self.expression(parts.required())?;
        Ok(Loop { body, repeat_condition: Some(self.boolean(condition)?), ..Loop::default() })
    }

    fn loop_body(&mut self, node: Node<'a>, body: &mut Block) -> Result<()> {
        self.loop_depth += 1;
        let result = self.body(node, body);
        self.loop_depth -= 1;
        result
    }

    /// A condition that declares a variable becomes an assignment to it.
    fn condition(&mut self, node: Node<'a>) -> Result<ExpressionId> {
        let location = self.location(&node);
        let mut parts = node.into_inner();
        let Some(specifier) = parts.optional(Rule::qualified_type) else {
            let condition = self.expression(parts.required())?;
            return self.boolean(condition);
        };
        let (qualifiers, ty) = self.qualified_type(specifier, Subject::Local)?;
        let mut declaration = Block::default();
        self.declarator(parts.required(), qualifiers, &ty, &mut declaration)?;
        let Some(StatementKind::Declare(variable, Some(value))) =
            declaration.statements.pop().map(|statement| statement.kind)
        else {
            bail!(location, "a condition can declare only a variable with an initialiser");
        };
        let target = self.variable(variable, location)?;
        let condition = self.assignment(None, target, value, location)?;
        self.boolean(condition)
    }

    /// How often `for (counter = A; counter < B; counter += C)` or the like repeats, if nothing
    /// else assigns to `counter`.
    fn iterations(&self, counter: VariableId, repeated: &Loop) -> Option<f64> {
        use BinaryOperator::*;
        let kind = |id: ExpressionId| &self.module[id].kind;
        let is_counter = |id| matches!(kind(id), ExpressionKind::Variable(v) if *v == counter);
        let constant = |id| number(self.constant(id)?);
        let Initializer::Constant(start) = &self.module[counter].initializer else { return None };
        let (sign, bound) = match kind(repeated.entry_condition?) {
            ExpressionKind::Apply(Operation::Binary(test), sides) if is_counter(sides[0]) => {
                match test {
                    Less | LessEqual => (1.0, constant(sides[1])?),
                    Greater | GreaterEqual => (-1.0, constant(sides[1])?),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let step = match *kind(repeated.step?) {
            ExpressionKind::Assign { target, operator, value, .. } if is_counter(target) => {
                match operator? {
                    Add => constant(value)?,
                    Subtract => -constant(value)?,
                    _ => return None,
                }
            }
            _ => return None,
        };
        // Far from zero, a float counter could stall and an integer one could wrap.
        let moves = sign * step > 0.0 && bound.abs() < 65536.0 * step.abs().min(1.0);
        // An unsigned one wraps at zero, so that `counter >= 0u` always holds.
        let wraps = self.module[counter].ty == Type::UINT && bound + step < 0.0;
        (moves && !wraps && self.module[counter].writes == 1)
            .then_some((bound - number(start)?) / step)
    }

    fn jump(&mut self, keyword: &str, location: Location) -> Result<StatementKind> {
        match keyword {
            "discard" if self.module.stage == Stage::Fragment => {
                self.module.discards = true;
                Ok(StatementKind::Discard)
            }
            "discard" => bail!(location, "only a fragment shader can `discard`"),
            "break" if self.switch_depth > 0 => Ok(StatementKind::Break),
            _ if self.loop_depth == 0 => bail!(location, "`{keyword}` is outside any loop"),
            "break" => Ok(StatementKind::Break),
            _ => Ok(StatementKind::Continue),
        }
    }

    fn return_statement(&mut self, node: Node<'a>, location: Location) -> Result<StatementKind> {
        let value = node.into_inner().next().map(|value| self.expression(value)).transpose()?;
        let function = &self.module[self.function.expect("statements lie within functions")];
        let (name, wanted) = (&function.name, &function.result);
        match value.map(|value| &self.module[value].ty) {
            None if *wanted != Type::Void => {
                bail!(location, "`{name}` must return a value of type `{wanted}`")
            }
            Some(_) if *wanted == Type::Void => bail!(location, "`{name}` cannot return a value"),
            Some(found) if found != wanted => {
                bail!(location, "`{name}` must return `{wanted}`, not `{found}`")
            }
            _ => {}
        }
        if let Some(value) = value {
            self.consume_at(value, function.precision);
        }
        Ok(StatementKind::Return(value))
    }
}

fn number(constant: &[Operand]) -> Option<f64> {
    let first = constant.first()?;
    match first.scalar {
        Scalar::Float => Some(f32::from_bits(first.bits()?[0]).into()),
        Scalar::Int | Scalar::Uint | Scalar::Bool => Some(first.integer()? as f64),
    }
}
