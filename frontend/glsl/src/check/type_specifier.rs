//! Types as declarations spell them: names, structs and array sizes.

use std::sync::Arc;

use super::Checker;
use super::qualifier::{Qualifiers, Subject};
use super::scope::{Symbol, check_not_reserved};
use crate::Version;
use crate::diagnostic::{Location, Result, bail};
use crate::limits::{self, recurse};
use crate::preprocess::Token;
use crate::syntax::{Children, Node, Rule, basic_type};
use crate::types::{MemberLayout, Struct, Type};

impl<'a> Checker<'a> {
    pub(super) fn qualified_type(
        &mut self,
        node: Node<'a>,
        subject: Subject,
    ) -> Result<(Qualifiers, Type)> {
        let mut parts = node.into_inner();
        let qualifiers = self.qualifiers(&mut parts, subject)?;
        let specifier = parts.required();
        let first = self.token(&specifier);
        if subject == Subject::Member && first.text == "struct" {
            bail!(first.location, "a struct cannot be defined within a block");
        } else if subject == Subject::Field
            && first.text == "struct"
            && self.version() != Version::Desktop110
        {
            bail!(first.location, "{} cannot define a struct within a struct", self.version());
        }
        Ok((qualifiers, self.type_specifier(specifier)?))
    }

    pub(super) fn type_specifier(&mut self, node: Node<'a>) -> Result<Type> {
        let mut parts = node.into_inner();
        let base = parts.required();
        let token = self.token(&base);
        let ty = match base.as_rule() {
            Rule::structure => recurse(|| self.structure(base))?,
            _ => match self.type_named(&base) {
                Some(ty) => ty,
                None => bail!(token.location, "`{}` is not a type", token.text),
            },
        };
        let size = parts.next();
        if size.is_some() && !self.version().is_es() {
            self.need(
                self.version().has_array_values(),
                token.location,
                "an array's size before its name",
            )?;
        }
        self.sized(ty, size)
    }

    /// The type that a `name` or `basic_type` stands for.
    pub(super) fn type_named(&mut self, node: &Node<'a>) -> Option<Type> {
        let name = self.token(node).text;
        if node.as_rule() == Rule::basic_type {
            return basic_type(name, &self.module.dialect);
        }
        match self.look_up(name)? {
            Symbol::Struct(ty) => Some(ty.clone()),
            _ => None,
        }
    }

    /// An array of `element` if there are `brackets`, and otherwise `element` itself.
    pub(super) fn sized(&mut self, element: Type, brackets: Option<Node<'a>>) -> Result<Type> {
        let Some(brackets) = brackets else { return Ok(element) };
        let location = self.location(&brackets);
        if element.is_array() || element == Type::Void {
            bail!(location, "there are no arrays of `{element}`");
        }
        let len = brackets.into_inner().next().map(|size| self.array_size(size)).transpose()?;
        if len.is_none() && self.version() == Version::Es100 {
            bail!(location, "an array needs a size");
        }
        within_limit(element.array(len), location)
    }

    fn array_size(&mut self, node: Node<'a>) -> Result<u32> {
        let location = self.location(&node);
        let size = self.expression(node)?;
        match self.constant_integer(size) {
            Some(size @ 1..) => Ok(size as u32),
            Some(size) => bail!(location, "an array's size must be positive, not {size}"),
            None => bail!(location, "an array's size must be a constant `int`"),
        }
    }

    fn structure(&mut self, node: Node<'a>) -> Result<Type> {
        let location = self.location(&node);
        let mut parts = node.into_inner();
        let name = parts.optional(Rule::name).map(|name| self.token(&name));
        let mut structure = Struct::named(name.map_or("struct", |name| name.text));
        for members in parts {
            self.members(members, &mut structure)?;
        }
        if structure.depth > limits::STRUCT_DEPTH {
            bail!(location, "structs nest more than {} deep", limits::STRUCT_DEPTH);
        }
        let ty = within_limit(Type::Struct(Arc::new(structure)), location)?;
        if let Some(name) = name {
            self.declare(name, Symbol::Struct(ty.clone()))?;
        }
        Ok(ty)
    }

    fn members(&mut self, node: Node<'a>, structure: &mut Struct) -> Result<()> {
        let mut parts = node.into_inner();
        let (qualifiers, base) = self.qualified_type(parts.required(), Subject::Field)?;
        for declarator in parts {
            let (name, ty) = self.field_declarator(declarator, &base, structure)?;
            let precision = self.declared_precision(&ty, qualifiers.precision, name.location)?;
            structure.push(name.text, ty, precision, MemberLayout::Inherited);
        }
        Ok(())
    }

    /// The name and type of a new field of `structure`.
    pub(super) fn field_declarator(
        &mut self,
        node: Node<'a>,
        base: &Type,
        structure: &Struct,
    ) -> Result<(&'a Token<'a>, Type)> {
        let mut parts = node.into_inner();
        let name = self.token(&parts.required());
        let ty = self.sized(base.clone(), parts.optional(Rule::array_size))?;
        check_not_reserved(name)?;
        if ty == Type::Void || ty.is_unsized() {
            bail!(name.location, "a field cannot have the type `{ty}`");
        } else if parts.next().is_some() {
            bail!(name.location, "a field cannot have an initialiser");
        } else if structure.position(name.text).is_some() {
            bail!(name.location, "two fields are named `{}`", name.text);
        }
        Ok((name, ty))
    }
}

pub fn within_limit(ty: Type, location: Location) -> Result<Type> {
    let extent = ty.extent();
    if extent.registers.max(extent.samplers) > limits::TYPE_REGISTERS {
        bail!(location, "`{ty}` takes more than {} registers", limits::TYPE_REGISTERS);
    }
    Ok(ty)
}
