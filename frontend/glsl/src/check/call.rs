//! Calls, and the choice among overloads.

use smallvec::{SmallVec, smallvec};
use tilepipe_ir::Stage;

use super::Checker;
use super::scope::Symbol;
use crate::builtin::{BuiltIn, TextureFunction};
use crate::diagnostic::{Location, Result, bail};
use crate::emit::{BinaryOperator, Operand, Operation};
use crate::preprocess::Token;
use crate::syntax::Node;
use crate::tree::{Arguments, Direction, ExpressionId, ExpressionKind, FunctionId};
use crate::types::Type;
use crate::{Version, builtin};

/// A result type, then parameter types.
type Signature = SmallVec<[Type; 4]>;

pub enum BuiltInCallee {
    Arithmetic(&'static BuiltIn),
    Texture(&'static TextureFunction),
}

impl<'a> Checker<'a> {
    pub(super) fn arguments(&mut self, list: Node<'a>) -> Result<Arguments> {
        list.into_inner().map(|argument| self.expression(argument)).collect()
    }

    pub(super) fn call(&mut self, name: &Token<'a>, list: Node<'a>) -> Result<ExpressionId> {
        let Token { text, location, .. } = *name;
        let arguments = self.arguments(list)?;
        let types: SmallVec<[_; 4]> =
            arguments.iter().map(|&a| self.module[a].ty.clone()).collect();
        let hidden = self.declared(text).is_some_and(|symbol| !matches!(symbol, Symbol::Function));
        if hidden && self.version() != Version::Desktop110 {
            bail!(location, "`{text}` is not a function");
        }
        let overloads = self.overloads.get(text).map_or(&[][..], Vec::as_slice);
        if let Some(function) = self.resolve(overloads, &types, name)? {
            return self.call_function(function, arguments, location);
        }
        let (stage, declared) = (self.module.stage, !overloads.is_empty());
        // In desktop GLSL, a function of the source hides every built-in one of its name.
        if !declared || self.version().is_es() {
            if let Some((callee, signature)) = self.resolve_built_in(text, &types) {
                return self.call_built_in(callee, &signature, arguments, location);
            }
            if text == "ftransform"
                && types.is_empty()
                && stage == Stage::Vertex
                && !self.version().is_es()
            {
                return self.ftransform(location);
            }
        }
        if !declared && !builtin::exists(text, stage, &self.module.dialect) {
            return Err(self.undeclared(text, location));
        }
        let types: Vec<_> = types.iter().map(Type::to_string).collect();
        bail!(location, "there is no `{text}({})`", types.join(", "))
    }

    /// The overload that takes `types` as they are, or else the only one that can take them.
    fn resolve(
        &self,
        overloads: &[FunctionId],
        types: &[Type],
        name: &Token<'a>,
    ) -> Result<Option<FunctionId>> {
        let parameters = |id: FunctionId| &self.module[id].parameters;
        let exact = |&id: &FunctionId| self.module.parameter_types(parameters(id)).eq(types);
        let possible = |&id: &FunctionId| {
            parameters(id).len() == types.len()
                && parameters(id).iter().zip(types).all(|(parameter, given)| {
                    let wanted = &self.module[parameter.variable].ty;
                    match parameter.direction {
                        Direction::In => self.converts(given, wanted),
                        Direction::Out => self.converts(wanted, given),
                        Direction::InOut => given == wanted,
                    }
                })
        };
        if let Some(found) = overloads.iter().copied().find(exact) {
            return Ok(Some(found));
        }
        let mut candidates = overloads.iter().copied().filter(possible);
        match (candidates.next(), candidates.next()) {
            (only, None) => Ok(only),
            _ => bail!(name.location, "more than one overload of `{}` fits this call", name.text),
        }
    }

    pub(super) fn resolve_built_in(
        &self,
        name: &str,
        types: &[Type],
    ) -> Option<(BuiltInCallee, Signature)> {
        let (stage, dialect) = (self.module.stage, &self.module.dialect);
        let exact = |signature: &Signature| signature[1..] == *types;
        let possible = |signature: &Signature| {
            signature.len() == types.len() + 1
                && types.iter().zip(&signature[1..]).all(|(from, to)| self.converts(from, to))
        };
        if let Some(function) = BuiltIn::find(name, stage, dialect) {
            let overloads = || function.overloads(types.len());
            let signature = overloads().find(exact).or_else(|| overloads().find(possible))?;
            return Some((BuiltInCallee::Arithmetic(function), signature));
        }
        let function = TextureFunction::find(name, stage, dialect)?;
        let &Type::Sampler(sampler) = types.first()? else { return None };
        let signature = function.overloads(sampler, stage).into_iter().find(possible)?;
        Some((BuiltInCallee::Texture(function), signature))
    }

    fn call_built_in(
        &mut self,
        callee: BuiltInCallee,
        signature: &[Type],
        mut arguments: Arguments,
        location: Location,
    ) -> Result<ExpressionId> {
        for (argument, ty) in arguments.iter_mut().zip(&signature[1..]) {
            *argument = self.convert(*argument, ty)?;
        }
        let kind = match callee {
            BuiltInCallee::Arithmetic(f) if f.name == "modf" => {
                return self.modf(f, &arguments, location);
            }
            BuiltInCallee::Arithmetic(f) => ExpressionKind::Apply(Operation::BuiltIn(f), arguments),
            BuiltInCallee::Texture(f) => {
                if let Some(position) = f.offset_position() {
                    self.check_texel_offset(arguments[position])?;
                }
                ExpressionKind::Texture(f, arguments)
            }
        };
        self.add(kind, signature[0].clone(), location)
    }

    /// The one built-in function that assigns: `(x = first, second = trunc(x), x - trunc(x))`.
    fn modf(
        &mut self,
        modf: &'static BuiltIn,
        arguments: &Arguments,
        at: Location,
    ) -> Result<ExpressionId> {
        let copy = self.hidden_variable("modf", arguments[0]);
        let (x, ty) = (self.variable(copy, at)?, self.module[copy].ty.clone());
        let keep = self.assignment(None, x, arguments[0], at)?;
        let trunc = BuiltIn::find("trunc", self.module.stage, &self.module.dialect);
        let trunc = Operation::BuiltIn(trunc.expect("every version with `modf` has `trunc`"));
        let whole = self.add(ExpressionKind::Apply(trunc, smallvec![x]), ty.clone(), at)?;
        let store = self.assignment(None, arguments[1], whole, at)?;
        let fraction = ExpressionKind::Apply(Operation::BuiltIn(modf), smallvec![x, whole]);
        let (both, fraction) = (self.sequence(keep, store, at)?, self.add(fraction, ty, at)?);
        self.sequence(both, fraction, at)
    }

    fn check_texel_offset(&self, offset: ExpressionId) -> Result<()> {
        let (at, [least, greatest]) =
            (self.module[offset].location, self.module.limits.texel_offsets);
        let Some(value) = self.constant(offset) else {
            bail!(at, "a texel offset must be constant")
        };
        let range = i64::from(least)..=greatest.into();
        if !value[0].components().filter_map(Operand::integer).all(|step| range.contains(&step)) {
            bail!(at, "a texel offset must be from {least} to {greatest}");
        }
        Ok(())
    }

    fn call_function(
        &mut self,
        function: FunctionId,
        mut arguments: Arguments,
        location: Location,
    ) -> Result<ExpressionId> {
        for (position, argument) in arguments.iter_mut().enumerate() {
            let parameter = self.module[function].parameters[position];
            let ty = self.module[parameter.variable].ty.clone();
            if parameter.direction == Direction::In {
                *argument = self.convert(*argument, &ty)?;
            } else {
                self.note_write(*argument, parameter.direction)?;
            }
        }
        if let Some(caller) = self.function {
            self.module[caller].callees.push(function);
        }
        let result = self.module[function].result.clone();
        self.add(ExpressionKind::Call(function, arguments), result, location)
    }

    fn ftransform(&mut self, location: Location) -> Result<ExpressionId> {
        let [matrix, vertex] = ["gl_ModelViewProjectionMatrix", "gl_Vertex"].map(|name| {
            let variable = self.look_up_variable(name, location)?;
            self.variable(variable, location)
        });
        self.binary(BinaryOperator::Multiply, matrix?, vertex?, location)
    }
}
