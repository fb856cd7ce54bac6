//! Declarations and definitions of functions.

use super::Checker;
use super::qualifier::Subject;
use super::scope::{Symbol, check_not_reserved};
use crate::cycle::find_recursive;
use crate::diagnostic::{Result, bail};
use crate::preprocess::Token;
use crate::syntax::{Children, Node, Rule};
use crate::tree::{Block, Direction, Function, FunctionId, Parameter, Returns, Variable};
use crate::types::{Precision, Type};
use crate::{Version, builtin, limits};

impl<'a> Checker<'a> {
    pub(super) fn function(&mut self, result: Node<'a>, node: Node<'a>) -> Result<()> {
        let (qualifiers, result) = self.qualified_type(result, Subject::Result)?;
        let is_nested = !self.at_global_scope();
        // A struct that a parameter's type defines is the function's own.
        self.scoped(|this| this.function_in_scope(result, qualifiers.precision, node, is_nested))
    }

    fn function_in_scope(
        &mut self,
        result: Type,
        precision: Option<Precision>,
        node: Node<'a>,
        is_nested: bool,
    ) -> Result<()> {
        let mut parts = node.into_inner();
        let name = self.token(&parts.required());
        let location = name.location;
        self.check_result(&result, name)?;
        let (mut parameters, mut names) = (Vec::new(), Vec::new());
        while let Some(node) = parts.optional(Rule::parameter) {
            let alone = parameters.is_empty()
                && parts.peek().is_none_or(|n| n.as_rule() != Rule::parameter);
            if let Some((parameter, name)) = self.parameter(node, alone)? {
                parameters.push(parameter);
                names.extend(name.map(|name| (name, parameter.variable)));
            }
        }
        let body = parts.next();
        if is_nested && (body.is_some() || self.version() != Version::Desktop110) {
            bail!(location, "a function cannot be declared within another");
        }
        if body.is_some() && names.len() < parameters.len() && !self.version().is_es() {
            bail!(location, "a parameter of `{}` has no name", name.text);
        }
        if name.text == "main" && (result != Type::Void || !parameters.is_empty()) {
            bail!(location, "`main` must be declared as `void main()`");
        }
        let precision = self.declared_precision(&result, precision, location)?;
        let function = Function {
            name: name.text.to_owned(),
            location,
            result,
            precision,
            parameters,
            body: None,
            callees: Vec::new(),
        };
        let id = self.add_function(name, function, body.is_some())?;
        for (name, variable) in names {
            self.declare(name, Symbol::Variable(variable))?;
        }
        body.map_or(Ok(()), |body| self.function_body(id, body))
    }

    /// The other versions leave this to the link.
    pub(super) fn check_recursion(&self) -> Result<()> {
        let functions = (0..self.module.functions.len() as u32).map(FunctionId);
        let callees = |caller: FunctionId| self.module[caller].callees.iter().copied();
        if self.is_es300()
            && let Some(function) = find_recursive(functions, callees)
        {
            bail!(self.module[function].location, "`{}` is recursive", self.module[function].name);
        }
        Ok(())
    }

    fn check_result(&self, result: &Type, name: &Token<'a>) -> Result<()> {
        check_not_reserved(name)?;
        if *result != Type::Void {
            self.check_whole_value(result, name.location, "return")?;
        }
        Ok(())
    }

    fn function_body(&mut self, id: FunctionId, node: Node<'a>) -> Result<()> {
        let mut body = Block::default();
        self.function = Some(id);
        let errors = self.errors.len();
        // Only in GLSL ES 1.00 can a local variable hide a parameter.
        if self.version() == Version::Es100 {
            self.statement(node, &mut body)?;
        } else {
            self.body(node, &mut body)?;
        }
        self.function = None;
        let Function { name, location, result, .. } = &self.module[id];
        let lacks_return = *result != Type::Void && body.returns == Returns::Never;
        if lacks_return && !self.version().is_es() && self.errors.len() == errors {
            bail!(location, "`{name}` never returns its `{result}`");
        }
        self.module[id].body = Some(body);
        Ok(())
    }

    /// `None` for the `void` of an empty list.
    fn parameter(
        &mut self,
        node: Node<'a>,
        alone: bool,
    ) -> Result<Option<(Parameter, Option<&'a Token<'a>>)>> {
        let first = self.token(&node);
        let mut parts = node.into_inner();
        let (qualifiers, base) = self.qualified_type(parts.required(), Subject::Parameter)?;
        let name = parts.next().map(|name| self.token(&name));
        let ty = self.sized(base, parts.next())?;
        let location = name.unwrap_or(first).location;
        if alone && first.text == "void" && name.is_none() {
            return Ok(None);
        } else if ty == Type::Void || ty.is_unsized() {
            bail!(location, "a parameter cannot have the type `{ty}`");
        } else if qualifiers.direction != Direction::In && ty.contains_sampler() {
            bail!(location, "a sampler cannot be an `out` or `inout` parameter");
        } else if qualifiers.direction != Direction::In
            && ty.is_array()
            && self.version() == Version::Desktop110
        {
            bail!(location, "GLSL 1.10 cannot pass an array as `out` or `inout`");
        }
        let variable = Variable {
            precision: self.declared_precision(&ty, qualifiers.precision, location)?,
            ..Variable::new(name.map_or("", |name| name.text), ty, qualifiers.storage)
        };
        let variable = self.add_variable(variable);
        Ok(Some((Parameter { variable, direction: qualifiers.direction }, name)))
    }

    /// Adds an overload, or completes the one that has the same parameter types.
    fn add_function(
        &mut self,
        name: &Token<'a>,
        new: Function,
        defines: bool,
    ) -> Result<FunctionId> {
        let Token { text, location, .. } = *name;
        let types: Vec<_> = self.module.parameter_types(&new.parameters).cloned().collect();
        if self.version().is_es() && self.resolve_built_in(text, &types).is_some() {
            bail!(location, "cannot replace the built-in function `{text}`");
        } else if self.is_es300() && builtin::exists(text, self.module.stage, &self.module.dialect)
        {
            bail!(location, "cannot overload the built-in function `{text}`");
        }
        if self.version() != Version::Desktop110
            && !matches!(
                self.scopes[0].symbols.entry(text).or_insert(Symbol::Function),
                Symbol::Function
            )
        {
            bail!(location, "`{text}` is already declared in this scope");
        }
        let overloads = self.overloads.entry(text).or_default();
        let module = &mut self.module;
        let same = |&id: &FunctionId| module.parameter_types(&module[id].parameters).eq(&types);
        let Some(id) = overloads.iter().copied().find(same) else {
            if overloads.len() == limits::OVERLOADS {
                bail!(location, "`{text}` has more than {} overloads", limits::OVERLOADS);
            }
            let id = FunctionId(module.functions.len() as u32);
            overloads.push(id);
            module.functions.push(new);
            return Ok(id);
        };
        let old = &module[id];
        let qualifiers = |p: &Parameter| (p.direction, module[p.variable].storage);
        if old.result != new.result || old.precision != new.precision {
            bail!(location, "`{text}` is already declared with another result type");
        } else if !old.parameters.iter().map(qualifiers).eq(new.parameters.iter().map(qualifiers)) {
            bail!(location, "`{text}` is already declared with other parameter qualifiers");
        } else if defines && old.body.is_some() {
            bail!(location, "`{text}` is already defined");
        } else if !defines && old.body.is_none() && module.dialect.version == Version::Es100 {
            bail!(location, "`{text}` is already declared");
        }
        if defines {
            module[id] = new;
        }
        Ok(id)
    }
}
