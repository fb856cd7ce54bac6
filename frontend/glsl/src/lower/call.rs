//! Inlining. Arguments are copied in from left to right, and afterwards out in the same order.

use std::mem;

use super::place::Place;
use super::{Frame, Lowerer};
use crate::diagnostic::Result;
use crate::emit::{Operand, Value};
use crate::link::Definition;
use crate::tree::{Block, Direction, ExpressionId, FunctionId, Returns, StatementKind, Variable};
use crate::types::Type;

impl<'a> Lowerer<'a, '_> {
    pub(super) fn call(
        &mut self,
        id: ExpressionId,
        function: FunctionId,
        arguments: &[ExpressionId],
    ) -> Result<Value> {
        let definition = self.sources.definition(self.frame.unit, function)?;
        let (caller, callee) = (self.module(), self.sources.modules[definition.unit]);
        let parameters = &callee[definition.function].parameters;
        let (mut places, mut results) = (Vec::new(), Vec::new());
        for (parameter, &argument) in parameters.iter().zip(arguments) {
            let (outer, variable) = (self.place(argument)?, &callee[parameter.variable]);
            self.at_line_of(id);
            let inner = self.pass(&outer, variable, parameter.direction);
            if parameter.direction != Direction::In {
                results.push((inner.clone(), &variable.ty, outer, &caller[argument].ty));
            }
            places.push(inner);
        }
        // Only now, since an argument may call the same function.
        for (parameter, place) in parameters.iter().zip(places) {
            self.places[definition.unit][parameter.variable.0 as usize] = Some(place);
        }
        let mut value = self.inline(definition)?;
        self.at_line_of(id);
        if !results.is_empty() {
            value = self.snapshot(&value);
        }
        for (inner, inner_type, outer, outer_type) in results {
            let result = self.load(&inner, inner_type);
            let converted = self.emitter.construct(outer_type, &[result]);
            self.store(&outer, &converted);
            self.check_size()?;
        }
        Ok(value)
    }

    /// Where `parameter` lies during a call.
    fn pass(&mut self, argument: &Place, parameter: &Variable, direction: Direction) -> Place {
        match direction {
            Direction::Out => self.allocate_zeroed(&parameter.ty),
            Direction::In if parameter.writes == 0 && argument.is_immutable() => argument.clone(),
            Direction::In | Direction::InOut => {
                let value = self.load(argument, &parameter.ty);
                self.allocate_with(&parameter.ty, &value).with_samplers(argument.samplers.clone())
            }
        }
    }

    /// Runs a function whose parameters have their places.
    pub(super) fn inline(&mut self, definition: Definition) -> Result<Value> {
        let function = self.sources.function(definition);
        let body = function.body.as_ref().expect("a definition has a body");
        let frame = Frame { unit: definition.unit, ..Frame::default() };
        let caller = mem::replace(&mut self.frame, frame);
        self.emitter.builder.line = function.location.line;
        let value = self.function_body(body, &function.result)?;
        self.frame = caller;
        self.work += value.len();
        Ok(value)
    }

    fn function_body(&mut self, body: &'a Block, ty: &Type) -> Result<Value> {
        let statements = &body.statements[..];
        let first_return =
            statements.iter().position(|statement| statement.returns != Returns::Never);
        let (before, rest) = statements.split_at(first_return.unwrap_or(statements.len()));
        self.statements(before)?;
        match rest.first().map(|statement| &statement.kind) {
            None | Some(StatementKind::Return(None)) => Ok(Operand::zeros(ty)),
            Some(&StatementKind::Return(Some(value))) => self.value(value),
            Some(_) => {
                let result = self.allocate_zeroed(ty);
                self.frame.result = Some(result.clone());
                self.frame.running = Some(self.allocate_with(&Type::BOOL, &[Operand::bool(true)]));
                self.statements(rest)?;
                Ok(self.load(&result, ty))
            }
        }
    }
}
